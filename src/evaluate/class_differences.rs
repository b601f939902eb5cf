//! Two systems, class by class.

use pronomix_task::{Class, Pair};
use serde::Serialize;

use crate::evaluate::statistics::{Answers, Estimate, Figure, Replicates};
use crate::report::tables::{Cell, Filter, Table};

/// How two systems differ in one class, or in all.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassDifference {
    /// The class; `None` for all together.
    pub class: Option<String>,
    /// Its gaps.
    pub gaps: usize,
    /// The first system's F-score less the second's; of all classes, their macro-F.
    pub f1: Estimate,
    /// The gaps that only the first gets right.
    pub only_first: usize,
    /// Those that only the second gets right.
    pub only_second: usize,
}

/// How two systems differ.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClassDifferences {
    /// The one system.
    pub first: String,
    /// The other.
    pub second: String,
    /// Each class, in the pair's order.
    pub classes: Vec<ClassDifference>,
    /// All classes together.
    pub all: ClassDifference,
    #[serde(skip)]
    systems: [usize; 2],
}

impl ClassDifferences {
    /// One for each of some `pairs` of the systems called `names`.
    pub(super) fn of(
        pairs: &[[usize; 2]],
        pair: &Pair,
        names: &[&str],
        answers: Answers<'_>,
    ) -> Vec<Self> {
        let each = pair.classes().map(|class| Figure::F(vec![class]));
        let figures = each.chain([Figure::F(pair.classes().collect())]).collect();
        let replicates = Replicates::jackknife(answers, figures);
        let compare = |&systems: &[usize; 2]| {
            let [first, second] = systems.map(|system| &answers.decisions[system]);
            let difference = |class: Option<Class>| {
                let gaps = || {
                    answers
                        .gold
                        .iter()
                        .enumerate()
                        .filter(|(_, gold)| class.is_none_or(|class| class == **gold))
                };
                let only = |right: &[Class], wrong: &[Class]| {
                    gaps().filter(|&(gap, gold)| right[gap] == *gold && wrong[gap] != *gold).count()
                };
                ClassDifference {
                    class: class.map(|class| pair.class_name(class).to_owned()),
                    gaps: gaps().count(),
                    f1: replicates
                        .difference(systems, class.map_or(pair.class_count(), |class| class.0)),
                    only_first: only(first, second),
                    only_second: only(second, first),
                }
            };
            let classes = pair.classes().map(|class| difference(Some(class))).collect();
            let [first, second] = systems.map(|system| names[system].to_owned());
            Self { first, second, classes, all: difference(None), systems }
        };
        pairs.iter().map(compare).collect()
    }

    /// In percent.
    pub(super) fn table(&self) -> Table {
        let (Self { first, second, .. }, [one, other]) = (self, self.systems);
        let only = [first, second].map(|name| format!("only {name} right"));
        let header = ["class", "gaps", "difference", "low", "high", &only[0], &only[1]];
        let mut table = Table::new(&format!("Differences in F: {first} vs {second}"), header)
            .named(format!("class-differences:{first}:{second}"));
        table.totals = 1;
        for row in self.classes.iter().chain([&self.all]) {
            let all = row
                .class
                .as_ref()
                .map_or_else(Filter::default, |class| Filter::default().gold(class));
            let [value, low, high] = row.f1.with_ends().map(Cell::percent);
            table.push_marked([
                Cell::text(row.class.as_deref().unwrap_or("all")).into(),
                Cell::count(row.gaps).opening(all.clone()),
                value.opening(all.differing(self.systems)),
                low.into(),
                high.into(),
                Cell::count(row.only_first).opening(all.right(one, true).right(other, false)),
                Cell::count(row.only_second).opening(all.right(one, false).right(other, true)),
            ]);
        }
        table.note(format!("The F of {first} less that of {second}, and for all classes their macro-F. Low and high bound 95% intervals, each on its own."));
        table
    }
}

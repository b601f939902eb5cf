//! Two systems, class by class.

use pronomix_task::{Class, Pair};
use serde::Serialize;

use super::statistics::{Answers, Difference, Estimate, Replicates, Statistic};

/// How two systems differ in one class, or in all.
#[derive(Clone, Debug, Serialize)]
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
    pub(crate) systems: [usize; 2],
}

impl ClassDifferences {
    /// The same with the second system first.
    pub(crate) fn reversed(&self) -> Self {
        let reverse = |one: &ClassDifference| ClassDifference {
            f1: one.f1.negated(),
            only_first: one.only_second,
            only_second: one.only_first,
            ..one.clone()
        };
        Self {
            first: self.second.clone(),
            second: self.first.clone(),
            classes: self.classes.iter().map(reverse).collect(),
            all: reverse(&self.all),
            systems: [self.systems[1], self.systems[0]],
        }
    }

    /// One for each pair of systems that was `tested`.
    pub(super) fn of(tested: &[Difference], pair: &Pair, answers: Answers<'_>) -> Vec<Self> {
        let each = pair.classes().map(|class| Statistic::F(vec![class]));
        let statistics: Vec<_> = each.chain([Statistic::F(pair.classes().collect())]).collect();
        let replicates = Replicates::jackknife(answers, &statistics);
        let compare = |tested: &Difference| {
            let systems = tested.systems;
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
            let (first, second) = (tested.first.clone(), tested.second.clone());
            Self { first, second, classes, all: difference(None), systems }
        };
        tested.iter().map(compare).collect()
    }
}

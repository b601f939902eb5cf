//! A comparison as tables.

use super::comparison::{Comparison, Standing};
use crate::evaluate::statistics::Interval;
use crate::report::tables::{Cell, Filter, Marked, Table};

/// A figure that leads to some gaps, and its two ends.
fn with_interval(value: f64, interval: Interval, gaps: &Filter) -> [Marked; 3] {
    let [low, high] = [interval.low, interval.high].map(|end| Cell::percent(end).into());
    [Cell::percent(value).opening(gaps.clone()), low, high]
}

impl Comparison {
    /// The tables, in percent: scores, classes, differences and contributions.
    pub fn tables(&self) -> Vec<Table> {
        let tables =
            [self.overview(), self.by_class(), self.difference_table(), self.contribution_table()];
        tables.into_iter().filter(|table| !table.is_empty()).collect()
    }

    /// Each system's confusion matrix.
    #[doc(hidden)]
    pub fn confusion_tables(&self) -> Vec<Table> {
        let table = |(system, Standing { name, scores, .. }): (usize, &Standing)| {
            Table::confusion(&format!("Confusion of {name}"), scores, system)
                .named(format!("confusion:{name}"))
        };
        self.systems.iter().enumerate().map(table).collect()
    }

    /// What the second macro-recall is called, if there is one.
    pub(super) fn supported_name(&self) -> Option<String> {
        let is_shown =
            !self.left_out.is_empty() && self.systems[0].supported_macro_recall.is_some();
        is_shown.then(|| format!("without {}", self.left_out.join(", ")))
    }

    fn overview(&self) -> Table {
        let without = self.supported_name().map(|name| format!("macro-R {name}"));
        let supported = without.iter().flat_map(|name| [name, "W low", "W high"]);
        let header = ["system", "macro-R", "R low", "R high"].into_iter().chain(supported);
        let header = header.chain(["macro-F", "F low", "F high", "accuracy", "A low", "A high"]);
        let mut table = Table::new("Scores", header).named("scores");
        table.span = 3;
        for (system, standing) in self.systems.iter().enumerate() {
            let Standing { name, scores, intervals, supported_macro_recall } = standing;
            let supported = supported_macro_recall.filter(|_| without.is_some());
            let figures = [
                Some((scores.macro_recall, intervals.macro_recall)),
                supported.map(|recall| (recall, intervals.supported_macro_recall)),
                Some((scores.macro_f1, intervals.macro_f1)),
                Some((scores.accuracy, intervals.accuracy)),
            ];
            let errors = Filter::default().right(system, false);
            let cells = figures
                .into_iter()
                .flatten()
                .flat_map(|(value, ends)| with_interval(value, ends, &errors));
            table.push_marked([Cell::text(name).into()].into_iter().chain(cells));
        }
        table.note(format!("Low and high bound 95% intervals, from {}.", self.method));
        if let Some(oracle) = &self.oracle {
            let errors = Filter::default().with("systems", "none right");
            let [recall, accuracy] = [oracle.macro_recall, oracle.accuracy]
                .map(|figure| Cell::percent(figure).opening(errors.clone()));
            let between = vec![Cell::Empty.into(); 5 + 3 * usize::from(without.is_some())];
            table.push_marked(
                [vec![Cell::text("oracle").into(), recall], between, vec![accuracy]].concat(),
            );
            table.note("The oracle is right wherever any of the systems is.");
        }
        table.warn(&self.warnings);
        table
    }

    fn by_class(&self) -> Table {
        let figures = self
            .systems
            .iter()
            .flat_map(|system| ["P", "R", "F"].map(|figure| format!("{} {figure}", system.name)));
        let header = ["class".to_owned(), "gaps".to_owned()].into_iter().chain(figures);
        let mut table = Table::new("Classes", header).named("classes");
        table.span = 3;
        for (index, class) in self.systems[0].scores.classes.iter().enumerate() {
            let gold = Filter::default().gold(&class.class);
            let figures = self.systems.iter().enumerate().flat_map(|(system, standing)| {
                let (own, chosen) = (
                    &standing.scores.classes[index],
                    Filter::default().choice(system, &class.class),
                );
                [
                    Cell::percent(own.precision).opening(chosen.right(system, false)),
                    Cell::percent(own.recall).opening(gold.right(system, false)),
                    Cell::percent(own.f1).opening(gold.right(system, false)),
                ]
            });
            let name =
                [Cell::text(&class.class).into(), Cell::count(class.support).opening(gold.clone())];
            table.push_marked(name.into_iter().chain(figures));
        }
        table
    }

    fn difference_table(&self) -> Table {
        let header = ["systems", "difference", "low", "high", "p", "p (Holm)", "real at 5%"];
        let mut table = Table::new("Differences in macro-R", header).named("differences");
        for difference in &self.differences {
            let (first, second) = (&difference.first, &difference.second);
            let place = |name: &String| {
                self.systems.iter().position(|system| system.name == *name).unwrap_or(0)
            };
            let gaps = Filter::default().differing([first, second].map(place));
            let [p, p_holm] = [difference.p, difference.p_holm].map(|p| Cell::Number(p, 4));
            let verdict = Cell::text(if difference.p_holm < 0.05 { "yes" } else { "no" });
            let cells = with_interval(difference.macro_recall, difference.interval, &gaps);
            let name = Cell::text(format!("{first} vs {second}")).into();
            table.push_marked(
                [name].into_iter().chain(cells).chain([p, p_holm, verdict].map(Marked::from)),
            );
        }
        table.note("p is from a paired randomisation test. The verdict uses Holm's correction for all these pairs.");
        table
    }

    fn contribution_table(&self) -> Table {
        let title = if self.mix_is_tuned {
            "What each system adds to the mix"
        } else {
            "What each system adds to the plain mean of all"
        };
        let mut table =
            Table::new(title, ["system", "macro-R without it", "it adds"]).named("contributions");
        for contribution in &self.contributions {
            table.push(
                &contribution.name,
                [contribution.without, contribution.adds].map(Cell::percent),
            );
        }
        table
    }
}

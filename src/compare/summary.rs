//! A comparison as tables.

use super::{Comparison, Interval, Standing};
use crate::tables::{self, Cell, Table};

fn with_interval(value: f64, interval: Interval) -> [Cell; 3] {
    [value, interval.low, interval.high].map(Cell::percent)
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
        self.systems
            .iter()
            .map(|system| {
                tables::confusion(&format!("Confusion of {}", system.name), &system.scores)
            })
            .collect()
    }

    fn overview(&self) -> Table {
        let shows_supported =
            !self.left_out.is_empty() && self.systems[0].supported_macro_recall.is_some();
        let without = format!("macro-R without {}", self.left_out.join(", "));
        let supported =
            shows_supported.then_some([&without, "W low", "W high"]).into_iter().flatten();
        let header = ["system", "macro-R", "R low", "R high"].into_iter().chain(supported);
        let mut table = Table::new(
            "Scores",
            header.chain(["macro-F", "F low", "F high", "accuracy", "A low", "A high"]),
        );
        for Standing { name, scores, intervals, supported_macro_recall } in &self.systems {
            let cells = with_interval(scores.macro_recall, intervals.macro_recall)
                .into_iter()
                .chain(
                    supported_macro_recall
                        .filter(|_| shows_supported)
                        .into_iter()
                        .flat_map(|recall| with_interval(recall, intervals.supported_macro_recall)),
                )
                .chain(with_interval(scores.macro_f1, intervals.macro_f1))
                .chain(with_interval(scores.accuracy, intervals.accuracy));
            table.push(name, cells);
        }
        table.note(format!("Low and high bound 95% intervals, from {}.", self.method));
        if let Some(oracle) = &self.oracle {
            let (recall, accuracy) =
                (Cell::percent(oracle.macro_recall), Cell::percent(oracle.accuracy));
            let between = std::iter::repeat_n(Cell::Empty, 5 + 3 * usize::from(shows_supported));
            table.push("oracle", [recall].into_iter().chain(between).chain([accuracy]));
            table.note("The oracle is right wherever any of the systems is.");
        }
        self.warnings.iter().for_each(|warning| table.note(format!("Warning: {warning}.")));
        table
    }

    fn by_class(&self) -> Table {
        let figures = self
            .systems
            .iter()
            .flat_map(|system| ["P", "R", "F"].map(|figure| format!("{} {figure}", system.name)));
        let mut table = Table::new(
            "Classes",
            ["class".to_owned(), "gaps".to_owned()].into_iter().chain(figures),
        );
        for (index, class) in self.systems[0].scores.classes.iter().enumerate() {
            let figures = self
                .systems
                .iter()
                .map(|system| &system.scores.classes[index])
                .flat_map(|own| [own.precision, own.recall, own.f1]);
            table.push(
                &class.class,
                [Cell::count(class.support)].into_iter().chain(figures.map(Cell::percent)),
            );
        }
        table
    }

    fn difference_table(&self) -> Table {
        let mut table = Table::new(
            "Differences in macro-R",
            ["systems", "difference", "low", "high", "p", "p (Holm)", "real at 5%"],
        );
        for difference in &self.differences {
            let p_values = [difference.p, difference.p_holm].map(|p| Cell::Number(p, 4));
            let verdict =
                Cell::Text(if difference.p_holm < 0.05 { "yes" } else { "no" }.to_owned());
            let cells = with_interval(difference.macro_recall, difference.interval)
                .into_iter()
                .chain(p_values)
                .chain([verdict]);
            table.push(&format!("{} vs {}", difference.first, difference.second), cells);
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
        let mut table = Table::new(title, ["system", "macro-R without it", "it adds"]);
        for contribution in &self.contributions {
            table.push(
                &contribution.name,
                [contribution.without, contribution.adds].map(Cell::percent),
            );
        }
        table
    }
}

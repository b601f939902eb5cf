//! Table 1 of Hardmeier (2016), ready for a paper.

use super::comparison::{Comparison, Standing};
use crate::report::tables::{Cell, Filter, Marked, Table, fixed};

impl Comparison {
    /// Each class's F-score, macro-F and macro-R in percent, with the best in bold and daggers for
    /// the test of macro-R. The system `untested` takes part in neither.
    pub(super) fn paper_table(&self, set: &str, untested: Option<usize>) -> Table {
        let names = self.systems.iter().map(|system| system.name.as_str());
        let mut table =
            Table::new(&format!("F-scores (%) on {set}"), ["class"].into_iter().chain(names))
                .named("f-scores")
                .with_booktabs();
        for (index, class) in self.systems[0].scores.classes.iter().enumerate() {
            let gaps = Filter::default().gold(&class.class);
            table.push_marked(
                self.row(&class.class, &gaps, untested, |system| system.scores.classes[index].f1),
            );
        }
        let all = Filter::default();
        table.push_marked(self.row("Macro-F", &all, untested, |system| system.scores.macro_f1));
        let mut official = self.row("Macro-R", &all, untested, |system| system.scores.macro_recall);
        let tested =
            self.systems.iter().enumerate().filter(|(system, _)| Some(*system) != untested);
        let best = tested
            .map(|(_, system)| system)
            .max_by(|a, b| a.scores.macro_recall.total_cmp(&b.scores.macro_recall));
        for (cell, system) in official[1..].iter_mut().zip(&self.systems) {
            cell.is_significant = best.is_some_and(|best| self.differ(best, system));
        }
        table.push_marked(official);
        table.totals = 2;
        if let Some(name) = self.supported_name() {
            let recall = |system: &Standing| system.supported_macro_recall.unwrap_or_default();
            table.push_marked(self.row(&format!("Macro-R {name}"), &all, untested, recall));
            table.totals += 1;
        }
        let dagger = "a macro-R significantly below the best (paired randomisation test with Holm's correction, at 5%)";
        table.dagger = (self.systems.len() > 1).then_some(dagger);
        table
    }

    fn differ(&self, one: &Standing, other: &Standing) -> bool {
        let names = [&one.name, &other.name];
        self.differences.iter().any(|tested| {
            let pair = [&tested.first, &tested.second];
            tested.p_holm < 0.05 && (pair == names || pair == [names[1], names[0]])
        })
    }

    /// Figures that are printed alike are equally good, and zero is never the best.
    fn row(
        &self,
        name: &str,
        gaps: &Filter,
        untested: Option<usize>,
        figure: impl Fn(&Standing) -> f64,
    ) -> Vec<Marked> {
        let figures: Vec<_> = self.systems.iter().map(|system| 100.0 * figure(system)).collect();
        let competes = |system: usize| self.systems.len() > 1 && Some(system) != untested;
        let best =
            (0..figures.len()).filter(|&at| competes(at)).map(|at| figures[at]).fold(0.0, f64::max);
        let cell = |(system, &figure): (usize, &f64)| Marked {
            is_best: competes(system) && figure > 0.0 && fixed(figure, 1) == fixed(best, 1),
            ..Cell::Number(figure, 1).opening(gaps.right(system, false))
        };
        [Cell::text(name).into()].into_iter().chain(figures.iter().enumerate().map(cell)).collect()
    }
}

//! Table 1 of Hardmeier (2016), ready for a paper.

use pronomix_task::Measure;

use super::scores::capitalised;
use super::tables::{Cell, Filter, Marked, Table};
use crate::evaluate::{Comparison, SystemScores};

impl Comparison {
    /// Each class's F-score and the overall scores in percent, with the best in bold and daggers
    /// for the test of the official score, which comes last.
    pub(super) fn f_scores(&self, set: &str) -> Table {
        let names = self.systems.iter().map(|system| system.name.as_str());
        let header = ["class"].into_iter().chain(names);
        let mut table = Table::new(&format!("F-scores (%) on {set}"), header).named("f-scores");
        for (index, class) in self.systems[0].scores.classes.iter().enumerate() {
            let gaps = Filter::default().class(&class.class);
            table.push_marked(self.row(&class.class, &gaps, |one| one.scores.classes[index].f1));
        }
        let (all, official) = (Filter::default(), self.measure);
        let row =
            |measure: Measure| self.row(&capitalised(measure), &all, |one| one.scores.by(measure));
        let others = [Measure::Accuracy, Measure::MacroF, Measure::MacroRecall].into_iter();
        others.filter(|&other| other != official).for_each(|other| table.push_marked(row(other)));

        let mut cells = row(official);
        for lead in self.differences.iter().filter(|one| one.systems[0] == self.best()) {
            cells[1 + lead.systems[1]].is_significant = lead.is_significant();
        }
        table.push_marked(cells);
        table.totals = 3;
        if let Some(name) = self.supported_name() {
            let mean = |system: &SystemScores| system.supported.map_or(0.0, |mean| mean.value);
            table.push_marked(self.row(&capitalised(name), &all, mean));
            table.totals += 1;
        }
        table.best = self.legend("The best of each row");
        table.dagger = (!self.differences.is_empty()).then(|| {
            format!("each {official} that is significantly below the best (p < 0.05 in a paired randomisation test with Holm's correction)")
        });
        table
    }

    /// Each score leads to the system's errors among some `gaps`.
    fn row(&self, name: &str, gaps: &Filter, score: impl Fn(&SystemScores) -> f64) -> Vec<Marked> {
        let cell = |(system, own): (usize, &SystemScores)| Marked {
            is_best: self.is_best(system, &score, 1),
            ..Cell::Number(100.0 * score(own), 1).opening(gaps.right(system, false))
        };
        let cells = self.systems.iter().enumerate().map(cell);
        [Cell::text(name).into()].into_iter().chain(cells).collect()
    }
}

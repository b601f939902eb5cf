//! Table 1 of Hardmeier (2016), ready for a paper.

use pronomix_task::Measure;

use super::scores::capitalised;
use super::tables::{Cell, Filter, Marked, Table, fixed};
use crate::evaluate::{Comparison, SystemScores, TunedOn};

impl Comparison {
    /// Each class's F-score and the overall scores in percent, with the best in bold and daggers
    /// for the test of the official score, which comes last.
    pub(super) fn f_scores(&self, set: &str) -> Table {
        let names = self.systems.iter().map(|system| system.name.as_str());
        let header = ["class"].into_iter().chain(names);
        let mut table = Table::new(&format!("F-scores (%) on {set}"), header).named("f-scores");
        for (index, class) in self.systems[0].scores.classes.iter().enumerate() {
            let gaps = Filter::default().gold(&class.class);
            table.push_marked(self.row(&class.class, &gaps, |one| one.scores.classes[index].f1));
        }
        let (all, official) = (Filter::default(), self.measure);
        let row =
            |measure: Measure| self.row(&capitalised(measure), &all, |one| one.scores.by(measure));
        let others = [Measure::Accuracy, Measure::MacroF, Measure::MacroRecall].into_iter();
        others.filter(|&other| other != official).for_each(|other| table.push_marked(row(other)));

        let (mut cells, score) = (row(official), |at: usize| self.systems[at].scores.by(official));
        let best = self.tested().max_by(|&a, &b| score(a).total_cmp(&score(b)));
        for difference in self.differences.iter().filter(|one| one.is_significant()) {
            let [one, other] = difference.systems;
            cells[1 + one].is_significant |= Some(other) == best;
            cells[1 + other].is_significant |= Some(one) == best;
        }
        table.push_marked(cells);
        table.totals = 3;
        if let Some(name) = self.supported_name() {
            let mean = |system: &SystemScores| system.supported.map_or(0.0, |mean| mean.value);
            table.push_marked(self.row(&capitalised(name), &all, mean));
            table.totals += 1;
        }
        table.dagger = (!self.differences.is_empty()).then(|| {
            format!("each {official} that is significantly below the best (p < 0.05 in a paired randomisation test with Holm's correction)")
        });
        table
    }

    /// The systems that compete for the best score.
    fn tested(&self) -> impl Iterator<Item = usize> {
        let all = (0..self.systems.len()).filter(|_| !self.differences.is_empty());
        all.filter(|&system| self.systems[system].tuned_on != TunedOn::ThisFile)
    }

    /// Scores that are printed alike are equally good, and zero is never the best.
    fn row(&self, name: &str, gaps: &Filter, score: impl Fn(&SystemScores) -> f64) -> Vec<Marked> {
        let scores: Vec<_> = self.systems.iter().map(|system| 100.0 * score(system)).collect();
        let best = fixed(self.tested().map(|at| scores[at]).fold(0.0, f64::max), 1);
        let cell = |(system, &score): (usize, &f64)| Marked {
            is_best: score > 0.0 && fixed(score, 1) == best && self.tested().any(|at| at == system),
            ..Cell::Number(score, 1).opening(gaps.right(system, false))
        };
        [Cell::text(name).into()].into_iter().chain(scores.iter().enumerate().map(cell)).collect()
    }
}

//! A comparison as tables.

use pronomix_task::Measure;

use super::scores::confusion;
use super::tables::{Cell, Filter, Marked, Table, fixed};
use crate::evaluate::{Comparison, Contribution, Difference, Estimate, SystemScores, TunedOn};

/// A score that leads to some gaps, and its two ends.
pub(super) fn with_interval(estimate: Estimate, gaps: &Filter) -> [Marked; 3] {
    let [value, low, high] = estimate.with_ends().map(Cell::percent);
    [value.opening(gaps.clone()), low.into(), high.into()]
}

/// The differences in a `measure`, with their tests.
pub(super) fn differences(measure: &str, differences: &[Difference]) -> Table {
    let filter = |one: &Difference| Filter::default().differing(one.systems);
    named_differences(measure, differences, |one| {
        (format!("{} vs {}", one.first, one.second), filter(one))
    })
}

/// The same, with each row's name and its gaps from `describe`.
pub(super) fn named_differences(
    measure: &str,
    differences: &[Difference],
    describe: impl Fn(&Difference) -> (String, Filter),
) -> Table {
    let header =
        ["systems", "difference", "low", "high", "p", "p (Holm)", "significant (p < 0.05)"];
    let mut table = Table::new(&format!("Differences in {measure}"), header).named("differences");
    for one in differences {
        let (name, gaps) = describe(one);
        let (name, cells) = (Cell::text(name).into(), with_interval(one.estimate, &gaps));
        let verdict = Cell::text(if one.is_significant() { "yes" } else { "no" });
        let test = [Cell::Number(one.p, 4), Cell::Number(one.p_holm, 4), verdict];
        table.push_marked([name].into_iter().chain(cells).chain(test.map(Marked::from)));
    }
    table.note("p is from a paired randomisation test. The last column uses Holm's correction for all these pairs.");
    table
}

impl Comparison {
    /// The tables, in percent: scores, classes, differences and contributions.
    pub(super) fn tables(&self) -> Vec<Table> {
        let differences = differences(&self.measure.to_string(), &self.differences);
        let tables = [self.overview(), self.by_class(), differences, self.contribution_table()];
        tables.into_iter().filter(|table| !table.is_empty()).collect()
    }

    /// Each system's confusion matrix.
    pub(super) fn confusion_tables(&self) -> impl Iterator<Item = Table> {
        self.systems.iter().enumerate().map(|(system, SystemScores { name, scores, .. })| {
            confusion(&format!("Confusion of {name}"), scores, system)
                .named(format!("confusion:{name}"))
        })
    }

    /// Whether a system has the best `score` of those that are tested. Scores that are printed
    /// alike, with some `decimals`, are equally good, and zero is never the best.
    pub(super) fn is_best(
        &self,
        system: usize,
        score: impl Fn(&SystemScores) -> f64,
        decimals: usize,
    ) -> bool {
        let score = |at: usize| 100.0 * score(&self.systems[at]);
        let best = self.tested().map(score).fold(0.0, f64::max);
        best > 0.0
            && fixed(score(system), decimals) == fixed(best, decimals)
            && self.tested().any(|at| at == system)
    }

    /// Says `which` scores are marked as the best, and of which systems.
    pub(super) fn legend(&self, which: &str) -> Option<String> {
        let untested = self.systems.iter().filter(|one| one.tuned_on == TunedOn::ThisFile);
        let untested = untested.map(|one| one.name.as_str()).collect::<Vec<_>>().join(" and ");
        self.tested().next().map(|_| match untested.is_empty() {
            true => which.to_owned(),
            false => format!("{which}, not counting {untested},"),
        })
    }

    /// The systems that compete for the best score.
    fn tested(&self) -> impl Iterator<Item = usize> {
        let all = (0..self.systems.len()).filter(|_| !self.differences.is_empty());
        all.filter(|&system| self.systems[system].tuned_on != TunedOn::ThisFile)
    }

    /// What the second mean is called, if it is shown.
    pub(super) fn supported_name(&self) -> Option<String> {
        let is_shown = !self.left_out.is_empty() && self.systems[0].supported.is_some();
        is_shown.then(|| format!("{} without {}", self.second_mean, self.left_out.join(", ")))
    }

    /// The official score comes first. `None` stands for the second mean.
    fn overview(&self) -> Table {
        let (mut columns, mut header) = (vec![Some(self.measure)], vec!["system".to_owned()]);
        columns.extend(self.supported_name().map(|_| None));
        let all = [Measure::MacroRecall, Measure::MacroF, Measure::Accuracy];
        columns.extend(all.into_iter().filter(|&other| other != self.measure).map(Some));
        for column in &columns {
            let letter = match column {
                Some(Measure::MacroRecall) => 'R',
                Some(Measure::MacroF) => 'F',
                Some(Measure::Accuracy) => 'A',
                None => 'W',
            };
            header.extend(column.map(|measure| measure.to_string()).or(self.supported_name()));
            header.extend(["low", "high"].map(|end| format!("{letter} {end}")));
        }
        let mut table = Table::new("Scores", header).named("scores");
        table.span = 3;
        for (index, system) in self.systems.iter().enumerate() {
            let estimates = columns
                .iter()
                .filter_map(|column| column.map(|by| system.by(by)).or(system.supported));
            let errors = Filter::default().right(index, false);
            let mut cells: Vec<_> = estimates.flat_map(|one| with_interval(one, &errors)).collect();
            cells[0].is_best = self.is_best(index, |own| own.scores.by(self.measure), 2);
            table.push_marked([Cell::text(&system.name).into()].into_iter().chain(cells));
        }
        table.best = self.legend(&format!("The best {}", self.measure));
        table.note(format!("Low and high bound 95% intervals, from {}.", self.method));
        if let Some(oracle) = &self.oracle {
            let (errors, mut row) = (
                Filter::default().with("systems", "none right"),
                vec![Cell::text("oracle").into()],
            );
            for column in columns {
                let shown = column.filter(|by| [self.measure, Measure::Accuracy].contains(by));
                let score = shown.map(|by| Cell::percent(oracle.by(by)).opening(errors.clone()));
                row.extend([
                    score.unwrap_or(Cell::Empty.into()),
                    Cell::Empty.into(),
                    Cell::Empty.into(),
                ]);
            }
            table.push_marked(row);
            table.totals = 1;
            let mix = if self.singles < self.systems.len() {
                " A mix can be right where none is."
            } else {
                ""
            };
            table.note(format!(
                "The oracle is no system: it counts a gap as right if any single system is.{mix}"
            ));
        }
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
            let figures = self.systems.iter().enumerate().flat_map(|(system, own)| {
                let (own, chosen) =
                    (&own.scores.classes[index], Filter::default().choice(system, &class.class));
                [
                    Cell::percent(own.precision).opening(chosen.right(system, false)),
                    Cell::percent(own.recall).opening(gold.right(system, false)),
                    Cell::percent(own.f1)
                        .opening(Filter::default().class(&class.class).right(system, false)),
                ]
            });
            let name =
                [Cell::text(&class.class).into(), Cell::count(class.support).opening(gold.clone())];
            table.push_marked(name.into_iter().chain(figures));
        }
        table
    }

    fn contribution_table(&self) -> Table {
        let title = if self.mix_is_tuned {
            "What each system adds to the mix"
        } else {
            "What each system adds to the plain mean of all"
        };
        let header = ["system", &format!("{} without it", self.measure), "it adds"];
        let mut table = Table::new(title, header).named("contributions");
        for Contribution { name, without, adds } in &self.contributions {
            table.push(name, [without, adds].map(|score| score.map_or(Cell::Empty, Cell::percent)));
            table.notes.extend(
                without.is_none().then(|| format!("Without {name}, no system has any weight.")),
            );
        }
        table
    }
}

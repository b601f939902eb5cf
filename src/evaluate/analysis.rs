//! All that is known of some systems on one file.

use pronomix_task::{Class, Gaps, Groups, Labels, Overlap, Pair, TaskFile};

use super::breakdown::Breakdown;
use super::buckets::{ANTECEDENT_DISTANCE, Division, divisions};
use super::class_differences::ClassDifferences;
use super::comparison::Comparison;
use super::entry::Entry;
use super::objective::{Objective, Point};
use super::options::Options;
use super::signature::Signature;
use super::statistics::{Answers, Difference};
use crate::mix::Weights;
use crate::{Error, Result};

/// The most systems that are compared class by class, in all their pairs.
const MOST_IN_PAIRS: usize = 4;

/// The name of a file that is neither a run's dev nor its test.
pub(crate) const GOLD: &str = "gold";
/// The step of the λ curve, unless tuning had its own.
const STEP: f64 = 0.05;

/// Some systems on one file: their scores, the tests, and where they differ.
#[derive(Clone, Debug)]
pub struct Analysis {
    /// What the file is called in titles and in the names of plots, such as `test`.
    pub name: String,
    /// The file.
    pub file: TaskFile,
    /// Its gaps.
    pub gaps: Gaps,
    /// The single systems, then their mix, and then the mix held out.
    pub entries: Vec<Entry>,
    /// Their scores, intervals and differences.
    pub comparison: Comparison,
    /// Each pair's differences by class. Of over four systems, only the best two are compared,
    /// and the best two that are no mix. Breakdowns compare the same pairs.
    pub class_differences: Vec<ClassDifferences>,
    /// Those that [`Analysis::break_down`] has added.
    pub breakdowns: Vec<Breakdown>,
    /// What to cite the scores by.
    pub signature: Signature,
    /// The text that the file shares with what the systems have learnt from.
    pub overlap: Vec<Overlap>,
    /// If the mix has two parts, the objective along λ under the name of each file that has it.
    pub(crate) curves: Vec<(String, Vec<Point>)>,
    pub(crate) objective: Objective,
    pub(crate) lambda: Option<f64>,
    pub(crate) pair: Pair,
    pub(crate) labels: Labels,
    pub(crate) divisions: Vec<Division>,
    /// By entry and gap.
    pub(crate) decisions: Vec<Vec<Class>>,
    groups: Groups,
}

impl Analysis {
    /// Compares `systems` on `file`, whose gaps are `gaps`.
    pub fn new(
        name: &str,
        pair: &Pair,
        file: &TaskFile,
        gaps: &Gaps,
        systems: Vec<Entry>,
        options: Options,
    ) -> Result<Self> {
        let comparison = Comparison::new(pair, gaps, &systems, &options)?;
        let entries: Vec<_> = systems.into_iter().chain(options.mixes).collect();
        let (objective, step) = options.curve.unwrap_or((pair.measure().into(), STEP));
        let (mut curves, lambda) = (Vec::new(), options.weights.as_ref().and_then(Weights::lambda));
        if let [first, second] = &entries[..comparison.contributions.len()] {
            let tables = [first.table.clone(), second.table.clone()];
            curves.push((
                name.to_owned(),
                objective.curve(pair, gaps.gold()?, &tables, step, lambda)?,
            ));
        }
        let groups = options.resampling.groups(gaps);
        let mut analysis = Self {
            curves,
            objective,
            lambda,
            name: name.to_owned(),
            signature: Signature::new(pair, file)?.resampled(options.resampling, &groups),
            divisions: divisions(pair, file, gaps, &options.labels)?,
            decisions: entries.iter().map(|entry| entry.table.decide()).collect(),
            class_differences: Vec::new(),
            breakdowns: Vec::new(),
            pair: pair.clone(),
            file: file.clone(),
            gaps: gaps.clone(),
            labels: options.labels,
            overlap: options.overlap,
            entries,
            comparison,
            groups,
        };
        let mut tested = analysis.comparison.differences.clone();
        if tested.len() > MOST_IN_PAIRS * (MOST_IN_PAIRS - 1) / 2 {
            let singles = tested.iter().position(|one| analysis.comparison.are_single(one.systems));
            let kept = [0].into_iter().chain(singles.filter(|&at| at > 0));
            tested = kept.map(|at| tested[at].clone()).collect();
        }
        analysis.class_differences = ClassDifferences::of(&tested, pair, analysis.answers()?);
        Ok(analysis)
    }

    /// Adds the scores by `pronoun`, `length`, `gaps-in-sentence`, `document`,
    /// `antecedent-distance` or a column of the labels.
    pub fn break_down(&mut self, name: &str) -> Result<()> {
        let breakdown = self.breakdown(name, usize::MAX)?;
        self.breakdowns.retain(|earlier| earlier.name != breakdown.name);
        self.breakdowns.push(breakdown);
        Ok(())
    }

    /// The scores in the `most` largest buckets.
    pub(crate) fn breakdown(&self, name: &str, most: usize) -> Result<Breakdown> {
        let pairs: Vec<_> = self.class_differences.iter().map(|two| two.systems).collect();
        let systems = (&self.names()[..], &pairs[..]);
        Ok(Breakdown::new(self.division(name)?, most, &self.pair, systems, self.answers()?))
    }

    pub(crate) fn division(&self, name: &str) -> Result<&Division> {
        let named = |is_alike: fn(&str, &str) -> bool| {
            self.divisions.iter().find(|by| is_alike(&by.name, name))
        };
        named(|a, b| a == b).or_else(|| named(str::eq_ignore_ascii_case)).ok_or_else(|| {
            let known: Vec<_> = self.divisions.iter().map(|by| by.name.as_str()).collect();
            Error::Request(match name {
                ANTECEDENT_DISTANCE => format!(
                    "`{name}` needs the antecedents; give --labels with the columns line,gap,antecedent_line"
                ),
                _ => format!(
                    "there is no breakdown `{name}`; choose from {}, or give --labels with such a column",
                    known.join(", ")
                ),
            })
        })
    }

    /// The divisions that come from the labels.
    pub(crate) fn labelled(&self) -> impl Iterator<Item = &Division> + Clone {
        self.divisions.iter().filter(|by| by.is_label || by.name == ANTECEDENT_DISTANCE)
    }

    /// Reasons to doubt the scores: thin classes, and a mix that is significantly below one of its parts.
    pub fn warnings(&self) -> Vec<String> {
        self.comparison.warnings.iter().cloned().chain(self.mix_warning()).collect()
    }

    fn mix_warning(&self) -> Option<String> {
        let Comparison {
            systems, singles, contributions, measure, mix_is_tuned, differences, ..
        } = &self.comparison;
        let mix = Some(systems.len() - 1).filter(|mix| *mix_is_tuned && mix >= singles)?;
        let is_over_mix =
            |one: &&Difference| one.systems[0] < contributions.len() && one.systems[1] == mix;
        let lead = differences.iter().filter(is_over_mix).find(|one| one.is_significant())?;
        let [part, mixed] = lead.systems.map(|at| 100.0 * systems[at].scores.by(*measure));
        Some(format!(
            "`{}` is significantly worse than `{}` alone: its {measure} on {} is {mixed:.2}%, against {part:.2}%",
            lead.second, lead.first, self.name
        ))
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.entries.iter().map(|entry| entry.name.as_str()).collect()
    }

    fn answers(&self) -> Result<Answers<'_>> {
        let (classes, gold) = (self.pair.class_count(), self.gaps.gold()?);
        Ok(Answers { classes, gold, decisions: &self.decisions, groups: &self.groups })
    }
}

//! All that is known of some systems on one file.

use pronomix_task::{Class, Gaps, Groups, Labels, Pair, Posteriors, TaskFile};

use super::apt::Apt;
use super::breakdown::Breakdown;
use super::buckets::{ANTECEDENT_DISTANCE, Division, divisions};
use super::class_differences::ClassDifferences;
use super::comparison::{Comparison, Roles, pairs};
use super::entry::Entry;
use super::signature::Signature;
use crate::combine::{self, Objective, Point, Tuning, Weights};
use crate::evaluate::statistics::{Answers, Resampling};
use crate::report::tables;
use crate::{Error, Result};

/// Up to so many systems are compared class by class, in all their pairs.
const MOST_IN_PAIRS: usize = 4;

/// The name of a file that is neither a run's dev nor its test.
pub(crate) const GOLD: &str = "gold";
/// The step of the λ curve, unless tuning had its own.
const STEP: f64 = 0.05;

/// What an [`Analysis`] has beside its single systems. By default, nothing.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The systems' mix, which is compared with them but is no part of the oracle.
    pub mix: Option<Entry>,
    /// The mix's weights, which are those of the first systems.
    pub weights: Option<Weights>,
    /// How they were tuned, for the objective and the step of the λ curve.
    pub tuning: Option<Tuning>,
    /// If the mix was tuned on this file, its held-out table, which the tests use in its place.
    pub held_out: Option<Posteriors>,
    /// The classes that the second macro-recall leaves out; by default the thin ones.
    pub without: Vec<Class>,
    /// The settings of the intervals and the test.
    pub resampling: Resampling,
    /// The user's own labels for the gaps.
    pub labels: Labels,
}

/// Some systems on one file: their scores, the tests, and where they differ.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Analysis {
    /// What the file is called in titles and in the names of plots, such as `test`.
    pub name: String,
    /// The file.
    pub file: TaskFile,
    /// Its gaps.
    pub gaps: Gaps,
    /// The single systems, then their mix, and then the mix held out.
    pub entries: Vec<Entry>,
    /// Their scores, intervals and differences in macro-recall.
    pub comparison: Comparison,
    /// Each pair's differences by class, if there are up to four systems.
    pub class_differences: Vec<ClassDifferences>,
    /// Those that [`Analysis::break_down`] has added.
    pub breakdowns: Vec<Breakdown>,
    /// What to cite the scores by.
    pub signature: String,
    /// If the mix has two parts, the objective along λ under the name of each file that has it.
    pub(crate) curves: Vec<(String, Vec<Point>)>,
    pub(crate) objective: Objective,
    pub(crate) lambda: Option<f64>,
    pub(crate) signer: Signature,
    pub(crate) pair: Pair,
    pub(crate) labels: Labels,
    pub(crate) divisions: Vec<Division>,
    /// By entry and gap.
    pub(crate) decisions: Vec<Vec<Class>>,
    /// So many entries are single systems.
    pub(crate) singles: usize,
    groups: Groups,
    /// The mix, if it was tuned on this file.
    pub(super) untested: Option<usize>,
    /// If the systems are translations, their scores by APT.
    pub(super) apt: Option<Apt>,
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
        let Options { mix, weights, tuning, held_out, without, resampling, labels } = options;
        let (singles, mut entries) = (systems.len(), systems);
        let held_out = mix
            .as_ref()
            .zip(held_out)
            .map(|(mix, table)| Entry::new(format!("{} (held out)", mix.name), table));
        let untested = held_out.as_ref().map(|_| singles);
        entries.extend(mix.into_iter().chain(held_out));
        let roles = Roles { singles, weights: weights.as_ref(), untested };
        let comparison = Comparison::with_roles(&without, pair, gaps, &entries, roles, resampling)?;
        let (groups, signer) = (resampling.groups(gaps), Signature::new(pair, file)?);
        let (objective, step) =
            tuning.map_or((Objective::MacroRecall, STEP), |how| (how.objective, how.step));
        let curves = match &entries[..comparison.contributions.len()] {
            [first, second] => {
                let tables = [first.table.clone(), second.table.clone()];
                vec![(
                    name.to_owned(),
                    combine::curve(pair, gaps.gold()?, &tables, objective, step)?,
                )]
            }
            _ => Vec::new(),
        };
        let mut analysis = Self {
            curves,
            objective,
            lambda: weights.as_ref().and_then(Weights::lambda),
            name: name.to_owned(),
            signature: signer.resampled(resampling, &groups),
            signer,
            divisions: divisions(pair, file, gaps, &labels)?,
            decisions: entries.iter().map(|entry| entry.table.decide()).collect(),
            class_differences: Vec::new(),
            breakdowns: Vec::new(),
            pair: pair.clone(),
            file: file.clone(),
            gaps: gaps.clone(),
            entries,
            comparison,
            labels,
            singles,
            groups,
            untested,
            apt: None,
        };
        if analysis.entries.len() - usize::from(untested.is_some()) <= MOST_IN_PAIRS {
            let pairs = pairs(analysis.entries.len(), untested);
            analysis.class_differences =
                ClassDifferences::of(&pairs, pair, &analysis.names(), analysis.answers()?);
        }
        Ok(analysis)
    }

    /// Adds the scores by `pronoun`, `length`, `gaps-in-sentence`, `document`,
    /// `antecedent-distance` or a column of the labels.
    pub fn break_down(&mut self, name: &str) -> Result<()> {
        let breakdown = self.breakdown(self.division(name)?, usize::MAX)?;
        self.breakdowns.retain(|earlier| earlier.name != breakdown.name);
        self.breakdowns.push(breakdown);
        Ok(())
    }

    /// The scores in the `most` largest buckets.
    pub(crate) fn breakdown(&self, division: &Division, most: usize) -> Result<Breakdown> {
        Ok(Breakdown::new(division, most, &self.pair, &self.names(), self.answers()?))
    }

    pub(super) fn division(&self, name: &str) -> Result<&Division> {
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

    /// The breakdowns that come from the labels, but for those with over so many buckets.
    pub(crate) fn labelled(&self, most_buckets: usize) -> Vec<String> {
        let is_wanted = |by: &&Division| {
            (by.is_label || by.name == ANTECEDENT_DISTANCE) && by.buckets.len() <= most_buckets
        };
        self.divisions.iter().filter(is_wanted).map(|by| by.name.clone()).collect()
    }

    /// The pair and the file in a few words, such as `en-fr test`.
    pub(crate) fn set(&self) -> String {
        let file = self.file.path().file_name().unwrap_or_default().to_string_lossy();
        match self.name.as_str() {
            GOLD => tables::one_line(&file),
            name => format!("{} {name}", self.pair.name()),
        }
    }

    pub(crate) fn names(&self) -> Vec<&str> {
        self.entries.iter().map(|entry| entry.name.as_str()).collect()
    }

    fn answers(&self) -> Result<Answers<'_>> {
        let (classes, gold) = (self.pair.class_count(), self.gaps.gold()?);
        Ok(Answers { classes, gold, decisions: &self.decisions, groups: &self.groups })
    }
}

//! Several systems' scores on one file, their intervals and the tests of their differences.

use pronomix_task::{Class, Gaps, Pair, Scores, Tally};
use serde::Serialize;

use super::contributions::{Contribution, contributions};
use super::entry::Entry;
use super::support::{is_well_supported, warnings};
use crate::combine::Weights;
use crate::evaluate::statistics::{self, Answers, Figure, Interval, Replicates, Resampling};
use crate::{Error, Result};

/// The intervals of one system's figures.
#[derive(Clone, Debug, Serialize)]
pub struct Intervals {
    /// That of the official score.
    pub macro_recall: Interval,
    /// That of macro-recall without the classes that are left out.
    pub supported_macro_recall: Interval,
    /// That of macro-F.
    pub macro_f1: Interval,
    /// That of accuracy.
    pub accuracy: Interval,
    /// That of each class's F-score.
    pub f1: Vec<Interval>,
}

/// One system's figures, as fractions.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// Its name.
    pub name: String,
    /// The official scorer's figures.
    pub scores: Scores,
    /// Their 95% intervals.
    pub intervals: Intervals,
    /// Macro-recall without the classes [`Comparison::left_out`]; `None` if that leaves none.
    pub supported_macro_recall: Option<f64>,
}

/// How far one system's macro-recall is above another's.
#[derive(Clone, Debug, Serialize)]
pub struct Difference {
    /// The one system.
    pub first: String,
    /// The other.
    pub second: String,
    /// The first's less the second's.
    pub macro_recall: f64,
    /// Its 95% interval, with both systems on the same resamples.
    pub interval: Interval,
    /// How often swapping the two systems' answers at random gives as large a difference.
    pub p: f64,
    /// The same after Holm's correction for testing all pairs.
    pub p_holm: f64,
}

/// Several systems on one file.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The language pair's name.
    pub pair: String,
    /// What was resampled, how often and with what seed, in words.
    pub method: String,
    /// Each system, and last their mix if there is one.
    pub systems: Vec<Standing>,
    /// Each pair of systems.
    pub differences: Vec<Difference>,
    /// The scores if each gap that any system gets right were right: the most that choosing
    /// among their answers could give. `None` for one system.
    pub oracle: Option<Scores>,
    /// Whether the contributions are to a tuned mix, rather than to the plain mean.
    pub mix_is_tuned: bool,
    /// Each system's.
    pub contributions: Vec<Contribution>,
    /// The classes that the second macro-recall leaves out: by default those in which one gap
    /// moves the official score by over a point.
    pub left_out: Vec<String>,
    /// One for each class with too few gaps.
    pub warnings: Vec<String>,
}

/// What the entries of a comparison are.
#[derive(Clone, Copy)]
pub(super) struct Roles<'a> {
    /// So many are single systems, and those after them are mixes.
    pub singles: usize,
    /// The weights of the first few.
    pub weights: Option<&'a Weights>,
    /// A mix that was tuned on this very file, so that no test of it would hold.
    pub untested: Option<usize>,
}

/// The pairs of `systems`, each with the later one first.
pub(super) fn pairs(systems: usize, untested: Option<usize>) -> Vec<[usize; 2]> {
    let all =
        (0..systems).flat_map(|second| (second + 1..systems).map(move |first| [first, second]));
    all.filter(|pair| untested.is_none_or(|mix| !pair.contains(&mix))).collect()
}

impl Comparison {
    /// Compares systems. With `weights`, the last entry is their mix, and the others its parts.
    pub fn new(
        pair: &Pair,
        gaps: &Gaps,
        entries: &[Entry],
        weights: Option<&Weights>,
        resampling: Resampling,
    ) -> Result<Self> {
        Self::leaving_out(&[], pair, gaps, entries, weights, resampling)
    }

    /// Like [`Comparison::new`]. If `classes` has any, they are the ones that the second
    /// macro-recall leaves out, rather than the thin ones.
    pub fn leaving_out(
        classes: &[Class],
        pair: &Pair,
        gaps: &Gaps,
        entries: &[Entry],
        weights: Option<&Weights>,
        resampling: Resampling,
    ) -> Result<Self> {
        let singles = entries.len().saturating_sub(usize::from(weights.is_some()));
        Self::with_roles(
            classes,
            pair,
            gaps,
            entries,
            Roles { singles, weights, untested: None },
            resampling,
        )
    }

    pub(super) fn with_roles(
        without: &[Class],
        pair: &Pair,
        gaps: &Gaps,
        entries: &[Entry],
        roles: Roles<'_>,
        resampling: Resampling,
    ) -> Result<Self> {
        let (gold, classes) = (gaps.gold()?, pair.class_count());
        let fits =
            |entry: &Entry| entry.table.ids() == gaps.ids() && entry.table.class_count() == classes;
        if entries.is_empty() || !entries.iter().all(fits) {
            return Err(Error::Request(
                "give systems that have one row for each gap of the gold file".into(),
            ));
        }
        let support = Tally::support_of(classes, gold);
        let (kept, left_out): (Vec<_>, Vec<_>) = pair.classes().partition(|class| match without {
            [] => is_well_supported(pair, support[class.0]),
            _ => !without.contains(class),
        });
        let groups = resampling.groups(gaps);
        let decisions: Vec<_> = entries.iter().map(|entry| entry.table.decide()).collect();
        let all = || pair.classes().collect();
        let means = [
            Figure::Recall(all()),
            Figure::Recall(kept.clone()),
            Figure::F(all()),
            Figure::Accuracy,
        ];
        let figures = means.into_iter().chain(pair.classes().map(|class| Figure::F(vec![class])));
        let answers = Answers { classes, gold, decisions: &decisions, groups: &groups };
        let replicates = Replicates::bootstrap(answers, figures.collect(), resampling);

        let stand = |(system, entry): (usize, &Entry)| {
            let [recall, supported, f1, accuracy] =
                [0, 1, 2, 3].map(|at| replicates.estimate(system, at));
            Standing {
                name: entry.name.clone(),
                scores: Scores::new(pair, gold, &decisions[system]),
                intervals: Intervals {
                    macro_recall: recall.interval,
                    supported_macro_recall: supported.interval,
                    macro_f1: f1.interval,
                    accuracy: accuracy.interval,
                    f1: (4..4 + classes)
                        .map(|at| replicates.estimate(system, at).interval)
                        .collect(),
                },
                supported_macro_recall: (!kept.is_empty()).then_some(supported.value),
            }
        };
        let systems: Vec<_> = entries.iter().enumerate().map(stand).collect();

        let pairs = pairs(entries.len(), roles.untested);
        let test = |pair: &[usize; 2]| {
            statistics::p_value(
                classes,
                gold,
                pair.map(|at| &decisions[at][..]),
                &groups,
                resampling,
            )
        };
        let p_values: Vec<_> = pairs.iter().map(test).collect();
        let difference = |((&[first, second], &p), p_holm): ((&[usize; 2], &f64), f64)| {
            let estimate = replicates.difference([first, second], 0);
            let [first, second] = [first, second].map(|at| entries[at].name.clone());
            Difference {
                first,
                second,
                macro_recall: estimate.value,
                interval: estimate.interval,
                p,
                p_holm,
            }
        };

        let best = |(gap, &gold): (usize, &Class)| {
            let is_found = decisions[..roles.singles].iter().any(|system| system[gap] == gold);
            if is_found { gold } else { decisions[0][gap] }
        };
        let parts =
            roles.weights.map_or(roles.singles, |weights| weights.names().len().min(roles.singles));
        Ok(Self {
            pair: pair.name().to_owned(),
            method: format!(
                "{} resamples of {groups}; seed {}",
                resampling.resamples, resampling.seed
            ),
            differences: pairs
                .iter()
                .zip(&p_values)
                .zip(statistics::holm(&p_values))
                .map(difference)
                .collect(),
            oracle: (roles.singles > 1).then(|| {
                Scores::new(pair, gold, &gold.iter().enumerate().map(best).collect::<Vec<_>>())
            }),
            mix_is_tuned: roles.weights.is_some(),
            contributions: contributions(pair, gold, &entries[..parts], roles.weights)?,
            left_out: left_out.iter().map(|&class| pair.class_name(class).to_owned()).collect(),
            warnings: warnings(pair, &systems[0].scores),
            systems,
        })
    }
}

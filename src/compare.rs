//! Comparing systems on one file: their scores, and which differences are real.

mod bootstrap;
mod contributions;
mod entry;
mod resampling;
mod significance;
mod summary;
mod support;

#[doc(hidden)]
pub use bootstrap::{Interval, Intervals};
#[doc(hidden)]
pub use contributions::Contribution;
pub use entry::Entry;
#[doc(hidden)]
pub use entry::system_names;
use pronomix_task::{Class, Gaps, Groups, Pair, Scores, Tally};
pub use resampling::{By, Resampling};
use serde::Serialize;

use crate::combine::Weights;
use crate::{Error, Result};
use contributions::contributions;
use support::{is_well_supported, warnings};

/// One system's figures, as fractions.
#[doc(hidden)]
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
#[doc(hidden)]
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
        let gold = gaps.gold()?;
        let support = Tally::support_of(pair.class_count(), gold);
        let is_kept = |class: &Class| match classes {
            [] => is_well_supported(pair, support[class.0]),
            _ => !classes.contains(class),
        };
        let (kept, left_out): (Vec<_>, Vec<_>) = pair.classes().partition(is_kept);
        if entries.is_empty()
            || entries.iter().any(|entry| {
                entry.table.ids() != gaps.ids() || entry.table.class_count() != pair.class_count()
            })
        {
            return Err(Error::Request(
                "give systems that have one row for each gap of the gold file".into(),
            ));
        }
        let groups =
            if resampling.by == By::Gap { Groups::by_gap(gaps) } else { Groups::by_document(gaps) };
        let decisions: Vec<_> = entries.iter().map(|entry| entry.table.decide()).collect();
        let resampled = bootstrap::Resampled::new(
            pair.class_count(),
            &kept,
            gold,
            &decisions,
            &groups,
            resampling,
        );

        let stand = |(system, entry): (usize, &Entry)| {
            let scores = Scores::new(pair, gold, &decisions[system]);
            let recalls: Vec<_> = kept.iter().map(|class| scores.classes[class.0].recall).collect();
            let supported_macro_recall =
                (!recalls.is_empty()).then(|| recalls.iter().sum::<f64>() / recalls.len() as f64);
            Standing {
                name: entry.name.clone(),
                intervals: resampled.intervals(system),
                scores,
                supported_macro_recall,
            }
        };
        let systems: Vec<_> = entries.iter().enumerate().map(stand).collect();

        let pairs: Vec<_> = (0..entries.len())
            .flat_map(|second| (second + 1..entries.len()).map(move |first| (first, second)))
            .collect();
        let test = |&(a, b): &(usize, usize)| {
            significance::p_value(
                pair.class_count(),
                gold,
                [&decisions[a], &decisions[b]],
                &groups,
                resampling,
            )
        };
        let p_values: Vec<_> = pairs.iter().map(test).collect();
        let differences = pairs.iter().zip(&p_values).zip(significance::holm(&p_values)).map(
            |((&(a, b), &p), p_holm)| Difference {
                first: entries[a].name.clone(),
                second: entries[b].name.clone(),
                macro_recall: systems[a].scores.macro_recall - systems[b].scores.macro_recall,
                interval: resampled.difference(a, b),
                p,
                p_holm,
            },
        );

        let parts = &entries[..entries.len() - usize::from(weights.is_some())];
        let best = |(gap, &gold): (usize, &Class)| {
            if decisions[..parts.len()].iter().any(|system| system[gap] == gold) {
                gold
            } else {
                decisions[0][gap]
            }
        };
        Ok(Self {
            pair: pair.name().to_owned(),
            method: format!(
                "{} resamples of {groups}; seed {}",
                resampling.resamples, resampling.seed
            ),
            differences: differences.collect(),
            oracle: (parts.len() > 1).then(|| {
                Scores::new(pair, gold, &gold.iter().enumerate().map(best).collect::<Vec<_>>())
            }),
            mix_is_tuned: weights.is_some(),
            contributions: contributions(pair, gold, parts, weights)?,
            left_out: left_out.iter().map(|&class| pair.class_name(class).to_owned()).collect(),
            warnings: warnings(pair, &systems[0].scores),
            systems,
        })
    }
}

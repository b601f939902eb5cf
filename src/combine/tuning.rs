//! Fitting a mix, and estimating by cross-validation how it will do on other documents.

use pronomix_task::{Class, Gaps, Groups, Pair, Posteriors, TaskFile};
use rayon::prelude::*;
use serde::Serialize;

use super::gain::{Gain, Scorer};
use super::sample::Sample;
use super::splits::{Fits, Splits};
use super::{Method, Objective, Tuning, Weights, caveats, exact, grid, search, stacking};
use crate::error::ensure;
use crate::evaluate::Signature;
use crate::evaluate::statistics::{self, Estimate};
use crate::mix::{Mix, Mixing, Origin, floored_ln, tidy, to_table};
use crate::{Progress, Result};

/// What a mix is tuned on.
#[derive(Clone, Copy)]
pub struct Dev<'a> {
    /// The language pair.
    pub pair: &'a Pair,
    /// The gaps, with their gold classes and documents.
    pub gaps: &'a Gaps,
    /// Each system's name.
    pub names: &'a [String],
    /// Each system's table.
    pub tables: &'a [Posteriors],
    /// The training data's count of each class, for the prior; by default the gold classes'.
    pub class_counts: Option<&'a [usize]>,
}

/// How one method did.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Trial {
    /// The method and its extras, in words.
    pub method: String,
    /// The objective on the gaps that it was tuned on, which is optimistic.
    pub tuned: f64,
    /// The objective when each gap is predicted by a mix tuned without its document. Of several
    /// splits into folds, it is that nearest to their mean.
    pub held_out: Option<f64>,
}

/// The result of tuning.
#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    /// The chosen mix, tuned on all gaps.
    #[serde(skip)]
    pub weights: Weights,
    /// What the scores are.
    pub objective: Objective,
    /// One trial, or several for the method `auto`.
    pub trials: Vec<Trial>,
    /// The index of the chosen trial: the last, unless another has a clearly lower held-out log-loss.
    pub chosen: usize,
    /// The folds in words, if there was cross-validation.
    pub validation: Option<String>,
    /// The chosen method's table, in which each gap's mix was tuned without its document.
    #[serde(skip)]
    pub held_out: Option<Posteriors>,
    /// That table's score, with its interval.
    #[serde(rename = "held_out")]
    pub estimate: Option<Estimate>,
    /// What to expect of the mix against its best system, if it was held out or has a fixed λ, and
    /// dev has ten documents or blocks.
    pub gain: Option<Gain>,
    /// The held-out score of each split into folds.
    pub splits: Vec<f64>,
    /// They say if dev lacks a class, if a system alone beats the mix, or if far-apart weights tie.
    pub warnings: Vec<String>,
}

/// Tunes a mix of any number of systems, and reports no progress.
pub fn tune(dev: Dev<'_>, tuning: &Tuning) -> Result<Tuned> {
    Tuned::new(dev, tuning, Progress::silent())
}

impl Tuned {
    pub(crate) fn new(dev: Dev<'_>, tuning: &Tuning, progress: Progress) -> Result<Self> {
        tuning.check(dev.tables.len())?;
        let sample = Sample::new(dev.pair, dev.gaps, dev.tables)?;
        ensure!(
            dev.names.len() == dev.tables.len()
                && dev.class_counts.is_none_or(|counts| counts.len() == sample.classes),
            "give one name for each table, and one count for each class"
        );
        let (objective, groups) = (tuning.objective_for(dev.pair), Groups::by_document(dev.gaps));
        let folds = if tuning.lambda.is_some() { 0 } else { tuning.folds };
        let splits = Splits::new(&groups, folds, tuning.repeats);

        let (mut tried, mut trials) = (Vec::new(), Vec::new());
        for candidate in tuning.candidates(dev.tables.len()) {
            let fits = fit(dev, &sample, &candidate, &splits, progress)?;
            // The folds are scored together, since one alone may lack a rare class.
            let score = |rows: &[f64]| objective.oriented(objective.of_rows(&sample.gold, rows));
            let (mut scores, mut losses) = (Vec::new(), vec![0.0; sample.gold.len()]);
            for split in 0..splits.fold_of.len() {
                let rows = splits.predict(&sample, &fits, split);
                scores.push(score(&rows));
                let own = calibrated_losses(&sample, objective, &rows);
                losses.iter_mut().zip(own).for_each(|(sum, loss)| *sum += loss);
            }
            trials.push(Trial {
                method: candidate.describe(),
                tuned: score(&fits.whole.apply(&sample.tables, &sample.places)),
                held_out: typical(&scores).map(|split| scores[split]),
            });
            tried.push((fits, scores, losses));
        }
        let last = tried.len() - 1;
        let chosen =
            (0..last).find(|&at| is_lower(&tried[at].2, &tried[last].2, &groups)).unwrap_or(last);
        let (fits, scores, _) = tried.swap_remove(chosen);
        let utility = objective.oriented(trials[chosen].held_out.unwrap_or(trials[chosen].tuned));
        let (best, alone) = sample.best_system(objective);

        let mut warnings = Vec::new();
        for (class, _) in dev.pair.classes().zip(sample.counts()).filter(|(_, gaps)| *gaps == 0) {
            let class = dev.pair.class_name(class);
            warnings.push(format!("dev has no gap of the class `{class}`, so nothing is tuned for it: it gets the systems' common weights and a neutral bias"));
        }
        let on = if scores.is_empty() { "dev" } else { "held-out documents" };
        warnings.extend(caveats::worse(objective, utility, (&dev.names[best], alone), on));
        if tuning.lambda.is_none() {
            warnings.extend(caveats::tie(&sample, objective, &fits.whole));
        }
        // One system as it is has no mix to doubt.
        let weights = Weights {
            pair: dev.pair.clone(),
            names: dev.names.to_vec(),
            mix: fits.whole.clone(),
            origin: None,
        };
        warnings.retain(|_| !weights.changes_nothing());
        warnings.iter().for_each(|warning| progress.warn(warning));

        let table = typical(&scores).map(|split| {
            to_table(dev.pair, dev.gaps.ids(), &splits.predict(&sample, &fits, split))
        });
        let scorer = Scorer { gold: &sample.gold, groups: &groups, objective };
        let fixed = tuning.lambda.map(|_| weights.apply_to(dev.gaps, dev.tables)).transpose()?;
        let unseen = table
            .as_ref()
            .or(fixed.as_ref())
            .filter(|_| !weights.changes_nothing() && groups.are_enough());
        Ok(Self {
            gain: unseen.map(|mixed| scorer.gain(mixed, &dev.names[best], &dev.tables[best])),
            weights,
            validation: table.as_ref().map(|_| format!("{} folds of {groups}", splits.folds)),
            estimate: table.as_ref().map(|table| scorer.estimate(table)),
            held_out: table,
            splits: scores,
            objective,
            trials,
            chosen,
            warnings,
        })
    }

    /// The same, with weights that say how they were tuned, and that it was on `file`.
    pub(crate) fn on_file(
        file: &TaskFile,
        dev: Dev<'_>,
        tuning: &Tuning,
        progress: Progress,
    ) -> Result<Self> {
        let mut tuned = Self::new(dev, tuning, progress)?;
        if tuning.lambda.is_none() && !tuned.weights.changes_nothing() {
            let tuning =
                &Tuning { method: Some(tuning.method_for(dev.tables.len())), ..tuning.clone() };
            tuned.weights.origin = Some(Origin {
                gold: Signature::new(dev.pair, file)?.gold,
                class_counts: dev.class_counts.filter(|_| tuning.uses_prior()).map(<[_]>::to_vec),
                settings: toml::Table::try_from(tuning).unwrap_or_default(),
            });
        }
        Ok(tuned)
    }
}

/// The first split whose score is nearest to the mean. Unlike the mean, it has predictions to test.
fn typical(scores: &[f64]) -> Option<usize> {
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let distance = |split: &usize| tidy((scores[*split] - mean).abs());
    (0..scores.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

fn fit(
    dev: Dev<'_>,
    sample: &Sample,
    tuning: &Tuning,
    splits: &Splits,
    progress: Progress,
) -> Result<Fits> {
    let (objective, class_counts) = (tuning.objective_for(dev.pair), dev.class_counts);
    let each = |fit: &(dyn Fn(&Sample) -> Mix + Sync)| {
        let folds = (0..splits.size()).into_par_iter().with_max_len(1);
        let without = folds.map(|fold| fit(&splits.training(sample, fold))).collect();
        Ok(Fits { whole: fit(sample), without })
    };
    let search = |mixing| {
        each(&|sample| {
            search::fit(sample, objective, tuning, mixing, class_counts.unwrap_or(&sample.counts()))
        })
    };
    match (tuning.lambda, tuning.method_for(sample.tables.len())) {
        (Some(lambda), _) => each(&|sample| Mix::interpolation(lambda, sample.classes)),
        (_, Method::Grid) => grid::fit(sample, objective, tuning.step, splits, progress),
        (_, Method::Exact) => each(&|sample| exact::fit(sample, objective)),
        (_, Method::Linear) => search(Mixing::Linear),
        (_, Method::LogLinear) => search(Mixing::LogLinear),
        (_, method @ (Method::Stacking | Method::Sequential | Method::Auto)) => {
            each(&|sample| stacking::fit(sample, objective, tuning.l2, method != Method::Stacking))
        }
    }
}

/// Each gap's log-loss under the probabilities that stacking has shifted to give these `rows`.
/// Unlike the objective, it rests on all gaps alike, and so can tell two similar methods apart.
fn calibrated_losses(sample: &Sample, objective: Objective, rows: &[f64]) -> Vec<f64> {
    let factors = stacking::divisors(sample, objective);
    let loss = |(row, gold): (&[f64], &Class)| {
        let total: f64 = row.iter().zip(&factors).map(|(p, factor)| p * factor).sum();
        -floored_ln(row[gold.0] * factors[gold.0] / total)
    };
    rows.chunks_exact(sample.classes).zip(&sample.gold).map(loss).collect()
}

/// Whether the mean of some `losses` is below that of the `others` by a standard error,
/// which is about half the margin of a 95% interval.
fn is_lower(losses: &[f64], others: &[f64], groups: &Groups) -> bool {
    let Estimate { value, interval } = statistics::mean_difference(others, losses, groups);
    value > (value - interval.low) / 2.0
}

//! Fitting a mix, and estimating by cross-validation how it will do on other documents.

use pronomix_task::{Class, Gaps, Groups, Pair, Posteriors};
use rayon::prelude::*;
use serde::Serialize;

use super::caveats::Caveat;
use super::mix::{Mix, Mixing, floored_ln, tidy};
use super::sample::{Sample, to_table};
use super::splits::{Fits, Splits};
use super::{Method, Objective, TIE, Tuning, Weights, exact, grid, search, stacking};
use crate::evaluate::statistics::{self, Answers, Estimate, Figure, Replicates};
use crate::{Error, Progress, Result};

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
    /// What the figures are.
    pub objective: Objective,
    /// One trial, or several for the method `auto`.
    pub trials: Vec<Trial>,
    /// The index of the chosen trial: the first with the best held-out figure.
    pub chosen: usize,
    /// The folds in words, if there was cross-validation.
    pub validation: Option<String>,
    /// The chosen method's table, in which each gap's mix was tuned without its document.
    #[serde(skip)]
    pub held_out: Option<Posteriors>,
}

/// The result of tuning, and how far to trust it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CrossValidated {
    /// The mix, and the methods tried.
    pub tuned: Tuned,
    /// The chosen method's held-out figure with its interval, if there was cross-validation.
    pub held_out: Option<Estimate>,
    /// That figure on each split into folds.
    pub splits: Vec<f64>,
    caveats: Vec<Caveat>,
}

impl CrossValidated {
    /// Says if dev lacks a class, if a system alone beats the mix, or if far-apart weights tie.
    /// The systems are called `names`.
    pub fn warnings(&self, names: &[&str]) -> Vec<String> {
        self.caveats.iter().map(|caveat| caveat.describe(self.tuned.objective, names)).collect()
    }
}

/// Tunes a mix of any number of systems.
pub fn tune(dev: Dev<'_>, tuning: &Tuning) -> Result<Tuned> {
    cross_validate(dev, tuning, None, Progress::silent()).map(|validated| validated.tuned)
}

/// Like [`tune`], with an interval and warnings. The documents are dealt into folds `repeats`
/// times: by default ten, and fewer for over 2,000 gaps.
pub fn cross_validate(
    dev: Dev<'_>,
    tuning: &Tuning,
    repeats: Option<usize>,
    progress: Progress,
) -> Result<CrossValidated> {
    tuning.check(dev.tables.len())?;
    let (sample, objective) =
        (Sample::new(dev.pair, dev.gaps.gold()?, dev.tables)?, tuning.objective);
    if dev.names.len() != dev.tables.len()
        || dev.class_counts.is_some_and(|counts| counts.len() != sample.classes)
    {
        return Err(Error::Request(
            "give one name for each table, and one count for each class".into(),
        ));
    }
    let groups = Groups::by_document(dev.gaps);
    let splits =
        Splits::new(&groups, if tuning.lambda.is_some() { 0 } else { tuning.folds }, repeats);

    let (mut tried, mut trials) = (Vec::new(), Vec::new());
    for candidate in tuning.candidates(dev.tables.len()) {
        let fits = fit(&sample, &candidate, dev.class_counts, &splits, progress)?;
        // The folds are scored together, since one alone may lack a rare class.
        let score = |rows: Vec<f64>| objective.oriented(objective.of_rows(&sample.gold, &rows));
        let figures: Vec<_> = (0..splits.fold_of.len())
            .map(|split| score(splits.predict(&sample, &fits, split)))
            .collect();
        trials.push(Trial {
            method: candidate.describe(),
            tuned: score(fits.whole.apply(&sample.tables)),
            held_out: typical(&figures).map(|split| figures[split]),
        });
        tried.push((fits, figures));
    }
    let utility = |at: usize| objective.oriented(trials[at].held_out.unwrap_or(trials[at].tuned));
    let chosen = (1..trials.len())
        .fold(0, |best, at| if utility(at) > utility(best) + TIE { at } else { best });
    let (fits, figures) = tried.swap_remove(chosen);

    let absent = dev.pair.classes().zip(sample.counts()).filter(|(_, gaps)| *gaps == 0);
    let mut caveats: Vec<_> =
        absent.map(|(class, _)| Caveat::Absent(dev.pair.class_name(class).to_owned())).collect();
    caveats.extend(Caveat::worse(&sample, objective, utility(chosen), !figures.is_empty()));
    if tuning.lambda.is_none() {
        caveats.extend(Caveat::tie(&sample, objective, &fits.whole));
    }

    let table = typical(&figures)
        .map(|split| to_table(dev.pair, dev.gaps.ids(), &splits.predict(&sample, &fits, split)));
    Ok(CrossValidated {
        held_out: table.as_ref().map(|table| estimate(table, &sample.gold, &groups, objective)),
        splits: figures,
        caveats,
        tuned: Tuned {
            weights: Weights { pair: dev.pair.clone(), names: dev.names.to_vec(), mix: fits.whole },
            validation: table.as_ref().map(|_| format!("{} folds of {groups}", splits.folds)),
            held_out: table,
            objective,
            trials,
            chosen,
        },
    })
}

/// The first split whose figure is nearest to the mean. Unlike the mean, it has predictions to test.
fn typical(figures: &[f64]) -> Option<usize> {
    let mean = figures.iter().sum::<f64>() / figures.len() as f64;
    let distance = |split: &usize| tidy((figures[*split] - mean).abs());
    (0..figures.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
}

fn fit(
    sample: &Sample,
    tuning: &Tuning,
    class_counts: Option<&[usize]>,
    splits: &Splits,
    progress: Progress,
) -> Result<Fits> {
    let each = |fit: &(dyn Fn(&Sample) -> Mix + Sync)| {
        let folds = (0..splits.size()).into_par_iter().with_max_len(1);
        let without = folds.map(|fold| fit(&splits.training(sample, fold))).collect();
        Ok(Fits { whole: fit(sample), without })
    };
    let search = |mixing| {
        each(&|sample| {
            search::fit(sample, tuning, mixing, class_counts.unwrap_or(&sample.counts()))
        })
    };
    match (tuning.lambda, tuning.method_for(sample.tables.len())) {
        (Some(lambda), _) => each(&|sample| Mix::interpolation(lambda, sample.classes)),
        (_, Method::Grid) => grid::fit(sample, tuning.objective, tuning.step, splits, progress),
        (_, Method::Exact) => each(&|sample| exact::fit(sample, tuning.objective)),
        (_, Method::Linear | Method::Auto) => search(Mixing::Linear),
        (_, Method::LogLinear) => search(Mixing::LogLinear),
        (_, Method::Stacking) => each(&|sample| stacking::fit(sample, tuning.objective, tuning.l2)),
    }
}

/// A table's objective, with its interval over documents.
fn estimate(table: &Posteriors, gold: &[Class], groups: &Groups, objective: Objective) -> Estimate {
    let classes = table.class_count();
    let figure = match objective {
        Objective::MacroRecall => Figure::Recall((0..classes).map(Class).collect()),
        Objective::MacroF => Figure::F((0..classes).map(Class).collect()),
        Objective::Accuracy => Figure::Accuracy,
        Objective::LogLoss => {
            let losses = table.rows().zip(gold).map(|(row, gold)| -floored_ln(row[gold.0]));
            return statistics::mean(&losses.collect::<Vec<_>>(), groups);
        }
    };
    let answers = Answers { classes, gold, decisions: &[table.decide()], groups };
    Replicates::jackknife(answers, vec![figure]).estimate(0, 0)
}

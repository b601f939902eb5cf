//! Fitting a mix, and estimating by cross-validation how it will do on other documents.

use pronomix_task::{Gaps, Groups, Pair, Posteriors};
use rayon::prelude::*;
use serde::Serialize;

use super::mix::{Mix, Mixing};
use super::sample::{Sample, to_table};
use super::{Method, Objective, TIE, Tuning, Weights, exact, grid, search, stacking};
use crate::{Error, Result};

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
    /// The objective when each gap is predicted by a mix tuned without its document.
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

/// Tunes a mix of any number of systems.
pub fn tune(dev: Dev<'_>, tuning: &Tuning) -> Result<Tuned> {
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
    let folds = if tuning.lambda.is_some() { 0 } else { tuning.folds.min(groups.count()) };
    let fold_of = (folds > 1).then(|| groups.folds(folds));

    let try_one = |candidate: &Tuning| {
        let fit = |sample: &Sample| fit(sample, candidate, dev.class_counts);
        let rows = fold_of.as_ref().map(|fold_of| cross_validate(&sample, fold_of, folds, fit));
        // The folds are scored together, since one alone may lack a rare class.
        let held_out = rows.as_ref().map(|rows| objective.of_rows(&sample.gold, rows));
        let mix = fit(&sample);
        let tuned = objective.oriented(objective.of_rows(&sample.gold, &mix.apply(&sample.tables)));
        (
            (mix, rows),
            Trial {
                method: candidate.describe(),
                tuned,
                held_out: held_out.map(|utility| objective.oriented(utility)),
            },
        )
    };
    let (mut mixes, trials): (Vec<_>, Vec<_>) =
        tuning.candidates(dev.tables.len()).iter().map(try_one).unzip();
    let utility = |at: usize| trials[at].held_out.map_or(0.0, |figure| objective.oriented(figure));
    let chosen = (1..trials.len())
        .fold(0, |best, at| if utility(at) > utility(best) + TIE { at } else { best });
    let (mix, rows) = mixes.swap_remove(chosen);
    Ok(Tuned {
        weights: Weights { pair: dev.pair.clone(), names: dev.names.to_vec(), mix },
        held_out: rows.map(|rows| to_table(dev.pair, dev.gaps.ids(), &rows)),
        objective,
        trials,
        chosen,
        validation: fold_of.map(|_| format!("{folds} folds of {groups}")),
    })
}

fn fit(sample: &Sample, tuning: &Tuning, class_counts: Option<&[usize]>) -> Mix {
    let search =
        |mixing| search::fit(sample, tuning, mixing, class_counts.unwrap_or(&sample.counts()));
    match (tuning.lambda, tuning.method_for(sample.tables.len())) {
        (Some(lambda), _) => Mix::interpolation(lambda, sample.classes),
        (_, Method::Grid) => grid::fit(sample, tuning.objective, tuning.step),
        (_, Method::Exact) => exact::fit(sample, tuning.objective),
        (_, Method::Linear | Method::Auto) => search(Mixing::Linear),
        (_, Method::LogLinear) => search(Mixing::LogLinear),
        (_, Method::Stacking) => stacking::fit(sample, tuning.objective, tuning.l2),
    }
}

/// Each gap's row from a mix that was fitted without its fold.
fn cross_validate(
    sample: &Sample,
    fold_of: &[usize],
    folds: usize,
    fit: impl Fn(&Sample) -> Mix + Sync,
) -> Vec<f64> {
    let predict = |fold: usize| {
        let held_out = sample.subset(|gap| fold_of[gap] == fold);
        fit(&sample.subset(|gap| fold_of[gap] != fold)).apply(&held_out.tables).into_iter()
    };
    let mut rows: Vec<_> = (0..folds).into_par_iter().with_max_len(1).map(predict).collect();
    let mut all = Vec::new();
    fold_of.iter().for_each(|&fold| all.extend(rows[fold].by_ref().take(sample.classes)));
    all
}

//! The held-out table of a mix, on the file that it was tuned on.

use std::path::PathBuf;

use pronomix_task::Posteriors;

use crate::Progress;
use crate::combine::{Dev, Method, Tuned, Tuning};
use crate::jobs::inputs::Corpus;
use crate::jobs::run::FinishedRun;
use crate::mix::{Weights, is_close};
use crate::store::names::COMBINED;

/// The run's own, if `mixed` is still the mix that it found on dev, or that mix's predictions.
pub(super) fn stored(run: &FinishedRun, gold: &Corpus, mixed: &Posteriors) -> Option<Posteriors> {
    let read = |path: PathBuf| Posteriors::read(&path, &gold.pair, &gold.gaps).ok();
    let found = read(run.table("dev", COMBINED))?;
    let predicted = Posteriors::from_classes(&gold.pair, found.ids(), found.decide());
    read(run.held_out()).filter(|_| is_close(&found, mixed) || predicted == *mixed)
}

/// Tunes again as the weights say they were `tuned`, and gives the held-out table if the same mix
/// comes out. The `tables` are in the order of the weights as they are `arranged`.
pub(super) fn tuned_again(
    tuned: &Weights,
    arranged: &Weights,
    tables: &[Posteriors],
    gold: &Corpus,
    progress: Progress,
) -> Option<Posteriors> {
    let origin = tuned.origin.as_ref()?;
    let mut tuning: Tuning = origin.settings.clone().try_into().ok()?;
    // Weights of over two systems that name no method were stored when `linear` was the default.
    tuning.method = tuning.method.or((tables.len() > 2).then_some(Method::Linear));
    let table = |name| Some(tables[arranged.names().position(|own| own == name)?].clone());
    let tables: Vec<_> = tuned.names().map(table).collect::<Option<_>>()?;
    let class_counts = origin.class_counts.as_deref();
    let dev = Dev {
        pair: &gold.pair,
        gaps: &gold.gaps,
        names: &tuned.names,
        tables: &tables,
        class_counts,
    };
    let again = Tuned::new(dev, &tuning, progress.without_warnings()).ok()?;
    let mixed = |weights: &Weights| weights.apply_to(&gold.gaps, &tables).ok();
    let is_same = is_close(&mixed(&again.weights)?, &mixed(tuned)?);
    again.held_out.filter(|_| is_same)
}

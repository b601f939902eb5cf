//! The mix in a comparison: a run's own, or the one that some weights give.

use std::path::Path;

use pronomix_task::Posteriors;

use super::held_out::{stored, tuned_again};
use crate::error::ensure;
use crate::evaluate::{Entry, Options};
use crate::jobs::run::FinishedRun;
use crate::jobs::scored::Opened;
use crate::jobs::sources::{Named, Source, arrange, take_mix};
use crate::mix::{Weights, is_close};
use crate::store::names::{COMBINED, WEIGHTS_FILE};
use crate::{Context, Result};

/// A mix, before it is applied.
struct Chosen {
    name: String,
    /// In the order in which they were tuned.
    tuned: Weights,
    /// In that of the first systems.
    weights: Weights,
    /// The run whose weights they are, and which of its sets the gold file is known to be.
    run: Option<(FinishedRun, &'static str)>,
    /// Whether that run's table of the mix is asked for.
    is_stored: bool,
}

fn choose(
    opened: &mut Opened,
    given: Option<&Source<Weights>>,
    context: &Context,
) -> Result<Option<Chosen>> {
    let (systems, pair) = (&mut opened.systems, opened.gold.pair.name());
    let of_run = |name, weights, run: FinishedRun, set| Chosen {
        name,
        weights,
        tuned: run.weights.clone(),
        run: Some((run, set)),
        is_stored: true,
    };
    if let Some(source) = given {
        let tuned = source.load()?;
        ensure!(
            tuned.pair().name() == pair,
            "the weights are for {}; check the pair",
            tuned.pair().name()
        );
        if tuned.names().len() != systems.len() {
            take_mix(systems);
        }
        let run =
            source.path().filter(|path| path.ends_with(WEIGHTS_FILE)).and_then(FinishedRun::around);
        let (weights, run) = (
            arrange(&tuned, systems.iter().map(|system| &*system.name), context.progress)?,
            run.map(|run| (run, "")),
        );
        return Ok(Some(Chosen { name: "mix".to_owned(), tuned, weights, run, is_stored: false }));
    }
    if let Some(run) = opened.run.clone() {
        let is_mix = !run.weights.changes_nothing();
        return Ok(
            is_mix.then(|| of_run(run.label(COMBINED), run.weights.clone(), run, opened.set))
        );
    }
    let Some((Named { name, .. }, run, set)) = take_mix(systems) else { return Ok(None) };
    let part =
        |system: &Named| run.weights.names().find(|name| system.is_at(&run.table(set, name)));
    systems.sort_by_key(|system| part(system).is_none());
    let parts: Vec<_> = systems.iter().filter_map(part).take(run.weights.names().len()).collect();
    Ok(Some(of_run(name, run.weights.in_order_of(&parts)?, run, set)))
}

/// The single systems. Their mix goes into `options`.
pub(super) fn load(
    opened: &mut Opened,
    weights: Option<&Source<Weights>>,
    options: &mut Options,
    context: &Context,
) -> Result<Vec<Entry>> {
    let (chosen, hash) = (choose(opened, weights, context)?, opened.signature()?.gold);
    let Opened { gold, set, systems, files, .. } = opened;
    let mut entries = Vec::new();
    for system in systems.iter() {
        let entry = system.load(gold, files, context)?;
        // A system may itself be the mix of a run.
        let is_tuned_here = |(path, run): &(&Path, FinishedRun)| {
            run.is_mix(path)
                && run.was_tuned_on(run.answers_in(path).map_or("", |(set, _)| set), &hash)
        };
        match system
            .source
            .path()
            .and_then(|path| Some((path, FinishedRun::around(path)?)))
            .filter(is_tuned_here)
        {
            Some((_, run)) => {
                files.read(run.files());
                let held_out = stored(&run, gold, &entry.table);
                let mut both = entry.tuned_here(set, held_out).into_iter();
                entries.extend(both.next());
                options.mixes.extend(both);
            }
            None => entries.push(entry),
        }
    }

    let Some(Chosen { name, tuned, weights, run, is_stored }) = chosen else { return Ok(entries) };
    let parts: Vec<_> =
        entries.iter().take(weights.names().len()).map(|one| one.table.clone()).collect();
    let mut mix = Entry::new(name, weights.apply_to(&gold.gaps, &parts)?);
    files.read(run.iter().flat_map(|(run, _)| run.files()));
    if let Some((run, set)) = run.as_ref().filter(|_| is_stored) {
        // The stored table was mixed before its parts were rounded, and so is the better one.
        let path = run.table(set, COMBINED);
        match Posteriors::read(&path, &gold.pair, &gold.gaps) {
            Ok(table) if is_close(&table, &mix.table) => mix.table = table,
            _ => context.progress.warn(format!(
                "{} is not what {WEIGHTS_FILE} now makes of the systems' tables, so they are mixed again",
                path.display()
            )),
        }
    }
    let is_tuned_here = tuned.origin.as_ref().is_some_and(|origin| origin.gold == hash)
        || run.as_ref().is_some_and(|(run, set)| run.was_tuned_on(set, &hash));
    if is_tuned_here {
        let held_out = run.and_then(|(run, _)| stored(&run, gold, &mix.table));
        let held_out =
            held_out.or_else(|| tuned_again(&tuned, &weights, &parts, gold, context.progress));
        options.mixes.extend(mix.tuned_here(set, held_out));
    } else {
        options.mixes.push(mix);
    }
    options.weights = Some(weights);
    Ok(entries)
}

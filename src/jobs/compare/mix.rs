//! The mix in a comparison: a run's own, or the one that some weights give.

use pronomix_task::Posteriors;

use crate::error::ensure;
use crate::evaluate::{Entry, Options};
use crate::jobs::scored::Opened;
use crate::jobs::sources::{Named, Source, arrange, take_mix};
use crate::mix::Weights;
use crate::{Context, Result};

/// The single systems. Their mix goes into `options`.
pub(super) fn load(
    opened: &mut Opened,
    weights: Option<&Source<Weights>>,
    options: &mut Options,
    context: &Context,
) -> Result<Vec<Entry>> {
    let Opened { gold, set, systems, run, files } = opened;
    let (weights, mut mix) = (weights.map(Source::load).transpose()?, None);
    if let Some(run) = run {
        mix = run.mix(set).map(|(name, path)| Named::at(name, path));
        options.weights = mix.as_ref().map(|_| run.weights.clone());
        options.curve = Some((run.tuning().objective_for(&gold.pair), run.tuning().step));
        let held_out = run.held_out().filter(|_| *set == "dev" && weights.is_none());
        options.held_out =
            held_out.map(|table| Posteriors::read(&table, &gold.pair, &gold.gaps)).transpose()?;
    } else if weights.as_ref().is_none_or(|weights| weights.names().len() != systems.len())
        && let Some((named, run, set)) = take_mix(systems)
    {
        // The weights are those of the first systems.
        let part =
            |system: &Named| run.weights.names().find(|name| system.is_at(&run.table(set, name)));
        systems.sort_by_key(|system| part(system).is_none());
        let parts: Vec<_> = systems.iter().filter_map(part).collect();
        (mix, options.weights) = (Some(named), run.weights.in_order_of(&parts).ok());
    }
    let entries = systems
        .iter()
        .map(|system| system.load(gold, files, context))
        .collect::<Result<Vec<_>>>()?;
    if let Some(weights) = weights {
        let own = weights.pair().name();
        ensure!(own == gold.pair.name(), "the weights are for {own}; check the pair");
        let weights = arrange(&weights, systems, context.progress)?;
        let parts: Vec<_> = entries.iter().map(|entry| entry.table.clone()).collect();
        options.mix = Some(Entry::new("mix", weights.apply(&parts)?));
        options.weights = Some(weights);
    } else {
        options.mix = mix.map(|mix| mix.load(gold, files, context)).transpose()?;
    }
    Ok(entries)
}

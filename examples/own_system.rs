//! Adds a kind of system, and mixes it with the source-aware n-gram model in a recipe.
//!
//! ```sh
//! cargo run --release --example own_system
//! ```
//!
//! A system that is built in is written the same way, and has its line in `src/systems/registry.rs`
//! or, if it is a network, in `models/src/networks.rs`.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use pronomix::run::{Outcome, Recipe};
use pronomix::systems::{self, Saved, Staging, System, Trainer, TrainingData};
use pronomix::task::{Gap, Pair, Posteriors, Sentence};
use pronomix::{Context, Error, Result, demo};

pronomix::task::settings! {
    /// Counts the classes of each source pronoun and the word after it.
    struct NextWord {
        /// What is added to every count
        smoothing: f64 = 0.5,
    }
}

type Counts = HashMap<String, Vec<f64>>;

fn key(sentence: &Sentence, gap: &Gap) -> String {
    let next = sentence.source_word(gap.source + 1).unwrap_or_default();
    format!("{} {next}", sentence.pronoun(gap)).to_lowercase()
}

/// This is all that a trained system does: it gives one row of weights for each gap.
fn predictor(pair: Pair, counts: Counts) -> Box<dyn System> {
    systems::from_fn(&pair.clone(), move |file| {
        let (mut table, unseen) =
            (Posteriors::new(pair.class_count()), vec![1.0; pair.class_count()]);
        for sentence in file.sentences(&pair)? {
            let sentence = sentence?;
            for (gap, id) in sentence.gaps().iter().zip(sentence.gap_ids()) {
                table.push(id, counts.get(&key(&sentence, gap)).unwrap_or(&unseen));
            }
        }
        Ok(table)
    })
}

fn failed(error: impl ToString) -> Error {
    Error::Request(error.to_string())
}

impl Trainer for NextWord {
    fn name(&self) -> &'static str {
        "next-word"
    }

    fn summary(&self) -> &'static str {
        "The classes seen with the source pronoun and the word after it"
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        _: &Context,
    ) -> Result<Box<dyn System>> {
        let mut counts = Counts::new();
        for file in data.train {
            for sentence in file.sentences(data.pair)? {
                let sentence = sentence?;
                for (gap, class) in sentence.gaps().iter().filter_map(|gap| Some((gap, gap.class?)))
                {
                    let row = counts.entry(key(&sentence, gap));
                    row.or_insert_with(|| vec![self.smoothing; data.pair.class_count()])
                        [class.0] += 1.0;
                }
            }
        }
        fs::write(folder.model_file()?, serde_json::to_vec(&counts).map_err(failed)?)
            .map_err(failed)?;
        Ok(predictor(data.pair.clone(), counts))
    }

    fn load(&self, saved: &Saved<'_>, _: &Context) -> Result<Box<dyn System>> {
        let counts = serde_json::from_slice(&fs::read(saved.model_file()).map_err(failed)?);
        Ok(predictor(saved.pair().clone(), counts.map_err(failed)?))
    }
}

const RECIPE: &str = "
[[system]]
kind = 'next-word'
settings = { smoothing = 0.1 }

[[system]]
kind = 'lm'
";

fn run(folder: &Path) -> anyhow::Result<Outcome> {
    systems::register(NextWord::default());

    let mut run = demo::sample(&folder.join("run"))?;
    fs::write(folder.join("recipe.toml"), RECIPE)?;
    run.recipe = Recipe::load(folder.join("recipe.toml"))?;
    Ok(run.execute(&folder.join("run"), &Context::default())?)
}

fn main() -> anyhow::Result<()> {
    print!("{}", run(tempfile::tempdir()?.path())?);
    Ok(())
}

#[test]
fn the_new_system_learns_is_mixed_and_loads_again() {
    let (folder, context) = (tempfile::tempdir().unwrap(), Context::default());
    let outcome = run(folder.path()).unwrap();
    assert_eq!(outcome.names, ["next-word", "lm", "combined"]);
    let test = &outcome.sets[1];
    let scores = test.comparison.systems.iter().map(|system| system.scores.macro_recall);
    assert!(scores.into_iter().all(|recall| recall > 0.4), "chance is 0.125");
    for (model, entry) in [("run/models/next-word", 0), ("run", 2)] {
        let loaded = systems::load(&folder.path().join(model), &context).unwrap();
        let table = loaded.predict(&test.file, &context).unwrap().posteriors;
        assert!(table.rows().eq(test.entries[entry].table.rows()));
    }
}

//! Our side of `networks.py`.
//!
//! - `steps export KIND STEPS FOLDER DEV TRAIN...` writes an untrained network, its first batches
//!   and the dev examples, for PyTorch to run on.
//! - `steps time KIND STEPS TRAIN...` trains on those same batches, and prints its pace.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use clap::ValueEnum;
use pronomix::models::features::Example;
use pronomix::models::train::{Schedule, Stepper};
use pronomix::models::{Model, Processor};
use pronomix::systems::{Kind, Spec};
use pronomix::task::{Pair, TaskFile};
use serde_json::{Value, json};

/// The first tenth of the steps is not timed, on either side.
const WARM_UP: usize = 10;

struct Workload {
    model: Model,
    examples: Vec<Example>,
    batches: Vec<Vec<usize>>,
    class_weights: Vec<f32>,
}

impl Workload {
    fn new(kind: &str, steps: &str, files: &[&str]) -> Result<Self> {
        let kind = Kind::from_str(kind, false).map_err(|error| anyhow!(error))?;
        let Spec::Network(architecture, training) = Spec::default_for(kind) else {
            bail!("{kind} is not a network")
        };
        let pair = Pair::load(Path::new("en-fr"))?;
        let files = files.iter().map(TaskFile::open).collect::<Result<Vec<_>, _>>()?;
        let (model, examples) = Model::untrained(&pair, &architecture, &training, &files)?;
        let schedule = Schedule::new(&training, &examples);
        let batches = (0..)
            .flat_map(|epoch| schedule.epoch(training.seed, epoch))
            .take(steps.parse()?)
            .collect();
        let class_weights = schedule.class_weights(pair.class_count());
        Ok(Self { model, examples, batches, class_weights })
    }

    fn batches(&self) -> Vec<Vec<&Example>> {
        self.batches
            .iter()
            .map(|batch| batch.iter().map(|&index| &self.examples[index]).collect())
            .collect()
    }

    fn export(&self, folder: &Path, dev: &str) -> Result<()> {
        let describe = |example: &Example| {
            let inputs: Vec<_> =
                (0..example.input_count()).map(|input| example.input(input)).collect();
            json!({ "inputs": inputs, "gold": example.class.map(|class| class.0), "length": example.length })
        };
        let batches: Vec<Value> = self
            .batches()
            .into_iter()
            .map(|batch| batch.into_iter().map(describe).collect())
            .collect();
        let training = json!({ "batches": batches, "class_weights": self.class_weights, "warm_up": batches.len() / WARM_UP });
        std::fs::write(folder.join("training.json"), training.to_string())?;
        let dev: Value =
            self.model.examples(&[TaskFile::open(dev)?])?.iter().map(describe).collect();
        std::fs::write(folder.join("dev.json"), dev.to_string())?;
        Ok(pronomix::systems::save_network(&self.model, &folder.join("model"))?)
    }

    fn time(&self) -> Result<Value> {
        let (processor, batches) = (Processor::cpu(), self.batches());
        let mut stepper = Stepper::new(&self.model, &processor, self.class_weights.clone());
        let (warm_up, timed) = batches.split_at(batches.len() / WARM_UP);
        warm_up.iter().try_for_each(|batch| stepper.step(batch).map(drop))?;
        let start = Instant::now();
        let loss = timed.iter().map(|batch| stepper.step(batch)).sum::<Result<f64, _>>()?
            / timed.len() as f64;
        let rate = timed.iter().map(Vec::len).sum::<usize>() as f64 / start.elapsed().as_secs_f64();
        let vocabulary = self.model.lexicons().iter().map(|lexicon| lexicon.size() - 1).max();
        Ok(json!({ "examples_per_second": rate, "loss": loss, "vocabulary": vocabulary }))
    }
}

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["export", kind, steps, folder, dev, train @ ..] => {
            Workload::new(kind, steps, train)?.export(Path::new(folder), dev)?
        }
        ["time", kind, steps, train @ ..] => {
            println!("{}", Workload::new(kind, steps, train)?.time()?)
        }
        _ => println!("This is a part of `python3 benches/networks.py`."),
    }
    Ok(())
}

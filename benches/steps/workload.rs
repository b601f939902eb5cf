//! Generated sentences, and a trace of the real training loop over them.

use std::fmt::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Instant;

use anyhow::{Context, Result};
use pronomix::models::features::Example;
use pronomix::models::train::Schedule;
use pronomix::models::{Device, Event, Model, NetworkConfig, TrainingJob};
use pronomix::task::{Pair, TaskFile};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// One document of sentences with one gap each, anywhere. Words follow Zipf's law, and every
/// fourth is a noun.
pub fn corpus(sentences: usize, tokens: usize) -> String {
    let (mut rng, mut text) = (ChaCha8Rng::seed_from_u64(1), String::new());
    for _ in 0..sentences {
        let gap = rng.random_range(0..tokens);
        let words: Vec<_> = (0..tokens).map(|_| 30_000f64.powf(rng.random()) as usize).collect();
        let side =
            |word: &dyn Fn(usize) -> String| (0..tokens).map(word).collect::<Vec<_>>().join(" ");
        let source = side(&|at| if at == gap { "it".into() } else { format!("w{}", words[at]) });
        let tag = |at: usize| ["NOM", "VER", "PRP", "ADV"][words[at] % 4];
        let target = side(&|at| {
            if at == gap { format!("REPLACE_{at}") } else { format!("m{}|{}", words[at], tag(at)) }
        });
        let class = ["il", "elle", "ce", "OTHER"][words[(gap + 1) % tokens] % 4];
        _ = writeln!(text, "{class}\t\t{source}\t{target}\t{}", side(&|at| format!("{at}-{at}")));
    }
    text
}

/// How things stand after a step.
pub struct Sample {
    pub time: Instant,
    /// The launches, blocking reads and uploaded bytes so far.
    pub counts: [usize; 3],
    /// The mean since the last check.
    pub loss: f64,
}

pub struct Workload {
    pub config: NetworkConfig,
    pub pair: Pair,
    pub files: Vec<TaskFile>,
}

impl Workload {
    /// A network at its default sizes, which trains on without checks.
    pub fn new(kind: &str, files: Vec<TaskFile>) -> Result<Self> {
        let mut config = NetworkConfig::named(kind).context("no such network")?;
        (config.training.epochs, config.training.check_every) = (1_000_000, usize::MAX >> 1);
        Ok(Self { config, pair: Pair::load("en-fr".as_ref())?, files })
    }

    /// The untrained network, its first batches, and the weight of each class.
    pub fn batches(&self, steps: usize) -> Result<(Model, Vec<Vec<Example>>, Vec<f32>)> {
        let (cpu, training) = (Device::cpu(), &self.config.training);
        let (model, examples) =
            TrainingJob::new(&self.config, &self.pair, &self.files, &cpu).untrained(&mut |_| {})?;
        let schedule = Schedule::new(training, examples.keys());
        let batches = (0..).flat_map(|epoch| schedule.epoch(training.seed, epoch)).take(steps);
        let batches =
            batches.map(|batch| batch.into_iter().map(|index| examples.get(index)).collect());
        Ok((model, batches.collect(), schedule.class_weights(self.pair.class_count())))
    }

    /// Trains, and stops after `steps`.
    pub fn trace(&self, device: &Device, steps: usize) -> Result<Vec<Sample>> {
        let mut samples = Vec::new();
        let observe = &mut |event: Event<'_>| {
            if let Event::Step { loss, .. } = event {
                samples.push(Sample { time: Instant::now(), counts: device.counts(), loss });
                if samples.len() == steps {
                    resume_unwind(Box::new(()));
                }
            }
        };
        let job = TrainingJob::new(&self.config, &self.pair, &self.files, device);
        catch_unwind(AssertUnwindSafe(|| job.run(observe))).ok().transpose()?;
        Ok(samples)
    }

    /// The launches, blocking reads and uploaded bytes of the second step. Last, the bytes of its
    /// batch with each input padded to its longest, at four for an id and four for its mask.
    pub fn counts(&self, device: &Device) -> Result<[usize; 4]> {
        let (samples, batch) = (self.trace(device, 2)?, &self.batches(2)?.1[1]);
        let longest = |input| {
            let examples = batch.iter().filter(|example| input < example.input_count());
            examples.map(|example| example.input(input).len()).max()
        };
        let [launches, reads, bytes] =
            [0, 1, 2].map(|at| samples[1].counts[at] - samples[0].counts[at]);
        Ok([launches, reads, bytes, 8 * batch.len() * (0..).map_while(longest).sum::<usize>()])
    }

    /// The loss of the step after the twentieth.
    pub fn loss_after_20_steps(&mut self, device: &Device) -> Result<f64> {
        self.config.training.check_every = 1;
        Ok(self.trace(device, 21)?[20].loss)
    }
}

//! Which examples each step sees, and what each class weighs.

use pronomix_task::Class;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;

use crate::hyperparameters::{Balance, Training};

/// Examples are sorted by length within pools of this many batches, so that batches still vary.
const BATCHES_PER_POOL: usize = 50;

/// What random numbers are for. Each use has its own stream.
#[derive(Clone, Copy)]
pub(crate) enum Stream {
    Weights,
    Epoch(usize),
    Noise(usize),
}

pub(crate) fn generator(seed: u64, draw: Stream) -> ChaCha8Rng {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    rng.set_stream(match draw {
        Stream::Weights => 0,
        Stream::Epoch(epoch) => 2 * epoch as u64 + 1,
        Stream::Noise(step) => 2 * step as u64 + 2,
    });
    rng
}

/// The batches of each epoch.
pub struct Schedule<'a> {
    training: &'a Training,
    /// The number of examples in a step.
    batch: usize,
    lengths: Vec<usize>,
    /// The examples of each class that has any.
    by_class: Vec<(Class, Vec<usize>)>,
}

impl<'a> Schedule<'a> {
    /// A schedule over examples, given the gold class and the length of each.
    pub fn new(
        training: &'a Training,
        examples: impl Iterator<Item = (Option<Class>, usize)>,
    ) -> Self {
        let (mut by_class, mut lengths) =
            (std::collections::BTreeMap::<_, Vec<_>>::new(), Vec::new());
        for (class, length) in examples {
            class
                .into_iter()
                .for_each(|class| by_class.entry(class).or_default().push(lengths.len()));
            lengths.push(length);
        }
        Self {
            training,
            batch: training.batch * training.accumulate,
            lengths,
            by_class: by_class.into_iter().collect(),
        }
    }

    /// The batches in every epoch.
    pub fn steps_per_epoch(&self) -> usize {
        self.lengths.len().div_ceil(self.batch)
    }

    /// The weight of each class in the loss. The mean weight of an example is 1.
    pub fn class_weights(&self, classes: usize) -> Vec<f32> {
        let mut weights = vec![1.0; classes];
        if self.training.balance == Balance::Loss {
            for (class, members) in &self.by_class {
                weights[class.0] =
                    self.lengths.len() as f32 / (self.by_class.len() * members.len()) as f32;
            }
        }
        weights
    }

    /// The natural log of each class's fraction of the loss.
    pub(super) fn log_prior(&self, classes: usize) -> Vec<f32> {
        let (mut draws, all) = (vec![0; classes], self.lengths.len());
        for (class, members) in &self.by_class {
            let is_even = self.training.balance != Balance::None;
            draws[class.0] = if is_even { all / self.by_class.len() } else { members.len() };
        }
        // A class without examples keeps its logit, which training then lowers.
        let log_fraction =
            |draws: usize| if draws == 0 { 0.0 } else { (draws as f32 / all as f32).ln() };
        draws.into_iter().map(log_fraction).collect()
    }

    /// One epoch's batches, as indices of examples.
    pub fn epoch(&self, seed: u64, epoch: usize) -> Vec<Vec<usize>> {
        let mut rng = generator(seed, Stream::Epoch(epoch));
        let mut order: Vec<usize> = if self.training.balance == Balance::Sampling {
            let classes = self.by_class.iter().cycle().take(self.lengths.len());
            classes.filter_map(|(_, members)| members.choose(&mut rng).copied()).collect()
        } else {
            (0..self.lengths.len()).collect()
        };
        order.shuffle(&mut rng);
        if self.training.bucket {
            for pool in order.chunks_mut(self.batch * BATCHES_PER_POOL) {
                pool.sort_by_key(|&index| self.lengths[index]);
            }
        }
        let mut batches: Vec<_> = order.chunks(self.batch).map(<[usize]>::to_vec).collect();
        batches.shuffle(&mut rng);
        batches
    }
}

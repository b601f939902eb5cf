//! How to train, whatever the network.

use serde::{Deserialize, Serialize};

use crate::curve::DevScore;
use crate::{Error, Result};

/// The widest layer, far above any useful one, and small enough to allocate.
pub(crate) const MAX_WIDTH: usize = 8192;

/// Refuses the first of the named values that lies outside `range`.
pub(crate) fn check<T>(values: &[(&str, T)], range: std::ops::RangeInclusive<T>) -> Result<()>
where
    T: PartialOrd + std::fmt::Display,
{
    match values.iter().find(|(_, value)| !range.contains(value)) {
        None => Ok(()),
        Some((name, value)) => Err(Error::Settings(format!(
            "the setting `{name}` is {value}; choose a value from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}

/// The rule for a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimiser {
    /// Duchi et al. (2011).
    Adagrad,
    /// Kingma and Ba (2015), with their constants.
    Adam,
    /// Adam with decoupled weight decay (Loshchilov and Hutter 2019).
    AdamW,
}

/// How rare classes are made to count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Balance {
    /// Every gap counts alike.
    None,
    /// Each class's loss is weighted by one over its count.
    Loss,
    /// Each class is drawn equally often.
    Sampling,
}

/// Which of the checked models is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// The last.
    Last,
    /// The first with the best dev macro-recall.
    MacroRecall,
    /// The first with the best dev accuracy.
    Accuracy,
    /// The first with the best mean of the two.
    Mean,
}

impl Selection {
    /// The score to maximise, if there is one.
    pub(crate) fn metric(self, score: DevScore) -> Option<f64> {
        match self {
            Self::Last => None,
            Self::MacroRecall => Some(score.macro_recall),
            Self::Accuracy => Some(score.accuracy),
            Self::Mean => Some((score.macro_recall + score.accuracy) / 2.0),
        }
    }
}

pronomix_task::settings! {
    /// The settings of the training loop. Each network has its own defaults.
    pub struct Training {
        /// adagrad, adam or adamw
        optimiser: Optimiser = Optimiser::Adam,
        /// The optimiser's step size
        learning_rate: f64 = 0.001,
        /// The examples in a step
        batch: usize = 80,
        /// The most passes over the training data
        epochs: usize = 10,
        /// The factor of the sum of squared weights in the loss
        l2: f64 = 0.0,
        /// The factor of each weight in its own gradient, the same as half as much l2; adamw decouples it
        weight_decay: f64 = 0.0,
        /// How rare classes are made to count: none, loss or sampling
        balance: Balance = Balance::None,
        /// Whether batches hold examples of like length, which is faster
        bucket: bool = true,
        /// The model to keep, judged on dev: macro-recall, accuracy, mean or last
        select: Selection = Selection::MacroRecall,
        /// The steps between dev checks; 0 checks after each epoch
        check_every: usize = 50,
        /// The number of checks without a better model after which training stops; 0 never stops early
        patience: usize = 20,
        /// The seed of the first weights, the order of examples and dropout
        seed: u64 = 1,
        /// The number of networks that are trained from consecutive seeds, and averaged
        seeds: usize = 1,
        /// The fraction of the steps over which the learning rate rises from 0
        warm_up: f64 = 0.0,
        /// Whether the learning rate then falls linearly to 0
        linear_decay: bool = false,
        /// The factor of the classes' log prior in the logits while training; 1 balances the
        /// classes, and the default of balance becomes none
        logit_adjustment: f64 = 0.0,
        /// The largest norm of the gradient; 0 never clips
        clip: f64 = 0.0,
        /// The number of batches whose gradients are accumulated for one step
        accumulate: usize = 1,
        /// The learning rate of the head above fine-tuned layers
        head_learning_rate: f64 = 5e-4,
    }
}

impl Training {
    /// The settings that only a network without embedding tables has.
    pub(crate) const DENSE: [&str; 3] = ["clip", "accumulate", "head_learning_rate"];

    /// AdaGrad for a fixed number of epochs, on batches that are drawn at random.
    pub(crate) fn fixed_epochs(epochs: usize, batch: usize, learning_rate: f64) -> Self {
        Self {
            optimiser: Optimiser::Adagrad,
            learning_rate,
            batch,
            epochs,
            bucket: false,
            select: Selection::Last,
            check_every: 0,
            patience: 0,
            ..Self::default()
        }
    }

    /// If the setting `name` has no effect with the others, the condition under which it has none.
    pub(crate) fn ignores(&self, name: &str, has_dev: bool) -> Option<&'static str> {
        let selects = self.select != Selection::Last;
        match name {
            "select" if selects && !has_dev => Some("without a dev file"),
            "patience" if self.patience > 0 && !has_dev => Some("without a dev file"),
            "patience" if self.patience > 0 && !selects => Some("with select = last"),
            "logit_adjustment" if self.logit_adjustment > 0.0 && self.balance != Balance::None => {
                Some("unless balance = none, as the prior is uniform")
            }
            _ => None,
        }
    }

    /// Refuses impossible values.
    pub(crate) fn check(&self) -> Result<()> {
        check(&[("batch", self.batch), ("epochs", self.epochs)], 1..=1_000_000)?;
        check(&[("seeds", self.seeds), ("accumulate", self.accumulate)], 1..=1000)?;
        check(&[("warm_up", self.warm_up)], 0.0..=1.0)?;
        check(&[("clip", self.clip)], 0.0..=1e9)?;
        let factors = [
            ("learning_rate", self.learning_rate),
            ("l2", self.l2),
            ("weight_decay", self.weight_decay),
            ("logit_adjustment", self.logit_adjustment),
            ("head_learning_rate", self.head_learning_rate),
        ];
        check(&factors, 0.0..=100.0)
    }
}

//! The learning curve.

use serde::{Deserialize, Serialize};

/// A network's scores on the dev file, as fractions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DevScore {
    /// The official score.
    pub macro_recall: f64,
    /// The fraction of gaps that are right.
    pub accuracy: f64,
}

/// One point of a learning curve.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// The network's seed.
    pub seed: u64,
    /// The steps that it has taken.
    pub step: usize,
    /// The same in passes over the training data.
    pub epoch: f64,
    /// The mean training loss since the last check, in nats; `None` before the first step.
    pub loss: Option<f64>,
    /// The dev scores, if there is a dev file.
    pub dev: Option<DevScore>,
    /// Whether this network became the one to keep.
    pub is_best: bool,
}

/// The curve as CSV, with empty cells for what was not measured.
pub fn to_csv(curve: &[Check]) -> String {
    let cell = |value: Option<f64>| value.map(|value| format!("{value:.6}")).unwrap_or_default();
    let row = |check: &Check| {
        let Check { seed, step, epoch, loss, dev, is_best } = check;
        let (recall, accuracy) = dev.map(|dev| (dev.macro_recall, dev.accuracy)).unzip();
        format!(
            "{seed},{step},{epoch:.3},{},{},{},{}\n",
            cell(*loss),
            cell(recall),
            cell(accuracy),
            u8::from(*is_best)
        )
    };
    "seed,step,epoch,loss,dev_macro_recall,dev_accuracy,best\n".to_owned()
        + &curve.iter().map(row).collect::<String>()
}

/// Reads what [`to_csv`] wrote, and passes over any other line.
pub fn from_csv(text: &str) -> Vec<Check> {
    let check = |line: &str| {
        let [seed, step, epoch, loss, recall, accuracy, best] =
            line.split(',').collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let number = |cell: &str| cell.parse().ok().filter(|value: &f64| value.is_finite());
        let dev = number(recall)
            .zip(number(accuracy))
            .map(|(macro_recall, accuracy)| DevScore { macro_recall, accuracy });
        Some(Check {
            seed: seed.parse().ok()?,
            step: step.parse().ok()?,
            epoch: number(epoch)?,
            loss: number(loss),
            dev,
            is_best: best == "1",
        })
    };
    text.lines().filter_map(check).collect()
}

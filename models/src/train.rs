//! The one training loop that serves every network.
//!
//! All randomness comes from the seed and the step's number, never from what came before. So a
//! checkpoint needs no generator state, and a resumed run reaches the model of an unbroken one.

mod checkpoint;
mod optimiser;
mod pace;
mod plan;
mod schedule;
mod session;
mod step;

pub use checkpoint::Checkpoints;
pub(crate) use plan::Plan;
pub use schedule::Schedule;
pub(crate) use schedule::{Stream, generator};
pub(crate) use session::{Outcome, Session};
#[cfg(test)]
pub(crate) use step::{Collator, Trainer};

pub use crate::hyperparameters::{Balance, Optimiser, Selection, Training};

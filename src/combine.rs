//! Tuning the mix of any number of systems' posterior tables.
//!
//! With two tables and default settings, this is the interpolation of Hardmeier (2016), section 4.

mod caveats;
mod exact;
mod gain;
mod grid;
mod minimise;
mod sample;
mod search;
mod settings;
mod splits;
mod stacking;
mod tuning;

pub use gain::Gain;
pub(crate) use minimise::minimise;
pub use settings::{Correction, Method, Tuning};
pub use tuning::{Dev, Trial, Tuned, tune};

pub use crate::evaluate::Objective;
pub use crate::mix::Weights;

/// Scores closer than this differ only by rounding.
const TIE: f64 = 1e-12;

//! Mixing the posterior tables of any number of systems, and tuning the mix.
//!
//! With two tables and default settings, this is the interpolation of Hardmeier (2016), section 4.

mod caveats;
mod exact;
mod grid;
mod json;
mod minimise;
mod mix;
mod objective;
mod sample;
mod search;
mod settings;
mod splits;
mod stacking;
mod tuning;
mod weights;

#[doc(hidden)]
pub use grid::{Point, curve};
pub use objective::Objective;
pub use settings::{Correction, Method, Tuning};
#[doc(hidden)]
pub use tuning::Trial;
pub use tuning::{CrossValidated, Dev, Tuned, cross_validate, tune};
pub use weights::Weights;

/// Scores closer than this differ only by rounding.
const TIE: f64 = 1e-12;

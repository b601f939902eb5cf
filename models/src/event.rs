//! What a long job reports while it runs.

use crate::curve::Check;

/// Whoever is told of [`Event`]s.
pub type Observer<'a> = dyn FnMut(Event<'_>) + 'a;

/// What a job reports while it runs.
#[derive(Clone, Copy, Debug)]
pub enum Event<'a> {
    /// Something that the user should read.
    Note(&'a str),
    /// Some work other than training has advanced.
    Working {
        /// Such as `downloading`, `encoding` or `predicting`.
        task: &'a str,
        /// The units behind.
        done: usize,
        /// The units that there are.
        total: usize,
    },
    /// A step was taken.
    Step {
        /// The steps behind, over all seeds; those that early stopping saved count as done.
        done: usize,
        /// The most steps that there will be.
        total: usize,
        /// The mean loss since the last check.
        loss: f64,
    },
    /// The network was checked.
    Checked(&'a Check),
}

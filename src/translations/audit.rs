//! Checking a translation's pronouns against a model, without a reference.

mod doubt;
mod findings;
mod output;

pub(crate) use findings::Audit;

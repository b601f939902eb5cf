//! Checking a translation's pronouns against a model, without a reference.

mod doubt;
mod findings;

pub(crate) use findings::{Audit, Finding};

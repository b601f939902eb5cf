//! What only programs written for an earlier release use.
#![allow(missing_docs)]

pub mod experiment;
mod outcome;
pub mod report;
pub mod systems;

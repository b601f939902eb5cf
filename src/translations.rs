//! Real translations: reading and aligning them, making task files of them, scoring their pronouns
//! against a reference, and auditing them without one.

// Without an encoder, much of this is never reached.
#![cfg_attr(not(feature = "networks"), allow(dead_code, unused_imports))]

#[cfg(feature = "networks")]
mod aligner;
pub(crate) mod apt;
pub mod audit;
mod bitext;
#[cfg(feature = "networks")]
mod encoders;
mod in_memory;
mod language;
pub(crate) mod links;
mod parallel;
mod parsed;
mod parser;
mod preparation;
pub(crate) mod text;

pub(crate) use bitext::{Bitext, Extract};
pub(crate) use in_memory::InMemory;
pub(crate) use language::Languages;
pub(crate) use parallel::{Excerpt, Name, Parallel};
pub use parser::{Parser, Request};
pub(crate) use preparation::Preparation;

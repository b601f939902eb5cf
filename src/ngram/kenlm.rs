//! KenLM's binaries, through the C interface in `vendor/`.
#![allow(unsafe_code, reason = "this is the C boundary")]

mod ffi;
mod model;
mod write;

pub use model::KenLm;
pub(crate) use write::{size, write};

//! One self-contained page about some systems, and its plots as SVG files.

mod bars;
mod canvas;
mod examples;
mod heat_map;
mod lines;
mod page;
mod plots;

pub use page::Rendered;
pub(crate) use plots::variants;

#[doc(hidden)]
pub use crate::legacy::report::{Page, Report, Section};

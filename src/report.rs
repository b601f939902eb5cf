//! One self-contained page about some systems, and its plots as SVG files.

mod bars;
mod canvas;
mod examples;
mod heat_map;
mod lines;
mod page;
mod plots;
pub mod tables;

pub use page::Rendered;
pub(crate) use plots::variants;

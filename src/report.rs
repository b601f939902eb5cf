//! Showing results: as tables, as JSON, as plots, and on one self-contained page.

mod analysis;
mod apt;
mod audit;
mod blocks;
mod breakdowns;
mod comparison;
mod contents;
mod examples;
mod f_scores;
mod gaps;
pub(crate) mod json;
mod page;
mod plots;
mod pronoun_page;
pub(crate) mod scores;
pub(crate) mod study;
pub mod tables;
pub(crate) mod tuning;
mod verdict;

pub use contents::Report;
pub use page::Rendered;

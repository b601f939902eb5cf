//! Tables of figures.

mod common;
mod csv;
mod html;
mod latex;
mod render;
mod table;
mod text;

pub(crate) use common::{Scale, curves_in, official, resolution, validation};
#[doc(hidden)]
pub use common::{confusion, curves, f_scores, scores, trials};
pub(crate) use csv::{csv_of, to_csv};
pub(crate) use html::linked_html;
pub use render::{Style, render};
pub(crate) use render::{render_within, to_json};
#[doc(hidden)]
pub use table::{Cell, Table};
pub(crate) use table::{Filter, Marked, fixed, one_line};

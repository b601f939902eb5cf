//! Tables of figures.

mod common;
mod render;
mod table;

#[doc(hidden)]
pub use common::{confusion, curves, f_scores, scores, trials};
pub(crate) use render::escape_html;
pub use render::{Style, render};
#[doc(hidden)]
pub use table::{Cell, Table};

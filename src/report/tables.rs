//! Tables, and the styles that they are written in.

mod csv;
mod find;
mod html;
mod latex;
mod render;
mod table;
mod text;

pub(crate) use csv::{csv_of, for_spreadsheet, to_csv, write_csv};
pub use find::find;
pub(super) use find::require;
pub(super) use html::linked_html;
pub(crate) use render::render_within;
pub use render::{Style, render};
pub use table::{Cell, Table};
pub(super) use table::{Filter, Marked, fixed, one_line};

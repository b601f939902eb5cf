//! Tables, and the styles that they are written in.

mod csv;
mod find;
mod html;
mod latex;
mod render;
mod table;
mod text;
mod wrap;

pub(crate) use csv::{csv_of, for_spreadsheet, to_csv, write_csv};
pub use find::find;
pub(super) use find::require;
pub(super) use html::linked_html;
pub(super) use latex::COLUMN_POINTS;
pub use render::{Style, render};
pub(crate) use render::{for_markdown, render_within};
pub use table::{Cell, Table};
pub(super) use table::{Filter, Marked, file_part, fixed, one_line};
pub(crate) use text::paragraph;
pub(super) use wrap::wrap;

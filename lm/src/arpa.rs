//! The ARPA text format for back-off models.

mod header;
mod line;
mod read;
mod write;

pub use read::{ReadOptions, read, read_with};
pub use write::write;

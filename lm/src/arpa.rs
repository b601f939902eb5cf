//! The ARPA text format for back-off models.

mod header;
mod line;
mod read;
mod write;

pub use read::{ReadOptions, read};
pub use write::write;

//! The one place where a file becomes text: standard input, archives, encodings and line ends.

mod compression;
mod encoding;
mod lines;
mod open;
mod stream;

use std::path::Path;

pub use compression::COMPRESSED_ENDINGS;
pub use encoding::{compose, composing, fall_back_to, fallback};
pub use lines::Lines;
pub use open::{decode, is_standard_stream, open, open_raw, unpacked_name};
use serde::de::DeserializeOwned;
pub use stream::Reader;

use crate::{Problem, Result, limits};

/// Reads a small file whole, as text with LF line ends.
pub fn read_text(path: &Path) -> Result<String> {
    Lines::open(path)?.rest(limits::SETTINGS_BYTES)
}

/// Parses TOML that came from `path`; `what` names the kind of file for the fix.
pub fn parse_toml<T: DeserializeOwned>(path: &Path, text: &str, what: &str) -> Result<T> {
    toml::from_str(text).map_err(|error| {
        let problem =
            Problem::new(error.message().trim(), format!("see docs/formats.md for {what}"));
        match error.span().and_then(|span| text.get(..span.start)) {
            Some(before) => problem.at_line(path, before.matches('\n').count() + 1),
            None => problem.in_file(path),
        }
    })
}

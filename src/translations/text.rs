//! A source text or a translation, as the user has written it.

mod checks;
mod document;
mod layout;
mod segments;
mod step;
mod words;

pub(crate) use checks::check;
pub(crate) use document::{Line, Text, is_conllu};
pub(crate) use segments::{Segment, segments};
pub(crate) use words::{Word, join};

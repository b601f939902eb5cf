//! A file's text, under the name that errors give it.

use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pronomix_task::input::Lines;

use crate::Result;

#[derive(Clone)]
pub(crate) struct InMemory {
    pub path: PathBuf,
    pub bytes: Arc<[u8]>,
}

impl InMemory {
    pub fn new(path: &Path, text: String) -> Self {
        Self { path: path.to_owned(), bytes: text.into_bytes().into() }
    }

    pub fn read(mut lines: Lines) -> Result<Self> {
        let text = lines.rest(usize::MAX)?;
        Ok(Self::new(lines.path(), text))
    }

    pub fn lines(&self) -> Lines {
        Lines::new(&self.path, Box::new(Cursor::new(self.bytes.clone())))
    }
}

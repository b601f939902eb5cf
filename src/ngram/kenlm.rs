//! KenLM's binaries, through the C interface in `vendor/`.
#![allow(unsafe_code, reason = "this is the C boundary")]

mod ffi;
mod model;
mod write;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use model::KenLm;
use pronomix_task::output::UNFINISHED_PREFIX;
use tempfile::TempPath;
pub(crate) use write::{size, write};

/// A binary where KenLM, which reads only plain files, can get at it.
pub(super) enum OnDisk {
    InPlace(PathBuf),
    Unpacked(TempPath),
}

impl OnDisk {
    pub fn unpack(mut reader: impl Read) -> io::Result<Self> {
        let mut file = tempfile::NamedTempFile::with_prefix(UNFINISHED_PREFIX)?;
        io::copy(&mut reader, &mut file).map(|_| Self::Unpacked(file.into_temp_path()))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::InPlace(path) => path,
            Self::Unpacked(path) => path,
        }
    }
}

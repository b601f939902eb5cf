//! Telling a model's format from its first bytes.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::Path;

use pronomix_lm::arpa::ReadOptions;
use pronomix_lm::{MappedModel, Trie, arpa};
use pronomix_task::{Error, input};

use crate::{Progress, Result, memory};

const KENLM_MAGIC: &[u8] = b"mmap lm http://k";

/// How a binary gets into memory. The numbers are those of KenLM's `util::LoadMethod`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LoadMethod {
    /// Mapped, and a KenLM binary's pages are read only as they are needed.
    Lazy = 0,
    /// Mapped, and read at once. Processes share the pages.
    #[default]
    Populate = 2,
    /// Copied, so that the file may be overwritten while the model is in use.
    Read = 3,
}

pub(super) enum Source {
    Mapped(MappedModel),
    Arpa(Trie),
    /// KenLM reads only plain files, so any other is unpacked to a temporary one.
    #[cfg(feature = "kenlm")]
    KenLm(Box<dyn AsRef<Path>>, LoadMethod),
}

fn first_bytes(reader: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take(KENLM_MAGIC.len() as u64).read_to_end(&mut bytes).map(|_| bytes)
}

/// Whether a file is a KenLM binary, which has no checksum of its own.
pub(crate) fn is_kenlm(path: &Path) -> bool {
    File::open(path)
        .and_then(|mut file| first_bytes(&mut file))
        .is_ok_and(|magic| magic == KENLM_MAGIC)
}

#[cfg(not(feature = "kenlm"))]
pub(super) fn without_kenlm(path: &Path) -> crate::Error {
    crate::Error::in_file(
        path,
        "this pronomix was built without KenLM",
        "use ARPA, or build with the feature `kenlm`",
    )
}

impl Source {
    pub fn open(
        path: &Path,
        mut method: LoadMethod,
        mut options: ReadOptions,
        progress: &Progress,
    ) -> Result<Self> {
        let name = path.display().to_string();
        // A binary that lies on disk as it is can be mapped. Any other is unpacked first.
        if path.is_file() && !input::is_standard_stream(path) {
            let mut file = File::open(path).map_err(Error::reading(path))?;
            let magic = first_bytes(&mut file).map_err(Error::reading(path))?;
            let size = file.metadata().map_err(Error::reading(path))?.len();
            let is_binary = [MappedModel::MAGIC, KENLM_MAGIC].contains(&&magic[..]);
            if is_binary && method == LoadMethod::Read && size > memory::available() as u64 {
                progress.warn(format!("{name} does not fit in memory, so it is mapped; do not overwrite it while it is in use"));
                method = LoadMethod::Lazy;
            }
            match &magic[..] {
                MappedModel::MAGIC if method == LoadMethod::Read => {
                    return Ok(Self::Mapped(MappedModel::read(&file, &name)?));
                }
                MappedModel::MAGIC => return Ok(Self::Mapped(MappedModel::map(&file, &name)?)),
                #[cfg(feature = "kenlm")]
                KENLM_MAGIC => return Ok(Self::KenLm(Box::new(path.to_owned()), method)),
                _ => {}
            }
        }
        let mut reader = input::open(path)?;
        let magic = first_bytes(&mut reader).map_err(Error::reading(path))?;
        let mut reader = Cursor::new(&magic).chain(reader);
        match &magic[..] {
            MappedModel::MAGIC => {
                let mut bytes = Vec::new();
                reader.read_to_end(&mut bytes).map_err(Error::reading(path))?;
                Ok(Self::Mapped(MappedModel::from_bytes(&bytes, &name)?))
            }
            #[cfg(feature = "kenlm")]
            KENLM_MAGIC => {
                let file =
                    tempfile::NamedTempFile::with_prefix(pronomix_task::output::UNFINISHED_PREFIX);
                let copied =
                    file.and_then(|mut file| io::copy(&mut reader, &mut file).map(|_| file));
                Ok(Self::KenLm(
                    Box::new(copied.map_err(Error::reading(path))?),
                    LoadMethod::Populate,
                ))
            }
            #[cfg(not(feature = "kenlm"))]
            KENLM_MAGIC => Err(without_kenlm(path)),
            _ => {
                let spinner = progress.spinner(&format!("reading {name}"));
                options.memory = memory::available();
                let (trie, warnings) = arpa::read(reader, &name, options)?;
                drop(spinner);
                warnings.iter().for_each(|warning| progress.warn(warning));
                Ok(Self::Arpa(trie))
            }
        }
    }
}

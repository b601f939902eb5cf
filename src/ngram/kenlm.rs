//! KenLM's binaries, through the C interface in `vendor/`.
#![allow(unsafe_code, reason = "this is the C boundary")]

use std::ffi::{CString, c_char, c_void};
use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::ptr::{self, NonNull};

// Named so that the library it compiles is linked.
use kenlm as _;
use pronomix_lm::{Batch, LanguageModel, MAX_ORDER, Score, State, Trie, Vocabulary, WordId, arpa};
use pronomix_task::output::{Draft, Output};
use pronomix_task::{Error as FileError, input};
use tempfile::TempPath;

use crate::{Error, Result};

#[allow(non_camel_case_types)]
mod ffi {
    include!("../../vendor/bindings.rs");
}

/// A KenLM binary of any type: probing or trie, quantised or not.
pub struct KenLm {
    model: NonNull<ffi::kenlm_model>,
    order: usize,
}

// SAFETY: the model belongs to no thread, and is freed only by its one owner.
unsafe impl Send for KenLm {}
// SAFETY: KenLM's queries only read the model.
unsafe impl Sync for KenLm {}

/// Adds the bytes that C hands over to the `Vec<Vec<u8>>` behind `context`.
unsafe extern "C" fn collect(context: *mut c_void, bytes: *const c_char, length: usize) {
    // SAFETY: callers in this file pass a vector that they borrow mutably for the whole call,
    // and the interface passes `length` readable bytes.
    unsafe {
        (*context.cast::<Vec<Vec<u8>>>())
            .push(std::slice::from_raw_parts(bytes.cast(), length).to_vec())
    }
}

fn c_path(path: &Path) -> Result<CString> {
    CString::new(path.as_os_str().as_encoded_bytes())
        .map_err(|_| Error::in_file(path, "the name holds a NUL byte", "rename it"))
}

/// KenLM's message, less the line that says where in its source it was thrown.
fn reason(errors: &[Vec<u8>]) -> String {
    let message = String::from_utf8_lossy(&errors.concat()).into_owned();
    let lines: Vec<_> = message.lines().filter(|line| !line.contains(" threw ")).collect();
    lines.join(" ").trim_end_matches(['.', ' ']).to_owned()
}

impl KenLm {
    /// Maps the binary at `path`. Errors call it `name`.
    pub fn open(path: &Path, name: &Path) -> Result<Self> {
        Self::load(path, name, None)
    }

    /// Like [`KenLm::open`], and lists the words too. Their ids in the list are not KenLM's.
    pub fn open_with_vocabulary(path: &Path, name: &Path) -> Result<(Self, Vocabulary)> {
        let mut words = Vec::new();
        let model = Self::load(path, name, Some(&mut words))?;
        let mut vocabulary = Vocabulary::default();
        for word in words {
            vocabulary.insert(&word);
        }
        Ok((model, vocabulary))
    }

    fn load(path: &Path, name: &Path, words: Option<&mut Vec<Vec<u8>>>) -> Result<Self> {
        let (path, mut errors) = (c_path(path)?, Vec::<Vec<u8>>::new());
        let (on_word, words): (ffi::kenlm_receiver, _) = match words {
            Some(words) => (Some(collect), ptr::from_mut(words).cast()),
            None => (None, ptr::null_mut()),
        };
        // SAFETY: the path ends in NUL, and both contexts are what `collect` expects.
        let model = unsafe {
            ffi::kenlm_open(path.as_ptr(), on_word, words, Some(collect), (&raw mut errors).cast())
        };
        let mend = "copy or build it again, or use its ARPA file";
        let model = NonNull::new(model).ok_or_else(|| {
            Error::in_file(name, format!("KenLM cannot load it: {}", reason(&errors)), mend)
        })?;
        // SAFETY: the model has just been opened.
        let loaded = Self { model, order: unsafe { ffi::kenlm_order(model.as_ptr()) } as usize };
        if !(2..=MAX_ORDER).contains(&loaded.order) {
            return Err(Error::in_file(
                name,
                format!("its order is {}, not from 2 to {MAX_ORDER}", loaded.order),
                mend,
            ));
        }
        Ok(loaded)
    }
}

impl Drop for KenLm {
    fn drop(&mut self) {
        // SAFETY: the model is open, and is not used again.
        unsafe { ffi::kenlm_close(self.model.as_ptr()) }
    }
}

impl LanguageModel for KenLm {
    fn order(&self) -> usize {
        self.order
    }

    fn word(&self, spelling: &[u8]) -> WordId {
        // SAFETY: the model is open, and the pointer and the length are a slice's.
        WordId(unsafe {
            ffi::kenlm_word(self.model.as_ptr(), spelling.as_ptr().cast(), spelling.len())
        })
    }

    fn score(&self, state: &State, word: WordId) -> (Score, State) {
        let mut next = state.followed_by(word);
        let (history, backoffs) = (state.words.as_ptr().cast(), state.backoffs.as_ptr());
        // SAFETY: at most `order - 1` items of each array are touched, which `load` has checked
        // to fit. A `WordId` is a `u32`, and the interface replaces ids that are out of range.
        let found = unsafe {
            ffi::kenlm_score_word(
                self.model.as_ptr(),
                history,
                backoffs,
                state.length,
                word.0,
                next.backoffs.as_mut_ptr(),
            )
        };
        next.length = (found.order as usize).min(self.order - 1);
        (Score { log10: found.log10, order: found.order }, next)
    }

    fn score_batch(&self, batch: &Batch) -> Vec<Score> {
        let mut scores = vec![Score::default(); batch.words().len()];
        let (words, continues) = (batch.words().as_ptr().cast(), batch.continues().as_ptr());
        // SAFETY: all three arrays have one item for each word, and `Score` is laid out as
        // `kenlm_score` is.
        unsafe {
            ffi::kenlm_score_batch(
                self.model.as_ptr(),
                words,
                continues,
                scores.len(),
                scores.as_mut_ptr().cast(),
            )
        };
        scores
    }
}

/// A binary where KenLM, which reads only plain files, can get at it.
pub(super) enum OnDisk {
    InPlace(PathBuf),
    Unpacked(TempPath),
}

impl OnDisk {
    pub fn unpack(mut reader: impl Read) -> io::Result<Self> {
        let mut file = tempfile::NamedTempFile::new()?;
        io::copy(&mut reader, &mut file).map(|_| Self::Unpacked(file.into_temp_path()))
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::InPlace(path) => path,
            Self::Unpacked(path) => path,
        }
    }
}

/// Has KenLM build a binary from a temporary ARPA file, and copies it to `out`.
pub(super) fn write(trie: &Trie, as_trie: bool, out: &mut Output) -> Result<()> {
    let name = out.path().to_owned();
    let highest: usize = env!("KENLM_MAX_ORDER").parse().unwrap_or(6);
    if !(2..=highest).contains(&trie.order()) {
        let cause = format!(
            "KenLM's binaries hold orders from 2 to {highest}, and this model has order {}",
            trie.order()
        );
        return Err(Error::in_file(&name, cause, "write ARPA or pronomix's format"));
    }
    let beside = if input::is_standard_stream(&name) {
        std::env::temp_dir().join("model")
    } else {
        name.clone()
    };
    let scratch = || Draft::create(&beside).map_err(FileError::writing(&name));
    let ((text, file), (binary, _)) = (scratch()?, scratch()?);
    let mut file = BufWriter::new(file);
    arpa::write(trie, &mut file).map_err(Error::writing(&name))?;
    file.flush().map_err(FileError::writing(&name))?;

    let (from, to, mut errors) =
        (c_path(text.path())?, c_path(binary.path())?, Vec::<Vec<u8>>::new());
    // SAFETY: both paths end in NUL, and the context is what `collect` expects.
    if !unsafe {
        ffi::kenlm_build(
            from.as_ptr(),
            to.as_ptr(),
            as_trie,
            Some(collect),
            (&raw mut errors).cast(),
        )
    } {
        let cause = format!("KenLM cannot build it: {}", reason(&errors));
        return Err(Error::in_file(
            &name,
            cause,
            "check the free space, or write ARPA or pronomix's format",
        ));
    }
    drop(text);
    File::open(binary.path())
        .and_then(|mut built| io::copy(&mut built, out))
        .map_err(FileError::writing(&name))?;
    Ok(())
}

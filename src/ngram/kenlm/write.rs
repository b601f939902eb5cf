//! Having KenLM build a binary.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use pronomix_lm::{Trie, arpa};
use pronomix_task::Error as FileError;
use pronomix_task::output::{AtomicFile, Output, folder_of, is_stream};

use super::ffi::{self, c_path, collect, reason};
use crate::ngram::binary::Binary;
use crate::{Error, Result, memory};

fn settings(binary: &Binary) -> ffi::kenlm_settings {
    let (probability_bits, backoff_bits) = binary.bits.unwrap_or_default();
    let sort_bytes = binary.sort_bytes.unwrap_or((memory::available() / 4).min(1 << 30));
    ffi::kenlm_settings {
        trie: binary.trie,
        quantises: binary.bits.is_some(),
        compresses_pointers: binary.pointer_bits.is_some(),
        has_vocabulary: binary.has_vocabulary,
        probability_bits,
        backoff_bits,
        pointer_bits: binary.pointer_bits.unwrap_or_default(),
        probing_multiplier: binary.probing_multiplier,
        sort_bytes: sort_bytes.min(memory::available() / 2).max(1 << 20),
    }
}

/// The bytes of a model as a binary, without its words' spellings. Errors call it `name`.
pub(crate) fn size(trie: &Trie, binary: &Binary, has_rest_costs: bool, name: &Path) -> Result<u64> {
    let highest: usize = env!("KENLM_MAX_ORDER").parse().unwrap_or(6);
    if !(2..=highest).contains(&trie.order()) {
        let cause = format!(
            "KenLM's binaries hold orders from 2 to {highest}, and this model has order {}",
            trie.order()
        );
        return Err(Error::in_file(name, cause, "write ARPA or pronomix's format"));
    }
    let counts: Vec<_> = trie.counts().iter().map(|&count| count as u64).collect();
    // SAFETY: the pointer and the length are a vector's.
    Ok(unsafe { ffi::kenlm_size(counts.as_ptr(), counts.len(), settings(binary), has_rest_costs) })
}

/// Has KenLM build a binary from temporary ARPA files, and copies it to `out`. Models of all
/// `lower` orders give hash tables their rest costs.
pub(crate) fn write(trie: &Trie, lower: &[Trie], binary: &Binary, out: &mut Output) -> Result<()> {
    let name = out.path().to_owned();
    let (bytes, memory) = (size(trie, binary, !lower.is_empty(), &name)?, memory::available());
    if bytes > memory as u64 {
        let cause = format!(
            "building it needs {} MB, and this process may use {} MB",
            bytes >> 20,
            memory >> 20
        );
        return Err(Error::in_file(&name, cause, "build a trie, or give a smaller -p, -q or -b"));
    }
    let folder = match &binary.temp_dir {
        Some(prefix) => memory::temporary_folder(prefix)?,
        None if is_stream(&name) => std::env::temp_dir(),
        None => folder_of(&name).to_owned(),
    };
    let scratch = |ending: &str| {
        let path = folder.join(name.file_name().unwrap_or_default()).with_added_extension(ending);
        AtomicFile::create(&path).map_err(FileError::writing(&name))
    };
    let as_text = |trie: &Trie| -> Result<AtomicFile> {
        let (text, file) = scratch(&format!("{}-grams", trie.order()))?;
        let mut file = BufWriter::new(file);
        let completed = trie.completed()?;
        arpa::write(completed.as_ref().unwrap_or(trie), &mut file)
            .map_err(Error::writing(&name))?;
        file.flush().map_err(FileError::writing(&name))?;
        Ok(text)
    };
    let texts = [trie].into_iter().chain(lower).map(as_text).collect::<Result<Vec<_>>>()?;
    let paths = texts.iter().map(|text| c_path(text.path())).collect::<Result<Vec<_>>>()?;
    let lower: Vec<_> = paths[1..].iter().map(|path| path.as_ptr()).collect();
    let (built, _) = scratch("built")?;
    let (to, mut errors) = (c_path(built.path())?, Vec::<Vec<u8>>::new());
    // SAFETY: all paths end in NUL and outlive the call, and the context is what `collect` expects.
    let is_built = unsafe {
        ffi::kenlm_build(
            paths[0].as_ptr(),
            to.as_ptr(),
            lower.as_ptr(),
            lower.len(),
            settings(binary),
            Some(collect),
            (&raw mut errors).cast(),
        )
    };
    if !is_built {
        let cause = format!("KenLM cannot build it: {}", reason(&errors));
        return Err(Error::in_file(
            &name,
            cause,
            "check the free space, or write ARPA or pronomix's format",
        ));
    }
    drop(texts);
    let copied = File::open(built.path()).and_then(|mut built| io::copy(&mut built, out));
    Ok(copied.map(drop).map_err(FileError::writing(&name))?)
}

//! N-gram models in files: ours, ARPA and KenLM's binaries, told apart by content.

mod binary;
#[cfg(feature = "kenlm")]
mod kenlm;
mod source;

use std::path::Path;

pub use binary::Binary;
#[cfg(feature = "kenlm")]
use kenlm::KenLm;
#[cfg(feature = "kenlm")]
pub(crate) use kenlm::{size as binary_size, write as write_binary};
use pronomix_lm::arpa::ReadOptions;
use pronomix_lm::estimate::Corpus;
use pronomix_lm::{LanguageModel, MappedModel, Trie, arpa};
use pronomix_task::output::{self, Output};
pub use source::LoadMethod;
use source::Source;
pub(crate) use source::is_kenlm;
use strum::{EnumMessage, EnumString, IntoStaticStr, VariantArray};

use crate::{Error, Progress, Result};

/// A format to write a model in.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray, EnumMessage,
)]
#[strum(serialize_all = "kebab-case")]
pub enum Format {
    /// pronomix's mapped model
    Pronomix,
    /// ARPA text, gzipped if the name ends in .gz
    Arpa,
    /// KenLM's binary with hash tables
    KenlmProbing,
    /// KenLM's smaller and slower binary
    KenlmTrie,
}

impl Format {
    /// The format that a file's name suggests: `.arpa` and `-` are ARPA; `.kenlm`, `.klm`,
    /// `.binary`, `.probing` and `.trie` are KenLM's; any other is ours.
    pub fn from_name(path: &Path) -> Self {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let parts: Vec<_> = name.trim_end_matches(".gz").split('.').skip(1).collect();
        match parts.last() {
            _ if name == "-" => Self::Arpa,
            Some(&"arpa") => Self::Arpa,
            Some(&("kenlm" | "klm" | "binary" | "trie")) if parts.contains(&"trie") => {
                Self::KenlmTrie
            }
            Some(&("kenlm" | "klm" | "binary" | "probing")) => Self::KenlmProbing,
            _ => Self::Pronomix,
        }
    }
}

/// Loads a model of any format, plain or compressed. A binary is mapped.
pub fn load(path: &Path, progress: &Progress) -> Result<Box<dyn LanguageModel>> {
    load_by(LoadMethod::default(), path, progress).map(|(model, _)| model)
}

/// Loads a model by some method, and tells whether it was an ARPA file.
pub(crate) fn load_by(
    method: LoadMethod,
    path: &Path,
    progress: &Progress,
) -> Result<(Box<dyn LanguageModel>, bool)> {
    Ok(match Source::open(path, method, ReadOptions::default(), progress)? {
        Source::Mapped(model) => (Box::new(model), false),
        Source::Arpa(trie) => (Box::new(MappedModel::from_trie(&trie)?), true),
        #[cfg(feature = "kenlm")]
        Source::KenLm(file, method) => {
            (Box::new(KenLm::open((*file).as_ref(), path, method, None)?), false)
        }
    })
}

/// Reads all the n-grams of a model of any format, for [`save`].
pub fn read(path: &Path, options: ReadOptions, progress: &Progress) -> Result<Trie> {
    Ok(match Source::open(path, LoadMethod::default(), options, progress)? {
        Source::Mapped(model) => model.to_trie()?,
        Source::Arpa(trie) => trie,
        #[cfg(feature = "kenlm")]
        Source::KenLm(file, method) => {
            let mut vocabulary = pronomix_lm::Vocabulary::default();
            let model = KenLm::open((*file).as_ref(), path, method, Some(&mut vocabulary))?;
            let name = path.display().to_string();
            match model.list(&vocabulary, path)? {
                Some(orders) => Trie::from_ngrams(vocabulary, orders, &name)?,
                None => {
                    progress.note(format!(
                        "KenLM's hash tables cannot list their n-grams, so all pairs of {} words are looked up",
                        vocabulary.size()
                    ));
                    Trie::from_queries(&model, vocabulary, &name)?
                }
            }
        }
    })
}

/// Copies a model to `to` in a form that loads quickly: a KenLM binary as it is, others as ours.
pub(crate) fn import(from: &Path, to: &Path, progress: &Progress) -> Result<()> {
    match Source::open(from, LoadMethod::default(), ReadOptions::default(), progress)? {
        Source::Mapped(model) => Ok(output::write(to, model.as_bytes())?),
        Source::Arpa(trie) => save(&trie, to, Format::Pronomix),
        #[cfg(feature = "kenlm")]
        Source::KenLm(file, method) => {
            KenLm::open((*file).as_ref(), from, method, None)?;
            std::fs::copy(&*file, to).map_err(pronomix_task::Error::writing(to))?;
            Ok(())
        }
    }
}

/// Writes a model to a file.
pub fn save(trie: &Trie, path: &Path, format: Format) -> Result<()> {
    output::write_each(&[(path, format)], |out, &format| write(trie, format, out))
}

pub(crate) fn write(trie: &Trie, format: Format, out: &mut Output) -> Result<()> {
    let path = out.path().to_owned();
    match format {
        Format::Pronomix => MappedModel::write(trie, out).map_err(Error::writing(&path)),
        Format::Arpa => arpa::write(trie, out).map_err(Error::writing(&path)),
        Format::KenlmProbing => write_binary(trie, &[], &Binary::PROBING, out),
        Format::KenlmTrie => write_binary(trie, &[], &Binary::TRIE, out),
    }
}

#[cfg(not(feature = "kenlm"))]
pub(crate) fn write_binary(_: &Trie, _: &[Trie], _: &Binary, out: &mut Output) -> Result<()> {
    Err(source::without_kenlm(out.path()))
}

#[cfg(not(feature = "kenlm"))]
pub(crate) fn binary_size(_: &Trie, _: &Binary, _: bool, name: &Path) -> Result<u64> {
    Err(source::without_kenlm(name))
}

/// Estimates a model, and reports its size and any fallback discounts.
pub fn estimate(corpus: Corpus, progress: &Progress) -> Result<Trie> {
    let spinner = progress.spinner("estimating the n-gram model");
    let estimate = corpus.estimate()?;
    drop(spinner);
    estimate.warnings.iter().for_each(|warning| progress.warn(warning));
    for ((count, discounts), order) in
        estimate.trie.counts().iter().zip(&estimate.discounts).zip(1..)
    {
        progress.note(format!("{count:>10} {order}-grams  {discounts}"));
    }
    if estimate.spilled_bytes > 0 {
        progress.note(format!(
            "spilled {} MB to disk to stay within --memory",
            estimate.spilled_bytes.div_ceil(1 << 20)
        ));
    }
    Ok(estimate.trie)
}

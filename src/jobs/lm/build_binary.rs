//! Building a KenLM binary, as KenLM's `build_binary` does.

use std::path::{Path, PathBuf};

use pronomix_lm::Trie;
use pronomix_lm::arpa::ReadOptions;
use pronomix_task::output;

use crate::error::ensure;
use crate::ngram::{self, Binary};
use crate::store::{Files, ngram_file};
use crate::{Progress, Result};

/// A model, and how to lay it out.
pub struct BuildBinary {
    /// The model.
    pub model: PathBuf,
    /// For hash tables with rest costs, a model of each lower order.
    pub lower_orders: Vec<PathBuf>,
    /// The log10 probability of `<unk>`, if a model lacks it.
    pub unknown: Option<f32>,
    /// The layout.
    pub binary: Binary,
}

impl BuildBinary {
    /// Writes the binary.
    pub fn write(&self, out: &Path, progress: Progress) -> Result<()> {
        let Self { model, lower_orders, binary, .. } = self;
        ensure!(
            binary.trie || binary.bits.is_none(),
            "only a trie can be quantised; put `trie` before the model"
        );
        ensure!(!binary.trie || lower_orders.is_empty(), "-r is for hash tables, not for a trie");
        Files::default()
            .read_models(lower_orders)
            .read_models([model])
            .write("OUT", [out])
            .check()?;
        let trie = self.read(model, progress)?;
        let lower = lower_orders.iter().map(|path| self.read(path, progress));
        let lower = lower.collect::<Result<Vec<_>>>()?;
        check_lower_orders(&trie, &lower)?;
        output::write_each(&[(out, ())], |out, ()| {
            ngram::write_binary(&trie, &lower, binary, out)
        })?;
        let count: usize = trie.counts().iter().sum();
        progress.note(format!("wrote {count} n-grams to {}", out.display()));
        Ok(())
    }

    /// The bytes of each kind of binary, with the arguments of `build_binary` that give it.
    pub fn sizes(&self, progress: Progress) -> Result<Vec<(u64, String)>> {
        let (trie, given, mut sizes) =
            (self.read(&self.model, progress)?, &self.binary, Vec::new());
        let size = |binary, has_rest| ngram::binary_size(&trie, &binary, has_rest, &self.model);
        let probing_multiplier = given.probing_multiplier;
        for (has_rest_costs, rest) in [(false, ""), (true, "-r MODELS ")] {
            let bytes = size(Binary { probing_multiplier, ..Binary::PROBING }, has_rest_costs)?;
            sizes.push((bytes, format!("-p {probing_multiplier} {rest}probing")));
        }
        for pointer_bits in [None, given.pointer_bits.or(Some(22))] {
            for bits in [None, given.bits.or(Some((8, 8)))] {
                let bytes = size(Binary { bits, pointer_bits, ..Binary::TRIE }, false)?;
                let bits = bits.map(|(q, b)| format!("-q {q} -b {b} ")).unwrap_or_default();
                let pointer_bits = pointer_bits.map(|a| format!("-a {a} ")).unwrap_or_default();
                sizes.push((bytes, format!("{bits}{pointer_bits}trie")));
            }
        }
        Ok(sizes)
    }

    /// Checks the settings, and reads a model by them.
    fn read(&self, model: &Path, progress: Progress) -> Result<Trie> {
        let (mut options, multiplier) = (ReadOptions::default(), self.binary.probing_multiplier);
        options.unknown_log10 = self.unknown.unwrap_or(options.unknown_log10);
        ensure!(
            multiplier > 1.0 && multiplier <= 1000.0,
            "-p takes a number above 1, and up to 1000"
        );
        ensure!(
            self.binary.bits.is_none_or(|(_, backoff_bits)| backoff_bits > 1),
            "back-off weights need 2 bits or more; add -b"
        );
        ensure!(
            (f32::MIN..=0.0).contains(&options.unknown_log10),
            "-u takes a log10 probability, such as -10"
        );
        ngram::read(&ngram_file(model)?, options, &progress)
    }
}

/// KenLM looks the words of the model up in those of lower orders by their ids.
fn check_lower_orders(trie: &Trie, lower: &[Trie]) -> Result<()> {
    fn words(trie: &Trie) -> impl Iterator<Item = &[u8]> {
        trie.vocabulary().ids().map(|word| trie.vocabulary().spelling(word))
    }
    ensure!(
        lower.is_empty() || lower.iter().map(Trie::order).eq(1..trie.order()),
        "-r takes one model of each order from 1 to {}, in turn",
        trie.order() - 1
    );
    ensure!(
        lower.iter().all(|lower| words(lower).eq(words(trie))),
        "the models of -r need the same words in the same order; estimate them all from one text"
    );
    Ok(())
}

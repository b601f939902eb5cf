//! `lm build-binary`, with the arguments of KenLM's `build_binary`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::{Args, value_parser};
use pronomix_lm::Trie;
use pronomix_lm::arpa::ReadOptions;
use pronomix_task::output::{self, Output};

use super::common::print;
use super::options::{parse_size, temporary_folder};
use crate::ngram::{self, Binary};
use crate::{Progress, memory, systems};

/// Build a KenLM binary, as build_binary does
#[derive(Args)]
#[command(
    override_usage = "pronomix lm build-binary [OPTIONS] [probing|trie] <IN> [OUT]",
    args_override_self = true,
    after_help = "\
Examples:
  pronomix lm build-binary model.arpa model.kenlm
  pronomix lm build-binary -q 8 -b 8 -a 22 trie model.arpa.gz model.trie.kenlm
  pronomix lm build-binary model.arpa      # prints the size of each kind of binary"
)]
pub struct BuildBinary {
    /// The structure [default: probing], a model in any format, and the binary to write
    #[arg(value_name = "ARGUMENT", required = true)]
    arguments: Vec<PathBuf>,
    /// Quantise a trie's probabilities to so many bits
    #[arg(short = 'q', value_name = "BITS", value_parser = value_parser!(u8).range(1..=25))]
    probability_bits: Option<u8>,
    /// The bits of its back-off weights [default: as -q]
    #[arg(short = 'b', value_name = "BITS", requires = "probability_bits", value_parser = value_parser!(u8).range(2..=25))]
    backoff_bits: Option<u8>,
    /// Compress a trie's pointers by up to so many bits; 255 gives the smallest file
    #[arg(short = 'a', value_name = "BITS")]
    pointer_bits: Option<u8>,
    /// The size of the hash tables, as a multiple of their entries
    #[arg(short = 'p', value_name = "X", default_value_t = 1.5)]
    probing_multiplier: f32,
    /// Add rest costs to the hash tables, from a model of each lower order: "1.arpa 2.arpa"
    #[arg(short = 'r', value_name = "MODELS", value_delimiter = ' ')]
    lower_orders: Vec<PathBuf>,
    /// The log10 probability of <unk>, if the model lacks it [default: -100]
    #[arg(short = 'u', value_name = "LOG10", allow_negative_numbers = true)]
    #[allow(rustdoc::invalid_html_tags)]
    unknown: Option<f32>,
    /// Leave the words' spellings out; such a binary can be queried, but not converted
    #[arg(short = 'v')]
    no_vocabulary: bool,
    /// The memory for sorting a trie, such as 500M or 40% [default: 1G]
    #[arg(short = 'S', value_name = "SIZE", value_parser = parse_size)]
    memory: Option<usize>,
    /// The same in MB
    #[arg(short = 'm', hide = true)]
    megabytes: Option<usize>,
    /// The folder for temporary files [default: that of OUT]
    #[arg(short = 'T', short_alias = 't', value_name = "DIR")]
    temp_dir: Option<PathBuf>,
    /// Allow a model without sentence marks, as is always done
    #[arg(short = 's')]
    _without_marks: bool,
    /// Read positive log probabilities as 0, as is always done
    #[arg(short = 'i')]
    _positive: bool,
    /// How KenLM would write; changes nothing
    #[arg(short = 'w', value_name = "METHOD", value_parser = ["mmap", "after"])]
    _write: Option<String>,
    // It takes the place of the global flag, whose -q would clash.
    /// Print no progress, only warnings and errors
    #[arg(long, help_heading = "Global options")]
    quiet: bool,
}

impl BuildBinary {
    pub fn run(self, progress: Progress) -> Result<()> {
        let (structure, input, out) = match &self.arguments[..] {
            [input] => (None, input, None),
            [structure, input] if structure == Path::new("trie") && !structure.exists() => {
                bail!("give the binary's name after {}", input.display())
            }
            [input, out] => (None, input, Some(out)),
            [structure, input, out] => (structure.to_str(), input, Some(out)),
            _ => bail!("give a structure, a model and the binary to write, and no more"),
        };
        let mut binary = self.settings(structure)?;
        let mut options = ReadOptions::default();
        options.unknown_log10 = self.unknown.unwrap_or(options.unknown_log10);
        ensure!(
            (f32::MIN..=0.0).contains(&options.unknown_log10),
            "-u takes a log10 probability, such as -10"
        );
        let read =
            |path: &PathBuf| ngram::read_with(&crate::store::ngram_file(path)?, options, &progress);
        let Some(out) = out else { return print(sizes(&read(input)?, &binary, input)?) };

        ensure!(
            binary.trie || binary.bits.is_none(),
            "only a trie can be quantised; put `trie` before the model"
        );
        ensure!(
            !binary.trie || self.lower_orders.is_empty(),
            "-r is for hash tables, not for a trie"
        );
        let inputs = || self.lower_orders.iter().chain([input]);
        output::check(
            out,
            inputs().flat_map(|model| systems::files(model)).chain(inputs().cloned()),
        )?;
        let trie = read(input)?;
        binary.lower_orders = self.lower_orders.iter().map(read).collect::<Result<_, _>>()?;
        check_lower_orders(&trie, &binary.lower_orders)?;
        let mut file = Output::create(out)?;
        ngram::write_binary(&trie, &binary, &mut file)?;
        file.finish()?;
        let count: usize = trie.counts().iter().sum();
        progress.note(format!("wrote {count} n-grams to {}", out.display()));
        Ok(())
    }

    fn settings(&self, structure: Option<&str>) -> Result<Binary> {
        let defaults = match structure {
            None | Some("probing") => Binary::new(false),
            Some("trie") => Binary::new(true),
            Some(other) => bail!("`{other}` is not a structure; choose probing or trie"),
        };
        ensure!(
            (1.0..=1000.0).contains(&self.probing_multiplier) && self.probing_multiplier != 1.0,
            "-p takes a number above 1, and up to 1000"
        );
        let bits = self.probability_bits.map(|bits| (bits, self.backoff_bits.unwrap_or(bits)));
        ensure!(bits.is_none_or(|bits| bits.1 > 1), "back-off weights need 2 bits or more; add -b");
        let bytes =
            self.memory.or(self.megabytes.map(|megabytes| megabytes.saturating_mul(1 << 20)));
        Ok(Binary {
            bits,
            pointer_bits: self.pointer_bits,
            probing_multiplier: self.probing_multiplier,
            has_vocabulary: !self.no_vocabulary,
            sort_bytes: bytes.map_or(defaults.sort_bytes, |bytes| {
                bytes.min(memory::available() / 2).max(1 << 20)
            }),
            temporary_folder: self.temp_dir.as_deref().map(temporary_folder).transpose()?,
            ..defaults
        })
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

/// The size of each kind of binary, with the arguments that give it.
fn sizes(trie: &Trie, given: &Binary, name: &Path) -> Result<String> {
    let (bits, pointer_bits) = (given.bits.unwrap_or((8, 8)), given.pointer_bits.unwrap_or(22));
    let probing_multiplier = given.probing_multiplier;
    let mut text = format!("{:>10}  arguments\n", "kB");
    for has_rest_costs in [false, true] {
        let binary = Binary { probing_multiplier, ..Binary::new(false) };
        let size = ngram::binary_size(trie, &binary, has_rest_costs, name)?.div_ceil(1024);
        let rest = if has_rest_costs { "-r MODELS " } else { "" };
        text += &format!("{size:>10}  -p {probing_multiplier} {rest}probing\n");
    }
    for pointer_bits in [None, Some(pointer_bits)] {
        for bits in [None, Some(bits)] {
            let binary = Binary { bits, pointer_bits, ..Binary::new(true) };
            let size = ngram::binary_size(trie, &binary, false, name)?.div_ceil(1024);
            let bits = bits.map(|(q, b)| format!("-q {q} -b {b} ")).unwrap_or_default();
            let pointer_bits = pointer_bits.map(|a| format!("-a {a} ")).unwrap_or_default();
            text += &format!("{size:>10}  {bits}{pointer_bits}trie\n");
        }
    }
    Ok(text)
}

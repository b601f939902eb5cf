//! `lm build-binary`, with the arguments of KenLM's `build_binary`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, value_parser};

use super::common::print;
use super::options::parse_size;
use crate::ngram::Binary;
use crate::{Progress, jobs};

/// Build a KenLM binary, as build_binary does
#[derive(Args)]
#[command(
    override_usage = "pronomix lm build-binary [OPTIONS] [probing|trie] <IN> [OUT]",
    args_override_self = true,
    after_help = "\
Examples:
  pronomix lm build-binary model.arpa model.kenlm
  pronomix lm build-binary -q 8 -b 8 -a 22 trie model.arpa.gz model.trie.kenlm
  pronomix lm build-binary model.arpa      # prints the size of each kind of binary

A binary holds orders 2 to 6. For more, set KENLM_MAX_ORDER when you build pronomix."
)]
pub struct BuildBinary {
    /// The structure [default: probing], a model in any format, and the binary to write
    #[arg(value_name = "ARGUMENT", required = true)]
    arguments: Vec<PathBuf>,
    /// Quantise a trie's probabilities to this number of bits
    #[arg(short = 'q', value_name = "BITS", value_parser = value_parser!(u8).range(1..=25))]
    probability_bits: Option<u8>,
    /// The number of bits for its back-off weights [default: as -q]
    #[arg(short = 'b', value_name = "BITS", requires = "probability_bits", value_parser = value_parser!(u8).range(2..=25))]
    backoff_bits: Option<u8>,
    /// Compress a trie's pointers by at most this number of bits; 255 gives the smallest file
    #[arg(short = 'a', value_name = "BITS")]
    pointer_bits: Option<u8>,
    /// The size of the hash tables, as a multiple of their entries
    #[arg(short = 'p', value_name = "X", default_value_t = Binary::PROBING.probing_multiplier)]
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
    /// Allow a model without start and end symbols; pronomix always does
    #[arg(short = 's')]
    _without_marks: bool,
    /// Read positive log probabilities as 0; pronomix always does
    #[arg(short = 'i')]
    _positive: bool,
    /// Accepted for compatibility with KenLM; has no effect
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
        let trie = match structure {
            None | Some("probing") => false,
            Some("trie") => true,
            Some(other) => bail!("`{other}` is not a structure; choose probing or trie"),
        };
        let binary = Binary {
            trie,
            bits: self.probability_bits.map(|bits| (bits, self.backoff_bits.unwrap_or(bits))),
            pointer_bits: self.pointer_bits,
            probing_multiplier: self.probing_multiplier,
            has_vocabulary: !self.no_vocabulary,
            sort_bytes: self.memory.or(self.megabytes.map(|count| count.saturating_mul(1 << 20))),
            temp_dir: self.temp_dir,
        };
        let (lower_orders, unknown) = (self.lower_orders, self.unknown);
        let job = jobs::lm::BuildBinary { model: input.clone(), lower_orders, unknown, binary };
        if let Some(out) = out {
            return Ok(job.write(out, progress)?);
        }
        let mut table = format!("{:>10}  arguments\n", "kB");
        for (bytes, arguments) in job.sizes(progress)? {
            table += &format!("{:>10}  {arguments}\n", bytes.div_ceil(1024));
        }
        print(table)
    }
}

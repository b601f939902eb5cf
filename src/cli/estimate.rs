//! `lm estimate`, with the flags of KenLM's `lmplz`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use clap::builder::{BoolishValueParser, OsStringValueParser, TypedValueParser};
use clap::{ArgAction, Args};

use super::options::{MemoryOptions, parse_size};
use crate::ngram::Format;
use crate::{Progress, jobs};

/// Estimate an interpolated modified Kneser-Ney model, as lmplz does
#[derive(Args)]
#[command(
    infer_long_args = true,
    after_help = "\
Examples:
  pronomix lm estimate -o 6 train.txt --out model.bin
  pronomix lm estimate -o 4 --prune 0 0 1 -S 2G < train.txt > model.arpa

As in lmplz, a flag may be shortened to any unambiguous prefix, such as --o. Its flags --vocab_estimate, \
--minimum_block, --sort_block, --block_count and --renumber are accepted and have no effect. \
--intermediate and --collapse_values are refused.

Unlike lmplz, it warns and takes the fallback discounts where they cannot be estimated or one is 0. It \
uses the textbook's counts of counts, which shows only on tiny texts. It ends a last line without a line \
feed in </s>, and writes the lines of an ARPA section in its own order.

The model is the same whatever --memory is. The vocabulary must fit, at about 200 bytes a word, and so \
must 36 bytes for each occurrence of the most frequent word. A bound below 64 MB is not kept exactly."
)]
pub struct Estimate {
    /// Text with one sentence a line [default: standard input]
    #[arg(value_name = "TEXT")]
    files: Vec<PathBuf>,
    /// The same as TEXT
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// The length of the longest n-grams, from 1 to 10 [default: 6]
    #[arg(short, long, alias = "o", value_name = "N")]
    order: Option<usize>,
    /// Where to write the model in pronomix's format
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Where to write it as ARPA [default: standard output, unless --out is given]
    #[arg(long, value_name = "FILE")]
    arpa: Option<PathBuf>,
    /// One threshold for each order, starting with unigrams: n-grams seen at most this many times are
    /// dropped. The last threshold also applies to all higher orders
    #[arg(long, value_name = "N", num_args = 1..)]
    prune: Vec<String>,
    /// The discounts to use where they cannot be estimated from the text [default: 0.5 1 1.5]
    #[arg(long = "discount_fallback", alias = "discount-fallback", value_name = "D", num_args = 0..)]
    discount_fallback: Vec<String>,
    /// Skip <s>, </s> and <unk> in the text, rather than refuse them
    #[arg(long = "skip_symbols", alias = "skip-symbols")]
    #[allow(rustdoc::invalid_html_tags)]
    skip_symbols: bool,
    /// Drop the n-grams with a word that this file lacks
    #[arg(long = "limit_vocab_file", alias = "limit-vocab-file", value_name = "FILE", value_parser = OsStringValueParser::new().map(PathBuf::from))]
    limit_vocab_file: Option<PathBuf>,
    /// With 0, give all the discounted unigram mass to the unknown word, as in SRILM [default: 1]
    #[arg(long = "interpolate_unigrams", alias = "interpolate-unigrams", value_name = "0|1", num_args = 0..=1, default_missing_value = "1", value_parser = BoolishValueParser::new(), hide_possible_values = true, action = ArgAction::Set)]
    interpolate_unigrams: Option<bool>,
    /// Smooth the unigrams as if the vocabulary had at least N words [default: 0]
    #[arg(long = "vocab_pad", alias = "vocab-pad", value_name = "N")]
    vocab_pad: Option<u64>,
    /// Start the ARPA file with comments that name the text and count its tokens
    #[arg(long = "verbose_header", alias = "verbose-header")]
    verbose_header: bool,
    #[command(flatten)]
    memory: MemoryOptions,
    // These flags of lmplz tune its own pipeline, and leave the model as it is.
    #[arg(long = "minimum_block", hide = true, value_parser = parse_size)]
    _minimum_block: Option<usize>,
    #[arg(long = "sort_block", hide = true, value_parser = parse_size)]
    _sort_block: Option<usize>,
    #[arg(long = "block_count", hide = true)]
    _block_count: Option<u64>,
    #[arg(long = "vocab_estimate", hide = true)]
    _vocab_estimate: Option<u64>,
    #[arg(long = "renumber", hide = true)]
    _renumber: bool,
    // These are refused.
    #[arg(long, hide = true)]
    intermediate: Option<PathBuf>,
    #[arg(long = "collapse_values", hide = true)]
    collapse_values: bool,
}

/// A flag with any number of values also swallows the file names after it: this hands them back.
fn leading_numbers<T: FromStr>(
    flag: &str,
    values: &[String],
    files: &mut Vec<PathBuf>,
) -> Result<Vec<T>> {
    let numbers: Vec<T> = values.iter().map_while(|value| value.parse().ok()).collect();
    for value in &values[numbers.len()..] {
        if value != "-" && !Path::new(value).exists() {
            bail!("`{value}` after {flag} is neither one of its numbers nor a file");
        }
        files.push(value.into());
    }
    Ok(numbers)
}

impl Estimate {
    pub fn run(self, progress: Progress) -> Result<()> {
        ensure!(
            self.intermediate.is_none(),
            "pronomix lacks lmplz's --intermediate, whose files only KenLM's `interpolate` reads; write the model with --arpa or --out"
        );
        ensure!(
            !self.collapse_values,
            "pronomix lacks lmplz's --collapse_values; leave it out, and sentences get the same scores"
        );
        let mut texts: Vec<_> = self.files.into_iter().chain(self.text).collect();
        let prune = leading_numbers("--prune", &self.prune, &mut texts)?;
        let discounts =
            leading_numbers("--discount_fallback", &self.discount_fallback, &mut texts)?;
        if texts.is_empty() {
            if std::io::stdin().is_terminal() {
                progress.note("reading text from standard input; end it with Ctrl-D");
            }
            texts.push("-".into());
        }
        let job = jobs::lm::Estimate {
            texts,
            open_text: None,
            arpa: self.arpa.or(self.out.is_none().then(|| "-".into())),
            out: self.out.zip(Some(Format::Pronomix)),
            order: self.order,
            prune,
            discount_fallback: discounts,
            skip_symbols: self.skip_symbols,
            limit_vocab_file: self.limit_vocab_file,
            interpolate_unigrams: self.interpolate_unigrams,
            vocab_pad: self.vocab_pad,
            verbose_header: self.verbose_header,
            memory: self.memory.memory,
            temp_dir: self.memory.temp_dir,
        };
        Ok(job.finish(job.start()?, progress).map(drop)?)
    }
}

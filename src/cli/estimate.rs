//! `lm estimate`, with the flags of KenLM's `lmplz`.

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail, ensure};
use clap::builder::{BoolishValueParser, OsStringValueParser, TypedValueParser};
use clap::{ArgAction, Args};
use pronomix_lm::estimate::{Corpus, Discounts, Settings, Unigrams};
use pronomix_task::{input, output};

use super::options::{MemoryOptions, parse_size};
use crate::Progress;
use crate::ngram::{self, Format};

/// Estimate an interpolated modified Kneser-Ney model, as lmplz does
#[derive(Args)]
#[command(
    infer_long_args = true,
    after_help = "\
Examples:
  pronomix lm estimate -o 6 train.txt --out model.bin
  pronomix lm estimate -o 4 --prune 0 0 1 -S 2G < train.txt > model.arpa

As in lmplz, a flag may be cut to any start that tells it, such as --o. Its flags --vocab_estimate, \
--minimum_block, --sort_block, --block_count and --renumber are taken, and change nothing."
)]
pub struct Estimate {
    /// Text with one sentence a line [default: standard input]
    #[arg(value_name = "TEXT")]
    files: Vec<PathBuf>,
    /// The same as TEXT
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// The length of the longest n-grams, from 1 to 10
    #[arg(short, long, alias = "o", value_name = "N", default_value_t = 6)]
    order: usize,
    /// Where to write the model in pronomix's format
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Where to write it as ARPA [default: standard output, unless --out is given]
    #[arg(long, value_name = "FILE")]
    arpa: Option<PathBuf>,
    /// For each order from 1, drop the n-grams seen this often or less; the last value repeats
    #[arg(long, value_name = "N", num_args = 1..)]
    prune: Vec<String>,
    /// The discounts for an order whose own cannot be estimated; used with or without this flag
    /// [default: 0.5 1 1.5]
    #[arg(long = "discount_fallback", alias = "discount-fallback", value_name = "D", num_args = 0..)]
    discount_fallback: Vec<String>,
    /// Skip <s>, </s> and <unk> in the text, rather than refuse them
    #[arg(long = "skip_symbols", alias = "skip-symbols")]
    #[allow(rustdoc::invalid_html_tags)]
    skip_symbols: bool,
    /// Drop the n-grams with a word that this file lacks
    #[arg(long = "limit_vocab_file", alias = "limit-vocab-file", value_name = "FILE", value_parser = OsStringValueParser::new().map(PathBuf::from))]
    limit_vocab_file: Option<PathBuf>,
    /// With 0, the unknown word gets all that is taken from the unigrams, as in SRILM
    #[arg(long = "interpolate_unigrams", alias = "interpolate-unigrams", value_name = "0|1", num_args = 0..=1, default_value = "1", default_missing_value = "1", value_parser = BoolishValueParser::new(), hide_possible_values = true, action = ArgAction::Set)]
    interpolate_unigrams: bool,
    /// Smooth the unigrams as if there were at least so many words
    #[arg(long = "vocab_pad", alias = "vocab-pad", value_name = "N", default_value_t = 0)]
    vocab_pad: u64,
    /// Start the ARPA file with comments that name the text and count its tokens
    #[arg(long = "verbose_header", alias = "verbose-header")]
    verbose_header: bool,
    #[command(flatten)]
    memory: MemoryOptions,
    #[command(flatten)]
    inert: InertFlags,
}

/// The flags of lmplz that tune its own pipeline and leave the model as it is, and those that
/// pronomix lacks.
#[derive(Args)]
struct InertFlags {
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
    #[arg(long, hide = true)]
    intermediate: Option<PathBuf>,
    #[arg(long = "collapse_values", hide = true)]
    collapse_values: bool,
}

impl InertFlags {
    fn check(&self) -> Result<()> {
        ensure!(
            self.intermediate.is_none(),
            "pronomix lacks lmplz's --intermediate, whose files only KenLM's `interpolate` reads; write the model with --arpa or --out"
        );
        ensure!(
            !self.collapse_values,
            "pronomix lacks lmplz's --collapse_values; leave it out, and sentences get the same scores"
        );
        Ok(())
    }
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
        self.inert.check()?;
        let mut files: Vec<_> = self.files.into_iter().chain(self.text).collect();
        let prune = leading_numbers("--prune", &self.prune, &mut files)?;
        let fallback = match leading_numbers(
            "--discount_fallback",
            &self.discount_fallback,
            &mut files,
        )?[..]
        {
            [] => Discounts::FALLBACK,
            [all] => Discounts([all; 3]),
            [one, more] => Discounts([one, more, more]),
            [one, two, more] => Discounts([one, two, more]),
            _ => bail!(
                "--discount_fallback takes at most three discounts: for counts of 1, 2, and 3 or more"
            ),
        };
        let (memory, spill_folder) = self.memory.resolve()?;
        let mut corpus = Corpus::new(Settings {
            order: self.order,
            prune,
            fallback,
            skip_symbols: self.skip_symbols,
            memory,
            spill_folder,
        })?;
        corpus.smooth_unigrams(match (self.interpolate_unigrams, self.vocab_pad) {
            (true, least) => Unigrams::Interpolated(least),
            (false, 0) => Unigrams::ToUnknown,
            (false, _) => bail!("--vocab_pad needs --interpolate_unigrams 1"),
        });

        output::check_distinct(self.out.as_deref(), self.arpa.as_deref(), "--out and --arpa")?;
        let arpa = self.arpa.as_deref().or(self.out.is_none().then_some(Path::new("-")));
        let outputs = [(self.out.as_deref(), Format::Pronomix), (arpa, Format::Arpa)];
        let outputs: Vec<_> =
            outputs.into_iter().filter_map(|(path, format)| Some((path?, format))).collect();
        if files.is_empty() {
            if std::io::stdin().is_terminal() {
                progress.note("reading text from standard input; end it with Ctrl-D");
            }
            files.push("-".into());
        }
        // lmplz takes an empty name for no list.
        let word_list = self.limit_vocab_file.filter(|path| !path.as_os_str().is_empty());
        for (path, _) in &outputs {
            output::check(path, files.iter().chain(&word_list))?;
        }

        if let Some(path) = &word_list {
            corpus.limit_vocabulary(input::open(path)?, &path.display().to_string())?;
        }
        let names: Vec<_> = files.iter().map(|path| path.display().to_string()).collect();
        for (path, name) in files.iter().zip(&names) {
            corpus.read(input::open(path)?, name)?;
        }
        let header = format!(
            "# Input file: {}\n# Token count: {}\n# Smoothing: Modified Kneser-Ney\n",
            names.join(" ").replace(char::is_control, " "),
            corpus.token_count()
        );
        let trie = ngram::estimate(corpus, &progress)?;
        Ok(output::write_each(&outputs, |out, &format| {
            if self.verbose_header && format == Format::Arpa {
                out.write_all(header.as_bytes())
                    .map_err(pronomix_task::Error::writing(out.path()))?;
            }
            ngram::write(&trie, format, out)
        })?)
    }
}

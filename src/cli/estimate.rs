//! `lm estimate`, with the flags of KenLM's `lmplz`.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail};
use clap::Args;
use pronomix_lm::estimate::{Corpus, Discounts, Settings};
use pronomix_task::{input, output};

use super::options::MemoryOptions;
use crate::Progress;
use crate::ngram::{self, Format};

/// Estimate an interpolated modified Kneser-Ney model, as lmplz does
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix lm estimate -o 6 train.txt --out model.bin
  pronomix lm estimate -o 4 --prune 0 0 1 -S 2G < train.txt > model.arpa")]
pub struct Estimate {
    /// Text with one sentence a line [default: standard input]
    #[arg(value_name = "TEXT")]
    files: Vec<PathBuf>,
    /// The same as TEXT
    #[arg(long, value_name = "FILE")]
    text: Option<PathBuf>,
    /// The length of the longest n-grams, from 1 to 10
    #[arg(short, long, value_name = "N", default_value_t = 6)]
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
    #[command(flatten)]
    memory: MemoryOptions,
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

        output::check_distinct(self.out.as_deref(), self.arpa.as_deref(), "--out and --arpa")?;
        let arpa = self.arpa.as_deref().or(self.out.is_none().then_some(Path::new("-")));
        let outputs = [(self.out.as_deref(), Format::Pronomix), (arpa, Format::Arpa)];
        let outputs: Vec<_> =
            outputs.into_iter().filter_map(|(path, format)| Some((path?, format))).collect();
        for (path, _) in &outputs {
            output::check(path, &files)?;
        }

        if files.is_empty() {
            if std::io::stdin().is_terminal() {
                progress.note("reading text from standard input; end it with Ctrl-D");
            }
            files.push("-".into());
        }
        for path in &files {
            corpus.read(input::open(path)?, &path.display().to_string())?;
        }
        Ok(ngram::save(&ngram::estimate(corpus, &progress)?, &outputs)?)
    }
}

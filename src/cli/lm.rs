//! `lm query` and `lm convert`, beside `lm estimate` and `lm build-binary`.

use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use pronomix_lm::query::{Detail, Options};

use super::build_binary::BuildBinary;
use super::estimate::Estimate;
use crate::ngram::{Format, LoadMethod};
use crate::{Progress, jobs};

#[derive(Subcommand)]
pub enum Lm {
    Estimate(Estimate),
    Query(Query),
    Convert(Convert),
    BuildBinary(BuildBinary),
}

impl Lm {
    pub fn run(self, progress: Progress) -> Result<()> {
        match self {
            Self::Estimate(command) => command.run(progress),
            Self::Query(command) => command.run(progress),
            Self::Convert(Convert { input, out, to }) => {
                Ok(jobs::lm::convert(&input, &out, to, progress)?)
            }
            Self::BuildBinary(command) => command.run(progress),
        }
    }
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Level {
    /// Each word's id, matched order and log10 probability, before its sentence's total
    Word,
    /// Each sentence's log10 probability and unknown words
    Sentence,
    /// The perplexity, and the counts of unknown words and tokens
    Summary,
    /// Only the summary
    #[value(name = "0")]
    UpToSummary,
    /// Only sentences and the summary
    #[value(name = "1")]
    UpToSentences,
    /// All three
    #[value(name = "2")]
    UpToWords,
}

impl Level {
    /// What is shown after one more `-v`.
    fn apply(mut shown: Vec<Self>, level: &Self) -> Vec<Self> {
        match level {
            Self::UpToSummary => shown = vec![Self::Summary],
            Self::UpToSentences => shown = vec![Self::Summary, Self::Sentence],
            Self::UpToWords => shown = vec![Self::Summary, Self::Sentence, Self::Word],
            other => shown.push(*other),
        }
        shown
    }
}

/// Score text with a model, as KenLM's query does
#[derive(Args)]
#[command(
    args_override_self = true,
    after_help = "\
Examples:
  pronomix lm query model.bin test.txt -v summary
  pronomix lm query model.arpa.gz -v sentence < test.txt

The ids are the model's own. Unlike in KenLM, a sentence's words always end in its total and a line feed."
)]
pub struct Query {
    /// Our model, an ARPA file or a KenLM binary
    model: PathBuf,
    /// Text with one sentence a line
    #[arg(default_value = "-")]
    text: PathBuf,
    /// What to print; may be repeated [default: all]
    #[arg(short = 'v', long = "show", value_name = "LEVEL")]
    levels: Vec<Level>,
    /// Do not add the start and end symbols to each line
    #[arg(short = 'n', long)]
    no_sentence_marks: bool,
    /// Answer each line at once; pronomix always does
    #[arg(short = 'b')]
    _unbuffered: bool,
    /// How to load a binary: lazy and populate map the file, the others copy it [default: populate]
    #[arg(short = 'l', value_name = "METHOD", value_parser = ["lazy", "populate", "read", "parallel"])]
    load: Option<String>,
}

impl Query {
    fn run(self, progress: Progress) -> Result<()> {
        let levels = self.levels.iter().fold(Vec::new(), Level::apply);
        let shows = |level| levels.is_empty() || levels.contains(&level);
        let detail = match (shows(Level::Word), shows(Level::Sentence)) {
            (true, _) => Detail::Words,
            (false, true) => Detail::Sentences,
            (false, false) => Detail::Summary,
        };
        let options = Options { detail, sentence_marks: !self.no_sentence_marks };
        let method = match self.load.as_deref() {
            Some("lazy") => LoadMethod::Lazy,
            Some("read" | "parallel") => LoadMethod::Read,
            _ => LoadMethod::default(),
        };
        let summary = jobs::lm::query(&self.model, method, &self.text, options, progress)?;
        if summary.tokens > 0 && shows(Level::Summary) {
            super::common::print(summary)?;
        }
        Ok(())
    }
}

/// Convert a model between our format, ARPA and KenLM's binaries
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix lm convert model.arpa.gz model.bin
  pronomix lm convert model.bin model.trie.kenlm

Unless --to is given, the format follows from OUT's extension: .arpa[.gz] is ARPA; .kenlm, .klm, .binary, \
.probing and .trie are KenLM's; any other is pronomix's.

KenLM's hash tables cannot be listed, so converting from them takes time in the square of the vocabulary.

An ARPA file may have text before \\data\\, spaces for tabs, empty orders, and n-grams whose suffix or context \
was pruned. It is read into memory whole. With a warning, a missing <unk>, <s> or </s> gets -100, a positive \
log probability becomes 0, and of a repeated n-gram the first counts. <UNK> is <unk>, as in KenLM. IRSTLM's \
formats and SRILM's binaries are refused.")]
pub struct Convert {
    /// A model in any of the formats
    #[arg(value_name = "IN")]
    input: PathBuf,
    /// The file to write
    out: PathBuf,
    /// The format to write
    #[arg(long, value_name = "FORMAT")]
    to: Option<Format>,
}

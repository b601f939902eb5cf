//! `lm query` and `lm convert`, beside `lm estimate` and `lm build-binary`.

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{Args, Subcommand, ValueEnum};
use pronomix_lm::query::{self, Detail, Options};
use pronomix_task::input;
use pronomix_task::output::{self, Output};

use super::build_binary::BuildBinary;
use super::estimate::Estimate;
use crate::ngram::{self, Format};
use crate::{Error, Progress, systems};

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
            Self::Convert(command) => command.run(progress),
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
    /// What is shown once this flag has followed those that chose `shown`.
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
  pronomix lm query model.arpa.gz -v sentence < test.txt"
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
    /// Do not put each line between the sentence marks
    #[arg(short = 'n', long)]
    no_sentence_marks: bool,
    /// Answer each line at once, as is always done
    #[arg(short = 'b')]
    _unbuffered: bool,
    /// How KenLM would load the model; changes nothing
    #[arg(short = 'l', value_name = "METHOD", value_parser = ["lazy", "populate", "read", "parallel"])]
    _load: Option<String>,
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
        output::check_exactly(Path::new("-"), [&self.model, &self.text])?;
        let model = ngram::load(&crate::store::ngram_file(&self.model)?, &progress)?;
        let (text, name) = (input::open(&self.text)?, self.text.display().to_string());
        let mut out = Output::create(Path::new("-"))?;
        let options = Options { detail, sentence_marks: !self.no_sentence_marks };
        let summary = query::score_text(&*model, text, &name, options, &mut out)
            .map_err(Error::writing(Path::new("-")))?;
        out.finish()?;
        match summary.tokens {
            0 => progress.warn(format!("{name}: there is no text to score")),
            _ if shows(Level::Summary) => super::common::print(summary)?,
            _ => {}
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

Unless --to is given, OUT's name tells the format: .arpa[.gz] is ARPA; .kenlm, .klm, .binary, \
.probing and .trie are KenLM's; any other is pronomix's.")]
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

impl Convert {
    fn run(self, progress: Progress) -> Result<()> {
        output::check(&self.out, systems::files(&self.input).iter().chain([&self.input]))?;
        let format = self.to.unwrap_or_else(|| Format::from_name(&self.out));
        let trie = ngram::read(&crate::store::ngram_file(&self.input)?, &progress)?;
        ngram::save(&trie, &[(&self.out, format)])?;
        if let Some(format) = format.to_possible_value() {
            let count: usize = trie.counts().iter().sum();
            progress.note(format!(
                "wrote {count} n-grams to {} in the format {}",
                self.out.display(),
                format.get_name()
            ));
        }
        Ok(())
    }
}

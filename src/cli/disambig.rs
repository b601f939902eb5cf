//! `disambig`, with SRILM's single-dash flags.

use std::ffi::OsString;
use std::num::{NonZeroU16, NonZeroUsize};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use pronomix_lm::WordId;
use pronomix_lm::disambig::{Decoder, Map, Options, Report};
use pronomix_task::input;
use pronomix_task::output::{self, Output};

use crate::{Error, Progress, ngram};

const HELP: &str = "\
Recover hidden words from a map and an n-gram model, as SRILM's disambig does

Usage: pronomix disambig -lm MODEL (-map FILE -text FILE | -text-map FILE) [FLAGS]

  -lm MODEL       Our model, an ARPA file or a KenLM binary
  -map FILE       Lines of: observed hidden1 [weight1] hidden2 [weight2] ...
  -text FILE      Text with one sentence a line
  -text-map FILE  One token a line with its own alternatives; </s> ends a sentence
  -order N        The longest n-grams to use [default: 2]
  -keep-unk       Print a word that the map lacks as it was, not as <unk>
  -no-eos         Do not end each line with </s>
  -fb             Sum over all paths rather than take the best
  -posteriors     Print each alternative's probability; exact only with -fb
  -nbest N        Print the N best paths with their scores
  -totals         Print each sentence's log10 score
  -scale          Divide the map's weights by the unigram probabilities
  -logmap         The map's weights are log10, and so are the posteriors
  -lmw X          The weight of the model [default: 1]
  -mapw X         The weight of the map [default: 1]
  -encoding NAME  Read words that are not UTF-8 in this encoding, unless the model knows them
  -threads N      The most threads to use [default: one for each core]

Example:
  pronomix disambig -lm model.arpa -map gaps.map -text test.txt -order 6 -keep-unk -posteriors
";

/// Recover hidden words from a map and an n-gram model, as SRILM's disambig does
#[derive(Args)]
#[command(override_help = HELP)]
pub struct Disambig {
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

#[derive(Default)]
struct Flags {
    lm: Option<PathBuf>,
    map: Option<PathBuf>,
    text: Option<PathBuf>,
    text_map: Option<PathBuf>,
    order: Option<NonZeroUsize>,
    threads: Option<NonZeroU16>,
    wants_help: bool,
    options: Options,
}

fn number<T: FromStr>(flag: &str, value: OsString, what: &str) -> Result<T> {
    value
        .to_str()
        .and_then(|text| text.parse().ok())
        .with_context(|| format!("{flag} takes {what}, not `{}`", value.display()))
}

fn weight(flag: &str, value: OsString) -> Result<f64> {
    let weight: f64 = number(flag, value, "a number")?;
    ensure!(weight.abs() <= 1e6, "{flag} takes a number from -1000000 to 1000000");
    Ok(weight)
}

impl Flags {
    fn parse(arguments: Vec<OsString>) -> Result<Self> {
        const COUNT: &str = "a whole number above 0";
        let mut flags = Self { wants_help: arguments.is_empty(), ..Self::default() };
        let (mut posteriors, mut totals, mut best_paths) = (false, false, NonZeroUsize::MIN);
        let mut arguments = arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let flag = argument.to_string_lossy();
            let mut value = || arguments.next().with_context(|| format!("{flag} needs a value"));
            match flag.strip_prefix("--").or(flag.strip_prefix('-')).unwrap_or_default() {
                "lm" => flags.lm = Some(value()?.into()),
                "map" => flags.map = Some(value()?.into()),
                "text" => flags.text = Some(value()?.into()),
                "text-map" => flags.text_map = Some(value()?.into()),
                "encoding" => input::fall_back_to(&value()?.to_string_lossy())?,
                "order" => flags.order = Some(number(&flag, value()?, COUNT)?),
                "nbest" => best_paths = number(&flag, value()?, COUNT)?,
                "threads" => flags.threads = Some(number(&flag, value()?, COUNT)?),
                "lmw" => flags.options.scoring.lm_weight = weight(&flag, value()?)?,
                "mapw" => flags.options.map_weight = weight(&flag, value()?)?,
                "keep-unk" => flags.options.keep_unknown = true,
                "no-eos" => flags.options.add_end = false,
                "fb" => flags.options.forward_backward = true,
                "scale" => flags.options.scale = true,
                "logmap" => flags.options.log_map = true,
                "posteriors" => posteriors = true,
                "totals" => totals = true,
                "help" | "h" => flags.wants_help = true,
                _ => bail!(
                    "disambig does not support `{flag}`; `pronomix disambig -help` lists what it does"
                ),
            }
        }
        flags.options.report = match (posteriors, totals, best_paths.get()) {
            (false, false, 1) => Report::Best,
            (true, false, 1) => Report::Posteriors,
            (false, true, 1) => Report::Totals,
            (false, false, count) if !flags.options.forward_backward => Report::NBest(count),
            _ => bail!("give only one of -posteriors, -totals and -nbest, and -nbest without -fb"),
        };
        if let Some(order) = flags.order {
            flags.options.scoring.order = order.get();
        }
        Ok(flags)
    }
}

impl Disambig {
    pub fn run(self, progress: Progress) -> Result<()> {
        let flags = Flags::parse(self.arguments)?;
        if flags.wants_help {
            return super::common::print(HELP);
        }
        flags.threads.map(super::common::use_threads).transpose()?;
        let lm = flags.lm.context("there is no model; give -lm")?;
        ensure!(
            flags.text.is_some() || flags.text_map.is_some(),
            "there is nothing to decode; give -text or -text-map"
        );
        ensure!(flags.text.is_none() || flags.map.is_some(), "-text needs -map");
        let name = |path: &Path| path.display().to_string();
        output::check_exactly(
            Path::new("-"),
            [&flags.map, &flags.text, &flags.text_map].into_iter().flatten().chain([&lm]),
        )?;
        let model = ngram::load(&crate::store::ngram_file(&lm)?, &progress)?;
        // A word that the model knows stays as it is, as in SRILM.
        let is_known = |word: &[u8]| model.word(word) != WordId::UNKNOWN;
        let open = |path: &Path| anyhow::Ok(input::composing(input::open(path)?, is_known));
        let read_map =
            |path: &Path| anyhow::Ok(Map::read(open(path)?, &name(path), flags.options.log_map)?);
        let map = flags.map.as_deref().map(read_map).transpose()?;
        map.iter().filter_map(Map::warning).for_each(|warning| progress.warn(warning));
        if flags.order.is_none() && model.order() > flags.options.scoring.order {
            progress.warn(format!("the model has order {0}, but -order defaults to 2 as in SRILM; pass -order {0} to use all of it", model.order()));
        }
        let decoder = Decoder { model: &*model, options: flags.options };
        let standard = Path::new("-");
        let mut out = Output::create(standard)?;
        if let Some((text, map)) = flags.text.zip(map) {
            let skipped = decoder
                .text(&map, open(&text)?, &name(&text), &mut out)
                .map_err(Error::writing(standard))?;
            if skipped > 0 {
                progress.warn(format!("{}: like SRILM, skipped blank and ## lines ({skipped} in all), so the output is not line-parallel", name(&text)));
            }
        }
        if let Some(text) = flags.text_map {
            decoder
                .text_map(open(&text)?, &name(&text), &mut out)
                .map_err(Error::writing(standard))?;
        }
        Ok(out.finish()?)
    }
}

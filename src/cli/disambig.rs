//! `disambig`, with SRILM's single-dash flags.

use std::ffi::OsString;
use std::num::{NonZeroU16, NonZeroUsize};
use std::str::FromStr;

use anyhow::{Context as _, Result, bail, ensure};
use clap::Args;
use pronomix_lm::disambig::Report;
use pronomix_task::input;

use crate::{Progress, jobs};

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

As in SRILM:
  -order is 2 whatever the model's order; pronomix warns.
  -posteriors without -fb sums best forward and backward scores, which is exact only with one
    ambiguous token. The sum is over states, and an n-gram is a state only if it has a back-off
    weight or begins a longer n-gram.
  A hidden word that the model lacks costs -100.
  A second map line for a word replaces the first.
  Neither the model nor -mapw weights the first token.
  Blank lines and lines that start with ## are skipped; pronomix warns.

Alternatives are printed in the map's order. Decomposed accents are composed, unless the model
knows the word as it is.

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

impl Disambig {
    pub fn run(self, progress: Progress) -> Result<()> {
        const COUNT: &str = "a whole number above 0";
        let (mut job, mut threads) = (jobs::lm::Disambig::default(), None::<NonZeroU16>);
        let (mut posteriors, mut totals, mut best_paths) = (false, false, NonZeroUsize::MIN);
        let (mut wants_help, options) = (self.arguments.is_empty(), &mut job.options);
        let mut arguments = self.arguments.into_iter();
        while let Some(argument) = arguments.next() {
            let flag = argument.to_string_lossy();
            let mut value = || arguments.next().with_context(|| format!("{flag} needs a value"));
            match flag.strip_prefix("--").or(flag.strip_prefix('-')).unwrap_or_default() {
                "lm" => job.lm = Some(value()?.into()),
                "map" => job.map = Some(value()?.into()),
                "text" => job.text = Some(value()?.into()),
                "text-map" => job.text_map = Some(value()?.into()),
                "encoding" => input::fall_back_to(&value()?.to_string_lossy())?,
                "order" => job.order = Some(NonZeroUsize::get(number(&flag, value()?, COUNT)?)),
                "nbest" => best_paths = number(&flag, value()?, COUNT)?,
                "threads" => threads = Some(number(&flag, value()?, COUNT)?),
                "lmw" => options.scoring.lm_weight = weight(&flag, value()?)?,
                "mapw" => options.map_weight = weight(&flag, value()?)?,
                "keep-unk" => options.keep_unknown = true,
                "no-eos" => options.add_end = false,
                "fb" => options.forward_backward = true,
                "scale" => options.scale = true,
                "logmap" => options.log_map = true,
                "posteriors" => posteriors = true,
                "totals" => totals = true,
                "help" | "h" => wants_help = true,
                _ => bail!(
                    "disambig does not support `{flag}`; `pronomix disambig -help` lists what it does"
                ),
            }
        }
        options.report = match (posteriors, totals, best_paths.get()) {
            (false, false, 1) => Report::Best,
            (true, false, 1) => Report::Posteriors,
            (false, true, 1) => Report::Totals,
            (false, false, count) if !options.forward_backward => Report::NBest(count),
            _ => bail!("give only one of -posteriors, -totals and -nbest, and -nbest without -fb"),
        };
        if wants_help {
            return super::common::print(HELP);
        }
        threads.map(super::common::use_threads).transpose()?;
        Ok(job.execute(progress)?)
    }
}

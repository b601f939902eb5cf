//! The command line: one module for each command.

mod audit;
mod build_binary;
#[cfg(feature = "networks")]
mod cache;
mod check;
mod combine;
mod common;
mod compare;
mod disambig;
mod ensemble;
mod estimate;
mod extract;
mod lm;
mod manual;
mod options;
mod predict;
mod prune;
mod rewrite;
mod run;
mod score;
mod score_mt;
mod systems;
mod tables;
mod text;
mod train;
mod tune;

use std::ffi::OsString;
use std::io::Write;
use std::num::NonZeroU16;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::Progress;
use crate::translations::Parser as TextParser;

/// Cross-lingual pronoun prediction, as in the WMT16 shared task
#[derive(Parser)]
#[command(
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  pronomix demo
  pronomix run --pair en-fr --data wmt16 --out exp
  pronomix predict --model exp talk.en-fr.data --out predictions.txt
  pronomix score-mt --source doc.en --reference ref.fr a.fr b.fr

Results go to standard output and progress to standard error. A file may be compressed, and `-` is \
standard input or output. Each command has its own --help."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The most threads to use [default and limit: one for each core]
    #[arg(long, global = true, value_name = "N", help_heading = "Global options")]
    threads: Option<NonZeroU16>,
    /// Print no progress, only warnings and errors
    #[arg(long, short, global = true, help_heading = "Global options")]
    quiet: bool,
    /// Read lines that are not UTF-8 in this encoding, such as latin1
    #[arg(long, global = true, value_name = "NAME", help_heading = "Global options")]
    encoding: Option<String>,
    /// Let a stored system of the kind `command` run its shell commands
    #[arg(long, global = true, help_heading = "Global options")]
    allow_commands: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(run::Demo),
    Run(run::Run),
    /// Train one system
    #[command(subcommand)]
    Train(train::Train),
    Predict(predict::Predict),
    Prune(prune::Prune),
    Tune(tune::Tune),
    Combine(combine::Combine),
    Ensemble(ensemble::Ensemble),
    Score(score::Score),
    Compare(compare::Compare),
    ScoreMt(score_mt::ScoreMt),
    Audit(audit::Audit),
    Rewrite(rewrite::Rewrite),
    /// Estimate, query and convert n-gram models, as KenLM's tools do
    #[command(subcommand)]
    Lm(lm::Lm),
    Disambig(disambig::Disambig),
    Extract(extract::Extract),
    Check(check::Check),
    #[cfg(feature = "networks")]
    Cache(cache::Cache),
    Completions(manual::Completions),
    Man(manual::Man),
}

/// Runs a command line, reports any error, and returns the exit status. Plain text needs a `parser`.
pub fn main(arguments: impl IntoIterator<Item = OsString>, parser: Option<&dyn TextParser>) -> u8 {
    match Cli::parse_from(arguments).run(parser) {
        Err(error) if !pronomix_task::output::is_closed_pipe(error.as_ref()) => {
            let _ = writeln!(std::io::stderr(), "error: {error:#}");
            2
        }
        _ => 0,
    }
}

impl Cli {
    fn run(self, parser: Option<&dyn TextParser>) -> Result<()> {
        if let Some(threads) = self.threads {
            common::use_threads(threads)?;
        }
        self.encoding.as_deref().map(pronomix_task::input::fall_back_to).transpose()?;
        let progress = Progress::standard_error(self.quiet);
        crate::systems::allowing_commands(self.allow_commands, || match self.command {
            Command::Demo(command) => command.run(progress),
            Command::Run(command) => command.run(progress),
            Command::Train(command) => command.run(progress),
            Command::Predict(command) => command.run(progress),
            Command::Prune(command) => command.run(),
            Command::Tune(command) => command.run(progress),
            Command::Combine(command) => command.run(progress),
            Command::Ensemble(command) => command.run(progress),
            Command::Score(command) => command.run(progress),
            Command::Compare(command) => command.run(progress),
            Command::ScoreMt(command) => command.run(progress),
            Command::Audit(command) => command.run(parser, progress),
            Command::Rewrite(command) => command.run(),
            Command::Lm(command) => command.run(progress),
            Command::Disambig(command) => command.run(progress),
            Command::Extract(command) => command.run(parser, progress),
            Command::Check(command) => command.run(),
            #[cfg(feature = "networks")]
            Command::Cache(command) => command.run(),
            Command::Completions(command) => command.run(Self::command()),
            Command::Man(command) => command.run(Self::command()),
        })
    }
}

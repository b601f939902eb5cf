//! `train`, with one subcommand for each kind of system and one flag for each of its settings.

use std::path::PathBuf;

use anyhow::Result;
use clap::error::ErrorKind;
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches, Subcommand};
use pronomix_task::Setting;
use toml::{Table, Value};

use super::options::{
    DeviceOption, DocumentOption, MemoryOptions, NetworkOptions, PairOption, toml_value,
};
use crate::Progress;
use crate::jobs::{self, Input};
use crate::systems::{Config, Family};

#[derive(Args)]
struct Common {
    #[command(flatten)]
    pair: PairOption,
    /// The task files to learn from
    #[arg(long, value_name = "FILE", num_args = 1..)]
    train: Vec<Input>,
    /// The task file on which a network's weights or the baseline's NONE penalty are chosen
    #[arg(long, value_name = "FILE")]
    dev: Option<Input>,
    #[command(flatten)]
    documents: DocumentOption,
    /// Pass over the bad lines of the files to learn from, and count them
    #[arg(long)]
    skip_bad_lines: bool,
    /// The folder for the trained system
    #[arg(long, value_name = "MODEL")]
    out: PathBuf,
    /// A TOML file of settings, such as `order = 4` or `epochs = 5`; flags override it
    #[arg(long, alias = "config", value_name = "FILE")]
    settings: Option<PathBuf>,
}

#[derive(Args)]
struct NgramFlags {
    /// More target lemmas to learn from, as plain text with one sentence a line
    #[arg(long, value_name = "FILE", num_args = 1..)]
    text: Vec<PathBuf>,
    /// Use this n-gram model (ours, ARPA or a KenLM binary) instead of estimating one
    #[arg(long, value_name = "FILE")]
    lm: Option<PathBuf>,
    #[command(flatten)]
    memory: MemoryOptions,
}

#[derive(Args)]
struct NetworkFlags {
    /// Continue from this trained network, on in-domain files for instance. Its sizes and words
    /// stay, and its settings become the defaults
    #[arg(long, value_name = "MODEL")]
    init: Option<PathBuf>,
    #[command(flatten)]
    options: NetworkOptions,
}

enum FamilyFlags {
    Ngram(NgramFlags),
    Network(NetworkFlags),
    Other,
}

pub struct Train {
    kind: &'static str,
    common: Common,
    family: FamilyFlags,
    changes: Table,
}

impl Train {
    pub fn run(self, progress: Progress) -> Result<()> {
        let Common { pair, train, dev, documents, skip_bad_lines, out, settings } = self.common;
        let mut job = jobs::Train {
            kind: self.kind.to_owned(),
            pair: pair.pair,
            side_files: documents.into(),
            settings_file: settings,
            settings: self.changes,
            ..jobs::Train { train, dev, skip_bad_lines, out, ..jobs::Train::default() }
        };
        let mut context = DeviceOption::default().context(progress);
        match self.family {
            FamilyFlags::Ngram(flags) => {
                (job.text, job.lm, context) = (flags.text, flags.lm, flags.memory.apply(context)?)
            }
            FamilyFlags::Network(flags) => {
                (job.init, context) = (flags.init, flags.options.context(progress))
            }
            FamilyFlags::Other => {}
        }
        progress.note(format!("the system is in {}", job.execute(&context)?.folder.display()));
        Ok(())
    }
}

fn flag(setting: Setting) -> Arg {
    let flag = Arg::new(setting.name)
        .long(setting.name.replace('_', "-"))
        .help_heading("Settings")
        .allow_negative_numbers(true);
    let default = setting.value.as_str().map_or_else(|| setting.value.to_string(), str::to_owned);
    let flag = flag.help(format!("{} [default: {default}]", setting.help));
    match setting.value {
        Value::Boolean(_) => {
            flag.value_name("true|false").num_args(0..=1).default_missing_value("true")
        }
        Value::Array(_) => flag.value_name("N").num_args(1..),
        Value::String(_) if setting.name == "encoder" => flag.value_name("NAME|DIR"),
        Value::String(_) => flag.value_name("CHOICE"),
        _ => flag.value_name("N"),
    }
}

impl Subcommand for Train {
    fn augment_subcommands(command: Command) -> Command {
        command.subcommands(Config::all().iter().map(|config| {
            let (kind, more) = (config.name(), config.example());
            let command = Common::augment_args(Command::new(kind));
            let command = match config.family() {
                Family::Ngram { .. } => NgramFlags::augment_args(command),
                Family::Network => NetworkFlags::augment_args(command),
                Family::Other => command,
            };
            let examples = format!(
                "Examples:\n  pronomix train {kind} --train ted.en-fr.data.gz --dev dev.en-fr.data.gz --out {kind}\n  pronomix train {kind} {more} --out {kind}"
            );
            command.about(config.summary()).after_help(examples).args(config.settings().into_iter().map(flag))
        }))
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        Config::named(name).is_ok()
    }
}

impl FromArgMatches for Train {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let chosen = matches
            .subcommand()
            .and_then(|(name, matches)| Some((Config::named(name).ok()?, matches)));
        let (defaults, matches) =
            chosen.ok_or_else(|| clap::Error::new(ErrorKind::MissingSubcommand))?;
        let change = |setting: Setting| {
            // A folder may well be called 2016.
            let parse = |text: &String| {
                if setting.value.is_str() { text.as_str().into() } else { toml_value(text) }
            };
            let mut values = matches.get_many::<String>(setting.name)?.map(parse);
            let value = if setting.value.is_array() {
                Value::Array(values.collect())
            } else {
                values.next()?
            };
            Some((setting.name.to_owned(), value))
        };
        let family = match defaults.family() {
            Family::Ngram { .. } => FamilyFlags::Ngram(NgramFlags::from_arg_matches(matches)?),
            Family::Network => FamilyFlags::Network(NetworkFlags::from_arg_matches(matches)?),
            Family::Other => FamilyFlags::Other,
        };
        let changes = defaults.settings().into_iter().filter_map(change).collect();
        Ok(Self {
            kind: defaults.name(),
            common: Common::from_arg_matches(matches)?,
            family,
            changes,
        })
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|new| *self = new)
    }
}

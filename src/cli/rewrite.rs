//! `rewrite`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::PairOption;
use crate::jobs::{self, Input};
use crate::systems::rewrite::Form;

/// Print the source-aware token stream of task files
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix rewrite ted.en-fr.data.gz          # It REPLACE_ils avoir ce leurre .
  pronomix rewrite --test dev.en-fr.data.gz   # It REPLACE avoir ce leurre .")]
pub struct Rewrite {
    /// The task files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<Input>,
    /// Leave the classes out of the gaps
    #[arg(long)]
    test: bool,
    #[command(flatten)]
    pair: PairOption,
    /// Where to write the stream
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
}

impl Rewrite {
    pub fn run(self) -> Result<()> {
        let form = if self.test { Form::Test } else { Form::Training };
        Ok(jobs::rewrite(&self.files, self.pair.pair.as_deref(), form, &self.out)?)
    }
}

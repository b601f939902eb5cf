//! `rewrite`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::TaskFile;
use pronomix_task::output::{self, Output};

use super::options::PairOption;
use crate::systems::rewrite::{self, Form};

/// Print the source-aware token stream of task files
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix rewrite ted.en-fr.data.gz          # It REPLACE_ils avoir ce leurre .
  pronomix rewrite --test dev.en-fr.data.gz   # It REPLACE avoir ce leurre .")]
pub struct Rewrite {
    /// The task files
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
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
        output::check(&self.out, self.files.iter().chain(self.pair.path()))?;
        let pair = self.pair.find(&self.files)?;
        let form = if self.test { Form::Test } else { Form::Training };
        let mut out = Output::create(&self.out)?;
        for path in &self.files {
            rewrite::write(&TaskFile::with_ids(path, None)?, pair.as_ref(), form, &mut out)?;
        }
        Ok(out.finish()?)
    }
}

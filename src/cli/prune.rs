//! `prune`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::common::print;
use crate::jobs;

/// Remove the systems, checkpoints and runs that are kept from earlier runs, and list them
#[derive(Args)]
#[command(after_help = "Examples:\n  pronomix prune exp --dry-run\n  pronomix prune exp

A run keeps a system that its recipe has dropped in models/, and one that was replaced as models/NAME.1. \
Training keeps a checkpoint of other data or settings as OUT.checkpoint.FINGERPRINT. A later command that \
asks for one of these uses it again. Your own files are never removed, and of a link only the link is.")]
pub struct Prune {
    /// What --out named: a run folder, a study's, or a system's
    folder: PathBuf,
    /// Only list them
    #[arg(long)]
    dry_run: bool,
}

impl Prune {
    pub fn run(self) -> Result<()> {
        let paths = jobs::prune(&self.folder, self.dry_run)?;
        print(paths.iter().map(|path| format!("{}\n", path.display())).collect::<String>())
    }
}

//! The flags that give `compare` and `tune` their gold file.

use std::path::PathBuf;

use clap::Args;

use super::options::PairOption;
use crate::jobs::{Named, Scored};

#[derive(Args)]
pub struct GoldOptions {
    #[command(flatten)]
    pair: PairOption,
    /// The task file with the gold classes [default: the run folder's]
    #[arg(long, value_name = "FILE")]
    gold: Option<PathBuf>,
    /// Its document ids [default: found beside it by name]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
    /// The folder that holds a run's dev and test files, if they have moved
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

impl GoldOptions {
    pub fn with(self, systems: &[PathBuf]) -> Scored {
        let Self { pair: PairOption { pair }, gold, doc_ids, data } = self;
        Scored {
            systems: Named::from_arguments(systems),
            gold: gold.map(Into::into),
            doc_ids,
            pair,
            data,
        }
    }
}

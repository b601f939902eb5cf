//! The flags that name the language pair and open task files.

use std::path::PathBuf;

use clap::Args;

use crate::jobs::SideFiles;

#[derive(Args)]
pub struct PairOption {
    /// en-fr, en-de, fr-en, de-en, es-en, en-fr-2015 or a pair's TOML file [default: told by the file names]
    #[arg(long, value_name = "PAIR")]
    pub pair: Option<PathBuf>,
}

#[derive(Args)]
pub struct DocumentOption {
    /// Document ids, one file for each task file in the order of the flags above [default: found
    /// beside each by name]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    doc_ids: Vec<PathBuf>,
    /// The source sides' parses in CoNLL-U, in the same order [default: found beside each by name]
    #[arg(long, value_name = "FILE", num_args = 1..)]
    parses: Vec<PathBuf>,
}

impl From<DocumentOption> for SideFiles {
    fn from(DocumentOption { doc_ids, parses }: DocumentOption) -> Self {
        Self { doc_ids, parses }
    }
}

//! `extract`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::extract::Corpus;
use pronomix_task::ids_beside;
use pronomix_task::input::Lines;
use pronomix_task::output::{self, Output};

use super::common::counted;
use super::options::PairOption;
use crate::Progress;

/// Make a task file and its document ids from parsed and aligned parallel text
#[derive(Args)]
#[command(after_help = "\
Example:
  pronomix extract --pair en-fr --source talks.en.conllu --target talks.fr.conllu \\
      --alignment talks.align --out talks.en-fr.data")]
pub struct Extract {
    #[command(flatten)]
    pair: PairOption,
    /// The source sentences, with dependency labels
    #[arg(long, value_name = "CONLLU")]
    source: PathBuf,
    /// The target sentences, with lemmas and universal tags
    #[arg(long, value_name = "CONLLU")]
    target: PathBuf,
    /// For each sentence pair, a line of source-target links between words counted from 0
    #[arg(long, value_name = "FILE")]
    alignment: PathBuf,
    /// The task file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Where to write the document ids [default: beside --out, where the other commands find them]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
}

impl Extract {
    pub fn run(self, progress: Progress) -> Result<()> {
        let pair = self.pair.require([&self.out, &self.alignment])?;
        let ids_path = self
            .doc_ids
            .or_else(|| ids_beside(&self.out).filter(|_| !output::is_stream(&self.out)));
        let inputs = [&self.source, &self.target, &self.alignment];
        for path in ids_path.iter().chain([&self.out]) {
            output::check_exactly(path, inputs.into_iter().chain(self.pair.path()))?;
        }
        output::check_distinct(Some(&self.out), ids_path.as_deref(), "--out and --doc-ids")?;
        let [source, target, alignment] = inputs.map(|path| Lines::open(path));
        let corpus = Corpus { source: source?, target: target?, alignment: alignment? };
        let mut task = Output::create(&self.out)?;
        let mut ids = ids_path.as_deref().map(Output::create).transpose()?;
        let (extracted, warnings) = corpus.extract_with_warnings(&pair, &mut task, ids.as_mut())?;
        output::finish_all(ids.into_iter().chain([task]).collect())?;

        warnings.iter().for_each(|warning| progress.warn(warning));
        let ids = ids_path.map_or("not written; give --doc-ids".to_owned(), |path| {
            format!("in {}", path.display())
        });
        progress.note(format!(
            "{}: {}, {}, {}. The document ids are {ids}",
            self.out.display(),
            counted(extracted.sentences, "sentence"),
            counted(extracted.documents, "document"),
            counted(extracted.gaps, "gap")
        ));
        Ok(())
    }
}

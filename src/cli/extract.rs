//! `extract`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use pronomix_task::extract::Corpus;
use pronomix_task::input::Lines;
use pronomix_task::output::{self, Output};
use pronomix_task::{Error as FileError, ids_beside};

use super::common::counted;
use super::options::PairOption;
use super::text::{TextOptions, find_pair, open_translation};
use crate::Progress;
use crate::translations::{Parser, Translation, is_conllu};

/// Make a task file and its document ids from parallel text
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix extract --source talks.en --target talks.fr --out talks.en-fr.data
  pronomix extract --pair en-fr --source talks.en.conllu --target talks.fr.conllu \\
      --alignment talks.align --out talks.en-fr.data

A text is CoNLL-U, or plain with a sentence on each line and an empty line between documents.")]
pub struct Extract {
    #[command(flatten)]
    pair: PairOption,
    /// The source sentences; in CoNLL-U, with dependency labels
    #[arg(long, value_name = "TEXT")]
    source: PathBuf,
    /// The target sentences; in CoNLL-U, with lemmas and universal tags
    #[arg(long, value_name = "TEXT")]
    target: PathBuf,
    /// For each sentence pair, a line of source-target links between words counted from 0. Plain
    /// text then counts as tokenised [default: the encoder aligns]
    #[arg(long, value_name = "FILE")]
    alignment: Option<PathBuf>,
    /// The task file to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Where to write the document ids [default: beside --out, where the other commands find them]
    #[arg(long, value_name = "FILE")]
    doc_ids: Option<PathBuf>,
    /// A folder in which to keep source.conllu, target.conllu and links, to correct or to use again
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    text: TextOptions,
}

const KEPT: [&str; 3] = ["source.conllu", "target.conllu", "links"];

impl Extract {
    pub fn run(self, parser: Option<&dyn Parser>, progress: Progress) -> Result<()> {
        let named = [&self.out].into_iter().chain(&self.alignment);
        let pair = find_pair(&self.pair, named, [&self.source, &self.target])?;
        let ids_path = self
            .doc_ids
            .or_else(|| ids_beside(&self.out).filter(|_| !output::is_stream(&self.out)));
        let kept: Vec<_> =
            self.keep.iter().flat_map(|folder| KEPT.map(|name| folder.join(name))).collect();
        let replaced = kept.iter().filter(|path| path.exists());
        for path in ids_path.iter().chain([&self.out]).chain(replaced) {
            let inputs = [&self.source, &self.target].into_iter().chain(&self.alignment);
            output::check_exactly(path, inputs.chain(self.pair.path()))?;
        }
        output::check_distinct(Some(&self.out), ids_path.as_deref(), "--out and --doc-ids")?;
        let mut source = Lines::open(&self.source)?;
        let Translation { text: mut target, links } =
            open_translation(&self.target, self.alignment.as_ref())?;
        // A place that cannot be written to is found before the slow work.
        [&self.out]
            .into_iter()
            .chain(&ids_path)
            .filter(|path| !output::is_stream(path))
            .try_for_each(|path| Output::create(path).map(drop))?;
        let corpus = match links {
            // These stream, whatever their size.
            Some(alignment)
                if kept.is_empty() && is_conllu(&mut source) && is_conllu(&mut target) =>
            {
                Corpus { source, target, alignment }
            }
            links => {
                let context = self.text.device.context(progress);
                let preparation = self.text.preparation(&pair, parser, &context);
                let text = preparation
                    .prepare(source, vec![Translation { text: target, links }])?
                    .remove(0);
                if let Some(folder) = &self.keep {
                    std::fs::create_dir_all(folder).map_err(FileError::writing(folder))?;
                }
                let mut outputs = Vec::new();
                for (path, file) in kept.iter().zip(text.files()) {
                    let mut output = Output::create(path)?;
                    output.write_all(&file.bytes).map_err(FileError::writing(path))?;
                    outputs.push(output);
                }
                output::finish_all(outputs)?;
                text.corpus()
            }
        };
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

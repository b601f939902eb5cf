//! `extract`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;

use super::options::PairOption;
use super::text::TextOptions;
use crate::translations::Parser;
use crate::{Progress, jobs};

/// Make a task file and its document ids from parallel text
#[derive(Args)]
#[command(after_help = "\
Examples:
  pronomix extract --source talks.en --target talks.fr --out talks.en-fr.data
  pronomix extract --pair en-fr --source talks.en.conllu --target talks.fr.conllu \\
      --alignment talks.align --out talks.en-fr.data

A text is CoNLL-U, or plain with a sentence on each line and an empty line between documents. \
A paragraph is first cut into sentence pairs by their lengths.

In CoNLL-U, `# newdoc` or a new `# doc_id` starts a document. A space within a word becomes a no-break space, \
and a missing lemma is the form. Links count syntactic words: French du counts as de and le, and an empty \
node does not count. SimAlign's sentence numbers and fast_align's scores are passed over, and a possible link \
counts as sure.

Pronouns are compared in lower case, and without the marks of -t-il and l'on. An apostrophe may be escaped \
or split off.

A target counts as not lemmatised if, in all of it or in 1,000 sentences, no word has a lemma, or under 1% \
of the lemmas differ from their forms though there are 50 different words.

The ids of x.data or x.data.gz go to x.doc-ids. For other names, and where another task file in the folder \
would read that file, they go to the whole name with .own-doc-ids or .doc-ids after it.")]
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

impl Extract {
    pub fn run(self, parser: Option<&dyn Parser>, progress: Progress) -> Result<()> {
        let Self { pair: PairOption { pair }, source, target, alignment, out, doc_ids, keep, text } =
            self;
        let (context, text) = (text.device.context(progress), text.into());
        let (source, target) = (source.into(), target.into());
        let job = jobs::Extract { pair, source, target, alignment, out, doc_ids, keep, text };
        Ok(job.execute(parser, &context)?)
    }
}

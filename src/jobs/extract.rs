//! Making a task file from parallel text.

use std::io::Write;
use std::path::PathBuf;

use pronomix_task::extract::{Corpus, TargetWords};
use pronomix_task::input::Lines;
use pronomix_task::output::{self, Output};
use pronomix_task::{Error as FileError, ids_beside};

use super::{TextOptions, open_translation, text_pair};
use crate::progress::counted;
use crate::store::Files;
use crate::store::folders::NewFolder;
use crate::translations::{Parser, Translation, is_conllu};
use crate::{Context, Result};

const KEPT: [&str; 3] = ["source.conllu", "target.conllu", "links"];

/// The options of `extract`.
#[derive(Clone, Default)]
pub struct Extract {
    /// A built-in pair or a TOML file; by default the file names tell it.
    pub pair: Option<PathBuf>,
    /// The source, as plain text or CoNLL-U.
    pub source: PathBuf,
    /// The target, likewise.
    pub target: PathBuf,
    /// The user's own links.
    pub alignment: Option<PathBuf>,
    /// The task file to write.
    pub out: PathBuf,
    /// Where the document ids go; by default beside it.
    pub doc_ids: Option<PathBuf>,
    /// A folder for the parses and the links.
    pub keep: Option<PathBuf>,
    /// The parsers and the aligner.
    pub text: TextOptions,
}

impl Extract {
    /// Writes all the files, or none. Plain text needs a `parser`.
    pub fn execute(self, parser: Option<&dyn Parser>, context: &Context) -> Result<()> {
        let named = [&self.out].into_iter().chain(&self.alignment);
        let pair = text_pair(self.pair.as_deref(), named, [&self.source, &self.target])?;
        let beside = || ids_beside(&self.out).filter(|_| !output::is_stream(&self.out));
        let ids_path = self.doc_ids.or_else(beside);
        let _folder = self.keep.as_deref().map(NewFolder::create).transpose()?;
        let kept: Vec<_> =
            self.keep.iter().flat_map(|folder| KEPT.map(|name| folder.join(name))).collect();
        let mut files = Files::default();
        self.text.declare(&mut files);
        files.read([&self.source, &self.target]).read(&self.alignment).read(&self.pair);
        files.write("--out", [&self.out]).write("--doc-ids", &ids_path).write("--keep", &kept);
        files.check()?;

        let (mut source, mut outputs) = (Lines::open(&self.source)?, Vec::new());
        let Translation { text: mut target, links } =
            open_translation(&self.target, self.alignment.as_ref())?;
        let needs_nothing = kept.is_empty() && self.text == TextOptions::default();
        let corpus = match links {
            // These stream, whatever their size.
            Some(alignment)
                if needs_nothing && is_conllu(&mut source) && is_conllu(&mut target) =>
            {
                Corpus { source, target, alignment }
            }
            links => {
                let preparation = self.text.preparation(&pair, parser, context);
                let text =
                    preparation.prepare(source, vec![Translation { text: target, links }])?;
                for (path, file) in kept.iter().zip(text[0].files()) {
                    let mut output = Output::create(path)?;
                    output.write_all(&file.bytes).map_err(FileError::writing(path))?;
                    outputs.push(output);
                }
                text[0].corpus()
            }
        };
        let mut task = Output::create(&self.out)?;
        let mut ids = ids_path.as_deref().map(Output::create).transpose()?;
        let named_ids = ids_path.as_deref().zip(ids.as_mut().map(|ids| ids as &mut dyn Write));
        let extracted =
            corpus.extract(&pair, TargetWords::ForSystems, (&self.out, &mut task), named_ids)?;
        output::finish_all(outputs.into_iter().chain(ids).chain([task]).collect())?;

        extracted.warnings.iter().for_each(|warning| context.progress.warn(warning));
        let ids = ids_path.map_or("not written; give --doc-ids".to_owned(), |path| {
            format!("in {}", path.display())
        });
        context.progress.note(format!(
            "{}: {}, {}, {}. The document ids are {ids}",
            self.out.display(),
            counted(extracted.sentences, "sentence"),
            counted(extracted.documents, "document"),
            counted(extracted.gaps, "gap")
        ));
        Ok(())
    }
}

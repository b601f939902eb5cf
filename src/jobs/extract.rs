//! Making a task file from parallel text.

use std::io::Write;
use std::path::PathBuf;

use pronomix_task::extract::{Corpus, TargetWords};
use pronomix_task::input::Lines;
use pronomix_task::output::{self, Output};
use pronomix_task::{Error as FileError, Pair, ids_beside};

use super::text::{TextInput, TextOptions, Texts};
use crate::error::ensure;
use crate::progress::counted;
use crate::store::Files;
use crate::store::folders::NewFolder;
use crate::translations::links::read_links;
use crate::translations::text::{Text, check, is_conllu};
use crate::translations::{Bitext, Languages, Parser};
use crate::{Context, Result};

const KEPT: [&str; 3] = ["source.conllu", "target.conllu", "links"];

/// The options of `extract`.
#[derive(Clone, Default)]
pub struct Extract {
    /// A built-in pair or a TOML file; by default the file names tell it.
    pub pair: Option<PathBuf>,
    /// The source, as plain text or CoNLL-U.
    pub source: TextInput,
    /// The target, likewise.
    pub target: TextInput,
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
        let (texts, pair) = self.texts_and_pair()?;
        let beside = || ids_beside(&self.out).filter(|_| !output::is_stream(&self.out));
        let ids_path = self.doc_ids.clone().or_else(beside);
        let _folder = self.keep.as_deref().map(NewFolder::create).transpose()?;
        let kept: Vec<_> =
            self.keep.iter().flat_map(|folder| KEPT.map(|name| folder.join(name))).collect();
        let mut files = Files::default();
        self.text.declare(&mut files);
        texts.declare(&mut files);
        files.write("--out", [&self.out]).write("--doc-ids", &ids_path).write("--keep", &kept);
        files.check()?;

        let (mut source, mut target, mut outputs) =
            (self.source.open()?, self.target.open()?, Vec::new());
        let links = self.alignment.as_deref().map(Lines::open).transpose()?;
        let needs_nothing = kept.is_empty() && self.text == TextOptions::default();
        let corpus = match links {
            // These stream, whatever their size.
            Some(alignment)
                if needs_nothing && is_conllu(&mut source) && is_conllu(&mut target) =>
            {
                Corpus { source, target, alignment }
            }
            links => {
                let text = self.prepare(&pair, [source, target], links, parser, context)?;
                for (path, file) in kept.iter().zip(text.files()) {
                    let mut output = Output::create(path)?;
                    output.write_all(&file.bytes).map_err(FileError::writing(path))?;
                    outputs.push(output);
                }
                text.corpus()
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

    /// The task file in memory. Nothing is written.
    pub fn in_memory(
        &self,
        parser: Option<&dyn Parser>,
        context: &Context,
    ) -> Result<super::Corpus> {
        let (pair, links) =
            (self.texts_and_pair()?.1, self.alignment.as_deref().map(Lines::open).transpose()?);
        let text = self.prepare(
            &pair,
            [self.source.open()?, self.target.open()?],
            links,
            parser,
            context,
        )?;
        super::Corpus::new(
            text.extract(&pair, TargetWords::ForSystems)?.file,
            &pair,
            context.progress,
        )
    }

    fn texts_and_pair(&self) -> Result<(Texts, Pair)> {
        let (source, translations) = (self.source.clone(), vec![self.target.clone()]);
        let alignment = Vec::from_iter(self.alignment.clone());
        let texts =
            Texts { pair: self.pair.clone(), source, translations, alignment, ..Texts::default() };
        let pair = texts.find_pair([&self.out].into_iter().chain(&self.alignment))?;
        Ok((texts, pair))
    }

    /// A large corpus has some lines out of step, so mistakes in the text are only warned of.
    fn prepare(
        &self,
        pair: &Pair,
        [source, target]: [Lines; 2],
        links: Option<Lines>,
        parser: Option<&dyn Parser>,
        context: &Context,
    ) -> Result<Bitext> {
        ensure!(
            links.is_none() || self.text.encoder.is_none(),
            "--alignment leaves --encoder nothing to do; leave one out"
        );
        let languages = Languages::new(pair, None)?;
        let source = Text::read(source, &languages.source, None)?;
        let target = Text::read(target, &languages.target, Some(&source))?;
        let checks = [
            check(&source, &languages.source, None),
            check(&target, &languages.target, Some(&source)),
        ];
        checks
            .into_iter()
            .filter_map(|found| found.err())
            .for_each(|mistake| context.progress.warn(mistake));
        let links = Vec::from_iter(links.map(|lines| read_links(lines, &source)).transpose()?);
        Ok(self
            .text
            .preparation(pair, parser, context)
            .prepare(&source, &[target], &links)?
            .swap_remove(0))
    }
}

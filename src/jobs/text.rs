//! What the jobs that read parallel text have in common.

use std::path::{Path, PathBuf};

use pronomix_task::Pair;
use pronomix_task::input::{Lines, unpacked_name};

use super::{Input, find_pair, require_pair, system_names};
use crate::error::ensure;
use crate::progress::counted;
use crate::store::Files;
use crate::translations::links::{between_words, read_links};
use crate::translations::text::{Text, check};
use crate::translations::{InMemory, Languages, Name, Parallel, Parser, Preparation};
use crate::{Context, Error, Result};

/// A source text or a translation, for a job.
#[derive(Clone, Debug, Default)]
pub struct TextInput {
    /// Its file, or what errors call it.
    pub path: PathBuf,
    /// Its lines, unless they are in that file.
    pub contents: Option<String>,
    /// The name of its system; by default that of its file.
    pub name: Option<String>,
}

impl From<PathBuf> for TextInput {
    fn from(path: PathBuf) -> Self {
        Self { path, ..Self::default() }
    }
}

impl TextInput {
    /// Some files, of which `NAME=FILE` names one.
    pub fn named(arguments: &[PathBuf]) -> Vec<Self> {
        let input = |((name, path), typed): ((String, PathBuf), &PathBuf)| Self {
            name: (path != *typed).then_some(name),
            path,
            contents: None,
        };
        system_names(arguments).into_iter().zip(arguments).map(input).collect()
    }

    pub(super) fn open(&self) -> Result<Lines> {
        Ok(match &self.contents {
            Some(text) => InMemory::new(&self.path, text.clone()).lines(),
            None => Lines::open(&self.path)?,
        })
    }

    fn file(&self) -> Option<&PathBuf> {
        self.contents.is_none().then_some(&self.path)
    }
}

/// A system is called by as much of the end of its path as tells it from the others.
fn names(inputs: &[TextInput]) -> Vec<Name> {
    let end = |input: &TextInput, parts: usize| match &input.name {
        Some(name) => name.clone(),
        None => input
            .path
            .iter()
            .skip(input.path.iter().count().saturating_sub(parts))
            .collect::<PathBuf>()
            .display()
            .to_string(),
    };
    let full = |(at, input): (usize, &TextInput)| {
        let is_alone = |&parts: &usize| {
            inputs.iter().filter(|other| end(other, parts) == end(input, parts)).count() == 1
        };
        let parts = (1..=input.path.iter().count()).find(is_alone);
        parts.map_or_else(|| format!("{} ({})", end(input, 1), at + 1), |parts| end(input, parts))
    };
    let all: Vec<_> = inputs.iter().enumerate().map(full).collect();
    let stem =
        |(full, input): (&String, &TextInput)| match input.name.is_some() || full.ends_with(')') {
            true => full.clone(),
            false => Path::new(unpacked_name(full)).with_extension("").display().to_string(),
        };
    let stems: Vec<_> = all.iter().zip(inputs).map(stem).collect();
    let name = |(full, stem): (&String, &String)| {
        let is_alone = stems.iter().filter(|other| *other == stem).count() == 1;
        Name { full: full.clone(), stem: if is_alone { stem } else { full }.clone() }
    };
    all.iter().zip(&stems).map(name).collect()
}

/// How plain text is parsed and aligned.
#[derive(Clone, Default, PartialEq)]
pub struct TextOptions {
    /// The parser's model for the source; by default its own for the language.
    pub source_parser: Option<String>,
    /// The same for translations.
    pub target_parser: Option<String>,
    /// The encoder; by default XLM-R base aligns words, and XLM-R large audits.
    pub encoder: Option<String>,
}

impl TextOptions {
    /// The name or the folder of the encoder that aligns.
    pub fn aligner(&self) -> &str {
        self.encoder.as_deref().unwrap_or("FacebookAI/xlm-roberta-base")
    }

    /// The same for the one that audits.
    pub fn auditor(&self) -> &str {
        self.encoder.as_deref().unwrap_or("FacebookAI/xlm-roberta-large")
    }

    /// Declares the files of the parsers and of the encoders.
    pub fn declare(&self, files: &mut Files) {
        files.read_folders(self.source_parser.iter().chain(&self.target_parser));
        #[cfg(feature = "networks")]
        files.read(
            [self.aligner(), self.auditor()]
                .into_iter()
                .flat_map(pronomix_models::pretrained::files),
        );
    }

    pub(super) fn preparation<'a>(
        &'a self,
        pair: &'a Pair,
        parser: Option<&'a dyn Parser>,
        context: &'a Context,
    ) -> Preparation<'a> {
        let models = [self.source_parser.as_deref(), self.target_parser.as_deref()];
        Preparation { pair, parser, models, encoder: self.aligner(), context }
    }

    /// Refuses a parser where none runs, and says `why` none does.
    pub(super) fn check_no_parser(&self, why: &str) -> Result<()> {
        let is_named = self.source_parser.is_some() || self.target_parser.is_some();
        ensure!(!is_named, "{why}; leave out --source-parser and --target-parser");
        Ok(())
    }
}

/// A source and its translations.
#[derive(Clone, Default)]
pub struct Texts {
    /// The language pair's name or file; by default the file names tell it.
    pub pair: Option<PathBuf>,
    /// The TOML file of a target language that is not built in.
    pub language: Option<PathBuf>,
    /// The source text.
    pub source: TextInput,
    /// Its translations.
    pub translations: Vec<TextInput>,
    /// Its reference translation.
    pub reference: Option<TextInput>,
    /// A file with each line's document; by default empty lines separate documents.
    pub doc_ids: Option<TextInput>,
    /// The user's own links, for any reference and then for each translation.
    pub alignment: Vec<PathBuf>,
    /// Whether to go on with a warning if lines seem out of step, have subword marks or are in
    /// another language.
    pub force: bool,
}

impl Texts {
    fn targets(&self) -> impl Iterator<Item = &TextInput> {
        self.translations.iter().chain(&self.reference)
    }

    /// The pair that is given or that the `named` files tell, or else that of `doc.en` and `doc.fr`.
    pub(super) fn find_pair<'a>(
        &self,
        named: impl IntoIterator<Item = &'a PathBuf>,
    ) -> Result<Pair> {
        let endings = |text: &TextInput| -> Vec<String> {
            let name = text.path.file_name().unwrap_or_default().to_string_lossy();
            name.rsplit('.').map(str::to_owned).collect()
        };
        let by_endings = || {
            let into: Vec<_> =
                self.reference.iter().chain(&self.translations).flat_map(endings).collect();
            let pair = |from| into.iter().find_map(|to| Pair::builtin(&format!("{from}-{to}")));
            endings(&self.source).into_iter().find_map(pair)
        };
        let named: Vec<_> = named.into_iter().cloned().map(Input::from).collect();
        find_pair(self.pair.as_deref(), &named)?
            .or_else(by_endings)
            .map_or_else(|| require_pair(None, []), Ok)
    }

    pub(super) fn declare(&self, files: &mut Files) {
        files.read(
            self.targets().chain([&self.source]).chain(&self.doc_ids).filter_map(TextInput::file),
        );
        files.read(&self.alignment).read(&self.pair).read(&self.language);
    }

    /// The texts, and the file of each one's links if the user has any. All are checked against
    /// each other, before the slow work starts.
    pub(super) fn read(
        &self,
        languages: Languages,
        context: &Context,
    ) -> Result<(Parallel, Vec<InMemory>)> {
        let count = self.targets().count();
        ensure!(!self.translations.is_empty(), "give a translation");
        ensure!(
            [0, count].contains(&self.alignment.len()),
            "give --alignment {count} times: for any reference, and then for each translation"
        );
        let checked = |text: Text, language, source| match check(&text, language, source) {
            Err(mistake) if !self.force => {
                Err(Error::Request(format!("{mistake}; if it is right as it is, give --force")))
            }
            found => {
                found.err().into_iter().for_each(|mistake| context.progress.warn(mistake));
                Ok(text)
            }
        };
        let mut source = checked(
            Text::read(self.source.open()?, &languages.source, None)?,
            &languages.source,
            None,
        )?;
        let read = |input: &TextInput| {
            let text = checked(
                Text::read(input.open()?, &languages.target, Some(&source))?,
                &languages.target,
                Some(&source),
            )?;
            let empty: Vec<_> = text.lines.iter().filter(|line| line.words.is_empty()).collect();
            if let Some(first) = empty.first() {
                let (path, lines) = (text.path.display(), counted(empty.len(), "line"));
                context
                    .progress
                    .warn(format!("{path}:{}: no translation, in {lines} in all", first.number));
            }
            Ok(text)
        };
        let targets = self.targets().map(read).collect::<Result<Vec<_>>>()?;
        let links = self.alignment.iter().map(|path| read_links(Lines::open(path)?, &source));
        let mut files = links.collect::<Result<Vec<_>>>()?;
        files.rotate_left(usize::from(self.reference.is_some()).min(self.alignment.len()));
        self.doc_ids.iter().try_for_each(|ids| source.divide(ids.open()?))?;
        let links =
            files.iter().zip(&targets).map(|(file, target)| between_words(file, &source, target));
        let (links, names) = (links.collect::<Result<_>>()?, names(&self.translations));
        Ok((Parallel { languages, source, targets, names, links }, files))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_system_has_its_file_s_stem_unless_that_is_another_s_too() {
        let paths = [
            "/long/path/Nemo.de.gz",
            "one/out.de",
            "two/out.de",
            "mt.a",
            "mt.b",
            "x.de",
            "x.de",
            "ours=y.de",
        ];
        let found = names(&TextInput::named(&paths.map(PathBuf::from)));
        let stems: Vec<_> = found.iter().map(|name| &*name.stem).collect();
        assert_eq!(
            stems,
            ["Nemo", "one/out", "two/out", "mt.a", "mt.b", "x.de (6)", "x.de (7)", "ours"]
        );
        assert_eq!(found[0].full, "Nemo.de.gz");
    }
}

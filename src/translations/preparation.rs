//! Parsing what is not parsed, and aligning what is not aligned.

use std::path::Path;
use std::rc::Rc;

use pronomix_task::Pair;
use pronomix_task::extract::BETWEEN_DOCUMENTS;
use pronomix_task::input::Lines;

use super::bitext::Bitext;
use super::parsed::{InMemory, Parsed};
use super::plain::{Plain, is_conllu};
use super::{Parser, Request};
use crate::error::ensure;
use crate::{Context, Error, Result};

/// The means by which a text is prepared.
pub(crate) struct Preparation<'a> {
    pub pair: &'a Pair,
    pub parser: Option<&'a dyn Parser>,
    /// The parser's models for the source and the target, if they are named.
    pub models: [Option<&'a str>; 2],
    #[cfg_attr(not(feature = "networks"), allow(dead_code))]
    pub encoder: &'a str,
    /// Whether the user has chosen it, so that it must be needed.
    pub is_encoder_named: bool,
    /// Whether sentences without a source pronoun need links too.
    pub aligns_all: bool,
    pub context: &'a Context,
}

/// A translation as plain text or CoNLL-U, and its links if the user has them.
pub(crate) struct Translation {
    pub text: Lines,
    pub links: Option<Lines>,
}

/// A text that has been read. Plain text has the places of its sentences.
enum Side {
    Plain(Plain, Vec<usize>),
    Parsed(Parsed),
}

impl Side {
    fn places(&self) -> (&[usize], &Path) {
        match self {
            Self::Plain(plain, places) => (places, &plain.path),
            Self::Parsed(parsed) => (&parsed.places, &parsed.conllu.path),
        }
    }

    /// Reads the source, or a translation that must fit the `source`.
    fn read(mut lines: Lines, source: Option<&Self>) -> Result<Self> {
        let side = if is_conllu(&mut lines) {
            Self::Parsed(Parsed::from_conllu(InMemory::read(lines)?)?)
        } else {
            let plain = Plain::read(lines)?;
            let places = match source.map(Self::places) {
                Some((places, path)) => plain.matching(places, path)?,
                None => plain.sentences(),
            };
            Self::Plain(plain, places)
        };
        let (own, path) = side.places();
        match source.map(Self::places) {
            _ if own.is_empty() => {
                Err(Error::in_file(path, "there is no sentence", "check the file"))
            }
            Some((theirs, other)) if theirs.len() != own.len() => Err(Error::in_file(
                path,
                format!("{} sentences, but {} has {}", own.len(), other.display(), theirs.len()),
                "give files with the same sentences, and keep the parser from splitting or joining them",
            )),
            _ => Ok(side),
        }
    }
}

impl Preparation<'_> {
    /// All the files are checked against each other before the slow work starts. Where the user
    /// has links, plain text counts as tokenised, for the links count its words.
    pub fn prepare(&self, source: Lines, translations: Vec<Translation>) -> Result<Vec<Bitext>> {
        let source = Side::read(source, None)?;
        let (mut targets, mut given) = (Vec::new(), Vec::new());
        for Translation { text, links } in translations {
            targets.push(Side::read(text, Some(&source))?);
            given.extend(links.map(|lines| read_links(lines, source.places().0)).transpose()?);
        }
        let is_tokenised = !given.is_empty();
        ensure!(
            !(is_tokenised && self.is_encoder_named),
            "--alignment leaves --encoder nothing to do; leave one out"
        );
        let sides =
            [("--source-parser", std::slice::from_ref(&source)), ("--target-parser", &targets)];
        for ((flag, texts), model) in sides.into_iter().zip(self.models) {
            let has_plain = texts.iter().any(|text| matches!(text, Side::Plain(..)));
            ensure!(has_plain || model.is_none(), "CoNLL-U is parsed already; leave out {flag}");
        }
        let source = Rc::new(self.parse(source, 0, is_tokenised)?);
        let targets = targets.into_iter().map(|side| self.parse(side, 1, is_tokenised));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        let links = if is_tokenised { given } else { self.align(&source, &targets)? };
        let join = |(target, links)| Bitext { source: source.clone(), target, links };
        Ok(targets.into_iter().zip(links).map(join).collect())
    }

    /// The source is side 0, and the target side 1.
    fn parse(&self, text: Side, side: usize, is_tokenised: bool) -> Result<Parsed> {
        let (plain, places) = match text {
            Side::Parsed(parsed) => return Ok(parsed),
            Side::Plain(plain, places) => (plain, places),
        };
        let parser = self.parser.ok_or_else(|| {
            let fix = "install the Python package with its extra `text` and use its `pronomix` \
                        command (see docs/install.md), or give CoNLL-U";
            Error::in_file(&plain.path, "this is plain text, and this pronomix has no parser", fix)
        })?;
        let language = self.pair.languages().split('-').nth(side).unwrap_or_default();
        let request = Request { sentences: &[], language, model: self.models[side], is_tokenised };
        Parsed::from_plain(&plain, places, parser, request, &self.context.progress)
    }

    #[cfg(feature = "networks")]
    fn align(&self, source: &Parsed, targets: &[Parsed]) -> Result<Vec<InMemory>> {
        let is_wanted = |at: &usize| {
            let mut words = source.words[*at].iter();
            self.aligns_all || words.any(|word| self.pair.source_pronoun(word).is_some())
        };
        let wanted: Vec<_> = (0..source.words.len()).filter(is_wanted).collect();
        let words: Vec<_> = targets.iter().map(|target| &target.words[..]).collect();
        let Self { encoder, pair, context, .. } = self;
        let links = super::aligner::align(encoder, pair, &source.words, &words, &wanted, context)?;
        let in_memory =
            |lines: Vec<String>| InMemory::new("the links".as_ref(), lines.join("\n") + "\n");
        Ok(links.into_iter().map(in_memory).collect())
    }

    #[cfg(not(feature = "networks"))]
    fn align(&self, _: &Parsed, _: &[Parsed]) -> Result<Vec<InMemory>> {
        let _ = self.aligns_all;
        let message = "aligning needs the encoder, and this pronomix was built without networks; \
                       give --alignment";
        Err(Error::Request(message.to_owned()))
    }
}

/// An aligner that was run on plain text has a line for each line between documents too. Those
/// are marked and not dropped, so that errors name the file's own lines.
fn read_links(mut lines: Lines, places: &[usize]) -> Result<InMemory> {
    let text = lines.rest(usize::MAX)?;
    let has_all_lines = places.last().is_some_and(|&last| text.lines().count() > last);
    let mark = |(at, line): (usize, &str)| {
        let is_between =
            has_all_lines && places.binary_search(&at).is_err() && line.trim().is_empty();
        format!("{}\n", if is_between { BETWEEN_DOCUMENTS } else { line })
    };
    Ok(InMemory::new(lines.path(), text.lines().enumerate().map(mark).collect()))
}

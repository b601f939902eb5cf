//! Preparing texts for a task file: parsing what is not parsed, and aligning what is not aligned.

use pronomix_task::Pair;
use pronomix_task::extract::class_in;

use super::bitext::Bitext;
use super::in_memory::InMemory;
use super::links::{Aligner, to_pharaoh};
use super::parsed::Parsed;
use super::text::Text;
use super::{Parser, Request};
use crate::error::ensure;
use crate::{Context, Error, Result};

/// The means by which a text is prepared.
pub(crate) struct Preparation<'a> {
    pub pair: &'a Pair,
    pub parser: Option<&'a dyn Parser>,
    /// The parser's models for the source and the target, if they are named.
    pub models: [Option<&'a str>; 2],
    pub encoder: &'a str,
    pub context: &'a Context,
}

impl Preparation<'_> {
    /// Where the user has `given` each translation's links, plain text counts as tokenised, for the
    /// links count its words.
    pub fn prepare(
        &self,
        source: &Text,
        translations: &[Text],
        given: &[InMemory],
    ) -> Result<Vec<Bitext>> {
        let sides =
            [("--source-parser", std::slice::from_ref(source)), ("--target-parser", translations)];
        for ((flag, texts), model) in sides.into_iter().zip(self.models) {
            let has_plain = texts.iter().any(|text| text.conllu.is_none());
            ensure!(has_plain || model.is_none(), "CoNLL-U is parsed already; leave out {flag}");
        }
        let is_tokenised = !given.is_empty();
        let source = self.parse(source, 0, is_tokenised)?;
        let targets = translations.iter().map(|text| self.parse(text, 1, is_tokenised));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        let links = if is_tokenised { given.to_vec() } else { self.align(&source, &targets)? };
        let join = |(target, links): (Parsed, _)| Bitext {
            source: source.conllu.clone(),
            target: target.conllu,
            links,
        };
        Ok(targets.into_iter().zip(links).map(join).collect())
    }

    /// The source is side 0, and the target side 1.
    fn parse(&self, text: &Text, side: usize, is_tokenised: bool) -> Result<Parsed> {
        if let Some(conllu) = &text.conllu {
            return Parsed::from_conllu(conllu.clone());
        }
        let parser = self.parser.ok_or_else(|| {
            let fix = "install the Python package with its extra `text` and use its `pronomix` \
                        command (see docs/install.md), or give CoNLL-U";
            Error::in_file(&text.path, "this is plain text, and this pronomix has no parser", fix)
        })?;
        let language = self.pair.languages().split('-').nth(side).unwrap_or_default();
        let request = Request { sentences: &[], language, model: self.models[side], is_tokenised };
        Parsed::from_plain(text, parser, request, &self.context.progress)
    }

    fn align(&self, source: &Parsed, targets: &[Parsed]) -> Result<Vec<InMemory>> {
        let Self { encoder, pair, context, .. } = *self;
        let is_pronoun = &|words: &[String], at: usize| class_in(pair, &words[at]).is_some();
        let words: Vec<_> = targets.iter().map(|target| &target.words[..]).collect();
        let links = Aligner { encoder, pair, is_pronoun, aligns_all: true, context }
            .align(&source.words, &words)?;
        Ok(links.iter().map(|lines| to_pharaoh(lines)).collect())
    }
}

//! Each gap of a file, with the sentences before it.

use std::cell::OnceCell;
use std::collections::VecDeque;

use pronomix_task::{Gap, GapId, Pair, Problem, Sentence, TaskFile};
use serde::{Deserialize, Serialize};

use super::genders::Genders;
use super::mentions::{Analysed, Analysis};
use crate::Result;

/// What a model takes from its training files beside its lexicons.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Resources {
    /// Whether its mentions come from parses, which every file must then have.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(super) parses: bool,
    #[serde(default, skip_serializing_if = "Genders::is_empty")]
    pub(super) genders: Genders,
}

/// A gap with the sentences that a network may look at.
#[derive(Clone, Copy)]
pub(crate) struct GapContext<'a> {
    pub pair: &'a Pair,
    /// The sentences before it in its document, as far back as the network asks.
    pub earlier: &'a [Sentence],
    pub sentence: &'a Sentence,
    pub gap: &'a Gap,
    pub id: GapId,
    pub(super) genders: &'a Genders,
    /// What the parses of all those sentences give; empty without parses.
    parsed: &'a [Analysis],
    analysed: &'a OnceCell<Vec<Analysed<'a>>>,
}

impl<'a> GapContext<'a> {
    /// The earlier sentences and the gap's own with their mentions.
    pub fn analysed(&self) -> &'a [Analysed<'a>] {
        let sentences = self.earlier.iter().chain([self.sentence]);
        let analyse = |(at, sentence)| match self.parsed.get(at) {
            Some(analysis) => Analysed { sentence, analysis },
            None => Analysed::new(self.pair, sentence),
        };
        self.analysed.get_or_init(|| sentences.enumerate().map(analyse).collect())
    }
}

/// Shows `visit` each gap of a file, with up to `earlier_sentences` before it.
pub(crate) fn for_each_gap(
    pair: &Pair,
    file: &TaskFile,
    earlier_sentences: usize,
    resources: &Resources,
    mut visit: impl FnMut(GapContext<'_>),
) -> Result<()> {
    let &Resources { parses: needs_parses, ref genders } = resources;
    let mut parses = if needs_parses { file.parses()? } else { None };
    if needs_parses && parses.is_none() {
        let cause = "the network takes its antecedents from parses, and this file has none";
        let fix = "put the source side's CoNLL-U beside it, named like its ids but with .conllu, or give --parses";
        return Err(Problem::new(cause, fix).in_file(file.path()).into());
    }
    let (mut window, mut parsed) = (VecDeque::new(), VecDeque::new());
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        while window.len() > if sentence.starts_document { 0 } else { earlier_sentences } {
            window.pop_front();
            parsed.pop_front();
        }
        if let Some(parses) = &mut parses {
            parsed.push_back(Analysis::of_parse(pair, &sentence, &parses.of(&sentence)?));
        }
        window.push_back(sentence);
        let (sentence, earlier) = window.make_contiguous().split_last().expect("one was added");
        let (parsed, analysed) = (&*parsed.make_contiguous(), &OnceCell::new());
        for (gap, id) in sentence.gaps().iter().zip(sentence.gap_ids()) {
            visit(GapContext { pair, earlier, sentence, gap, id, genders, parsed, analysed });
        }
    }
    Ok(())
}

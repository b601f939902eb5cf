//! Each gap of a file, with the sentences before it.

use std::cell::OnceCell;
use std::collections::VecDeque;

use pronomix_task::{Gap, GapId, Pair, Sentence, TaskFile};

use super::Analysed;
use crate::Result;

/// A gap with the sentences that a network may look at.
#[derive(Clone, Copy)]
pub(crate) struct GapContext<'a> {
    pub pair: &'a Pair,
    /// The sentences before it in its document, as far back as the network asks.
    pub earlier: &'a [Sentence],
    pub sentence: &'a Sentence,
    pub gap: &'a Gap,
    pub id: GapId,
    analysed: &'a OnceCell<Vec<Analysed<'a>>>,
}

impl<'a> GapContext<'a> {
    /// The earlier sentences and the gap's own with their mentions.
    pub fn analysed(&self) -> &'a [Analysed<'a>] {
        let sentences = self.earlier.iter().chain([self.sentence]);
        self.analysed
            .get_or_init(|| sentences.map(|sentence| Analysed::new(self.pair, sentence)).collect())
    }
}

/// Shows `visit` each gap of a file, with up to so many earlier sentences.
pub(crate) fn for_each_gap(
    pair: &Pair,
    file: &TaskFile,
    earlier_sentences: usize,
    mut visit: impl FnMut(GapContext<'_>),
) -> Result<()> {
    let mut earlier = VecDeque::new();
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        if sentence.starts_document {
            earlier.clear();
        }
        {
            let (earlier, analysed) = (&*earlier.make_contiguous(), OnceCell::new());
            for (gap, id) in sentence.gaps().iter().zip(sentence.gap_ids()) {
                visit(GapContext {
                    pair,
                    earlier,
                    sentence: &sentence,
                    gap,
                    id,
                    analysed: &analysed,
                });
            }
        }
        earlier.push_back(sentence);
        if earlier.len() > earlier_sentences {
            earlier.pop_front();
        }
    }
    Ok(())
}

//! Noticing a corpus whose parser or aligner has failed silently.

use crate::{Pair, Sentence, Token};

/// A text with this many target words is expected to have a noun.
const WORDS_WITH_A_NOUN: usize = 200;
/// The number of words whose tags are all checked. After them, a sample is.
const SAMPLE_WORDS: usize = 2000;

/// Counts of the tags, links and classes of a task file.
#[derive(Default)]
pub(crate) struct Annotation {
    source_words: usize,
    /// Those of sentences in which only the gaps have links.
    unaligned_words: usize,
    target_words: usize,
    untagged_words: usize,
    has_noun: bool,
    labelled_gaps: usize,
    other_gaps: usize,
}

impl Annotation {
    pub fn add(&mut self, sentence: &Sentence, pair: Option<&Pair>) {
        let words = sentence.source().len();
        self.source_words += words;
        if sentence.links().len() <= sentence.gaps().len() && words > sentence.gaps().len() {
            self.unaligned_words += words;
        }
        for class in sentence.gaps().iter().filter_map(|gap| sentence.class_name(gap, pair)) {
            self.labelled_gaps += 1;
            self.other_gaps += usize::from(class == "OTHER");
        }
        // A sample of the tags is enough, and splitting them all off would slow reading down.
        if self.target_words < SAMPLE_WORDS || sentence.line % 64 == 1 {
            for token in sentence.target() {
                let Token::Word { tag, .. } = token else { continue };
                self.target_words += 1;
                self.untagged_words += usize::from(tag.is_empty() || tag == "_");
                self.has_noun |= pair.is_some_and(|pair| pair.mentions().is_noun(tag));
            }
        }
    }

    /// The warnings for the file called `name`.
    pub fn warnings(&self, name: impl std::fmt::Display, pair: Option<&Pair>) -> Vec<String> {
        let mut warnings = Vec::new();
        if self.labelled_gaps >= 3 && 10 * self.other_gaps >= 9 * self.labelled_gaps {
            warnings.push(format!(
                "{name}: {} of the {} gaps are OTHER, where a third is usual; check that the links \
                 are those of these words, with the source first, and that the pair is the right one",
                self.other_gaps, self.labelled_gaps
            ));
        }
        if 2 * self.unaligned_words > self.source_words {
            warnings.push(format!(
                "{name}: {} of the {} source words are in sentences without links, so no antecedent \
                 can be found there; aligners skip very long sentences: has the parser joined lines?",
                self.unaligned_words, self.source_words
            ));
        }
        let noun_tags = pair.map_or(&[][..], |pair| &pair.mentions().noun_tags);
        if pair.is_some_and(|pair| pair.inflection().is_some()) {
            return warnings;
        }
        if 2 * self.untagged_words > self.target_words {
            warnings.push(format!(
                "{name}: most target words have no tag, so no noun can be an antecedent in \
                 `anaphora`, `linear` or `encoder`, and `recurrent` loses its tags; `extract` takes \
                 them from the UPOS column, and a pair with [inflection], as en-fr-2015, needs none"
            ));
        } else if !self.has_noun && self.target_words >= WORDS_WITH_A_NOUN && !noun_tags.is_empty()
        {
            warnings.push(format!(
                "{name}: no target word is tagged {}, so no noun can be an antecedent; give `extract` \
                 universal tags, or name the corpus's own under `noun_tags` in a pair's file",
                noun_tags.join(" or ")
            ));
        }
        warnings
    }
}

//! What an inflected target shows of a gap: the gender of the nouns before it, the words that
//! agree with it, and which pronouns its translator favours.

use std::fmt::Arguments;

use pronomix_task::{Gap, Inflection, Sentence, Token};

use super::context::GapContext;
use super::links::{self, Candidate};
use super::tokens::endings;

/// The number of earlier sentences that show a translator's pronouns.
pub(crate) const STYLE_SENTENCES: usize = 30;
/// The number of tokens after a gap in which a word may agree with it.
const CLAUSE: usize = 6;

impl GapContext<'_> {
    /// The gender of a candidate's translation: as its own determiner shows it, or else as those
    /// of the training text do. `None` unless the target is inflected.
    pub fn target_gender(&self, candidate: &Candidate<'_>) -> Option<&'static str> {
        let (inflection, analysed) = (self.pair.inflection()?, candidate.sentence);
        let aligned = || analysed.aligned(candidate.mention.head);
        let noun = aligned().find_map(|at| analysed.noun(at));
        if let Some(shown) = noun.and_then(|noun| noun.gender) {
            return Some(Inflection::GENDERS[shown]);
        }
        let word = word(analysed.sentence, noun.map(|noun| noun.position).or(aligned().last())?)?;
        self.genders.of_noun(inflection.singular(&word))
    }

    /// Hands `add` each feature of an inflected target. Antecedents are among the first `nouns`
    /// that agree in number, in the gap's sentence and the `sentences` before it.
    pub fn agreement(&self, nouns: usize, sentences: usize, add: &mut dyn FnMut(Arguments<'_>)) {
        let Some(inflection) = self.pair.inflection() else { return };
        self.antecedents(nouns, sentences, add);
        self.clause(inflection, add);
        self.chain(inflection, sentences, add);
        self.style(add);
        self.alignment(add);
    }

    fn antecedents(&self, nouns: usize, sentences: usize, add: &mut dyn FnMut(Arguments<'_>)) {
        let window = self.analysed();
        let number =
            window[self.earlier.len()].pronoun(self.pair.mentions(), self.gap.source).number;
        let near = links::candidates(window, self.gap.source)
            .take_while(|noun| noun.sentences_between <= sentences);
        let mut genders = String::new();
        for (rank, noun) in near.filter(|noun| noun.is_noun_for(number)).take(2 * nouns).enumerate()
        {
            let gender = self.target_gender(&noun).unwrap_or("unknown");
            let (Candidate { sentence, mention, sentences_between: distance, .. }, kind) =
                (&noun, noun.mention.kind);
            // The first noun of a sentence tends to be its subject, as does one before a verb.
            let place = sentence.mentions.partition_point(|other| other.head < mention.head).min(2);
            add(format_args!("gender {gender} rank {rank}"));
            add(format_args!("gender {gender} rank {} distance {distance}", rank.min(2)));
            add(format_args!("gender {gender} place {place} distance {distance}"));
            add(format_args!("gender {gender} {kind} distance {distance}"));
            if rank < nouns {
                add(format_args!("gender {gender} before {}", sentence.word(mention.span.end)));
                add(format_args!(
                    "gender {gender} after {}",
                    sentence.word(mention.span.start.wrapping_sub(1))
                ));
                genders.extend([" ", gender]);
                add(format_args!("genders{genders}"));
            }
        }
        add(format_args!("all genders{genders}"));
    }

    /// The words after a gap, up to a punctuation mark or another gap.
    fn words_after<'s>(
        sentence: &'s Sentence,
        gap: &Gap,
    ) -> impl Iterator<Item = String> + use<'s> {
        let words = (gap.target + 1..).take(CLAUSE).map_while(|at| word(sentence, at));
        words.take_while(|word| word.starts_with(char::is_alphabetic))
    }

    /// The gender of the first word after a gap that shows one, and how far on that is.
    fn shown_gender(
        &self,
        inflection: &Inflection,
        sentence: &Sentence,
        gap: &Gap,
    ) -> Option<(usize, &'static str)> {
        let words =
            Self::words_after(sentence, gap).take_while(|word| !inflection.is_determiner(word));
        words.enumerate().find_map(|(at, word)| {
            Some((at, self.genders.of_agreeing(inflection.singular(&word))?))
        })
    }

    fn clause(&self, inflection: &Inflection, add: &mut dyn FnMut(Arguments<'_>)) {
        let words: Vec<_> = Self::words_after(self.sentence, self.gap).collect();
        let words: Vec<_> =
            words.iter().take_while(|word| !inflection.is_determiner(word)).collect();
        for (at, word) in words.iter().enumerate() {
            let before = at.checked_sub(1).map_or("", |before| words[before]);
            for ending in endings(word, 4) {
                add(format_args!("clause ends {ending}"));
                add(format_args!("clause {before} then ends {ending}"));
            }
        }
        if let Some((at, gender)) = self.shown_gender(inflection, self.sentence, self.gap) {
            add(format_args!("agrees {gender}"));
            add(format_args!("agrees {gender} at {at}"));
            words[..at].iter().for_each(|word| add(format_args!("agrees {gender} after {word}")));
        }
    }

    /// Other gaps of the same source pronoun often have the same antecedent.
    fn chain(&self, inflection: &Inflection, sentences: usize, add: &mut dyn FnMut(Arguments<'_>)) {
        let near = [self.sentence].into_iter().chain(self.earlier.iter().rev().take(sentences));
        let own = self.pair.source_pronoun(self.sentence.pronoun(self.gap));
        for (distance, sentence) in near.enumerate() {
            let is_alike = |gap: &&Gap| {
                self.pair.source_pronoun(sentence.pronoun(gap)) == own
                    && (distance > 0 || gap.target != self.gap.target)
            };
            for gap in sentence.gaps().iter().filter(is_alike).take(CLAUSE) {
                let gender =
                    self.shown_gender(inflection, sentence, gap).map_or("none", |shown| shown.1);
                add(format_args!("chain {gender}"));
                add(format_args!("chain {gender} distance {distance}"));
            }
        }
    }

    fn style(&self, add: &mut dyn FnMut(Arguments<'_>)) {
        let (mut counts, mut is_near) = (vec![0usize; self.pair.class_count()], true);
        for (distance, sentence) in self.analysed().iter().rev().enumerate() {
            is_near &= distance < 3;
            for class in &sentence.target_pronouns {
                counts[class.0] += 1;
                if is_near {
                    add(format_args!("pronoun {} distance {distance}", class.0));
                }
            }
        }
        for (class, count) in counts.into_iter().enumerate() {
            (0..=(count + 1).ilog2())
                .for_each(|at_least| add(format_args!("uses {class} {at_least}")));
            add(format_args!("used {class} {}", count > 0));
        }
    }

    /// Where the pronoun's neighbours went: a pronoun that is not translated loses them too.
    fn alignment(&self, add: &mut dyn FnMut(Arguments<'_>)) {
        let own = &self.analysed()[self.earlier.len()];
        let moved = [-1, 1, 2].map(|offset| {
            let first = own.aligned(self.gap.source.wrapping_add_signed(offset)).next();
            first.map(|at| (at as isize - self.gap.target as isize).clamp(-3, 4))
        });
        moved.iter().enumerate().for_each(|(at, moved)| add(format_args!("moved {at} {moved:?}")));
        add(format_args!("moved {moved:?}"));
    }
}

/// A target word in lower case.
fn word(sentence: &Sentence, position: usize) -> Option<String> {
    match sentence.target_token(position)? {
        Token::Word { lemma, .. } => Some(lemma.to_lowercase()),
        Token::Gap(_) => None,
    }
}

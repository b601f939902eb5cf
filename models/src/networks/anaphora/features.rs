//! What the anaphora network reads of a gap.

use pronomix_task::Pair;

use super::Anaphora;
use crate::Place;
use crate::features::{
    ExampleBuilder, Extractor, GapContext, Limits, endings, links, salience, word_and_tag,
};

// The lexicons. The first four are also the first four inputs; a link input and a lemma input
// for each candidate follow them.
pub(super) const PRONOUN: usize = 0;
pub(super) const SOURCE: usize = 1;
pub(super) const LEMMAS: usize = 2;
pub(super) const TAGS: usize = 3;
pub(super) const LINKS: usize = 4;
pub(super) const ANTECEDENTS: usize = 5;

const AROUND: [isize; 6] = [-3, -2, -1, 1, 2, 3];
/// Where subjects are dropped there is no pronoun, and the verb in its place is embedded.
fn source_offsets(pair: &Pair) -> impl Iterator<Item = isize> {
    AROUND.into_iter().chain(pair.source_pronouns().is_empty().then_some(0))
}

impl Anaphora {
    /// The width of layer E: 482 for English sources and the default sizes.
    pub fn embedding_layer_width(&self, pair: &Pair) -> usize {
        let embedded_words =
            source_offsets(pair).count() + AROUND.len() + usize::from(self.antecedents);
        pair.source_pronouns().len()
            + embedded_words * self.embedding
            + AROUND.len() * self.tag_embedding
    }

    /// Records a link input and an antecedent input for each candidate.
    fn describe_candidates(&self, context: GapContext<'_>, builder: &mut ExampleBuilder<'_>) {
        let (window, pronoun) = (context.analysed(), context.gap.source);
        let own = &window[context.earlier.len()];
        let anaphor = own.pronoun(context.pair.mentions(), pronoun);
        if self.no_antecedent {
            let features =
                (0..=3).map(|after| format!("no antecedent {after} {}", own.word(pronoun + after)));
            builder.input(LINKS, features);
            builder.input(ANTECEDENTS, ["no antecedent"]);
            builder.example.places.push(Place { line: context.sentence.line, word: pronoun });
        }
        let (mut agreeing, is_salient) = (0, self.salience);
        let is_wanted = |one: &links::Candidate<'_>| !is_salient || one.mention.kind != "pronoun";
        let candidates = links::nearest(window, &anaphor, self.candidates, is_wanted);
        for (index, candidate) in candidates.iter().enumerate() {
            builder.start(LINKS);
            if is_salient {
                salience::describe(window, &anaphor, &candidates, index, |feature| {
                    builder.push(&feature.to_string())
                });
            } else {
                candidate.link_features(own, &anaphor, |feature| builder.push(feature));
            }
            if self.number && candidate.is_noun_for(anaphor.number) {
                builder.push(&format!("agreeing rank {}", links::capped(agreeing, 5)));
                agreeing += 1;
            }
            builder.start(ANTECEDENTS);
            for lemma in candidate.sentence.translation(candidate.mention) {
                builder.push(lemma);
                endings(lemma, self.endings)
                    .for_each(|ending| builder.push(&format!("ends {ending}")));
            }
            if let Some(gender) = context.target_gender(candidate) {
                builder.push(&format!("gender {gender}"));
            }
            if self.number {
                builder.push(&format!("number {}", candidate.mention.number));
            }
            let (line, word) = (candidate.sentence.sentence.line, candidate.mention.head);
            builder.example.places.push(Place { line, word });
        }
    }
}

impl Extractor for Anaphora {
    fn lexicons(&self) -> Vec<Limits> {
        let mut lexicons = vec![Limits::most_frequent(self.vocabulary); ANTECEDENTS + 1];
        lexicons[PRONOUN] = Limits { drops_unknown: true, ..Limits::most_frequent(usize::MAX) };
        lexicons[LINKS].drops_unknown = true;
        lexicons
    }

    fn earlier_sentences(&self) -> usize {
        if self.antecedents { self.window } else { 0 }
    }

    fn reads_parses(&self) -> bool {
        self.antecedents
    }

    fn reads_genders(&self) -> bool {
        self.antecedents
    }

    fn describe(&self, context: GapContext<'_>, builder: &mut ExampleBuilder<'_>) {
        let GapContext { pair, earlier, sentence, gap, .. } = context;
        let own = &context.analysed()[earlier.len()];
        let target = AROUND.map(|offset| {
            word_and_tag(pair, sentence.target_token(gap.target.wrapping_add_signed(offset)))
        });
        builder.input(
            PRONOUN,
            pair.source_pronoun(sentence.pronoun(gap)).map(|index| &pair.source_pronouns()[index]),
        );
        builder.input(
            SOURCE,
            source_offsets(pair).map(|offset| own.word(gap.source.wrapping_add_signed(offset))),
        );
        builder.input(LEMMAS, target.map(|(lemma, _)| lemma));
        builder.input(TAGS, target.map(|(_, tag)| tag));

        if self.antecedents {
            self.describe_candidates(context, builder);
        }
        builder.example.length = builder.example.places.len();
    }
}

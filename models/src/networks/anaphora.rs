//! The network with latent anaphora resolution: section 2 and figure 1 of Hardmeier (2016).
//!
//! Layer E joins the source pronoun, three words on either side of it, three lemmas and tags on
//! either side of the gap, and the antecedent. The antecedent is the sum of the candidates'
//! embeddings (A), each weighted by what its link features (T) give through layers U and V.

mod layers;

use pronomix_task::Pair;
use serde::{Deserialize, Serialize};

use super::{Design, Network};
use crate::features::{Limits, Recorder, Scene, lemma_and_tag, links};
use crate::parameters::Shapes;
use crate::settings::{WIDEST, check};
use crate::train::Training;
use crate::{Place, Result};
use layers::Layers;

/// How layer V turns link scores into weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkActivation {
    /// Each candidate on its own.
    Sigmoid,
    /// The candidates compete.
    Softmax,
}

crate::settings! {
    /// The settings of the latent-anaphora network. The defaults are the submitted system's.
    pub struct Anaphora {
        /// The most frequent symbols kept of each kind
        vocabulary: usize = 1000,
        /// The width of source word, target lemma and antecedent embeddings
        embedding: usize = 30,
        /// The width of tag embeddings
        tag_embedding: usize = 15,
        /// The width of layer U, between the link features and their score
        link_hidden: usize = 50,
        /// Layer V: sigmoid or softmax
        link_activation: LinkActivation = LinkActivation::Sigmoid,
        /// The width of a sigmoid layer before the output; 0 leaves it out, as the paper did
        hidden: usize = 0,
        /// The share of training examples that are shown without their context
        context_dropout: f64 = 0.2,
        /// Whether antecedents are used at all
        antecedents: bool = true,
        /// How many earlier sentences of the document may hold antecedents
        window: usize = 5,
        /// The most antecedent candidates for a gap, nearest first
        candidates: usize = 16,
        /// Whether an antecedent shows the number of its source noun, and a link its rank among
        /// the nouns that agree with the pronoun
        number: bool = false,
        /// Whether the pronoun itself is a candidate, which stands for having no antecedent
        no_antecedent: bool = false,
        /// An antecedent shows the endings of its lemmas, of up to so many letters
        endings: usize = 0,
    }
}

// The lexicons. The first four are also the first four inputs; a link input and a lemma input
// for each candidate follow them.
const PRONOUN: usize = 0;
const SOURCE: usize = 1;
const LEMMAS: usize = 2;
const TAGS: usize = 3;
const LINKS: usize = 4;
const ANTECEDENTS: usize = 5;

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
    fn describe_candidates(&self, scene: Scene<'_>, recorder: &mut Recorder<'_>) {
        let (window, pronoun) = (scene.analysed(), scene.gap.source);
        let own = &window[scene.earlier.len()];
        let anaphor = own.pronoun(scene.pair.mentions(), pronoun);
        if self.no_antecedent {
            let features =
                (0..=3).map(|after| format!("no antecedent {after} {}", own.word(pronoun + after)));
            recorder.input(LINKS, features);
            recorder.input(ANTECEDENTS, ["no antecedent"]);
            recorder.example.places.push(Place { line: scene.sentence.line, word: pronoun });
        }
        let mut agreeing = 0;
        for candidate in links::candidates(window, pronoun).take(self.candidates) {
            recorder.start(LINKS);
            candidate.link_features(own, &anaphor, |feature| recorder.push(feature));
            if self.number && candidate.is_noun_for(anaphor.number) {
                recorder.push(&format!("agreeing rank {}", links::capped(agreeing, 5)));
                agreeing += 1;
            }
            recorder.start(ANTECEDENTS);
            for lemma in candidate.sentence.translation(candidate.mention) {
                recorder.push(lemma);
                links::endings(lemma, self.endings)
                    .for_each(|ending| recorder.push(&format!("ends {ending}")));
            }
            if self.number {
                recorder.push(&format!("number {}", candidate.mention.number));
            }
            let (line, word) = (candidate.sentence.sentence.line, candidate.mention.head);
            recorder.example.places.push(Place { line, word });
        }
    }
}

impl Design for Anaphora {
    fn check(&self) -> Result<()> {
        let widths = [
            ("embedding", self.embedding),
            ("tag_embedding", self.tag_embedding),
            ("link_hidden", self.link_hidden),
        ];
        check(&widths, 1..=WIDEST)?;
        check(
            &[("hidden", self.hidden), ("window", self.window), ("endings", self.endings)],
            0..=WIDEST,
        )?;
        check(&[("candidates", self.candidates)], 1..=1000)?;
        check(&[("vocabulary", self.vocabulary)], 1..=u32::MAX as usize - 1)?;
        check(&[("context_dropout", self.context_dropout)], 0.0..=1.0)
    }

    fn default_training(&self) -> Training {
        Training { l2: 1e-6, ..Training::fixed_epochs(60, 16, 0.01) }
    }

    fn lexicons(&self) -> Vec<Limits> {
        let mut lexicons = vec![Limits::most_frequent(self.vocabulary); ANTECEDENTS + 1];
        lexicons[PRONOUN] = Limits { drops_unknown: true, ..Limits::most_frequent(usize::MAX) };
        lexicons[LINKS].drops_unknown = true;
        lexicons
    }

    fn earlier_sentences(&self) -> usize {
        if self.antecedents { self.window } else { 0 }
    }

    fn describe(&self, scene: Scene<'_>, recorder: &mut Recorder<'_>) {
        let Scene { pair, earlier, sentence, gap, .. } = scene;
        let own = &scene.analysed()[earlier.len()];
        let target = AROUND.map(|offset| {
            lemma_and_tag(sentence.target_token(gap.target.wrapping_add_signed(offset)))
        });
        recorder.input(
            PRONOUN,
            pair.source_pronoun(sentence.pronoun(gap)).map(|index| &pair.source_pronouns()[index]),
        );
        recorder.input(
            SOURCE,
            source_offsets(pair).map(|offset| own.word(gap.source.wrapping_add_signed(offset))),
        );
        recorder.input(LEMMAS, target.map(|(lemma, _)| lemma));
        recorder.input(TAGS, target.map(|(_, tag)| tag));

        if self.antecedents {
            self.describe_candidates(scene, recorder);
        }
        recorder.example.length = recorder.example.places.len();
    }

    fn build(&self, pair: &Pair, symbols: &[usize], shapes: &mut Shapes) -> Box<dyn Network> {
        Box::new(Layers::new(self, pair, symbols, shapes))
    }
}

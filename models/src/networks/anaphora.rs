//! The network with latent anaphora resolution: section 2 and figure 1 of Hardmeier (2016).
//!
//! Layer E joins the source pronoun, three words on either side of it, three lemmas and tags on
//! either side of the gap, and the antecedent. The antecedent is the sum of the candidates'
//! embeddings (A), each weighted by what its link features (T) give through layers U and V.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use pronomix_task::Pair;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{Design, Network, Output};
use crate::features::{Example, Limits, Recorder, Scene, lemma_and_tag, links};
use crate::graph::{Bags, Graph};
use crate::layers::{Linear, masked_softmax, weighted_sum};
use crate::parameters::{Id, Shapes};
use crate::settings::{WIDEST, check};
use crate::train::{Optimiser, Selection, Training};
use crate::{Place, Result};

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
/// Keras's initial range for embeddings.
const EMBEDDING_BOUND: f32 = 0.05;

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
        Training {
            optimiser: Optimiser::Adagrad,
            learning_rate: 0.01,
            batch: 16,
            epochs: 60,
            l2: 1e-6,
            bucket: false,
            select: Selection::Last,
            check_every: 0,
            patience: 0,
            ..Training::default()
        }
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
        let windows = [
            (SOURCE, "source", self.embedding),
            (LEMMAS, "lemmas", self.embedding),
            (TAGS, "tags", self.tag_embedding),
        ]
        .map(|(input, name, width)| {
            (input, shapes.table(name, symbols[input], width, EMBEDDING_BOUND))
        });
        let resolver = self.antecedents.then(|| Resolver {
            links: shapes.table("links", symbols[LINKS], self.link_hidden, EMBEDDING_BOUND),
            link_bias: shapes.add("link_bias".to_owned(), 1, self.link_hidden, 0.0),
            score: Linear::new(shapes, "link_score", self.link_hidden, 1),
            activation: self.link_activation,
            antecedents: shapes.table(
                "antecedents",
                symbols[ANTECEDENTS],
                self.embedding,
                EMBEDDING_BOUND,
            ),
        });
        let width = self.embedding_layer_width(pair);
        let hidden = (self.hidden > 0).then(|| Linear::new(shapes, "hidden", width, self.hidden));
        let output = Linear::new(
            shapes,
            "output",
            hidden.map_or(width, |_| self.hidden),
            pair.class_count(),
        );
        let pronouns = pair.source_pronouns().len();
        Box::new(Layers {
            pronouns,
            windows,
            resolver,
            hidden,
            output,
            context_dropout: self.context_dropout,
        })
    }
}

struct Layers {
    pronouns: usize,
    /// Each window's input and table. All places of a window share the table.
    windows: [(usize, Id); 3],
    resolver: Option<Resolver>,
    hidden: Option<Linear>,
    output: Linear,
    context_dropout: f64,
}

impl Network for Layers {
    fn forward(
        &self,
        graph: &mut Graph<'_>,
        batch: &[&Example],
        mut noise: Option<&mut ChaCha8Rng>,
    ) -> Output {
        // The paper counts the pronoun itself among the context features, and does not rescale.
        let is_shown =
            |_| !noise.as_mut().is_some_and(|noise| noise.random_bool(self.context_dropout));
        let shown: Vec<bool> = batch.iter().map(is_shown).collect();
        let mut parts = Vec::new();
        if self.pronouns > 0 {
            let one_hot = |(example, &shown): (&&Example, &bool)| {
                let pronoun = example.input(PRONOUN).first().copied().filter(|_| shown);
                (1..=self.pronouns as u32).map(move |id| f32::from(pronoun == Some(id)))
            };
            parts.push(graph.constant(
                batch.iter().zip(&shown).flat_map(one_hot).collect(),
                [batch.len(), self.pronouns],
            ));
        }
        for (input, table) in self.windows {
            let mut bags = Bags::default();
            for (example, &shown) in batch.iter().zip(&shown) {
                example
                    .input(input)
                    .chunks(1)
                    .for_each(|symbol| bags.push(if shown { symbol } else { &[] }, 1.0));
            }
            parts.push(graph.pool(table, bags).reshape([batch.len() as i32, -1]));
        }
        let (antecedent, focus) =
            self.resolver.as_ref().map(|resolver| resolver.resolve(graph, batch)).unzip();
        parts.extend(antecedent);
        let mut layer = Tensor::cat(parts, 1);
        if let Some(hidden) = &self.hidden {
            layer = sigmoid(hidden.apply(graph, layer));
        }
        Output { logits: self.output.apply(graph, layer), focus }
    }
}

/// Layers T, U, V and A.
struct Resolver {
    links: Id,
    link_bias: Id,
    score: Linear,
    activation: LinkActivation,
    antecedents: Id,
}

impl Resolver {
    /// The antecedent vector of each example, and the weight of each candidate.
    fn resolve(&self, graph: &mut Graph<'_>, batch: &[&Example]) -> (Tensor<2>, Tensor<2>) {
        let counts: Vec<_> = batch.iter().map(|example| example.places.len()).collect();
        let most = counts.iter().copied().max().unwrap_or(0).max(1);
        let (mut links, mut lemmas) = (Bags::default(), Bags::default());
        for example in batch {
            let input = |index: usize| {
                if index < example.input_count() { example.input(index) } else { &[] }
            };
            for first in (0..most).map(|candidate| LINKS + 2 * candidate) {
                links.push(input(first), 1.0);
                lemmas.push(input(first + 1), 1.0 / input(first + 1).len().max(1) as f32);
            }
        }
        let hidden = sigmoid(graph.pool(self.links, links) + graph.weights(self.link_bias));
        let scores = self.score.apply(graph, hidden).reshape([batch.len(), most]);
        let weights = match self.activation {
            LinkActivation::Sigmoid => sigmoid(scores) * graph.mask(&counts, most),
            LinkActivation::Softmax => masked_softmax(scores, graph.mask(&counts, most)),
        };
        (weighted_sum(weights.clone(), graph.pool(self.antecedents, lemmas)), weights)
    }
}

//! The layers of figure 1 of Hardmeier (2016).

use burn::tensor::Tensor;
use pronomix_task::Pair;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::features::{ANTECEDENTS, LEMMAS, LINKS, PRONOUN, SOURCE, TAGS};
use super::{Anaphora, LinkActivation};
use crate::device::{Batch, Graph, Id, PADDING, Pooling, Shapes};
use crate::features::{Example, Lexicon};
use crate::layers::embedding::embed;
use crate::layers::{Linear, masked_softmax, sigmoid, weighted_sum};
use crate::networks::{Forward, Network, NetworkOutput};

/// Keras's initial range for embeddings.
const EMBEDDING_BOUND: f32 = 0.05;

pub(super) struct Layers {
    pronouns: usize,
    /// Each window's input and table. All places of a window share the table.
    windows: [(usize, Id); 3],
    resolver: Option<Resolver>,
    hidden: Option<Linear>,
    output: Linear,
    context_dropout: f64,
}

impl Layers {
    pub fn new(
        settings: &Anaphora,
        pair: &Pair,
        lexicons: &[Lexicon],
        shapes: &mut Shapes,
    ) -> Self {
        let windows = [
            (SOURCE, "source", settings.embedding),
            (LEMMAS, "lemmas", settings.embedding),
            (TAGS, "tags", settings.tag_embedding),
        ]
        .map(|(input, name, width)| {
            (input, shapes.add(name, lexicons[input].size(), width, EMBEDDING_BOUND))
        });
        let resolver = settings.antecedents.then(|| Resolver {
            links: shapes.add(
                "links",
                lexicons[LINKS].size(),
                settings.link_hidden,
                EMBEDDING_BOUND,
            ),
            link_bias: shapes.add("link_bias", 1, settings.link_hidden, 0.0),
            score: Linear::new(shapes, "link_score", settings.link_hidden, 1),
            activation: settings.link_activation,
            antecedents: shapes.add(
                "antecedents",
                lexicons[ANTECEDENTS].size(),
                settings.embedding,
                EMBEDDING_BOUND,
            ),
        });
        let width = settings.embedding_layer_width(pair);
        let hidden =
            (settings.hidden > 0).then(|| Linear::new(shapes, "hidden", width, settings.hidden));
        let output = Linear::new(
            shapes,
            "output",
            hidden.map_or(width, |_| settings.hidden),
            pair.class_count(),
        );
        let pronouns = pair.source_pronouns().len();
        Self {
            pronouns,
            windows,
            resolver,
            hidden,
            output,
            context_dropout: settings.context_dropout,
        }
    }
}

impl Network for Layers {
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        mut noise: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_> {
        // The paper counts the pronoun itself among the context features, and does not rescale.
        let mut is_shown =
            || !noise.as_mut().is_some_and(|noise| noise.random_bool(self.context_dropout));
        let shown: Vec<_> = examples.iter().map(|example| (example, is_shown())).collect();
        let one_hot = |&(example, is_shown): &(&Example, bool)| {
            let pronoun = example.input(PRONOUN).first().copied().filter(|_| is_shown);
            (1..=self.pronouns as u32).map(move |id| f32::from(pronoun == Some(id)))
        };
        let pronouns = (self.pronouns > 0)
            .then(|| batch.floats(shown.iter().flat_map(one_hot), self.pronouns));
        let windows = self.windows.map(|(input, table)| {
            let ids = shown.iter().flat_map(|&(example, is_shown)| {
                example.input(input).iter().map(move |&id| if is_shown { id } else { PADDING })
            });
            (table, batch.ids(ids))
        });
        let (count, resolve) = (
            examples.len() as i32,
            self.resolver.as_ref().map(|resolver| resolver.collate(examples, batch)),
        );
        Box::new(move |graph| {
            let mut parts = Vec::from_iter(pronouns.map(|pronouns| graph.constant(pronouns)));
            parts.extend(windows.map(|(table, ids)| embed(graph, table, ids).reshape([count, -1])));
            let (antecedent, focus) = resolve.map(|resolve| resolve(graph)).unzip();
            parts.extend(antecedent);
            let mut layer = Tensor::cat(parts, 1);
            if let Some(hidden) = &self.hidden {
                let input = hidden.apply(graph, layer);
                layer = sigmoid(graph, input);
            }
            NetworkOutput { logits: self.output.apply(graph, layer), focus }
        })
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
    /// The pass that gives each example's antecedent vector, and each candidate's weight.
    fn collate<'a>(
        &'a self,
        examples: &[Example],
        batch: &mut Batch,
    ) -> impl FnOnce(&mut Graph<'_>) -> (Tensor<2>, Tensor<2>) + use<'a> {
        let counts = examples.iter().map(|example| example.places.len());
        let (count, most) = (examples.len(), counts.clone().max().unwrap_or(0).max(1));
        let [links, lemmas] =
            [(LINKS, Pooling::Sum(1.0)), (ANTECEDENTS, Pooling::Mean)].map(|(first, pooling)| {
                let bags = examples.iter().flat_map(|example| {
                    let inputs =
                        (first..example.input_count()).step_by(2).map(|input| example.input(input));
                    inputs.chain(std::iter::repeat(&[][..])).take(most)
                });
                batch.bags(&bags.collect::<Vec<_>>(), pooling)
            });
        let mask = batch.mask(counts, most);
        move |graph| {
            let links = embed(graph, self.links, links) + graph.matrix(self.link_bias);
            let (hidden, mask) = (sigmoid(graph, links), graph.constant(mask));
            let scores = self.score.apply(graph, hidden).reshape([count, most]);
            let weights = match self.activation {
                LinkActivation::Sigmoid => sigmoid(graph, scores) * mask,
                LinkActivation::Softmax => masked_softmax(scores, mask),
            };
            (weighted_sum(weights.clone(), embed(graph, self.antecedents, lemmas)), weights)
        }
    }
}

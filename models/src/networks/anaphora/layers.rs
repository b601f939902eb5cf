//! The layers of figure 1 of Hardmeier (2016).

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;
use pronomix_task::Pair;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{ANTECEDENTS, Anaphora, LEMMAS, LINKS, LinkActivation, PRONOUN, SOURCE, TAGS};
use crate::features::Example;
use crate::graph::{Bags, Graph};
use crate::layers::{Linear, masked_softmax, weighted_sum};
use crate::networks::{Network, Output};
use crate::parameters::{Id, Shapes};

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
    pub fn new(settings: &Anaphora, pair: &Pair, symbols: &[usize], shapes: &mut Shapes) -> Self {
        let windows = [
            (SOURCE, "source", settings.embedding),
            (LEMMAS, "lemmas", settings.embedding),
            (TAGS, "tags", settings.tag_embedding),
        ]
        .map(|(input, name, width)| {
            (input, shapes.table(name, symbols[input], width, EMBEDDING_BOUND))
        });
        let resolver = settings.antecedents.then(|| Resolver {
            links: shapes.table("links", symbols[LINKS], settings.link_hidden, EMBEDDING_BOUND),
            link_bias: shapes.add("link_bias".to_owned(), 1, settings.link_hidden, 0.0),
            score: Linear::new(shapes, "link_score", settings.link_hidden, 1),
            activation: settings.link_activation,
            antecedents: shapes.table(
                "antecedents",
                symbols[ANTECEDENTS],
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

//! TurkuNLP's network, which won the task (Luotolahti et al. 2016).
//!
//! Eight stacks of GRUs read towards the gap, from the left and from the right: over target
//! lemmas, target tags, the two joined, and source words. Their last states and an embedding of
//! the source pronoun go through one ReLU layer.

use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;

use super::{Design, Network, Output, column};
use crate::Result;
use crate::features::{Example, Limits, Recorder, Scene, lemma_and_tag};
use crate::graph::{Bags, Graph};
use crate::layers::Linear;
use crate::layers::gru::{Direction, Gru, Keep, Reading};
use crate::parameters::{Id, Shapes};
use crate::settings::{WIDEST, check};
use crate::train::{Balance, Training};

crate::settings! {
    /// The settings of the recurrent network. The defaults are the submitted system's.
    pub struct Recurrent {
        /// The most tokens read on either side of the gap
        window: usize = 50,
        /// Symbols seen less often than this are unknown
        min_count: usize = 2,
        /// The width of embeddings
        embedding: usize = 90,
        /// The width of each GRU
        gru: usize = 90,
        /// The layers in each stack of GRUs
        layers: usize = 2,
        /// The width of the ReLU layer
        hidden: usize = 320,
    }
}

/// The first four lexicons. Each has a left and then a right input; the pronoun's comes last.
const VIEWS: [&str; 4] = ["lemmas", "tags", "tokens", "words"];
const PRONOUNS: usize = VIEWS.len();

const EMBEDDING_BOUND: f32 = 0.5;

impl Design for Recurrent {
    fn check(&self) -> Result<()> {
        let sizes = [
            ("window", self.window),
            ("embedding", self.embedding),
            ("gru", self.gru),
            ("hidden", self.hidden),
        ];
        check(&sizes, 1..=WIDEST)?;
        check(&[("layers", self.layers)], 1..=16)
    }

    fn default_training(&self) -> Training {
        Training { balance: Balance::Loss, ..Training::default() }
    }

    fn lexicons(&self) -> Vec<Limits> {
        vec![
            Limits { min_count: self.min_count, ..Limits::most_frequent(usize::MAX) };
            PRONOUNS + 1
        ]
    }

    fn describe(&self, Scene { sentence, gap, .. }: Scene<'_>, recorder: &mut Recorder<'_>) {
        let sides = |at: usize, length: usize| {
            [at.saturating_sub(self.window)..at, at + 1..length.min(at + 1 + self.window)]
        };
        let target = sides(gap.target, sentence.target().len());
        let token = |at: usize| lemma_and_tag(sentence.target_token(at));
        target.iter().for_each(|side| recorder.sequence(0, side.clone().map(|at| token(at).0)));
        target.iter().for_each(|side| recorder.sequence(1, side.clone().map(|at| token(at).1)));
        let joined = |at: usize| <[&str; 2]>::from(token(at)).join("|");
        target.iter().for_each(|side| recorder.sequence(2, side.clone().map(joined)));
        for side in sides(gap.source, sentence.source().len()) {
            recorder.sequence(3, side.filter_map(|at| sentence.source_word(at)));
        }
        recorder.input(PRONOUNS, [sentence.pronoun(gap)]);
        recorder.example.length = target.iter().map(|side| side.len()).max().unwrap_or(0);
    }

    fn build(&self, pair: &Pair, symbols: &[usize], shapes: &mut Shapes) -> Box<dyn Network> {
        let mut grus = Vec::new();
        for (view, &symbols) in VIEWS.iter().zip(symbols) {
            let table = shapes.table(view, symbols, self.embedding, EMBEDDING_BOUND);
            for (side, direction) in [("left", Direction::Forward), ("right", Direction::Backward)]
            {
                grus.push((
                    Gru::new(shapes, &format!("{view}_{side}"), table, self.gru, self.layers),
                    direction,
                ));
            }
        }
        Box::new(Layers {
            pronouns: shapes.table("pronouns", symbols[PRONOUNS], self.embedding, EMBEDDING_BOUND),
            hidden: Linear::new(
                shapes,
                "hidden",
                grus.len() * self.gru + self.embedding,
                self.hidden,
            ),
            output: Linear::new(shapes, "output", self.hidden, pair.class_count()),
            grus,
        })
    }
}

struct Layers {
    grus: Vec<(Gru, Direction)>,
    pronouns: Id,
    hidden: Linear,
    output: Linear,
}

impl Network for Layers {
    fn forward(
        &self,
        graph: &mut Graph<'_>,
        batch: &[&Example],
        _: Option<&mut ChaCha8Rng>,
    ) -> Output {
        let readings: Vec<_> = (self.grus.iter().enumerate())
            .map(|(input, (gru, direction))| Reading {
                gru,
                sequences: column(batch, input),
                direction: *direction,
                keep: Keep::Last,
            })
            .collect();
        let mut parts = graph.read(&readings);
        parts
            .push(graph.pool(self.pronouns, Bags::singly(column(batch, self.grus.len()).concat())));
        let hidden = relu(self.hidden.apply(graph, Tensor::cat(parts, 1)));
        Output { logits: self.output.apply(graph, hidden), focus: None }
    }
}

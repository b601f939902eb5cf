//! TurkuNLP's network, which won the task (Luotolahti et al. 2016).
//!
//! Eight stacks of GRUs read towards the gap, from the left and from the right: over target
//! lemmas, target tags, the two joined, and source words. Their last states and an embedding of
//! the source pronoun go through one ReLU layer.

use burn::tensor::Tensor;
use burn::tensor::activation::relu;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;

use super::kind::{About, Forward, Inputs, Network, NetworkKind, NetworkOutput, column};
use crate::Result;
use crate::device::{Batch, Id, Shapes};
use crate::features::{Example, ExampleBuilder, Extractor, GapContext, Limits, word_and_tag};
use crate::hyperparameters::{Balance, MAX_WIDTH, Training, check};
use crate::layers::Linear;
use crate::layers::embedding::embed;
use crate::layers::gru::{self, Direction, Gru, Pass, ReturnStates, Sequences};

pronomix_task::settings! {
    /// The settings of the recurrent network. The defaults are the submitted system's.
    pub(super) struct Recurrent {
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

impl NetworkKind for Recurrent {
    fn about(&self) -> About {
        About::new("recurrent", "TurkuNLP's stacked GRUs, which won the task")
    }

    fn check(&self) -> Result<()> {
        let sizes = [
            ("window", self.window),
            ("embedding", self.embedding),
            ("gru", self.gru),
            ("hidden", self.hidden),
        ];
        check(&sizes, 1..=MAX_WIDTH)?;
        check(&[("layers", self.layers)], 1..=16)
    }

    fn default_training(&self) -> Training {
        Training { balance: Balance::Loss, ..Training::default() }
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        let mut grus = Vec::new();
        for (view, lexicon) in VIEWS.iter().zip(&inputs.lexicons) {
            let table = shapes.add(*view, lexicon.size(), self.embedding, EMBEDDING_BOUND);
            for (side, direction) in [("left", Direction::Forward), ("right", Direction::Backward)]
            {
                grus.push((
                    Gru::new(shapes, &format!("{view}_{side}"), table, self.gru, self.layers),
                    direction,
                ));
            }
        }
        Box::new(Layers {
            pronouns: shapes.add(
                "pronouns",
                inputs.lexicons[PRONOUNS].size(),
                self.embedding,
                EMBEDDING_BOUND,
            ),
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

impl Extractor for Recurrent {
    fn lexicons(&self) -> Vec<Limits> {
        vec![
            Limits { min_count: self.min_count, ..Limits::most_frequent(usize::MAX) };
            PRONOUNS + 1
        ]
    }

    fn describe(
        &self,
        GapContext { pair, sentence, gap, .. }: GapContext<'_>,
        builder: &mut ExampleBuilder<'_>,
    ) {
        let sides = |at: usize, length: usize| {
            [at.saturating_sub(self.window)..at, at + 1..length.min(at + 1 + self.window)]
        };
        let target = sides(gap.target, sentence.target().len());
        let token = |at: usize| word_and_tag(pair, sentence.target_token(at));
        target.iter().for_each(|side| builder.sequence(0, side.clone().map(|at| token(at).0)));
        target.iter().for_each(|side| builder.sequence(1, side.clone().map(|at| token(at).1)));
        let joined = |at: usize| <[&str; 2]>::from(token(at)).join("|");
        target.iter().for_each(|side| builder.sequence(2, side.clone().map(joined)));
        for side in sides(gap.source, sentence.source().len()) {
            builder.sequence(3, side.filter_map(|at| sentence.source_word(at)));
        }
        builder.input(PRONOUNS, [sentence.pronoun(gap)]);
        builder.example.length = target.iter().map(|side| side.len()).max().unwrap_or(0);
    }
}

struct Layers {
    grus: Vec<(Gru, Direction)>,
    pronouns: Id,
    hidden: Linear,
    output: Linear,
}

impl Network for Layers {
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        _: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_> {
        let sides =
            |view| Sequences::new(batch, [0, 1].map(|side| column(examples, 2 * view + side)));
        let passes: Vec<_> = (self.grus.iter().zip((0..VIEWS.len()).flat_map(sides)))
            .map(|(&(ref gru, direction), sequences)| Pass {
                gru,
                sequences,
                direction,
                states: ReturnStates::Last,
            })
            .collect();
        let pronouns = batch.ids(column(examples, self.grus.len()).concat());
        Box::new(move |graph| {
            let mut parts = gru::run(graph, &passes);
            parts.push(embed(graph, self.pronouns, pronouns));
            let hidden = relu(self.hidden.apply(graph, Tensor::cat(parts, 1)));
            NetworkOutput { logits: self.output.apply(graph, hidden), focus: None }
        })
    }
}

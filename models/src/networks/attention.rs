//! Kyoto's network: section 2.2 of Dabre et al. (2016).
//!
//! A bi-GRU reads the source sentence. Two more GRUs read the target lemmas, from either end up
//! to the gap. The paper does not say what queries the attention over the source: here the two
//! target states do, as the decoder's state does in Bahdanau et al. (2015).

use std::borrow::Cow;

use burn::tensor::Tensor;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;

use super::kind::{About, Forward, Inputs, Network, NetworkKind, NetworkOutput, column};
use crate::device::{Batch, Shapes};
use crate::features::{Example, ExampleBuilder, Extractor, GapContext, Limits, lemma_and_tag};
use crate::hyperparameters::{MAX_WIDTH, Training, check};
use crate::layers::gru::{self, Direction, Gru, Pass, ReturnStates, Sequences};
use crate::layers::{self, Linear, Maxout, weighted_sum};
use crate::{Place, Result};

pronomix_task::settings! {
    /// The settings of the attention network. The defaults are the paper's.
    pub(super) struct Attention {
        /// The most frequent words kept of each language
        vocabulary: usize = 600_000,
        /// Words seen less often than this are unknown
        min_count: usize = 1,
        /// The most words read on either side of the pronoun, and of the gap
        window: usize = 100,
        /// The width of word embeddings
        embedding: usize = 100,
        /// The width of each GRU
        gru: usize = 200,
        /// The width of the attention's hidden layer
        attention: usize = 200,
        /// The width of the maxout layer
        maxout: usize = 150,
        /// Whether the source pronoun has embeddings of its own, which tell the network where it is
        mark_pronoun: bool = false,
    }
}

// The lexicons.
const WORDS: usize = 0;
const LEMMAS: usize = 1;
// The inputs.
const SOURCE: usize = 0;
const LEFT: usize = 1;
const RIGHT: usize = 2;

const EMBEDDING_BOUND: f32 = 0.5;

impl NetworkKind for Attention {
    fn about(&self) -> About {
        About::new("attention", "Kyoto's attention network")
    }

    fn check(&self) -> Result<()> {
        let widths = [
            ("embedding", self.embedding),
            ("window", self.window),
            ("gru", self.gru),
            ("attention", self.attention),
            ("maxout", self.maxout),
        ];
        check(&widths, 1..=MAX_WIDTH)?;
        check(&[("vocabulary", self.vocabulary)], 1..=u32::MAX as usize - 1)
    }

    fn default_training(&self) -> Training {
        Training { weight_decay: 1e-6, ..Training::default() }
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        let words =
            shapes.add("words", inputs.lexicons[WORDS].size(), self.embedding, EMBEDDING_BOUND);
        let lemmas =
            shapes.add("lemmas", inputs.lexicons[LEMMAS].size(), self.embedding, EMBEDDING_BOUND);
        Box::new(Layers {
            forward: Gru::new(shapes, "forward", words, self.gru, 1),
            backward: Gru::new(shapes, "backward", words, self.gru, 1),
            left: Gru::new(shapes, "left", lemmas, self.gru, 1),
            right: Gru::new(shapes, "right", lemmas, self.gru, 1),
            attention: layers::Attention::new(shapes, 2 * self.gru, 2 * self.gru, self.attention),
            maxout: Maxout::new(shapes, "maxout", 4 * self.gru, self.maxout),
            output: Linear::new(shapes, "output", self.maxout, pair.class_count()),
        })
    }
}

impl Extractor for Attention {
    fn lexicons(&self) -> Vec<Limits> {
        vec![Limits { min_count: self.min_count, ..Limits::most_frequent(self.vocabulary) }; 2]
    }

    fn describe(
        &self,
        GapContext { sentence, gap, .. }: GapContext<'_>,
        builder: &mut ExampleBuilder<'_>,
    ) {
        let marked = |(position, word)| match self.mark_pronoun && position == gap.source {
            true => Cow::Owned(format!("pronoun {word}")),
            false => Cow::Borrowed(word),
        };
        let around = |at: usize, length: usize| {
            at.saturating_sub(self.window)..length.min(at + 1 + self.window)
        };
        let (source, target) = (
            around(gap.source, sentence.source().len()),
            around(gap.target, sentence.target().len()),
        );
        let lemma = |at: usize| lemma_and_tag(sentence.target_token(at)).0;
        let words = source.clone().filter_map(|at| Some((at, sentence.source_word(at)?)));
        builder.sequence(WORDS, words.map(marked));
        builder.sequence(LEMMAS, (target.start..gap.target).map(lemma));
        builder.sequence(LEMMAS, (gap.target + 1..target.end).map(lemma));
        builder.example.length = source.len();
        builder.example.places = source.map(|word| Place { line: sentence.line, word }).collect();
    }
}

struct Layers {
    forward: Gru,
    backward: Gru,
    left: Gru,
    right: Gru,
    attention: layers::Attention,
    maxout: Maxout,
    output: Linear,
}

impl Network for Layers {
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        _: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_> {
        let [source] = Sequences::new(batch, [column(examples, SOURCE)]);
        let [left, right] =
            Sequences::new(batch, [LEFT, RIGHT].map(|input| column(examples, input)));
        let mask =
            batch.mask(examples.iter().map(|example| example.input(SOURCE).len()), source.longest);
        // Long and short passes alternate, so that two threads get a like share.
        let passes = [
            (&self.forward, source, Direction::Forward, ReturnStates::All),
            (&self.left, left, Direction::Forward, ReturnStates::Last),
            (&self.backward, source, Direction::Backward, ReturnStates::All),
            (&self.right, right, Direction::Backward, ReturnStates::Last),
        ]
        .map(|(gru, sequences, direction, states)| Pass {
            gru,
            sequences,
            direction,
            states,
        });
        Box::new(move |graph| {
            let (states, mask) = (gru::run(graph, &passes), graph.constant(mask));
            let source = Tensor::cat(vec![states[0].clone(), states[2].clone()], 1);
            let target = Tensor::cat(vec![states[1].clone(), states[3].clone()], 1);
            let weights = self.attention.weights(graph, source.clone(), target.clone(), mask);
            let joined = Tensor::cat(vec![weighted_sum(weights.clone(), source), target], 1);
            let hidden = self.maxout.apply(graph, joined);
            NetworkOutput { logits: self.output.apply(graph, hidden), focus: Some(weights) }
        })
    }
}

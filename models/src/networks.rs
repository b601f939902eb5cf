//! The networks: what each reads of a gap, and how it turns that into class scores.

mod anaphora;
mod attention;
mod encoder;
mod linear;
mod recurrent;

use burn::tensor::Tensor;
use pronomix_task::Pair;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

pub use anaphora::{Anaphora, LinkActivation};
pub use attention::Attention;
pub use encoder::Encoder;
pub use linear::Linear;
pub use recurrent::Recurrent;

use crate::Result;
use crate::features::{Example, Limits, Recorder, Scene};
use crate::graph::Graph;
use crate::parameters::Shapes;
use crate::train::Training;

/// A network and its sizes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    /// The latent-anaphora network of Hardmeier (2016).
    Anaphora(Anaphora),
    /// The attention network of Dabre et al. (2016).
    Attention(Attention),
    /// The stacked GRUs of Luotolahti et al. (2016).
    Recurrent(Recurrent),
    /// A log-linear model, which is a network without a hidden layer.
    Linear(Linear),
    /// A head on a pretrained encoder.
    Encoder(Encoder),
}

/// What a network reads of a gap.
pub(crate) enum Reads<'a> {
    Symbols(&'a dyn Design),
    States(&'a Encoder),
}

impl Architecture {
    /// How the network's authors trained it, as far as they say.
    pub fn default_training(&self) -> Training {
        match self.reads() {
            Reads::Symbols(design) => design.default_training(),
            Reads::States(_) => Encoder::default_training(),
        }
    }

    /// Refuses impossible sizes.
    pub fn check(&self) -> Result<()> {
        match self.reads() {
            Reads::Symbols(design) => design.check(),
            Reads::States(encoder) => encoder.check(),
        }
    }

    /// Whether it reads earlier sentences, and so needs to know where documents start.
    pub fn uses_documents(&self) -> bool {
        match self.reads() {
            Reads::Symbols(design) => design.earlier_sentences() > 0,
            Reads::States(encoder) => encoder.window > 0,
        }
    }

    pub(crate) fn reads(&self) -> Reads<'_> {
        match self {
            Self::Anaphora(design) => Reads::Symbols(design),
            Self::Attention(design) => Reads::Symbols(design),
            Self::Recurrent(design) => Reads::Symbols(design),
            Self::Linear(design) => Reads::Symbols(design),
            Self::Encoder(encoder) => Reads::States(encoder),
        }
    }
}

/// A network that reads symbols, before it has seen any data.
pub(crate) trait Design {
    fn check(&self) -> Result<()>;

    fn default_training(&self) -> Training;

    /// Its lexicons, in the order in which [`Design::describe`] numbers them.
    fn lexicons(&self) -> Vec<Limits>;

    /// How many sentences before the gap's own it reads.
    fn earlier_sentences(&self) -> usize {
        0
    }

    /// Records the inputs of one gap.
    fn describe(&self, scene: Scene<'_>, recorder: &mut Recorder<'_>);

    /// Adds its matrices to `shapes`, given the size of each lexicon.
    fn build(&self, pair: &Pair, symbols: &[usize], shapes: &mut Shapes) -> Box<dyn Network>;
}

/// What a network makes of a batch.
pub(crate) struct Output {
    /// `[batch, classes]`
    pub logits: Tensor<2>,
    /// The weight of each of an example's places, padded.
    pub focus: Option<Tensor<2>>,
}

pub(crate) trait Network: Send + Sync {
    /// `noise` is given in training only.
    fn forward(
        &self,
        graph: &mut Graph<'_>,
        batch: &[&Example],
        noise: Option<&mut ChaCha8Rng>,
    ) -> Output;
}

/// One input of every example.
fn column<'a>(batch: &[&'a Example], input: usize) -> Vec<&'a [u32]> {
    batch.iter().map(|example| example.input(input)).collect()
}

#[cfg(test)]
mod tests;

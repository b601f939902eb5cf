//! The anaphora network's settings.

use serde::{Deserialize, Serialize};

/// How layer V turns link scores into weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum LinkActivation {
    /// Each candidate on its own.
    Sigmoid,
    /// The candidates compete.
    Softmax,
}

pronomix_task::settings! {
    /// The settings of the latent-anaphora network. The defaults are the submitted system's.
    pub(crate) struct Anaphora {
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
        /// The fraction of training examples that are shown without their context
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
        /// The most letters in the lemma endings that an antecedent shows
        endings: usize = 0,
        /// Whether only nouns are candidates, with a few features of agreement, distance and role in
        /// place of CORT's
        salience: bool = false,
    }
}

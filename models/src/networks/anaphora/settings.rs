//! The anaphora network's settings.

use std::fmt;

use pronomix_task::{Editable, Setting};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::networks::kind::Json;

/// How layer V turns link scores into weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LinkActivation {
    /// Each candidate on its own.
    Sigmoid,
    /// The candidates compete.
    Softmax,
}

pronomix_task::settings! {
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

pronomix_task::settings! {
    /// The settings that format 1 lacks.
    pub(super) struct Links {
        /// Whether only nouns are candidates, with a few features of agreement, distance and role in
        /// place of CORT's
        salience: bool = false,
    }
}

/// All the settings of the network.
#[derive(Clone, Default)]
pub(crate) struct AnaphoraKind {
    pub(super) settings: Anaphora,
    pub(super) links: Links,
}

impl From<Anaphora> for AnaphoraKind {
    fn from(settings: Anaphora) -> Self {
        Self { settings, links: Links::default() }
    }
}

impl fmt::Debug for AnaphoraKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(formatter)?;
        if self.links.salience { write!(formatter, " {:?}", self.links) } else { Ok(()) }
    }
}

impl Editable for AnaphoraKind {
    fn settings(&self) -> Vec<Setting> {
        self.settings.settings().into_iter().chain(self.links.settings()).collect()
    }

    fn set(&mut self, name: &str, value: &toml::Value) -> std::result::Result<(), toml::de::Error> {
        self.settings.set(name, value).and_then(|()| self.links.set(name, value))
    }
}

impl Json for AnaphoraKind {
    fn to_json(&self) -> Value {
        let mut json = self.settings.to_json();
        if self.links.salience {
            json["salience"] = true.into();
        }
        json
    }

    fn read_json(&mut self, mut json: Value) -> serde_json::Result<()> {
        let salience = json.as_object_mut().and_then(|all| all.remove("salience"));
        self.links.salience = salience == Some(true.into());
        self.settings.read_json(json)
    }
}

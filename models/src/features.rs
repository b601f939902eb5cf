//! From task files to examples: for each gap, lists of numbered symbols.

pub(crate) mod agreement;
mod context;
mod dataset;
mod encoded;
mod example;
mod extract;
mod genders;
mod lexicon;
pub(crate) mod links;
mod mentions;
pub(crate) mod salience;
mod tokens;

pub(crate) use context::{GapContext, Resources, for_each_gap};
pub use dataset::Dataset;
pub(crate) use encoded::Encoded;
pub use example::Example;
pub(crate) use example::ExampleBuilder;
pub(crate) use extract::Extractor;
pub use lexicon::Lexicon;
pub(crate) use lexicon::Limits;
pub(crate) use mentions::Analysed;
pub(crate) use tokens::{endings, lemma_and_tag, word_and_tag};

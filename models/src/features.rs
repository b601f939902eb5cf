//! From task files to examples: for each gap, lists of numbered symbols.

mod context;
mod dataset;
mod encoded;
mod example;
mod extract;
mod lexicon;
pub(crate) mod links;
mod mentions;
mod tokens;

pub(crate) use context::{GapContext, for_each_gap};
pub use dataset::Dataset;
pub(crate) use encoded::Encoded;
pub use example::Example;
pub(crate) use example::ExampleBuilder;
pub(crate) use extract::Extractor;
pub use lexicon::Lexicon;
pub(crate) use lexicon::Limits;
pub(crate) use mentions::Analysed;
pub(crate) use tokens::lemma_and_tag;

//! N-gram language models: Kneser-Ney estimation, ARPA files, a memory-mapped model and lattice
//! decoding. All scores are log10 unless a name says otherwise.
//!
//! A model is built or read into a [`Trie`], which [`arpa::write`] and [`MappedModel`] turn into
//! files. Anything that implements [`LanguageModel`] can be queried.
//!
//! ```
//! use pronomix_lm::estimate::{Corpus, Settings};
//! use pronomix_lm::{LanguageModel, MappedModel, State};
//!
//! let mut corpus = Corpus::new(Settings { order: 3, ..Settings::default() })?;
//! corpus.read("she swims\nthey swim\n".as_bytes(), "example")?;
//! let model = MappedModel::from_trie(&corpus.estimate()?.trie)?;
//!
//! let word = |text: &str| model.word(text.as_bytes());
//! let (_, they) = model.score(&State::default(), word("they"));
//! let log10 = |next: &str| model.score(&they, word(next)).0.log10;
//! assert!(log10("swim") > log10("swims"));
//! # Ok::<(), pronomix_lm::Error>(())
//! ```

pub mod arpa;
pub mod disambig;
mod error;
pub mod estimate;
mod key;
pub mod lattice;
pub mod limits;
mod mapped;
mod model;
pub mod query;
mod store;
mod text;
mod trie;
mod vocabulary;

pub use error::{Error, Result};
pub use mapped::MappedModel;
pub use model::{Batch, LanguageModel, MAX_ORDER, Score, State};
pub use trie::{LogProbs, Ngrams, Trie};
pub use vocabulary::{Vocabulary, WordId};

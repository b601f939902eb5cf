//! The WMT16 cross-lingual pronoun prediction task: language pairs, task files, posterior tables
//! and the official scores.
//!
//! ```
//! use pronomix_task::{Pair, Scores, Sentence};
//!
//! let pair = Pair::builtin("en-fr").unwrap();
//! let line = "ils\tils|PRON\tThey swim .\tREPLACE_0 nager|VER .|.\t0-0 1-1 2-2";
//! let sentence = Sentence::parse(line, Some(&pair)).unwrap();
//! let gold = sentence.gaps()[0].class.unwrap();
//! assert_eq!(pair.class_name(gold), "ils");
//!
//! // Macro-recall divides by all eight classes, even those that the gold file lacks.
//! assert_eq!(Scores::new(&pair, &[gold], &[gold]).macro_recall, 1.0 / 8.0);
//! ```

mod annotation;
mod check;
mod conllu;
mod coreference;
mod document_names;
mod documents;
mod error;
#[doc(hidden)]
pub mod extract;
mod file;
mod fit;
mod folding;
mod gap_id;
mod gaps;
mod groups;
#[doc(hidden)]
pub mod input;
mod labelling;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod links;
#[doc(hidden)]
pub mod output;
mod overlap;
mod pair;
mod parses;
mod posteriors;
#[doc(hidden)]
pub mod predictions;
mod score;
mod sentence;
mod settings;
mod tally;

pub use error::{Error, Result};
pub use file::TaskFile;
pub use gap_id::GapId;
pub use gaps::Gaps;
pub use overlap::Overlap;
pub use pair::{Class, Measure, Pair};
pub use posteriors::Posteriors;
pub use score::{ClassScore, Scores};
pub use sentence::{Gap, Sentence, Token};
#[doc(hidden)]
pub use {
    check::FileReport,
    conllu::Word,
    coreference::Resolution,
    document_names::document_names,
    documents::{find_ids, ids_beside},
    error::Problem,
    file::{Rereadable, Sentences},
    groups::{Groups, Unit},
    pair::{ExtractionRules, GenderTest, Head, Inflection, MentionRules, Noun},
    parses::{Entity, Parse, Parses},
    settings::{Editable, Setting, Settings},
    tally::Tally,
};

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

mod check;
mod documents;
mod error;
pub mod extract;
mod file;
mod fit;
mod gaps;
mod groups;
pub mod input;
mod labelling;
pub mod limits;
pub mod links;
pub mod output;
mod pair;
mod posteriors;
pub mod predictions;
mod score;
mod sentence;
mod tally;

pub use check::Census;
pub use documents::ids_beside;
pub use error::{Error, Fault, Result};
pub use file::{Sentences, TaskFile};
pub use gaps::{GapId, Gaps};
pub use groups::{Groups, Unit};
pub use pair::{Class, ExtractionRules, GenderTest, Head, MentionRules, Pair};
pub use posteriors::Posteriors;
pub use score::{ClassScore, Scores};
pub use sentence::{Gap, Sentence, Token};
pub use tally::Tally;

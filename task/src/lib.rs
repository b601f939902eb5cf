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
mod documents;
mod error;
pub mod extract;
mod file;
mod folded_labels;
mod gap_id;
mod gaps;
mod groups;
pub mod input;
mod labelling;
mod labels;
pub mod limits;
pub mod links;
pub mod output;
mod overlap;
mod pair;
mod pair_check;
mod parses;
mod posteriors;
pub mod predictions;
mod score;
mod sentence;
mod settings;
mod source_text;
mod table;
mod table_header;
mod tally;

pub use check::FileReport;
pub use conllu::Word;
pub use coreference::Resolution;
pub use documents::{find_ids, ids_beside};
pub use error::{Error, Problem, Result};
pub use file::{Rereadable, Sentences, TaskFile};
pub use gap_id::GapId;
pub use gaps::Gaps;
pub use groups::{Groups, Unit};
pub use labels::{Antecedent, Labels};
pub use overlap::Overlap;
pub use pair::{
    Class, ExtractionRules, GenderTest, Head, Inflection, Measure, MentionRules, Noun, Pair,
};
pub use parses::{Entity, Parse, Parses};
pub use posteriors::Posteriors;
pub use score::{ClassScore, Scores};
pub use sentence::{Gap, Sentence, Token};
pub use settings::{Editable, Setting, Settings};
pub use tally::Tally;

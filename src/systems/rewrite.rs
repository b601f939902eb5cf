//! The source-aware token stream: figure 2 of Hardmeier (2016).
//!
//! ```
//! use pronomix::systems::rewrite::{Form, line};
//! use pronomix::task::Sentence;
//!
//! let text = "ils\tils|PRON\tIt 's got these lures .\tREPLACE_0 avoir|VER ce|PRON leurre|NOM .|.\t0-0";
//! let sentence = Sentence::parse(text, None)?;
//! assert_eq!(line(&sentence, None, Form::Training), "It REPLACE_ils avoir ce leurre .");
//! assert_eq!(line(&sentence, None, Form::Test), "It REPLACE avoir ce leurre .");
//! # Ok::<(), pronomix::task::Problem>(())
//! ```

use pronomix_task::{Pair, Sentence, Token};

/// What stands in a gap.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    /// `REPLACE_<class>`
    Training,
    /// `REPLACE`
    Test,
}

/// The token for a class in the training stream.
pub fn class_token(class: &str) -> String {
    format!("REPLACE_{class}")
}

/// The target lemmas, with the source pronoun before each gap. With the pair that the sentence
/// was read with, classes get their own names; without, they stay as the file spells them.
pub fn line(sentence: &Sentence, pair: Option<&Pair>, form: Form) -> String {
    tokens(sentence, pair, form, true)
}

/// The same, with or without the source pronouns.
pub(crate) fn tokens(
    sentence: &Sentence,
    pair: Option<&Pair>,
    form: Form,
    with_pronouns: bool,
) -> String {
    let mut line = String::new();
    for token in sentence.target() {
        match token {
            Token::Word { lemma, .. } => line += lemma,
            Token::Gap(gap) => {
                let token = sentence
                    .class_name(gap, pair)
                    .filter(|_| form == Form::Training)
                    .map_or_else(|| "REPLACE".to_owned(), class_token);
                if with_pronouns {
                    line.extend([sentence.pronoun(gap), " "]);
                }
                line += &token;
            }
        }
        line.push(' ');
    }
    line.pop();
    line
}

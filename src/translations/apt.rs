//! Scoring translations' pronouns against a reference: by APT (Miculicich Werlen and Popescu-Belis
//! 2017), and by the share that is correct.

mod renderings;
mod rules;
mod scores;

pub(crate) use renderings::follow;
pub(crate) use rules::{AptRules, CASES, Verdict};
pub(crate) use scores::{Apt, Outcome, Pronoun};

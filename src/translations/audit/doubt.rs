//! How much a model doubts the word that a translator has chosen.

use pronomix_task::{Class, Pair};

/// The doubt from 0 to 1 about the class `written`, and the class to write in its place. `row` is
/// the model's probability of each class.
pub(super) fn doubt(pair: &Pair, row: &[f64], written: Class) -> (f64, Class) {
    let rivals = pair.classes().filter(|&class| class != written && pair.is_pronoun(class));
    let rival = rivals.max_by(|a, b| row[a.0].total_cmp(&row[b.0])).unwrap_or(written);
    ((row[rival.0] - row[written.0]).max(0.0), rival)
}

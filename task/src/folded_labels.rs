//! Noticing gold labels that a pair reads as other classes than the file names.

use std::collections::BTreeMap;
use std::path::Path;

use crate::{Pair, Sentence};

/// How often each label of a file occurs.
#[derive(Default)]
pub(crate) struct FoldedLabels(BTreeMap<String, usize>);

impl FoldedLabels {
    pub fn add(&mut self, sentence: &Sentence) {
        for label in sentence.gaps().iter().filter_map(|gap| sentence.label(gap)) {
            *self.0.entry(label.to_owned()).or_default() += 1;
        }
    }

    /// The warning for the file at `path`, if some of its labels are only spellings in `pair`.
    pub fn warning(&self, pair: &Pair, path: &Path) -> Option<String> {
        let folded = self.0.iter().filter(|(label, _)| !pair.is_class_name(label));
        let describe = |(label, count): (&String, _)| {
            Some(format!("`{label}` into {} ({count} in all)", pair.class_name(pair.class(label)?)))
        };
        let folded: Vec<_> = folded.filter_map(describe).collect();
        if folded.is_empty() {
            return None;
        }
        let fits = |other: &Pair| {
            other.source_pronouns() == pair.source_pronouns()
                && self.0.keys().all(|label| other.is_class_name(label))
        };
        let fix = Pair::builtins().find(fits).map_or(String::new(), |other| {
            format!("; the pair that has this file's classes is --pair {}", other.name())
        });
        let (path, name) = (path.display(), pair.name());
        Some(format!("{path}: {name} folds the gold label {}{fix}", folded.join(", ")))
    }
}

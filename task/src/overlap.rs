//! The sentences that a held-out file shares with the text that a system has learnt from.

use std::collections::HashSet;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};

use crate::Gaps;

/// A sentence with this many source words hardly recurs by chance.
const LONG_SENTENCE: usize = 10;
/// A shorter one counts only together with those before it, up to this many words.
const PASSAGE: usize = 30;

/// What each sentence with gaps is recognised by; `None` if that is too little text.
fn keys(gaps: &Gaps) -> impl Iterator<Item = Option<u64>> {
    let sources = gaps.sources();
    (0..sources.len()).map(move |at| {
        if sources[at].words >= LONG_SENTENCE {
            return Some(sources[at].hash);
        }
        let (mut hasher, mut words) = (DefaultHasher::new(), 0);
        sources[..=at].iter().rev().find(|source| {
            source.hash.hash(&mut hasher);
            words += source.words.max(1);
            words >= PASSAGE
        })?;
        Some(hasher.finish())
    })
}

/// Text that a dev or test file shares with other files, which makes its scores too high.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Overlap {
    /// `dev` or `test`.
    pub set: String,
    /// Its file.
    pub file: String,
    /// `training` or `dev`.
    pub with: String,
    /// The files that have its sentences.
    pub files: Vec<String>,
    /// The number of its sentences with gaps that they have.
    pub shared: usize,
    /// The number of all its sentences with gaps.
    pub sentences: usize,
}

impl Overlap {
    /// What the file of `set` shares with the `others`, which are called `with`.
    pub fn find<'a>(
        set: &str,
        gaps: &Gaps,
        with: &str,
        others: impl IntoIterator<Item = &'a Gaps>,
    ) -> Option<Self> {
        let own: HashSet<_> = keys(gaps).flatten().collect();
        let (mut found, mut files, mut is_copy) = (HashSet::new(), Vec::new(), false);
        for other in others {
            let shared: Vec<_> = keys(other).flatten().filter(|key| own.contains(key)).collect();
            let is_same = !gaps.ids().is_empty() && gaps.has_same_text(other);
            let name = other.path().display().to_string();
            if (is_same || !shared.is_empty()) && !files.contains(&name) {
                files.push(name);
            }
            found.extend(shared);
            is_copy |= is_same;
        }
        let is_shared = |key: &Option<u64>| is_copy || key.is_some_and(|key| found.contains(&key));
        (!files.is_empty()).then(|| Self {
            set: set.to_owned(),
            file: gaps.path().display().to_string(),
            with: with.to_owned(),
            files,
            shared: keys(gaps).filter(is_shared).count(),
            sentences: gaps.sources().len(),
        })
    }

    /// Whether a tenth of the sentences or more are shared.
    pub fn is_heavy(&self) -> bool {
        10 * self.shared >= self.sentences
    }
}

impl fmt::Display for Overlap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { set, file, with, files, shared, sentences } = self;
        write!(
            formatter,
            "{shared} of the {sentences} sentences with gaps in {file} are also in the {with} text ({}), and that overlap makes the {set} scores too high",
            files.join(", ")
        )
    }
}

//! Sorting gaps into buckets, by their sentences or by the user's labels.

use std::collections::HashMap;

use pronomix_task::{Antecedent, Gaps, Labels, Pair, TaskFile};

use crate::Result;

/// The bucket of the gaps that have no label or no antecedent.
const UNLABELLED: &str = "(none)";
pub(super) const ANTECEDENT_DISTANCE: &str = "antecedent-distance";
pub(crate) const DOCUMENT: &str = "document";

/// One way to sort all the gaps.
#[derive(Clone, Debug)]
pub(crate) struct Division {
    pub name: String,
    /// None is empty.
    pub buckets: Vec<String>,
    /// The bucket of each gap.
    pub of_gap: Vec<usize>,
    /// Whether it is a column of the user's.
    pub is_label: bool,
}

impl Division {
    /// Buckets go by their gaps' rank, and of one rank the largest comes first.
    fn new(name: &str, gaps: impl IntoIterator<Item = (usize, String)>) -> Self {
        let gaps: Vec<_> = gaps.into_iter().collect();
        let mut found: HashMap<&str, (usize, usize)> = HashMap::new();
        gaps.iter().for_each(|(rank, bucket)| found.entry(bucket).or_insert((*rank, 0)).1 += 1);
        let mut buckets: Vec<_> = found.keys().copied().collect();
        buckets.sort_by_key(|bucket| (found[bucket].0, usize::MAX - found[bucket].1, *bucket));
        let place: HashMap<_, _> = buckets.iter().copied().zip(0..).collect();
        Self {
            name: name.to_owned(),
            of_gap: gaps.iter().map(|(_, bucket)| place[bucket.as_str()]).collect(),
            buckets: buckets.into_iter().map(str::to_owned).collect(),
            is_label: false,
        }
    }

    pub fn bucket(&self, gap: usize) -> &str {
        &self.buckets[self.of_gap[gap]]
    }
}

/// Every division there is. A label takes the place of a built-in division of its name.
pub(super) fn divisions(
    pair: &Pair,
    file: &TaskFile,
    gaps: &Gaps,
    labels: &Labels,
) -> Result<Vec<Division>> {
    let mut document = (0, String::new());
    let mut keys: [Vec<_>; 4] = Default::default();
    for sentence in file.sentences(pair)? {
        let sentence = sentence?;
        if sentence.starts_document {
            let number = document.0 + 1;
            document =
                (number, sentence.new_document.as_deref().map_or(number.to_string(), Into::into));
        }
        for gap in sentence.gaps() {
            let pronoun = sentence.pronoun(gap).trim_start_matches('-').to_lowercase();
            let own = [
                (0, pronoun),
                length(sentence.source().len()),
                crowding(sentence.gaps().len()),
                document.clone(),
            ];
            keys.iter_mut().zip(own).for_each(|(keys, key)| keys.push(key));
        }
    }
    let built_in = ["pronoun", "length", "gaps-in-sentence", DOCUMENT].into_iter().zip(keys);
    let mut all: Vec<_> = built_in.map(|(name, keys)| Division::new(name, keys)).collect();
    if !labels.antecedents.is_empty() {
        let distances = gaps.ids().iter().zip(&labels.antecedents);
        all.push(Division::new(
            ANTECEDENT_DISTANCE,
            distances.map(|(id, to)| distance(id.line, *to)),
        ));
    }
    for (name, labels) in &labels.columns {
        // Whole numbers go in their order, before the words.
        let key = |label: &Option<String>| match label {
            Some(label) => (label.parse().unwrap_or(usize::MAX - 1), label.clone()),
            None => (usize::MAX, UNLABELLED.to_owned()),
        };
        all.retain(|division| division.name != *name);
        all.push(Division { is_label: true, ..Division::new(name, labels.iter().map(key)) });
    }
    Ok(all)
}

fn length(words: usize) -> (usize, String) {
    match words.saturating_sub(1) / 10 {
        tens @ 0..4 => (tens, format!("{} to {} words", 10 * tens + 1, 10 * tens + 10)),
        _ => (4, "over 40 words".to_owned()),
    }
}

fn crowding(gaps: usize) -> (usize, String) {
    (gaps.min(3), ["1 gap", "2 gaps", "3 or more"][gaps.clamp(1, 3) - 1].to_owned())
}

fn distance(line: usize, antecedent: Option<Antecedent>) -> (usize, String) {
    let names = [
        "same sentence",
        "1 sentence back",
        "2 sentences back",
        "3 or more back",
        "later",
        UNLABELLED,
    ];
    let rank = antecedent.map_or(5, |to| line.checked_sub(to.line).map_or(4, |back| back.min(3)));
    (rank, names[rank].to_owned())
}

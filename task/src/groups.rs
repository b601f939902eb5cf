//! Gaps that belong together when a file is resampled or cut into folds.

use std::fmt;

use serde::Serialize;

use crate::Gaps;

/// Resampling fewer documents than this says little about other documents.
const FEWEST_DOCUMENTS: usize = 10;
/// Blocks have this many sentences, or fewer where that would leave under twenty blocks.
const BLOCK_SENTENCES: usize = 100;

/// What a group is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Unit {
    /// One gap.
    Gap,
    /// One document.
    Document,
    /// This number of consecutive sentences, where there are too few documents.
    Block(usize),
}

/// A division of a file's gaps into consecutive groups, none of them empty.
#[derive(Clone, Debug)]
pub struct Groups {
    /// What a group is.
    pub unit: Unit,
    /// The group of each gap, counted from 0.
    pub of_gap: Vec<usize>,
}

impl Groups {
    /// Starts a group wherever the key changes from one gap to the next.
    pub fn from_keys(unit: Unit, keys: &[usize]) -> Self {
        let runs = keys.chunk_by(|a, b| a == b).enumerate();
        Self {
            unit,
            of_gap: runs.flat_map(|(group, run)| std::iter::repeat_n(group, run.len())).collect(),
        }
    }

    /// Each gap alone.
    pub fn by_gap(gaps: &Gaps) -> Self {
        Self { unit: Unit::Gap, of_gap: (0..gaps.ids().len()).collect() }
    }

    /// The documents; blocks of sentences if fewer than ten documents have gaps.
    pub fn by_document(gaps: &Gaps) -> Self {
        Self::of_lines(gaps.documents(), gaps.ids().iter().map(|id| id.line - 1), gaps.lines())
    }

    /// The same, given each gap's document and its line, counted from 0, in a text of some `length`.
    pub fn of_lines(
        documents: &[usize],
        lines: impl Iterator<Item = usize>,
        length: usize,
    ) -> Self {
        let documents = Self::from_keys(Unit::Document, documents);
        if documents.are_enough() {
            return documents;
        }
        let size = (length / 20).clamp(1, BLOCK_SENTENCES);
        Self::from_keys(Unit::Block(size), &lines.map(|line| line / size).collect::<Vec<_>>())
    }

    /// The number of groups.
    pub fn count(&self) -> usize {
        self.of_gap.last().map_or(0, |last| last + 1)
    }

    /// Whether there are enough groups for their spread to say something about others.
    pub fn are_enough(&self) -> bool {
        self.count() >= FEWEST_DOCUMENTS
    }

    /// The fold of each gap. Groups go whole, the largest first, to the fold with the fewest gaps.
    pub fn folds(&self, folds: usize) -> Vec<usize> {
        let mut groups: Vec<_> = self.of_gap.chunk_by(|a, b| a == b).collect();
        groups.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let (mut sizes, mut fold_of) = (vec![0; folds], vec![0; groups.len()]);
        for group in groups {
            let smallest = (0..folds).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
            sizes[smallest] += group.len();
            fold_of[group[0]] = smallest;
        }
        self.of_gap.iter().map(|&group| fold_of[group]).collect()
    }
}

impl fmt::Display for Groups {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unit {
            Unit::Gap => write!(formatter, "{} gaps", self.count()),
            Unit::Document => write!(formatter, "{} documents", self.count()),
            Unit::Block(size) => {
                write!(
                    formatter,
                    "{} blocks of {size} sentences, as there are no document ids or under {FEWEST_DOCUMENTS} documents",
                    self.count()
                )
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folds_keep_groups_whole_and_are_even() {
        let groups = Groups::from_keys(Unit::Document, &[3, 7, 7, 7, 7, 8, 8, 9]);
        assert_eq!((groups.count(), groups.folds(2)), (4, vec![1, 0, 0, 0, 0, 1, 1, 1]));
    }
}

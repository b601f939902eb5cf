//! Dealing documents into folds, several times over.

use pronomix_task::Groups;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::sample::Sample;
use crate::mix::Mix;

/// The default number of splits, and the gaps in all of them beyond which it falls.
const SPLITS: usize = 10;
const GAPS_IN_ALL_SPLITS: usize = 20_000;

/// Some ways to cut the gaps into folds. There may be none.
pub(super) struct Splits {
    pub folds: usize,
    /// By split and gap.
    pub fold_of: Vec<Vec<usize>>,
}

/// What one method makes of all gaps, and of each part of them.
pub(super) struct Fits {
    pub whole: Mix,
    /// For each split in turn, the mix without each of its folds.
    pub without: Vec<Mix>,
}

impl Splits {
    /// The first split has folds of even size, and the others are drawn with a fixed seed.
    pub fn new(groups: &Groups, folds: usize, repeats: Option<usize>) -> Self {
        let folds = folds.min(groups.count());
        // Of two splits, neither is nearer to the mean.
        let default = Some(GAPS_IN_ALL_SPLITS / groups.of_gap.len())
            .filter(|&count| count > 2)
            .unwrap_or(1)
            .min(SPLITS);
        let count = match folds {
            0 | 1 => 0,
            _ if folds == groups.count() => 1,
            _ => repeats.map_or(default, |repeats| repeats.max(1)),
        };
        let mut rng = ChaCha8Rng::seed_from_u64(1);
        let split = |index: usize| {
            if index == 0 {
                return groups.folds(folds);
            }
            let mut fold_of: Vec<_> = (0..groups.count()).map(|group| group % folds).collect();
            fold_of.shuffle(&mut rng);
            groups.of_gap.iter().map(|&group| fold_of[group]).collect()
        };
        Self { folds, fold_of: (0..count).map(split).collect() }
    }

    /// The number of folds in all splits.
    pub fn size(&self) -> usize {
        self.folds * self.fold_of.len()
    }

    /// The gaps outside the fold with this index in [`Fits::without`].
    pub fn training(&self, sample: &Sample, index: usize) -> Sample {
        sample.subset(|gap| self.fold_of[index / self.folds][gap] != index % self.folds)
    }

    /// Each gap's row from the mix that one split fitted without its fold.
    pub fn predict(&self, sample: &Sample, fits: &Fits, split: usize) -> Vec<f64> {
        let fold_of = &self.fold_of[split];
        let predict = |fold: usize| {
            let held_out = sample.subset(|gap| fold_of[gap] == fold);
            fits.without[split * self.folds + fold]
                .apply(&held_out.tables, &held_out.places)
                .into_iter()
        };
        let (mut rows, mut all): (Vec<_>, _) = ((0..self.folds).map(predict).collect(), Vec::new());
        fold_of.iter().for_each(|&fold| all.extend(rows[fold].by_ref().take(sample.classes)));
        all
    }
}

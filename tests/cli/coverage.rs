//! How often the intervals cover the truth, with the classes and documents of the real test files.

use pronomix::compare::{Comparison, Entry, Options, Resampling};
use pronomix::task::{Gaps, Groups, Pair, Posteriors, Tally, TaskFile};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::harness::Scratch;

const SIMULATIONS: u64 = 1000;
/// A class of fewer gaps is rare. The others have this recall.
const RARE: usize = 40;
const COMMON_RECALL: f64 = 0.7;

/// The percentage of intervals that cover the true macro-recall. On each document, the system's
/// recalls all move by up to `spread` of their way to 0 or 1, whichever is nearer.
fn coverage(pair: &Pair, gaps: &Gaps, rare_recall: f64, spread: f64) -> f64 {
    let (gold, classes, groups) =
        (gaps.gold().unwrap(), pair.class_count(), Groups::by_document(gaps));
    let recall = |&gaps: &usize| if gaps < RARE { rare_recall } else { COMMON_RECALL };
    let recalls: Vec<_> = Tally::support_of(classes, gold).iter().map(recall).collect();
    let truth = recalls.iter().sum::<f64>() / classes as f64;
    let covers = |&seed: &u64| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let skills: Vec<_> =
            (0..groups.count()).map(|_| spread * rng.random_range(-1.0..1.0)).collect();
        let mut table = Posteriors::new(classes);
        for ((&id, gold), &document) in gaps.ids().iter().zip(gold).zip(&groups.of_gap) {
            let recall = recalls[gold.0];
            let is_right = rng.random_bool(recall + skills[document] * recall.min(1.0 - recall));
            let mut row = vec![0.0; classes];
            row[(gold.0 + usize::from(!is_right)) % classes] = 1.0;
            table.push(id, &row);
        }
        let resampling = Resampling { resamples: 200, seed, ..Resampling::default() };
        let comparison = Comparison::new(
            pair,
            gaps,
            &[Entry::new("", table)],
            &Options { resampling, ..Options::default() },
        )
        .unwrap();
        let interval = comparison.systems[0].intervals.macro_recall;
        (interval.low..=interval.high).contains(&truth)
    };
    100.0 * (0..SIMULATIONS).into_par_iter().filter(covers).count() as f64 / SIMULATIONS as f64
}

#[test]
fn intervals_cover_the_true_macro_recall_whatever_the_rare_classes_recall() {
    let Some(scratch) = Scratch::with_shared(&["data"]) else { return };
    let mut problems = Vec::new();
    for name in ["en-fr", "en-de", "fr-en", "de-en"] {
        let (pair, file) =
            (Pair::builtin(name).unwrap(), scratch.path(&format!("test.{name}.data.gz")));
        let gaps = Gaps::read(&TaskFile::open(file).unwrap(), &pair).unwrap();
        for spread in [0.0, 0.5] {
            let found: Vec<_> = (1..=9)
                .map(|tenths| coverage(&pair, &gaps, f64::from(tenths) / 10.0, spread))
                .collect();
            let (least, mean) =
                (found.iter().copied().fold(100.0, f64::min), found.iter().sum::<f64>() / 9.0);
            println!(
                "{name}, spread {spread}: at least {least:.1}, on average {mean:.1}: {found:.1?}"
            );
            problems.extend((least < 93.0 || mean > 98.0).then_some((name, spread)));
        }
    }
    assert_eq!(problems, []);
}

//! Intervals and tests.

use pronomix::compare::{Analysis, By, Entry, Options};
use pronomix::task::{Posteriors, Scores};

use crate::simulated::File;

#[test]
fn the_intervals_of_buckets_and_of_differences_in_f_cover() {
    let mut covered = [0.0; 4];
    for seed in 0..300 {
        let mut file = File::new(seed, 12, 40);
        let (systems, mut options) =
            (vec![file.streaky(0.2), file.streaky(0.2)], Options::default());
        options.resampling.resamples = 2;
        let mut analysis =
            Analysis::new("test", &file.pair, &file.file, &file.gaps, systems, options).unwrap();
        analysis.break_down("pronoun").unwrap();
        let (bucket, classes) =
            (&analysis.breakdowns[0].buckets[0].systems[0], &analysis.class_differences[0].classes);
        let found = [
            (bucket.accuracy, 0.6),
            (bucket.macro_recall, 0.6),
            (classes[0].f1, 0.0),
            (classes[4].f1, 0.0),
        ];
        for (covered, (estimate, truth)) in covered.iter_mut().zip(found) {
            *covered +=
                f64::from((estimate.interval.low..=estimate.interval.high).contains(&truth))
                    / 300.0;
        }
    }
    println!("{covered:.3?}");
    assert!(covered.iter().all(|covered| (0.92..0.99).contains(covered)));
}

/// Over 600 files of two equally good systems: how often the interval covers the true
/// macro-recall, how often that of the difference covers zero, and how often p is below 0.05.
fn simulate(documents: usize, spread: f64, by: By) -> [f64; 3] {
    let mut counts = [0.0; 3];
    for seed in 0..600 {
        let mut file = File::new(seed, documents, 600 / documents);
        let entries = [file.streaky(spread), file.streaky(spread)];
        let comparison = file.compare(&entries, by, 400);
        let (own, difference) =
            (comparison.systems[0].intervals.macro_recall, &comparison.differences[0]);
        let events = [
            (own.low..=own.high).contains(&0.6),
            (difference.estimate.interval.low..=difference.estimate.interval.high).contains(&0.0),
            difference.p < 0.05,
        ];
        counts
            .iter_mut()
            .zip(events)
            .for_each(|(count, happened)| *count += f64::from(happened) / 600.0);
    }
    println!("{documents} documents, spread {spread}, by {by:?}: {counts:.3?}");
    counts
}

#[test]
fn intervals_cover_and_the_test_holds_its_level() {
    for (documents, spread, by) in
        [(30, 0.0, By::Gap), (30, 0.3, By::Document), (12, 0.3, By::Document)]
    {
        let [covered, difference_covered, rejected] = simulate(documents, spread, by);
        assert!(
            (0.92..0.98).contains(&covered)
                && (0.92..0.98).contains(&difference_covered)
                && (0.02..0.08).contains(&rejected)
        );
    }
    // This is why documents are the default.
    assert!(simulate(12, 0.3, By::Gap)[0] < 0.85);
}

#[test]
fn the_p_value_is_that_of_all_possible_swaps_in_the_pairs_measure() {
    let mut file = File::new(4, 10, 8);
    let tables = [file.noisy(1.5), file.noisy(0.8)];
    let decided = tables.each_ref().map(Posteriors::decide);
    let (entries, mut found) = (tables.map(|table| Entry::new("system", table)), Vec::new());
    for measure in ["macro-recall", "macro-f", "accuracy"] {
        let mut pair = serde_json::json!(file.pair);
        pair["measure"] = measure.into();
        file.pair = serde_json::from_value(pair).unwrap();
        let difference = |swaps: usize| {
            let [first, second] = [0, 1].map(|side| {
                let own: Vec<_> =
                    (0..80).map(|gap| decided[side ^ (swaps >> (gap / 8) & 1)][gap]).collect();
                Scores::new(&file.pair, &file.gold, &own).by(file.pair.measure())
            });
            second - first
        };
        let as_large =
            (0..1024).filter(|&swaps| difference(swaps).abs() >= difference(0).abs() - 1e-12);
        let exact = as_large.count() as f64 / 1024.0;
        let tested = file.compare(&entries, By::Document, 50_000).differences.remove(0);
        assert!(
            (tested.p - exact).abs() < 4.0 * (exact / 50_000.0).sqrt(),
            "{measure}: {} {exact}",
            tested.p
        );
        assert!((tested.estimate.value - difference(0).abs()).abs() < 1e-12);
        let twice = [entries[0].clone(), entries[0].clone()];
        assert_eq!(file.compare(&twice, By::Gap, 100).differences[0].p, 1.0);
        found.push(exact);
    }
    assert!(found[0] != found[1] && found[1] != found[2], "{found:?}");
}

#[test]
fn the_oracle_the_contributions_and_the_thin_classes_are_what_they_say() {
    let mut file = File::new(5, 10, 25);
    let entries = [0, 1].map(|half| {
        Entry::new(
            "half",
            file.table(|_, gap, _, is_gold| if gap % 2 == half { f64::from(is_gold) } else { 1.0 }),
        )
    });
    let comparison = file.compare(&entries, By::Document, 100);
    assert_eq!(comparison.oracle.unwrap().macro_recall, 1.0);
    let without: Vec<_> = comparison
        .contributions
        .iter()
        .map(|one| (one.without.unwrap(), one.without.unwrap() + one.adds.unwrap()))
        .collect();
    assert_eq!(
        without,
        [(file.recall(&entries[1].table), 1.0), (file.recall(&entries[0].table), 1.0)]
    );

    // With five classes, one gap is worth over a point in a class of under twenty.
    let classes = &comparison.systems[0].scores.classes;
    assert!(classes[4].support < 20 && classes[3].support >= 20);
    assert!(comparison.warnings.len() == 1 && comparison.warnings[0].contains("`OTHER`"));
    assert_eq!(
        comparison.systems[0].supported.map(|mean| mean.value),
        Some(classes[..4].iter().map(|class| class.recall).sum::<f64>() / 4.0)
    );
}

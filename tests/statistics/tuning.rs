//! The methods of tuning, and what they say of their mix.

use pronomix::combine::{Correction, Gain, Method, Objective, Tuned, Tuning, Weights};
use pronomix::task::{Posteriors, Scores};
use rand::RngExt;

use crate::simulated::{CLASSES, File};

fn method(method: Method) -> Tuning {
    Tuning { method: Some(method), folds: 0, ..Tuning::default() }
}

#[test]
fn lambda_weighs_the_first_system_and_ties_go_to_the_middle() {
    // Right from λ = 0.75 up; right up to λ = 0.25; always right.
    let (high, low, always) = ([0.6, 0.2], [0.2, 0.6], [0.9, 0.9]);
    let tuned = |gaps: &[[f64; 2]], how| {
        let mut file = File::new(0, gaps.len(), 1);
        let gold = file.gold.clone();
        let weight = |system: usize, gap: usize, class: usize, is_gold: bool| match is_gold {
            true => gaps[gap][system],
            false => (1.0 - gaps[gap][system]) * f64::from(class == (gold[gap].0 + 1) % CLASSES),
        };
        let tables = [0, 1]
            .map(|system| file.table(|_, gap, class, is_gold| weight(system, gap, class, is_gold)));
        (file
            .tune(&tables, Tuning { objective: Some(Objective::Accuracy), ..method(how) })
            .weights
            .lambda()
            .unwrap()
            * 1e6)
            .round()
            / 1e6
    };
    assert_eq!(
        [&[high][..], &[low], &[always], &[high, low]].map(|gaps| tuned(gaps, Method::Grid)),
        [0.8, 0.2, 0.5, 0.2]
    );
    assert_eq!(
        [&[high][..], &[low], &[always], &[high, [0.4, 0.6], always]]
            .map(|gaps| tuned(gaps, Method::Exact)),
        [0.875, 0.125, 0.5, 0.25]
    );
}

#[test]
fn the_exact_optimum_is_never_below_a_fine_grid_and_mostly_on_it() {
    let (mut cases, mut equal) = (0, 0);
    for seed in 0..25 {
        let mut file = File::new(seed, 10, 6);
        let tables = [file.noisy(1.0), file.noisy(0.7)];
        for objective in
            [Objective::MacroRecall, Objective::MacroF, Objective::Accuracy, Objective::LogLoss]
        {
            let fine = Tuning { step: 0.0005, ..method(Method::Grid) };
            let [exact, grid] = [method(Method::Exact), fine].map(|tuning| {
                file.tune(&tables, Tuning { objective: Some(objective), ..tuning }).trials[0].tuned
            });
            let gain = if objective == Objective::LogLoss { grid - exact } else { exact - grid };
            assert!(gain > -1e-9, "{objective} with seed {seed}: {exact} against {grid}");
            (cases, equal) = (cases + 1, equal + usize::from(gain < 1e-6));
        }
    }
    assert!(equal > cases * 9 / 10);
}

#[test]
fn every_method_finds_the_good_systems_and_its_weights_survive_their_file() {
    let mut file = File::new(1, 20, 100);
    let with_zeros = file.table(|rng, _, _, _| f64::from(rng.random_bool(0.3)));
    let tables = [file.noisy(1.0), with_zeros, file.noisy(1.0)];
    let plain = Weights::equal(&file.pair, vec![String::new(); 3]).apply(&tables).unwrap();
    let to_beat = [&tables[0], &tables[2], &plain]
        .map(|table| file.recall(table))
        .into_iter()
        .fold(0.0, f64::max);
    let extras =
        Tuning { temperature: true, correction: Correction::Bias, ..method(Method::Linear) };
    for tuning in [
        method(Method::Grid),
        method(Method::Linear),
        method(Method::LogLinear),
        method(Method::Stacking),
        method(Method::Sequential),
        extras,
    ] {
        let tuned = file.tune(&tables, tuning.clone());
        let mixed = tuned.weights.apply_to(&file.gaps, &tables).unwrap();
        assert!(mixed.rows().flatten().all(|p| p.is_finite()));
        assert!(
            file.recall(&mixed) > to_beat + 0.05
                && (file.recall(&mixed) - tuned.trials[0].tuned).abs() < 1e-9,
            "{tuning:?}"
        );
        let saved = tempfile::NamedTempFile::new().unwrap();
        tuned.weights.save(saved.path()).unwrap();
        assert_eq!(Weights::load(saved.path()).unwrap(), tuned.weights);
    }
}

#[test]
fn temperature_and_prior_undo_the_distortions_that_they_are_for() {
    let mut file = File::new(2, 20, 150);
    let sound = file.noisy(1.2);
    let rows: Vec<_> = sound.rows().map(<[f64]>::to_vec).collect();
    let sharp = [file.table(|_, gap, class, _| rows[gap][class].powi(6))];
    let loss = |table: &[Posteriors], temperature| {
        file.tune(
            table,
            Tuning { objective: Some(Objective::LogLoss), temperature, ..method(Method::Linear) },
        )
        .trials[0]
            .tuned
    };
    let best = loss(std::slice::from_ref(&sound), true);
    assert!(loss(&sharp, false) > 1.5 * best && (loss(&sharp, true) - best).abs() < 1e-3);

    let skewed = [file.table(|_, gap, class, _| rows[gap][class] * (9.0 - 2.0 * class as f64))];
    let corrected = file
        .tune(&skewed, Tuning { correction: Correction::Prior, ..method(Method::Linear) })
        .trials[0]
        .tuned;
    assert!(
        file.recall(&skewed[0]) < file.recall(&sound) - 0.05
            && corrected > file.recall(&sound) - 0.02
    );
}

#[test]
fn cross_validation_sees_through_tuning_on_noise() {
    let (mut tuned, mut held_out) = (0.0, 0.0);
    for seed in 0..20 {
        let mut file = File::new(seed, 15, 10);
        let tables = [(); 4].map(|()| file.noisy(0.0));
        let trial = &file
            .tune(
                &tables,
                Tuning { correction: Correction::Bias, folds: 5, ..method(Method::LogLinear) },
            )
            .trials[0];
        (tuned, held_out) = (tuned + trial.tuned / 20.0, held_out + trial.held_out.unwrap() / 20.0);
    }
    assert!(tuned > 0.28 && (held_out - 0.2).abs() < 0.03, "{tuned} {held_out}");
}

#[test]
fn the_grid_holds_out_what_tuning_on_each_part_would() {
    // With a fold for each document, there is only one split.
    let mut file = File::new(6, 10, 12);
    let tables = [file.noisy(1.0), file.noisy(0.7)];
    let rows = |weight: f64, gap: usize| {
        let [a, b] = tables.each_ref().map(|table| table.rows().nth(gap).unwrap());
        a.iter().zip(b).map(|(a, b)| weight * a + (1.0 - weight) * b).collect::<Vec<_>>()
    };
    let loss = |weight: f64, gap: usize| -rows(weight, gap)[file.gold[gap].0].ln();
    let held_out = |gap: usize| {
        let elsewhere = |weight| {
            (0..120)
                .filter(|other| other / 12 != gap / 12)
                .map(|other| loss(weight, other))
                .sum::<f64>()
        };
        let weights = (0..=20).map(|step| f64::from(step) / 20.0);
        loss(weights.min_by(|&a, &b| elsewhere(a).total_cmp(&elsewhere(b))).unwrap(), gap)
    };
    let tuning = Tuning {
        objective: Some(Objective::LogLoss),
        step: 0.05,
        folds: 10,
        ..method(Method::Grid)
    };
    let found = file.cross_validate(&tables, tuning, 5);
    assert_eq!(found.splits.len(), 1);
    assert!((found.splits[0] - (0..120).map(held_out).sum::<f64>() / 120.0).abs() < 1e-9);
}

#[test]
fn repeating_the_split_steadies_the_held_out_figure() {
    let mut swings = [0.0; 2];
    for seed in 0..10 {
        let mut file = File::new(seed, 24, 20);
        let tables = [file.noisy(0.5), file.noisy(0.5)];
        for (swing, repeats) in swings.iter_mut().zip([1, 10]) {
            let held_out = |folds| {
                let found =
                    file.cross_validate(&tables, Tuning { folds, ..method(Method::Grid) }, repeats);
                let (estimate, table) = (found.estimate.unwrap(), found.held_out.unwrap());
                assert_eq!((found.splits.len(), file.recall(&table)), (repeats, estimate.value));
                assert!(
                    estimate.interval.low < estimate.value - 0.02
                        && estimate.value + 0.02 < estimate.interval.high
                );
                estimate.value
            };
            let figures = [3, 4, 5, 6, 8].map(held_out);
            *swing +=
                figures.into_iter().fold(0.0, f64::max) - figures.into_iter().fold(1.0, f64::min);
        }
    }
    assert!(swings[1] < 0.6 * swings[0], "{swings:?}");
}

#[test]
fn a_class_that_dev_lacks_is_still_predicted() {
    let (mut dev, mut test) = (File::with_classes(CLASSES - 1, 7, 10, 100), File::new(8, 10, 200));
    let [tuned_on, tables] = [&mut dev, &mut test].map(|file| [file.noisy(1.5), file.noisy(1.5)]);
    let recall = |table: &Posteriors| {
        Scores::new(&test.pair, &test.gold, &table.decide()).classes[CLASSES - 1].recall
    };
    for tuning in [
        method(Method::Stacking),
        method(Method::Sequential),
        Tuning { correction: Correction::Bias, ..method(Method::LogLinear) },
    ] {
        let found = dev.cross_validate(&tuned_on, tuning, 1);
        assert!(recall(&found.weights.apply(&tables).unwrap()) > recall(&tables[0]));
        assert!(found.warnings[0].contains("no gap of the class `OTHER`"));
    }
}

#[test]
fn a_class_that_dev_lacks_and_no_system_favours_is_never_predicted() {
    let mut dev = File::with_classes(2, 9, 10, 6);
    let mut sure = |noise: f64| {
        dev.table(|rng, _, _, is_gold| f64::from(is_gold) + noise * rng.random::<f64>().powi(8))
    };
    let tables = [sure(0.0), sure(1e-3), sure(1e-3)];
    for how in [Method::Stacking, Method::Sequential] {
        let mixed = dev.tune(&tables, method(how)).weights.apply_to(&dev.gaps, &tables).unwrap();
        assert_eq!(mixed.decide(), dev.gold);
    }
}

#[test]
fn auto_gains_from_chains_of_classes_and_loses_nothing_without_them() {
    for (chain, least_gain) in [(1, -0.005), (6, 0.05)] {
        let (mut gain, mut first_passes) = (0.0, 0);
        for seed in 0..10 {
            let [mut dev, mut test] =
                [seed, seed + 10].map(|seed| File::with_chains(chain, CLASSES, seed, 20, 30));
            let [known, new] = [&mut dev, &mut test].map(|file| [file.noisy(0.7), file.noisy(0.5)]);
            let [auto, stacking] =
                [Tuning { folds: 4, ..method(Method::Auto) }, method(Method::Stacking)]
                    .map(|tuning| dev.tune(&known, tuning));
            assert_eq!(auto.validation.as_deref(), Some("4 folds of 20 documents"));
            first_passes += usize::from(auto.trials[auto.chosen].method == "stacking");
            let [with, without] = [auto, stacking]
                .map(|tuned| test.recall(&tuned.weights.apply_to(&test.gaps, &new).unwrap()));
            gain += (with - without) / 10.0;
        }
        assert!(gain > least_gain && (first_passes > 0) == (chain == 1), "{gain} {first_passes}");
    }
}

#[test]
fn stacking_recovers_the_true_probabilities_whatever_prior_a_system_assumed() {
    // Each system sees the class through Gaussian noise of its own, so Bayes' rule is log-linear.
    let mut file = File::new(5, 50, 200);
    let mut evidence = || {
        file.table(|rng, _, _, is_gold| {
            let noise = (0..12).map(|_| rng.random::<f64>()).sum::<f64>() - 6.0;
            (f64::from(is_gold) + noise).exp()
        })
    };
    let [a, b] =
        [evidence(), evidence()].map(|table| Vec::from_iter(table.rows().map(<[f64]>::to_vec)));
    let tables = [
        file.table(|_, gap, class, _| a[gap][class].powi(2)),
        file.table(|_, gap, class, _| b[gap][class] * 0.1_f64.powi(class as i32 % 3)),
    ];
    let truth =
        file.table(|_, gap, class, _| a[gap][class] * b[gap][class] * (9 - 2 * class) as f64);
    let tuning = Tuning { objective: Some(Objective::LogLoss), ..method(Method::Stacking) };
    let found = file.tune(&tables, tuning).weights.apply(&tables).unwrap();
    let errors = found.rows().flatten().zip(truth.rows().flatten()).map(|(p, q)| (p - q).abs());
    let mean = errors.sum::<f64>() / (CLASSES * file.gold.len()) as f64;
    assert!(mean < 0.01, "{mean}");
}

#[test]
fn the_expected_gain_covers_that_on_a_new_file() {
    for objective in [Objective::MacroRecall, Objective::LogLoss] {
        let mut covered = 0;
        for seed in 0..200 {
            let [mut dev, mut test] = [seed, seed + 1000].map(|seed| File::new(seed, 20, 25));
            let [known, new] = [&mut dev, &mut test].map(|file| [file.noisy(1.0), file.noisy(0.5)]);
            let tuning =
                Tuning { objective: Some(objective), folds: 3, ..method(Method::Stacking) };
            let Tuned { weights, gain, .. } = dev.tune(&known, tuning);
            let Gain { over, estimate } = gain.unwrap();
            let utility = |table: &Posteriors| match objective {
                Objective::LogLoss => {
                    table.rows().zip(&test.gold).map(|(row, gold)| row[gold.0].ln() / 500.0).sum()
                }
                _ => test.recall(table),
            };
            let found = utility(&weights.apply(&new).unwrap())
                - utility(&new[over.parse::<usize>().unwrap()]);
            covered +=
                usize::from((estimate.interval.low..=estimate.interval.high).contains(&found));
        }
        assert!((182..=199).contains(&covered), "{objective}: {covered} of 200");
    }
}

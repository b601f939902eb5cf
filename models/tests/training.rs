//! The training loop, with every network.

mod common;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::Duration;

use common::{
    Corpus, change_a_weight, config, largest_difference, run, small_networks, tiny_encoder, with,
};
use pronomix_models::train::{Balance, Checkpoints, Schedule, Selection, Training};
use pronomix_models::{Event, TrainingJob};
use pronomix_task::Class;

fn quick() -> Training {
    Training {
        learning_rate: 0.02,
        batch: 16,
        epochs: 3,
        check_every: 5,
        patience: 0,
        ..Training::default()
    }
}

#[test]
fn every_network_learns_and_the_seed_decides_its_bytes() {
    let corpus = Corpus::new(300, true);
    for network in small_networks() {
        let [first, again, other] = [1, 1, 2]
            .map(|seed| run(corpus.job(&with(&network, Training { seed, ..quick() }))).model);
        assert!(corpus.accuracy(&first) > 0.95, "{network:?}");
        assert!(corpus.saved(&first) == corpus.saved(&again));
        assert_ne!(corpus.posteriors(&first, &corpus.cpu), corpus.posteriors(&other, &corpus.cpu));

        let loaded = corpus.loaded(&corpus.saved(&first)).unwrap();
        assert_eq!(serde_json::json!(loaded.config()), serde_json::json!(with(&network, quick())));
        assert_eq!(corpus.posteriors(&loaded, &corpus.cpu), corpus.posteriors(&first, &corpus.cpu));
    }
}

#[test]
fn a_run_that_is_cut_short_again_and_again_reaches_the_same_model() {
    let corpus = Corpus::new(100, false);
    let training =
        Training { seeds: 2, patience: 3, epochs: 9, balance: Balance::Sampling, ..quick() };
    for network in small_networks() {
        let config = with(&network, training.clone());
        let unbroken = run(corpus.job(&config));
        let checkpoints =
            Checkpoints { path: corpus.folder.path().join("checkpoint"), interval: Duration::ZERO };
        let job = TrainingJob { checkpoints: Some(&checkpoints), ..corpus.job(&config) };
        let mut resumptions = 0;
        let resumed = (0..200).find_map(|_| {
            let mut steps = 0;
            let mut stop_soon = |event: Event<'_>| match event {
                Event::Note(note) => resumptions += usize::from(note.starts_with("resuming")),
                Event::Step { .. } if steps == 5 => resume_unwind(Box::new(())),
                Event::Step { .. } => steps += 1,
                Event::Checked(_) | Event::Working { .. } => {}
            };
            catch_unwind(AssertUnwindSafe(|| job.run(&mut stop_soon).unwrap())).ok()
        });
        let resumed = resumed.unwrap();
        assert!(resumptions > 4);
        assert_eq!(resumed.curve, unbroken.curve);
        assert!(corpus.saved(&resumed.model) == corpus.saved(&unbroken.model));

        // A checkpoint of other settings is not resumed.
        let other = with(&network, Training { learning_rate: 0.01, ..training.clone() });
        assert_eq!(run(TrainingJob { config: &other, ..job }).curve, run(corpus.job(&other)).curve);
        checkpoints.remove();
    }
}

/// Trains to the end and leaves the checkpoint. Returns the notes.
fn notes(job: TrainingJob<'_>, checkpoints: &Checkpoints) -> String {
    let (job, mut notes) = (TrainingJob { checkpoints: Some(checkpoints), ..job }, String::new());
    let observe = &mut |event: Event<'_>| {
        if let Event::Note(note) = event {
            notes += note;
        }
    };
    job.run(observe).unwrap();
    notes
}

#[test]
fn another_jobs_checkpoint_is_set_aside_and_resumed_by_its_own_job() {
    let (corpus, folder) = (Corpus::new(20, false), tempfile::tempdir().unwrap());
    let to = Checkpoints { path: folder.path().join("checkpoint"), interval: Duration::ZERO };
    let [short, long] = ["epochs=2", "epochs=3"].map(|settings| config("linear", settings));
    let count = || std::fs::read_dir(&folder).unwrap().count();
    assert_eq!(notes(corpus.job(&short), &to), "");
    let said = notes(corpus.job(&long), &to);
    assert!(said.contains("pronomix prune") && !said.contains("resuming"), "{said}");
    assert!(notes(corpus.job(&short), &to).ends_with("at step 2"));
    to.remove();
    assert_eq!(count(), 1);
    assert!(notes(corpus.job(&long), &to).ends_with("at step 3"));
    assert_eq!(count(), 1);

    let mut bytes = std::fs::read(&to.path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    for kept in [2, 3] {
        std::fs::write(&to.path, &bytes).unwrap();
        assert!(notes(corpus.job(&long), &to).contains("is damaged"));
        assert_eq!(count(), kept);
    }
}

#[test]
fn a_checkpoint_is_not_resumed_with_another_encoder_precision_or_dev_file() {
    let (corpus, encoder) = (Corpus::new(4, false), tiny_encoder());
    let to =
        Checkpoints { path: corpus.folder.path().join("checkpoint"), interval: Duration::ZERO };
    let sizes = "tuned_layers=1 source_before=9 target_before=9 antecedents=false";
    let settings = format!("encoder='{}' {sizes}", encoder.path().display());
    let exact = config("encoder", &settings);
    let job = TrainingJob { dev: None, ..corpus.job(&exact) };
    let resumes = |job| notes(job, &to).contains("resuming");
    assert!(!resumes(job) && resumes(job));
    let int8 = config("encoder", &format!("{settings} precision='int8'"));
    assert!(!resumes(TrainingJob { config: &int8, ..job }));
    assert!(!resumes(TrainingJob { dev: Some(&corpus.train[0]), ..job }));
    change_a_weight(encoder.path());
    assert!(!resumes(job));
}

#[test]
fn the_best_check_is_kept_and_patience_ends_the_run() {
    let corpus = Corpus::new(200, false);
    let [_, network, _] = small_networks();
    for select in [Selection::MacroRecall, Selection::Accuracy, Selection::Mean] {
        let trained =
            run(corpus
                .job(&with(&network, Training { select, epochs: 100, patience: 4, ..quick() })));
        let metric = |recall: f64, accuracy: f64| match select {
            Selection::MacroRecall => recall,
            Selection::Accuracy => accuracy,
            _ => recall + accuracy,
        };
        let metrics: Vec<_> = trained
            .curve
            .iter()
            .flat_map(|check| check.dev)
            .map(|dev| metric(dev.macro_recall, dev.accuracy))
            .collect();
        let kept = metric(trained.member_scores[0].macro_recall, trained.member_scores[0].accuracy);
        assert_eq!(kept, metrics.iter().copied().fold(0.0, f64::max));
        assert_eq!(metrics.iter().position(|&metric| metric == kept), Some(metrics.len() - 5));
    }
}

#[test]
fn several_seeds_are_averaged() {
    let corpus = Corpus::new(100, false);
    let [network, ..] = small_networks();
    let train = |seed, seeds| run(corpus.job(&with(&network, Training { seed, seeds, ..quick() })));
    let (first, second, both) = (train(4, 1), train(5, 1), train(4, 2));
    assert_eq!(
        both.member_scores,
        [first.member_scores[0].clone(), second.member_scores[0].clone()]
    );
    let [first, second, both] =
        [first, second, both].map(|trained| corpus.posteriors(&trained.model, &corpus.cpu));
    assert!(largest_difference(&first, &second) > 0.01);
    let means = first.rows().flatten().zip(second.rows().flatten()).map(|(a, b)| (a + b) / 2.0);
    assert!(means.zip(both.rows().flatten()).all(|(mean, found)| (mean - found).abs() < 1e-6));
}

#[test]
fn training_continues_from_a_model() {
    let (general, in_domain) = (Corpus::new(100, false), Corpus::new(300, true));
    let [.., network] = small_networks();
    let config = with(&network, quick());
    let base = run(general.job(&config)).model;
    let continued = run(TrainingJob { init: Some(&base), ..in_domain.job(&config) });
    assert_eq!(
        (continued.curve[0].step, continued.curve[0].dev.unwrap().accuracy),
        (0, in_domain.accuracy(&base))
    );
    assert!(in_domain.accuracy(&base) < 0.8 && in_domain.accuracy(&continued.model) > 0.95);
}

#[test]
fn balancing_makes_each_class_count_alike() {
    let (il, on) = (Class(3), Class(6));
    let classes = [vec![il; 90], vec![on; 10]].concat();
    for (balance, expected) in [
        (Balance::None, [90.0, 10.0]),
        (Balance::Loss, [50.0, 50.0]),
        (Balance::Sampling, [50.0, 50.0]),
    ] {
        let training = Training { balance, ..quick() };
        let schedule = Schedule::new(&training, classes.iter().map(|&class| (Some(class), 1)));
        let drawn = schedule.epoch(1, 0).concat();
        let mass = |class: Class| {
            let count = drawn.iter().filter(|&&index| classes[index] == class).count();
            (count as f32 * schedule.class_weights(8)[class.0]).round()
        };
        assert_eq!([mass(il), mass(on)], expected);
    }
}

#[test]
fn a_cut_or_changed_model_is_an_error() {
    let corpus = Corpus::new(20, false);
    let [_, network, _] = small_networks();
    let bytes = corpus.saved(&run(corpus.job(&with(&network, quick()))).model);
    for at in (0..bytes.len()).step_by(41) {
        let mut changed = bytes.clone();
        changed[at] ^= 1;
        assert!(
            corpus.loaded(&changed).is_err() && corpus.loaded(&bytes[..at]).is_err(),
            "byte {at}"
        );
    }
}

#[test]
fn a_model_notices_when_its_encoder_changes() {
    let (corpus, [encoder, copy]) = (Corpus::new(4, false), [tiny_encoder(), tiny_encoder()]);
    let sizes = "tuned_layers=1 source_before=9 target_before=9 antecedents=false";
    let [own, other] = [&encoder, &copy]
        .map(|at| config("encoder", &format!("encoder='{}' {sizes}", at.path().display())));
    let model = run(TrainingJob { dev: None, ..corpus.job(&own) }).model;
    assert_eq!((model.encoder_files().len(), other.encoder_files().len()), (3, 3));
    assert!(config("linear", "").encoder_files().is_empty());

    assert!(model.load_encoder(copy.path().to_str(), &mut |_| {}).is_ok());
    let path = copy.path().join("config.json");
    std::fs::write(&path, std::fs::read_to_string(&path).unwrap() + " ").unwrap();
    assert!(model.load_encoder(copy.path().to_str(), &mut |_| {}).is_err());

    // The model has its encoder loaded. The same bytes may be written again, but no others.
    let predicts = || model.predict(&corpus.train[0], &corpus.cpu, &mut |_| {}).is_ok();
    let weights = encoder.path().join("model.safetensors");
    std::fs::copy(copy.path().join("model.safetensors"), &weights).unwrap();
    assert!(predicts());
    change_a_weight(encoder.path());
    assert!(!predicts());
    std::fs::write(&weights, "").unwrap();
    assert!(!predicts());
}

#[test]
fn a_chosen_setting_without_effect_is_refused() {
    for (kind, ignored, others) in [
        ("anaphora", "patience=3", ""),
        ("attention", "patience=3", "select='last'"),
        ("anaphora", "candidates=3", "antecedents=false"),
        ("linear", "bucket=true", ""),
        ("linear", "order=2", "window=0"),
        ("linear", "logit_adjustment=1", "balance='loss'"),
        ("encoder", "head_learning_rate=0.1", ""),
        ("encoder", "layers=2", "tuned_layers=1"),
    ] {
        assert!(config(kind, others).check().is_ok());
        let mut config = config(kind, &format!("{ignored} {others}"));
        let (said, name) =
            (config.check().unwrap_err().to_string(), ignored.split_once('=').unwrap().0);
        assert!(said.contains(&format!("`{name}` of `{kind}` has no effect")), "{said}");
        config.treat_as_defaults();
        assert!(config.check().is_ok());
    }
    assert!(config("attention", "select='last' patience=20").check().is_ok());
    assert!(config("attention", "select='last' patience=0").check().is_ok());

    let (corpus, selecting) = (Corpus::new(4, false), config("linear", "select='accuracy'"));
    let refusal = TrainingJob { dev: None, ..corpus.job(&selecting) }.run(&mut |_| {}).err();
    assert!(refusal.unwrap().to_string().contains("without a dev file"));
}

#[test]
fn logit_adjustment_takes_the_place_of_the_default_class_weights() {
    let balances =
        ["", "logit_adjustment=1"].map(|settings| config("linear", settings).training.balance);
    assert_eq!(balances, [Balance::Loss, Balance::None]);
}

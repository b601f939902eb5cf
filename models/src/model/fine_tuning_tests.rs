//! Fine-tuning against `transformers` with PyTorch's AdamW, as `scripts/record_fine_tuning.py`
//! has recorded it.

use std::sync::Arc;

use half::f16;
use pronomix_task::{Class, Editable, GapId, Pair, TaskFile};
use serde::Deserialize;

use super::*;
use crate::Device;
use crate::features::{Encoded, Example};
use crate::hyperparameters::Optimiser;
use crate::layers::tests::wgpu;
use crate::pretrained::Input;
use crate::train::{Collator, Plan, Schedule, Trainer};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/encoder");

#[derive(Deserialize)]
struct Recorded {
    settings: toml::Table,
    examples: Vec<(Input, Vec<f32>, usize)>,
    offsets: Vec<f32>,
    losses: Vec<f64>,
    weights: std::collections::BTreeMap<String, Vec<f32>>,
}

fn config(settings: &toml::Table) -> NetworkConfig {
    let mut config = NetworkConfig::named("encoder").unwrap();
    config.set("encoder", &format!("{FOLDER}/tiny").into()).unwrap();
    settings.iter().for_each(|(name, value)| config.set(name, value).unwrap());
    config
}

/// The largest differences from the recorded losses and weights.
fn differences(recorded: &Recorded, precision: &str, device: &Device) -> (f64, f32) {
    let (mut config, file) = (config(&recorded.settings), tempfile::NamedTempFile::new().unwrap());
    config.set("precision", &precision.into()).unwrap();
    std::fs::write(&file, "il\t\tIt rains\tREPLACE_0 pleuvoir|VER\t\n").unwrap();
    let (pair, files) = (Pair::builtin("en-fr").unwrap(), [TaskFile::open(&file).unwrap()]);
    let (model, _) =
        TrainingJob::new(&config, &pair, &files, device).untrained(&mut |_| {}).unwrap();
    let example = |(input, genders, class): &(Input, Vec<f32>, usize)| {
        let features = genders.iter().copied().map(f16::from_f32).collect();
        let mut example = Example::new(GapId { line: 1, gap: 1 }, Some(Class(*class)));
        example.encoded =
            Some(Arc::new(Encoded { input: input.clone(), features, below: Vec::new() }));
        example
    };
    let examples: Vec<_> = recorded.examples.iter().map(example).collect();
    let training = &config.training;
    let schedule = Schedule::new(training, examples.iter().map(|example| (example.class, 0)));
    let steps = schedule.steps_per_epoch() * training.epochs;
    let plan = Plan { training, head: model.network.head(), steps };
    let mut collator = Collator::new(&*model.network, device.clone(), vec![1.0; 8], 1);
    (collator.batch, collator.offsets) = (training.batch, Some(recorded.offsets.clone()));
    let mut trainer = Trainer::new(model.members[0].parameters.clone(), device);
    for (step, batch) in
        examples.chunks(training.batch * training.accumulate).cycle().take(plan.steps).enumerate()
    {
        trainer.step(collator.collate(batch, step), &plan);
    }

    let (losses, weights) = (trainer.losses().unwrap(), trainer.state.weights().to_host().unwrap());
    assert_eq!((losses.len(), recorded.losses.len()), (20, 20));
    let of_losses = losses.iter().zip(&recorded.losses).map(|(a, b)| (a - b).abs());
    let of_weights = recorded.weights.iter().flat_map(|(name, expected)| {
        let index = model.shapes.0.iter().position(|shape| shape.name == *name).unwrap();
        weights.0[index].values.iter().zip(expected).map(|(a, b)| (a - b).abs())
    });
    (of_losses.fold(0.0, f64::max), of_weights.fold(0.0, f32::max))
}

#[test]
fn twenty_steps_give_the_losses_and_the_weights_of_pytorch() {
    let text = std::fs::read(format!("{FOLDER}/tiny-fine-tuning.json")).unwrap();
    for recorded in serde_json::from_slice::<Vec<Recorded>>(&text).unwrap() {
        assert!(recorded.losses[19] < recorded.losses[0] - 0.5);
        for device in [Device::cpu()].into_iter().chain(wgpu()) {
            let found = differences(&recorded, "f32", &device);
            println!("{device}: {found:?}");
            assert!(found.0 < 1e-4 && found.1 < 1e-4, "{found:?} on {device}");
            // A GPU takes this as f16.
            let (of_losses, _) = differences(&recorded, "bf16", &device);
            assert!(of_losses < 0.03, "{of_losses} in 16 bits on {device}");
        }
        for (precision, tolerance) in [("int16", 1e-3), ("int8", 0.05)] {
            let (of_losses, _) = differences(&recorded, precision, &Device::cpu());
            assert!(of_losses < tolerance, "{of_losses} in {precision}");
        }
    }
}

#[test]
fn tuned_layers_change_the_defaults_but_not_what_was_chosen() {
    for settings in ["batch = 64\ntuned_layers = 2", "tuned_layers = 2\nbatch = 64"] {
        let mut config = config(&toml::Table::new());
        for line in settings.lines().map(|line| line.parse::<toml::Table>().unwrap()) {
            line.iter().for_each(|(name, value)| config.set(name, value).unwrap());
        }
        let training = &config.training;
        assert_eq!((training.batch, training.l2, training.learning_rate), (64, 0.0, 5e-5));
        assert!(training.optimiser == Optimiser::AdamW && training.warm_up == 0.06);
    }
}

#[test]
fn a_prediction_tells_its_progress_and_that_of_dev_is_made_only_once() {
    let folder = tempfile::tempdir().unwrap();
    let [train, dev, test] = ["rains", "sings", "runs"].map(|verb| {
        let lines = format!(
            "il\t\tIt {verb}\tREPLACE_0 aller|VER\t0-0\nelle\t\tIt often {verb}\tREPLACE_0 être|VER\t0-0\n"
        );
        std::fs::write(folder.path().join(verb), lines.repeat(100)).unwrap();
        TaskFile::open(folder.path().join(verb)).unwrap()
    });
    let settings = "tuned_layers = 1\nsource_before = 9\ntarget_before = 9\nantecedents = false";
    let (config, pair) = (config(&settings.parse().unwrap()), Pair::builtin("en-fr").unwrap());
    let (train, device, saved) = ([train], Device::cpu(), folder.path().join("model"));
    let mut job = TrainingJob::new(&config, &pair, &train, &device);
    job.dev = Some(&dev);
    let trained = job.run(&mut |_| {}).unwrap().model;
    trained.save(&saved).unwrap();
    let predict = |model: &Model, file| {
        let mut last = None;
        let prediction = model.predict(file, &device, &mut |event| {
            if let crate::Event::Working { task: "predicting", done, total } = event {
                last = Some((done, total));
            }
        });
        (prediction.unwrap().posteriors, last)
    };
    let loaded = Model::load(&saved).unwrap();
    let (afresh, progress) = predict(&loaded, &dev);
    assert_eq!(progress, Some((200, 200)));
    assert_eq!(predict(&trained, &dev), (afresh, None));
    // Another thread predicts with the layers that the first prediction has packed.
    assert!(loaded.members[0].on(&device).1.get().is_some());
    let again = std::thread::scope(|scope| scope.spawn(|| predict(&loaded, &test)).join().unwrap());
    assert_eq!(predict(&trained, &test), again);
}

#[test]
fn tokens_are_not_pruned_if_most_layers_are_tuned() {
    let text = std::fs::read(format!("{FOLDER}/tiny-fine-tuning.json")).unwrap();
    let mut all_tuned = serde_json::from_slice::<Vec<Recorded>>(&text).unwrap().remove(0);
    all_tuned.settings.insert("kept_tokens".to_owned(), 3.into());
    assert!(differences(&all_tuned, "f32", &Device::cpu()).0 < 1e-4);
    let settings = |tuned| format!("tuned_layers = {tuned}\nkept_tokens = 3").parse().unwrap();
    assert!(config(&settings(0)).check().is_err() && config(&settings(1)).check().is_ok());
}

//! What training asks of a GPU. A software adapter will do.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use pronomix::models::pretrained::{EncodeOptions, Input, Pretrained};
use pronomix::models::train::Checkpoints;
use pronomix::models::{Device, DeviceChoice, Event, Precision, TrainingJob};
use pronomix::task::{Editable, TaskFile};

use crate::generated::{Sizes, generate};
use crate::workload::{Workload, corpus};

/// The counts are the whole process's, so these tests take turns.
fn wgpu() -> Option<(Device, MutexGuard<'static, ()>)> {
    static TURN: Mutex<()> = Mutex::new(());
    let skip = |error| {
        assert!(std::env::var_os("CI").is_none(), "CI must have an adapter: {error}");
        // Written past the test harness, which would hide it.
        std::io::stderr().write_all(format!("skipped: {error}\n").as_bytes()).unwrap();
    };
    let device = Device::new(DeviceChoice::Wgpu).map_err(skip).ok()?;
    Some((device, TURN.lock().unwrap_or_else(|poisoned| poisoned.into_inner())))
}

fn workload(kind: &str, text: &str, settings: &str) -> (Workload, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("data"), text).unwrap();
    let mut workload =
        Workload::new(kind, vec![TaskFile::open(folder.path().join("data")).unwrap()]).unwrap();
    for (name, value) in settings.replace(' ', "\n").parse::<toml::Table>().unwrap() {
        workload.config.set(&name, &value).unwrap();
    }
    (workload, folder)
}

const SMALL: &str = "batch=4 gru=20 embedding=8 attention=8 maxout=8";

#[test]
fn a_step_reads_nothing_uploads_only_its_batch_and_takes_few_launches() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    for (kind, most) in [("anaphora", 60), ("attention", 300), ("recurrent", 400)] {
        let counts = |tokens, settings| {
            workload(kind, &corpus(400, tokens), settings).0.counts(&wgpu).unwrap()
        };
        let [launches, reads, bytes, batch_bytes] = counts(30, "");
        assert!((10..=most).contains(&launches), "{kind}: {launches} launches");
        assert_eq!(reads, 0, "{kind}");
        assert!((1..=2 * batch_bytes).contains(&bytes), "{kind}: {bytes} bytes for {batch_bytes}");
        assert!(counts(90, SMALL)[0] <= most, "{kind}: longer sentences take more launches");
    }
}

#[test]
fn a_step_of_fine_tuning_takes_at_most_700_launches() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    // As many layers as XLM-R large has, of which `best` tunes eight.
    let encoder = tempfile::tempdir().unwrap();
    generate(encoder.path(), Sizes { words: 100, width: 64, layers: 24, heads: 2 }).unwrap();
    let settings = format!(
        "encoder={:?} tuned_layers=8 kept_tokens=9 precision='int8' batch=2 source_before=4 target_before=4 after=2",
        encoder.path()
    );
    let (workload, _folder) = workload("encoder", &corpus(8, 6), &settings);
    let [launches, reads, ..] = workload.counts(&wgpu).unwrap();
    println!("{launches} launches");
    assert!((400..=700).contains(&launches) && reads == 0, "{launches} launches, {reads} reads");
}

#[test]
fn the_loss_after_20_steps_is_that_of_the_cpu() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    for (kind, settings) in
        [("anaphora", ""), ("linear", ""), ("attention", SMALL), ("recurrent", SMALL)]
    {
        let (mut workload, _folder) =
            workload(kind, &corpus(40, 30), &format!("{settings} learning_rate=0.01"));
        let first = workload.trace(&Device::cpu(), 1).unwrap()[0].loss;
        let [cpu, gpu] =
            [&Device::cpu(), &wgpu].map(|device| workload.loss_after_20_steps(device).unwrap());
        assert!(
            cpu < first - 0.1 && (cpu - gpu).abs() < 1e-3,
            "{kind}: {first} to {cpu} and {gpu}"
        );
    }
}

/// Trains from any checkpoint until a step, or to the end. Gives the notes and the last loss.
fn train(
    workload: &Workload,
    device: &Device,
    to: &Checkpoints,
    stop: usize,
) -> Result<(String, f64), String> {
    let mut job = TrainingJob::new(&workload.config, &workload.pair, &workload.files, device);
    job.checkpoints = Some(to);
    let (mut notes, mut last) = (String::new(), f64::NAN);
    let observe = &mut |event: Event<'_>| match event {
        Event::Step { done, .. } if done == stop => resume_unwind(Box::new(())),
        Event::Step { loss, .. } => last = loss,
        Event::Note(note) => notes += note,
        _ => {}
    };
    catch_unwind(AssertUnwindSafe(|| job.run(observe)))
        .ok()
        .transpose()
        .map_err(|error| error.to_string())?;
    Ok((notes, last))
}

fn checkpoints(folder: &tempfile::TempDir) -> Checkpoints {
    Checkpoints { path: folder.path().join("checkpoint"), interval: Duration::ZERO }
}

#[test]
fn a_checkpoint_of_one_device_goes_on_on_the_other() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    let (workload, folder) =
        workload("attention", &corpus(12, 30), &format!("{SMALL} epochs=3 learning_rate=0.02"));
    let (to, cpu) = (checkpoints(&folder), Device::cpu());
    let (_, unbroken) = train(&workload, &cpu, &to, 0).unwrap();
    to.remove();
    train(&workload, &cpu, &to, 4).unwrap();
    assert!(train(&workload, &wgpu, &to, 7).unwrap().0.ends_with("at step 3"));
    let (notes, loss) = train(&workload, &cpu, &to, 0).unwrap();
    assert!(
        notes.ends_with("at step 6") && (loss - unbroken).abs() < 1e-4,
        "{notes}: {loss}, {unbroken}"
    );
}

#[test]
fn a_batch_that_does_not_fit_is_an_error_and_the_checkpoint_survives() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    // Each sentence is padded to the longest, so its batch needs 8 GB for the embeddings alone.
    let text = corpus(127, 2) + &corpus(1, 4000);
    let settings = "batch=64 bucket=false window=8000 embedding=8192 gru=1 attention=1 maxout=1 vocabulary=5 epochs=1";
    let (mut workload, folder) = workload("attention", &text, settings);
    let is_short_first = |workload: &Workload| {
        workload.batches(1).unwrap().1[0].iter().all(|example| example.length == 2)
    };
    while !is_short_first(&workload) {
        workload.config.training.seed += 1;
    }
    let to = checkpoints(&folder);
    let error = train(&workload, &wgpu, &to, 0).unwrap_err();
    assert!(
        error.contains("out of memory") && error.contains("--batch") && error.lines().count() == 1,
        "{error}"
    );
    let saved = std::fs::read(&to.path).unwrap();
    assert!(train(&workload, &wgpu, &to, 0).is_err() && std::fs::read(&to.path).unwrap() == saved);
}

#[test]
fn a_table_that_is_larger_than_a_buffer_learns_as_on_the_cpu() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    // 5,000 words of 8,192 floats are 156 MB, and each word is seen once.
    let line = |at: usize| format!("il\t\tit w{at}\tREPLACE_0\t\n");
    let settings =
        "batch=8 embedding=8192 gru=1 attention=1 maxout=2 check_every=1 learning_rate=0.01";
    let text = (0..5000).map(line).collect::<String>();
    let (mut workload, folder) = workload("attention", &text, settings);
    let base = workload.batches(1).unwrap().0;
    workload.config.training.epochs = 3;
    std::fs::write(folder.path().join("few"), [1, 2500, 4500, 4999].map(line).concat()).unwrap();
    let few = [TaskFile::open(folder.path().join("few")).unwrap()];
    let [cpu, gpu] = [&Device::cpu(), &wgpu].map(|device| {
        let mut job = TrainingJob::new(&workload.config, &workload.pair, &few, device);
        job.init = Some(&base);
        job.run(&mut |_| {})
            .unwrap()
            .model
            .predict(&few[0], device, &mut |_| {})
            .unwrap()
            .posteriors
    });
    assert!(cpu.rows().flatten().zip(gpu.rows().flatten()).all(|(a, b)| (a - b).abs() < 1e-3));
}

#[test]
fn auto_leaves_a_short_job_on_the_cpu_and_says_why() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    let (workload, folder) = workload("anaphora", &corpus(4, 5), "epochs=2");
    let before = wgpu.counts();
    let (notes, _) = train(&workload, &wgpu.clone().or_cpu(), &checkpoints(&folder), 0).unwrap();
    assert!(notes.starts_with("training stays on the CPU: it takes about"), "{notes}");
    assert_eq!(wgpu.counts(), before);
}

#[test]
fn an_encoder_is_uploaded_once_and_in_half_the_bytes_when_rounded() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    let tiny = concat!(env!("CARGO_MANIFEST_DIR"), "/models/tests/encoder/tiny");
    let encoder = Pretrained::load(tiny, &mut |_| {}).unwrap();
    let input = Input { tokens: vec![0, 9, 11, 2], first_part: 4, marks: vec![1] };
    let exact = encoder.states(&[&input], EncodeOptions::default(), &Device::cpu()).unwrap();
    let precisions = [Precision::F32, Precision::F32, Precision::Int16, Precision::Int16];
    let [first, again, rounded, rounded_again] = precisions.map(|precision| {
        let (before, options) = (wgpu.counts()[2], EncodeOptions { whole_after: None, precision });
        let states = encoder.states(&[&input], options, &wgpu).unwrap();
        assert!(states[0].marked.iter().zip(&exact[0].marked).all(|(a, b)| (a - b).abs() < 0.05));
        wgpu.counts()[2] - before
    });
    assert!(again == rounded_again && again < first / 4, "{first}, and then {again}");
    assert!(rounded < first * 2 / 3 || !wgpu.has_f16(), "{rounded} of {first}");
}

#[test]
fn a_models_weights_are_uploaded_for_its_first_prediction_only() {
    let Some((wgpu, _turn)) = wgpu() else { return };
    let (workload, _folder) = workload("anaphora", &corpus(4, 5), "");
    let model = workload.batches(1).unwrap().0;
    let [first, again] = [(); 2].map(|()| {
        let before = wgpu.counts()[2];
        model.predict(&workload.files[0], &wgpu, &mut |_| {}).unwrap();
        wgpu.counts()[2] - before
    });
    assert!(again < first / 4, "{first}, and then {again}");
}

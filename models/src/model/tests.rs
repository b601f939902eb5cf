//! What must hold for every network: right gradients, and answers that ignore the batch.

use std::borrow::Cow;

use pronomix_task::{Editable, Pair, TaskFile};

use super::*;
use crate::Device;
use crate::device::{Graph, Parameters, Store};
use crate::features::{Dataset, Example};
use crate::hyperparameters::Training;
use crate::layers::tests::{random_parameters, values, wgpu};
use crate::networks::inference::Inference;
use crate::train::{Collator, Plan, Trainer};

/// Gaps at either end and side by side, with no candidate and with several.
const DATA: &str = "il\t\tIt rains\tREPLACE_0 pleuvoir|VER\t0-0 1-1\n\
    \t\tthe old cars stop\tle|DET vieux|ADJ voiture|NOM arrêter|VER\t0-0 1-1 2-2 3-3\n\
    elles cela\t\tJo says they like it\tJo|NAM dire|VER REPLACE_2 REPLACE_4\t0-0 1-1 2-2 4-3\n\
    OTHER\t\tthe cars and the rain stop it right now\tle|DET voiture|NOM pluie|NOM REPLACE_6 arrêter|VER le|DET pluie|NOM\t0-0 1-1 4-1 4-2 6-3\n";

struct Case {
    model: Model,
    examples: Vec<Example>,
    parameters: Parameters,
}

/// A network with some settings, which are TOML with spaces between them.
pub(super) fn config(kind: &str, settings: &str) -> NetworkConfig {
    let mut config = NetworkConfig::named(kind).unwrap();
    for setting in settings.split_whitespace() {
        let (name, value) = setting.split_once('=').unwrap();
        config.set(name, &value.parse().unwrap()).unwrap();
    }
    config
}

fn cases() -> impl Iterator<Item = Case> {
    let small = "embedding=3 tag_embedding=2 link_hidden=3 vocabulary=12";
    let more = "link_activation='softmax' hidden=4 number=true no_antecedent=true endings=2";
    [
        config("anaphora", small),
        config("anaphora", &format!("{small} {more}")),
        config("linear", "hash_bits=6 wide_window=0 order=1"),
        config("attention", "embedding=3 gru=4 attention=3 maxout=3 mark_pronoun=true"),
        config("recurrent", "embedding=3 gru=2 hidden=9 window=3"),
    ]
    .into_iter()
    .map(Case::new)
}

impl Case {
    fn new(config: NetworkConfig) -> Self {
        let (pair, file) =
            (Pair::builtin("en-fr").unwrap(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, DATA).unwrap();
        let files = [TaskFile::open(&file).unwrap()];
        let (model, examples) = TrainingJob::new(&config, &pair, &files, &Device::cpu())
            .untrained(&mut |_| {})
            .unwrap();
        Self {
            parameters: random_parameters(&model.shapes),
            model,
            examples: examples.iter().collect(),
        }
    }

    /// The loss of all examples and its gradient, of which Adam's first mean is a tenth.
    fn differentiate(&self, parameters: &Parameters, device: &Device) -> (f32, Parameters) {
        let class_weights = vec![1.0, 1.0, 2.0, 0.5, 1.0, 1.0, 1.0, 1.5];
        let collator = Collator::new(&*self.model.network, device.clone(), class_weights, 1);
        let mut trainer = Trainer::new(parameters.clone(), device);
        trainer.step(
            collator.collate(&self.examples, 0),
            &Plan { training: &Training::default(), head: Vec::new(), steps: 1 },
        );
        let mut gradients = trainer.state.stores[1].to_host().unwrap().into_owned();
        gradients
            .0
            .iter_mut()
            .flat_map(|matrix| &mut matrix.values)
            .for_each(|value| *value *= 10.0);
        (trainer.losses().unwrap()[0] as f32, gradients)
    }

    fn predict(&self, examples: &[Example]) -> crate::Prediction {
        let (mut dataset, weights) =
            (Dataset::default(), Store::Host(Cow::Borrowed(&self.parameters)));
        examples.iter().for_each(|example| dataset.push(example.clone()));
        Inference::new(&*self.model.network, &dataset, 8)
            .predict(&[(&weights, &Default::default())], &Device::cpu(), &mut |_| {})
            .unwrap()
    }
}

#[test]
fn gradients_match_finite_differences() {
    const STEP: f32 = 4e-3;
    for case in cases() {
        let (loss, gradients) = case.differentiate(&case.parameters, &Device::cpu());
        let mut largest = 0.0f32;
        for (index, gradient) in gradients.0.iter().enumerate() {
            for (at, &expected) in gradient.values.iter().enumerate() {
                let loss_at = |offset: f32| {
                    let mut moved = case.parameters.clone();
                    moved.0[index].values[at] += offset;
                    case.differentiate(&moved, &Device::cpu()).0
                };
                // Where a step crosses the kink of a ReLU or a maxout, only its other side is smooth.
                let one_sided = |step: f32| {
                    (4.0 * loss_at(step) - loss_at(2.0 * step) - 3.0 * loss) / (2.0 * step)
                };
                let measured = (loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP);
                let agrees =
                    |derivative: f32| (derivative - expected).abs() < 2e-4 + 0.01 * expected.abs();
                let name = &case.model.shapes.0[index].name;
                assert!(
                    agrees(measured) || agrees(one_sided(STEP)) || agrees(one_sided(-STEP)),
                    "{name}[{at}]: {measured}, not {expected}"
                );
                largest = largest.max(expected.abs());
            }
        }
        assert!(largest > 0.1);
    }
}

#[test]
fn wgpu_has_the_gradients_of_the_cpu() {
    let Some(wgpu) = wgpu() else { return };
    for case in cases() {
        let [(cpu_loss, cpu), (gpu_loss, gpu)] =
            [&Device::cpu(), &wgpu].map(|device| case.differentiate(&case.parameters, device));
        assert!((cpu_loss - gpu_loss).abs() < 1e-5, "{gpu_loss} is not {cpu_loss}");
        for ((cpu, gpu), shape) in cpu.0.iter().zip(&gpu.0).zip(&case.model.shapes.0) {
            // A softmax over the candidates ignores the bias of their scores.
            let is_used = cpu.values.iter().any(|value| value.abs() > 1e-6)
                || shape.name == "link_score.bias";
            assert!(is_used, "{} gets no gradient", shape.name);
            assert!(
                cpu.values.iter().zip(&gpu.values).all(|(a, b)| (a - b).abs() < 2e-6),
                "{}",
                shape.name
            );
        }
    }
}

#[test]
fn a_gaps_answer_does_not_depend_on_its_batch() {
    for case in cases() {
        let together = case.predict(&case.examples);
        for (index, (row, focus)) in together.posteriors.rows().zip(&together.focus).enumerate() {
            let alone = case.predict(&case.examples[index..=index]);
            assert!(alone.posteriors.rows().flatten().zip(row).all(|(a, b)| (a - b).abs() < 1e-6));
            assert!(
                alone.focus[0]
                    .iter()
                    .zip(focus)
                    .all(|(a, b)| a.place == b.place && (a.weight - b.weight).abs() < 1e-6)
            );
        }
    }
}

#[test]
fn the_papers_network_has_the_papers_sizes() {
    let shapes = Case::new(config("anaphora", "")).model.shapes;
    let output = shapes.0.iter().find(|shape| shape.name == "output.weight").unwrap();
    assert_eq!((output.rows, output.columns), (482, 8));
}

#[test]
fn dropped_context_leaves_only_the_antecedent() {
    let distinct_answers = |dropout: f64, antecedents: bool| {
        let case = Case::new(config(
            "anaphora",
            &format!("context_dropout={dropout} antecedents={antecedents}"),
        ));
        let (mut batch, mut noise) =
            (Device::cpu().batch(true), rand::SeedableRng::seed_from_u64(0));
        let forward = case.model.network.collate(&case.examples, &mut batch, Some(&mut noise));
        let logits =
            forward(&mut Graph::new(&Store::Host(Cow::Borrowed(&case.parameters)), &batch, false))
                .logits;
        let mut first_logits: Vec<_> = values(logits).into_iter().step_by(8).collect();
        first_logits.dedup();
        first_logits.len()
    };
    assert_eq!(
        [distinct_answers(0.0, false), distinct_answers(1.0, false), distinct_answers(1.0, true)],
        [4, 1, 4]
    );
}

//! What must hold for every network: right gradients, and answers that ignore the batch.

use pronomix_task::TaskFile;

use super::*;
use crate::graph::values;
use crate::layers::tests::random_parameters;
use crate::parameters::Parameters;
use crate::{Model, Processor, train};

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

fn cases() -> impl Iterator<Item = Case> {
    let anaphora = Anaphora {
        embedding: 3,
        tag_embedding: 2,
        link_hidden: 3,
        vocabulary: 12,
        ..Anaphora::default()
    };
    [
        Architecture::Anaphora(anaphora.clone()),
        Architecture::Anaphora(Anaphora {
            link_activation: LinkActivation::Softmax,
            hidden: 4,
            number: true,
            no_antecedent: true,
            endings: 2,
            ..anaphora
        }),
        Architecture::Linear(Linear {
            hash_bits: 6,
            wide_window: 0,
            order: 1,
            ..Linear::default()
        }),
        Architecture::Attention(Attention {
            embedding: 3,
            gru: 4,
            attention: 3,
            maxout: 3,
            mark_pronoun: true,
            ..Attention::default()
        }),
        Architecture::Recurrent(Recurrent {
            embedding: 3,
            gru: 2,
            hidden: 9,
            window: 3,
            ..Recurrent::default()
        }),
    ]
    .into_iter()
    .map(|architecture| {
        let (pair, file) =
            (Pair::builtin("en-fr").unwrap(), tempfile::NamedTempFile::new().unwrap());
        std::fs::write(&file, DATA).unwrap();
        let (model, examples) = Model::untrained(
            &pair,
            &architecture,
            &Training::default(),
            &[TaskFile::open(&file).unwrap()],
        )
        .unwrap();
        Case { parameters: random_parameters(&model.shapes), model, examples }
    })
}

impl Case {
    /// The loss of all examples, and its gradient as dense matrices.
    fn differentiate(&self, parameters: &Parameters, fuses_grus: bool) -> (f32, Parameters) {
        let batch: Vec<_> = self.examples.iter().collect();
        let mut graph = Graph::new(parameters, &Processor::cpu(), true);
        graph.fuses_grus = fuses_grus;
        let logits = self.model.network.forward(&mut graph, &batch, None).logits;
        let loss = train::loss(&graph, logits, &batch, &[1.0, 1.0, 2.0, 0.5, 1.0, 1.0, 1.0, 1.5]);
        let mut dense = parameters.zeros_like();
        for (matrix, gradient) in dense.0.iter_mut().zip(graph.backward(&loss).unwrap()) {
            for (start, run) in gradient.runs(matrix.columns) {
                matrix.values[start..][..run.len()].copy_from_slice(run);
            }
        }
        (values(loss).unwrap()[0], dense)
    }
}

#[test]
fn gradients_match_finite_differences() {
    const STEP: f32 = 4e-3;
    for case in cases() {
        let (loss, gradients) = case.differentiate(&case.parameters, true);
        let mut largest = 0.0f32;
        for (index, gradient) in gradients.0.iter().enumerate() {
            for (at, &expected) in gradient.values.iter().enumerate() {
                let loss_at = |offset: f32| {
                    let mut moved = case.parameters.clone();
                    moved.0[index].values[at] += offset;
                    case.differentiate(&moved, true).0
                };
                // Where a step crosses the kink of a ReLU or a maxout, only its other side is smooth.
                let one_sided = |step: f32| {
                    (4.0 * loss_at(step) - loss_at(2.0 * step) - 3.0 * loss) / (2.0 * step)
                };
                let measured = (loss_at(STEP) - loss_at(-STEP)) / (2.0 * STEP);
                let agrees = |slope: f32| (slope - expected).abs() < 2e-4 + 0.01 * expected.abs();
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
fn the_fused_gru_has_the_gradients_of_the_plain_one() {
    for case in cases().skip(3) {
        let [(_, fused), (_, plain)] =
            [true, false].map(|fuses| case.differentiate(&case.parameters, fuses));
        for ((fused, plain), shape) in fused.0.iter().zip(&plain.0).zip(&case.model.shapes.0) {
            assert!(
                fused.values.iter().any(|value| value.abs() > 1e-6),
                "{} gets no gradient",
                shape.name
            );
            assert!(
                fused.values.iter().zip(&plain.values).all(|(a, b)| (a - b).abs() < 1e-6),
                "{}",
                shape.name
            );
        }
    }
}

#[test]
fn a_gaps_answer_does_not_depend_on_its_batch() {
    for case in cases() {
        let members = std::slice::from_ref(&case.parameters);
        let together = case.model.predict_with(members, &case.examples, &Processor::cpu()).unwrap();
        for (index, (row, focus)) in together.posteriors.rows().zip(&together.focus).enumerate() {
            let alone = case
                .model
                .predict_with(members, &case.examples[index..=index], &Processor::cpu())
                .unwrap();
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
    let mut shapes = Shapes::default();
    Anaphora::default().build(&Pair::builtin("en-fr").unwrap(), &[1001; 6], &mut shapes);
    let output = shapes.0.iter().find(|shape| shape.name == "output.weight").unwrap();
    assert_eq!((output.rows, output.columns), (482, 8));
}

#[test]
fn dropped_context_leaves_only_the_antecedent() {
    let case = cases().next().unwrap();
    let Architecture::Anaphora(settings) = case.model.architecture() else {
        panic!("the first case")
    };
    let distinct_answers = |context_dropout, antecedents| {
        let sizes: Vec<_> = case.model.lexicons().iter().map(|lexicon| lexicon.size()).collect();
        let mut shapes = Shapes::default();
        let network = Anaphora { context_dropout, antecedents, ..settings.clone() }.build(
            case.model.pair(),
            &sizes,
            &mut shapes,
        );
        let parameters = random_parameters(&shapes);
        let mut graph = Graph::new(&parameters, &Processor::cpu(), false);
        let mut noise = rand::SeedableRng::seed_from_u64(0);
        let logits = network
            .forward(&mut graph, &case.examples.iter().collect::<Vec<_>>(), Some(&mut noise))
            .logits;
        let mut first_logits: Vec<_> = values(logits).unwrap().into_iter().step_by(8).collect();
        first_logits.dedup();
        first_logits.len()
    };
    assert_eq!(
        [distinct_answers(0.0, false), distinct_answers(1.0, false), distinct_answers(1.0, true)],
        [4, 1, 4]
    );
}

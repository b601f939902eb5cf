//! Layers against the same formulas in plain `f64` arithmetic.

use std::borrow::Cow;

use burn::tensor::Tensor;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::gru::{Direction, Gru, Pass, ReturnStates, Sequences};
use super::*;
use crate::device::{Device, Graph, Parameters, Shapes, Store};
use crate::simd::Matrix;

pub(crate) fn values(tensor: Tensor<2>) -> Vec<f32> {
    tensor.try_into_vec_as().unwrap()
}

pub(crate) fn wgpu() -> Option<Device> {
    cfg!(feature = "wgpu").then(|| Device::new(crate::DeviceChoice::Wgpu).map_err(skip).ok())?
}

/// Says that a check is skipped, past the test harness, which would hide it. CI never skips.
pub(crate) fn skip(error: crate::Error) {
    assert!(std::env::var_os("CI").is_none(), "{error}");
    std::io::Write::write_all(&mut std::io::stderr(), format!("skipped: {error}\n").as_bytes())
        .unwrap();
}

/// Weights with no zeros among the biases.
pub(crate) fn random_parameters(shapes: &Shapes) -> Parameters {
    let mut rng = ChaCha8Rng::seed_from_u64(7);
    let mut parameters = shapes.initialise(&mut rng);
    for value in parameters.0.iter_mut().flat_map(|matrix| &mut matrix.values) {
        *value = rng.random_range(-0.8..0.8);
    }
    parameters
}

fn wide(values: &[f32]) -> Vec<f64> {
    values.iter().map(|&value| value.into()).collect()
}

fn times(input: &[f64], matrix: &Matrix) -> Vec<f64> {
    let column = |column| {
        input.iter().enumerate().map(|(row, x)| x * f64::from(matrix.row(row)[column])).sum()
    };
    (0..matrix.columns).map(column).collect()
}

fn affine(parameters: &Parameters, linear: &Linear, input: &[f64]) -> Vec<f64> {
    let bias = wide(&parameters[linear.bias].values);
    times(input, &parameters[linear.weight]).iter().zip(bias).map(|(x, bias)| x + bias).collect()
}

#[track_caller]
fn assert_close(found: Tensor<2>, expected: &[f64]) {
    let found = wide(&values(found));
    assert_eq!(found.len(), expected.len());
    assert!(
        found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-5),
        "{found:?}\n{expected:?}"
    );
}

/// The top layer's state after each symbol, one sequence and one unit at a time.
fn gru_states(parameters: &Parameters, gru: &Gru, symbols: &[u32]) -> Vec<Vec<f64>> {
    let sigmoid = |x: f64| 1.0 / (1.0 + (-x).exp());
    let mut rows: Vec<_> =
        symbols.iter().map(|&symbol| wide(parameters[gru.table].row(symbol as usize))).collect();
    for layer in &gru.layers {
        let (mut state, width) = (vec![0.0; gru.width], gru.width);
        for row in &mut rows {
            let (a, b) =
                (affine(parameters, &layer.input, row), affine(parameters, &layer.state, &state));
            for (unit, state) in state.iter_mut().enumerate() {
                let (reset, update) =
                    (sigmoid(a[unit] + b[unit]), sigmoid(a[width + unit] + b[width + unit]));
                let new = (a[2 * width + unit] + reset * b[2 * width + unit]).tanh();
                *state = (1.0 - update) * new + update * *state;
            }
            *row = state.clone();
        }
    }
    rows
}

#[test]
fn the_gru_of_each_device_follows_the_equations_and_ignores_padding() {
    let mut shapes = Shapes::default();
    let table = shapes.add("table", 6, 4, 1.0);
    let gru = Gru::new(&mut shapes, "gru", table, 19, 2);
    let parameters = random_parameters(&shapes);
    let sequences: Vec<&[u32]> = vec![&[3, 1], &[5, 0, 3, 3, 2], &[4], &[1, 2]];
    for direction in [Direction::Forward, Direction::Backward] {
        let (mut last, mut all) = (Vec::new(), Vec::new());
        for sequence in &sequences {
            let mut symbols = sequence.to_vec();
            if direction == Direction::Backward {
                symbols.reverse();
            }
            let mut states = gru_states(&parameters, &gru, &symbols);
            last.extend_from_slice(&states[states.len() - 1]);
            if direction == Direction::Backward {
                states.reverse();
            }
            states.resize(5, vec![0.0; gru.width]);
            all.extend(states.concat());
        }
        for device in [Device::cpu()].into_iter().chain(wgpu()) {
            let (store, mut batch) =
                (Store::new(Cow::Borrowed(&parameters), &device), device.batch(false));
            let [sequences] = Sequences::new(&mut batch, [sequences.clone()]);
            let passes = [ReturnStates::Last, ReturnStates::All].map(|states| Pass {
                gru: &gru,
                sequences,
                direction,
                states,
            });
            let found = gru::run(&mut Graph::new(&store, &batch, false), &passes);
            assert_close(found[0].clone(), &last);
            assert_close(found[1].clone(), &all);
        }
    }
}

#[test]
fn attention_is_a_softmax_over_the_real_places() {
    let mut shapes = Shapes::default();
    let attention = Attention::new(&mut shapes, 3, 2, 4);
    let (states, queries) = (shapes.add("states", 2 * 3, 3, 1.0), shapes.add("queries", 2, 2, 1.0));
    let parameters = random_parameters(&shapes);
    let (mut weights, mut sums) = (Vec::new(), Vec::new());
    for (example, length) in [3, 2].into_iter().enumerate() {
        let query = affine(&parameters, &attention.query, &wide(parameters[queries].row(example)));
        let state = |place: usize| wide(parameters[states].row(3 * example + place));
        let unnormalised = |place: usize| {
            let key = times(&state(place), &parameters[attention.key]);
            let hidden: Vec<_> =
                key.iter().zip(&query).map(|(key, query)| (key + query).tanh()).collect();
            if place < length { times(&hidden, &parameters[attention.score])[0].exp() } else { 0.0 }
        };
        let weight = |place: usize| unnormalised(place) / (0..3).map(unnormalised).sum::<f64>();
        weights.extend((0..3).map(weight));
        sums.extend(
            (0..3).map(|unit| (0..3).map(|place| weight(place) * state(place)[unit]).sum::<f64>()),
        );
    }
    let (store, mut batch) = (Store::Host(Cow::Owned(parameters)), Device::cpu().batch(false));
    let mask = batch.mask([3, 2], 3);
    let mut graph = Graph::new(&store, &batch, false);
    let (states, queries, mask) =
        (graph.matrix(states), graph.matrix(queries), graph.constant(mask));
    let found = attention.weights(&mut graph, states.clone(), queries, mask);
    assert_close(found.clone(), &weights);
    assert_close(weighted_sum(found, states), &sums);
}

#[test]
fn maxout_takes_the_greater_piece() {
    let mut shapes = Shapes::default();
    let maxout = Maxout::new(&mut shapes, "maxout", 3, 9);
    let input = shapes.add("input", 1, 3, 1.0);
    let parameters = random_parameters(&shapes);
    let [first, second] =
        maxout.0.map(|piece| affine(&parameters, &piece, &wide(parameters[input].row(0))));
    let expected: Vec<_> = first.iter().zip(&second).map(|(a, b)| a.max(*b)).collect();
    assert!(expected != first && expected != second);
    let (store, batch) = (Store::Host(Cow::Owned(parameters)), Device::cpu().batch(false));
    let mut graph = Graph::new(&store, &batch, false);
    let input = graph.matrix(input);
    assert_close(maxout.apply(&mut graph, input), &expected);
}

//! The GRU on the CPU: SIMD code over packed sequences, with each pass on a thread of its own.

use std::ops::Range;

use burn::tensor::Tensor;
use rayon::prelude::*;

use super::packing::Packing;
use super::stack::Layer;
use super::{Gru, Pass, cell};
use crate::device::{Batch, Graph, HostGradient, Id, Parameters};
use crate::layers::Linear;
use crate::simd::{self, Matrix, View, add_product, add_scaled};

pub(super) fn run<'a>(
    graph: &mut Graph<'a>,
    parameters: &'a Parameters,
    passes: &[Pass<'_>],
) -> Vec<Tensor<2>> {
    let batch = graph.batch;
    let (states, tapes): (Vec<_>, Vec<_>) =
        passes.par_iter().with_max_len(1).map(|pass| forward(parameters, pass, batch)).unzip();
    let backward = move |outputs: Vec<Vec<f32>>, gradients: &mut [HostGradient]| {
        let each = tapes.into_par_iter().zip(outputs).with_max_len(1);
        let found: Vec<_> = each.map(|(tape, output)| tape.backward(parameters, &output)).collect();
        found.into_iter().for_each(|one| one.add_to(gradients));
    };
    graph.host_layer(states, Box::new(backward))
}

/// What one layer computed, with a row for each symbol read.
struct Activations {
    gates: Matrix,
    from_state: Matrix,
    states: Matrix,
}

/// What a forward pass leaves for the backward pass.
struct Tape {
    gru: Gru,
    packing: Packing,
    embedded: Matrix,
    layers: Vec<Activations>,
}

/// The gradients of one GRU.
struct Gradients {
    matrices: Vec<(Id, Vec<f32>)>,
    table: Id,
    symbols: Vec<u32>,
    embedded: Matrix,
}

/// Where some rows lie among a matrix's values.
fn span(matrix: &Matrix, rows: Range<usize>) -> Range<usize> {
    rows.start * matrix.columns..rows.end * matrix.columns
}

fn repeated(row: &Matrix, times: usize) -> Matrix {
    Matrix { columns: row.columns, values: row.values.repeat(times) }
}

fn forward(parameters: &Parameters, pass: &Pass<'_>, batch: &Batch) -> (Matrix, Tape) {
    let packing = Packing::new(pass, batch);
    let embedded = Matrix::gather(
        &parameters[pass.gru.table],
        packing.symbols.iter().map(|&symbol| symbol as usize),
    );
    let mut layers: Vec<Activations> = Vec::new();
    for layer in &pass.gru.layers {
        let input = layers.last().map_or(&embedded, |below| &below.states);
        let mut gates = repeated(&parameters[layer.input.bias], input.rows());
        add_product(&mut gates.values, input.view(), parameters[layer.input.weight].view());
        if layers.is_empty() {
            gates = Matrix::gather(&gates, packing.slots.iter().copied());
        }
        layers.push(recur(parameters, layer, &packing, gates));
    }
    let mut output = Matrix::zeros(packing.output_rows, pass.gru.width);
    for &(row, place) in &packing.outputs {
        output.row_mut(place).copy_from_slice(layers[layers.len() - 1].states.row(row));
    }
    (output, Tape { gru: pass.gru.clone(), packing, embedded, layers })
}

fn recur(
    parameters: &Parameters,
    layer: &Layer,
    packing: &Packing,
    mut gates: Matrix,
) -> Activations {
    let weight = &parameters[layer.state.weight];
    let width = weight.rows();
    let mut from_state = repeated(&parameters[layer.state.bias], gates.rows());
    let mut states = Matrix::zeros(gates.rows(), width);
    let start = Matrix::zeros(packing.steps[0].len(), width);
    for (step, rows) in packing.steps.iter().enumerate() {
        let (earlier, next) = states.values.split_at_mut(rows.start * width);
        let previous =
            if step == 0 { &start.values } else { &earlier[span(&start, packing.before(step))] };
        if step > 0 {
            add_product(
                &mut from_state.values[span(&gates, rows.clone())],
                View::new(previous, width),
                weight.view(),
            );
        }
        simd::vectorised(
            #[inline(always)]
            || {
                for ((row, previous), next) in
                    rows.clone().zip(previous.chunks_exact(width)).zip(next.chunks_exact_mut(width))
                {
                    cell::forward(gates.row_mut(row), from_state.row(row), previous, next);
                }
            },
        );
    }
    Activations { gates, from_state, states }
}

impl Tape {
    /// Takes the gradient of the states that [`forward`] returned.
    fn backward(mut self, parameters: &Parameters, output: &[f32]) -> Gradients {
        let (packing, width) = (&self.packing, self.gru.width);
        let mut gradient = Matrix::zeros(packing.slots.len(), width);
        for &(row, place) in &packing.outputs {
            gradient.row_mut(row).copy_from_slice(&output[place * width..][..width]);
        }
        let mut matrices = Vec::new();
        while let Some(mut activations) = self.layers.pop() {
            let layer = &self.gru.layers[self.layers.len()];
            through_time(&parameters[layer.state.weight], packing, &mut activations, gradient);
            let Activations { mut gates, from_state, states } = activations;

            // The first step's previous states are zero, and add nothing to the weight's gradient.
            let before: Vec<_> =
                (1..packing.steps.len()).flat_map(|step| packing.before(step)).collect();
            let previous = Matrix::gather(&states, before.into_iter());
            matrices.extend(linear_gradients(&layer.state, &previous, &from_state));

            if self.layers.is_empty() {
                gates = sum_by_symbol(&gates, packing);
            }
            let input = self.layers.last().map_or(&self.embedded, |below| &below.states);
            matrices.extend(linear_gradients(&layer.input, input, &gates));
            gradient = Matrix::zeros(input.rows(), input.columns);
            add_product(
                &mut gradient.values,
                gates.view(),
                parameters[layer.input.weight].view().transposed(),
            );
        }
        Gradients {
            matrices,
            table: self.gru.table,
            symbols: self.packing.symbols,
            embedded: gradient,
        }
    }
}

/// Goes back through time, and leaves gradients in `gates` and `from_state`.
fn through_time(
    weight: &Matrix,
    packing: &Packing,
    activations: &mut Activations,
    mut gradient: Matrix,
) {
    let Activations { gates, from_state, states } = activations;
    let width = states.columns;
    let start = Matrix::zeros(packing.steps[0].len(), width);
    // Transposed once here, the weight is read along its rows at every step.
    let columns = (0..weight.columns)
        .flat_map(|column| weight.values[column..].iter().step_by(weight.columns));
    let transposed = Matrix { columns: width, values: columns.copied().collect() };
    for (step, rows) in packing.steps.iter().enumerate().rev() {
        let (earlier, current) = gradient.values.split_at_mut(rows.start * width);
        let previous = if step == 0 {
            &start.values
        } else {
            &states.values[span(states, packing.before(step))]
        };
        simd::vectorised(
            #[inline(always)]
            || {
                for ((row, previous), current) in rows
                    .clone()
                    .zip(previous.chunks_exact(width))
                    .zip(current.chunks_exact_mut(width))
                {
                    cell::backward(gates.row_mut(row), from_state.row_mut(row), previous, current);
                }
            },
        );
        if step > 0 {
            let earlier = &mut earlier[span(states, packing.before(step))];
            add_scaled(earlier, current, 1.0);
            add_product(
                earlier,
                View::new(&from_state.values[span(from_state, rows.clone())], 3 * width),
                transposed.view(),
            );
        }
    }
}

fn sum_by_symbol(rows: &Matrix, packing: &Packing) -> Matrix {
    let mut sums = Matrix::zeros(packing.symbols.len(), rows.columns);
    simd::vectorised(
        #[inline(always)]
        || {
            for (row, &slot) in packing.slots.iter().enumerate() {
                add_scaled(sums.row_mut(slot), rows.row(row), 1.0);
            }
        },
    );
    sums
}

/// The gradients of a linear layer from that of its output. `input` lines up with the last rows.
fn linear_gradients(linear: &Linear, input: &Matrix, output: &Matrix) -> [(Id, Vec<f32>); 2] {
    let (mut weight, mut bias) =
        (vec![0.0; input.columns * output.columns], vec![0.0; output.columns]);
    let lined_up = &output.values[span(output, output.rows() - input.rows()..output.rows())];
    add_product(&mut weight, input.view().transposed(), View::new(lined_up, output.columns));
    simd::vectorised(
        #[inline(always)]
        || {
            for row in output.values.chunks_exact(output.columns) {
                add_scaled(&mut bias, row, 1.0);
            }
        },
    );
    [(linear.weight, weight), (linear.bias, bias)]
}

impl Gradients {
    fn add_to(self, gradients: &mut [HostGradient]) {
        for (id, values) in self.matrices {
            gradients[id.0].add_dense(values);
        }
        for (slot, &symbol) in self.symbols.iter().enumerate() {
            gradients[self.table.0].add_row(symbol, self.embedded.row(slot), 1.0);
        }
    }
}

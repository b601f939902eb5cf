//! The sigmoid and the cross-entropy in CubeCL.

use burn::tensor::Tensor;
use cubecl::prelude::*;

use crate::device::adapter::{Adapter, buffer, tensor};
use crate::layers::gpu::{arg, logistic, shape, units, with_derivative};

#[cube(launch)]
fn sigmoid_forward(input: &[f32], output: &mut [f32]) {
    if ABSOLUTE_POS < output.len() {
        output[ABSOLUTE_POS] = logistic(input[ABSOLUTE_POS]);
    }
}

#[cube(launch)]
fn sigmoid_backward(output: &[f32], upstream: &[f32], gradient: &mut [f32]) {
    if ABSOLUTE_POS < gradient.len() {
        let value = output[ABSOLUTE_POS];
        gradient[ABSOLUTE_POS] = upstream[ABSOLUTE_POS] * value * (1.0 - value);
    }
}

pub(super) fn sigmoid(adapter: &'static Adapter, input: Tensor<2>) -> Tensor<2> {
    let (values, [rows, columns]) = (buffer(input.clone()), input.dims());
    let (output, (cubes, dim)) = (adapter.empty(rows, columns), units(adapter, rows * columns));
    sigmoid_forward::launch(adapter.client(), cubes, dim, arg(&values), arg(&output));
    with_derivative([input], output.clone(), move |upstream| {
        let (gradient, (cubes, dim)) =
            (adapter.empty(rows, columns), units(adapter, rows * columns));
        sigmoid_backward::launch(
            adapter.client(),
            cubes,
            dim,
            arg(&output),
            arg(&upstream),
            arg(&gradient),
        );
        [tensor(gradient)]
    })
}

/// A unit takes one example, and gives its loss and the gradient of its logits.
#[cube(launch)]
fn softmax_loss(
    logits: &[f32],
    targets: &[f32],
    losses: &mut [f32],
    gradient: &mut [f32],
    classes: usize,
) {
    if ABSOLUTE_POS < losses.len() {
        let start = ABSOLUTE_POS * classes;
        let mut highest = logits[start];
        for class in 1..classes {
            highest = highest.max(logits[start + class]);
        }
        let mut sum = 0.0f32;
        let mut weight = 0.0f32;
        for at in start..start + classes {
            sum += (logits[at] - highest).exp();
            weight += targets[at];
        }
        let mut loss = 0.0f32;
        for at in start..start + classes {
            let log_probability = logits[at] - highest - sum.ln();
            loss -= targets[at] * log_probability;
            gradient[at] = weight * log_probability.exp() - targets[at];
        }
        losses[ABSOLUTE_POS] = loss;
    }
}

pub(super) fn cross_entropy(adapter: &Adapter, logits: Tensor<2>, targets: Tensor<2>) -> Tensor<2> {
    let (values, targets) = (buffer(logits.clone()), buffer(targets));
    let [rows, classes] = shape(&values);
    let (losses, gradient) = (adapter.empty(rows, 1), adapter.empty(rows, classes));
    let (cubes, dim) = units(adapter, rows);
    softmax_loss::launch(
        adapter.client(),
        cubes,
        dim,
        arg(&values),
        arg(&targets),
        arg(&losses),
        arg(&gradient),
        classes,
    );
    with_derivative([logits], losses, move |_| [tensor(gradient.clone())])
}

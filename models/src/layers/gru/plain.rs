//! The GRU in burn operations, over padded sequences.

use burn::tensor::Tensor;
use burn::tensor::activation::sigmoid;

use super::{Direction, Keep, Reading};
use crate::graph::{Bags, Graph};

pub(crate) fn read(graph: &mut Graph<'_>, reading: &Reading<'_>) -> Tensor<2> {
    let (batch, longest, width) = (reading.sequences.len(), reading.longest(), reading.gru.width);
    let mut symbols = Bags::default();
    for sequence in &reading.sequences {
        (0..longest).for_each(|at| symbols.push(sequence.get(at..=at).unwrap_or_default(), 1.0));
    }
    let lengths: Vec<_> = reading.sequences.iter().map(|sequence| sequence.len()).collect();
    let mask = graph.mask(&lengths, longest);
    let mut order: Vec<_> = (0..longest).collect();
    if reading.direction == Direction::Backward {
        order.reverse();
    }

    let start = graph.constant(vec![0.0; batch * width], [batch, width]);
    let (mut below, mut state) = (graph.pool(reading.gru.table, symbols), start.clone());
    for layer in &reading.gru.layers {
        let inputs = layer.input.apply(graph, below).reshape([batch, longest * 3 * width]);
        let (weight, bias) = (graph.weights(layer.state.weight), graph.weights(layer.state.bias));
        let mut states = vec![start.clone(); longest];
        state = start.clone();
        for &at in &order {
            let from_input = inputs.clone().narrow(1, at * 3 * width, 3 * width);
            let from_state = state.clone().matmul(weight.clone()) + bias.clone();
            let part =
                |gates: &Tensor<2>, index: usize| gates.clone().narrow(1, index * width, width);
            let reset = sigmoid(part(&from_input, 0) + part(&from_state, 0));
            let update = sigmoid(part(&from_input, 1) + part(&from_state, 1));
            let new = (part(&from_input, 2) + reset * part(&from_state, 2)).tanh();
            let is_symbol = mask.clone().narrow(1, at, 1);
            state = state.clone() + is_symbol.clone() * (1.0 - update) * (new - state);
            states[at] = is_symbol * state.clone();
        }
        below = Tensor::cat(states, 1).reshape([batch * longest, width]);
    }
    match reading.keep {
        Keep::Last => state,
        Keep::All => below,
    }
}

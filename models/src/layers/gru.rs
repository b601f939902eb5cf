//! Gated recurrent units (Cho et al. 2014) that read sequences of embedded symbols.
//!
//! With `a = x · Wx + bx` and `b = h · Wh + bh`, each cut into a reset, an update and a new part:
//! `r = σ(aʳ + bʳ)`, `z = σ(aᶻ + bᶻ)`, `n = tanh(aⁿ + r · bⁿ)`, and the next state is
//! `n + z · (h − n)`. That is PyTorch's and cuDNN's form. Padding never enters a state.
//!
//! [`plain`] says this in burn operations, for any device. [`fused`] is the same function as
//! vector code with its own backward pass, and is what runs on the CPU.

pub(crate) mod fused;
mod packing;
pub(crate) mod plain;
mod steps;

use super::Linear;
use crate::parameters::{Id, Shapes};

#[derive(Clone, Copy)]
pub(crate) struct Layer {
    pub input: Linear,
    pub state: Linear,
}

/// A stack of layers over one embedding table.
#[derive(Clone)]
pub(crate) struct Gru {
    pub table: Id,
    pub layers: Vec<Layer>,
    pub width: usize,
}

impl Gru {
    pub fn new(shapes: &mut Shapes, name: &str, table: Id, width: usize, depth: usize) -> Self {
        let layer = |level: usize| {
            let inputs = if level == 0 { shapes.0[table.0].columns } else { width };
            Layer {
                input: Linear::new(shapes, &format!("{name}.{level}.input"), inputs, 3 * width),
                state: Linear::new(shapes, &format!("{name}.{level}.state"), width, 3 * width),
            }
        };
        Self { table, layers: (0..depth).map(layer).collect(), width }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    Forward,
    Backward,
}

/// Which of the top layer's states are wanted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keep {
    /// One row for each sequence: the state after all of it.
    Last,
    /// One row for each symbol, in text order, with each sequence padded by zeros to the longest.
    All,
}

/// A batch of sequences, none of them empty, for one GRU to read.
pub(crate) struct Reading<'a> {
    pub gru: &'a Gru,
    pub sequences: Vec<&'a [u32]>,
    pub direction: Direction,
    pub keep: Keep,
}

impl Reading<'_> {
    pub fn longest(&self) -> usize {
        self.sequences.iter().map(|sequence| sequence.len()).max().unwrap_or(0)
    }
}

//! A GRU's weights, and the sequences that it reads.

use crate::device::{Bags, Batch, Id, PADDING, Shapes, Slot};
use crate::layers::Linear;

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
pub(crate) enum ReturnStates {
    /// One row for each sequence: the state after all of it.
    Last,
    /// One row for each symbol, in text order, with each sequence padded by zeros to the longest.
    All,
}

/// One sequence of ids for each example, none of them empty, and each padded to the longest.
#[derive(Clone, Copy)]
pub(crate) struct Sequences {
    /// The ids of all the sequences over the same table, among which these start at `first`.
    pub all: Bags,
    pub first: usize,
    pub lengths: Slot,
    pub longest: usize,
}

impl Sequences {
    /// Adds all the inputs that are looked up in one table to a batch.
    pub fn new<const N: usize>(batch: &mut Batch, inputs: [Vec<&[u32]>; N]) -> [Self; N] {
        let mut ids = Vec::new();
        let layouts = inputs.map(|sequences| {
            let lengths = sequences.iter().map(|sequence| sequence.len());
            let (first, longest) = (ids.len(), lengths.clone().max().unwrap_or(0));
            for sequence in &sequences {
                ids.extend(
                    sequence.iter().copied().chain(std::iter::repeat(PADDING)).take(longest),
                );
            }
            (first, batch.push(lengths.map(|length| length as u32)), longest)
        });
        let all = batch.ids(ids);
        layouts.map(|(first, lengths, longest)| Self { all, first, lengths, longest })
    }
}

/// One GRU's pass over some sequences.
#[derive(Clone, Copy)]
pub(crate) struct Pass<'a> {
    pub gru: &'a Gru,
    pub sequences: Sequences,
    pub direction: Direction,
    pub states: ReturnStates,
}

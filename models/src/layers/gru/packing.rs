//! Laying sequences of different lengths out without padding.
//!
//! The rows of one time step lie together, longest sequence first. So the sequences that go on
//! are always the first rows of the step before, and each step is one matrix product.

use std::ops::Range;

use super::{Direction, Pass, ReturnStates, Sequences};
use crate::device::{Batch, UsedRows};

pub(super) struct Packing {
    /// The rows of each time step.
    pub steps: Vec<Range<usize>>,
    /// The different symbols. Each is embedded and projected once, however often it occurs.
    pub symbols: Vec<u32>,
    /// For each row, its symbol's place in `symbols`.
    pub slots: Vec<usize>,
    /// The wanted states, as (row here, row of the result).
    pub outputs: Vec<(usize, usize)>,
    pub output_rows: usize,
}

impl Packing {
    pub fn new(pass: &Pass<'_>, batch: &Batch) -> Self {
        let Sequences { all, first, lengths, longest } = pass.sequences;
        let padded = batch.get(all.ids)[first..].chunks(longest).zip(batch.get(lengths));
        let sequences: Vec<_> = padded.map(|(ids, &length)| &ids[..length as usize]).collect();
        let mut by_length: Vec<_> = (0..sequences.len()).collect();
        by_length.sort_by_key(|&index| std::cmp::Reverse(sequences[index].len()));
        let (mut steps, mut slots, mut outputs) = (Vec::new(), Vec::new(), Vec::new());
        let mut used = UsedRows::default();
        for step in 0..longest {
            let start = slots.len();
            for &index in by_length.iter().take_while(|&&index| sequences[index].len() > step) {
                let remaining = sequences[index].len() - 1 - step;
                let position = if pass.direction == Direction::Forward { step } else { remaining };
                match pass.states {
                    ReturnStates::All => outputs.push((slots.len(), index * longest + position)),
                    ReturnStates::Last if remaining == 0 => outputs.push((slots.len(), index)),
                    ReturnStates::Last => {}
                }
                slots.push(used.slot(sequences[index][position]));
            }
            steps.push(start..slots.len());
        }
        let output_rows =
            sequences.len() * if pass.states == ReturnStates::All { longest } else { 1 };
        Self { steps, symbols: used.rows, slots, outputs, output_rows }
    }

    /// The rows that hold the previous states of a step after the first.
    pub fn before(&self, step: usize) -> Range<usize> {
        let start = self.steps[step - 1].start;
        start..start + self.steps[step].len()
    }
}

//! The factors of a product, rounded to a precision and laid out for the processor.

use std::array::from_fn;

use bytemuck::Zeroable;

use super::hadamard::HADAMARD;
use super::kernel::{
    BLOCK, Block, Destination, HEADER, InstructionSet, Line, PANEL, Product, TILE_PANELS, Term,
    prefetch,
};
use super::quantise::Format;
use super::{Matrix, Precision, View, dispatch, vectorised_wide};

/// The rows of a matrix, as the left or the right factor of `left · rightᵀ`.
#[derive(Default)]
pub(crate) struct Packed {
    lines: Vec<Line>,
    size: (usize, usize),
    panel_lines: usize,
    precision: Precision,
    is_right: bool,
}

impl Packed {
    pub fn left(rows: View<'_>, precision: Precision) -> Self {
        Self::new(dispatch::chosen(), rows, precision, false)
    }

    pub fn right(rows: View<'_>, precision: Precision) -> Self {
        Self::new(dispatch::chosen(), rows, precision, true)
    }

    pub fn rows(&self) -> usize {
        self.size.0
    }

    pub fn precision(&self) -> Precision {
        self.precision
    }

    pub(super) fn new(
        set: &dyn InstructionSet,
        rows: View<'_>,
        precision: Precision,
        is_right: bool,
    ) -> Self {
        let format = Format {
            precision,
            storage: set.storage(precision),
            is_unsigned: set.is_unsigned(),
            has_acc16: set.has_acc16(),
        };
        let ((count, depth), per_word) = (rows.size, format.storage.per_word());
        let (blocks, panels) = (depth.div_ceil(BLOCK), count.div_ceil(PANEL));
        let multiple = HADAMARD.max(set.line_multiple(format.storage) * per_word);
        let panel_lines = blocks * HEADER + depth.next_multiple_of(multiple) / per_word;
        // Tiles span one, two or `TILE_PANELS` panels. The line to spare is for a tile whose rows
        // start within a panel of the left factor.
        let padded = panels.next_multiple_of(2).max(panels.next_multiple_of(TILE_PANELS));
        let mut lines = vec![Line::zeroed(); padded * panel_lines + 1];
        let mut values = Block([[0.0; PANEL]; BLOCK]);
        for index in 0..panels * blocks {
            // In the order in which the values lie in memory.
            let (panel, block) = match rows.strides.1 {
                1 => (index / blocks, index % blocks),
                _ => (index % panels, index / panels),
            };
            let filled = (depth - block * BLOCK).min(BLOCK);
            let length = filled.next_multiple_of(multiple);
            let start = panel * panel_lines + block * (HEADER + BLOCK / per_word);
            let lines = &mut lines[start..][..HEADER + length / per_word];
            vectorised_wide(
                #[inline(always)]
                || {
                    load(set, rows, (panel * PANEL, block * BLOCK), &mut values);
                    values.0[filled..length].fill([0.0; PANEL]);
                    format.write(&mut values.0[..length], is_right, lines);
                },
            );
            if !is_right {
                set.arrange_left(format.storage, &mut lines[HEADER..]);
            }
        }
        Self { lines, size: rows.size, panel_lines, precision, is_right }
    }
}

/// Copies the block from a row and a column on, with zeros below the matrix.
#[inline(always)]
fn load(
    set: &dyn InstructionSet,
    from: View<'_>,
    (row, column): (usize, usize),
    block: &mut Block,
) {
    let (rows, columns) = ((from.size.0 - row).min(PANEL), (from.size.1 - column).min(BLOCK));
    let (down, across) = (from.strides.0 as usize, from.strides.1 as usize);
    let values = &from.values[row * down + column * across..];
    if across == 1 && columns.is_multiple_of(8) {
        let mut all = [&[0.0; BLOCK][..columns]; PANEL];
        for (at, row) in all[..rows].iter_mut().enumerate() {
            *row = &values[at * down..][..columns];
            // These are too many streams for the processor to foresee.
            prefetch(row, BLOCK..2 * BLOCK);
        }
        return set.transpose(all, block);
    }
    if down == 1 && across >= PANEL && rows == PANEL {
        for (line, values) in block.0[..columns].iter_mut().zip(values.chunks(across)) {
            line.copy_from_slice(&values[..PANEL]);
            // These are too many streams for the processor to foresee.
            prefetch(values, 2 * PANEL..2 * PANEL + 1);
        }
        return;
    }
    for (at, line) in block.0[..columns].iter_mut().enumerate() {
        *line = from_fn(|lane| if lane < rows { values[at * across + lane * down] } else { 0.0 });
    }
}

/// `sums += Σ left · rightᵀ`, on this thread.
pub(crate) fn add_products(sums: &mut Matrix, factors: &[(&Packed, &Packed)]) {
    add_products_with(dispatch::chosen(), sums, factors);
}

pub(super) fn add_products_with(
    set: &dyn InstructionSet,
    sums: &mut Matrix,
    factors: &[(&Packed, &Packed)],
) {
    let size = (sums.rows(), sums.columns);
    multiply(set, Destination::AddedTo(&mut sums.values), size, factors);
}

/// `Σ left · rightᵀ + bias`, on this thread.
pub(crate) fn biased_product(factors: &[(&Packed, &Packed)], bias: &[f32]) -> Matrix {
    biased_product_in(Vec::new(), factors, bias)
}

/// The same in the memory of some `values`.
#[allow(unsafe_code)]
pub(crate) fn biased_product_in(
    mut values: Vec<f32>,
    factors: &[(&Packed, &Packed)],
    bias: &[f32],
) -> Matrix {
    let (rows, columns) = (factors[0].0.size.0, bias.len());
    values.clear();
    values.reserve_exact(rows * columns);
    let output = Destination::Biased(&mut values.spare_capacity_mut()[..rows * columns], bias);
    multiply(dispatch::chosen(), output, (rows, columns), factors);
    // SAFETY: a product writes each of its values.
    unsafe { values.set_len(rows * columns) }
    Matrix { columns, values }
}

fn multiply(
    set: &dyn InstructionSet,
    output: Destination<'_>,
    (rows, columns): (usize, usize),
    factors: &[(&Packed, &Packed)],
) {
    let precision = factors[0].0.precision;
    let term = |&(left, right): &(&'_ Packed, &'_ Packed)| {
        assert!(
            (left.size.0, right.size.0, left.size.1) == (rows, columns, right.size.1)
                && [left.precision, right.precision] == [precision; 2]
                && !left.is_right
                && right.is_right,
            "the factors of a product must agree"
        );
        left.panel_lines
    };
    let terms: Vec<_> = factors
        .iter()
        .map(|pair| Term { left: &pair.0.lines, right: &pair.1.lines, panel_lines: term(pair) })
        .collect();
    let storage = set.storage(precision);
    let block_lines = HEADER + BLOCK / storage.per_word();
    set.multiply(storage, Product { output, rows, columns, terms: &terms, block_lines });
}

//! The gradients of one step.

use rayon::prelude::*;
use rustc_hash::FxHashMap;

#[cfg(feature = "wgpu")]
use super::adapter::{Buffer, buffer, tensor};
use crate::simd;

/// The gradients of all of a network's matrices, on its device.
pub(crate) enum Gradients {
    /// One for each matrix.
    Host(Vec<HostGradient>),
    /// With the batch that was uploaded.
    #[cfg(feature = "wgpu")]
    Gpu(Vec<GpuGradient>, Box<Buffer>),
}

/// The gradient of one matrix is `scale` times its values. For a table, it is that of the sums of its `bags`.
#[cfg(feature = "wgpu")]
pub(crate) struct GpuGradient {
    pub id: super::Id,
    pub values: Buffer,
    pub bags: Option<super::Bags>,
    pub scale: f32,
}

/// Only gradients of whole matrices are accumulated and clipped.
impl Gradients {
    pub fn add(&mut self, other: Self) {
        match (self, other) {
            (Self::Host(sums), Self::Host(other)) => {
                sums.par_iter_mut().zip(other).for_each(|(sum, other)| sum.add_dense(other.values));
            }
            #[cfg(feature = "wgpu")]
            (Self::Gpu(sums, _), Self::Gpu(other, _)) => {
                for (sum, other) in sums.iter_mut().zip(other) {
                    sum.values = buffer(tensor(other.values) + tensor(sum.values.clone()));
                }
            }
            #[cfg(feature = "wgpu")]
            _ => unreachable!("a step's batches are on one device"),
        }
    }
}

impl HostGradient {
    /// What shortens a gradient to `most`, as PyTorch's `clip_grad_norm_` does, unless that is 0.
    pub fn clipping(all: &[Self], most: f32) -> f32 {
        if most == 0.0 {
            return 1.0;
        }
        let squares = |gradient: &Self| -> f64 {
            let part = |part| {
                simd::vectorised(
                    #[inline(always)]
                    || simd::dot(part, part),
                )
            };
            gradient.values.chunks(1 << 14).map(part).map(f64::from).sum()
        };
        let squares: Vec<_> = all.par_iter().with_max_len(1).map(squares).collect();
        (most / (squares.iter().sum::<f64>().sqrt() as f32 + 1e-6)).min(1.0)
    }
}

/// Numbers the different rows that a batch uses, in the order in which they come.
#[derive(Default)]
pub(crate) struct UsedRows {
    pub rows: Vec<u32>,
    slots: FxHashMap<u32, u32>,
}

impl UsedRows {
    #[inline]
    pub fn slot(&mut self, row: u32) -> usize {
        *self.slots.entry(row).or_insert_with(|| {
            self.rows.push(row);
            self.rows.len() as u32 - 1
        }) as usize
    }
}

/// The gradient of one matrix: of all of it, or of the rows that a batch used.
#[derive(Default)]
pub(crate) struct HostGradient {
    pub used: UsedRows,
    pub values: Vec<f32>,
}

impl HostGradient {
    pub fn emptied(mut self) -> Self {
        self.values.clear();
        Self { used: UsedRows::default(), values: self.values }
    }

    pub fn add_dense(&mut self, values: Vec<f32>) {
        if self.values.is_empty() {
            self.values = values;
        } else {
            simd::add_scaled(&mut self.values, &values, 1.0);
        }
    }

    #[inline(always)]
    pub fn add_row(&mut self, row: u32, values: &[f32], scale: f32) {
        let start = self.used.slot(row) * values.len();
        if start == self.values.len() {
            self.values.resize(start + values.len(), 0.0);
        }
        simd::add_scaled(&mut self.values[start..], values, scale);
    }

    /// Each run of values, with where it starts in a matrix that is `columns` wide.
    pub fn runs(&self, columns: usize) -> impl Iterator<Item = (usize, &[f32])> {
        let rows = &self.used.rows;
        let length = if rows.is_empty() { self.values.len().max(1) } else { columns };
        let start = move |run: usize| rows.get(run).map_or(0, |&row| row as usize * columns);
        self.values.chunks_exact(length).enumerate().map(move |(run, values)| (start(run), values))
    }
}

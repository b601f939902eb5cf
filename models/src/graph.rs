//! One forward pass: where weights on the host become burn tensors, and gradients come back.

use burn::tensor::{Device, Gradients, Tensor, TensorData};
use rayon::prelude::*;

use crate::layers::gru::{Reading, fused, plain};
use crate::parameters::{Gradient, Id, Matrix, Parameters};
use crate::{Error, Processor, Result, vector};

/// Groups of a table's rows. Each group gives the sum of its rows, times a scale.
#[derive(Default)]
pub(crate) struct Bags {
    rows: Vec<u32>,
    /// Each bag's end in `rows`, and its scale.
    ends: Vec<(usize, f32)>,
}

impl Bags {
    pub fn push(&mut self, rows: &[u32], scale: f32) {
        self.rows.extend_from_slice(rows);
        self.ends.push((self.rows.len(), scale));
    }

    /// One bag for each row.
    pub fn singly(rows: impl IntoIterator<Item = u32>) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self { ends: (1..=rows.len()).map(|end| (end, 1.0)).collect(), rows }
    }

    #[inline(always)]
    fn iter(&self) -> impl Iterator<Item = (&[u32], f32)> {
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&(end, scale)| (&self.rows[std::mem::replace(&mut start, end)..end], scale))
    }
}

/// What was computed on the host, and so must be differentiated there.
enum Source {
    Whole(Id),
    Pooled(Id, Bags),
}

pub(crate) struct Graph<'a> {
    parameters: &'a Parameters,
    device: Device,
    is_training: bool,
    /// Whether GRUs run as vector code on the host, rather than as burn operations.
    pub fuses_grus: bool,
    leaves: Vec<(Tensor<2>, Source)>,
    tapes: Vec<(Tensor<2>, fused::Tape)>,
}

impl<'a> Graph<'a> {
    pub fn new(parameters: &'a Parameters, processor: &Processor, is_training: bool) -> Self {
        let device = processor.device.clone();
        let device = if is_training { device.autodiff() } else { device };
        Self {
            parameters,
            device,
            is_training,
            fuses_grus: processor.is_cpu(),
            leaves: Vec::new(),
            tapes: Vec::new(),
        }
    }

    /// A tensor that no gradient flows into.
    pub fn constant<const D: usize>(&self, values: Vec<f32>, shape: [usize; D]) -> Tensor<D> {
        Tensor::from_data(TensorData::new(values, shape), &self.device)
    }

    /// For sequences padded to `width`, 1 where they have an item and 0 elsewhere.
    pub fn mask(&self, lengths: &[usize], width: usize) -> Tensor<2> {
        let ones =
            lengths.iter().flat_map(|&length| (0..width).map(move |at| f32::from(at < length)));
        self.constant(ones.collect(), [lengths.len(), width])
    }

    /// A matrix that no gradient flows into.
    pub fn matrix(&self, matrix: Matrix) -> Tensor<2> {
        let shape = [matrix.rows(), matrix.columns];
        self.constant(matrix.values, shape)
    }

    /// The values of a matrix that is stored with the weights, but not trained.
    pub fn fixed(&self, id: Id) -> &'a [f32] {
        &self.parameters[id].values
    }

    fn leaf(&self, matrix: Matrix) -> Tensor<2> {
        let tensor = self.matrix(matrix);
        if self.is_training { tensor.require_grad() } else { tensor }
    }

    fn tracked(&mut self, matrix: Matrix, source: Source) -> Tensor<2> {
        let tensor = self.leaf(matrix);
        if self.is_training {
            self.leaves.push((tensor.clone(), source));
        }
        tensor
    }

    /// A whole matrix.
    pub fn weights(&mut self, id: Id) -> Tensor<2> {
        self.tracked(self.parameters[id].clone(), Source::Whole(id))
    }

    /// One row for each bag. Only these sums go to the device, never the table.
    pub fn pool(&mut self, id: Id, bags: Bags) -> Tensor<2> {
        let table = &self.parameters[id];
        let mut sums = Matrix::zeros(bags.ends.len(), table.columns);
        vector::widely(
            #[inline(always)]
            || {
                for (sum, (rows, scale)) in
                    sums.values.chunks_exact_mut(table.columns).zip(bags.iter())
                {
                    for &row in rows {
                        vector::add_scaled(sum, table.row(row as usize), scale);
                    }
                }
            },
        );
        self.tracked(sums, Source::Pooled(id, bags))
    }

    /// The states of each reading. On the CPU, readings run side by side.
    pub fn read(&mut self, readings: &[Reading<'_>]) -> Vec<Tensor<2>> {
        if !self.fuses_grus {
            return readings.iter().map(|reading| plain::read(self, reading)).collect();
        }
        let parameters = self.parameters;
        let run = |reading| fused::forward(parameters, reading);
        let results: Vec<_> = readings.par_iter().with_max_len(1).map(run).collect();
        let track = |(states, tape)| {
            let states = self.leaf(states);
            if self.is_training {
                self.tapes.push((states.clone(), tape));
            }
            states
        };
        results.into_iter().map(track).collect()
    }

    /// The gradient of `loss` for each matrix.
    pub fn backward(self, loss: &Tensor<1>) -> Result<Vec<Gradient>> {
        let mut on_device = loss.backward();
        let mut gradients: Vec<_> = self.parameters.0.iter().map(|_| Gradient::default()).collect();
        for (leaf, source) in self.leaves {
            let values = gradient_of(&leaf, &mut on_device)?;
            match source {
                Source::Whole(id) => gradients[id.0].add_whole(values),
                Source::Pooled(id, bags) => vector::widely(
                    #[inline(always)]
                    || {
                        for (values, (rows, scale)) in
                            values.chunks_exact(self.parameters[id].columns).zip(bags.iter())
                        {
                            for &row in rows {
                                gradients[id.0].add_row(row, values, scale);
                            }
                        }
                    },
                ),
            }
        }
        let tapes = self
            .tapes
            .into_iter()
            .map(|(leaf, tape)| Ok((tape, gradient_of(&leaf, &mut on_device)?)));
        let tapes: Vec<_> = tapes.collect::<Result<_>>()?;
        let parameters = self.parameters;
        let unwind = |(tape, values): (fused::Tape, Vec<f32>)| tape.backward(parameters, &values);
        for unwound in tapes.into_par_iter().with_max_len(1).map(unwind).collect::<Vec<_>>() {
            unwound.add_to(&mut gradients);
        }
        Ok(gradients)
    }
}

fn gradient_of(leaf: &Tensor<2>, gradients: &mut Gradients) -> Result<Vec<f32>> {
    leaf.grad_remove(gradients).map_or_else(|| Ok(vec![0.0; leaf.dims().iter().product()]), values)
}

/// Fetches a tensor from its device.
pub(crate) fn values<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>> {
    tensor.try_into_vec_as().map_err(|error| Error::Device(error.to_string()))
}

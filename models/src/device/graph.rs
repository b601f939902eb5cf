//! One forward pass and its backward pass.
//!
//! burn differentiates the dense layers. An embedding table never enters its graph, which would
//! make the gradient as large as the table: the sums of the table's bags enter as a leaf.

#[cfg(feature = "wgpu")]
use burn::tensor::DType;
use burn::tensor::{Device, Tensor, TensorData};

use super::selection::host_values;
use super::{Bags, Batch, Floats, Gradients, HostGradient, Id, PackedCache, Store};
#[cfg(feature = "wgpu")]
use super::{GpuGradient, adapter, adapter::Buffer};
use crate::simd::Matrix;

/// Takes the gradients of what a layer computed on the host, and adds those of its weights.
type HostBackward<'a> = Box<dyn FnOnce(Vec<Vec<f32>>, &mut [HostGradient]) + 'a>;

/// The same for a layer of our own kernels, which returns those of its weights.
#[cfg(feature = "wgpu")]
type GpuBackward = Box<dyn FnOnce(Vec<Buffer>) -> Vec<GpuGradient>>;

pub(crate) struct Graph<'a> {
    pub weights: &'a Store<'a>,
    pub batch: &'a Batch,
    /// The batch on a GPU.
    #[cfg(feature = "wgpu")]
    pub uploaded: Option<Buffer>,
    pub is_training: bool,
    /// Set where several passes share the same weights.
    pub packed: Option<&'a PackedCache>,
    /// Each matrix in use: all of it, or the sums of some bags.
    leaves: Vec<(Id, Tensor<2>, Option<Bags>)>,
    host_layers: Vec<(Vec<Tensor<2>>, HostBackward<'a>)>,
    #[cfg(feature = "wgpu")]
    gpu_layers: Vec<(Vec<Tensor<2>>, GpuBackward)>,
}

impl<'a> Graph<'a> {
    pub fn new(weights: &'a Store<'a>, batch: &'a Batch, is_training: bool) -> Self {
        Self {
            #[cfg(feature = "wgpu")]
            uploaded: match weights {
                Store::Host(_) => None,
                Store::Gpu(gpu, _) => Some(gpu.upload(&batch.words, 1, DType::U32)),
            },
            weights,
            batch,
            is_training,
            packed: None,
            leaves: Vec::new(),
            host_layers: Vec::new(),
            #[cfg(feature = "wgpu")]
            gpu_layers: Vec::new(),
        }
    }

    /// A matrix of the batch.
    pub fn constant(&self, Floats { values, columns }: Floats) -> Tensor<2> {
        #[cfg(feature = "wgpu")]
        if let Some(batch) = &self.uploaded {
            return adapter::tensor(adapter::slot(batch, values, columns, DType::F32));
        }
        Self::on_host(Matrix {
            columns,
            values: bytemuck::cast_slice(self.batch.get(values)).to_vec(),
        })
    }

    pub fn on_host(matrix: Matrix) -> Tensor<2> {
        let shape = [matrix.rows(), matrix.columns];
        Tensor::from_data(TensorData::new(matrix.values, shape), &Device::flex())
    }

    fn tracked(&self, tensor: Tensor<2>) -> Tensor<2> {
        if self.is_training { tensor.autodiff().require_grad() } else { tensor }
    }

    /// What `make` makes of a matrix. A step updates a matrix once, so it is made once.
    pub fn leaf(
        &mut self,
        id: Id,
        bags: Option<Bags>,
        make: impl FnOnce(&Self) -> Tensor<2>,
    ) -> Tensor<2> {
        if let Some((_, tensor, earlier)) = self.leaves.iter().find(|leaf| leaf.0 == id) {
            assert!(bags == *earlier, "all of a table's ids must be looked up together");
            return tensor.clone();
        }
        let tensor = self.tracked(make(self));
        self.leaves.push((id, tensor.clone(), bags));
        tensor
    }

    /// A whole matrix.
    pub fn matrix(&mut self, id: Id) -> Tensor<2> {
        self.leaf(id, None, |graph| graph.untracked(id))
    }

    fn untracked(&self, id: Id) -> Tensor<2> {
        match self.weights {
            Store::Host(parameters) => Self::on_host(parameters[id].clone()),
            #[cfg(feature = "wgpu")]
            Store::Gpu(_, matrices) => match &matrices[id.0][..] {
                [only] => adapter::tensor(only.clone()),
                shards => Tensor::cat(shards.iter().cloned().map(adapter::tensor).collect(), 0),
            },
        }
    }

    /// A whole matrix on a GPU, for a layer that has its own backward pass.
    #[cfg(feature = "wgpu")]
    pub fn buffer(&self, id: Id) -> Buffer {
        adapter::buffer(self.untracked(id))
    }

    /// The outputs of such a layer.
    #[cfg(feature = "wgpu")]
    pub fn gpu_layer(&mut self, outputs: Vec<Buffer>, backward: GpuBackward) -> Vec<Tensor<2>> {
        let outputs: Vec<_> =
            outputs.into_iter().map(|one| self.tracked(adapter::tensor(one))).collect();
        self.gpu_layers.extend(self.is_training.then(|| (outputs.clone(), backward)));
        outputs
    }

    /// The outputs of a layer that runs on the host, and has its own backward pass.
    pub fn host_layer(
        &mut self,
        outputs: Vec<Matrix>,
        backward: HostBackward<'a>,
    ) -> Vec<Tensor<2>> {
        let outputs: Vec<_> =
            outputs.into_iter().map(|one| self.tracked(Self::on_host(one))).collect();
        self.host_layers.extend(self.is_training.then(|| (outputs.clone(), backward)));
        outputs
    }

    /// The gradients of the sum of `losses`. On the host they take the memory of any `spare` ones,
    /// as a large network would spend a tenth of its time on getting new pages.
    pub fn backward(self, losses: &Tensor<2>, mut spare: Vec<HostGradient>) -> Gradients {
        let mut found = losses.backward();
        let mut gradient_of =
            |leaf: &Tensor<2>| leaf.grad_remove(&mut found).unwrap_or_else(|| leaf.zeros_like());
        #[cfg_attr(not(feature = "wgpu"), allow(clippy::infallible_destructuring_match))]
        let parameters = match self.weights {
            Store::Host(parameters) => parameters,
            #[cfg(feature = "wgpu")]
            Store::Gpu(..) => {
                let mut of = |leaf: &Tensor<2>| adapter::buffer(gradient_of(leaf));
                let each =
                    |(id, leaf, bags)| GpuGradient { id, values: of(&leaf), bags, scale: 1.0 };
                let mut all: Vec<_> = self.leaves.into_iter().map(each).collect();
                for (outputs, backward) in self.gpu_layers {
                    all.extend(backward(outputs.iter().map(&mut of).collect()));
                }
                return Gradients::Gpu(
                    all,
                    self.uploaded.expect("a GPU was sent the batch").into(),
                );
            }
        };
        spare.resize_with(parameters.0.len(), HostGradient::default);
        let mut gradients: Vec<_> = spare.into_iter().map(HostGradient::emptied).collect();
        for (id, leaf, bags) in self.leaves {
            let (values, gradient) = (host_values(gradient_of(&leaf)), &mut gradients[id.0]);
            let sums = Matrix { columns: parameters[id].columns, values };
            match bags {
                None => gradient.add_dense(sums.values),
                Some(bags) => self.batch.for_each_row(
                    bags,
                    #[inline(always)]
                    |bag, row, scale| gradient.add_row(row, sums.row(bag), scale),
                ),
            }
        }
        for (outputs, backward) in self.host_layers {
            backward(
                outputs.iter().map(&mut gradient_of).map(host_values).collect(),
                &mut gradients,
            );
        }
        Gradients::Host(gradients)
    }
}

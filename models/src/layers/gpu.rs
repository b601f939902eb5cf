//! What our CubeCL kernels share: launch sizes, arguments, and a place in burn's autodiff.

use std::sync::Arc;

use burn::backend::autodiff::checkpoint::base::Checkpointer;
use burn::backend::autodiff::checkpoint::strategy::NoCheckpointing;
use burn::backend::autodiff::grads::Gradients;
use burn::backend::autodiff::ops::{Backward, Ops, OpsKind};
use burn::backend::{Autodiff, Cube};
use burn::tensor::Tensor;
use cubecl::prelude::*;

use crate::device::adapter::{self, Adapter, Buffer};

/// The number of units in a cube that WebGPU guarantees.
pub(crate) const UNITS: usize = 256;

/// A launch with at least this number of cubes.
pub(crate) fn cubes(adapter: &Adapter, count: usize) -> CubeCount {
    cubecl::calculate_cube_count_elemwise(adapter.client(), count, CubeDim::new_1d(1))
}

/// A launch with at least this number of units.
pub(crate) fn units(adapter: &Adapter, count: usize) -> (CubeCount, CubeDim) {
    (cubes(adapter, count.div_ceil(UNITS)), CubeDim::new_1d(UNITS as u32))
}

pub(crate) fn arg(buffer: &Buffer) -> BufferArg {
    buffer.clone().into_buffer_arg()
}

pub(crate) fn shape(buffer: &Buffer) -> [usize; 2] {
    buffer.meta.shape().dims()
}

/// Gives the gradients of a kernel's inputs from that of its output.
#[derive(Clone)]
struct Derivative<const N: usize>(Arc<dyn Fn(Buffer) -> [Tensor<2>; N] + Send + Sync>);

impl<const N: usize> std::fmt::Debug for Derivative<N> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Derivative")
    }
}

impl<const N: usize> Backward<Cube, N> for Derivative<N> {
    type State = ();

    fn backward(self, ops: Ops<(), N>, gradients: &mut Gradients, _: &mut Checkpointer) {
        let output = adapter::buffer(adapter::tensor(gradients.consume::<Cube>(&ops.node)));
        for (input, gradient) in ops.parents.into_iter().zip(self.0(output)) {
            if let Some(input) = input {
                gradients.register::<Cube>(input.id, adapter::buffer(gradient));
            }
        }
    }
}

/// The `output` of a kernel as a tensor through which gradients flow to its `inputs`.
pub(crate) fn with_derivative<const N: usize>(
    inputs: [Tensor<2>; N],
    output: Buffer,
    derivative: impl Fn(Buffer) -> [Tensor<2>; N] + Send + Sync + 'static,
) -> Tensor<2> {
    if !inputs.iter().any(Tensor::is_autodiff) {
        return adapter::tensor(output);
    }
    let nodes = inputs.map(|input| {
        let tracked = input.autodiff().try_into_primitive::<Autodiff<Cube>>();
        tracked.expect("the tensor is on the adapter").node()
    });
    let operation = Derivative(Arc::new(derivative)).prepare::<NoCheckpointing>(nodes);
    Tensor::from_primitive::<Autodiff<Cube>>(match operation.compute_bound().stateful() {
        OpsKind::Tracked(operation) => operation.finish((), output),
        OpsKind::UnTracked(operation) => operation.finish(output),
    })
}

/// The sigmoid. Clamped, its exponential overflows on no adapter.
#[cube]
pub(crate) fn logistic(x: f32) -> f32 {
    1.0 / (1.0 + (-x.clamp(-30.0, 30.0)).exp())
}

/// The sum of the values of a workgroup's `units`, or their maximum. All of them get it.
#[cube]
pub(crate) fn over_workgroup(
    value: f32,
    #[comptime] units: usize,
    #[comptime] is_maximum: bool,
) -> f32 {
    let mut all = Shared::<[f32]>::new_slice(units);
    all[UNIT_POS as usize] = value;
    sync_cube();
    let mut total = all[0];
    for unit in 1..units {
        if comptime!(is_maximum) {
            total = total.max(all[unit]);
        } else {
            total += all[unit];
        }
    }
    sync_cube();
    total
}

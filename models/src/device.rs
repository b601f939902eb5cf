//! The CPU or a GPU, and the weights, batches and gradients that live on it.

#[cfg(feature = "wgpu")]
pub(crate) mod adapter;
pub(crate) mod archive;
mod batch;
#[cfg(feature = "wgpu")]
mod cards;
mod gradient;
mod graph;
mod parameters;
mod selection;
mod store;

pub(crate) use batch::{Bags, Batch, Floats, PADDING, Pooling, Slot};
#[cfg(feature = "wgpu")]
pub(crate) use gradient::GpuGradient;
pub(crate) use gradient::{Gradients, HostGradient, UsedRows};
pub(crate) use graph::Graph;
pub(crate) use parameters::{Id, Parameters, Shapes};
pub use selection::Device;
pub(crate) use store::{PackedCache, Store, TrainedWeights};

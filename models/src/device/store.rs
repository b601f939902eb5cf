//! A value for each of a network's weights, kept on its device.

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

#[cfg(feature = "wgpu")]
use super::adapter::{Adapter, Buffer};
use super::{Device, Parameters};
use crate::Result;

pub(crate) enum Store<'a> {
    Host(Cow<'a, Parameters>),
    /// Each matrix as its shards.
    #[cfg(feature = "wgpu")]
    Gpu(&'static Adapter, Vec<Vec<Buffer>>),
}

impl<'a> Store<'a> {
    pub fn new(parameters: Cow<'a, Parameters>, device: &Device) -> Self {
        #[cfg(feature = "wgpu")]
        if let Some(adapter) = device.adapter {
            return Self::Gpu(adapter, upload(adapter, &parameters));
        }
        debug_assert!(device.is_cpu());
        Self::Host(parameters)
    }

    /// The values in host memory. A GPU is waited for.
    pub fn to_host(&self) -> Result<Cow<'_, Parameters>> {
        match self {
            Self::Host(parameters) => Ok(Cow::Borrowed(parameters)),
            #[cfg(feature = "wgpu")]
            Self::Gpu(adapter, matrices) => {
                let mut read = adapter.read(matrices.concat())?.into_iter();
                let matrix = |shards: &Vec<Buffer>| crate::simd::Matrix {
                    columns: shards[0].meta.shape()[1],
                    values: read.by_ref().take(shards.len()).flatten().collect(),
                };
                Ok(Cow::Owned(Parameters(matrices.iter().map(matrix).collect())))
            }
        }
    }
}

/// What a layer has packed for the CPU, from weights that do not change while this lives.
pub(crate) type PackedCache = OnceLock<Arc<dyn Any + Send + Sync>>;

/// Weights that have been trained. Each device lays them out once, when it first needs them.
pub(crate) struct TrainedWeights {
    pub parameters: Parameters,
    packed: PackedCache,
    #[cfg(feature = "wgpu")]
    uploaded: OnceLock<Vec<Vec<Buffer>>>,
}

impl TrainedWeights {
    pub fn new(parameters: Parameters) -> Self {
        Self {
            parameters,
            packed: OnceLock::new(),
            #[cfg(feature = "wgpu")]
            uploaded: OnceLock::new(),
        }
    }

    pub fn on(&self, device: &Device) -> (Store<'_>, &PackedCache) {
        #[cfg(feature = "wgpu")]
        if let Some(adapter) = device.adapter {
            let buffers = self.uploaded.get_or_init(|| upload(adapter, &self.parameters));
            return (Store::Gpu(adapter, buffers.clone()), &self.packed);
        }
        (Store::new(Cow::Borrowed(&self.parameters), device), &self.packed)
    }
}

#[cfg(feature = "wgpu")]
fn upload(adapter: &Adapter, parameters: &Parameters) -> Vec<Vec<Buffer>> {
    parameters.0.iter().map(|matrix| adapter.upload_matrix(matrix)).collect()
}

//! A value for each of a network's weights, kept on its device.

use std::borrow::Cow;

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
            let upload = |matrix: &crate::simd::Matrix| {
                let shard = |rows| crate::simd::Matrix::gather(matrix, rows);
                adapter.upload_shards(
                    [matrix.rows(), matrix.columns],
                    burn::tensor::DType::F32,
                    shard,
                )
            };
            return Self::Gpu(adapter, parameters.0.iter().map(upload).collect());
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

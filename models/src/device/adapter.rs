//! The wgpu adapter. Every upload and every read goes through here, and is counted.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock};

use burn::backend::Cube;
pub(crate) use burn::backend::wgpu::CubeTensor as Buffer;
use burn::tensor::wgpu::wgpu::DeviceType;
use burn::tensor::{DType, Device, Tensor};
use burn_cubecl::kernel::into_contiguous;
use cubecl::client::Client;
use cubecl::config::streaming::StreamPolicy;
use cubecl::config::{CubeClRuntimeConfig, RuntimeConfig};
use cubecl::logging::{LaunchObservation, LaunchObserver};
use half::{f16, vec::HalfFloatVecExt};

use super::Slot;
use crate::simd::Matrix;
use crate::{Error, Result};

/// A table is cut into buffers of at most this size, which every adapter of WebGPU's can bind.
const SHARD_BYTES: usize = 128 << 20;

pub(crate) struct Adapter {
    pub name: String,
    pub is_software: bool,
    pub has_f16: bool,
    /// The most bytes in a buffer, and what the start of a binding is a multiple of.
    pub max_bytes: usize,
    pub alignment: usize,
    /// Knows the client and the device.
    template: Buffer,
    /// The first error that wgpu has raised since the last read.
    failure: Arc<Mutex<Option<String>>>,
    reads: AtomicUsize,
    uploaded_bytes: AtomicUsize,
}

impl Adapter {
    /// wgpu can be set up only once in a process. `None` in a child that was forked after that,
    /// which lacks the device's threads.
    pub fn get() -> std::result::Result<Option<&'static Self>, String> {
        static OWNER: AtomicU32 = AtomicU32::new(0);
        static ADAPTER: OnceLock<std::result::Result<Adapter, String>> = OnceLock::new();
        let process = std::process::id();
        if OWNER.compare_exchange(0, process, Relaxed, Relaxed).is_err_and(|owner| owner != process)
        {
            return ADAPTER
                .get()
                .and_then(|found| found.as_ref().err().cloned())
                .map_or(Ok(None), Err);
        }
        let set_up = || {
            // Otherwise each new thread gets a stream, whose memory is never given back.
            let mut config = CubeClRuntimeConfig::from_current_dir().override_from_env();
            config.streaming.policy = StreamPolicy::Single;
            CubeClRuntimeConfig::try_set(config);
            let (device, setup) =
                Device::wgpu_options().init_with_setup().map_err(|error| error.to_string())?;
            let (info, template) =
                (setup.adapter.get_info(), buffer(Tensor::empty([1, 1], &device)));
            // CubeCL's own handler panics, even when the device is merely out of memory.
            let failure = Arc::<Mutex<Option<String>>>::default();
            let first = failure.clone();
            setup.device.on_uncaptured_error(Arc::new(move |error| {
                _ = first.lock().map(|mut first| _ = first.get_or_insert(error.to_string()));
            }));
            let memory = &template.client.properties().memory;
            Ok(Self {
                name: info.name,
                is_software: info.device_type == DeviceType::Cpu,
                has_f16: device.supports_dtype(DType::F16),
                max_bytes: memory.max_page_size as usize,
                alignment: memory.alignment as usize,
                template,
                failure,
                reads: AtomicUsize::new(0),
                uploaded_bytes: AtomicUsize::new(0),
            })
        };
        ADAPTER.get_or_init(set_up).as_ref().map(Some).map_err(String::clone)
    }

    pub fn client(&self) -> &Client {
        &self.template.client
    }

    pub fn empty(&self, rows: usize, columns: usize) -> Buffer {
        let handle = self.client().empty(rows * columns * size_of::<f32>());
        view(&self.template, handle, [rows, columns], DType::F32)
    }

    pub fn upload<T: bytemuck::Pod>(&self, values: &[T], columns: usize, dtype: DType) -> Buffer {
        self.uploaded_bytes.fetch_add(size_of_val(values), Relaxed);
        let handle = self.client().create_from_slice(bytemuck::cast_slice(values));
        view(&self.template, handle, [values.len() / columns, columns], dtype)
    }

    /// Uploads a matrix in shards of whole rows, which `get` gives.
    pub fn upload_shards(
        &self,
        [rows, columns]: [usize; 2],
        dtype: DType,
        get: impl Fn(std::ops::Range<usize>) -> Matrix,
    ) -> Vec<Buffer> {
        let most = (self.max_bytes.min(SHARD_BYTES) / (columns * dtype.size())).max(1);
        let shard = |start: usize| match (get(start..rows.min(start + most)).values, dtype) {
            (values, DType::F16) => {
                self.upload(&Vec::<f16>::from_f32_slice(&values), columns, dtype)
            }
            (values, _) => self.upload(&values, columns, dtype),
        };
        (0..rows).step_by(most).map(shard).collect()
    }

    pub fn upload_matrix(&self, matrix: &Matrix, dtype: DType) -> Vec<Buffer> {
        self.upload_shards([matrix.rows(), matrix.columns], dtype, |rows| {
            Matrix::gather(matrix, rows)
        })
    }

    /// Waits once for all the buffers. Whatever went wrong in making them comes out here.
    pub fn read(&self, buffers: Vec<Buffer>) -> Result<Vec<Vec<f32>>> {
        self.reads.fetch_add(1, Relaxed);
        let read = self.client().read(buffers.iter().map(|buffer| buffer.handle.clone()).collect());
        let failure = self.failure.lock().ok().and_then(|mut first| first.take());
        let bytes =
            failure.map_or(read.map_err(|error| error.to_string()), Err).map_err(explain)?;
        let floats = |(bytes, buffer): (&cubecl::bytes::Bytes, &Buffer)| {
            bytemuck::pod_collect_to_vec(&bytes[..buffer.meta.num_elements() * size_of::<f32>()])
        };
        Ok(bytes.iter().zip(&buffers).map(floats).collect())
    }

    /// The launches, reads and uploaded bytes so far. Launches count from the first call.
    pub fn counts(&self) -> [usize; 3] {
        static LAUNCHES: AtomicUsize = AtomicUsize::new(0);
        static OBSERVATION: OnceLock<LaunchObservation> = OnceLock::new();
        struct Counter;
        impl LaunchObserver for Counter {
            fn launched(&self, _: &'static str) {
                LAUNCHES.fetch_add(1, Relaxed);
            }
        }
        OBSERVATION.get_or_init(|| LaunchObservation::new(Arc::new(Counter)));
        [&LAUNCHES, &self.reads, &self.uploaded_bytes].map(|count| count.load(Relaxed))
    }
}

/// One line of CubeCL's or wgpu's chain of causes.
fn explain(causes: String) -> Error {
    let is_memory = |line: &&str| {
        ["allocate", "out of memory"].iter().any(|word| line.to_lowercase().contains(word))
    };
    Error::Device(match causes.lines().find(is_memory) {
        Some(line) => format!("it is out of memory: {}", line.trim()),
        None => causes.split_whitespace().collect::<Vec<_>>().join(" "),
    })
}

fn view(like: &Buffer, handle: cubecl::server::Handle, shape: [usize; 2], dtype: DType) -> Buffer {
    Buffer::new_contiguous(like.client.clone(), like.device.clone(), shape.into(), handle, dtype)
}

/// One slot of an uploaded batch. An empty one holds a single padding id.
pub(crate) fn slot(batch: &Buffer, slot: Slot, columns: usize, dtype: DType) -> Buffer {
    let (length, bytes) = (slot.length.max(1), |words: usize| (words * size_of::<u32>()) as u64);
    let after = batch.meta.num_elements() - slot.start - length;
    let handle = batch.handle.clone().offset_start(bytes(slot.start)).offset_end(bytes(after));
    view(batch, handle, [length / columns, columns], dtype)
}

/// The values of a tensor on the adapter, row by row.
pub(crate) fn buffer(tensor: Tensor<2>) -> Buffer {
    let buffer = tensor.without_autodiff().try_into_primitive::<Cube>();
    into_contiguous(buffer.expect("the tensor is on the adapter"))
}

pub(crate) fn tensor(buffer: Buffer) -> Tensor<2> {
    Tensor::from_primitive::<Cube>(buffer)
}

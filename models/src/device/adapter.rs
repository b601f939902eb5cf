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
use super::cards::{self, Card};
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
    /// The cards. `None` in a child that was forked after they were listed, which lacks their
    /// drivers' threads.
    pub(super) fn cards() -> Option<&'static [Card]> {
        static OWNER: AtomicU32 = AtomicU32::new(0);
        static CARDS: OnceLock<Vec<Card>> = OnceLock::new();
        let process = std::process::id();
        let is_child = OWNER
            .compare_exchange(0, process, Relaxed, Relaxed)
            .is_err_and(|owner| owner != process);
        if is_child {
            CARDS.get().filter(|cards| cards.is_empty())
        } else {
            Some(CARDS.get_or_init(cards::list))
        }
        .map(Vec::as_slice)
    }

    /// The card at a `place` among those. A process can use only one.
    pub(super) fn get(card: &Card, place: usize) -> std::result::Result<&'static Self, String> {
        static ADAPTER: OnceLock<(usize, std::result::Result<Adapter, String>)> = OnceLock::new();
        let set_up = || {
            // Otherwise each new thread gets a stream, whose memory is never given back.
            let mut config = CubeClRuntimeConfig::from_current_dir().override_from_env();
            config.streaming.policy = StreamPolicy::Single;
            CubeClRuntimeConfig::try_set(config);
            let (device, setup) = Device::wgpu_options()
                .device_kind(card.kind.clone())
                .init_with_setup()
                .map_err(|error| error.to_string())?;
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
        match ADAPTER.get_or_init(|| (place, set_up())) {
            (own, adapter) if *own == place => adapter.as_ref().map_err(String::clone),
            (own, _) => {
                Err(format!("this process already uses wgpu:{own}, and cannot take another"))
            }
        }
    }

    /// Makes the next read fail.
    pub fn fail(&self, cause: String) {
        _ = self.failure.lock().map(|mut first| _ = first.get_or_insert(cause));
    }

    pub fn client(&self) -> &Client {
        &self.template.client
    }

    pub fn empty(&self, rows: usize, columns: usize) -> Buffer {
        self.empty_as([rows, columns], DType::F32)
    }

    pub fn empty_as(&self, [rows, columns]: [usize; 2], dtype: DType) -> Buffer {
        view(
            &self.template,
            self.client().empty(rows * columns * dtype.size()),
            [rows, columns],
            dtype,
        )
    }

    pub fn upload<T: bytemuck::Pod>(&self, values: &[T], columns: usize, dtype: DType) -> Buffer {
        self.uploaded_bytes.fetch_add(size_of_val(values), Relaxed);
        let handle = self.client().create_from_slice(bytemuck::cast_slice(values));
        view(&self.template, handle, [values.len() / columns, columns], dtype)
    }

    /// Rounds a matrix before it goes, if `dtype` is f16.
    pub fn upload_as(&self, Matrix { values, columns }: &Matrix, dtype: DType) -> Buffer {
        match dtype {
            DType::F16 => self.upload(&Vec::<f16>::from_f32_slice(values), *columns, dtype),
            _ => self.upload(values, *columns, dtype),
        }
    }

    /// Uploads a matrix in shards of whole rows, which `get` gives.
    pub fn upload_shards(
        &self,
        [rows, columns]: [usize; 2],
        dtype: DType,
        get: impl Fn(std::ops::Range<usize>) -> Matrix,
    ) -> Vec<Buffer> {
        let most = (self.max_bytes.min(SHARD_BYTES) / (columns * dtype.size())).max(1);
        let shard = |start: usize| self.upload_as(&get(start..rows.min(start + most)), dtype);
        (0..rows).step_by(most).map(shard).collect()
    }

    pub fn upload_matrix(&self, matrix: &Matrix) -> Vec<Buffer> {
        self.upload_shards([matrix.rows(), matrix.columns], DType::F32, |rows| {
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

//! Sets of weights with a JSON description, as one checksummed safetensors file.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use memmap2::Mmap;
use pronomix_task::Problem;
use rayon::prelude::*;
use safetensors::tensor::TensorView;
use safetensors::{Dtype, SafeTensorError, SafeTensors};
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Parameters, Shapes};
use crate::simd::Matrix;
use crate::{Error, Result};

const DESCRIPTION: &str = "pronomix";
const CHECKSUM: &str = "checksum";

fn tensor_name(set: usize, matrix: &str) -> String {
    format!("{set}/{matrix}")
}

fn checksum<'a>(description: &str, sets: impl IntoIterator<Item = &'a Parameters>) -> [u8; 8] {
    let mut hasher = Xxh3Default::new();
    hasher.update(description.as_bytes());
    for matrix in sets.into_iter().flat_map(|set| &set.0) {
        hasher.update(bytemuck::cast_slice(&matrix.values));
    }
    hasher.digest().to_le_bytes()
}

/// Writes to `path` itself; making that atomic is the caller's job.
pub(crate) fn write(
    path: &Path,
    description: &impl Serialize,
    shapes: &Shapes,
    sets: &[&Parameters],
) -> io::Result<()> {
    let description = serde_json::to_string(description)?;
    let checksum = checksum(&description, sets.iter().copied());
    let attempt = || {
        let mut tensors = vec![(
            CHECKSUM.to_owned(),
            TensorView::new(Dtype::U8, vec![checksum.len()], &checksum)?,
        )];
        for (index, set) in sets.iter().enumerate() {
            for (shape, matrix) in shapes.0.iter().zip(&set.0) {
                let view = TensorView::new(
                    Dtype::F32,
                    vec![shape.rows, shape.columns],
                    bytemuck::cast_slice(&matrix.values),
                )?;
                tensors.push((tensor_name(index, &shape.name), view));
            }
        }
        safetensors::serialize_to_file(
            tensors,
            Some([(DESCRIPTION.to_owned(), description)].into()),
            path,
        )
    };
    attempt().map_err(|error| match error {
        SafeTensorError::IoError(error) => error,
        other => io::Error::other(other),
    })
}

/// Whether a file starts as ours do, whatever has happened to the rest of it.
pub(crate) fn is_ours(path: &Path) -> bool {
    let expected = format!(r#"{{"__metadata__":{{"{DESCRIPTION}":"#);
    // The header follows its own length.
    let mut start = vec![0; size_of::<u64>() + expected.len()];
    File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start.ends_with(expected.as_bytes())
}

/// A file that has been opened, but whose weights have not been checked yet.
pub(crate) struct Archive<'a> {
    path: &'a Path,
    bytes: Mmap,
    description: String,
}

pub(crate) fn damaged(path: &Path) -> Error {
    Problem::new("the file is cut short or damaged", "copy it or train it again")
        .in_file(path)
        .into()
}

impl<'a> Archive<'a> {
    #[allow(unsafe_code)]
    pub fn open(path: &'a Path) -> Result<Self> {
        // SAFETY: the map is only read, and only until the weights have been copied out of it.
        // pronomix replaces such a file by renaming, and never rewrites it in place.
        let bytes = File::open(path)
            .and_then(|file| unsafe { Mmap::map(&file) })
            .map_err(pronomix_task::Error::reading(path))?;
        let (_, header) = SafeTensors::read_metadata(&bytes).map_err(|_| damaged(path))?;
        let description = header.metadata().as_ref().and_then(|metadata| metadata.get(DESCRIPTION));
        Ok(Self { path, description: description.ok_or_else(|| damaged(path))?.clone(), bytes })
    }

    pub fn description<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_str(&self.description).map_err(|_| damaged(self.path))
    }

    /// All the sets of weights, of which there is at least one.
    pub fn sets(&self, shapes: &Shapes) -> Result<Vec<Parameters>> {
        let attempt = || {
            let tensors = SafeTensors::deserialize(&self.bytes).ok()?;
            let set = |index: usize| {
                let matrices = shapes.0.par_iter().map(|shape| {
                    let view = tensors.tensor(&tensor_name(index, &shape.name)).ok()?;
                    let fits =
                        view.dtype() == Dtype::F32 && view.shape() == [shape.rows, shape.columns];
                    fits.then(|| Matrix {
                        columns: shape.columns,
                        values: bytemuck::pod_collect_to_vec(view.data()),
                    })
                });
                matrices.collect::<Option<_>>().map(Parameters)
            };
            let sets: Vec<_> = (0..).map_while(set).collect();
            let is_whole =
                tensors.tensor(CHECKSUM).ok()?.data() == checksum(&self.description, &sets);
            // A fuzzer would never get past the checksum.
            (!sets.is_empty() && (is_whole || cfg!(fuzzing))).then_some(sets)
        };
        attempt().ok_or_else(|| damaged(self.path))
    }
}

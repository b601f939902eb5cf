//! A pretrained encoder's safetensors files, as `transformers` saves them.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use memmap2::Mmap;
use pronomix_task::{Error as FileError, Problem};
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};

use crate::Result;
use crate::layers::transformer::{Affine, Config, Layer};
use crate::simd::Matrix;

const TIED: [&[&str]; 3] = [
    &[
        "embeddings.word_embeddings.weight",
        "lm_head.decoder.weight",
        "cls.predictions.decoder.weight",
    ],
    &["lm_head.bias", "lm_head.decoder.bias"],
    &["cls.predictions.bias", "cls.predictions.decoder.bias"],
];

/// The weights, mapped: of the large table of words, only the rows in use are read.
pub(super) struct Tensors(Vec<Shard>);

struct Shard {
    path: PathBuf,
    file: File,
    bytes: Mmap,
    /// Where the tensors start in `bytes`.
    start: usize,
    metadata: Metadata,
}

/// A tensor whose type and width have been checked.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    bytes: &'a [u8],
    dtype: Dtype,
    columns: usize,
}

impl Table<'_> {
    fn row_bytes(&self) -> usize {
        self.columns * self.dtype.bitsize() / 8
    }

    pub fn rows(&self) -> usize {
        self.bytes.len() / self.row_bytes()
    }

    pub fn gather(&self, rows: impl IntoIterator<Item = usize>) -> Matrix {
        let mut values = Vec::new();
        for bytes in
            rows.into_iter().map(|row| &self.bytes[row * self.row_bytes()..][..self.row_bytes()])
        {
            let halves = bytes.as_chunks().0.iter();
            match self.dtype {
                Dtype::F16 => values.extend(halves.map(|&bits| f16::from_le_bytes(bits).to_f32())),
                Dtype::BF16 => {
                    values.extend(halves.map(|&bits| bf16::from_le_bytes(bits).to_f32()))
                }
                _ => {
                    values.extend(bytes.as_chunks().0.iter().map(|&bits| f32::from_le_bytes(bits)))
                }
            }
        }
        Matrix { columns: self.columns, values }
    }
}

impl Shard {
    #[allow(unsafe_code)]
    fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(FileError::reading(path))?;
        // SAFETY: the map is only read. The Hub's cache never rewrites a file in place. A user's
        // file must not change during a job, and each job first checks that it has not.
        let bytes = unsafe { Mmap::map(&file) }.map_err(FileError::reading(path))?;
        let (header, metadata) = SafeTensors::read_metadata(&bytes).map_err(|_| {
            Problem::new("the file is cut short or damaged", "download it again").in_file(path)
        })?;
        Ok(Self { path: path.to_owned(), file, bytes, start: 8 + header, metadata })
    }
}

impl Tensors {
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        paths.iter().map(|path| Shard::open(path)).collect::<Result<_>>().map(Self)
    }

    /// Gives all the bytes to `read`, a piece at a time.
    pub fn read_all(&self, mut read: impl FnMut(&[u8])) {
        for piece in self.0.iter().flat_map(|shard| shard.bytes.chunks(1 << 26)) {
            read(piece);
            self.release(piece);
        }
    }

    /// Takes some bytes that have been read out of this process's memory. They stay in the page cache.
    #[allow(unsafe_code)]
    fn release(&self, read: &[u8]) {
        #[cfg(unix)]
        for Shard { bytes, .. } in
            self.0.iter().filter(|shard| shard.bytes.as_ptr_range().contains(&read.as_ptr()))
        {
            let start = read.as_ptr().addr() - bytes.as_ptr().addr();
            // SAFETY: the map is of a file and is never written, so its pages come back as they were.
            _ = unsafe {
                bytes.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, start, read.len())
            };
        }
    }

    /// A hash of when the open files last changed. `None` if one has changed its size, after which
    /// its map must not be read.
    pub fn change_times(&self) -> Option<u64> {
        let mut hasher = DefaultHasher::new();
        for Shard { file, bytes, .. } in &self.0 {
            let found = file.metadata().ok().filter(|found| found.len() == bytes.len() as u64)?;
            found.modified().ok().hash(&mut hasher);
            #[cfg(unix)]
            {
                use std::os::unix::fs::MetadataExt;
                (found.ctime(), found.ctime_nsec()).hash(&mut hasher);
            }
        }
        Some(hasher.finish())
    }

    /// A model with a head has a prefix before each name, one that PyTorch has compiled has another,
    /// and old ones say `gamma` and `beta`. Of tied tensors, a file may keep any one.
    fn find(&self, name: &str) -> Option<(&Shard, &TensorInfo)> {
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let tied = TIED
            .iter()
            .filter(|names| names.contains(&name))
            .flat_map(|names| names.iter().copied());
        let prefixes = ["", "_orig_mod."]
            .into_iter()
            .flat_map(|outer| ["", "roberta.", "bert."].map(|inner| [outer, inner].concat()));
        let in_any = |name: String| {
            self.0.iter().find_map(|shard| Some((shard, shard.metadata.info(&name)?)))
        };
        let find = |name| prefixes.clone().find_map(|prefix| in_any(prefix + name));
        [name, &old].into_iter().chain(tied).find_map(find)
    }

    /// The tensor `name`, if it has at least `rows` rows of `columns` values.
    pub fn table(&self, name: &str, rows: usize, columns: usize) -> Result<Table<'_>> {
        let table = self.find(name).and_then(|(shard, info)| {
            let bytes = shard
                .bytes
                .get(shard.start + info.data_offsets.0..shard.start + info.data_offsets.1)?;
            let is_float = [Dtype::F32, Dtype::F16, Dtype::BF16].contains(&info.dtype);
            (is_float && info.shape.last() == Some(&columns)).then_some(Table {
                bytes,
                dtype: info.dtype,
                columns,
            })
        });
        table.filter(|table| table.rows() >= rows).ok_or_else(|| {
            let cause = format!("there is no `{name}` with {rows} rows of {columns} floats");
            Problem::new(cause, "take the weights, config.json and tokenizer.json from one model")
                .in_file(&self.0[0].path)
                .into()
        })
    }

    /// The table of words (0), of token types (1) or of positions (2), if it has these ids.
    pub fn embeddings(&self, index: usize, ids: &[u32], config: &Config) -> Result<Table<'_>> {
        let name = ["word", "token_type", "position"][index];
        let rows = ids.iter().max().map_or(1, |&last| last as usize + 1);
        self.table(&format!("embeddings.{name}_embeddings.weight"), rows, config.hidden_size)
    }

    pub fn affine(&self, name: &str, rows: usize, columns: usize) -> Result<Affine> {
        let whole = |ending: &str, rows, columns| {
            self.table(&format!("{name}.{ending}"), rows, columns).map(|table| {
                let copy = table.gather(0..rows);
                self.release(if rows > 1 { table.bytes } else { &[] });
                copy
            })
        };
        let outputs = if rows == 1 { columns } else { rows };
        Ok(Affine { weights: whole("weight", rows, columns)?, bias: whole("bias", 1, outputs)? })
    }

    /// The layer `index`, counted from 0.
    pub fn layer(&self, index: usize, config: &Config) -> Result<Layer<Affine>> {
        let read = Layer::parts(config).map(|(part, rows, columns)| {
            self.affine(&format!("encoder.layer.{index}.{part}"), rows, columns)
        });
        Ok(Layer {
            query: read.query?,
            key: read.key?,
            value: read.value?,
            attention_output: read.attention_output?,
            attention_norm: read.attention_norm?,
            intermediate: read.intermediate?,
            output: read.output?,
            output_norm: read.output_norm?,
        })
    }
}

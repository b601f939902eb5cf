//! A pretrained encoder's `config.json` and `model.safetensors`, as `transformers` saves them.

use std::fs::File;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use memmap2::Mmap;
use pronomix_task::{Error as FileError, Fault};
use safetensors::tensor::{Metadata, TensorInfo};
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::parameters::Matrix;
use crate::settings::WIDEST;
use crate::{Error, Result};

/// The sizes of an encoder, under the names that `transformers` gives them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Config {
    model_type: String,
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_hidden_layers: usize,
    pub num_attention_heads: usize,
    max_position_embeddings: usize,
    pub layer_norm_eps: f32,
    hidden_act: String,
    pad_token_id: usize,
    position_embedding_type: Option<String>,
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let refuse = |cause: String| {
            let mend = "give an encoder of the kind bert, roberta, xlm-roberta or camembert";
            Error::from(Fault::new(cause, mend).in_file(path))
        };
        let config: Self = serde_json::from_str(&pronomix_task::input::read_text(path)?)
            .map_err(|error| refuse(error.to_string()))?;
        match config.is_supported() {
            true => Ok(config),
            false => Err(refuse(format!("pronomix cannot run this `{}`", config.model_type))),
        }
    }

    pub fn is_supported(&self) -> bool {
        let sizes = [self.hidden_size, self.intermediate_size / 4 + 1, self.num_hidden_layers];
        ["bert", "roberta", "xlm-roberta", "camembert"].contains(&self.model_type.as_str())
            && self.hidden_act == "gelu"
            && self.position_embedding_type.as_deref().is_none_or(|kind| kind == "absolute")
            && sizes.iter().all(|size| (1..=WIDEST).contains(size))
            && self.intermediate_size > 0
            && self.hidden_size.is_multiple_of(self.num_attention_heads)
            && self.pad_token_id < self.max_position_embeddings
    }

    pub(super) fn is_bert(&self) -> bool {
        self.model_type == "bert"
    }

    /// RoBERTa counts positions from after its padding token.
    pub(super) fn first_position(&self) -> usize {
        if self.is_bert() { 0 } else { self.pad_token_id + 1 }
    }

    pub fn most_tokens(&self) -> usize {
        self.max_position_embeddings - self.first_position()
    }

    pub fn head_width(&self) -> usize {
        self.hidden_size / self.num_attention_heads
    }
}

/// A dense layer with one row of weights for each output, or a normalisation with one row of gains.
#[derive(Clone, Copy)]
pub(crate) struct Affine<M = Matrix> {
    pub weights: M,
    pub bias: M,
}

/// The parts of one transformer layer (Vaswani et al. 2017), in whatever form a device needs.
#[derive(Clone, Copy)]
pub(crate) struct Layer<D, N = D> {
    pub query: D,
    pub key: D,
    pub value: D,
    pub merge: D,
    pub attention_norm: N,
    pub widen: D,
    pub narrow: D,
    pub output_norm: N,
}

/// A part's name within its layer, and the rows and columns of its weights.
pub(crate) type Part = (&'static str, usize, usize);

impl Layer<Part> {
    pub fn parts(config: &Config) -> Self {
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        Self {
            query: ("attention.self.query", width, width),
            key: ("attention.self.key", width, width),
            value: ("attention.self.value", width, width),
            merge: ("attention.output.dense", width, width),
            attention_norm: ("attention.output.LayerNorm", 1, width),
            widen: ("intermediate.dense", inner, width),
            narrow: ("output.dense", width, inner),
            output_norm: ("output.LayerNorm", 1, width),
        }
    }
}

impl<T> Layer<T> {
    /// Makes something of each part, in a fixed order.
    pub fn map<U>(self, mut make: impl FnMut(T) -> U) -> Layer<U> {
        Layer {
            query: make(self.query),
            key: make(self.key),
            value: make(self.value),
            merge: make(self.merge),
            attention_norm: make(self.attention_norm),
            widen: make(self.widen),
            narrow: make(self.narrow),
            output_norm: make(self.output_norm),
        }
    }

    /// Makes something of each dense part.
    pub(super) fn map_dense<D>(self, make: impl Fn(T) -> D) -> Layer<D, T> {
        Layer {
            query: make(self.query),
            key: make(self.key),
            value: make(self.value),
            merge: make(self.merge),
            attention_norm: self.attention_norm,
            widen: make(self.widen),
            narrow: make(self.narrow),
            output_norm: self.output_norm,
        }
    }
}

/// The weights, mapped: of the large table of words, only the rows in use are read.
pub(super) struct Weights {
    path: PathBuf,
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

impl Weights {
    #[allow(unsafe_code)]
    pub fn open(path: &Path) -> Result<Self> {
        // SAFETY: the map is only read. The Hub's cache never rewrites a file in place, and a
        // user's folder must not change while it is in use.
        let map = |file| unsafe { Mmap::map(&file) };
        let bytes = File::open(path).and_then(map).map_err(FileError::reading(path))?;
        let (header, metadata) = SafeTensors::read_metadata(&bytes).map_err(|_| {
            Fault::new("the file is cut short or damaged", "download it again").in_file(path)
        })?;
        Ok(Self { path: path.to_owned(), bytes, start: 8 + header, metadata })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// A model with a head has a prefix before each name, and old ones say `gamma` and `beta`.
    fn find(&self, name: &str) -> Option<&TensorInfo> {
        let old = name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta");
        let names = ["", "roberta.", "bert."]
            .map(|prefix| [name, &old].map(|name| format!("{prefix}{name}")));
        names.iter().flatten().find_map(|name| self.metadata.info(name))
    }

    /// The tensor `name`, if it has at least so many rows of so many columns.
    pub fn table(&self, name: &str, rows: usize, columns: usize) -> Result<Table<'_>> {
        let table = self.find(name).and_then(|info| {
            let bytes = self
                .bytes
                .get(self.start + info.data_offsets.0..self.start + info.data_offsets.1)?;
            let is_float = [Dtype::F32, Dtype::F16, Dtype::BF16].contains(&info.dtype);
            (is_float && info.shape.last() == Some(&columns)).then_some(Table {
                bytes,
                dtype: info.dtype,
                columns,
            })
        });
        table.filter(|table| table.rows() >= rows).ok_or_else(|| {
            let cause = format!("there is no `{name}` with {rows} rows of {columns} floats");
            Fault::new(cause, "take the weights, config.json and tokenizer.json from one model")
                .in_file(&self.path)
                .into()
        })
    }

    pub fn affine(&self, name: &str, rows: usize, columns: usize) -> Result<Affine> {
        let whole = |ending: &str, rows, columns| {
            self.table(&format!("{name}.{ending}"), rows, columns)
                .map(|table| table.gather(0..rows))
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
            merge: read.merge?,
            attention_norm: read.attention_norm?,
            widen: read.widen?,
            narrow: read.narrow?,
            output_norm: read.output_norm?,
        })
    }
}

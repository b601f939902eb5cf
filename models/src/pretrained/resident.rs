//! An encoder whose weights stay on a GPU.

use burn::tensor::DType;

use super::tensors::Tensors;
use super::{EncodeOptions, Input, States};
use crate::device::adapter::{Adapter, Buffer, buffer};
use crate::device::{Bags, Batch, Graph, Id, PADDING, Store};
use crate::layers::embedding::embed;
use crate::layers::transformer::gpu::{self, Layout, Lengths, Weights};
use crate::layers::transformer::{Affine, Config};
use crate::simd::Matrix;
use crate::{Device, Result};

/// The most inputs that a GPU takes at once.
const BATCH: usize = 64;

/// Some inputs in a batch, padded to the longest.
#[derive(Clone, Copy)]
pub(crate) struct TokenIds {
    /// In the tables of words, of token types and of positions.
    ids: [Bags; 3],
    lengths: Lengths,
}

impl TokenIds {
    pub fn new(batch: &mut Batch, inputs: &[&Input], config: &Config) -> Self {
        let marks: Vec<_> =
            inputs.iter().map(|input| (input.tokens.len(), &input.marks[..])).collect();
        let lengths = Lengths::new(batch, &marks);
        let ids = [0, 1, 2].map(|table| {
            let padded = |input: &&Input| {
                let mut ids = std::mem::take(&mut input.embedding_ids(config)[table]);
                ids.resize(lengths.longest, PADDING);
                ids
            };
            batch.ids(inputs.iter().flat_map(padded))
        });
        Self { ids, lengths }
    }
}

pub(crate) struct Resident {
    adapter: &'static Adapter,
    /// The three embedding tables.
    tables: Store<'static>,
    /// The embeddings' normalisation, and a row of zeros for the bias that they lack.
    norm: Affine<Buffer>,
    zeros: Buffer,
    layers: Vec<Weights>,
    dtype: DType,
    config: Config,
}

impl Resident {
    /// Biases and normalisations stay in 32 bits.
    pub(super) fn new(
        adapter: &'static Adapter,
        tensors: &Tensors,
        config: &Config,
        is_f16: bool,
    ) -> Result<Self> {
        let (width, dtype) = (config.hidden_size, if is_f16 { DType::F16 } else { DType::F32 });
        let table = |index| {
            let table = tensors.embeddings(index, &[], config)?;
            Ok(adapter.upload_shards([table.rows(), width], dtype, |rows| table.gather(rows)))
        };
        let upload = |matrix: Matrix| {
            adapter.upload_as(&matrix, if matrix.rows() > 1 { dtype } else { DType::F32 })
        };
        let layer = |index| {
            Ok(Weights::new(
                adapter,
                tensors.layer(index, config)?.map(|part| part.map(upload)),
                dtype,
            ))
        };
        Ok(Self {
            tables: Store::Gpu(adapter, (0..3).map(table).collect::<Result<_>>()?),
            norm: tensors.affine("embeddings.LayerNorm", 1, width)?.map(upload),
            zeros: upload(Matrix::zeros(1, width)),
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?,
            config: config.clone(),
            adapter,
            dtype,
        })
    }

    /// All the batches are queued, and then read at once.
    pub fn states(
        &self,
        inputs: &[&Input],
        options: EncodeOptions,
        device: &Device,
    ) -> Result<Vec<States>> {
        if inputs.is_empty() {
            return Ok(Vec::new());
        }
        let Config { hidden_size, intermediate_size, num_attention_heads, .. } = self.config;
        let longest = inputs.iter().map(|input| input.tokens.len()).max().unwrap_or(1);
        let input_bytes = size_of::<f32>()
            * longest
            * intermediate_size.max(3 * hidden_size).max(num_attention_heads * longest);
        let batches = inputs.chunks((self.adapter.max_bytes / input_bytes).clamp(1, BATCH));
        let queued = batches.clone().flat_map(|inputs| self.forward(inputs, options, device));
        let (mut read, mut all) = (self.adapter.read(queued.collect())?.into_iter(), Vec::new());
        for inputs in batches {
            let padded = inputs.iter().map(|input| input.tokens.len()).max().unwrap_or(1);
            let mut next = || read.next().unwrap_or_default();
            let outputs = [next(), next(), options.whole_after.map(|_| next()).unwrap_or_default()];
            for (index, tokens) in inputs.iter().map(|input| input.tokens.len()).enumerate() {
                let own = |values: &Vec<f32>| {
                    values[index * values.len() / inputs.len()..][..values.len() / inputs.len()]
                        .to_vec()
                };
                let [marked, attention, mut whole] = outputs.each_ref().map(own);
                let attention =
                    attention.chunks(padded).flat_map(|row| &row[..tokens]).copied().collect();
                whole.truncate(tokens * hidden_size);
                all.push(States { marked, attention, whole });
            }
        }
        Ok(all)
    }

    /// The states after the lowest `layers`, which stay on the GPU. Any `attention` gets the marks'.
    pub fn below(
        &self,
        batch: &Batch,
        TokenIds { ids, lengths }: TokenIds,
        layers: usize,
        mut attention: Option<&mut Option<Buffer>>,
    ) -> gpu::States {
        let graph = &mut Graph::new(&self.tables, batch, false);
        let [words, types, positions] = [0, 1, 2].map(|table| embed(graph, Id(table), ids[table]));
        let uploaded = graph.uploaded.as_ref().expect("a GPU was sent the batch");
        let layout = Layout::new(self.adapter, uploaded, lengths, self.config.num_attention_heads);
        let terms = [&buffer(words + types), &self.zeros, &buffer(positions)];
        let mut states = gpu::States::new(layout, terms, &self.norm, self.dtype, &self.config);
        for (index, layer) in self.layers[..layers].iter().enumerate() {
            let tape = states.advance(layer, &self.config);
            if let Some(attention) = &mut attention {
                states.layout.collect(tape.attention(), attention, [index, layers]);
            }
        }
        states
    }

    /// The marks' states, their attention, and perhaps all the states after one layer.
    fn forward(&self, inputs: &[&Input], options: EncodeOptions, device: &Device) -> Vec<Buffer> {
        let mut batch = device.batch(false);
        let ids = TokenIds::new(&mut batch, inputs, &self.config);
        let (mut states, [mut marked, mut attention, mut whole]) =
            (self.below(&batch, ids, 0, None), [None, None, None]);
        for (index, layer) in self.layers.iter().enumerate() {
            whole = whole.or((options.whole_after == Some(index)).then(|| states.values().clone()));
            let (tape, place) = (states.advance(layer, &self.config), [index, self.layers.len()]);
            states.layout.collect(tape.attention(), &mut attention, place);
            states.layout.collect(states.values(), &mut marked, place);
        }
        [marked, attention, whole].into_iter().flatten().collect()
    }
}

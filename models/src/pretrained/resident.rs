//! An encoder whose weights stay on a GPU.

use burn::tensor::{DType, Tensor};

use super::tensors::Tensors;
use super::{EncodeOptions, Input, States};
use crate::device::adapter::Adapter;
use crate::device::{Bags, Batch, Graph, Id, PADDING, Store};
use crate::layers::embedding::embed;
use crate::layers::transformer::padded::{Masks, Padded};
use crate::layers::transformer::{Affine, Config, Layer};
use crate::{Device, Result};

/// The most inputs that a GPU takes at once.
const BATCH: usize = 64;

/// Some inputs in a batch, padded to the longest.
#[derive(Clone, Copy)]
pub(crate) struct TokenIds {
    /// In the tables of words, of token types and of positions.
    ids: [Bags; 3],
    masks: Masks,
}

impl TokenIds {
    pub fn new(batch: &mut Batch, inputs: &[&Input], config: &Config) -> Self {
        let marks: Vec<_> =
            inputs.iter().map(|input| (input.tokens.len(), &input.marks[..])).collect();
        let masks = Masks::new(batch, &marks);
        let ids = [0, 1, 2].map(|table| {
            let padded = |input: &&Input| {
                let mut ids = std::mem::take(&mut input.embedding_ids(config)[table]);
                ids.resize(masks.longest(), PADDING);
                ids
            };
            batch.ids(inputs.iter().flat_map(padded))
        });
        Self { ids, masks }
    }
}

pub(crate) struct Resident {
    /// The three embedding tables come first.
    store: Store<'static>,
    norm: Affine<Id>,
    layers: Vec<Layer<Affine<Id>>>,
    config: Config,
    max_bytes: usize,
}

impl Resident {
    /// Biases and normalisations stay in 32 bits.
    pub(super) fn new(
        adapter: &'static Adapter,
        tensors: &Tensors,
        config: &Config,
        is_f16: bool,
    ) -> Result<Self> {
        let (width, mut matrices) = (config.hidden_size, Vec::new());
        let dtype = |rows| if is_f16 && rows > 1 { DType::F16 } else { DType::F32 };
        for index in 0..3 {
            let table = tensors.embeddings(index, &[], config)?;
            matrices.push(adapter.upload_shards(
                [table.rows(), width],
                dtype(table.rows()),
                |rows| table.gather(rows),
            ));
        }
        let mut upload = |part: Affine| {
            part.map(|matrix| {
                matrices.push(adapter.upload_matrix(&matrix, dtype(matrix.rows())));
                Id(matrices.len() - 1)
            })
        };
        let norm = upload(tensors.affine("embeddings.LayerNorm", 1, width)?);
        let layer = |index| Ok(tensors.layer(index, config)?.map(&mut upload));
        let layers = (0..config.num_hidden_layers).map(layer).collect::<Result<_>>()?;
        let store = Store::Gpu(adapter, matrices);
        Ok(Self { store, norm, layers, config: config.clone(), max_bytes: adapter.max_bytes })
    }

    /// All the batches are queued, and then read at once.
    pub fn states(
        &self,
        inputs: &[&Input],
        options: EncodeOptions,
        device: &Device,
    ) -> Result<Vec<States>> {
        let Config { hidden_size, intermediate_size, num_attention_heads, .. } = self.config;
        let longest = inputs.iter().map(|input| input.tokens.len()).max().unwrap_or(1);
        let input_bytes =
            size_of::<f32>() * longest * intermediate_size.max(num_attention_heads * longest);
        let batches = inputs.chunks((self.max_bytes / input_bytes).clamp(1, BATCH));
        let queued = batches.clone().flat_map(|inputs| self.forward(inputs, options, device));
        let (mut read, mut all) = (device.read(queued.collect())?.into_iter(), Vec::new());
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

    fn embed(&self, graph: &mut Graph<'_>, TokenIds { ids, masks }: TokenIds) -> Padded {
        let [words, types, positions] = [0, 1, 2].map(|table| embed(graph, Id(table), ids[table]));
        let norm = self.norm.map(|id| graph.matrix(id));
        Padded::new(graph, norm.normalise(words + types + positions, &self.config), masks)
    }

    /// The states after the lowest `layers`, which stay on the GPU.
    pub fn below(&self, batch: &Batch, ids: TokenIds, layers: usize) -> Padded {
        let graph = &mut Graph::new(&self.store, batch, false);
        let mut padded = self.embed(graph, ids);
        for layer in &self.layers[..layers] {
            padded.advance(&layer.map(|part| part.map(|id| graph.matrix(id))), &self.config);
        }
        padded
    }

    /// The marks' states, their attention, and perhaps all the states after one layer.
    fn forward(
        &self,
        inputs: &[&Input],
        options: EncodeOptions,
        device: &Device,
    ) -> Vec<Tensor<2>> {
        let mut batch = device.batch(false);
        let ids = TokenIds::new(&mut batch, inputs, &self.config);
        let graph = &mut Graph::new(&self.store, &batch, false);
        let mut padded = self.embed(graph, ids);
        let (mut marked, mut attention, mut whole) = (Vec::new(), Vec::new(), None);
        for (index, layer) in self.layers.iter().enumerate() {
            whole = whole.or((options.whole_after == Some(index)).then(|| padded.states.clone()));
            let weights =
                padded.advance(&layer.map(|part| part.map(|id| graph.matrix(id))), &self.config);
            attention.push(padded.marked_attention(weights));
            marked.push(padded.marked());
        }
        [Tensor::cat(marked, 1), Tensor::cat(attention, 1)].into_iter().chain(whole).collect()
    }
}

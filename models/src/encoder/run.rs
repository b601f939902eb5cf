//! Passing inputs through all of an encoder's layers, on the CPU or on a GPU.

use burn::tensor::Tensor;
use rayon::prelude::*;

use super::Affine;
use super::fused::{self, Span};
use super::{Input, Pretrained, States, Wanted, plain};
use crate::graph::{self, Graph};
use crate::parameters::{Matrix, Parameters};
use crate::{Error, Processor, Result, vector};

/// A thread takes inputs together up to so many tokens: enough to repay fetching the weights from
/// memory, and few enough to stay in its cache. The exact product needs more than the rounded one,
/// as it lays the weights out anew each time.
const THREAD_TOKENS: [usize; 2] = [600, 160];
/// The inputs that a GPU takes at once.
const GPU_BATCH: usize = 64;

impl Pretrained {
    /// Encodes inputs that have equally many marks. None depends on the others, beyond rounding.
    pub fn states(
        &self,
        inputs: &[&Input],
        wanted: Wanted,
        processor: &Processor,
    ) -> Result<Vec<States>> {
        let most = self.identity.config.most_tokens();
        let fits = |input: &&Input| {
            input.tokens.len() <= most
                && input.marks.len() == inputs[0].marks.len().max(1)
                && input.marks.iter().all(|&mark| mark < input.tokens.len())
        };
        if !inputs.iter().all(fits) || wanted.whole_after >= Some(self.layers()) {
            return Err(Error::Settings(format!(
                "the encoder takes inputs of up to {most} tokens, with equally many marks"
            )));
        }
        if !processor.is_cpu() {
            return self.on_device(inputs, wanted, processor);
        }
        let layers_for_cpu = &self.fused[usize::from(wanted.rounded)];
        if layers_for_cpu.get().is_none() && !inputs.is_empty() {
            let dense = if wanted.rounded { fused::Dense::rounded } else { fused::Dense::exact };
            let layer = |index| Ok(self.layer(index)?.map_dense(dense));
            let layers = (0..self.layers()).into_par_iter().map(layer).collect::<Result<_>>()?;
            layers_for_cpu.get_or_init(|| layers);
        }
        let mean = inputs
            .iter()
            .map(|input| input.tokens.len())
            .sum::<usize>()
            .div_ceil(inputs.len().max(1));
        let groups = inputs
            .par_chunks((THREAD_TOKENS[usize::from(wanted.rounded)] / mean.max(1)).max(1))
            .with_max_len(1);
        let states =
            groups.map(|inputs| self.on_host(inputs, wanted)).collect::<Result<Vec<_>>>()?;
        Ok(states.into_iter().flatten().collect())
    }

    /// The states before the first layer.
    fn embed(&self, input: &Input) -> Result<Matrix> {
        let (config, count) = (&self.identity.config, input.tokens.len());
        let rows = |name: &str, rows: Vec<usize>| {
            let needed = rows.iter().max().map_or(0, |last| last + 1);
            let table = self.weights.table(
                &format!("embeddings.{name}_embeddings.weight"),
                needed,
                self.width(),
            );
            table.map(|table| table.gather(rows))
        };
        let mut states = rows("word", input.tokens.iter().map(|&token| token as usize).collect())?;
        let parts = (0..count).map(|at| usize::from(config.is_bert() && at >= input.first_part));
        for added in [
            rows("token_type", parts.collect())?,
            rows("position", (config.first_position()..).take(count).collect())?,
        ] {
            vector::add_scaled(&mut states.values, &added.values, 1.0);
        }
        fused::normalise(
            &mut states,
            &self.weights.affine("embeddings.LayerNorm", 1, self.width())?,
            config,
        );
        Ok(states)
    }

    fn on_host(&self, inputs: &[&Input], wanted: Wanted) -> Result<Vec<States>> {
        let (mut states, mut spans) = (Matrix::zeros(0, self.width()), Vec::new());
        for input in inputs {
            let rows = states.rows()..states.rows() + input.tokens.len();
            spans.push(Span { rows, marks: &input.marks, attention: Vec::new() });
            states.values.extend(self.embed(input)?.values);
        }
        let mut all = vec![States::default(); inputs.len()];
        let layers = self.fused[usize::from(wanted.rounded)].get().into_iter().flatten();
        for (index, layer) in layers.enumerate() {
            for (own, span) in
                all.iter_mut().zip(&spans).filter(|_| wanted.whole_after == Some(index))
            {
                own.whole = Matrix::gather(&states, span.rows.clone()).values;
            }
            // Nothing reads the last states of the tokens that are not marked.
            let is_last = index + 1 == self.layers();
            states = layer.apply(&states, &mut spans, is_last, &self.identity.config);
            for (at, (own, span)) in all.iter_mut().zip(&spans).enumerate() {
                own.marked.extend(match is_last {
                    true => {
                        Matrix::gather(&states, at * span.marks.len()..(at + 1) * span.marks.len())
                            .values
                    }
                    false => Matrix::gather(&states, span.marked_rows()).values,
                });
            }
        }
        Ok(all
            .into_iter()
            .zip(spans)
            .map(|(own, span)| States { attention: span.attention, ..own })
            .collect())
    }

    fn on_device(
        &self,
        inputs: &[&Input],
        wanted: Wanted,
        processor: &Processor,
    ) -> Result<Vec<States>> {
        let none = Parameters(Vec::new());
        let graph = Graph::new(&none, processor, false);
        let send = |part: Affine| Affine {
            weights: graph.matrix(part.weights),
            bias: graph.matrix(part.bias),
        };
        let layers = (0..self.layers())
            .map(|index| Ok(self.layer(index)?.map(send)))
            .collect::<Result<Vec<_>>>()?;
        let mut all = Vec::new();
        for inputs in inputs.chunks(GPU_BATCH) {
            let embedded =
                inputs.par_iter().map(|input| Ok((self.embed(input)?, &input.marks[..])));
            let mut batch = plain::Batch::new(&graph, &embedded.collect::<Result<Vec<_>>>()?);
            let (mut marked, mut attention, mut whole) = (Vec::new(), Vec::new(), Vec::new());
            for (index, layer) in layers.iter().enumerate() {
                if wanted.whole_after == Some(index) {
                    whole = graph::values(batch.states.clone())?;
                }
                let weights = batch.advance(layer, &self.identity.config);
                attention.push(batch.marked_attention(weights));
                marked.push(batch.marked());
            }
            let (marked, attention) =
                (graph::values(Tensor::cat(marked, 1))?, graph::values(Tensor::cat(attention, 1))?);
            let padded = batch.states.dims()[0] / inputs.len();
            for (index, tokens) in inputs.iter().map(|input| input.tokens.len()).enumerate() {
                let [marked, attention, whole] = [&marked, &attention, &whole].map(|values| {
                    &values[index * values.len() / inputs.len()..][..values.len() / inputs.len()]
                });
                all.push(States {
                    marked: marked.to_vec(),
                    attention: attention
                        .chunks(padded)
                        .flat_map(|row| &row[..tokens])
                        .copied()
                        .collect(),
                    whole: whole.iter().take(tokens * self.width()).copied().collect(),
                });
            }
        }
        Ok(all)
    }
}

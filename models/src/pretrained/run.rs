//! Passing inputs through all of an encoder's layers, on the CPU or on a GPU.

use rayon::prelude::*;

use super::{EncodeOptions, Input, Pretrained, States};
use crate::layers::transformer::cpu::{self, Span};
use crate::simd::{self, Matrix};
use crate::{Device, Error, Result};

/// A thread takes inputs together up to so many tokens: enough to repay fetching the weights from
/// memory, and few enough to stay in its cache. The f32 product needs more than the int16 one,
/// as it lays the weights out anew each time.
const THREAD_TOKENS: [usize; 2] = [600, 160];

impl Pretrained {
    /// Encodes inputs that have equally many marks. None depends on the others, beyond rounding.
    pub fn states(
        &self,
        inputs: &[&Input],
        options: EncodeOptions,
        device: &Device,
    ) -> Result<Vec<States>> {
        let most = self.identity.config.most_tokens();
        let fits = |input: &&Input| {
            input.tokens.len() <= most
                && input.marks.len() == inputs[0].marks.len().max(1)
                && input.marks.iter().all(|&mark| mark < input.tokens.len())
        };
        if !inputs.iter().all(fits) || options.whole_after >= Some(self.layers()) {
            return Err(Error::Settings(format!(
                "the encoder takes inputs of up to {most} tokens, with equally many marks"
            )));
        }
        #[cfg(feature = "wgpu")]
        if let Some(adapter) = device.adapter {
            let is_f16 = options.rounded && device.has_f16();
            let (resident, config) = (&self.on_gpu[usize::from(is_f16)], &self.identity.config);
            // An id outside its table would read as zeros.
            for (index, ids) in
                inputs.iter().flat_map(|input| input.embedding_ids(config).into_iter().enumerate())
            {
                self.weights.embeddings(index, &ids, config)?;
            }
            if resident.get().is_none() {
                _ = resident.set(super::resident::Resident::new(
                    adapter,
                    &self.weights,
                    config,
                    is_f16,
                )?);
            }
            return resident.wait().states(inputs, options, device);
        }
        debug_assert!(device.is_cpu());
        let layers_for_cpu = &self.on_cpu[usize::from(options.rounded)];
        if layers_for_cpu.get().is_none() && !inputs.is_empty() {
            let dense = if options.rounded { cpu::Dense::int16 } else { cpu::Dense::f32 };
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
            .par_chunks((THREAD_TOKENS[usize::from(options.rounded)] / mean.max(1)).max(1))
            .with_max_len(1);
        let states =
            groups.map(|inputs| self.on_host(inputs, options)).collect::<Result<Vec<_>>>()?;
        Ok(states.into_iter().flatten().collect())
    }

    /// The states before the first layer.
    fn embed(&self, input: &Input) -> Result<Matrix> {
        let config = &self.identity.config;
        let mut states = Matrix::zeros(input.tokens.len(), self.width());
        for (index, ids) in input.embedding_ids(config).into_iter().enumerate() {
            let rows = self
                .weights
                .embeddings(index, &ids, config)?
                .gather(ids.iter().map(|&id| id as usize));
            simd::add_scaled(&mut states.values, &rows.values, 1.0);
        }
        cpu::normalise(
            &mut states,
            &self.weights.affine("embeddings.LayerNorm", 1, self.width())?,
            config,
        );
        Ok(states)
    }

    fn on_host(&self, inputs: &[&Input], options: EncodeOptions) -> Result<Vec<States>> {
        let (mut states, mut spans) = (Matrix::zeros(0, self.width()), Vec::new());
        for input in inputs {
            let rows = states.rows()..states.rows() + input.tokens.len();
            spans.push(Span { rows, marks: &input.marks, attention: Vec::new() });
            states.values.extend(self.embed(input)?.values);
        }
        let mut all = vec![States::default(); inputs.len()];
        let layers = self.on_cpu[usize::from(options.rounded)].get().into_iter().flatten();
        for (index, layer) in layers.enumerate() {
            for (own, span) in
                all.iter_mut().zip(&spans).filter(|_| options.whole_after == Some(index))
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
}

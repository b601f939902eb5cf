//! Passing inputs through an encoder's frozen layers, on the CPU or on a GPU.

use rayon::prelude::*;

use super::{EncodeOptions, Input, Pretrained, States};
use crate::layers::transformer::cpu::{self, Dense};
use crate::layers::transformer::{Group, Span};
use crate::simd::{self, Matrix, Precision};
use crate::{Device, Error, Observer, Result};

/// The most tokens that a thread takes together: enough to repay fetching the weights from
/// memory, and few enough to stay in its cache.
const THREAD_TOKENS: usize = 240;
/// The number of inputs by which two devices are compared.
const TRIAL: usize = 16;

/// Shares out the inputs among the threads, a few at a time.
fn in_groups<T: Send>(
    inputs: &[&Input],
    encode: impl Fn(&[&Input]) -> Result<Vec<T>> + Send + Sync,
) -> Result<Vec<T>> {
    let tokens: usize = inputs.iter().map(|input| input.tokens.len()).sum();
    let size = (THREAD_TOKENS * inputs.len() / tokens.max(1))
        .clamp(1, inputs.len().div_ceil(rayon::current_num_threads()).max(1));
    let groups = inputs.par_chunks(size).with_max_len(1).map(encode).collect::<Result<Vec<_>>>()?;
    Ok(groups.into_iter().flatten().collect())
}

impl Pretrained {
    /// Encodes inputs that have equally many marks. None depends on the others, beyond rounding.
    pub fn states(
        &self,
        inputs: &[&Input],
        options: EncodeOptions,
        device: &Device,
    ) -> Result<Vec<States>> {
        let EncodeOptions { precision, whole_after } = options;
        self.check_inputs(inputs)?;
        if whole_after >= Some(self.layers()) {
            return Err(Error::Settings(format!("the encoder has {} layers", self.layers())));
        }
        device.run(|device| {
            #[cfg(feature = "wgpu")]
            if let Some(adapter) = device.adapter {
                return self.resident(adapter, precision)?.states(inputs, options, device);
            }
            debug_assert!(device.is_cpu());
            self.pack(if inputs.is_empty() { 0 } else { self.layers() }, precision)?;
            in_groups(inputs, |inputs| self.on_host(inputs, options))
        })
    }

    /// The device for a `job` of about this many `tokens`. Under `auto`, that is the faster one.
    pub fn choose_device(
        &self,
        job: &str,
        tokens: usize,
        precision: Precision,
        device: &Device,
        observe: &mut Observer<'_>,
    ) -> Result<Device> {
        let length = self.config.most_tokens().min(64);
        let input = &Input {
            tokens: vec![self.tokeniser.mask; length],
            first_part: length,
            marks: vec![0],
        };
        let options = EncodeOptions { whole_after: None, precision };
        let trial = |device: Device| {
            move |times| {
                (0..times)
                    .try_for_each(|_| self.states(&[input; TRIAL], options, &device).map(drop))
            }
        };
        device.choose(job, tokens.div_ceil(TRIAL * length), trial, observe)
    }

    /// Each input's `[tokens, width]` states after some of the `layers`. A CPU stops there.
    pub(super) fn states_after(
        &self,
        inputs: &[&Input],
        layers: usize,
        precision: Precision,
        device: &Device,
    ) -> Result<Vec<Vec<f32>>> {
        if !device.is_cpu() {
            let states = self.states(
                inputs,
                EncodeOptions { whole_after: Some(layers), precision },
                device,
            )?;
            return Ok(states.into_iter().map(|own| own.whole).collect());
        }
        self.check_inputs(inputs)?;
        self.pack(layers, precision)?;
        in_groups(inputs, |inputs| {
            let Group { states, spans } = self.below(inputs, layers, precision)?;
            Ok(spans.into_iter().map(|span| Matrix::gather(&states, span.rows).values).collect())
        })
    }

    /// Refuses what the encoder cannot read. On a GPU, an id outside its table would read as zeros.
    pub(crate) fn check_inputs(&self, inputs: &[&Input]) -> Result<()> {
        let config = &self.config;
        let (most, mut highest) = (config.most_tokens(), [0; 3]);
        for input in inputs {
            if input.tokens.len() > most
                || input.marks.len() != inputs[0].marks.len().max(1)
                || input.marks.iter().any(|&mark| mark >= input.tokens.len())
            {
                return Err(Error::Settings(format!(
                    "the encoder takes inputs of up to {most} tokens, with equally many marks"
                )));
            }
            for (highest, ids) in highest.iter_mut().zip(input.embedding_ids(config)) {
                *highest = ids.into_iter().fold(*highest, u32::max);
            }
        }
        (0..3).try_for_each(|table| {
            self.weights.embeddings(table, &[highest[table]], config).map(drop)
        })
    }

    #[cfg(feature = "wgpu")]
    pub(crate) fn resident(
        &self,
        adapter: &'static crate::device::adapter::Adapter,
        precision: Precision,
    ) -> Result<&super::resident::Resident> {
        let is_f16 = precision != Precision::F32 && adapter.has_f16;
        let (resident, config) = (&self.on_gpu[usize::from(is_f16)], &self.config);
        if resident.get().is_none() {
            _ = resident.set(super::resident::Resident::new(
                adapter,
                &self.weights,
                config,
                is_f16,
            )?);
        }
        Ok(resident.wait())
    }

    /// Lays out the weights of the lowest layers for the CPU, unless that has been done.
    pub(crate) fn pack(&self, layers: usize, precision: Precision) -> Result<()> {
        let places = self.on_cpu[precision as usize][..layers].par_iter().enumerate();
        places.filter(|(_, place)| place.get().is_none()).try_for_each(|(index, place)| {
            let dense = |part: crate::layers::transformer::Affine| {
                Dense::new(&part.weights, &part.bias.values, precision)
            };
            _ = place.set(self.layer(index)?.map_parts(dense, |norm| norm));
            Ok(())
        })
    }

    /// The states of all tokens after the lowest `layers`, which have been packed, and the marks'
    /// attention in those.
    pub(crate) fn below(
        &self,
        inputs: &[&Input],
        layers: usize,
        precision: Precision,
    ) -> Result<Group> {
        let config = &self.config;
        let (mut states, mut spans) = (Matrix::zeros(0, self.width()), Vec::new());
        for input in inputs {
            let rows = states.rows()..states.rows() + input.tokens.len();
            states.values.resize(rows.end * self.width(), 0.0);
            for (index, ids) in input.embedding_ids(config).into_iter().enumerate() {
                let table = self.weights.embeddings(index, &ids, config)?;
                let own = table.gather(ids.iter().map(|&id| id as usize));
                simd::add_scaled(&mut states.values[rows.start * own.columns..], &own.values, 1.0);
            }
            spans.push(Span { rows, marks: input.marks.clone(), attention: Vec::new() });
        }
        let norm = self.weights.affine("embeddings.LayerNorm", 1, self.width())?;
        cpu::normalise(&mut states, &norm, config, None);
        for layer in &self.on_cpu[precision as usize][..layers] {
            states = layer.wait().apply(&states, &mut spans, false, config, None);
        }
        Ok(Group { states, spans })
    }

    fn on_host(&self, inputs: &[&Input], options: EncodeOptions) -> Result<Vec<States>> {
        let Group { mut states, mut spans } = self.below(inputs, 0, options.precision)?;
        let mut all = vec![States::default(); inputs.len()];
        for (index, layer) in self.on_cpu[options.precision as usize].iter().enumerate() {
            for (own, span) in
                all.iter_mut().zip(&spans).filter(|_| options.whole_after == Some(index))
            {
                own.whole = Matrix::gather(&states, span.rows.clone()).values;
            }
            // Nothing reads the last states of the tokens that are not marked.
            let is_last = index + 1 == self.layers();
            states = layer.wait().apply(&states, &mut spans, is_last, &self.config, None);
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

//! Running a network's members over examples in batches, and averaging their answers.

use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use pronomix_task::Posteriors;
use rayon::prelude::*;

use super::Network;
use crate::device::{Graph, PackedCache, Store};
use crate::features::Dataset;
use crate::{Device, Event, Focus, Observer, Prediction, Result};

/// A batch holds this many examples, or fewer if they are long.
const BATCH_EXAMPLES: usize = 64;
const BATCH_PLACES: usize = 4096;

/// One member's weights on the device.
type Weights<'a> = (&'a Store<'a>, &'a PackedCache);

/// A network and the examples to predict.
pub(crate) struct Inference<'a> {
    network: &'a dyn Network,
    examples: &'a Dataset,
    classes: usize,
    /// The examples of each batch, the longest first.
    pub batches: Vec<Vec<usize>>,
}

impl<'a> Inference<'a> {
    pub fn new(network: &'a dyn Network, examples: &'a Dataset, classes: usize) -> Self {
        let mut order: Vec<_> = examples.keys().map(|(_, length)| length).enumerate().collect();
        order.sort_by_key(|&(_, length)| std::cmp::Reverse(length));
        let mut rest = &order[..];
        let batches = std::iter::from_fn(|| {
            let size = (BATCH_PLACES / rest.first()?.1.max(1)).clamp(1, BATCH_EXAMPLES);
            Some(rest.split_off(..size.min(rest.len()))?.iter().map(|&(index, _)| index).collect())
        });
        Self { network, examples, classes, batches: batches.collect() }
    }

    /// For each batch, its probabilities and any weights of its places. A GPU is waited for once.
    pub fn run(
        &self,
        (weights, packed): Weights<'_>,
        batches: &[Vec<usize>],
        device: &Device,
    ) -> Result<Vec<Vec<f32>>> {
        let forward = |indices: &Vec<usize>| -> Vec<Tensor<2>> {
            let examples: Vec<_> = indices.iter().map(|&index| self.examples.get(index)).collect();
            let mut batch = device.batch(false);
            let forward = self.network.collate(&examples, &mut batch, None);
            let mut graph = Graph::new(weights, &batch, false);
            graph.packed = Some(packed);
            let output = forward(&mut graph);
            [softmax(output.logits, 1)].into_iter().chain(output.focus).collect()
        };
        device.read(match device.is_cpu() {
            true => batches.par_iter().with_max_len(1).flat_map_iter(forward).collect(),
            false => batches.iter().flat_map(forward).collect(),
        })
    }

    /// All the batches. A slow network on the CPU tells `observe` how far it is.
    fn run_all(
        &self,
        weights: Weights<'_>,
        device: &Device,
        observe: &mut Observer<'_>,
    ) -> Result<Vec<Vec<f32>>> {
        if !(self.network.is_slow() && device.is_cpu()) {
            return self.run(weights, &self.batches, device);
        }
        let (mut answers, mut done, total) = (Vec::new(), 0, self.examples.keys().len());
        for batches in self.batches.chunks(rayon::current_num_threads()) {
            observe(Event::Working { task: "predicting", done, total });
            answers.extend(self.run(weights, batches, device)?);
            done += batches.iter().map(Vec::len).sum::<usize>();
        }
        observe(Event::Working { task: "predicting", done, total });
        Ok(answers)
    }

    /// The mean of what each member answers.
    pub fn predict(
        &self,
        members: &[Weights<'_>],
        device: &Device,
        observe: &mut Observer<'_>,
    ) -> Result<Prediction> {
        let answers = members.iter().map(|&member| self.run_all(member, device, observe));
        let answers: Vec<_> = answers.collect::<Result<_>>()?;
        let mut rows = vec![(0, 0); self.examples.keys().len()];
        for (batch, indices) in self.batches.iter().enumerate() {
            indices.iter().enumerate().for_each(|(row, &index)| rows[index] = (batch, row));
        }
        let mut prediction =
            Prediction { posteriors: Posteriors::new(self.classes), focus: Vec::new() };
        for (example, (batch, row)) in self.examples.iter().zip(rows) {
            let values = |output: usize, at: usize| {
                answers.iter().map(move |member| {
                    let values = &member[batch * member.len() / self.batches.len() + output];
                    values[row * values.len() / self.batches[batch].len() + at]
                })
            };
            let sums: Vec<f64> =
                (0..self.classes).map(|class| values(0, class).map(f64::from).sum()).collect();
            prediction.posteriors.push(example.id, &sums);
            let focus = |(at, place)| Focus {
                place,
                weight: values(1, at).sum::<f32>() / answers.len() as f32,
            };
            prediction.focus.push(example.places.into_iter().enumerate().map(focus).collect());
        }
        Ok(prediction)
    }
}

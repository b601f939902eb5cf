//! Running a model's members over examples in batches, and averaging their answers.

use burn::tensor::activation::softmax;
use pronomix_task::Posteriors;
use rayon::prelude::*;

use super::Model;
use crate::features::Example;
use crate::graph::{self, Graph};
use crate::parameters::Parameters;
use crate::{Focus, Prediction, Processor, Result};

/// A batch for prediction holds this many examples, or fewer if they are long.
const BATCH_EXAMPLES: usize = 64;
const BATCH_PLACES: usize = 4096;

/// One member's class probabilities and weights for one example.
type Answer = (Vec<f32>, Vec<f32>);

impl Model {
    pub(crate) fn predict_with(
        &self,
        members: &[Parameters],
        examples: &[Example],
        processor: &Processor,
    ) -> Result<Prediction> {
        let answers: Vec<_> = members
            .iter()
            .map(|member| self.answer_all(member, examples, processor))
            .collect::<Result<_>>()?;
        let classes = self.pair().class_count();
        let mut prediction = Prediction { posteriors: Posteriors::new(classes), focus: Vec::new() };
        for (index, example) in examples.iter().enumerate() {
            let answers = || answers.iter().map(|member| &member[index]);
            let sums: Vec<f64> = (0..classes)
                .map(|class| answers().map(|answer| f64::from(answer.0[class])).sum())
                .collect();
            prediction.posteriors.push(example.id, &sums);
            let weight = |at: usize| {
                answers().map(|answer| answer.1[at]).sum::<f32>() / members.len() as f32
            };
            let focus = example
                .places
                .iter()
                .enumerate()
                .map(|(at, &place)| Focus { place, weight: weight(at) });
            prediction.focus.push(focus.collect());
        }
        Ok(prediction)
    }

    fn answer_all(
        &self,
        parameters: &Parameters,
        examples: &[Example],
        processor: &Processor,
    ) -> Result<Vec<Answer>> {
        let mut order: Vec<_> = (0..examples.len()).collect();
        order.sort_by_key(|&index| std::cmp::Reverse(examples[index].length));
        let mut rest = &order[..];
        let batches: Vec<_> = std::iter::from_fn(|| {
            let size =
                (BATCH_PLACES / examples[*rest.first()?].length.max(1)).clamp(1, BATCH_EXAMPLES);
            rest.split_off(..size.min(rest.len()))
        })
        .collect();
        let answer = |batch: &&[usize]| {
            self.answer(
                parameters,
                &batch.iter().map(|&index| &examples[index]).collect::<Vec<_>>(),
                processor,
            )
        };
        let answers: Vec<_> = match processor.is_cpu() {
            true => batches.par_iter().with_max_len(1).map(answer).collect::<Result<_>>()?,
            false => batches.iter().map(answer).collect::<Result<_>>()?,
        };
        let mut answers: Vec<_> = order.iter().zip(answers.into_iter().flatten()).collect();
        answers.sort_unstable_by_key(|(index, _)| **index);
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }

    fn answer(
        &self,
        parameters: &Parameters,
        batch: &[&Example],
        processor: &Processor,
    ) -> Result<Vec<Answer>> {
        let output =
            self.network.forward(&mut Graph::new(parameters, processor, false), batch, None);
        let probabilities = graph::values(softmax(output.logits, 1))?;
        let focus = output.focus.map(graph::values).transpose()?.unwrap_or_default();
        let row = |values: &[f32], index: usize| {
            values[index * values.len() / batch.len()..][..values.len() / batch.len()].to_vec()
        };
        Ok((0..batch.len()).map(|index| (row(&probabilities, index), row(&focus, index))).collect())
    }
}

//! A trained network: predicting with it, saving it and loading it.

use std::path::Path;

use burn::tensor::activation::softmax;
use pronomix_task::output::Draft;
use pronomix_task::{Fault, Pair, Posteriors, TaskFile};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::archive::{self, Archive};
use crate::features::{self, Example, Lexicon, Place};
use crate::graph::{self, Graph};
use crate::networks::{Architecture, Network};
use crate::parameters::{Parameters, Shapes};
use crate::train::{Draw, Training, generator};
use crate::{Processor, Result};

const FORMAT: u32 = 1;
/// A batch for prediction holds this many examples, or fewer if they are long.
const BATCH_EXAMPLES: usize = 64;
const BATCH_PLACES: usize = 4096;

/// Everything about a model but its weights.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    format: u32,
    pub pair: Pair,
    pub architecture: Architecture,
    pub training: Training,
    pub lexicons: Vec<Lexicon>,
}

/// The weight that a network gave one source word.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Focus {
    /// The word: an antecedent candidate's head, or any word under attention.
    pub place: Place,
    /// From 0 to 1.
    pub weight: f32,
}

/// What a model makes of a file.
pub struct Prediction {
    /// The class probabilities of each gap.
    pub posteriors: Posteriors,
    /// For each gap, its antecedent or attention weights; empty if the network has neither.
    pub focus: Vec<Vec<Focus>>,
}

/// One or more networks that differ only in their seed. Their probabilities are averaged.
pub struct Model {
    pub(crate) description: Description,
    pub(crate) shapes: Shapes,
    pub(crate) network: Box<dyn Network>,
    pub(crate) members: Vec<Parameters>,
}

/// One member's class probabilities and weights for one example.
type Answer = (Vec<f32>, Vec<f32>);

impl Model {
    /// A model without members.
    pub(crate) fn new(
        pair: &Pair,
        architecture: &Architecture,
        training: &Training,
        lexicons: Vec<Lexicon>,
    ) -> Self {
        let mut shapes = Shapes::default();
        let sizes: Vec<_> = lexicons.iter().map(Lexicon::size).collect();
        let network = architecture.design().build(pair, &sizes, &mut shapes);
        let (pair, architecture, training) = (pair.clone(), architecture.clone(), training.clone());
        Self {
            description: Description { format: FORMAT, pair, architecture, training, lexicons },
            shapes,
            network,
            members: Vec::new(),
        }
    }

    /// A network with its first random weights and the lexicons of some training files, and the
    /// examples of those files.
    pub fn untrained(
        pair: &Pair,
        architecture: &Architecture,
        training: &Training,
        files: &[TaskFile],
    ) -> Result<(Self, Vec<Example>)> {
        architecture.check()?;
        let (lexicons, examples) = features::learn(architecture.design(), pair, files)?;
        let mut model = Self::new(pair, architecture, training, lexicons);
        model.members.push(model.first_weights(training.seed));
        Ok((model, examples))
    }

    pub(crate) fn first_weights(&self, seed: u64) -> Parameters {
        self.shapes.initialise(&mut generator(seed, Draw::Weights))
    }

    /// The language pair that it was trained for.
    pub fn pair(&self) -> &Pair {
        &self.description.pair
    }

    /// The network and its sizes.
    pub fn architecture(&self) -> &Architecture {
        &self.description.architecture
    }

    /// How it was trained.
    pub fn training(&self) -> &Training {
        &self.description.training
    }

    /// The symbols that it knows.
    pub fn lexicons(&self) -> &[Lexicon] {
        &self.description.lexicons
    }

    /// The gaps of some files, as this model reads them.
    pub fn examples(&self, files: &[TaskFile]) -> Result<Vec<Example>> {
        features::extract(self.architecture().design(), self.pair(), self.lexicons(), files)
    }

    /// Predicts every gap of a file. No gap's answer depends on its gold class or on its batch.
    pub fn predict(&self, file: &TaskFile, processor: &Processor) -> Result<Prediction> {
        self.predict_with(&self.members, &self.examples(std::slice::from_ref(file))?, processor)
    }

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

    /// Writes the model, with its settings and lexicons, as one safetensors file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let (draft, _) = Draft::create(path).map_err(pronomix_task::Error::writing(path))?;
        archive::write(
            draft.path(),
            &self.description,
            &self.shapes,
            &self.members.iter().collect::<Vec<_>>(),
        )?;
        Ok(draft.commit().map_err(pronomix_task::Error::writing(path))?)
    }

    /// Reads what [`Model::save`] wrote, on whatever device.
    pub fn load(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let archive = Archive::open(path)?;
        let Versioned { format } = archive.description()?;
        if format != FORMAT {
            let cause =
                format!("the network has format {format}, and this pronomix reads format {FORMAT}");
            return Err(Fault::new(cause, "upgrade pronomix").in_file(path).into());
        }
        let Description { pair, architecture, training, lexicons, .. } = archive.description()?;
        if architecture.check().is_err() || lexicons.len() != architecture.design().lexicons().len()
        {
            return Err(archive::damaged(path));
        }
        let mut model = Self::new(&pair, &architecture, &training, lexicons);
        model.members = archive.sets(&model.shapes)?;
        Ok(model)
    }
}

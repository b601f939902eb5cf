//! What every network provides.

use std::fmt::Debug;
use std::sync::{Arc, OnceLock};

use burn::tensor::Tensor;
use dyn_clone::DynClone;
use pronomix_task::{Editable, Pair, TaskFile};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use crate::device::{Batch, Graph, Id, Parameters, Shapes};
use crate::features::{Dataset, Example, Extractor, Lexicon, Resources};
use crate::hyperparameters::Training;
use crate::pretrained::{Identity, MaskedLm, Pretrained};
use crate::simd::Matrix;
use crate::{Device, Error, Observer, Result};

/// How a network is presented to users.
#[derive(Clone, Copy)]
pub struct About {
    /// Its name in commands, recipes and saved models.
    pub name: &'static str,
    /// One line of help.
    pub summary: &'static str,
    /// Some flags of `train` that show what it can do.
    pub example: &'static str,
}

impl About {
    pub(super) fn new(name: &'static str, summary: &'static str) -> Self {
        let example = "--train news.en-fr.data.gz --dev dev.en-fr.data.gz --balance loss --seeds 3";
        Self { name, summary, example }
    }
}

/// A network's settings, before it has seen any data.
pub(crate) trait NetworkKind: Reader + Editable + DynClone + Debug + Send + Sync {
    fn about(&self) -> About;

    /// Refuses impossible sizes.
    fn check(&self) -> Result<()>;

    /// How its authors trained it, as far as they say.
    fn default_training(&self) -> Training;

    /// Whether a step has a gradient for every weight, rather than for the rows of tables in use.
    fn is_dense(&self) -> bool {
        false
    }

    /// If the setting `name` has no effect with its other settings, the condition under which it
    /// has none.
    fn ignores(&self, _name: &str) -> Option<&'static str> {
        None
    }

    /// The name or the folder of its pretrained encoder, if it has one.
    fn encoder(&self) -> Option<&str> {
        None
    }

    /// Adds its matrices to `shapes`.
    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network>;
}

dyn_clone::clone_trait_object!(NetworkKind);

/// What a model keeps to turn text into examples.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    pub lexicons: Vec<Lexicon>,
    #[serde(flatten)]
    pub resources: Resources,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoder: Option<Identity>,
    /// Whether its tuned layers are a copy beside the frozen ones, as format 1 trained them.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub tunes_copy: bool,
    /// The encoder, once it has been needed.
    #[serde(skip)]
    pub loaded: Arc<OnceLock<Pretrained>>,
    /// Its masked-word head for the pronouns, and for the words that show a gender.
    #[serde(skip)]
    pub masked_lms: Arc<OnceLock<[Option<MaskedLm>; 2]>>,
}

impl Inputs {
    /// Where a trained model's encoder is loaded from: `PRONOMIX_ENCODER`, or else the `name` and
    /// the revision that it had in training.
    pub fn encoder_place(&self, name: &str) -> (String, Option<&str>) {
        let moved = std::env::var("PRONOMIX_ENCODER").ok();
        match moved.filter(|moved| !moved.is_empty() && moved != name) {
            Some(moved) => (moved, None),
            None => {
                (name.to_owned(), self.encoder.as_ref().and_then(|own| own.revision.as_deref()))
            }
        }
    }

    /// Loads the encoder from a place, and refuses one that has other contents than in training.
    pub fn load_encoder(
        &self,
        name: &str,
        revision: Option<&str>,
        observe: &mut Observer<'_>,
    ) -> Result<()> {
        let encoder = Pretrained::load_revision(name, revision, observe)?;
        if !self.encoder.as_ref().is_some_and(|own| own.matches(&encoder.identity())) {
            return Err(Error::no_encoder(
                name,
                "its files are not those that this model was trained on",
            ));
        }
        _ = self.loaded.set(encoder);
        Ok(())
    }
}

/// Some files to make examples of.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub pair: &'a Pair,
    pub files: &'a [TaskFile],
    pub is_training: bool,
    pub device: &'a Device,
}

/// How a network's examples are made. Any [`Extractor`] is one.
pub(crate) trait Reader {
    /// Whether it reads earlier sentences, and so needs to know where documents start.
    fn uses_documents(&self) -> bool;

    /// Chooses the inputs for some training files, and reads those files.
    fn fit(&mut self, source: Source<'_>, observe: &mut Observer<'_>) -> Result<(Inputs, Dataset)>;

    /// Whether some saved inputs can have come from [`Reader::fit`].
    fn accepts(&self, inputs: &Inputs) -> bool;

    fn read(
        &self,
        inputs: &Inputs,
        source: Source<'_>,
        observe: &mut Observer<'_>,
    ) -> Result<Dataset>;
}

impl<E: Extractor> Reader for E {
    fn uses_documents(&self) -> bool {
        self.earlier_sentences() > 0
    }

    fn fit(&mut self, source: Source<'_>, _: &mut Observer<'_>) -> Result<(Inputs, Dataset)> {
        let resources = self.resources(source.pair, source.files)?;
        let (lexicons, dataset) = self.learn(source.pair, source.files, &resources)?;
        Ok((Inputs { lexicons, resources, ..Inputs::default() }, dataset))
    }

    fn accepts(&self, Inputs { lexicons, encoder, .. }: &Inputs) -> bool {
        let limits = self.lexicons();
        encoder.is_none()
            && lexicons.len() == limits.len()
            && lexicons.iter().zip(limits).all(|(lexicon, limits)| lexicon.fits(limits))
    }

    fn read(&self, inputs: &Inputs, source: Source<'_>, _: &mut Observer<'_>) -> Result<Dataset> {
        let mut dataset = Dataset::default();
        let number = &mut |lexicon: usize, symbol: &str| inputs.lexicons[lexicon].id(symbol);
        self.extract(source.pair, source.files, &inputs.resources, number, &mut |example| {
            dataset.push(example)
        })?;
        Ok(dataset)
    }
}

/// What a network makes of a batch.
pub(crate) struct NetworkOutput {
    /// `[batch, classes]`
    pub logits: Tensor<2>,
    /// The weight of each of an example's places, padded.
    pub focus: Option<Tensor<2>>,
}

/// The first weights that are not random.
pub(crate) type InitialWeights = Vec<(Id, Matrix)>;

/// The part of a forward pass that runs on the device.
pub(crate) type Forward<'a> = Box<dyn FnOnce(&mut Graph<'_>) -> NetworkOutput + Send + 'a>;

/// A network's layers, which name its matrices but do not hold them.
pub(crate) trait Network: Send + Sync {
    /// Puts what the device needs of some examples into `batch`, and returns the forward pass
    /// over that. `noise` is given in training only.
    fn collate(
        &self,
        examples: &[Example],
        batch: &mut Batch,
        noise: Option<&mut ChaCha8Rng>,
    ) -> Forward<'_>;

    fn initial_weights(&self, _: &Dataset) -> Result<InitialWeights> {
        Ok(Vec::new())
    }

    /// The weights above some pretrained ones, which may learn at a rate of their own.
    fn head(&self) -> Vec<Id> {
        Vec::new()
    }

    /// Whether predicting a file takes minutes on a CPU.
    fn is_slow(&self) -> bool {
        false
    }

    /// Copies out what is saved with the weights, is never trained, and is needed for collating.
    fn load_buffers(&mut self, _: &Parameters) {}
}

/// One input of every example.
pub(super) fn column(examples: &[Example], input: usize) -> Vec<&[u32]> {
    examples.iter().map(|example| example.input(input)).collect()
}

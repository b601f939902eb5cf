//! A trained model, and its predictions.

use std::path::PathBuf;

use pronomix_task::{Pair, Posteriors, TaskFile};
use serde::{Deserialize, Serialize};

use super::NetworkConfig;
use crate::device::{Parameters, Shapes, TrainedWeights};
use crate::features::{Dataset, Lexicon};
use crate::networks::inference::Inference;
use crate::networks::{Inputs, Network, Source};
use crate::pretrained::local_files;
use crate::{Device, Observer, Prediction, Result};

/// The format in which models are saved.
pub(super) const FORMAT: u32 = 3;

/// Everything about a model but its weights.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Description {
    pub format: u32,
    pub pair: Pair,
    #[serde(rename = "network")]
    pub config: NetworkConfig,
    #[serde(flatten)]
    pub inputs: Inputs,
}

/// One or more networks that differ only in their seed. Their probabilities are averaged.
///
/// It keeps its encoder and its packed weights from one prediction to the next, and threads can
/// share it.
pub struct Model {
    pub(super) description: Description,
    pub(super) shapes: Shapes,
    pub(super) network: Box<dyn Network>,
    pub(super) members: Vec<TrainedWeights>,
    /// The fingerprint of the dev examples and what a slow network made of them as it was trained.
    pub(super) on_dev: Option<(u64, Posteriors)>,
}

impl Model {
    /// A model without members.
    pub(super) fn new(description: Description) -> Self {
        let (Description { pair, config, inputs, .. }, mut shapes) =
            (&description, Shapes::default());
        let network = config.kind.build(pair, inputs, &mut shapes);
        Self { description, shapes, network, members: Vec::new(), on_dev: None }
    }

    pub(super) fn with_members(mut self, members: Vec<Parameters>) -> Self {
        self.network.load_buffers(&members[0]);
        Self {
            members: members.into_iter().map(TrainedWeights::new).collect(),
            on_dev: None,
            ..self
        }
    }

    /// Loads the pretrained encoder now, if the model has one, rather than at the first prediction.
    ///
    /// It fails if the contents are not those that the model was trained with. A `name` that is on
    /// this machine is checked in place of the stored one: through a relative path, a link or the
    /// Hub's cache, the same setting may now lead to other files.
    pub fn load_encoder(&self, name: Option<&str>, observe: &mut Observer<'_>) -> Result<()> {
        match name.filter(|name| !local_files(name, None).is_empty()) {
            Some(name) => self.description.inputs.load_encoder(name, None, observe),
            None => self.read(&[], false, &Device::cpu(), observe).map(drop),
        }
    }

    /// The files on this machine that it loads its encoder from.
    pub fn encoder_files(&self) -> Vec<PathBuf> {
        let place =
            self.config().kind.encoder().map(|name| self.description.inputs.encoder_place(name));
        place.map(|(name, revision)| local_files(&name, revision)).unwrap_or_default()
    }

    /// The language pair that it was trained for.
    pub fn pair(&self) -> &Pair {
        &self.description.pair
    }

    /// The network, its sizes and how it was trained.
    pub fn config(&self) -> &NetworkConfig {
        &self.description.config
    }

    /// The symbols that it knows.
    pub fn lexicons(&self) -> &[Lexicon] {
        &self.description.inputs.lexicons
    }

    /// The gaps of some files as this model reads them: all, or those that it would learn from.
    pub fn read(
        &self,
        files: &[TaskFile],
        is_training: bool,
        device: &Device,
        observe: &mut Observer<'_>,
    ) -> Result<Dataset> {
        let Description { pair, config, inputs, .. } = &self.description;
        config.kind.read(inputs, Source { pair, files, is_training, device }, observe)
    }

    /// Predicts every gap of a file. No gap's answer depends on its gold class or on its batch.
    pub fn predict(
        &self,
        file: &TaskFile,
        device: &Device,
        observe: &mut Observer<'_>,
    ) -> Result<Prediction> {
        let examples = self.read(std::slice::from_ref(file), false, device, observe)?;
        let known = self.on_dev.as_ref().filter(|(dev, _)| *dev == examples.fingerprint());
        if let Some((_, posteriors)) = known {
            return Ok(posteriors.clone().into());
        }
        let inference = &Inference::new(&*self.network, &examples, self.pair().class_count());
        let trial = |device: Device| {
            move |times| {
                let (weights, packed) = self.members[0].on(&device);
                let batch = &inference.batches[inference.batches.len() / 2];
                inference
                    .run((&weights, packed), &vec![batch.clone(); times as usize], &device)
                    .map(drop)
            }
        };
        let batches = inference.batches.len() * self.members.len();
        let device = device.choose("prediction", batches, trial, observe)?;
        device.run(|device| {
            let members: Vec<_> = self.members.iter().map(|member| member.on(device)).collect();
            let members: Vec<_> =
                members.iter().map(|(weights, packed)| (weights, *packed)).collect();
            inference.predict(&members, device, observe)
        })
    }
}

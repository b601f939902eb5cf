//! A trained network: making it, and reading files for it.

mod answer;
mod file;

use std::sync::{Arc, OnceLock};

use pronomix_task::{Pair, TaskFile};
use serde::{Deserialize, Serialize};

use crate::encoder::reader::Reader;
use crate::encoder::{Identity, Pretrained};
use crate::features::{self, Example, Lexicon};
use crate::networks::{Architecture, Encoder, Network, Reads};
use crate::parameters::{Id, Matrix, Parameters, Shapes};
use crate::train::{Draw, Training, generator};
use crate::{Error, Observer, Prediction, Processor, Result};
use file::FORMAT;

/// Everything about a model but its weights.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Description {
    format: u32,
    pub pair: Pair,
    pub architecture: Architecture,
    pub training: Training,
    pub lexicons: Vec<Lexicon>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoder: Option<Identity>,
}

/// Which gaps of some files are read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gaps {
    All,
    /// As many as the network's budget allows.
    ToLearnFrom,
}

/// One or more networks that differ only in their seed. Their probabilities are averaged.
pub struct Model {
    pub(crate) description: Description,
    pub(crate) shapes: Shapes,
    pub(crate) network: Box<dyn Network>,
    pub(crate) members: Vec<Parameters>,
    /// The first weights that are not random.
    given: Vec<(Id, Matrix)>,
    /// Loaded when it is first needed.
    pretrained: Arc<OnceLock<Pretrained>>,
}

impl Model {
    /// A model without members; `None` if the parts of the description do not fit each other.
    fn new(description: Description) -> Option<Self> {
        let Description { pair, architecture, lexicons, encoder, .. } = &description;
        let mut shapes = Shapes::default();
        let network = match (architecture.reads(), encoder) {
            (Reads::Symbols(design), None)
                if lexicons.len() == design.lexicons().len()
                    && lexicons
                        .iter()
                        .zip(design.lexicons())
                        .all(|(own, limits)| own.fits(limits)) =>
            {
                let sizes: Vec<_> = lexicons.iter().map(Lexicon::size).collect();
                design.build(pair, &sizes, &mut shapes)
            }
            (Reads::States(settings), Some(Identity { config, .. }))
                if config.is_supported() && settings.check_fits(config).is_ok() =>
            {
                Box::new(settings.build(pair, config, &mut shapes))
            }
            _ => return None,
        };
        let (members, given, pretrained) = Default::default();
        Some(Self { description, shapes, network, members, given, pretrained })
    }

    /// A model without members that is made to fit some training files, and their examples.
    pub(crate) fn fresh(
        pair: &Pair,
        architecture: &Architecture,
        training: &Training,
        files: &[TaskFile],
        processor: &Processor,
        observe: &mut Observer<'_>,
    ) -> Result<(Self, Vec<Example>)> {
        architecture.check()?;
        let new = |architecture, lexicons, encoder| {
            let (pair, training) = (pair.clone(), training.clone());
            Self::new(Description {
                format: FORMAT,
                pair,
                architecture,
                training,
                lexicons,
                encoder,
            })
            .expect("the parts were made for each other")
        };
        match architecture.reads() {
            Reads::Symbols(design) => {
                let (lexicons, examples) = features::learn(design, pair, files)?;
                Ok((new(architecture.clone(), lexicons, None), examples))
            }
            Reads::States(settings) => {
                let pretrained = Pretrained::load(&settings.encoder, observe)?;
                settings.check_fits(&pretrained.identity.config)?;
                let mut model = new(
                    Architecture::Encoder(settings.anchored()),
                    Vec::new(),
                    Some(pretrained.identity.clone()),
                );
                model.pretrained = Arc::new(pretrained.into());
                let examples = model.read(files, Gaps::ToLearnFrom, processor, observe)?;
                model.given = settings.given_weights(
                    pair,
                    model.pretrained(settings, observe)?,
                    &examples,
                )?;
                Ok((model, examples))
            }
        }
    }

    /// The same network without members, to be trained further.
    pub(crate) fn continued(&self, training: &Training) -> Self {
        let model =
            Self::new(Description { training: training.clone(), ..self.description.clone() });
        Self { pretrained: self.pretrained.clone(), ..model.expect("the parts fitted before") }
    }

    /// A network with its first weights and the lexicons of some training files, and the
    /// examples of those files.
    pub fn untrained(
        pair: &Pair,
        architecture: &Architecture,
        training: &Training,
        files: &[TaskFile],
    ) -> Result<(Self, Vec<Example>)> {
        let (mut model, examples) =
            Self::fresh(pair, architecture, training, files, &Processor::cpu(), &mut |_| {})?;
        model.members.push(model.first_weights(training.seed));
        Ok((model, examples))
    }

    pub(crate) fn first_weights(&self, seed: u64) -> Parameters {
        let mut weights = self.shapes.initialise(&mut generator(seed, Draw::Weights));
        self.given.iter().for_each(|(id, matrix)| weights.0[id.0].clone_from(matrix));
        weights
    }

    /// The encoder that the head was trained on, from where it was or from `PRONOMIX_ENCODER`.
    fn pretrained(&self, settings: &Encoder, observe: &mut Observer<'_>) -> Result<&Pretrained> {
        if let Some(pretrained) = self.pretrained.get() {
            return Ok(pretrained);
        }
        let given = std::env::var("PRONOMIX_ENCODER").ok().filter(|name| !name.is_empty());
        let name = given.unwrap_or_else(|| settings.encoder.clone());
        let pretrained = Pretrained::load(&name, observe)?;
        if Some(&pretrained.identity) != self.description.encoder.as_ref() {
            let cause = "its files are not those that this model was trained on".to_owned();
            return Err(Error::NoEncoder { name, cause });
        }
        Ok(self.pretrained.get_or_init(|| pretrained))
    }

    /// Loads the pretrained encoder now, if the model has one, rather than at the first prediction.
    pub fn load_encoder(&self, observe: &mut Observer<'_>) -> Result<()> {
        match self.architecture().reads() {
            Reads::Symbols(_) => Ok(()),
            Reads::States(settings) => self.pretrained(settings, observe).map(drop),
        }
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

    /// The gaps of some files, as this model reads them on the CPU.
    pub fn examples(&self, files: &[TaskFile]) -> Result<Vec<Example>> {
        self.read(files, Gaps::All, &Processor::cpu(), &mut |_| {})
    }

    pub(crate) fn read(
        &self,
        files: &[TaskFile],
        gaps: Gaps,
        processor: &Processor,
        observe: &mut Observer<'_>,
    ) -> Result<Vec<Example>> {
        match self.architecture().reads() {
            Reads::Symbols(design) => {
                features::extract(design, self.pair(), self.lexicons(), files)
            }
            Reads::States(settings) => {
                let (encoder, pair) = (self.pretrained(settings, observe)?, self.pair());
                let budget =
                    Some(settings.gaps).filter(|&budget| budget > 0 && gaps == Gaps::ToLearnFrom);
                Reader { settings, encoder, pair, processor }.read(files, budget, observe)
            }
        }
    }

    /// Predicts every gap of a file. No gap's answer depends on its gold class or on its batch.
    pub fn predict(&self, file: &TaskFile, processor: &Processor) -> Result<Prediction> {
        self.predict_observed(file, processor, &mut |_| {})
    }

    /// Like [`Model::predict`], and tells `observe` what an encoder downloads and encodes.
    pub fn predict_observed(
        &self,
        file: &TaskFile,
        processor: &Processor,
        observe: &mut Observer<'_>,
    ) -> Result<Prediction> {
        let examples = self.read(std::slice::from_ref(file), Gaps::All, processor, observe)?;
        self.predict_with(&self.members, &examples, processor)
    }
}

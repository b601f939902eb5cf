//! The closed list of networks, and the calls that took it.

use std::sync::Mutex;

use pronomix_task::{Pair, TaskFile};
use serde::{Deserialize, Serialize};

use crate::features::Example;
use crate::hyperparameters::Training;
use crate::model::Trained;
use crate::networks::{
    Anaphora, AnaphoraKind, Attention, Encoder, EncoderKind, Linear, NetworkKind, Recurrent,
};
use crate::train::{Checkpoints, Collator, Plan, Schedule, Trainer};
use crate::{Device, Model, NetworkConfig, Observer, Result, TrainingJob};

/// The earlier name of [`crate::pretrained`].
pub mod encoder {
    pub use crate::pretrained::{EncodeOptions as Wanted, Input, Pretrained, States};
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Architecture {
    Anaphora(Anaphora),
    Attention(Attention),
    Recurrent(Recurrent),
    Linear(Linear),
    Encoder(Encoder),
}

impl Architecture {
    fn kind(&self) -> Box<dyn NetworkKind> {
        match self.clone() {
            Self::Anaphora(settings) => Box::new(AnaphoraKind::from(settings)),
            Self::Attention(settings) => Box::new(settings),
            Self::Recurrent(settings) => Box::new(settings),
            Self::Linear(settings) => Box::new(settings),
            Self::Encoder(settings) => Box::new(EncoderKind::format_1(settings)),
        }
    }

    pub fn default_training(&self) -> Training {
        self.kind().default_training()
    }

    pub fn check(&self) -> Result<()> {
        self.kind().check()
    }

    pub fn uses_documents(&self) -> bool {
        self.kind().uses_documents()
    }

    pub fn to_config(&self, training: &Training) -> NetworkConfig {
        NetworkConfig::new(self.kind(), training.clone())
    }

    /// `None` for a later kind of network.
    pub fn of(config: &NetworkConfig) -> Option<Self> {
        serde_json::to_value(&config.kind).and_then(serde_json::from_value).ok()
    }
}

#[derive(Clone, Copy)]
pub enum Start<'a> {
    Fresh(&'a Architecture),
    From(&'a Model),
}

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub pair: &'a Pair,
    pub start: Start<'a>,
    pub training: &'a Training,
    pub train: &'a [TaskFile],
    pub dev: Option<&'a TaskFile>,
    pub checkpoints: Option<&'a Checkpoints>,
    pub processor: &'a Device,
}

/// See [`TrainingJob::run`].
pub fn run(job: Job<'_>, observe: &mut Observer<'_>) -> Result<Trained> {
    let Job { pair, start, training, train, dev, checkpoints, processor: device } = job;
    let (kind, init) = match start {
        Start::Fresh(architecture) => (architecture.kind(), None),
        Start::From(base) => (base.config().kind.clone(), Some(base)),
    };
    let config = &NetworkConfig::new(kind, training.clone());
    TrainingJob { dev, init, checkpoints, ..TrainingJob::new(config, pair, train, device) }
        .run(observe)
}

impl Model {
    #[doc(hidden)]
    pub fn untrained(
        pair: &Pair,
        architecture: &Architecture,
        training: &Training,
        files: &[TaskFile],
    ) -> Result<(Self, Vec<Example>)> {
        let (config, cpu) = (architecture.to_config(training), Device::cpu());
        let (model, examples) =
            TrainingJob::new(&config, pair, files, &cpu).untrained(&mut |_| {})?;
        Ok((model, examples.iter().collect()))
    }

    /// A model no longer holds this enum, so one copy of each that is asked for is kept for good.
    #[doc(hidden)]
    pub fn architecture(&self) -> &Architecture {
        static KEPT: Mutex<Vec<&Architecture>> = Mutex::new(Vec::new());
        let own = Architecture::of(self.config()).expect("a later network has only `config`");
        let mut kept = KEPT.lock().expect("nothing panics under this lock");
        let found = kept.iter().copied().find(|other| **other == own);
        found.unwrap_or_else(|| *kept.push_mut(Box::leak(Box::new(own))))
    }

    #[doc(hidden)]
    pub fn training(&self) -> &Training {
        &self.config().training
    }

    #[doc(hidden)]
    pub fn examples(&self, files: &[TaskFile]) -> Result<Vec<Example>> {
        Ok(self.read(files, false, &Device::cpu(), &mut |_| {})?.iter().collect())
    }
}

impl<'a> Schedule<'a> {
    /// See [`Schedule::over`].
    pub fn new(training: &'a Training, examples: &'a [Example]) -> Self {
        Self::over(training, examples.iter().map(|example| (example.class, example.length)))
    }
}

/// Takes steps on a copy of a model's first member, and waits for each.
pub struct Stepper<'a>(Collator<'a>, Trainer, Plan<'a>);

impl<'a> Stepper<'a> {
    pub fn new(model: &'a Model, processor: &'a Device, class_weights: Vec<f32>) -> Self {
        let (training, network) = (model.training(), &*model.network);
        let collator = Collator::new(network, processor.clone(), class_weights, training.seed);
        Self(collator, Trainer::new(model.members[0].clone(), processor), Plan::constant(training))
    }

    pub fn step(&mut self, batch: &[&Example]) -> Result<f64> {
        let Self(collator, trainer, plan) = self;
        let examples: Vec<_> = batch.iter().map(|&example| example.clone()).collect();
        trainer.step(collator.collate(&examples, trainer.state.steps), plan);
        Ok(trainer.losses()?[0])
    }
}

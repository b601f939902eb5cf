//! From task files to a trained model.

use std::hash::{Hash, Hasher};

use pronomix_task::{Pair, Problem, Scores, TaskFile};
use xxhash_rust::xxh3::Xxh3Default;

use super::ensemble::{Description, FORMAT};
use super::{Model, NetworkConfig};
use crate::curve::Check;
use crate::device::Parameters;
use crate::features::Dataset;
use crate::networks::{InitialWeights, Source};
use crate::train::{Checkpoints, Outcome, Plan, Schedule, Session, Stream, generator};
use crate::{Device, Error, Observer, Result};

/// What to train, on what, and where.
#[derive(Clone, Copy)]
pub struct TrainingJob<'a> {
    /// The network and its settings.
    pub config: &'a NetworkConfig,
    /// The language pair of all the files.
    pub pair: &'a Pair,
    /// The files to learn from.
    pub train: &'a [TaskFile],
    /// The device.
    pub device: &'a Device,
    /// The file to check on. Without one, the last weights are kept.
    pub dev: Option<&'a TaskFile>,
    /// A trained model to continue from, whose sizes and lexicons stay.
    pub init: Option<&'a Model>,
    /// Where to save progress, and to resume it from.
    pub checkpoints: Option<&'a Checkpoints>,
    /// A network that needs more bytes than this is refused.
    pub memory: usize,
}

/// The result of a job.
pub struct Trained {
    /// The model, with one member for each seed.
    pub model: Model,
    /// Every check of every seed.
    pub curve: Vec<Check>,
    /// Each member's own scores on the dev file, if there was one.
    pub member_scores: Vec<Scores>,
}

impl<'a> TrainingJob<'a> {
    /// From random weights, without a dev file or checkpoints.
    pub fn new(
        config: &'a NetworkConfig,
        pair: &'a Pair,
        train: &'a [TaskFile],
        device: &'a Device,
    ) -> Self {
        Self {
            config,
            pair,
            train,
            device,
            dev: None,
            init: None,
            checkpoints: None,
            memory: usize::MAX,
        }
    }

    /// A model with its first weights, and the examples to learn from.
    pub fn untrained(self, observe: &mut Observer<'_>) -> Result<(Model, Dataset)> {
        let (model, examples, initial) = self.start(observe)?;
        let weights = self.first_weights(&model, &initial, 0);
        Ok((model.with_members(vec![weights]), examples))
    }

    /// Trains the model, and tells `observe` how it goes.
    pub fn run(self, observe: &mut Observer<'_>) -> Result<Trained> {
        let tunes_copy = self.init.is_some_and(|base| base.description.inputs.tunes_copy);
        self.config.refuse_ignored(|name| match name {
            "head_learning_rate" if tunes_copy => Some("on a model of format 1"),
            _ => self.config.training.ignores(name, self.dev.is_some()),
        })?;
        self.checkpoints.map(Checkpoints::check).transpose()?;
        let (mut model, examples, initial) = self.start(observe)?;
        require_classes(&examples, self.train)?;
        let dev = self.dev.map(std::slice::from_ref).map(|file| {
            let examples = model.read(file, false, self.device, observe)?;
            require_classes(&examples, file).map(|()| examples)
        });
        let (dev, training) = (dev.transpose()?, &self.config.training);
        if !initial.is_empty() || self.init.is_some() {
            let weights = self.first_weights(&model, &initial, 0);
            model.network.load_buffers(&weights);
        }
        // An encoder's layers are too large to keep a second time, so each member reads them again.
        let has_initial = !initial.is_empty();
        drop(initial);
        let first_weights = |member| {
            let initial = has_initial.then(|| model.network.initial_weights(&examples));
            let initial = initial.transpose().expect("they have been read before");
            self.first_weights(&model, &initial.unwrap_or_default(), member)
        };
        let schedule = Schedule::new(training, examples.keys());
        let steps = schedule.steps_per_epoch() * training.epochs;
        let mut session = Session {
            network: &*model.network,
            shapes: &model.shapes,
            pair: self.pair,
            plan: Plan { training, head: model.network.head(), steps },
            schedule,
            examples: &examples,
            dev: dev.as_ref(),
            first_weights: &first_weights,
            is_continued: self.init.is_some(),
            checkpoints: self
                .checkpoints
                .map(|to| (to, self.fingerprint(&model, (&examples, &dev)))),
            device: self.device.clone(),
        };
        let Outcome { members, curve, on_dev } = session.run(observe)?;
        let mut model = model.with_members(members);
        if let (Some(dev), [(_, posteriors)], true) = (dev, &on_dev[..], model.network.is_slow()) {
            model.on_dev = Some((dev.fingerprint(), posteriors.clone()));
        }
        let member_scores = on_dev.into_iter().map(|(scores, _)| scores).collect();
        Ok(Trained { model, curve, member_scores })
    }

    /// A model without members, its examples, and its first weights that are not random.
    fn start(self, observe: &mut Observer<'_>) -> Result<(Model, Dataset, InitialWeights)> {
        let Self { pair, train: files, device, .. } = self;
        let mut config = self.config.clone();
        config.check()?;
        let Some(base) = self.init else {
            let (inputs, examples) =
                config.kind.fit(Source { pair, files, is_training: true, device }, observe)?;
            let model =
                Model::new(Description { format: FORMAT, pair: pair.clone(), config, inputs });
            // The weights, two moments, the gradients and the best weights so far.
            let floats: usize =
                model.shapes.0.iter().map(|shape| 5 * shape.rows * shape.columns).sum();
            if floats > self.memory / size_of::<f32>() {
                let (needed, limit) = ((floats * size_of::<f32>()) >> 20, self.memory >> 20);
                return Err(Error::Settings(format!(
                    "training needs {needed} MB of memory, and the limit is {limit} MB; choose narrower or fewer layers, or a smaller vocabulary"
                )));
            }
            return model
                .network
                .initial_weights(&examples)
                .map(|initial| (model, examples, initial));
        };
        if sizes(base.config()) != sizes(&config) {
            let refusal = "a network that is continued keeps its kind and sizes; change only how it is trained";
            return Err(Error::Settings(refusal.to_owned()));
        }
        if base.pair() != pair {
            let (own, asked) = (base.pair().name(), pair.name());
            return Err(Error::Settings(format!(
                "the model to continue is for {own}, not {asked}; check --pair"
            )));
        }
        let model = Model::new(Description { config, ..base.description.clone() });
        model.read(files, true, device, observe).map(|examples| (model, examples, Vec::new()))
    }

    fn first_weights(self, model: &Model, initial: &InitialWeights, member: usize) -> Parameters {
        if let Some(base) = self.init {
            return base.members[member % base.members.len()].parameters.clone();
        }
        let seed = self.config.training.seed.wrapping_add(member as u64);
        let mut weights = model.shapes.initialise(&mut generator(seed, Stream::Weights));
        initial.iter().for_each(|(id, matrix)| weights.0[id.0].clone_from(matrix));
        weights
    }

    /// A hash of all that training depends on. The model's stored form has the settings, the pair's
    /// definition, the lexicons and the encoder's checksum.
    fn fingerprint(self, model: &Model, examples: impl Hash) -> u64 {
        let description = serde_json::to_string(&model.description).expect("a description is JSON");
        let mut hasher = Xxh3Default::new();
        (env!("CARGO_PKG_VERSION"), description, examples).hash(&mut hasher);
        for matrix in
            self.init.iter().flat_map(|base| &base.members).flat_map(|member| &member.parameters.0)
        {
            hasher.write(bytemuck::cast_slice(&matrix.values));
        }
        hasher.finish()
    }
}

/// The settings that a model which is continued must keep.
fn sizes(config: &NetworkConfig) -> Vec<(&'static str, toml::Value)> {
    let settings = config.kind.settings().into_iter().map(|setting| (setting.name, setting.value));
    settings.filter(|(name, _)| !["gaps", "precision"].contains(name)).collect()
}

fn require_classes(examples: &Dataset, files: &[TaskFile]) -> Result<()> {
    if examples.keys().len() > 0 && examples.keys().all(|(class, _)| class.is_some()) {
        return Ok(());
    }
    let names: Vec<_> = files.iter().map(|file| file.path().display().to_string()).collect();
    let problem = Problem::new(
        "a network needs gaps, all with gold classes",
        "give task files with column 1 filled",
    );
    Err(problem.in_file(names.join(", ").as_ref()).into())
}

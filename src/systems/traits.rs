//! What a system is, before and after training.

use std::fmt::Debug;
use std::path::{Path, PathBuf};

use dyn_clone::DynClone;
use pronomix_models::Prediction;
use pronomix_task::{Editable, Pair, Posteriors, TaskFile};

use super::{Staging, TrainingData};
use crate::store::Card;
use crate::store::names::MODEL_FILE;
use crate::{Context, Result};

/// Anything that gives each gap a probability for each class.
pub trait System: Send + Sync {
    /// The language pair that it predicts.
    fn pair(&self) -> &Pair;

    /// Whether it looks at earlier sentences, and so needs to know where documents start.
    fn uses_documents(&self) -> bool {
        false
    }

    /// The files outside its folder that it reads, such as an encoder's. No output may replace them.
    fn inputs(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Fails if something that it needs from outside its folder has gone or changed, or is not
    /// what a run's `settings` now name.
    fn check_needs(&self, _settings: &toml::Table, _: &Context) -> Result<()> {
        Ok(())
    }

    /// Predicts every gap of a file, on the disk or in memory, without looking at gold classes.
    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction>;
}

/// The system that a function from a task file to its posterior table makes.
pub fn from_fn(
    pair: &Pair,
    predict: impl Fn(&TaskFile) -> Result<Posteriors> + Send + Sync + 'static,
) -> Box<dyn System> {
    struct Function<F>(Pair, F);
    impl<F: Fn(&TaskFile) -> Result<Posteriors> + Send + Sync> System for Function<F> {
        fn pair(&self) -> &Pair {
            &self.0
        }

        fn predict(&self, file: &TaskFile, _: &Context) -> Result<Prediction> {
            self.1(file).map(Prediction::from)
        }
    }
    Box::new(Function(pair.clone(), predict))
}

/// A kind of system. Implement it for the system's settings, as [`pronomix_task::settings!`]
/// defines them, and [`register`](super::register) their defaults.
pub trait Trainer: Editable + DynClone + Debug + Send + Sync + 'static {
    /// Its name in commands, recipes and saved systems.
    fn name(&self) -> &'static str;

    /// One line of help.
    fn summary(&self) -> &'static str;

    /// Learns from the data, and saves what [`Trainer::load`] needs in `folder`.
    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>>;

    /// Loads a system that was trained with these settings.
    fn load(&self, saved: &Saved<'_>, context: &Context) -> Result<Box<dyn System>>;

    /// Refuses impossible settings, before any work is done.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Lets later choices leave the present settings without effect, which is otherwise refused.
    fn treat_as_defaults(&mut self) {}

    /// Whether training reads the dev file.
    fn uses_dev(&self) -> bool {
        false
    }

    /// Whether it reads earlier sentences, and so needs to know where documents start.
    fn uses_documents(&self) -> bool {
        false
    }

    /// Whether it reads the parses beside its training files, if all of them have those.
    fn reads_parses(&self) -> bool {
        false
    }

    /// The settings that name a file. In a recipe they start from the recipe's folder.
    fn file_settings(&self) -> &'static [&'static str] {
        &[]
    }

    /// Any other files that training reads beside its data. No output may replace them.
    fn inputs(&self) -> Vec<PathBuf> {
        Vec::new()
    }

    /// Whether a run may keep a system that was trained with the same settings on the same files.
    /// By default it may not, as the program may have changed.
    fn is_reusable(&self) -> bool {
        self.family() != Family::Other
    }

    /// What it takes besides task files.
    fn family(&self) -> Family {
        Family::Other
    }

    /// Some flags of `train`, for the help.
    fn example(&self) -> &'static str {
        "--train ted.en-fr.data.gz news.en-fr.data.gz"
    }
}

dyn_clone::clone_trait_object!(Trainer);

/// The methods of a [`Trainer`] that only return a text.
macro_rules! about {
    ($($method:ident: $text:literal,)+) => {$(
        fn $method(&self) -> &'static str {
            $text
        }
    )+};
}
pub(super) use about;

/// What a system takes besides task files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Family {
    /// Plain text, or a finished n-gram model.
    Ngram {
        /// Whether it can learn from plain text alone.
        text_suffices: bool,
    },
    /// A device, and a network to continue from.
    Network,
    /// Nothing.
    Other,
}

/// The folder of a trained system.
pub struct Saved<'a> {
    pub(super) folder: &'a Path,
    pub(super) card: Card,
}

impl Saved<'_> {
    /// The language pair that it was trained for.
    pub fn pair(&self) -> &Pair {
        &self.card.pair
    }

    /// The file that training wrote at [`Staging::model_file`].
    pub fn model_file(&self) -> PathBuf {
        self.folder.join(MODEL_FILE)
    }
}

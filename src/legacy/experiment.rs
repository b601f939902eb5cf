//! [`crate::run`] with a closed list of systems, and with structs that cannot gain a field.

use std::path::Path;

use pronomix_task::{Pair, TaskFile};

pub use super::outcome::{Outcome, ScoredSet};
use super::systems::Spec;
use crate::combine::Tuning;
pub use crate::run::OfficialFiles;
use crate::run::{self, Run};
use crate::{Context, Error, Result};

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub label: String,
    pub spec: Spec,
}

#[derive(Clone, Debug)]
pub struct Recipe {
    pub name: String,
    pub members: Vec<Member>,
    pub tuning: Tuning,
    pub networks_learn_from_talks: bool,
}

impl Recipe {
    fn of(recipe: run::Recipe) -> Result<Self> {
        let run::Recipe { name, members, tuning, networks_learn_from_talks, .. } = recipe;
        let member = |one: run::Member| {
            if !one.train.is_empty() {
                let name = one.name;
                return Err(Error::Request(format!(
                    "`{name}` has files of its own; use `run::Recipe`"
                )));
            }
            Ok(Member { name: one.name, label: one.label, spec: Spec::of(&one.config)? })
        };
        Ok(Self {
            name,
            members: members.into_iter().map(member).collect::<Result<_>>()?,
            tuning,
            networks_learn_from_talks,
        })
    }

    fn current(&self) -> run::Recipe {
        let Self { name, members, tuning, networks_learn_from_talks } = self.clone();
        let member = |Member { name, label, spec }| run::Member {
            name,
            label,
            config: spec.config(),
            train: Vec::new(),
        };
        run::Recipe {
            name,
            members: members.into_iter().map(member).collect(),
            tuning,
            networks_learn_from_talks,
            has_objective: true,
        }
    }

    /// A [`Spec`] cannot describe fine-tuning, so `best` is here what it was at that release.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        if name_or_path.as_ref() == Path::new("best") {
            return Ok(Self { name: "best".to_owned(), ..Self::load("frozen")? });
        }
        Self::of(run::Recipe::load(name_or_path)?)
    }

    pub fn set(&mut self, key: &str, value: toml::Value) -> Result<bool> {
        let mut recipe = self.current();
        let changed = recipe.set(key, value)?;
        *self = Self::of(recipe)?;
        Ok(changed)
    }
}

pub struct Experiment {
    pub pair: Pair,
    pub recipe: Recipe,
    pub train: Vec<TaskFile>,
    pub nn_train: Vec<TaskFile>,
    pub dev: TaskFile,
    pub test: TaskFile,
}

impl Experiment {
    pub fn run(&self, out: &Path, context: &Context) -> Result<Outcome> {
        let Self { pair, recipe, train, nn_train, dev, test } = self;
        let run =
            Run::new(pair.clone(), recipe.current(), train.clone(), dev.clone(), test.clone());
        Ok(Outcome::of(&Run { nn_train: nn_train.clone(), ..run }.execute(out, context)?))
    }
}

pub fn demo(out: &Path) -> Result<Experiment> {
    let Run { pair, recipe, train, nn_train, dev, test, .. } = crate::demo::sample(out)?;
    Ok(Experiment { pair, recipe: Recipe::of(recipe)?, train, nn_train, dev, test })
}

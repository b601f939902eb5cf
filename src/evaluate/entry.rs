//! A system's answers for one file, from wherever they come.

use std::path::{Path, PathBuf};

use pronomix_models::curve::Check;
use pronomix_task::input::{self, Lines};
use pronomix_task::{Gaps, Pair, Posteriors, TaskFile, predictions};

use crate::systems::{self, Focus, Prediction};
use crate::{Context, Error, Result};

/// One system in a comparison.
#[derive(Clone, Debug)]
pub struct Entry {
    /// What to call it.
    pub name: String,
    /// Its probabilities.
    pub table: Posteriors,
    /// For each gap its antecedent or attention weights; may be empty.
    pub focus: Vec<Vec<Focus>>,
    /// Its learning curve; may be empty.
    pub curve: Vec<Check>,
}

impl Entry {
    /// A system of which only the table is known.
    pub fn new(name: impl Into<String>, table: Posteriors) -> Self {
        Self { name: name.into(), table, focus: Vec::new(), curve: Vec::new() }
    }

    /// What the trained system in `folder` predicted.
    #[doc(hidden)]
    pub fn trained(name: impl Into<String>, folder: &Path, prediction: Prediction) -> Self {
        Self {
            focus: prediction.focus,
            curve: systems::learning_curve(folder),
            ..Self::new(name, prediction.posteriors)
        }
    }

    /// Reads a posterior table or a prediction file, told apart by the header, or runs the
    /// trained system in a folder. `gaps` are those of `file`.
    pub fn load(
        name: &str,
        path: &Path,
        pair: &Pair,
        file: &TaskFile,
        gaps: &Gaps,
        context: &Context,
    ) -> Result<Self> {
        if path.is_dir() {
            let system = systems::load(path, context)?;
            if system.pair().name() != pair.name() {
                return Err(Error::in_file(
                    path,
                    format!("this system is for {}", system.pair().name()),
                    "check --pair",
                ));
            }
            return Ok(Self::trained(name, path, system.predict(file, context)?));
        }
        let mut lines = Lines::open(path)?;
        if Posteriors::is_table(&mut lines) {
            return Ok(Self::new(name, Posteriors::parse(lines, pair, gaps)?));
        }
        let mut table = Posteriors::new(pair.class_count());
        let classes = predictions::parse(lines, pair, gaps)?;
        for (&id, predicted) in gaps.ids().iter().zip(classes) {
            table.push(
                id,
                &pair.classes().map(|class| f64::from(class == predicted)).collect::<Vec<_>>(),
            );
        }
        Ok(Self::new(name, table))
    }
}

/// The name and the path of each argument. `NAME=PATH` gives both; otherwise `dev.en-fr.lm.csv`
/// is `lm`, unless that is not enough to tell it from another.
pub fn system_names(arguments: &[PathBuf]) -> Vec<(String, PathBuf)> {
    let name = |argument: &PathBuf| {
        let named = argument.to_str().filter(|_| !argument.exists()).and_then(|text| {
            let mut splits =
                text.match_indices('=').map(|(at, _)| (&text[..at], Path::new(&text[at + 1..])));
            splits.clone().find(|(_, path)| path.exists()).or(splits.next())
        });
        let file = argument.file_name().unwrap_or(argument.as_os_str()).to_string_lossy();
        let stem =
            [".csv", ".tsv", ".txt"].iter().fold(input::unpacked_name(&file), |name, ending| {
                name.strip_suffix(ending).unwrap_or(name)
            });
        let (name, path) = named.unwrap_or((stem.rsplit('.').next().unwrap_or(stem), argument));
        (name.to_owned(), path.to_owned())
    };
    let short: Vec<_> = arguments.iter().map(name).collect();
    let distinct = |(at, (name, path)): (usize, &(String, PathBuf))| match short
        .iter()
        .filter(|other| other.0 == *name)
        .count()
    {
        1 => (name.clone(), path.clone()),
        _ if short.iter().filter(|other| other.1 == *path).count() == 1 => {
            (path.display().to_string(), path.clone())
        }
        _ => (format!("{name} ({})", at + 1), path.clone()),
    };
    short.iter().enumerate().map(distinct).collect()
}

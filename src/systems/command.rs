//! The user's own system, as shell commands.

use std::cell::Cell;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use pronomix_task::input::Lines;
use pronomix_task::{Gaps, Pair, Posteriors, TaskFile};

use super::shell::{self, Scratch};
use super::traits::about;
use super::{Prediction, Saved, Staging, System, Trainer, TrainingData};
use crate::error::ensure;
use crate::store::names::MODEL_FILE;
use crate::{Context, Error, Result};

pronomix_task::settings! {
    /// The settings of the kind `command`.
    pub(super) struct Commands {
        /// A shell command that learns from the task files {train} and {dev}, and writes the file
        /// {model} and any others whose names start so; may be left out
        fit: String = String::new(),
        /// A shell command that prints the posterior table of the task file {input}; it may read
        /// {model}
        predict: String = String::new(),
    }
}

thread_local! {
    static ALLOWED: Cell<bool> = const { Cell::new(false) };
}

/// Does some `work` in which, if that `is_allowed`, [`load`](super::load) on this thread opens
/// systems that run shell commands. Anywhere else it refuses them: a folder may be a stranger's.
pub fn allowing_commands<T>(is_allowed: bool, work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            ALLOWED.set(self.0);
        }
    }
    let _earlier = Restore(ALLOWED.replace(is_allowed));
    work()
}

impl Trainer for Commands {
    about! {
        name: "command",
        summary: "Your own system, as shell commands",
        example: "--train ted.en-fr.data.gz --fit './mine fit {train} {model}' --predict './mine predict {model} {input}'",
    }

    fn uses_dev(&self) -> bool {
        self.fit.contains("{dev}")
    }

    fn inputs(&self) -> Vec<PathBuf> {
        [&self.fit, &self.predict].into_iter().flat_map(|line| shell::named_files(line)).collect()
    }

    fn check(&self) -> Result<()> {
        ensure!(
            self.predict.contains("{input}"),
            "the setting `predict` lacks {{input}}; give a command that prints the table of that task file"
        );
        ensure!(
            self.fit.contains("{model}") || !self.predict.contains("{model}"),
            "the setting `predict` reads {{model}}; give a command `fit` that writes it"
        );
        Ok(())
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let (fit, model) = (&self.fit, folder.model_file()?);
        if !fit.is_empty() {
            let (scratch, mut files) = (Scratch::new(context)?, vec![("{model}", model.clone())]);
            files.push(("{train}", scratch.copy("train", data.train, data.pair, false)?));
            if self.uses_dev() {
                let dev = data.dev.ok_or(Error::Request("`fit` reads {dev}; give --dev".into()))?;
                files.push(("{dev}", scratch.copy("dev", [dev], data.pair, false)?));
            }
            // Standard output is for results.
            shell::execute(fit, &files, std::io::stderr().into(), context)?;
        }
        ensure!(
            model.is_file() || !fit.contains("{model}"),
            "`{fit}` wrote no file at {{model}}; have it write one"
        );
        self.system(data.pair, folder.destination())
    }

    fn load(&self, saved: &Saved<'_>, _: &Context) -> Result<Box<dyn System>> {
        if !ALLOWED.get() {
            return Err(Error::in_file(
                saved.folder,
                format!("this system runs the shell command {:?}", self.predict),
                "if you trust it, give --allow-commands, or in Python allow_commands=True",
            ));
        }
        self.system(saved.pair(), saved.folder)
    }
}

impl Commands {
    fn system(&self, pair: &Pair, folder: &Path) -> Result<Box<dyn System>> {
        let model = std::path::absolute(folder.join(MODEL_FILE));
        let model = model.map_err(pronomix_task::Error::reading(folder))?;
        Ok(Box::new(External { predict: self.predict.clone(), pair: pair.clone(), model }))
    }
}

struct External {
    predict: String,
    pair: Pair,
    model: PathBuf,
}

impl System for External {
    fn pair(&self) -> &Pair {
        &self.pair
    }

    fn inputs(&self) -> Vec<PathBuf> {
        shell::named_files(&self.predict)
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        let (scratch, gaps) = (Scratch::new(context)?, Gaps::read(file, &self.pair)?);
        let input = scratch.copy("input", [file], &self.pair, true)?;
        let files = [("{input}", input), ("{model}", self.model.clone())];
        let printed = shell::execute(&self.predict, &files, Stdio::piped(), context)?;
        let name = format!("the output of `{}`", self.predict);
        let lines = Lines::new(Path::new(&name), Box::new(Cursor::new(printed)));
        Ok(Posteriors::parse(lines, &self.pair, &gaps)?.into())
    }
}

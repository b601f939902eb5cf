//! The user's own system, as shell commands.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::process::{self, Stdio};

use pronomix_task::input::Lines;
use pronomix_task::{Error as FileError, Gaps, Pair, Posteriors, TaskFile};
use serde::{Deserialize, Serialize};

use super::{Prediction, Saved, Staging, System, Trainer, TrainingData};
use crate::store::card;
use crate::{Context, Error, Result};

pronomix_task::settings! {
    /// The settings of the kind `command`.
    pub(super) struct Commands {
        /// A shell command that learns from the task files {train} and {dev}, and writes the file
        /// {model}; may be left out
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

/// The SHA-256 of each file that the command `fit` names, such as its script.
#[derive(PartialEq, Serialize, Deserialize)]
struct Scripts {
    scripts: BTreeMap<String, String>,
}

impl Scripts {
    fn of(command: &str) -> Self {
        let words = command.split(|c: char| c.is_whitespace() || "'\"=;<".contains(c));
        let hash = |word: &str| {
            let file = File::open(Some(word).filter(|word| Path::new(word).is_file())?).ok()?;
            Some((word.to_owned(), card::sha256(file, Path::new(word)).ok()?))
        };
        Self { scripts: words.filter_map(hash).collect() }
    }
}

impl Trainer for Commands {
    fn name(&self) -> &'static str {
        "command"
    }

    fn summary(&self) -> &'static str {
        "Your own system, as shell commands"
    }

    fn example(&self) -> &'static str {
        "--train ted.en-fr.data.gz --fit './mine fit {train} {model}' --predict './mine predict {model} {input}'"
    }

    fn uses_dev(&self) -> bool {
        self.fit.contains("{dev}")
    }

    fn check(&self) -> Result<()> {
        let complaint = if !self.predict.contains("{input}") {
            "the setting `predict` lacks {input}; give a command that prints the table of that task file"
        } else if self.predict.contains("{model}") && !self.fit.contains("{model}") {
            "the setting `predict` reads {model}; give a command `fit` that writes it"
        } else {
            return Ok(());
        };
        Err(Error::Request(complaint.to_owned()))
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let (model, scratch) = (folder.model_file()?, Scratch::new(context)?);
        if !self.fit.is_empty() {
            let mut files = vec![("{model}", model.clone())];
            files.push(("{train}", scratch.copy("train", data.train, data.pair, false)?));
            if self.uses_dev() {
                let dev = data.dev.ok_or(Error::Request("`fit` reads {dev}; give --dev".into()))?;
                files.push(("{dev}", scratch.copy("dev", [dev], data.pair, false)?));
            }
            // Standard output is for results.
            execute(&self.fit, &files, std::io::stderr().into(), context)?;
        }
        if self.fit.contains("{model}") && !model.is_file() {
            let fit = &self.fit;
            return Err(Error::Request(format!(
                "`{fit}` wrote no file at {{model}}; have it write one"
            )));
        }
        folder.card.set_state(Scripts::of(&self.fit));
        // The folder is about to move.
        let kept = scratch.0.path().join("model");
        if model.is_file() {
            fs::hard_link(&model, &kept)
                .or_else(|_| fs::copy(&model, &kept).map(drop))
                .map_err(FileError::writing(&kept))?;
        }
        let (commands, pair) = (self.clone(), data.pair.clone());
        Ok(Box::new(External {
            commands,
            pair,
            model: kept,
            scripts: None,
            _scratch: Some(scratch),
        }))
    }

    fn load(&self, saved: &Saved<'_>, _: &Context) -> Result<Box<dyn System>> {
        if !ALLOWED.get() {
            return Err(Error::in_file(
                saved.folder,
                format!("this system runs the shell command {:?}", self.predict),
                "if you trust it, give --allow-commands, or in Python allow_commands=True",
            ));
        }
        Ok(Box::new(External {
            commands: self.clone(),
            pair: saved.pair().clone(),
            model: saved.model_file(),
            scripts: Some(saved.card.state(saved.folder)?),
            _scratch: None,
        }))
    }
}

struct External {
    commands: Commands,
    pair: Pair,
    model: PathBuf,
    scripts: Option<Scripts>,
    _scratch: Option<Scratch>,
}

impl System for External {
    fn pair(&self) -> &Pair {
        &self.pair
    }

    fn check_needs(&self, _: &Context) -> Result<()> {
        match &self.scripts {
            Some(then) if *then != Scripts::of(&self.commands.fit) => {
                Err(Error::Request("a file that `fit` names has changed; train it again".into()))
            }
            _ => Ok(()),
        }
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        let (scratch, gaps) = (Scratch::new(context)?, Gaps::read(file, &self.pair)?);
        let input = scratch.copy("input", [file], &self.pair, true)?;
        let files = [("{input}", input), ("{model}", self.model.clone())];
        let printed = execute(&self.commands.predict, &files, Stdio::piped(), context)?;
        let name = format!("the output of `{}`", self.commands.predict);
        let lines = Lines::new(Path::new(&name), Box::new(std::io::Cursor::new(printed)));
        Ok(Posteriors::parse(lines, &self.pair, &gaps)?.into())
    }
}

/// Runs a command with `files` for its placeholders, and returns what it printed to a pipe.
fn execute(
    command: &str,
    files: &[(&str, PathBuf)],
    stdout: Stdio,
    context: &Context,
) -> Result<Vec<u8>> {
    let (mut shell, mut script) = (process::Command::new("sh"), command.to_owned());
    // The paths travel in variables, so that the shell reads nothing into them.
    for (placeholder, path) in files {
        let variable = format!("PRONOMIX_{}", placeholder.trim_matches(['{', '}']).to_uppercase());
        for quote in ["\"", "'", ""] {
            let written = format!("{quote}{placeholder}{quote}");
            script = script.replace(&written, &format!("\"${variable}\""));
        }
        shell.env(variable, std::path::absolute(path).map_err(FileError::reading(path))?);
    }
    shell.args(["-c", &script]).stdin(Stdio::null()).stdout(stdout).stderr(Stdio::inherit());
    let output = shell.output().map_err(FileError::reading(Path::new("sh")))?;
    context.progress.stop_if_asked();
    if !output.status.success() {
        return Err(Error::Request(format!("`{command}` failed, with {}", output.status)));
    }
    Ok(output.stdout)
}

/// A temporary folder for the files that a command is given.
struct Scratch(tempfile::TempDir);

impl Scratch {
    fn new(context: &Context) -> Result<Self> {
        let folder = tempfile::tempdir_in(&context.spill_folder);
        Ok(Self(folder.map_err(FileError::writing(&context.spill_folder))?))
    }

    /// Writes some task files as one plain one, with its document ids beside it.
    fn copy<'a>(
        &self,
        name: &str,
        files: impl IntoIterator<Item = &'a TaskFile>,
        pair: &Pair,
        is_blind: bool,
    ) -> Result<PathBuf> {
        let named =
            Pair::builtin(pair.name()).map_or(String::new(), |_| format!(".{}", pair.name()));
        let path = self.0.path().join(format!("{name}{named}.data"));
        let create = |path: &Path| File::create(path).map(BufWriter::new);
        let mut data = create(&path).map_err(FileError::writing(&path))?;
        let mut ids = create(&path.with_extension("doc-ids")).map_err(FileError::writing(&path))?;
        let mut document = 0;
        for file in files {
            for sentence in file.sentences(pair)? {
                let sentence = sentence?;
                document += usize::from(sentence.starts_document);
                writeln!(data, "{}", sentence.to_line(is_blind))
                    .and_then(|()| writeln!(ids, "{document}"))
                    .map_err(FileError::writing(&path))?;
            }
        }
        data.flush().and_then(|()| ids.flush()).map_err(FileError::writing(&path))?;
        Ok(path)
    }
}

//! The user's own system, as the tables that it has made for dev and test.

use std::io::Cursor;
use std::path::Path;

use pronomix_task::input::Lines;
use pronomix_task::{Error as FileError, Gaps, Pair, Posteriors, TaskFile, output};
use serde::{Deserialize, Serialize};

use super::traits::about;
use super::{Prediction, Saved, Staging, System, Trainer, TrainingData};
use crate::store::sha256;
use crate::{Context, Error, Result};

const MOST_BYTES: usize = 1 << 30;

pronomix_task::settings! {
    /// The settings of the kind `tables`.
    pub(super) struct Tables {
        /// The posterior table of the dev file
        dev_table: String = String::new(),
        /// That of the test file
        test_table: String = String::new(),
        /// The test file itself, so that no other text gets its table; a run gives its own
        test_file: String = String::new(),
    }
}

/// The system keeps its own copy of both tables.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// See [`identify`].
    dev_file: String,
    /// The same, if the test file was given.
    test_file: Option<String>,
    /// For dev and test, the table's name and its text.
    tables: [(String, String); 2],
}

/// A hash of a task file that is the same for its blind version.
fn identify(file: &TaskFile, pair: &Pair) -> Result<String> {
    let lines = file.sentences(pair)?.map(|sentence| Ok(sentence?.to_line(true)));
    sha256(lines.collect::<Result<String>>()?.as_bytes(), file.path())
}

impl Trainer for Tables {
    about! {
        name: "tables",
        summary: "Your own system, as finished posterior tables",
        example: "--train ted.en-fr.data.gz --dev dev.en-fr.data.gz --dev-table dev.csv --test-table test.csv",
    }

    fn file_settings(&self) -> &'static [&'static str] {
        &["dev_table", "test_table", "test_file"]
    }

    fn uses_dev(&self) -> bool {
        true
    }

    fn check(&self) -> Result<()> {
        if self.dev_table.is_empty() || self.test_table.is_empty() {
            return Err(Error::Request(
                "`tables` needs the settings dev_table and test_table".into(),
            ));
        }
        for path in [&self.dev_table, &self.test_table].map(Path::new) {
            path.metadata().map_err(FileError::reading(path))?;
        }
        Ok(())
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let dev =
            data.dev.ok_or(Error::Request("`tables` needs the dev file; give --dev".into()))?;
        let read = |name: &String| -> Result<_> {
            Ok((name.clone(), Lines::open(Path::new(name))?.rest(MOST_BYTES)?))
        };
        let tables = [read(&self.dev_table)?, read(&self.test_table)?];
        let named = Some(&self.test_file).filter(|name| !name.is_empty());
        let named = named.map(TaskFile::open).transpose()?;
        let test = named.as_ref().or(data.test);
        let test_file = test.map(|test| identify(test, data.pair)).transpose()?;
        let stored = Stored { dev_file: identify(dev, data.pair)?, test_file, tables };
        let system = Finished(data.pair.clone(), stored);
        system.predict(dev, context)?;
        output::write(&folder.model_file()?, serde_json::json!(system.1).to_string())?;
        Ok(Box::new(system))
    }

    fn load(&self, saved: &Saved<'_>, _: &Context) -> Result<Box<dyn System>> {
        let path = saved.model_file();
        let stored =
            serde_json::from_slice(&std::fs::read(&path).map_err(FileError::reading(&path))?)
                .map_err(|_| {
                    Error::in_file(&path, "the tables are cut short or damaged", "run again")
                })?;
        Ok(Box::new(Finished(saved.pair().clone(), stored)))
    }
}

struct Finished(Pair, Stored);

impl System for Finished {
    fn pair(&self) -> &Pair {
        &self.0
    }

    fn predict(&self, file: &TaskFile, context: &Context) -> Result<Prediction> {
        let Self(pair, Stored { dev_file, test_file, tables: [dev, test] }) = self;
        let (name, text) = match (identify(file, pair)?, test_file) {
            (hash, _) if hash == *dev_file => dev,
            (hash, Some(known)) if hash == *known => test,
            (_, Some(_)) => {
                let cause = format!("this is the text of neither {} nor {}", dev.0, test.0);
                let fix =
                    "finished tables predict only their own two files; use the kind `command`";
                return Err(Error::in_file(file.path(), cause, fix));
            }
            (_, None) => {
                let (table, file) = (&test.0, file.path().display());
                context.progress.warn(format!(
                    "{table} is taken to be the table of {file}, by its gaps alone; train with --test-file to have the text checked"
                ));
                test
            }
        };
        let lines = Lines::new(Path::new(name), Box::new(Cursor::new(text.clone())));
        Ok(Posteriors::parse(lines, pair, &Gaps::read(file, pair)?)?.into())
    }
}

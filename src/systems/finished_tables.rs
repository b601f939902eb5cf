//! The user's own system, as the tables that it has made for dev and test.

use std::io::Cursor;
use std::path::Path;

use pronomix_task::input::Lines;
use pronomix_task::{Error as FileError, Gaps, Pair, Posteriors, TaskFile, output};
use serde::{Deserialize, Serialize};

use super::{Prediction, Saved, Staging, System, Trainer, TrainingData};
use crate::store::card;
use crate::{Context, Error, Result};

const MOST_BYTES: usize = 1 << 30;

pronomix_task::settings! {
    /// The settings of the kind `tables`.
    pub(super) struct Tables {
        /// The posterior table of the dev file
        dev_table: String = String::new(),
        /// That of the test file
        test_table: String = String::new(),
    }
}

/// The system keeps its own copy of both tables.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// See [`identify`].
    dev_file: String,
    /// For dev and test, the table's name and its text.
    tables: [(String, String); 2],
}

/// A hash of a task file that is the same for its blind version.
fn identify(file: &TaskFile, pair: &Pair) -> Result<String> {
    let lines = file.sentences(pair)?.map(|sentence| Ok(sentence?.to_line(true)));
    card::sha256(lines.collect::<Result<String>>()?.as_bytes(), file.path())
}

impl Trainer for Tables {
    fn name(&self) -> &'static str {
        "tables"
    }

    fn summary(&self) -> &'static str {
        "Your own system, as finished posterior tables"
    }

    fn example(&self) -> &'static str {
        "--train ted.en-fr.data.gz --dev dev.en-fr.data.gz --dev-table dev.csv --test-table test.csv"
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
        let system =
            Finished(data.pair.clone(), Stored { dev_file: identify(dev, data.pair)?, tables });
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

    /// A run always takes the tables anew, which costs no more than to compare them.
    fn check_needs(&self, _: &Context) -> Result<()> {
        Err(Error::Request("the tables may have changed; read them again".into()))
    }

    fn predict(&self, file: &TaskFile, _: &Context) -> Result<Prediction> {
        let Self(pair, Stored { dev_file, tables }) = self;
        let (name, text) = &tables[usize::from(identify(file, pair)? != *dev_file)];
        let lines = Lines::new(Path::new(name), Box::new(Cursor::new(text.clone())));
        Ok(Posteriors::parse(lines, pair, &Gaps::read(file, pair)?)?.into())
    }
}

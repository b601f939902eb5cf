//! Finding the task's files in a folder by their names.

use std::path::{Path, PathBuf};

use pronomix_task::input::COMPRESSED_ENDINGS;
use pronomix_task::{Error as FileError, Pair};

use crate::systems::TEST_SETS;
use crate::{Error, Result};

/// The files of one pair in one folder. What is not there is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct OfficialFiles {
    /// `IWSLT15`, `NCv9` and `Europarl`; or `ted`, `news` and `europarl`.
    pub train: Vec<PathBuf>,
    /// The first of those, the talks, on which the papers trained their networks.
    pub nn_train: Vec<PathBuf>,
    /// `TEDdev` or `dev`.
    pub dev: Option<PathBuf>,
    /// `WMT2016` or `test`.
    pub test: Option<PathBuf>,
}

impl OfficialFiles {
    /// Looks for `<set>.<pair>.data[.filtered][.final]`, plain or compressed, and takes the most refined.
    pub fn find(folder: &Path, pair: &Pair) -> Result<Self> {
        folder.read_dir().map_err(FileError::reading(folder))?;
        let find = |sets: [&str; 2]| {
            let stages = [".filtered.final", ".final", ".filtered", ""];
            let names = sets
                .into_iter()
                .flat_map(|set| stages.map(|stage| format!("{set}.{}.data{stage}", pair.name())));
            names
                .flat_map(|name| {
                    [""].into_iter()
                        .chain(COMPRESSED_ENDINGS)
                        .map(move |ending| folder.join(format!("{name}{ending}")))
                })
                .find(|path| path.is_file())
        };
        let talks = find(["IWSLT15", "ted"]);
        let found = Self {
            train: [talks.clone(), find(["NCv9", "news"]), find(["Europarl", "europarl"])]
                .into_iter()
                .flatten()
                .collect(),
            nn_train: talks.into_iter().collect(),
            dev: find(["TEDdev", "dev"]),
            test: find(TEST_SETS),
        };
        if found == Self::default() {
            let cause =
                format!("no file here has a name like IWSLT15.{}.data.filtered.gz", pair.name());
            return Err(Error::in_file(folder, cause, "give --train, --dev and --test"));
        }
        Ok(found)
    }
}

//! Finding the task's files in a folder by their names.

use std::path::{Path, PathBuf};

use pronomix_task::input::COMPRESSED_ENDINGS;
use pronomix_task::{Error as FileError, Pair};

use crate::{Error, Result};

/// The files of one pair in one folder. What is not there is empty.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct OfficialFiles {
    /// `IWSLT15` or `IWSLT14`, `NCv9` and `Europarl`; or `ted`, `news` and `europarl`.
    pub train: Vec<PathBuf>,
    /// The first of those, the talks, on which the papers trained their networks.
    pub nn_train: Vec<PathBuf>,
    /// `TEDdev` or `dev`.
    pub dev: Option<PathBuf>,
    /// `WMT2016`, `DiscoMT2017`, `DiscoMT2015` or `test`.
    pub test: Option<PathBuf>,
}

impl OfficialFiles {
    /// Looks for `<set>.<pair>.data[.filtered][.final]`, plain or compressed, and takes the most refined.
    /// The files of 2015 may lack the pair, and the test files of 2015 and 2017 have `.test` after it.
    pub fn find(folder: &Path, pair: &Pair) -> Result<Self> {
        folder.read_dir().map_err(FileError::reading(folder))?;
        let mut pairs = vec![format!(".{}", pair.name())];
        // A pair that shares its languages with another also has files without their names.
        let is_variant = pair.languages() != pair.name();
        if is_variant {
            pairs.extend([String::new(), format!(".{}", pair.languages())]);
        }
        let find = |sets: &[&str]| {
            let stems = sets.iter().flat_map(|set| {
                let (year, part) = set.split_at(set.find('.').unwrap_or(set.len()));
                pairs.iter().map(move |pair| format!("{year}{pair}{part}"))
            });
            let stages = [".filtered.final", ".final", ".filtered", ""];
            let names = stems.flat_map(|stem| stages.map(|stage| format!("{stem}.data{stage}")));
            names
                .flat_map(|name| {
                    [""].into_iter()
                        .chain(COMPRESSED_ENDINGS)
                        .map(move |ending| folder.join(format!("{name}{ending}")))
                })
                .find(|path| path.is_file())
        };
        let talks = find(&["IWSLT15", "IWSLT14", "ted"]);
        let found = Self {
            train: [talks.clone(), find(&["NCv9", "news"]), find(&["Europarl", "europarl"])]
                .into_iter()
                .flatten()
                .collect(),
            nn_train: talks.into_iter().collect(),
            dev: find(&["TEDdev", "dev"]),
            test: find(match is_variant {
                true => &["DiscoMT2015.test", "test", "DiscoMT2015.test.blind"],
                false => &["WMT2016", "test", "DiscoMT2017.test"],
            }),
        };
        if found == Self::default() {
            let cause = format!(
                "no file here has a name like IWSLT15.{}.data.filtered.gz",
                pair.languages()
            );
            return Err(Error::in_file(folder, cause, "give --train, --dev and --test"));
        }
        Ok(found)
    }
}

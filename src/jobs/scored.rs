//! Some systems and the gold file that they are scored on, which a run folder may stand for.

use std::path::PathBuf;

use pronomix_task::Overlap;

use super::inputs::{Corpus, Input, find_pair, require_pair};
use super::run::FinishedRun;
use super::sources::{Named, recorded_overlap};
use crate::error::ensure;
use crate::evaluate::{GOLD, Signature};
use crate::store::Files;
use crate::{Error, Progress, Result};

/// What `tune` and `compare` work on.
#[derive(Clone, Debug, Default)]
pub struct Scored {
    /// The systems. Without `gold`, a run folder comes first, and stands for its systems.
    pub systems: Vec<Named>,
    /// The task file with the gold classes.
    pub gold: Option<Input>,
    /// Its document ids; by default those beside it.
    pub doc_ids: Option<PathBuf>,
    /// The language pair's name or file; by default the file names tell it.
    pub pair: Option<PathBuf>,
    /// The folder that holds a run's dev and test files, if they have moved.
    pub data: Option<PathBuf>,
}

/// The same with the gold file read.
pub(super) struct Opened {
    pub gold: Corpus,
    /// `dev` or `test` if the file is a run's.
    pub set: &'static str,
    /// The run's first, if there is one.
    pub systems: Vec<Named>,
    pub run: Option<FinishedRun>,
    /// With all of these as inputs.
    pub files: Files,
}

impl Opened {
    pub fn signature(&self) -> Result<Signature> {
        Signature::new(&self.gold.pair, &self.gold.file)
    }

    /// What the systems' runs have recorded for the gold file.
    pub fn overlap(&self) -> Result<Vec<Overlap>> {
        let paths = self.systems.iter().filter_map(|system| system.source.path());
        Ok(recorded_overlap(paths, &self.signature()?))
    }
}

impl Scored {
    /// Of a run folder, `set` is read: by default test, unless that is blind.
    pub(super) fn open(&self, set: Option<&'static str>, progress: Progress) -> Result<Opened> {
        let mut opened = match &self.gold {
            Some(gold) => self.open_gold(gold, progress)?,
            None => self.open_run(set, progress)?,
        };
        opened.gold.gaps.gold()?;
        let paths = opened.systems.iter().filter_map(|system| system.source.path());
        opened.files.read_task_files(GOLD, [&opened.gold.file]).read_models(paths).read(&self.pair);
        Ok(opened)
    }

    fn open_gold(&self, gold: &Input, progress: Progress) -> Result<Opened> {
        ensure!(self.data.is_none(), "--data is for a run folder; leave it out, or --gold");
        let paths = self.systems.iter().filter_map(|system| system.source.path());
        let named: Vec<_> = paths.map(|path| Input::Path(path.to_owned())).collect();
        let pair = require_pair(self.pair.as_deref(), [gold].into_iter().chain(&named))?;
        let gold = gold.read(gold.open(&pair, self.doc_ids.as_deref(), None)?, &pair, progress)?;
        Ok(Opened {
            gold,
            set: GOLD,
            systems: self.systems.clone(),
            run: None,
            files: Files::default(),
        })
    }

    fn open_run(&self, set: Option<&'static str>, progress: Progress) -> Result<Opened> {
        let first = self.systems.first().and_then(|first| first.source.path());
        let folder = first.ok_or_else(|| Error::Request("give a run folder, or --gold".into()))?;
        let shown = folder.display();
        ensure!(
            FinishedRun::is_at(folder),
            "{shown} is not the folder of a finished run; name one first, or give --gold"
        );
        ensure!(self.doc_ids.is_none(), "{shown} has its own document ids; --doc-ids needs --gold");
        let run = FinishedRun::open(folder)?;
        let (pair, set) = (run.weights.pair(), set.unwrap_or(run.scored_set()));
        ensure!(
            find_pair(self.pair.as_deref(), [])?.is_none_or(|given| given.name() == pair.name()),
            "{shown} is a run for {}; leave out --pair",
            pair.name()
        );
        let gold = Corpus::new(run.gold(set, self.data.as_deref())?, pair, progress)?;
        let mut systems: Vec<_> =
            run.weights.names().map(|name| Named::at(name, run.table(set, name))).collect();
        for mut other in self.systems[1..].iter().cloned() {
            let is_taken =
                run.weights.names().any(|own| [own, &run.label(own)].contains(&&*other.name));
            if let Some(path) = other.source.path().filter(|_| is_taken) {
                other.name = path.display().to_string();
            }
            systems.push(other);
        }
        let mut files = Files::default();
        files.read(run.files());
        Ok(Opened { gold, set, systems, run: Some(run), files })
    }
}

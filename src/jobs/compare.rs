//! Comparing systems on one file: their scores, which differences are significant, and where they lie.

mod compared;
mod held_out;
mod mix;

use std::path::{Path, PathBuf};

pub use compared::{Compared, ReportFiles};
use pronomix_task::Posteriors;
use strum::{EnumMessage, IntoStaticStr, VariantArray};

use super::inputs::Corpus;
use super::run::FinishedRun;
use super::scored::{Opened, Scored};
use super::sources::{Named, Source};
use crate::error::ensure;
use crate::evaluate::Point;
pub use crate::evaluate::{
    Analysis, Breakdown, By, Comparison, Difference, Entry, Estimate, Interval, Options,
    Resampling, TunedOn,
};
use crate::mix::Weights;
use crate::store::Files;
use crate::{Context, Progress, Result, systems};

/// A column of more labels than these is printed only if it is named.
const MOST_LABELS: usize = 50;

/// One of a run's files.
#[derive(Clone, Copy, Debug, IntoStaticStr, VariantArray, EnumMessage)]
#[strum(serialize_all = "lowercase")]
pub enum Set {
    /// The file on which everything was chosen
    Dev,
    /// The file that was predicted
    Test,
}

/// What to compare, and how.
#[derive(Clone, Debug, Default)]
pub struct Compare {
    /// The systems and the gold file. A run folder brings its mix.
    pub scored: Scored,
    /// Which of the run folder's files to compare on; by default test, unless it is blind.
    pub set: Option<Set>,
    /// The weights of a mix of all the systems, which is compared with them.
    pub weights: Option<Source<Weights>>,
    /// The classes that the second mean leaves out; by default the thin ones.
    pub without: Vec<String>,
    /// What to break the scores down by. Unless a column of the labels is named, all are.
    pub breakdown: Vec<String>,
    /// CSV files with the user's own labels for gaps.
    pub labels: Vec<PathBuf>,
    /// The settings of the intervals and the test.
    pub resampling: Resampling,
    /// The files to write.
    pub outputs: ReportFiles,
}

impl Compare {
    /// Reads or runs the systems, and compares them.
    pub fn execute(&self, context: &Context) -> Result<Compared> {
        self.resampling.check()?;
        let has_run = self.scored.gold.is_none();
        ensure!(
            self.set.is_none() || has_run,
            "--set is for a run folder; leave it out, or --gold"
        );
        // No breakdown is named like a file, so that is one of labels.
        let is_file = |name: &&str| name.contains('.') && Path::new(name).is_file();
        let (labels, breakdown): (Vec<_>, Vec<_>) =
            self.breakdown.iter().map(|name| name.trim()).partition(is_file);
        let labels: Vec<_> =
            self.labels.iter().cloned().chain(labels.iter().map(PathBuf::from)).collect();

        let mut opened = self.scored.open(self.set.map(Into::into), context.progress)?;
        opened.files.read(&labels).read(self.weights.as_ref().and_then(Source::path));
        self.outputs.declare(&mut opened.files)?;
        let mut options = Options {
            resampling: self.resampling,
            overlap: opened.overlap()?,
            ..Options::default()
        };
        let tuning = opened.run.as_ref().map(FinishedRun::tuning);
        options.curve = tuning.map(|how| (how.objective_for(&opened.gold.pair), how.step));
        for name in &self.without {
            options.without.push(opened.gold.pair.require_class(name)?);
        }
        let keeps_a_class =
            opened.gold.pair.classes().any(|class| !options.without.contains(&class));
        ensure!(keeps_a_class, "--without leaves out every class; name fewer");
        labels.iter().try_for_each(|path| options.labels.read(path, &opened.gold.gaps))?;
        let mut entries = mix::load(&mut opened, self.weights.as_ref(), &mut options, context)?;
        self.describe_members(&mut opened, &mut entries, context);

        let Opened { gold, set, run, mut files, .. } = opened;
        let mut analysis =
            Analysis::new(set, &gold.pair, &gold.file, &gold.gaps, entries, options)?;
        if let Some(run) = run.filter(|run| set == "test" && run.weights.names().len() == 2)
            && !analysis.curves.is_empty()
            // Without dev, which may have moved, there is only the curve of test.
            && let Ok(curve) = self.curve_on_dev(&run, analysis.lambda, &mut files)
        {
            analysis.curves.insert(0, ("dev".to_owned(), curve));
        }
        files.check()?;
        let labelled = analysis.labelled().filter(|by| by.buckets.len() <= MOST_LABELS);
        let mut labelled: Vec<_> = labelled.map(|by| by.name.clone()).collect();
        if labelled.iter().any(|name| breakdown.contains(&name.as_str())) {
            labelled.clear();
        }
        for name in breakdown.into_iter().chain(labelled.iter().map(String::as_str)) {
            analysis.break_down(name)?;
        }
        Ok(Compared { analysis, apt: None, files, outputs: self.outputs.clone() })
    }

    /// The objective along λ, from the run's tables as they are now.
    fn curve_on_dev(
        &self,
        run: &FinishedRun,
        chosen: Option<f64>,
        files: &mut Files,
    ) -> Result<Vec<Point>> {
        let (pair, tuning) = (run.weights.pair(), run.tuning());
        let dev =
            Corpus::new(run.gold("dev", self.scored.data.as_deref())?, pair, Progress::silent())?;
        let paths: Vec<_> = run.weights.names().map(|name| run.table("dev", name)).collect();
        files.read_task_files("dev", [&dev.file]).read(&paths);
        let tables = paths.iter().map(|path| Ok(Posteriors::read(path, pair, &dev.gaps)?));
        let tables = tables.collect::<Result<Vec<_>>>()?;
        tuning.objective_for(pair).curve(pair, dev.gaps.gold()?, &tables, tuning.step, chosen)
    }

    /// Gives a run's systems their labels, learning curves and candidates.
    fn describe_members(&self, opened: &mut Opened, entries: &mut [Entry], context: &Context) {
        let Some(run) = &opened.run else { return };
        for (name, entry) in run.weights.names().zip(entries) {
            let model = run.model(name);
            (entry.name, entry.curve) = (run.label(name), systems::learning_curve(&model));
            // A table has no candidates, so the page asks the network for them.
            if self.outputs.html.is_some() && run.has_candidates(name) {
                match Named::at(name, model).load(&opened.gold, &mut opened.files, context) {
                    Ok(trained) => entry.focus = trained.focus,
                    Err(error) => context
                        .progress
                        .warn(format!("the page lacks the candidates of {name}: {error}")),
                }
            }
        }
    }
}

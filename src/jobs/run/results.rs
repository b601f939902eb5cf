//! From the systems' predictions to a run's mix, scores and result files.

use pronomix_task::{Gaps, Overlap, Posteriors, TaskFile, predictions};

use super::{Outcome, Run};
use crate::combine::{Dev, Tuned};
use crate::evaluate::{Analysis, Entry, Options};
use crate::store::names::*;
use crate::{Context, Result};

/// Dev or test, with each system's answers.
pub(super) struct Set<'a> {
    pub name: &'static str,
    pub file: &'a TaskFile,
    pub gaps: Gaps,
    pub entries: Vec<Entry>,
}

impl Set<'_> {
    fn tables(&self) -> Vec<Posteriors> {
        self.entries.iter().map(|entry| entry.table.clone()).collect()
    }
}

/// The name and the contents of each file.
type ResultFiles = Vec<(String, Vec<u8>)>;

impl Run {
    /// Tunes the mix on dev, and scores dev and test.
    pub(super) fn results(
        &self,
        sets: [Set<'_>; 2],
        class_counts: &[usize],
        _overlap: &[Overlap],
        context: &Context,
    ) -> Result<(Outcome, ResultFiles)> {
        let mut names: Vec<_> =
            self.recipe.members.iter().map(|member| member.name.clone()).collect();
        let dev = Dev {
            pair: &self.pair,
            gaps: &sets[0].gaps,
            names: &names,
            tables: &sets[0].tables(),
            class_counts: Some(class_counts),
        };
        let how = &self.recipe.tuning;
        let tuning = Tuned::new(dev, how, context.progress)?;
        let weights = &tuning.weights;
        let mix = Some(weights).filter(|weights| !weights.changes_nothing());
        let held_out = mix.and(tuning.held_out.as_ref());
        names.extend(mix.map(|_| COMBINED.to_owned()));

        let (mut files, mut analyses) = (Vec::new(), Vec::new());
        files.extend(held_out.map(|table| (HELD_OUT_FILE.to_owned(), table.to_csv(&self.pair))));
        for set in sets {
            let mixed = weights.apply(&set.tables())?;
            if set.name == "test" {
                let text = predictions::format(&self.pair, &set.gaps, &mixed.decide());
                files.push((PREDICTIONS_FILE.to_owned(), text.into_bytes()));
            }
            let tables = set.entries.iter().map(|entry| &entry.table).chain([&mixed]);
            for (name, table) in names.iter().zip(tables) {
                files.push((table_file(set.name, name), table.to_csv(&self.pair)));
            }
            if set.gaps.gold().is_ok() {
                let options = Options {
                    mix: mix.map(|_| Entry::new(self.recipe.combined_label(), mixed)),
                    weights: mix.cloned(),
                    curve: Some((tuning.objective, how.step)),
                    held_out: held_out.filter(|_| set.name == "dev").cloned(),
                    ..Options::default()
                };
                analyses.push(Analysis::new(
                    set.name,
                    &self.pair,
                    set.file,
                    &set.gaps,
                    set.entries,
                    options,
                )?);
            }
        }

        let outcome = Outcome { pair: self.pair.clone(), names, tuning, sets: analyses };
        let page = outcome.report().page()?;
        let plots = page.plots.into_iter();
        files.extend(
            plots.map(|(name, text)| (format!("{PLOTS_FOLDER}/{name}"), text.into_bytes())),
        );
        files.push((SCORES_FILE.to_owned(), outcome.to_json().into_bytes()));
        files.push((REPORT_FILE.to_owned(), page.html.into_bytes()));
        let weights = outcome.tuning.weights.to_toml(WEIGHTS_FILE.as_ref())?;
        files.push((WEIGHTS_FILE.to_owned(), weights.into_bytes()));
        Ok((outcome, files))
    }
}

//! From the systems' predictions to a run's mix, scores and result files.

use pronomix_task::{Gaps, Overlap, Posteriors, TaskFile, predictions};

use super::{Outcome, Run};
use crate::combine::{Dev, Tuned};
use crate::evaluate::{Analysis, Entry, Options};
use crate::mix::is_close;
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
        overlap: &[Overlap],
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
        let tuning = Tuned::on_file(sets[0].file, dev, how, context.progress)?;
        let weights = &tuning.weights;
        let mix = Some(weights).filter(|weights| !weights.changes_nothing());
        let held_out = mix.and(tuning.held_out.as_ref());
        names.extend(mix.map(|_| COMBINED.to_owned()));

        let (mut files, mut analyses) = (Vec::new(), Vec::new());
        files.extend(held_out.map(|table| (HELD_OUT_FILE.to_owned(), table.to_csv(&self.pair))));
        let is_dev = [true, sets[1].gaps.has_same_text(&sets[0].gaps)];
        if is_dev[1] {
            context.progress.warn("test is the same text as dev, on which everything was chosen; only the mix's weights can be held out");
        }
        let on_dev = weights.apply_to(&sets[0].gaps, &sets[0].tables())?;
        for (set, is_dev) in sets.into_iter().zip(is_dev) {
            let mixed = weights.apply_to(&set.gaps, &set.tables())?;
            if set.name == "test" {
                let text = predictions::format(&self.pair, &set.gaps, &mixed.decide());
                files.push((PREDICTIONS_FILE.to_owned(), text.into_bytes()));
            }
            let tables = set.entries.iter().map(|entry| &entry.table).chain([&mixed]);
            for (name, table) in names.iter().zip(tables) {
                files.push((table_file(set.name, name), table.to_csv(&self.pair)));
            }
            if set.gaps.gold().is_ok() {
                // The held-out table stands for the mix of the tables that it was made from.
                let held_out = held_out.filter(|_| is_close(&mixed, &on_dev)).cloned();
                let entry = mix.map(|_| Entry::new(self.recipe.combined_label(), mixed));
                let options = Options {
                    mixes: match entry {
                        Some(entry) if is_dev && how.lambda.is_none() => {
                            entry.tuned_here(set.name, held_out)
                        }
                        entry => Vec::from_iter(entry),
                    },
                    weights: mix.cloned(),
                    curve: Some((tuning.objective, how.step)),
                    overlap: overlap.iter().filter(|one| one.set == set.name).cloned().collect(),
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

        let outcome = Outcome {
            pair: self.pair.clone(),
            names,
            tuning,
            sets: analyses,
            overlap: overlap.to_vec(),
            inputs: self.inputs()?.inputs,
        };
        let page = outcome.report().page()?;
        let plots = page.plots.into_iter();
        files.extend(plots.map(|(name, bytes)| (format!("{PLOTS_FOLDER}/{name}"), bytes)));
        files.push((SCORES_FILE.to_owned(), outcome.to_json().into_bytes()));
        files.push((REPORT_FILE.to_owned(), page.html.into_bytes()));
        let weights = outcome.tuning.weights.to_toml(WEIGHTS_FILE.as_ref())?;
        files.push((WEIGHTS_FILE.to_owned(), weights.into_bytes()));
        Ok((outcome, files))
    }
}

//! Many runs that differ in their settings and seeds.

use std::path::{Path, PathBuf};

use toml::Value;

use super::execute::note_kept;
use super::job::Run;
use super::recipe::Recipe;
use crate::error::ensure;
use crate::evaluate::Variant;
use crate::report::study::{Results, typed};
use crate::report::tables::{Style, render};
use crate::store::{Outputs, OwnedFolder, Owner, folders};
use crate::{Context, Error, Result};

const RESULT_FILES: [&str; 4] = ["study.csv", "study.json", "study.svg", "study.pdf"];
const MOST_RUNS: usize = 1000;
/// In characters, so that a folder's name stays within 255 bytes.
const LONGEST_NAME: usize = 60;

/// A run for each combination of some settings' values, each repeated with other seeds.
pub(crate) struct Study {
    pub run: Run,
    /// Each setting as [`Recipe::set`] names it, with its values.
    pub varied: Vec<(String, Vec<Value>)>,
    pub repeats: usize,
}

impl Study {
    /// Runs each into a folder of its own inside `out`, and trains no system twice.
    pub fn execute(&self, out: &Path, context: &Context) -> Result<Results> {
        Owner::Study.check(out)?;
        self.run.inputs()?.replace(RESULT_FILES.map(|name| out.join(name))).check()?;
        let base = self.run.cached(context.memory / 4);
        let (mut planned, mut names) = (Vec::new(), Vec::new());
        for values in self.combinations()? {
            let mut runs = Vec::new();
            for repeat in 0..self.repeats {
                let run =
                    Run { recipe: self.recipe(&base.recipe, &values, repeat)?, ..base.clone() };
                let name = self.folder_name(&values, repeat, &names);
                ensure!(
                    !out.join(&name).is_symlink(),
                    "{} is a link, and a study changes nothing through one; remove it",
                    out.join(&name).display()
                );
                run.check(&out.join(&name), context)?;
                names.push(name.clone());
                runs.push((name, run));
            }
            planned.push((values, runs));
        }
        if self.repeats > 1 && !base.recipe.members.iter().any(|member| member.seed().is_some()) {
            context
                .progress
                .warn("no system of the recipe has a seed, so the repeats are all alike");
        }
        let _folder = OwnedFolder::claim(out, Owner::Study)?;

        let (mut variants, mut started) = (Vec::new(), 0);
        for (values, runs) in planned {
            let mut variant = Variant::new(values);
            for (name, run) in runs {
                started += 1;
                context.progress.note(format!("run {started} of {}: {name}", names.len()));
                let found = run.train_and_score(&out.join(&name), &runs_in(out, &[]), context)?;
                variant.add(&name, &found.names, &found.sets);
            }
            variants.push(variant);
        }
        let keys = self.varied.iter().map(|(key, _)| key.clone()).collect();
        let files = [&base.dev, &base.test].map(|file| file.path().file_name().unwrap_or_default());
        let files = files.map(|name| name.to_string_lossy()).join(" and ");
        let results = Results { pair: base.pair, files, keys, variants };
        let ([csv, json, plots @ ..], mut outputs) =
            (RESULT_FILES.map(|name| out.join(name)), Outputs::default());
        outputs.add(csv, render(&[results.table()], Style::Csv));
        outputs.add(json, results.to_json());
        match self.varied.is_empty() {
            // An earlier study's plot would not belong to this table.
            true => plots.iter().for_each(|plot| drop(std::fs::remove_file(plot))),
            false => plots
                .into_iter()
                .zip(results.plot()?)
                .for_each(|(path, plot)| outputs.add(path, plot)),
        }
        outputs.write()?;
        note_kept(&runs_in(out, &names), out, context.progress);
        Ok(results)
    }

    /// One value of each varied setting, in every way.
    fn combinations(&self) -> Result<Vec<Vec<Value>>> {
        let mut all = vec![Vec::new()];
        for (index, (key, values)) in self.varied.iter().enumerate() {
            if self.varied[..index].iter().any(|(earlier, _)| earlier == key) {
                return Err(Error::Request(format!("`{key}` is varied twice; give one list")));
            }
            if all.len() * values.len() * self.repeats > MOST_RUNS {
                let cause = format!("that makes over {MOST_RUNS} runs; vary fewer values");
                return Err(Error::Request(cause));
            }
            let longer = |chosen: &Vec<Value>| -> Vec<_> {
                values.iter().map(|value| [chosen, std::slice::from_ref(value)].concat()).collect()
            };
            all = all.iter().flat_map(longer).collect();
        }
        Ok(all)
    }

    fn recipe(&self, base: &Recipe, values: &[Value], repeat: usize) -> Result<Recipe> {
        let mut recipe = base.clone();
        for ((key, _), value) in self.varied.iter().zip(values) {
            recipe.require(key, value.clone())?;
        }
        for member in &mut recipe.members {
            // An ensemble takes consecutive seeds, and no two repeats may share one.
            if let Some((first, count)) = member.seed() {
                let seed = first.saturating_add(count.saturating_mul(repeat as i64));
                let change = toml::Table::from_iter([("seed".to_owned(), seed.into())]);
                member.config = member.config.clone().with(&change)?;
            }
        }
        Ok(recipe)
    }

    /// Such as `lm.order=2_repeat-1`, and unlike those that are `taken`.
    fn folder_name(&self, values: &[Value], repeat: usize, taken: &[String]) -> String {
        let settings = self.varied.iter().zip(values);
        let parts: Vec<_> =
            settings.map(|((key, _), value)| format!("{key}={}", typed(value))).collect();
        let safe = |c: char| if c.is_alphanumeric() || "._=".contains(c) { c } else { '-' };
        let mut name: String = parts.join("_").chars().map(safe).take(LONGEST_NAME).collect();
        if self.repeats > 1 || name.is_empty() {
            name += &format!("{}repeat-{}", if name.is_empty() { "" } else { "_" }, repeat + 1);
        }
        match taken.iter().any(|other| other.eq_ignore_ascii_case(&name)) {
            true => format!("{name}_{}", taken.len() + 1),
            false => name,
        }
    }
}

/// The run folders in a study's, but for those that have one of the `names`.
pub(crate) fn runs_in(out: &Path, names: &[String]) -> Vec<PathBuf> {
    let mut runs = folders::entries(out);
    runs.retain(|run| Owner::Run.owns(run) && !names.iter().any(|name| run.ends_with(name)));
    runs
}

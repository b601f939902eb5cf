//! Many runs that differ in their settings and seeds.

mod results;

use std::fs;
use std::path::{Path, PathBuf};

use pronomix_task::{Error as FileError, output};
use toml::Value;

use super::finished::FinishedRun;
use super::folder::RunFolder;
use super::job::Run;
use super::recipe::Recipe;
use crate::store::folders;
use crate::{Context, Error, Result};
use results::{Results, Variant, typed};

/// Marks a folder as a study's.
const MARKER_FILE: &str = ".pronomix.study";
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
        let base = self.run.cached(context.memory / 4);
        let (mut planned, mut names) = (Vec::new(), Vec::new());
        for values in self.combinations()? {
            let mut runs = Vec::new();
            for repeat in 0..self.repeats {
                let run =
                    Run { recipe: self.recipe(&base.recipe, &values, repeat)?, ..base.clone() };
                let name = self.folder_name(&values, repeat, &names);
                run.check_settings(context)?;
                RunFolder::check(&out.join(&name))?;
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
        claim(out)?;

        let (mut variants, mut started) = (Vec::new(), 0);
        for (values, runs) in planned {
            let mut variant = Variant::new(values);
            for (name, run) in runs {
                started += 1;
                context.progress.note(format!("run {started} of {}: {name}", names.len()));
                variant.add(&name, &run.train_and_score(&out.join(&name), &runs_in(out), context)?);
            }
            variants.push(variant);
        }
        let keys = self.varied.iter().map(|(key, _)| key.clone()).collect();
        let results = Results { pair: base.pair, keys, variants };
        results.save(out).map(|()| results)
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

/// Refuses anything but a new folder, an empty one, or one that a study has made.
fn claim(out: &Path) -> Result<()> {
    let is_empty = folders::names(out).is_ok_and(|names| names.is_empty());
    if out.exists() && !is_empty && !out.join(MARKER_FILE).exists() {
        let cause = "this exists, and was not made by --repeat or --vary";
        return Err(Error::in_file(out, cause, "choose a new or empty folder for --out"));
    }
    fs::create_dir_all(out).map_err(FileError::writing(out))?;
    Ok(output::write(&out.join(MARKER_FILE), "")?)
}

fn runs_in(out: &Path) -> Vec<PathBuf> {
    let folders = fs::read_dir(out).into_iter().flatten().flatten().map(|entry| entry.path());
    folders.filter(|folder| FinishedRun::is_at(folder)).collect()
}

//! Saving trained systems and their weights as one model.

use std::path::Path;

use super::predict::Model;
use super::sources::{Source, arrange};
use crate::mix::Weights;
use crate::store::{Files, SystemFolder};
use crate::{Context, Error, Result, systems};

/// Copies the `members`, each under its name, and their `weights` into the folder `out`.
pub fn ensemble(
    members: &[(&str, &Model)],
    weights: &Source<Weights>,
    out: &Path,
    context: &Context,
) -> Result<Model> {
    let mut files = Files::default();
    members.iter().for_each(|(_, model)| model.declare(&mut files));
    files.read(weights.path()).replace_system(out).check()?;
    let names = members.iter().map(|(name, _)| *name);
    let weights = arrange(&weights.load()?, names, context.progress)?;
    for (_, model) in members {
        let refuse = |cause: &str, fix: &str| Err(Error::in_file(&model.folder, cause, fix));
        if model.system.pair() != weights.pair() {
            let [own, tuned] = [model.system.pair(), weights.pair()].map(|pair| pair.name());
            let cause = format!("this system's pair, {own}, is not that of the weights, {tuned}");
            return refuse(&cause, "give the systems that the weights were tuned with");
        }
        if !model.is_unchanged() {
            let fix = "give each system a folder of its own, or load it again";
            return refuse("the folder has changed since the system was loaded", fix);
        }
    }
    let folders: Vec<_> = members.iter().map(|(_, model)| model.folder.as_path()).collect();
    systems::save_ensemble(&SystemFolder::claim(out)?, &folders, &weights)?;
    Model::load(out, context)
}

//! A model's file.

use std::path::Path;

use pronomix_task::output::AtomicFile;
use pronomix_task::{Error as FileError, Problem};
use serde_json::{Value, json};

use super::ensemble::{Description, FORMAT, Model};
use crate::Result;
use crate::device::archive::{self, Archive};

impl Model {
    /// Writes the model, with its settings and lexicons, as one safetensors file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let members: Vec<_> = self.members.iter().map(|member| &member.parameters).collect();
        let written = AtomicFile::create(path).and_then(|(temporary, _)| {
            archive::write(temporary.path(), &self.description, &self.shapes, &members)?;
            temporary.commit()
        });
        Ok(written.map_err(FileError::writing(path))?)
    }

    /// Reads what [`Model::save`] wrote, on whatever device.
    pub fn load(path: &Path) -> Result<Self> {
        let archive = Archive::open(path)?;
        let mut stored: Value = archive.description()?;
        let format = stored["format"].as_u64().ok_or_else(|| archive::damaged(path))?;
        if !(1..=FORMAT.into()).contains(&format) {
            let cause = format!(
                "the network has format {format}, and this pronomix reads up to format {FORMAT}"
            );
            return Err(Problem::new(cause, "upgrade pronomix").in_file(path).into());
        }
        if format < 3 {
            migrate(&mut stored).ok_or_else(|| archive::damaged(path))?;
        }
        let description: Description =
            serde_json::from_value(stored).map_err(|_| archive::damaged(path))?;
        let kind = &description.config.kind;
        if kind.check().is_err() || !kind.accepts(&description.inputs) {
            return Err(archive::damaged(path));
        }
        let model = Self::new(description);
        archive.sets(&model.shapes).map(|members| model.with_members(members))
    }
}

/// Turns a description of format 1 or 2 into one of format 3, which has all settings in one table.
fn migrate(stored: &mut Value) -> Option<()> {
    let stored = stored.as_object_mut()?;
    let architecture = stored.remove("architecture")?;
    let (name, sizes) = architecture.as_object()?.iter().next()?;
    let mut settings = sizes.as_object()?.clone();
    for group in [stored.remove("training")?, stored.remove("updates").unwrap_or(json!({}))] {
        settings.extend(group.as_object()?.clone());
    }
    let [decoupled, rounded, fine_tuned] = ["decoupled", "rounded", "fine_tuned"]
        .map(|flag| settings.remove(flag) == Some(json!(true)));
    if decoupled && settings.get("optimiser")? == "adam" {
        settings["optimiser"] = json!("adamw");
    }
    if rounded {
        settings.insert("precision".into(), json!("int16"));
    }
    let tunes_copy = !fine_tuned && settings.get("tuned_layers").is_some_and(|layers| layers != 0);
    stored.insert("tunes_copy".into(), json!(tunes_copy));
    stored.insert("network".into(), json!({ name: settings }));
    stored["format"] = json!(FORMAT);
    Some(())
}

#[cfg(test)]
mod tests {
    use pronomix_task::{Pair, TaskFile};

    use super::*;
    use crate::{Device, NetworkConfig, TrainingJob};

    #[test]
    fn the_settings_of_formats_1_and_2_get_todays_spelling() {
        let migrated = |sizes: Value, optimiser: &str, updates: Option<Value>| {
            let training = json!({ "optimiser": optimiser, "epochs": 7 });
            let mut stored =
                json!({ "format": 2, "architecture": { "encoder": sizes }, "training": training });
            updates.into_iter().for_each(|updates| stored["updates"] = updates);
            migrate(&mut stored).unwrap();
            let config: NetworkConfig = serde_json::from_value(stored["network"].take()).unwrap();
            let names = ["optimiser", "precision", "clip", "epochs"];
            json!([names.map(|name| json!(config)["encoder"][name].take()), stored["tunes_copy"]])
        };
        let rounded = migrated(json!({ "rounded": true, "tuned_layers": 0 }), "adam", None);
        assert_eq!(rounded, json!([["adam", "int16", 0.0, 7], false]));
        let copy = migrated(json!({ "rounded": false, "tuned_layers": 1 }), "adagrad", None);
        assert_eq!(copy, json!([["adagrad", "f32", 0.0, 7], true]));
        let sizes = json!({ "tuned_layers": 1, "precision": "int8", "fine_tuned": true });
        let tuned = migrated(sizes, "adam", Some(json!({ "decoupled": true, "clip": 2.0 })));
        assert_eq!(tuned, json!([["adamw", "int8", 2.0, 7], false]));
    }

    /// The checksum is right in each case, so only the description's sense can tell.
    #[test]
    fn a_description_that_is_newer_or_unsound_is_refused() {
        let (file, pair) =
            (tempfile::NamedTempFile::new().unwrap(), Pair::builtin("en-fr").unwrap());
        std::fs::write(&file, "il\t\tIt rains\tREPLACE_0 pleuvoir|VER\t\n").unwrap();
        let config = NetworkConfig::all().next().unwrap();
        let files = [TaskFile::open(&file).unwrap()];
        let (model, _) = TrainingJob::new(&config, &pair, &files, &Device::cpu())
            .untrained(&mut |_| {})
            .unwrap();
        let refusal = |place: &str, change: fn(&mut Value)| {
            let mut description = serde_json::to_value(&model.description).unwrap();
            change(description.pointer_mut(place).unwrap());
            archive::write(
                file.path(),
                &description,
                &model.shapes,
                &[&model.members[0].parameters],
            )
            .unwrap();
            Model::load(file.path()).err().map(|error| error.to_string())
        };
        assert_eq!(refusal("/format", |_| {}), None);
        assert!(
            refusal("/format", |format| *format = (FORMAT + 1).into())
                .unwrap()
                .contains("upgrade pronomix")
        );
        let listed_twice = refusal("/lexicons/1/symbols", |symbols| {
            symbols.as_array_mut().unwrap().push("rains".into())
        });
        let dropping = refusal("/lexicons/1/drops_unknown", |flag| *flag = true.into());
        assert!([listed_twice, dropping].into_iter().all(|said| said.unwrap().contains("damaged")));
    }
}

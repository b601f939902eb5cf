//! A model's file.

use std::path::Path;

use pronomix_task::output::AtomicFile;
use pronomix_task::{Error as FileError, Problem};
use serde::Deserialize;

use super::ensemble::{Description, FORMAT, Model};
use crate::Result;
use crate::device::archive::{self, Archive};

impl Model {
    /// Writes the model, with its settings and lexicons, as one safetensors file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let members: Vec<_> = self.members.iter().collect();
        let written = AtomicFile::create(path).and_then(|(temporary, _)| {
            archive::write(temporary.path(), &self.description, &self.shapes, &members)?;
            temporary.commit()
        });
        Ok(written.map_err(FileError::writing(path))?)
    }

    /// Reads what [`Model::save`] wrote, on whatever device.
    pub fn load(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            format: u32,
        }
        let archive = Archive::open(path)?;
        let Versioned { format } = archive.description()?;
        if !(1..=FORMAT).contains(&format) {
            let cause = format!(
                "the network has format {format}, and this pronomix reads up to format {FORMAT}"
            );
            return Err(Problem::new(cause, "upgrade pronomix").in_file(path).into());
        }
        let description: Description = archive.description()?;
        let kind = &description.config.kind;
        if kind.check().is_err() || !kind.accepts(&description.inputs) {
            return Err(archive::damaged(path));
        }
        let model = Self::new(description);
        archive.sets(&model.shapes).map(|members| model.with_members(members))
    }
}

#[cfg(test)]
mod tests {
    use pronomix_task::{Pair, TaskFile};
    use serde_json::Value;

    use super::*;
    use crate::{Device, NetworkConfig, TrainingJob};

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
            archive::write(file.path(), &description, &model.shapes, &[&model.members[0]]).unwrap();
            Model::load(file.path()).err().map(|error| error.to_string())
        };
        assert_eq!(refusal("/format", |_| {}), None);
        assert!(
            refusal("/format", |format| *format = 3.into()).unwrap().contains("upgrade pronomix")
        );
        let listed_twice = refusal("/lexicons/1/symbols", |symbols| {
            symbols.as_array_mut().unwrap().push("rains".into())
        });
        let dropping = refusal("/lexicons/1/drops_unknown", |flag| *flag = true.into());
        assert!([listed_twice, dropping].into_iter().all(|said| said.unwrap().contains("damaged")));
    }
}

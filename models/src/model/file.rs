//! A model's file.

use std::path::Path;

use pronomix_task::output::Draft;
use pronomix_task::{Error as FileError, Fault};
use serde::Deserialize;

use super::{Description, Model};
use crate::Result;
use crate::archive::{self, Archive};

pub(super) const FORMAT: u32 = 1;

impl Model {
    /// Writes the model, with its settings and lexicons, as one safetensors file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let members: Vec<_> = self.members.iter().collect();
        let written = Draft::create(path).and_then(|(draft, _)| {
            archive::write(draft.path(), &self.description, &self.shapes, &members)?;
            draft.commit()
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
        if format != FORMAT {
            let cause =
                format!("the network has format {format}, and this pronomix reads format {FORMAT}");
            return Err(Fault::new(cause, "upgrade pronomix").in_file(path).into());
        }
        let description: Description = archive.description()?;
        let model = description.architecture.check().ok().and_then(|()| Self::new(description));
        let mut model = model.ok_or_else(|| archive::damaged(path))?;
        model.members = archive.sets(&model.shapes)?;
        Ok(model)
    }
}

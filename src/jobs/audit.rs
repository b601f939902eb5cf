//! Finding the pronouns of a translation that a model doubts.

use std::path::PathBuf;

use pronomix_task::input::Lines;

use super::{Model, TextOptions, open_translation};
use crate::error::ensure;
use crate::store::{Files, Outputs};
use crate::translations::{Parser, audit};
use crate::{Context, Result};

/// The options of `audit`.
#[derive(Clone)]
pub(crate) struct Audit {
    pub model: PathBuf,
    pub source: PathBuf,
    pub translation: PathBuf,
    pub alignment: Option<PathBuf>,
    /// The least doubt that is listed.
    pub threshold: f64,
    pub html: Option<PathBuf>,
    pub text: TextOptions,
}

impl Audit {
    pub const THRESHOLD: f64 = 0.5;

    /// The findings, and the page that is still to be written. Plain text needs a `parser`.
    pub fn execute(
        self,
        parser: Option<&dyn Parser>,
        context: &Context,
    ) -> Result<(audit::Audit, Outputs)> {
        ensure!((0.0..=1.0).contains(&self.threshold), "choose a --threshold from 0 to 1");
        let (model, mut files) = (Model::load(&self.model, context)?, Files::default());
        model.declare(&mut files);
        self.text.declare(&mut files);
        files.read([&self.source, &self.translation]).read(&self.alignment);
        files.write("--html", &self.html).check()?;

        let source = Lines::open(&self.source)?;
        let translation = open_translation(&self.translation, self.alignment.as_ref())?;
        let preparation = self.text.preparation(model.system.pair(), parser, context);
        let text = preparation.prepare(source, vec![translation])?;
        let audit = audit::Audit::new(&text[0], &*model.system, self.threshold, context)?;
        let mut outputs = Outputs::default();
        if let Some(path) = &self.html {
            outputs.add(path, audit.to_html()?);
        }
        Ok((audit, outputs))
    }
}

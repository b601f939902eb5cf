//! Finding the pronouns of translations that are probably wrong.

use std::path::PathBuf;
use std::sync::Arc;

use pronomix_task::extract::TargetWords;

use super::Model;
use super::text::{TextOptions, Texts};
use crate::error::ensure;
use crate::evaluate::Resampling;
use crate::store::{Files, Outputs};
use crate::translations::audit::{self, add_model, add_peers};
use crate::translations::{Languages, Parser};
use crate::{Context, Result};

/// The options of `audit`.
#[derive(Clone)]
pub struct Audit {
    /// What is audited, and any reference.
    pub texts: Texts,
    /// A trained system whose opinion counts too.
    pub model: Option<Arc<Model>>,
    /// The least doubt that is listed.
    pub threshold: f64,
    /// The page to write.
    pub html: Option<PathBuf>,
    /// The settings of the tests between translations.
    pub resampling: Resampling,
    /// The encoder, and the parsers for the model.
    pub text: TextOptions,
}

impl Audit {
    /// About half of the findings from here on are errors that raters mark.
    pub const THRESHOLD: f64 = 0.3;

    /// The findings, and the page that is still to be written. With a model, plain text needs a `parser`.
    pub fn execute(
        &self,
        parser: Option<&dyn Parser>,
        context: &Context,
    ) -> Result<(audit::Audit, Outputs)> {
        ensure!((0.0..=1.0).contains(&self.threshold), "choose a --threshold from 0 to 1");
        self.resampling.check()?;
        let (languages, mut files) = (self.languages()?, Files::default());
        self.model.iter().for_each(|model| model.declare(&mut files));
        self.text.declare(&mut files);
        self.texts.declare(&mut files);
        files.write("--html", &self.html).check()?;

        let (texts, links) = self.texts.read(languages, context)?;
        let systems = texts.names.len();
        let extract = |model: &Arc<Model>| {
            let (pair, own) = (model.system.pair(), &texts.targets[..systems]);
            let preparation = self.text.preparation(pair, parser, context);
            let bitexts =
                preparation.prepare(&texts.source, own, &links[..systems.min(links.len())])?;
            bitexts
                .iter()
                .map(|text| text.extract(pair, TargetWords::ForSystems))
                .collect::<Result<Vec<_>>>()
        };
        let tasks = self.model.as_ref().map(extract).transpose()?.unwrap_or_default();
        let mut reading = audit::read(&texts, self.text.auditor(), &|_, _| true, context)?;
        add_peers(&texts, &mut reading.pronouns);
        for ((task, pronouns), model) in
            tasks.iter().zip(&mut reading.pronouns).zip(self.model.iter().cycle())
        {
            add_model(&*model.system, (&texts.source, task), pronouns, context)?;
        }
        let (audit, mut outputs) = (
            audit::Audit::new(&texts, reading, self.threshold, self.resampling),
            Outputs::default(),
        );
        if let Some(path) = &self.html {
            outputs.add(path, audit.to_html()?);
        }
        Ok((audit, outputs))
    }

    /// The expected number of wrong pronouns in the last line of each translation. The lines before
    /// it are its context, and the translations are no evidence for each other.
    pub fn score_candidates(&self, context: &Context) -> Result<Vec<f64>> {
        let (texts, _) =
            Texts { force: true, ..self.texts.clone() }.read(self.languages()?, context)?;
        let reading = audit::read(
            &texts,
            self.text.auditor(),
            &|_, line| line + 1 == texts.source.lines.len(),
            context,
        )?;
        let sum = |own: &Vec<audit::Checked>| {
            own.iter().fold(0.0, |sum, one| sum + reading.mix.doubt(&one.evidence))
        };
        Ok(reading.pronouns.iter().map(sum).collect())
    }

    fn languages(&self) -> Result<Languages> {
        let (Texts { pair, language, .. }, file) = (&self.texts, self.texts.language.as_deref());
        let Some(model) = &self.model else {
            self.text.check_no_parser("only --model needs a parser")?;
            return match language {
                Some(file) if pair.is_none() => Languages::from_english(file),
                _ => Languages::new(&self.texts.find_pair([])?, file),
            };
        };
        let (own, folder) = (model.system.pair(), model.folder.display());
        if let Some(given) = super::find_pair(pair.as_deref(), [])? {
            ensure!(
                given.languages() == own.languages(),
                "{folder} is for {}, and not for {}; check --model and --pair",
                own.name(),
                given.name()
            );
        }
        Languages::new(own, file)
    }
}

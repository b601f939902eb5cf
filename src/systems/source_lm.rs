//! The source-aware n-gram model: section 3 of Hardmeier (2016).

use std::path::Path;

use pronomix_lm::LanguageModel;
use pronomix_lm::lattice::{Choice, Posterior};
use pronomix_task::{Class, Pair, Sentence, TaskFile};

use super::decoding::{self, Decoder};
use super::destination::Staging;
use super::{NGRAMS_FILE, Prediction, System, TrainingData};
use crate::rewrite::{self, Form};
use crate::{Context, Error, Result, ngram};

pronomix_models::settings! {
    /// The settings of the source-aware n-gram model. The defaults are the paper's.
    pub struct LmSettings {
        /// The length of the longest n-grams
        order: usize = 6,
        /// For each order from 1, drop the n-grams seen this often or less
        prune: Vec<u32> = Vec::new(),
        /// approximate (SRILM's, as in the paper), exact or best-path
        posteriors: Posterior = Posterior::Approximate,
    }
}

pub(super) struct SourceLm {
    pair: Pair,
    model: Box<dyn LanguageModel>,
    posterior: Posterior,
}

/// As in the paper, a gap may hold only the classes that training has seen.
fn choices(model: &dyn LanguageModel, pair: &Pair, name: &Path) -> Result<Vec<(Choice, Class)>> {
    let known = |class| {
        Some((decoding::known(model, &rewrite::class_token(pair.class_name(class)))?, class))
    };
    let choices: Vec<_> = pair.classes().filter_map(known).collect();
    // Every pair has OTHER, so that alone does not show that the model is for this one.
    if choices.iter().all(|&(_, class)| class == pair.other()) {
        let cause =
            format!("the model has no REPLACE_<class> token for any pronoun of {}", pair.name());
        let mend = "train it on the output of `pronomix rewrite` for this pair, or use `train baseline` for a target-only model";
        return Err(Error::in_file(name, cause, mend));
    }
    Ok(choices)
}

pub(super) fn train(
    settings: &LmSettings,
    data: TrainingData<'_>,
    staging: &Staging<'_>,
    context: &Context,
) -> Result<()> {
    let line = |sentence: &Sentence| rewrite::line(sentence, Some(data.pair), Form::Training);
    let path = decoding::provide_model(
        decoding::estimator(settings.order, &settings.prune),
        data,
        line,
        staging,
        context,
    )?;
    let name = data.model.or(data.train.first().map(TaskFile::path)).unwrap_or(&path);
    let choices = choices(&*ngram::load(&path, &context.progress)?, data.pair, name)?;
    for class in data.pair.classes().filter(|class| choices.iter().all(|(_, known)| known != class))
    {
        context.progress.warn(format!(
            "the model has not seen the class `{}`, and will never predict it",
            data.pair.class_name(class)
        ));
    }
    Ok(())
}

impl SourceLm {
    pub fn load(
        folder: &Path,
        pair: Pair,
        settings: toml::Table,
        context: &Context,
    ) -> Result<Self> {
        let settings: LmSettings = settings
            .try_into()
            .map_err(|error| Error::in_file(folder, error.message(), "train it again"))?;
        Ok(Self {
            pair,
            model: ngram::load(&folder.join(NGRAMS_FILE), &context.progress)?,
            posterior: settings.posteriors,
        })
    }
}

impl System for SourceLm {
    fn pair(&self) -> &Pair {
        &self.pair
    }

    fn predict(&self, file: &TaskFile, _: &Context) -> Result<Prediction> {
        let choices = choices(&*self.model, &self.pair, Path::new(NGRAMS_FILE))?;
        Decoder {
            model: &*self.model,
            pair: &self.pair,
            choices,
            with_pronouns: true,
            posterior: self.posterior,
        }
        .predict(file)
    }
}

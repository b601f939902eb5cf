//! The source-aware n-gram model: section 3 of Hardmeier (2016).

use std::path::Path;

use pronomix_lm::LanguageModel;
use pronomix_lm::lattice::Posterior;
use pronomix_task::{Pair, Sentence, TaskFile};

use super::decoding::{self, Decoder};
use super::traits::about;
use super::{Family, Saved, Staging, System, Trainer, TrainingData};
use crate::error::ensure;
use crate::store::names::NGRAMS_FILE;
use crate::systems::rewrite::{self, Form};
use crate::{Context, Error, Result, ngram};

pronomix_task::settings! {
    /// The settings of the source-aware n-gram model. The defaults are the paper's.
    pub(super) struct SourceLm {
        /// The length of the longest n-grams
        order: usize = 6,
        /// For each order from 1, drop the n-grams seen this often or less
        prune: Vec<u32> = Vec::new(),
        /// approximate (SRILM's, as in the paper), exact or best-path
        posteriors: Posterior = Posterior::Approximate,
        /// Whether the source pronoun stands before each gap
        source_pronoun: bool = true,
    }
}

/// Whether a model has seen a source pronoun directly before a class. Its words alone do not tell,
/// as a target may quote the source language.
fn has_source_pronouns(decoder: &Decoder) -> bool {
    let capitalised = |word: &String| {
        let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
        [word.clone(), first.to_uppercase() + rest]
    };
    let (model, pronouns) = (&*decoder.model, decoder.pair.source_pronouns());
    let classes =
        decoder.pair.classes().map(|class| rewrite::class_token(decoder.pair.class_name(class)));
    let classes: Vec<_> = classes.collect();
    pronouns
        .iter()
        .flat_map(capitalised)
        .any(|pronoun| classes.iter().any(|class| decoding::has_bigram(model, [&pronoun, class])))
}

impl SourceLm {
    /// As in the paper, a gap may hold only the classes that training has seen.
    fn decoder(&self, model: Box<dyn LanguageModel>, pair: &Pair, name: &Path) -> Result<Decoder> {
        let known = |class| {
            Some((decoding::known(&*model, &rewrite::class_token(pair.class_name(class)))?, class))
        };
        let choices: Vec<_> = pair.classes().filter_map(known).collect();
        // Every pair has OTHER, so that alone does not show that the model is for this one.
        if choices.iter().all(|&(_, class)| class == pair.other()) {
            let cause = format!(
                "the model has no REPLACE_<class> token for any pronoun of {}",
                pair.name()
            );
            let fix = "train it on the output of `pronomix rewrite` for this pair, or use `train baseline` for a target-only model";
            return Err(Error::in_file(name, cause, fix));
        }
        Ok(Decoder {
            model,
            pair: pair.clone(),
            choices,
            with_pronouns: self.source_pronoun,
            posterior: self.posteriors,
        })
    }
}

impl Trainer for SourceLm {
    about! {
        name: "lm",
        summary: "The source-aware n-gram model of UU-Hardmeier",
        example: "--pair en-fr --lm source-aware.arpa.gz",
    }

    fn family(&self) -> Family {
        Family::Ngram { text_suffices: false }
    }

    fn check(&self) -> Result<()> {
        Ok(decoding::estimator(self.order, &self.prune).check()?)
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        ensure!(
            data.model.is_none() || data.train.is_empty(),
            "--lm gives a finished model, so nothing would be learnt from --train; leave one out"
        );
        let is_aware = self.source_pronoun;
        let line = |sentence: &Sentence| {
            rewrite::tokens(sentence, Some(data.pair), Form::Training, is_aware)
        };
        let estimator = decoding::estimator(self.order, &self.prune);
        let path = decoding::provide_model(estimator, data, line, folder, context)?;
        let name = data.model.or(data.train.first().map(TaskFile::path)).unwrap_or(&path);
        let decoder = self.decoder(ngram::load(&path, &context.progress)?, data.pair, name)?;
        let can_tell = decoder.model.order() > 1 && !data.pair.source_pronouns().is_empty();
        if data.model.is_some() && can_tell && has_source_pronouns(&decoder) != is_aware {
            let (has, fix) = if is_aware { ("has no", "false") } else { ("has a", "true") };
            context.progress.warn(format!(
                "{} {has} source pronoun before its classes, so it does not fit what it will be asked; give --source-pronoun {fix}",
                name.display()
            ));
        }
        for class in decoder.unknown_classes() {
            context.progress.warn(format!(
                "the model has not seen the class `{class}`, and will never predict it"
            ));
        }
        Ok(decoder.into_system())
    }

    fn load(&self, saved: &Saved<'_>, context: &Context) -> Result<Box<dyn System>> {
        let path = saved.folder.join(NGRAMS_FILE);
        Ok(self.decoder(ngram::load(&path, &context.progress)?, saved.pair(), &path)?.into_system())
    }
}

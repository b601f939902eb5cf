//! The task's official baseline: a target-only n-gram model that tries fillers in each gap.
//!
//! A gap may hold any spelling of a pronoun, one of some frequent other words, or nothing at the
//! price of the NONE penalty. The best sentence wins.

use std::collections::BTreeMap;
use std::path::Path;

use pronomix_lm::LanguageModel;
use pronomix_lm::lattice::{Choice, Posterior, Token};
use pronomix_task::{Gaps, Pair, Scores, Sentence, TaskFile};
use serde::{Deserialize, Serialize};

use super::decoding::{self, Decoder};
use super::destination::Staging;
use super::{NGRAMS_FILE, Prediction, System, TrainingData};
use crate::{Context, Error, Result, ngram};

pronomix_models::settings! {
    /// The settings of the baseline.
    pub struct BaselineSettings {
        /// The length of the longest n-grams
        order: usize = 5,
        /// For each order from 1, drop the n-grams seen this often or less
        prune: Vec<u32> = Vec::new(),
        /// How many of the words most often removed from OTHER gaps are tried as fillers
        fillers: usize = 20,
        /// The log10 penalties for an empty gap to try on dev; one value fixes it
        none_penalty: Vec<f64> = (0..=12).map(|step| 0.0 - f64::from(step) / 2.0).collect(),
    }
}

impl BaselineSettings {
    pub(super) fn check(&self) -> Result<()> {
        if self.none_penalty.is_empty()
            || !self.none_penalty.iter().all(|penalty| (-1000.0..=1000.0).contains(penalty))
        {
            return Err(Error::Request(
                "the setting `none_penalty` needs one or more numbers from -1000 to 1000".into(),
            ));
        }
        Ok(decoding::estimator(self.order, &self.prune).check()?)
    }
}

/// What the baseline learns besides its model.
#[derive(Serialize, Deserialize)]
pub(crate) struct Fillers {
    other_fillers: Vec<String>,
    none_penalty: f64,
}

pub(super) struct Baseline {
    pair: Pair,
    model: Box<dyn LanguageModel>,
    fillers: Fillers,
}

/// The target lemmas with each gap filled again: by its class, or for OTHER by what was removed.
fn filled(sentence: &Sentence, pair: &Pair) -> String {
    let word = |token| match token {
        pronomix_task::Token::Word { lemma, .. } => Some(lemma),
        pronomix_task::Token::Gap(gap) => match gap.class {
            Some(class) if class != pair.other() => Some(pair.class_name(class)),
            _ => sentence.removed(gap),
        },
    };
    sentence.target().filter_map(word).collect::<Vec<_>>().join(" ")
}

/// The words most often removed from OTHER gaps; the pair's own list if there is no training data.
fn other_fillers(data: TrainingData<'_>, count: usize) -> Result<Vec<String>> {
    let pair = data.pair;
    if data.train.is_empty() {
        return Ok(pair.fillers().iter().take(count).cloned().collect());
    }
    let mut counts = BTreeMap::<String, usize>::new();
    for file in data.train {
        for sentence in file.sentences(pair)? {
            let sentence = sentence?;
            let removed = sentence
                .gaps()
                .iter()
                .filter(|gap| gap.class == Some(pair.other()))
                .filter_map(|gap| sentence.removed(gap));
            for word in
                removed.filter(|word| pair.class(word).is_none_or(|class| class == pair.other()))
            {
                *counts.entry(word.to_owned()).or_default() += 1;
            }
        }
    }
    let mut words: Vec<_> = counts.into_iter().collect();
    words.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    Ok(words.into_iter().take(count).map(|(word, _)| word).collect())
}

pub(super) fn train(
    settings: &BaselineSettings,
    data: TrainingData<'_>,
    staging: &Staging<'_>,
    context: &Context,
) -> Result<Fillers> {
    let (pair, progress) = (data.pair, &context.progress);
    let fillers = Fillers {
        other_fillers: other_fillers(data, settings.fillers)?,
        none_penalty: settings.none_penalty[0],
    };
    let estimator = decoding::estimator(settings.order, &settings.prune);
    let path = decoding::provide_model(
        estimator,
        data,
        |sentence| filled(sentence, pair),
        staging,
        context,
    )?;
    let mut baseline =
        Baseline { pair: pair.clone(), model: ngram::load(&path, progress)?, fillers };
    let choices = baseline.decoder().choices;
    for class in pair.classes().filter(|class| choices.iter().all(|(_, known)| known != class)) {
        progress.warn(format!(
            "the model does not know the word `{}`, and will never predict it",
            pair.class_name(class)
        ));
    }
    progress.note(format!("OTHER fillers: {}", baseline.fillers.other_fillers.join(" ")));
    match data.dev {
        _ if settings.none_penalty.len() == 1 => {}
        Some(dev) => baseline.tune(&settings.none_penalty, dev, context)?,
        None => progress.warn(format!(
            "without --dev the NONE penalty is not tuned, and stays {}",
            settings.none_penalty[0]
        )),
    }
    Ok(baseline.fillers)
}

impl Baseline {
    pub fn load(folder: &Path, pair: Pair, fillers: Fillers, context: &Context) -> Result<Self> {
        Ok(Self {
            pair,
            model: ngram::load(&folder.join(NGRAMS_FILE), &context.progress)?,
            fillers,
        })
    }

    fn decoder(&self) -> Decoder<'_> {
        let (model, pair, other) = (&*self.model, &self.pair, self.pair.other());
        let pronouns = pair
            .classes()
            .filter(|&class| class != other)
            .flat_map(|class| pair.spellings(class).map(move |word| (word, class)));
        let words =
            pronouns.chain(self.fillers.other_fillers.iter().map(|word| (word.as_str(), other)));
        let mut choices: Vec<_> = words
            .filter_map(|(word, class)| Some((decoding::known(model, word)?, class)))
            .collect();
        choices.push((Choice { token: Token::Empty, weight: self.fillers.none_penalty }, other));
        Decoder { model, pair, choices, with_pronouns: false, posterior: Posterior::BestPath }
    }

    /// Takes the first penalty with the best dev macro-recall.
    fn tune(&mut self, penalties: &[f64], dev: &TaskFile, context: &Context) -> Result<()> {
        let gaps = Gaps::read(dev, &self.pair)?;
        let mut best = (f64::NEG_INFINITY, penalties[0]);
        for &penalty in penalties {
            self.fillers.none_penalty = penalty;
            let recall = Scores::new(
                &self.pair,
                gaps.gold()?,
                &self.decoder().predict(dev)?.posteriors.decide(),
            )
            .macro_recall;
            context
                .progress
                .note(format!("NONE penalty {penalty:>5}: dev macro-R {:.2}", 100.0 * recall));
            if recall > best.0 {
                best = (recall, penalty);
            }
        }
        self.fillers.none_penalty = best.1;
        context.progress.note(format!("chose the NONE penalty {}", best.1));
        Ok(())
    }
}

impl System for Baseline {
    fn pair(&self) -> &Pair {
        &self.pair
    }

    fn predict(&self, file: &TaskFile, _: &Context) -> Result<Prediction> {
        self.decoder().predict(file)
    }
}

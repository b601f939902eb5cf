//! The task's official baseline: a target-only n-gram model that tries fillers in each gap.
//!
//! A gap may hold any spelling of a pronoun, one of some frequent other words, or nothing at the
//! price of the NONE penalty. The best sentence wins.

use std::collections::BTreeMap;

use pronomix_lm::LanguageModel;
use pronomix_lm::lattice::{Choice, Posterior, Token};
use pronomix_task::{Gaps, Pair, Scores, Sentence, TaskFile};
use serde::{Deserialize, Serialize};

use super::decoding::{self, Decoder};
use super::{Family, Saved, Staging, System, Trainer, TrainingData};
use crate::card::NGRAMS_FILE;
use crate::{Context, Error, Result, ngram};

pronomix_task::settings! {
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

/// What the baseline learns besides its model.
#[derive(Serialize, Deserialize)]
struct Fillers {
    other_fillers: Vec<String>,
    none_penalty: f64,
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

impl Trainer for BaselineSettings {
    fn name(&self) -> &'static str {
        "baseline"
    }

    fn summary(&self) -> &'static str {
        "The task's official baseline: a target-only n-gram model that tries fillers in each gap"
    }

    fn example(&self) -> &'static str {
        "--lm mono+para.5.fr.lemma.trie.kenlm --dev dev.en-fr.data.gz"
    }

    fn family(&self) -> Family {
        Family::Ngram { text_suffices: true }
    }

    fn uses_dev(&self) -> bool {
        true
    }

    fn check(&self) -> Result<()> {
        if self.none_penalty.is_empty()
            || !self.none_penalty.iter().all(|penalty| (-1000.0..=1000.0).contains(penalty))
        {
            return Err(Error::Request(
                "the setting `none_penalty` needs one or more numbers from -1000 to 1000".into(),
            ));
        }
        Ok(decoding::estimator(self.order, &self.prune).check()?)
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let (pair, progress, none_penalty) = (data.pair, &context.progress, self.none_penalty[0]);
        let mut fillers =
            Fillers { other_fillers: other_fillers(data, self.fillers)?, none_penalty };
        let estimator = decoding::estimator(self.order, &self.prune);
        let path = decoding::provide_model(
            estimator,
            data,
            |sentence| filled(sentence, pair),
            folder,
            context,
        )?;
        let mut decoder = fillers.decoder(ngram::load(&path, progress)?, pair);
        for class in decoder.unknown_classes() {
            progress.warn(format!(
                "the model does not know the word `{class}`, and will never predict it"
            ));
        }
        progress.note(format!("OTHER fillers: {}", fillers.other_fillers.join(" ")));
        match data.dev {
            _ if self.none_penalty.len() == 1 => {}
            Some(dev) => {
                fillers.none_penalty = tune(&mut decoder, &self.none_penalty, dev, context)?
            }
            None => progress.warn(format!(
                "without --dev the NONE penalty is not tuned, and stays {none_penalty}"
            )),
        }
        folder.card.set_state(fillers);
        Ok(decoder.into_system())
    }

    fn load(&self, saved: &Saved<'_>, context: &Context) -> Result<Box<dyn System>> {
        let fillers: Fillers = saved.card.state(saved.folder)?;
        let model = ngram::load(&saved.folder.join(NGRAMS_FILE), &context.progress)?;
        Ok(fillers.decoder(model, saved.pair()).into_system())
    }
}

impl Fillers {
    /// The first choices are words, and the last is the empty gap.
    fn decoder(&self, model: Box<dyn LanguageModel>, pair: &Pair) -> Decoder {
        let other = pair.other();
        let pronouns = pair
            .classes()
            .filter(|&class| class != other)
            .flat_map(|class| pair.spellings(class).map(move |word| (word, class)));
        let words = pronouns.chain(self.other_fillers.iter().map(|word| (word.as_str(), other)));
        let mut choices: Vec<_> = words
            .filter_map(|(word, class)| Some((decoding::known(&*model, word)?, class)))
            .collect();
        choices.push((Choice { token: Token::Empty, weight: self.none_penalty }, other));
        Decoder {
            model,
            pair: pair.clone(),
            choices,
            with_pronouns: false,
            posterior: Posterior::BestPath,
        }
    }
}

/// Takes the first penalty with the best dev macro-recall.
fn tune(
    decoder: &mut Decoder,
    penalties: &[f64],
    dev: &TaskFile,
    context: &Context,
) -> Result<f64> {
    let (gaps, empty) = (Gaps::read(dev, &decoder.pair)?, decoder.choices.len() - 1);
    let mut best = (f64::NEG_INFINITY, penalties[0]);
    for &penalty in penalties {
        decoder.choices[empty].0.weight = penalty;
        let recall =
            Scores::new(&decoder.pair, gaps.gold()?, &decoder.predict(dev)?.decide()).macro_recall;
        context
            .progress
            .note(format!("NONE penalty {penalty:>5}: dev macro-R {:.2}", 100.0 * recall));
        if recall > best.0 {
            best = (recall, penalty);
        }
    }
    decoder.choices[empty].0.weight = best.1;
    context.progress.note(format!("chose the NONE penalty {}", best.1));
    Ok(best.1)
}

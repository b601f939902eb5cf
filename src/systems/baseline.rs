//! The task's official baseline: a target-only n-gram model that tries fillers in each gap.
//!
//! A gap may hold any spelling of a pronoun, one of some frequent other words, or nothing at the
//! price of the NONE penalty. The best sentence wins.

mod fillers;

use pronomix_lm::LanguageModel;
use pronomix_lm::lattice::{Choice, Posterior, Token};
use pronomix_task::{Gaps, Pair, Scores, Sentence, TaskFile};
use serde::{Deserialize, Serialize};

use super::decoding::{self, Decoder};
use super::traits::about;
use super::{Family, Saved, Staging, System, Trainer, TrainingData};
use crate::store::names::NGRAMS_FILE;
use crate::{Context, Error, Result, ngram};
use fillers::{FillerChoice, Fillers};

pronomix_task::settings! {
    /// The settings of the baseline.
    pub(super) struct Baseline {
        /// The length of the longest n-grams
        order: usize = 5,
        /// For each order from 1, drop the n-grams seen this often or less
        prune: Vec<u32> = Vec::new(),
        /// The fillers for OTHER: official, or the number of the words most often removed from
        /// OTHER gaps; 20 of those where there is no official list
        fillers: FillerChoice = FillerChoice::Official,
        /// The log10 penalties for an empty gap to try on dev; one value fixes it
        none_penalty: Vec<f64> = (0..=12).map(|step| 0.0 - f64::from(step) / 2.0).collect(),
    }
}

/// What the baseline learns besides its model.
#[derive(Serialize, Deserialize)]
struct Learnt {
    #[serde(flatten)]
    fillers: Fillers,
    none_penalty: f64,
}

/// The target lemmas with each gap filled again: by its class, or for OTHER by what was removed.
fn filled(sentence: &Sentence, pair: &Pair) -> String {
    let word = |token| match token {
        pronomix_task::Token::Word { lemma, .. } => Some(lemma),
        pronomix_task::Token::Gap(gap) => match gap.class {
            Some(class) if pair.is_pronoun(class) => Some(pair.class_name(class)),
            _ => sentence.removed(gap),
        },
    };
    sentence.target().filter_map(word).collect::<Vec<_>>().join(" ")
}

impl Trainer for Baseline {
    about! {
        name: "baseline",
        summary: "The task's official baseline: a target-only n-gram model that tries fillers in each gap",
        example: "--lm mono+para.5.fr.lemma.trie.kenlm --dev dev.en-fr.data.gz",
    }

    fn family(&self) -> Family {
        Family::Ngram { text_suffices: true }
    }

    fn uses_dev(&self) -> bool {
        true
    }

    fn check(&self) -> Result<()> {
        let Self { order, prune, none_penalty, .. } = self;
        if none_penalty.is_empty()
            || !none_penalty.iter().all(|penalty| (-1000.0..=1000.0).contains(penalty))
        {
            return Err(Error::Request(
                "the setting `none_penalty` needs one or more numbers from -1000 to 1000".into(),
            ));
        }
        Ok(decoding::estimator(*order, prune).check()?)
    }

    fn train(
        &self,
        data: TrainingData<'_>,
        folder: &mut Staging<'_>,
        context: &Context,
    ) -> Result<Box<dyn System>> {
        let Self { order, prune, fillers, none_penalty: penalties } = self;
        let (pair, progress, none_penalty) = (data.pair, &context.progress, penalties[0]);
        let mut state = Learnt { fillers: fillers.find(data)?, none_penalty };
        let estimator = decoding::estimator(*order, prune);
        let path = decoding::provide_model(
            estimator,
            data,
            |sentence| filled(sentence, pair),
            folder,
            context,
        )?;
        let mut decoder = state.decoder(ngram::load(&path, progress)?, pair);
        for class in decoder.unknown_classes() {
            progress.warn(format!(
                "the model does not know the word `{class}`, and will never predict it"
            ));
        }
        progress.note(format!("OTHER fillers: {}", state.fillers.other.join(" ")));
        match data.dev {
            _ if penalties.len() == 1 => {}
            Some(dev) => state.none_penalty = tune(&mut decoder, penalties, dev, context)?,
            None => progress.warn(format!(
                "without --dev the NONE penalty is not tuned, and stays {none_penalty}"
            )),
        }
        folder.card.set_state(state);
        Ok(decoder.into_system())
    }

    fn load(&self, saved: &Saved<'_>, context: &Context) -> Result<Box<dyn System>> {
        let state: Learnt = saved.card.state(saved.folder)?;
        let model = ngram::load(&saved.folder.join(NGRAMS_FILE), &context.progress)?;
        Ok(state.decoder(model, saved.pair()).into_system())
    }
}

impl Learnt {
    /// The first choices are words, and the last is the empty gap.
    fn decoder(&self, model: Box<dyn LanguageModel>, pair: &Pair) -> Decoder {
        let (other, Fillers { other: others, spellings }) = (pair.other(), &self.fillers);
        let is_tried = |&(word, class): &(&str, _)| {
            word == pair.class_name(class)
                || spellings.as_ref().is_none_or(|tried| tried.iter().any(|tried| tried == word))
        };
        let pronouns = pair
            .classes()
            .filter(|&class| pair.is_pronoun(class))
            .flat_map(|class| pair.spellings(class).map(move |word| (word, class)))
            .filter(is_tried);
        let words = pronouns.chain(others.iter().map(|word| (word.as_str(), other)));
        let mut choices: Vec<_> = words
            .filter_map(|(word, class)| Some((decoding::known(&*model, word)?, class)))
            .collect();
        choices.push((Choice { token: Token::Empty, weight: self.none_penalty }, pair.unaligned()));
        Decoder {
            model,
            pair: pair.clone(),
            choices,
            with_pronouns: false,
            posterior: Posterior::BestPath,
        }
    }
}

/// Takes the first penalty with the best official score on dev.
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
        let (measure, decided) = (decoder.pair.measure(), decoder.predict(dev)?.decide());
        let score = Scores::new(&decoder.pair, gaps.gold()?, &decided).by(measure);
        context
            .progress
            .note(format!("NONE penalty {penalty:>5}: dev {measure} {:.2}", 100.0 * score));
        if score > best.0 {
            best = (score, penalty);
        }
    }
    decoder.choices[empty].0.weight = best.1;
    context.progress.note(format!("chose the NONE penalty {}", best.1));
    Ok(best.1)
}

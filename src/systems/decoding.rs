//! What the two n-gram systems share: getting a model, and decoding a file with it.

use std::path::PathBuf;

use pronomix_lm::estimate::{self, Corpus};
use pronomix_lm::lattice::{Choice, Lattice, Posterior, Scoring, Token, TooLarge};
use pronomix_lm::{LanguageModel, State, WordId};
use pronomix_task::{Class, Pair, Posteriors, Problem, Sentence, TaskFile, input};
use rayon::prelude::*;

use super::{Staging, System, TrainingData, from_fn};
use crate::ngram::{self, Format};
use crate::store::names::NGRAMS_FILE;
use crate::{Context, Result};

const TOKENS_PER_ROUND: usize = 200_000;

/// A lemma that spells `<s>` is skipped, here and in [`Decoder`].
pub(super) fn estimator(order: usize, prune: &[u32]) -> estimate::Settings {
    estimate::Settings {
        order,
        prune: prune.to_vec(),
        skip_symbols: true,
        ..estimate::Settings::default()
    }
}

/// Puts the user's model into `staging`, or else estimates one from each sentence's `line`.
/// Returns its path.
pub(super) fn provide_model(
    settings: estimate::Settings,
    data: TrainingData<'_>,
    line: impl Fn(&Sentence) -> String,
    staging: &Staging<'_>,
    context: &Context,
) -> Result<PathBuf> {
    let path = || staging.path().map(|folder| folder.join(NGRAMS_FILE));
    if let Some(given) = data.model {
        return ngram::import(&crate::store::ngram_file(given)?, &path()?, &context.progress)
            .and_then(|()| path());
    }
    let mut corpus = Corpus::new(estimate::Settings {
        memory: context.memory,
        spill_folder: context.spill_folder.clone(),
        ..settings
    })?;
    let spinner = context.progress.spinner("reading the training text");
    for file in data.train {
        let name = file.path().display().to_string();
        for sentence in file.sentences(data.pair)? {
            let sentence = sentence?;
            corpus.add_line(line(&sentence).as_bytes(), &name, sentence.line_in_file)?;
        }
    }
    for text in data.text {
        corpus
            .read(input::composing(input::open(text)?, |_| false), &text.display().to_string())?;
    }
    drop(spinner);
    let trie = ngram::estimate(corpus, &context.progress)?;
    ngram::save(&trie, &path()?, Format::Pronomix).and_then(|()| path())
}

/// Fills each gap of a sentence's lemmas with one of the same few choices.
pub(super) struct Decoder {
    pub model: Box<dyn LanguageModel>,
    pub pair: Pair,
    /// What may stand in a gap, and the class that it stands for.
    pub choices: Vec<(Choice, Class)>,
    /// Whether the source pronoun stands before each gap.
    pub with_pronouns: bool,
    pub posterior: Posterior,
}

impl Decoder {
    pub fn into_system(self) -> Box<dyn System> {
        from_fn(&self.pair.clone(), move |file| self.predict(file))
    }

    /// The classes that no choice stands for.
    pub fn unknown_classes(&self) -> impl Iterator<Item = &str> {
        let is_unknown = |class: &Class| self.choices.iter().all(|(_, known)| known != class);
        self.pair.classes().filter(is_unknown).map(|class| self.pair.class_name(class))
    }

    pub fn predict(&self, file: &TaskFile) -> Result<Posteriors> {
        let mut posteriors = Posteriors::new(self.pair.class_count());
        let mut sentences = file.sentences(&self.pair)?;
        loop {
            let (mut round, mut tokens) = (Vec::new(), 0);
            while tokens < TOKENS_PER_ROUND
                && let Some(sentence) = sentences.next().transpose()?
            {
                if !sentence.gaps().is_empty() {
                    tokens += sentence.source().len() + sentence.target().len();
                    round.push(sentence);
                }
            }
            let decode = |sentence: &Sentence| {
                let problem = |error: TooLarge| Problem::new(error.to_string(), TooLarge::FIX);
                self.decode(sentence)
                    .map_err(|error| problem(error).at_line(file.path(), sentence.line_in_file))
            };
            let decoded =
                round.par_iter().map(decode).collect::<pronomix_task::Result<Vec<_>>>()?;
            for (id, row) in round.iter().flat_map(Sentence::gap_ids).zip(decoded.iter().flatten())
            {
                posteriors.push(id, row);
            }
            if tokens < TOKENS_PER_ROUND {
                return Ok(posteriors);
            }
        }
    }

    /// For each gap, the weight of each class: that of its best choice.
    fn decode(&self, sentence: &Sentence) -> std::result::Result<Vec<Vec<f64>>, TooLarge> {
        let mut lattice = Lattice::sentence(&*self.model);
        let mut gaps = Vec::new();
        for token in sentence.target() {
            match token {
                pronomix_task::Token::Word { lemma, .. } => self.push_word(&mut lattice, lemma),
                pronomix_task::Token::Gap(gap) => {
                    if self.with_pronouns {
                        self.push_word(&mut lattice, sentence.pronoun(gap));
                    }
                    gaps.push(lattice.push(self.choices.iter().map(|(choice, _)| *choice)));
                }
            }
        }
        lattice.push([Token::Word(self.model.end()).into()]);
        let posteriors =
            lattice.expand(&*self.model, Scoring::default())?.posteriors(self.posterior);
        let by_class = |position: usize| {
            let mut row = vec![0.0f64; self.pair.class_count()];
            for ((_, class), &probability) in self.choices.iter().zip(&posteriors[position]) {
                row[class.0] = row[class.0].max(probability);
            }
            row
        };
        Ok(gaps.into_iter().map(by_class).collect())
    }

    fn push_word(&self, lattice: &mut Lattice, word: &str) {
        if !["<s>", "</s>", "<unk>"].contains(&word) {
            lattice.push([Token::Word(self.model.word(word.as_bytes())).into()]);
        }
    }
}

/// The choice of a word, if the model knows it.
pub(super) fn known(model: &dyn LanguageModel, word: &str) -> Option<Choice> {
    Some(model.word(word.as_bytes()))
        .filter(|&id| id != WordId::UNKNOWN)
        .map(|id| Token::Word(id).into())
}

/// Whether the model lists these two words as an n-gram.
pub(super) fn has_bigram(model: &dyn LanguageModel, words: [&str; 2]) -> bool {
    let [first, second] = words.map(|word| model.word(word.as_bytes()));
    let (_, state) = model.score(&State::default(), first);
    ![first, second].contains(&WordId::UNKNOWN) && model.score(&state, second).0.order == 2
}

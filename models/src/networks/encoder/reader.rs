//! From task files to the examples of a head: windows, their states, and the features of those.

use std::collections::BTreeSet;

use half::f16;
use pronomix_task::{Pair, TaskFile};

use super::settings::{Encoder, pronouns, vote_columns};
use super::subset;
use super::votes::NounGenders;
use super::window::Window;
use crate::features::{Dataset, Encoded, Example, Resources, for_each_gap};
use crate::pretrained::{EncodeOptions, MaskedLm, Pretrained, States};
use crate::{Device, Event, Observer, Result};

pub(super) struct Encoding<'a> {
    pub settings: &'a Encoder,
    pub is_fine_tuned: bool,
    pub encoder: &'a Pretrained,
    /// For the pronouns, and for the words that show a gender.
    pub masked_lms: &'a [Option<MaskedLm>; 2],
    pub pair: &'a Pair,
    pub device: &'a Device,
}

impl Encoding<'_> {
    /// The examples of all gaps, or of a class-balanced `budget` of them.
    pub fn read(
        &self,
        files: &[TaskFile],
        budget: Option<usize>,
        observe: &mut Observer<'_>,
    ) -> Result<Dataset> {
        let (examples, windows) = self.windows(files, budget, observe)?;
        let genders = self.genders(&windows, observe)?;
        if self.masked_lms[0].is_none() && !files.is_empty() {
            observe(Event::Note(
                "the encoder has no masked-word head, so it gives neither pronoun scores nor genders",
            ));
        } else if self.settings.antecedents && windows.len() > 20 && genders.of_noun.is_empty() {
            observe(Event::Note(
                "no target word is tagged as a noun, so the encoder has no votes for genders",
            ));
        }
        let encoded = match self.is_fine_tuned {
            true => self.for_fine_tuning(&windows, &genders)?,
            false => self.for_frozen_head(&windows, &genders, observe)?,
        };
        let mut dataset = Dataset::default();
        for (mut example, encoded) in examples.into_iter().zip(encoded) {
            (example.length, example.encoded) = (encoded.input.tokens.len(), Some(encoded.into()));
            dataset.push(example);
        }
        Ok(dataset)
    }

    fn for_fine_tuning(&self, windows: &[Window], genders: &NounGenders) -> Result<Vec<Encoded>> {
        self.encoder
            .check_inputs(&windows.iter().map(|window| &window.input).collect::<Vec<_>>())?;
        let encoded = |window: &Window| Encoded {
            input: window.input.clone(),
            features: genders.token_features(window).into_iter().map(f16::from_f32).collect(),
            below: Vec::new(),
        };
        Ok(windows.iter().map(encoded).collect())
    }

    fn for_frozen_head(
        &self,
        windows: &[Window],
        genders: &NounGenders,
        observe: &mut Observer<'_>,
    ) -> Result<Vec<Encoded>> {
        let (layers, tuned) = (self.encoder.layers(), self.settings.tuned_layers);
        let (width, words) = (self.encoder.width(), pronouns(self.pair));
        let encode = |index: usize, states: States| {
            let (window, last) = (&windows[index], states.marked.len() - 2 * width);
            let probabilities =
                self.masked_lms[0].as_ref().map_or(vec![1.0; words.len()], |head| {
                    head.probabilities(&states.marked[last..][..width])
                });
            let votes = if self.settings.antecedents {
                genders.votes(window, &states.attention)
            } else {
                Vec::new()
            };
            let read = &states.marked[2 * width * layers.saturating_sub(self.settings.layers)..];
            let features =
                read.iter().copied().chain(probabilities.into_iter().map(f32::ln)).chain(votes);
            let below = states.whole.into_iter().map(f16::from_f32).collect();
            Encoded {
                features: features.map(f16::from_f32).collect(),
                below,
                input: window.input.clone(),
            }
        };
        let inputs: Vec<_> = windows.iter().map(|window| &window.input).collect();
        let pass = EncodeOptions {
            whole_after: (tuned > 0).then(|| layers - tuned),
            precision: self.settings.precision,
        };
        self.encoder.encode("gaps", &inputs, pass, self.device, encode, observe)
    }

    fn windows(
        &self,
        files: &[TaskFile],
        budget: Option<usize>,
        observe: &mut Observer<'_>,
    ) -> Result<(Vec<Example>, Vec<Window>)> {
        let (mut chosen, none) = (Vec::new(), &Resources::default());
        if let Some(budget) = budget {
            let mut gaps = Vec::new();
            for (index, file) in files.iter().enumerate() {
                for_each_gap(self.pair, file, 0, none, |context| {
                    gaps.push((context.gap.class, index))
                })?;
            }
            if gaps.len() > budget {
                let all = gaps.len();
                observe(Event::Note(&format!(
                    "learning from a class-balanced {budget} of {all} gaps; --gaps changes that"
                )));
            }
            chosen = if self.is_fine_tuned { subset::draw } else { subset::choose }(&gaps, budget);
        }
        let (mut chosen, mut found) = (chosen.into_iter(), (Vec::new(), Vec::new()));
        for file in files {
            for_each_gap(self.pair, file, self.settings.window, none, |context| {
                if chosen.next().unwrap_or(true) {
                    let window = self.encoder.tokeniser.window(self.settings, context);
                    found.extend([(Example::new(context.id, context.gap.class), window)]);
                }
            })?;
        }
        Ok(found)
    }

    /// Asks the encoder for the gender of each noun in the windows, in the pair's frame.
    fn genders(&self, windows: &[Window], observe: &mut Observer<'_>) -> Result<NounGenders> {
        let (test, width) = (self.pair.gender_test(), self.encoder.width());
        let mut genders =
            NounGenders { columns: vote_columns(self.pair), of_noun: Default::default() };
        if let Some(head) = self.masked_lms[1].as_ref().filter(|_| self.settings.antecedents) {
            let nouns: BTreeSet<_> =
                windows.iter().flat_map(|window| &window.nouns).map(|(_, noun)| noun).collect();
            let inputs: Vec<_> =
                nouns.iter().map(|noun| self.encoder.tokeniser.framed(&test.frame, noun)).collect();
            let ask = |_, states: States| {
                head.probabilities(&states.marked[states.marked.len() - width..])
            };
            let options = EncodeOptions { whole_after: None, precision: self.settings.precision };
            let probabilities = self.encoder.encode(
                "nouns",
                &inputs.iter().collect::<Vec<_>>(),
                options,
                self.device,
                ask,
                observe,
            )?;
            genders.of_noun = nouns.into_iter().cloned().zip(probabilities).collect();
        }
        Ok(genders)
    }
}

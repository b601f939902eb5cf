//! From task files to the examples of a head: windows, their states, and the features of those.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use half::f16;
use pronomix_task::{Pair, TaskFile};
use rayon::prelude::*;

use super::cache::Cache;
use super::votes::Genders;
use super::window::Window;
use super::words::WordHead;
use super::{Input, Pretrained, States, Wanted, subset};
use crate::features::{Example, for_each_scene};
use crate::networks::Encoder;
use crate::{Event, Observer, Processor, Result};

/// What a head reads of one gap.
#[derive(Clone, Debug)]
pub(crate) struct Encoded {
    /// The groups of [`Encoder::feature_counts`], one after another.
    pub features: Vec<f16>,
    /// The states of all tokens below the layers that are fine-tuned, if there are any.
    pub below: Vec<f16>,
    pub marks: Vec<usize>,
}

impl Hash for Encoded {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        [&self.features, &self.below]
            .iter()
            .for_each(|values| hasher.write(bytemuck::cast_slice(values)));
    }
}

/// The words among which the encoder's own head chooses for a gap.
pub(crate) fn pronouns(pair: &Pair) -> Vec<&str> {
    pair.classes()
        .filter(|&class| class != pair.other())
        .flat_map(|class| pair.spellings(class))
        .collect()
}

pub(crate) struct Reader<'a> {
    pub settings: &'a Encoder,
    pub encoder: &'a Pretrained,
    pub pair: &'a Pair,
    pub processor: &'a Processor,
}

impl Reader<'_> {
    /// The examples of all gaps, or of a class-balanced `budget` of them.
    pub fn read(
        &self,
        files: &[TaskFile],
        budget: Option<usize>,
        observe: &mut Observer<'_>,
    ) -> Result<Vec<Example>> {
        let (mut examples, windows) = self.windows(files, budget, observe)?;
        let (genders, width) = (self.genders(&windows, observe)?, self.encoder.width());
        let (layers, tuned) = (self.encoder.layers(), self.settings.tuned_layers);
        let words = pronouns(self.pair);
        let head = WordHead::new(self.encoder, &words);
        let encode = |index: usize, states: States| {
            let (window, last) = (&windows[index], states.marked.len() - 2 * width);
            let shares = head.as_ref().map_or(vec![1.0; words.len()], |head| {
                head.shares(&states.marked[last..][..width])
            });
            let votes = if self.settings.antecedents {
                genders.votes(window, &states.attention)
            } else {
                Vec::new()
            };
            let read = &states.marked[2 * width * layers.saturating_sub(self.settings.layers)..];
            let features = read.iter().copied().chain(shares.into_iter().map(f32::ln)).chain(votes);
            let below = states.whole.into_iter().map(f16::from_f32).collect();
            Encoded {
                features: features.map(f16::from_f32).collect(),
                below,
                marks: window.input.marks.clone(),
            }
        };
        let inputs: Vec<_> = windows.iter().map(|window| &window.input).collect();
        let wanted = Wanted {
            whole_after: (tuned > 0).then(|| layers - tuned),
            rounded: self.settings.rounded,
        };
        let encoded = self.encode("gaps", &inputs, wanted, encode, observe)?;
        for ((example, encoded), input) in examples.iter_mut().zip(encoded).zip(inputs) {
            (example.length, example.encoded) = (input.tokens.len(), Some(Box::new(encoded)));
        }
        Ok(examples)
    }

    fn windows(
        &self,
        files: &[TaskFile],
        budget: Option<usize>,
        observe: &mut Observer<'_>,
    ) -> Result<(Vec<Example>, Vec<Window>)> {
        let mut chosen = Vec::new();
        if let Some(budget) = budget {
            let mut gaps = Vec::new();
            for (index, file) in files.iter().enumerate() {
                for_each_scene(self.pair, file, 0, |scene| gaps.push((scene.gap.class, index)))?;
            }
            if gaps.len() > budget {
                let all = gaps.len();
                observe(Event::Note(&format!(
                    "learning from a class-balanced {budget} of {all} gaps; --gaps changes that"
                )));
            }
            chosen = subset::choose(&gaps, budget);
        }
        let (mut chosen, mut found) = (chosen.into_iter(), (Vec::new(), Vec::new()));
        for file in files {
            for_each_scene(self.pair, file, self.settings.window, |scene| {
                if chosen.next().unwrap_or(true) {
                    let window = self.encoder.vocabulary.window(self.settings, scene);
                    found.extend([(Example::new(scene.id, scene.gap.class), window)]);
                }
            })?;
        }
        Ok(found)
    }

    /// Asks the encoder for the gender of each noun in the windows, in the pair's frame.
    fn genders(&self, windows: &[Window], observe: &mut Observer<'_>) -> Result<Genders> {
        let (test, width) = (self.pair.gender_test(), self.encoder.width());
        let mut genders = Genders { count: test.words.len(), ..Genders::default() };
        let words: Vec<_> = test.words.iter().map(String::as_str).collect();
        if let Some(head) =
            WordHead::new(self.encoder, &words).filter(|_| self.settings.antecedents)
        {
            let nouns: BTreeSet<_> =
                windows.iter().flat_map(|window| &window.nouns).map(|(_, noun)| noun).collect();
            let inputs: Vec<_> = nouns
                .iter()
                .map(|noun| self.encoder.vocabulary.framed(&test.frame, noun))
                .collect();
            let ask =
                |_, states: States| head.shares(&states.marked[states.marked.len() - width..]);
            let wanted = Wanted { whole_after: None, rounded: self.settings.rounded };
            let shares =
                self.encode("nouns", &inputs.iter().collect::<Vec<_>>(), wanted, ask, observe)?;
            genders.of_noun = nouns.into_iter().cloned().zip(shares).collect();
        }
        Ok(genders)
    }

    /// What `digest` makes of the index and the states of each input. The states come from the
    /// cache, or go into it, and are the same in either case.
    fn encode<T: Send>(
        &self,
        what: &str,
        inputs: &[&Input],
        wanted: Wanted,
        digest: impl Fn(usize, States) -> T + Sync,
        observe: &mut Observer<'_>,
    ) -> Result<Vec<T>> {
        let cache = Cache::new(&self.encoder.identity, wanted);
        let cached = |(index, input): (usize, &&Input)| Some(digest(index, cache.get(input)?));
        let mut digests: Vec<_> = inputs.par_iter().enumerate().map(cached).collect();
        let missing: Vec<_> = (0..inputs.len()).filter(|&index| digests[index].is_none()).collect();
        let (task, total) = (&format!("encoding {what}"), missing.len());
        if total > 0 {
            let (cached, folder) = (inputs.len() - total, cache.folder().display());
            observe(Event::Note(&format!(
                "encoding {total} {what}; {cached} more are in the cache {folder}"
            )));
            observe(Event::Working { task, done: 0, total });
        }
        // A round is what an interruption can cost. A GPU gets the weights anew for each.
        let round = if self.processor.is_cpu() { 64 * rayon::current_num_threads() } else { 2048 };
        let (mut done, mut can_cache) = (0, true);
        for indices in missing.chunks(round) {
            let batch: Vec<_> = indices.iter().map(|&index| inputs[index]).collect();
            let finish = |(&index, states): (&usize, States)| {
                let states = cache.as_stored(states);
                let stored = if can_cache { cache.put(inputs[index], &states) } else { Ok(()) };
                (index, digest(index, states), stored)
            };
            let states = self.encoder.states(&batch, wanted, self.processor)?;
            for (index, digested, stored) in
                indices.par_iter().zip(states).map(finish).collect::<Vec<_>>()
            {
                digests[index] = Some(digested);
                if let Err(error) = stored
                    && std::mem::take(&mut can_cache)
                {
                    let folder = cache.folder().display();
                    observe(Event::Note(&format!(
                        "cannot write to {folder} ({error}): going on without the cache"
                    )));
                }
            }
            done += indices.len();
            observe(Event::Working { task, done, total });
        }
        Ok(digests.into_iter().flatten().collect())
    }
}

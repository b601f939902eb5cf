//! A pretrained encoder, frozen or fine-tuned, under a softmax over what it makes of the gap.
//!
//! On a frozen encoder, the head reads three groups of features: the states of the gap and of the
//! source pronoun in the top layers, the encoder's own scores for the pronouns, and its attention
//! heads' votes for the antecedent's gender.

mod fine_tuned;
mod head;
mod reader;
mod settings;
mod subset;
mod votes;
mod window;

use std::sync::Arc;

use fine_tuned::FineTuned;
use head::Head;
use pronomix_task::Pair;
use reader::Encoding;
pub(super) use settings::Encoder;

use super::kind::{About, Inputs, Network, NetworkKind, Reader, Source};
use crate::device::Shapes;
use crate::features::Dataset;
use crate::hyperparameters::{Balance, MAX_WIDTH, Optimiser, Training, check};
use crate::pretrained::{MaskedLm, Pretrained};
use crate::{Error, Event, Observer, Result};

impl Encoder {
    fn is_fine_tuned(&self, inputs: &Inputs) -> bool {
        self.tuned_layers > 0 && !inputs.tunes_copy
    }
}

impl NetworkKind for Encoder {
    fn about(&self) -> About {
        let summary =
            "A pretrained multilingual encoder, frozen or fine-tuned, which is downloaded once";
        let example = "--train ted.en-fr.data.gz --tuned-layers 8 --precision int8 --gaps 12000";
        About { example, ..About::new("encoder", summary) }
    }

    fn default_training(&self) -> Training {
        match self.tuned_layers > 0 {
            true => Training {
                optimiser: Optimiser::AdamW,
                weight_decay: 0.01,
                warm_up: 0.06,
                linear_decay: true,
                logit_adjustment: 1.0,
                clip: 1.0,
                ..Training::fixed_epochs(1, 16, 5e-5)
            },
            false => Training {
                l2: 0.01,
                balance: Balance::Loss,
                ..Training::fixed_epochs(15, 64, 0.01)
            },
        }
    }

    fn is_dense(&self) -> bool {
        true
    }

    fn ignores(&self, name: &str) -> Option<&'static str> {
        let reads_earlier = self.source_before > 0 || self.target_before > 0;
        match name {
            "head_learning_rate" if self.tuned_layers == 0 => {
                Some("without tuned_layers, where the head has learning_rate")
            }
            "kept_tokens" if self.tuned_layers == 0 => Some("without tuned_layers"),
            "layers" if self.tuned_layers > 0 => {
                Some("with tuned_layers, where the head reads the last layer")
            }
            "window" if self.window > 0 && !reads_earlier => {
                Some("without source_before and target_before")
            }
            _ => None,
        }
    }

    fn encoder(&self) -> Option<&str> {
        Some(&self.encoder)
    }

    fn check(&self) -> Result<()> {
        let Self { source_before, target_before, after, window, layers, .. } = *self;
        let reaches = [
            ("source_before", source_before),
            ("target_before", target_before),
            ("after", after),
            ("window", window),
        ];
        check(&reaches, 0..=MAX_WIDTH)?;
        if self.kept_tokens > 0 {
            // The gap, the pronoun and the first token always stay.
            check(&[("kept_tokens", self.kept_tokens)], 3..=MAX_WIDTH)?;
        }
        check(&[("layers", layers)], 1..=MAX_WIDTH)
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        let config = &inputs.encoder.as_ref().expect("the inputs were accepted").config;
        match self.is_fine_tuned(inputs) {
            true => Box::new(FineTuned::new(self, pair, (inputs, config), shapes)),
            false => Box::new(Head::new(self, pair, config, shapes)),
        }
    }
}

impl Reader for Encoder {
    fn uses_documents(&self) -> bool {
        self.window > 0
    }

    fn fit(&mut self, source: Source<'_>, observe: &mut Observer<'_>) -> Result<(Inputs, Dataset)> {
        let encoder = Pretrained::load(&self.encoder, observe)?;
        self.check_fits(&encoder.config)?;
        if self.layers != Self::default().layers {
            check(&[("layers", self.layers)], 1..=encoder.layers())?;
        }
        if self.kept_tokens > 0 && self.pruned_to(&encoder.config).is_none() {
            observe(Event::Note("under half of the layers are frozen, so no tokens are pruned"));
        }
        encoder.check_weights()?;
        // With a folder's whole path, the model finds it from anywhere.
        if let Ok(Ok(path)) =
            std::fs::canonicalize(&self.encoder).map(|path| path.into_os_string().into_string())
        {
            self.encoder = path;
        }
        let identity = Some(encoder.identity());
        let inputs =
            Inputs { encoder: identity, loaded: Arc::new(encoder.into()), ..Inputs::default() };
        self.read(&inputs, source, observe).map(|dataset| (inputs, dataset))
    }

    fn accepts(&self, inputs: &Inputs) -> bool {
        let config = inputs.encoder.as_ref().map(|encoder| &encoder.config);
        config.is_some_and(|config| config.is_supported() && self.check_fits(config).is_ok())
    }

    fn read(
        &self,
        inputs: &Inputs,
        source: Source<'_>,
        observe: &mut Observer<'_>,
    ) -> Result<Dataset> {
        let (name, revision) = inputs.encoder_place(&self.encoder);
        match inputs.loaded.get() {
            None => inputs.load_encoder(&name, revision, observe)?,
            Some(encoder) if encoder.is_unchanged() => {}
            Some(_) => {
                return Err(Error::no_encoder(
                    &name,
                    "its weights were overwritten while it was loaded",
                ));
            }
        }
        let Source { pair, files, is_training, device } = source;
        let budget = Some(self.gaps).filter(|&budget| budget > 0 && is_training);
        let (is_fine_tuned, encoder) = (self.is_fine_tuned(inputs), inputs.loaded.wait());
        let masked_lms = inputs.masked_lms.get_or_init(|| {
            let genders = pair.gender_test().words.iter().map(String::as_str).collect();
            [settings::pronouns(pair), genders].map(|words| MaskedLm::new(encoder, &words))
        });
        Encoding { settings: self, is_fine_tuned, encoder, masked_lms, pair, device }
            .read(files, budget, observe)
    }
}

#[cfg(test)]
mod tests;

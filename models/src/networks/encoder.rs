//! A head on a pretrained encoder: a softmax over what the encoder makes of the gap.
//!
//! The head reads three groups of features: the states of the gap and of the source pronoun in the
//! top layers, the encoder's own scores for the pronouns, and its attention heads' votes for the
//! antecedent's gender. With fine-tuning, it also reads the two states of a trained copy of the
//! top layers.

mod head;
mod reader;
mod settings;
mod subset;
mod votes;
mod window;

use std::sync::{Arc, OnceLock};

use head::Head;
use pronomix_task::Pair;
use reader::Encoding;
pub use settings::Encoder;

use super::kind::{About, Inputs, Network, NetworkKind, Reader, Source};
use crate::device::Shapes;
use crate::features::Dataset;
use crate::hyperparameters::{Balance, MAX_WIDTH, Training, check};
use crate::pretrained::Pretrained;
use crate::{Error, Observer, Result};

impl NetworkKind for Encoder {
    fn about(&self) -> About {
        let summary =
            "A trained head on a pretrained multilingual encoder, which is downloaded once";
        let example = "--train ted.en-fr.data.gz --encoder ./xlm-roberta-base --gaps 2000";
        About { example, ..About::new("encoder", summary) }
    }

    fn default_training(&self) -> Training {
        Training { l2: 0.01, balance: Balance::Loss, ..Training::fixed_epochs(15, 64, 0.01) }
    }

    fn check(&self) -> Result<()> {
        let reaches = [
            ("source_before", self.source_before),
            ("target_before", self.target_before),
            ("after", self.after),
            ("window", self.window),
        ];
        check(&reaches, 0..=MAX_WIDTH)?;
        check(&[("layers", self.layers)], 1..=MAX_WIDTH)
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        let encoder = inputs.encoder.as_ref().expect("the inputs were accepted");
        Box::new(Head::new(self, pair, &encoder.config, shapes))
    }
}

impl Reader for Encoder {
    fn uses_documents(&self) -> bool {
        self.window > 0
    }

    fn fit(&mut self, source: Source<'_>, observe: &mut Observer<'_>) -> Result<(Inputs, Dataset)> {
        let encoder = Pretrained::load(&self.encoder, observe)?;
        self.check_fits(&encoder.identity.config)?;
        // With a folder's whole path, the model finds it from anywhere.
        if let Ok(Ok(path)) =
            std::fs::canonicalize(&self.encoder).map(|path| path.into_os_string().into_string())
        {
            self.encoder = path;
        }
        let identity = Some(encoder.identity.clone());
        let inputs = Inputs {
            lexicons: Vec::new(),
            encoder: identity,
            loaded: OnceLock::from(Arc::new(encoder)),
        };
        self.read(&inputs, source, observe).map(|dataset| (inputs, dataset))
    }

    fn accepts(&self, inputs: &Inputs) -> bool {
        let config = inputs.encoder.as_ref().map(|encoder| &encoder.config);
        config.is_some_and(|config| config.is_supported() && self.check_fits(config).is_ok())
    }

    /// The encoder is loaded from where it was in training, or from `PRONOMIX_ENCODER`.
    fn read(
        &self,
        inputs: &Inputs,
        source: Source<'_>,
        observe: &mut Observer<'_>,
    ) -> Result<Dataset> {
        if inputs.loaded.get().is_none() {
            let given = std::env::var("PRONOMIX_ENCODER").ok().filter(|name| !name.is_empty());
            let name = given.as_ref().unwrap_or(&self.encoder);
            let own = inputs.encoder.as_ref().expect("the inputs were accepted");
            let revision = own.revision.as_deref().filter(|_| *name == self.encoder);
            let encoder = Pretrained::load_revision(name, revision, observe)?;
            if (&encoder.identity.checksum, &encoder.identity.config)
                != (&own.checksum, &own.config)
            {
                return Err(Error::no_encoder(
                    name,
                    "its files are not those that this model was trained on",
                ));
            }
            _ = inputs.loaded.set(Arc::new(encoder));
        }
        let Source { pair, files, is_training, device } = source;
        let budget = Some(self.gaps).filter(|&budget| budget > 0 && is_training);
        Encoding { settings: self, encoder: inputs.loaded.wait(), pair, device }
            .read(files, budget, observe)
    }
}

#[cfg(test)]
mod tests;

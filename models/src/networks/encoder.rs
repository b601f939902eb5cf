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

use std::fmt;
use std::sync::Arc;

use fine_tuned::FineTuned;
use head::Head;
use pronomix_task::{Editable, Pair, Setting};
use reader::Encoding;
use serde_json::Value;
use settings::Arithmetic;
pub use settings::Encoder;

use super::kind::{About, Inputs, Json, Network, NetworkKind, Reader, Source};
use crate::device::Shapes;
use crate::features::Dataset;
use crate::hyperparameters::{Balance, MAX_WIDTH, Optimiser, Training, Updates, check};
use crate::pretrained::Pretrained;
use crate::simd::Precision;
use crate::{Error, Observer, Result};

/// All the settings of the network.
#[derive(Clone, Default)]
pub(crate) struct EncoderKind {
    settings: Encoder,
    arithmetic: Arithmetic,
    /// Whether tuned layers are a copy beside the frozen ones, as in format 1.
    is_format_1: bool,
}

impl EncoderKind {
    pub fn format_1(settings: Encoder) -> Self {
        Self { settings, is_format_1: true, ..Self::default() }
    }

    fn is_fine_tuned(&self) -> bool {
        self.settings.tuned_layers > 0 && !self.is_format_1
    }

    fn precision(&self) -> Precision {
        match self.arithmetic.precision {
            Precision::F32 if self.settings.rounded => Precision::Int16,
            chosen => chosen,
        }
    }
}

impl fmt::Debug for EncoderKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.settings.fmt(formatter)?;
        if self.fits_format_1() { Ok(()) } else { write!(formatter, " {:?}", self.arithmetic) }
    }
}

impl Editable for EncoderKind {
    fn settings(&self) -> Vec<Setting> {
        self.settings.settings().into_iter().chain(self.arithmetic.settings()).collect()
    }

    fn set(&mut self, name: &str, value: &toml::Value) -> std::result::Result<(), toml::de::Error> {
        self.settings.set(name, value).and_then(|()| self.arithmetic.set(name, value))
    }
}

/// A model of a later format than 1 states its precision, and whether it is fine-tuned.
impl Json for EncoderKind {
    fn to_json(&self) -> Value {
        let mut json = self.settings.to_json();
        if !self.fits_format_1() {
            json["precision"] = serde_json::json!(self.arithmetic.precision);
            json["fine_tuned"] = self.is_fine_tuned().into();
        }
        json
    }

    fn read_json(&mut self, mut json: Value) -> serde_json::Result<()> {
        let mut take = |key| json.as_object_mut().and_then(|all| all.remove(key));
        self.is_format_1 = take("fine_tuned") != Some(true.into());
        self.arithmetic.precision =
            take("precision").map(serde_json::from_value).transpose()?.unwrap_or_default();
        self.settings.read_json(json)
    }
}

impl NetworkKind for EncoderKind {
    fn about(&self) -> About {
        let summary =
            "A pretrained multilingual encoder, frozen or fine-tuned, which is downloaded once";
        let example = "--train ted.en-fr.data.gz --tuned-layers 8 --precision int8 --gaps 12000";
        About { example, ..About::new("encoder", summary) }
    }

    fn default_training(&self) -> Training {
        match self.is_fine_tuned() {
            true => Training {
                optimiser: Optimiser::Adam,
                weight_decay: 0.01,
                ..Training::fixed_epochs(1, 16, 5e-5)
            },
            false => Training {
                l2: 0.01,
                balance: Balance::Loss,
                ..Training::fixed_epochs(15, 64, 0.01)
            },
        }
    }

    fn default_updates(&self) -> Updates {
        if self.is_fine_tuned() { Updates::fine_tuning() } else { Updates::default() }
    }

    fn is_dense(&self) -> bool {
        true
    }

    fn sizes(&self) -> String {
        format!("{:?}", Encoder { gaps: 0, rounded: false, ..self.settings.clone() })
    }

    fn fits_format_1(&self) -> bool {
        self.arithmetic == Arithmetic::default() && !self.is_fine_tuned()
    }

    fn check(&self) -> Result<()> {
        let Encoder { source_before, target_before, after, window, layers, rounded, .. } =
            self.settings;
        if rounded && self.precision() != Precision::Int16 {
            let clash = "--rounded means --precision int16; give only one of the two";
            return Err(Error::Settings(clash.to_owned()));
        }
        let reaches = [
            ("source_before", source_before),
            ("target_before", target_before),
            ("after", after),
            ("window", window),
        ];
        check(&reaches, 0..=MAX_WIDTH)?;
        check(&[("layers", layers)], 1..=MAX_WIDTH)
    }

    fn build(&self, pair: &Pair, inputs: &Inputs, shapes: &mut Shapes) -> Box<dyn Network> {
        let config = &inputs.encoder.as_ref().expect("the inputs were accepted").config;
        if !self.is_fine_tuned() {
            return Box::new(Head::new(&self.settings, pair, config, shapes));
        }
        Box::new(FineTuned::new((&self.settings, self.precision()), pair, (inputs, config), shapes))
    }
}

impl Reader for EncoderKind {
    fn uses_documents(&self) -> bool {
        self.settings.window > 0
    }

    fn fit(&mut self, source: Source<'_>, observe: &mut Observer<'_>) -> Result<(Inputs, Dataset)> {
        let encoder = Pretrained::load(&self.settings.encoder, observe)?;
        self.settings.check_fits(&encoder.identity.config)?;
        encoder.check_weights()?;
        // With a folder's whole path, the model finds it from anywhere.
        if let Ok(Ok(path)) = std::fs::canonicalize(&self.settings.encoder)
            .map(|path| path.into_os_string().into_string())
        {
            self.settings.encoder = path;
        }
        let identity = Some(encoder.identity.clone());
        let inputs =
            Inputs { encoder: identity, loaded: Arc::new(encoder.into()), ..Inputs::default() };
        self.read(&inputs, source, observe).map(|dataset| (inputs, dataset))
    }

    fn accepts(&self, inputs: &Inputs) -> bool {
        let config = inputs.encoder.as_ref().map(|encoder| &encoder.config);
        config
            .is_some_and(|config| config.is_supported() && self.settings.check_fits(config).is_ok())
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
            let name = given.as_ref().unwrap_or(&self.settings.encoder);
            let own = inputs.encoder.as_ref().expect("the inputs were accepted");
            let revision = own.revision.as_deref().filter(|_| *name == self.settings.encoder);
            let encoder = Pretrained::load_revision(name, revision, observe)?;
            if (&encoder.identity.checksum, &encoder.identity.config)
                != (&own.checksum, &own.config)
            {
                return Err(Error::no_encoder(
                    name,
                    "its files are not those that this model was trained on",
                ));
            }
            _ = inputs.loaded.set(encoder);
        }
        let Source { pair, files, is_training, device } = source;
        let budget = Some(self.settings.gaps).filter(|&budget| budget > 0 && is_training);
        let (settings, precision, is_fine_tuned) =
            (&self.settings, self.precision(), self.is_fine_tuned());
        Encoding { settings, precision, is_fine_tuned, encoder: inputs.loaded.wait(), pair, device }
            .read(files, budget, observe)
    }
}

#[cfg(test)]
mod tests;

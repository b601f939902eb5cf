//! Why a network could not be trained, loaded or run.

/// The result of training, loading or running a network.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a network could not be trained, loaded or run.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A task file, a model or a checkpoint is wrong.
    #[error(transparent)]
    File(#[from] pronomix_task::Error),
    /// A setting is impossible.
    #[error("{0}")]
    Settings(String),
    /// wgpu was asked for, but found nothing to run on.
    #[error(
        "wgpu found no graphics adapter to use ({0}); install your GPU's driver, or use --device cpu"
    )]
    NoAdapter(String),
    /// A pretrained encoder is not to be had.
    #[error(
        "cannot get the encoder {name}: {cause}. Put its config.json, tokenizer.json and \
         model.safetensors into a folder, and give that as --encoder DIR, as \
         --set encoder=DIR to `run`, or in PRONOMIX_ENCODER for a trained model"
    )]
    NoEncoder {
        /// Its name or folder.
        name: String,
        /// What stood in the way.
        cause: String,
    },
    /// The device failed in the middle of the work.
    #[error("the device failed ({0}); try a smaller --batch, or --device cpu")]
    Device(String),
    /// The loss stopped being a number.
    #[error("training diverged at step {0}; lower --learning-rate")]
    Diverged(usize),
}

impl Error {
    #[cfg(feature = "networks")]
    pub(crate) fn no_encoder(name: &str, cause: impl ToString) -> Self {
        Self::NoEncoder { name: name.to_owned(), cause: cause.to_string() }
    }
}

//! Neural networks for cross-lingual pronoun prediction, on the CPU or on a GPU.
//!
//! Every network goes the same way. [`features`] turns each gap into lists of symbols, one of the
//! [`networks`] turns those into class scores, and [`train`] fits its weights. The result is a
//! [`Model`], which is the same file whichever [`Processor`] trained it.
//!
//! ```no_run
//! # #[cfg(feature = "networks")] {
//! use pronomix_models::networks::{Anaphora, Architecture};
//! use pronomix_models::train::{self, Job, Start};
//! use pronomix_models::Processor;
//! use pronomix_task::{Pair, TaskFile};
//!
//! let architecture = Architecture::Anaphora(Anaphora::default());
//! let processor = Processor::cpu();
//! let job = Job {
//!     pair: &Pair::builtin("en-fr").unwrap(),
//!     training: &architecture.default_training(),
//!     start: Start::Fresh(&architecture),
//!     train: &[TaskFile::open("ted.en-fr.data.gz")?],
//!     dev: None,
//!     checkpoints: None,
//!     processor: &processor,
//! };
//! let model = train::run(job, &mut |_| {})?.model;
//! let prediction = model.predict(&TaskFile::open("dev.en-fr.data.gz")?, &processor)?;
//! println!("{:?}", prediction.posteriors.decide());
//! # }
//! # Ok::<(), pronomix_models::Error>(())
//! ```

pub mod curve;
mod device;
mod error;
mod event;
mod prediction;
pub mod settings;

#[cfg(feature = "networks")]
mod archive;
#[cfg(feature = "networks")]
pub mod encoder;
#[cfg(feature = "networks")]
pub mod features;
#[cfg(feature = "networks")]
mod graph;
#[cfg(feature = "networks")]
mod layers;
#[cfg(feature = "networks")]
mod model;
#[cfg(feature = "networks")]
pub mod networks;
#[cfg(feature = "networks")]
mod parameters;
#[cfg(feature = "networks")]
mod processor;
#[cfg(feature = "networks")]
pub mod train;
#[cfg(feature = "networks")]
mod vector;

pub use device::DeviceChoice;
pub use error::{Error, Result};
pub use event::{Event, Observer};
pub use prediction::{Focus, Place, Prediction};
#[cfg(feature = "networks")]
pub use {model::Model, processor::Processor};

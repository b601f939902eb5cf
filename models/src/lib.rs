//! Neural networks for cross-lingual pronoun prediction, on the CPU or on a GPU.
//!
//! Programs train and run them as any other system, through `pronomix::systems`. This crate's
//! modules, from the bottom up, each of which imports only from those before it:
//!
//! | module | job |
//! |---|---|
//! | `simd` | matrix products and activations for the CPU |
//! | `device` | the CPU or a GPU, and the weights, batches and gradients that live on it |
//! | `layers` | embedding, GRU, attention and transformer block, with a kernel for each device |
//! | `pretrained` | an encoder's files, tokeniser and cache of states |
//! | `features` | each gap as lists of numbered symbols |
//! | `networks` | each network's settings, features and forward pass |
//! | `train` | the loop, optimisers and checkpoints |
//! | `model` | what is trained, saved and predicts |

pub mod curve;
mod device_choice;
mod error;
mod event;
mod prediction;

pub use device_choice::{DeviceChoice, quiet_driver_variable};
pub use error::{Error, Result};
pub use event::{Event, Observer};
pub use prediction::{Focus, Place, Prediction};

#[cfg(feature = "networks")]
mod device;
#[cfg(feature = "networks")]
pub mod features;
#[cfg(feature = "networks")]
mod hyperparameters;
#[cfg(feature = "networks")]
mod layers;
#[cfg(feature = "networks")]
mod model;
#[cfg(feature = "networks")]
mod networks;
#[cfg(feature = "networks")]
pub mod pretrained;
#[cfg(feature = "simd")]
#[cfg_attr(not(feature = "networks"), allow(dead_code, unused_imports))]
mod simd;
#[cfg(feature = "networks")]
pub mod train;

#[cfg(feature = "networks")]
pub use {
    device::Device,
    model::{Model, NetworkConfig, Trained, TrainingJob},
    networks::About,
    simd::{Precision, instruction_set},
};

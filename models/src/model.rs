//! What is trained, saved and predicts.

mod config;
mod ensemble;
mod file;
mod job;

pub use config::NetworkConfig;
pub use ensemble::Model;
pub use job::{Trained, TrainingJob};

#[cfg(test)]
mod fine_tuning_tests;
#[cfg(test)]
mod tests;

//! What only programs written for an earlier release use.
#![allow(missing_docs)]

#[cfg(feature = "networks")]
mod networks;

#[cfg(feature = "networks")]
pub use networks::{Architecture, Job, Start, Stepper, encoder, run};

#[cfg(feature = "networks")]
pub use crate::device::Device as Processor;

/// The earlier home of `pronomix_task::settings!`.
pub mod settings {
    /// A flat group of settings.
    pub trait Group: Default + serde::Serialize + serde::de::DeserializeOwned {
        /// Each setting's name and the lines of its documentation.
        const HELP: &'static [(&'static str, &'static [&'static str])];
    }

    impl<S: pronomix_task::Settings> Group for S {
        const HELP: &'static [(&'static str, &'static [&'static str])] = S::HELP;
    }

    pub use pronomix_task::settings as define;
}

/// See `pronomix_task::settings!`.
#[doc(hidden)]
#[macro_export]
macro_rules! settings {
    ($($definition:tt)*) => { $crate::settings::define! { $($definition)* } };
}

//! Settings that describe themselves, so that flags, TOML keys and help have one definition.

/// A flat group of settings, as [`crate::settings!`] defines it.
pub trait Settings: Default + serde::Serialize + serde::de::DeserializeOwned {
    /// Each setting's name and the lines of its documentation.
    const HELP: &'static [(&'static str, &'static [&'static str])];
}

/// Defines a struct of a system's settings, each with its help and its default. The calling crate
/// needs `serde` with the feature `derive`.
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])+
        $visibility:vis struct $name:ident {
            $($(#[doc = $help:literal])+ $field:ident: $kind:ty = $default:expr,)+
        }
    ) => {
        $(#[$attribute])+
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        $visibility struct $name {
            $($(#[doc = $help])+ pub $field: $kind,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::Settings for $name {
            const HELP: &'static [(&'static str, &'static [&'static str])] =
                &[$((stringify!($field), &[$($help),+]),)+];
        }
    };
}

//! Settings that describe themselves, so that flags, TOML keys and help have one definition.

/// A flat group of settings, as [`crate::settings!`] defines it.
pub trait Group: Default + serde::Serialize + serde::de::DeserializeOwned {
    /// Each setting's name and the lines of its documentation.
    const HELP: &'static [(&'static str, &'static [&'static str])];
}

/// Defines a struct of settings with their defaults, and implements [`Group`] for it.
#[macro_export]
macro_rules! settings {
    (
        $(#[doc = $about:literal])+
        pub struct $name:ident {
            $($(#[doc = $help:literal])+ $field:ident: $kind:ty = $default:expr,)+
        }
    ) => {
        $(#[doc = $about])+
        #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[doc = $help])+ pub $field: $kind,)+
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)+ }
            }
        }

        impl $crate::settings::Group for $name {
            const HELP: &'static [(&'static str, &'static [&'static str])] =
                &[$((stringify!($field), &[$($help),+]),)+];
        }
    };
}

/// The widest layer, far above any useful one, and small enough to allocate.
#[cfg(feature = "networks")]
pub(crate) const WIDEST: usize = 8192;

/// Refuses the first of the named values that lies outside `range`.
#[cfg(feature = "networks")]
pub(crate) fn check<T>(
    values: &[(&str, T)],
    range: std::ops::RangeInclusive<T>,
) -> crate::Result<()>
where
    T: PartialOrd + std::fmt::Display,
{
    match values.iter().find(|(_, value)| !range.contains(value)) {
        None => Ok(()),
        Some((name, value)) => Err(crate::Error::Settings(format!(
            "the setting `{name}` is {value}; choose a value from {} to {}",
            range.start(),
            range.end()
        ))),
    }
}

//! Settings that describe themselves, so that flags, TOML keys and help have one definition.

use toml::{Table, Value};

/// One setting of a system.
pub struct Setting {
    /// Its key in TOML. As a flag it has hyphens for underscores.
    pub name: &'static str,
    /// What it does.
    pub help: String,
    /// Its value.
    pub value: Value,
}

/// Settings by name, whatever their type.
pub trait Editable {
    /// Every setting with its value.
    fn settings(&self) -> Vec<Setting>;

    /// Changes a setting. Does nothing if there is none of that name.
    fn set(&mut self, name: &str, value: &Value) -> Result<(), toml::de::Error>;
}

fn table_of(settings: &impl Settings) -> Table {
    Table::try_from(settings).expect("settings are flat, and their integers came from TOML")
}

impl<S: Settings> Editable for S {
    fn settings(&self) -> Vec<Setting> {
        let table = table_of(self);
        let setting = |&(name, help): &(&'static str, &[&str])| Setting {
            name,
            help: help.concat().trim().to_owned(),
            value: table[name].clone(),
        };
        S::HELP.iter().map(setting).collect()
    }

    fn set(&mut self, name: &str, value: &Value) -> Result<(), toml::de::Error> {
        let mut table = table_of(self);
        if table.insert(name.to_owned(), value.clone()).is_some() {
            *self = table.try_into()?;
        }
        Ok(())
    }
}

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

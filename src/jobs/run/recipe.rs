//! Recipes: which systems to train, with what settings.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use pronomix_task::{Pair, TaskFile, input};
use serde::{Deserialize, Deserializer};

use crate::combine::Tuning;
use crate::store::names::COMBINED;
use crate::systems::{Config, Family};
use crate::{Error, Progress, Result};

const BUILTIN: [(&str, &str); 8] = [
    ("hardmeier", include_str!("../../../recipes/hardmeier.toml")),
    ("salience", include_str!("../../../recipes/salience.toml")),
    ("kyoto", include_str!("../../../recipes/kyoto.toml")),
    ("fast", include_str!("../../../recipes/fast.toml")),
    ("best", include_str!("../../../recipes/best.toml")),
    ("frozen", include_str!("../../../recipes/frozen.toml")),
    ("gpu", include_str!("../../../recipes/gpu.toml")),
    ("ngrams", include_str!("../../../recipes/ngrams.toml")),
];

/// One system of a recipe.
#[derive(Clone, Debug)]
pub struct Member {
    /// What it is called in file names.
    pub name: String,
    /// What it is called in tables.
    pub label: String,
    /// Its kind and settings.
    pub config: Config,
    /// What it learns from in place of the run's files, unless this is empty.
    pub train: Vec<TaskFile>,
    /// What replaces `config` on single language pairs, by their names.
    for_pairs: BTreeMap<String, Config>,
}

impl Member {
    /// Its first seed and the number that it takes, if it has any.
    pub(super) fn seed(&self) -> Option<(i64, i64)> {
        let settings = self.config.to_table();
        let number = |name| settings.get(name).and_then(toml::Value::as_integer);
        Some((number("seed")?, number("seeds").unwrap_or(1)))
    }
}

/// Some systems, and how to mix them.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// A built-in recipe's name, or the file's.
    pub name: String,
    /// The systems, in order.
    pub members: Vec<Member>,
    /// How their mix is tuned. The objective is the pair's official score, unless one was chosen.
    pub tuning: Tuning,
    /// Whether the networks learn from the talks alone where the official files are found by name.
    pub networks_learn_from_talks: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    #[serde(default)]
    networks_learn_from_talks: bool,
    system: Vec<WrittenMember>,
    #[serde(default)]
    combine: Tuning,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenMember {
    #[serde(deserialize_with = "registered")]
    kind: Config,
    name: Option<String>,
    label: Option<String>,
    #[serde(default)]
    settings: toml::Table,
    /// What replaces `settings` for each language pair.
    #[serde(default)]
    settings_for: BTreeMap<String, toml::Table>,
    #[serde(default)]
    train: Vec<PathBuf>,
}

fn registered<'de, D: Deserializer<'de>>(name: D) -> std::result::Result<Config, D::Error> {
    Config::named(&String::deserialize(name)?).map_err(serde::de::Error::custom)
}

fn open_all(paths: impl Iterator<Item = PathBuf>) -> Result<Vec<TaskFile>> {
    Ok(paths.map(TaskFile::open).collect::<pronomix_task::Result<_>>()?)
}

impl Recipe {
    /// A built-in recipe by name, or else the one in a TOML file.
    pub fn load(name_or_path: impl AsRef<Path>) -> Result<Self> {
        let path = name_or_path.as_ref();
        let text = match BUILTIN.iter().find(|(name, _)| path == Path::new(name)) {
            Some((_, text)) => (*text).to_owned(),
            None if path.is_file() => input::read_text(path)?,
            None => {
                let names = BUILTIN.map(|(name, _)| name).join(", ");
                return Err(Error::in_file(
                    path,
                    "no such recipe",
                    format!("use one of {names}, or a recipe's TOML file"),
                ));
            }
        };
        #[cfg(not(feature = "networks"))]
        if !path.is_file() && path != Path::new("ngrams") {
            return Err(Error::without_networks(path));
        }
        let written: Written = input::parse_toml(path, &text, "recipes")?;
        let folder = path.parent().unwrap_or(path);
        let member = |member: WrittenMember| {
            let WrittenMember { kind, name, label, settings, settings_for, train } = member;
            let name: String = name.unwrap_or_else(|| kind.name().to_owned());
            let with = |settings| {
                let config = kind.clone().with(settings).and_then(|one| one.starting_from(folder));
                let mut config = config
                    .map_err(|error| Error::Request(format!("{}: {error}", path.display())))?;
                if BUILTIN.iter().any(|(name, _)| path == Path::new(name)) {
                    config.treat_as_defaults();
                }
                Ok::<_, Error>(config)
            };
            let for_pairs = settings_for.iter().map(|(pair, own)| Ok((pair.clone(), with(own)?)));
            Ok(Member {
                label: label.unwrap_or_else(|| name.clone()),
                name,
                config: with(&settings)?,
                train: open_all(train.iter().map(|file| folder.join(file)))?,
                for_pairs: for_pairs.collect::<Result<_>>()?,
            })
        };
        Ok(Self {
            name: path.display().to_string(),
            tuning: written.combine,
            networks_learn_from_talks: written.networks_learn_from_talks,
            members: written.system.into_iter().map(member).collect::<Result<_>>()?,
        })
    }

    /// The same with the settings that it has for `pair`: those under the pair's name, or else
    /// under its languages.
    pub fn for_pair(&self, pair: &Pair, progress: Progress) -> Result<Self> {
        let (mut recipe, names) = (self.clone(), [pair.name(), pair.languages()]);
        for member in &mut recipe.members {
            let mut all = std::mem::take(&mut member.for_pairs);
            let own = names.map(|name| all.remove(name)).into_iter().flatten().next();
            member.config = own.unwrap_or_else(|| member.config.clone());
            for name in all.keys().filter(|name| Pair::builtin(name).is_none()) {
                let cause = format!(
                    "`settings_for.{name}` names neither {} nor a built-in pair",
                    pair.name()
                );
                // A recipe may also serve a pair of the user's own, such as en-nl.
                if !name.contains('-') || name.contains(char::is_uppercase) {
                    return Err(Error::in_file(
                        Path::new(&self.name),
                        cause,
                        "write it as in `settings_for.en-fr`",
                    ));
                }
                progress.warn(format!("{}: {cause}, and is not used", self.name));
            }
        }
        Ok(recipe)
    }

    /// Changes a setting: that of the mix for `combine.setting`, that of one system for
    /// `system.setting`, and otherwise that of every system which has it. Returns whether any has.
    /// `system.train` is a file, or a list of them, for that system to learn from.
    pub fn set(&mut self, key: &str, value: toml::Value) -> Result<bool> {
        let (system, setting) =
            key.split_once('.').map_or((None, key), |(system, setting)| (Some(system), setting));
        let named = self.members.iter_mut().find(|member| Some(&*member.name) == system);
        if let Some(member) = named.filter(|_| setting == "train") {
            let files = if value.is_array() { value } else { vec![value].into() };
            let files: Vec<PathBuf> = files.try_into().map_err(|_| {
                Error::Request(format!("{key}: give a task file, or a list such as [\"a\", \"b\"]"))
            })?;
            member.train = open_all(files.into_iter())?;
            return Ok(true);
        }
        let changes = toml::Table::from_iter([(setting.to_owned(), value)]);
        if system == Some("combine") {
            let mut table = toml::Table::try_from(&self.tuning).unwrap_or_default();
            table.extend(changes);
            self.tuning = table
                .try_into()
                .map_err(|error| Error::Request(format!("{key}: {}", error.message())))?;
            return Ok(true);
        }
        let mut changed = false;
        for member in &mut self.members {
            if system.map_or_else(
                || member.config.to_table().contains_key(&setting.replace('-', "_")),
                |name| name == member.name,
            ) {
                for config in member.for_pairs.values_mut().chain([&mut member.config]) {
                    *config = config.clone().with(&changes)?;
                }
                changed = true;
            }
        }
        Ok(changed)
    }

    /// Like [`Recipe::set`], and fails if no system has the setting.
    pub(crate) fn require(&mut self, key: &str, value: toml::Value) -> Result<()> {
        if self.set(key, value)? {
            return Ok(());
        }
        let names: Vec<_> = self.members.iter().map(|member| member.name.as_str()).collect();
        Err(Error::Request(format!(
            "none of the systems ({}) has `{key}`; see `pronomix train <system> --help`",
            names.join(", ")
        )))
    }

    /// Whether a network has no files of its own.
    pub(super) fn uses_nn_train(&self) -> bool {
        self.members
            .iter()
            .any(|one| one.config.family() == Family::Network && one.train.is_empty())
    }

    pub(super) fn has_network(&self) -> bool {
        self.members.iter().any(|member| member.config.family() == Family::Network)
    }

    pub(super) fn combined_label(&self) -> String {
        match &self.members[..] {
            [first, second] => format!("{}+{}", first.label, second.label),
            _ => "mix".to_owned(),
        }
    }

    pub(super) fn check(&self) -> Result<()> {
        let refuse = |cause: String, fix| Err(Error::in_file(Path::new(&self.name), cause, fix));
        if self.members.is_empty() {
            return refuse("the recipe has no system".to_owned(), "add a [[system]]");
        }
        self.tuning.check(self.members.len())?;
        for (index, Member { name, config, .. }) in self.members.iter().enumerate() {
            let is_plain = name.starts_with(char::is_alphanumeric)
                && name.chars().all(|c| c.is_alphanumeric() || "-_".contains(c));
            if !is_plain
                || [COMBINED, "combine"].contains(&name.as_str())
                || self.members[..index]
                    .iter()
                    .any(|earlier| earlier.name.eq_ignore_ascii_case(name))
            {
                return refuse(
                    format!("`{name}` cannot name a system"),
                    "give each a `name` of its own, of letters, digits, - and _",
                );
            }
            config.check()?;
        }
        Ok(())
    }
}

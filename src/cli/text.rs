//! The flags of the commands that read parallel text.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};
use clap::Args;
use pronomix_task::Pair;
use pronomix_task::input::Lines;

use super::options::{DeviceOption, PairOption};
use crate::Context;
use crate::translations::{Parser, Preparation, Translation};

#[derive(Args)]
pub struct TextOptions {
    /// The spaCy pipeline for a source in plain text [default: spaCy's own for the language]
    #[arg(long, value_name = "NAME|DIR")]
    source_parser: Option<String>,
    /// The same for translations
    #[arg(long, value_name = "NAME|DIR")]
    target_parser: Option<String>,
    /// The multilingual encoder that aligns words, unless --alignment is given
    #[arg(long, value_name = "NAME|DIR", default_value = "FacebookAI/xlm-roberta-base")]
    pub encoder: String,
    #[command(flatten)]
    pub device: DeviceOption,
}

impl TextOptions {
    pub fn preparation<'a>(
        &'a self,
        pair: &'a Pair,
        parser: Option<&'a dyn Parser>,
        context: &'a Context,
    ) -> Preparation<'a> {
        let models = [self.source_parser.as_deref(), self.target_parser.as_deref()];
        Preparation { pair, parser, models, encoder: &self.encoder, aligns_all: true, context }
    }
}

pub fn open_translation(text: &Path, links: Option<&PathBuf>) -> Result<Translation> {
    Ok(Translation {
        text: Lines::open(text)?,
        links: links.map(|path| Lines::open(path)).transpose()?,
    })
}

/// The pair that is given or that the `named` files tell, or else that of `doc.en` and `doc.fr`.
pub fn find_pair<'a>(
    option: &PairOption,
    named: impl IntoIterator<Item = &'a PathBuf>,
    [source, target]: [&Path; 2],
) -> Result<Pair> {
    let endings = |path: &Path| -> Vec<String> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.rsplit('.').map(str::to_owned).collect()
    };
    let by_endings = || {
        let into =
            |from| endings(target).iter().find_map(|to| Pair::builtin(&format!("{from}-{to}")));
        endings(source).into_iter().find_map(into)
    };
    let fix = "the file names do not tell the language pair; give --pair, such as --pair en-fr";
    option.find(named)?.or_else(by_endings).context(fix)
}

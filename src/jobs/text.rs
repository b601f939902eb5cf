//! What the jobs that read parallel text have in common.

use std::path::{Path, PathBuf};

use pronomix_task::Pair;
use pronomix_task::input::Lines;

use super::{Input, find_pair, require_pair};
use crate::store::Files;
use crate::translations::{Parser, Preparation, Translation};
use crate::{Context, Result};

/// How plain text is parsed and aligned.
#[derive(Clone, Default, PartialEq)]
pub struct TextOptions {
    /// The parser's model for the source; by default its own for the language.
    pub source_parser: Option<String>,
    /// The same for translations.
    pub target_parser: Option<String>,
    /// The encoder that aligns words; by default XLM-R base.
    pub encoder: Option<String>,
}

impl TextOptions {
    /// The encoder's name or folder.
    pub fn encoder(&self) -> &str {
        self.encoder.as_deref().unwrap_or("FacebookAI/xlm-roberta-base")
    }

    /// Declares the files of the parsers and of the encoder.
    pub fn declare(&self, files: &mut Files) {
        files.read_folders(self.source_parser.iter().chain(&self.target_parser));
        #[cfg(feature = "networks")]
        files.read(pronomix_models::pretrained::files(self.encoder()));
    }

    pub(crate) fn preparation<'a>(
        &'a self,
        pair: &'a Pair,
        parser: Option<&'a dyn Parser>,
        context: &'a Context,
    ) -> Preparation<'a> {
        let models = [self.source_parser.as_deref(), self.target_parser.as_deref()];
        let (encoder, is_encoder_named) = (self.encoder(), self.encoder.is_some());
        Preparation { pair, parser, models, encoder, is_encoder_named, aligns_all: true, context }
    }
}

pub(crate) fn open_translation(text: &Path, links: Option<&PathBuf>) -> Result<Translation> {
    Ok(Translation {
        text: Lines::open(text)?,
        links: links.map(|path| Lines::open(path)).transpose()?,
    })
}

/// The pair that is given or that the `named` files tell, or else that of `doc.en` and `doc.fr`.
pub(crate) fn text_pair<'a>(
    given: Option<&Path>,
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
    let named: Vec<_> = named.into_iter().cloned().map(Input::from).collect();
    find_pair(given, &named)?.or_else(by_endings).map_or_else(|| require_pair(None, []), Ok)
}

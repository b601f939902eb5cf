//! Recovering hidden words, as SRILM's `disambig` does.

use std::path::{Path, PathBuf};

use pronomix_lm::WordId;
use pronomix_lm::disambig::{Decoder, Map, Options};
use pronomix_task::input;
use pronomix_task::output::Output;

use crate::error::ensure;
use crate::store::{Files, ngram_file};
use crate::{Error, Progress, Result, ngram};

/// The files and settings of a decoding, named after SRILM's flags.
#[derive(Default)]
#[expect(missing_docs, reason = "`disambig -help` describes them")]
pub struct Disambig {
    pub lm: Option<PathBuf>,
    pub map: Option<PathBuf>,
    pub text: Option<PathBuf>,
    pub text_map: Option<PathBuf>,
    pub order: Option<usize>,
    pub options: Options,
}

impl Disambig {
    /// Decodes to standard output.
    pub fn execute(self, progress: Progress) -> Result<()> {
        let Self { lm, map, text, text_map, order, mut options } = self;
        let lm = lm.ok_or_else(|| Error::Request("there is no model; give -lm".to_owned()))?;
        ensure!(
            text.is_some() || text_map.is_some(),
            "there is nothing to decode; give -text or -text-map"
        );
        ensure!(text.is_none() || map.is_some(), "-text needs -map");
        let (out, inputs) = (Path::new("-"), [&map, &text, &text_map].into_iter().flatten());
        Files::default().read_models([&lm]).read(inputs).write("the result", [out]).check()?;

        let model = ngram::load(&ngram_file(&lm)?, &progress)?;
        let name = |path: &Path| path.display().to_string();
        // A word that the model knows stays as it is, as in SRILM.
        let is_known = |word: &[u8]| model.word(word) != WordId::UNKNOWN;
        let open = |path: &Path| input::open(path).map(|text| input::composing(text, is_known));
        let map = match map {
            Some(path) => Some(Map::read(open(&path)?, &name(&path), options.log_map)?),
            None => None,
        };
        map.iter().filter_map(Map::warning).for_each(|warning| progress.warn(warning));
        if order.is_none() && model.order() > options.scoring.order {
            progress.warn(format!("the model has order {0}, but -order defaults to 2 as in SRILM; pass -order {0} to use all of it", model.order()));
        }
        options.scoring.order = order.unwrap_or(options.scoring.order);
        let (decoder, mut file) = (Decoder { model: &*model, options }, Output::create(out)?);
        if let Some((text, map)) = text.zip(map) {
            let skipped = decoder.text(&map, open(&text)?, &name(&text), &mut file);
            if let skipped @ 1.. = skipped.map_err(Error::writing(out))? {
                progress.warn(format!("{}: like SRILM, skipped blank and ## lines ({skipped} in all), so the output has fewer lines than the text", name(&text)));
            }
        }
        if let Some(text) = text_map {
            decoder.text_map(open(&text)?, &name(&text), &mut file).map_err(Error::writing(out))?;
        }
        Ok(file.finish()?)
    }
}

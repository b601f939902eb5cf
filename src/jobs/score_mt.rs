//! Scoring the pronouns of translations against a reference.

use std::path::PathBuf;

use pronomix_task::input::Lines;
use pronomix_task::{Class, Pair};

use super::compare::{Compared, ReportFiles};
use super::sources::system_names;
use super::text::{TextOptions, open_translation, text_pair};
use crate::error::ensure;
use crate::evaluate::Resampling;
use crate::store::Files;
use crate::translations::Parser;
use crate::translations::apt::{Apt, AptRules};
use crate::{Context, Error, Result};

/// The classes that may stand for each other, where a pair has both.
const EQUIVALENT: [[&str; 2]; 2] = [["ce", "il"], ["cela", "ça"]];
const WEIGHTS: [f64; 6] = [1.0, 0.5, 0.0, 0.0, 0.0, 0.0];

/// What to score, and by which rules.
#[derive(Clone, Default)]
pub struct ScoreMt {
    /// The language pair's name or file; by default the file names tell it.
    pub pair: Option<PathBuf>,
    /// The source text.
    pub source: PathBuf,
    /// Its reference translation.
    pub reference: PathBuf,
    /// The translations to score; `NAME=TEXT` names one.
    pub translations: Vec<PathBuf>,
    /// The user's own links, for the reference and then for each translation.
    pub alignment: Vec<PathBuf>,
    /// The credit for each of APT's six cases; by default that of its authors.
    pub weights: Vec<f64>,
    /// The equivalent classes, as in `ce=il`, or `none`.
    pub equivalent: Vec<String>,
    /// Whether the same word is identical even if it is none of the pair's pronouns.
    pub other_words: bool,
    /// What to break the classes' scores down by.
    pub breakdown: Vec<String>,
    /// The settings of the intervals and the test.
    pub resampling: Resampling,
    /// How plain text is parsed and aligned.
    pub text: TextOptions,
    /// The files to write.
    pub outputs: ReportFiles,
}

impl ScoreMt {
    /// Follows each source pronoun into every text, and scores the translations by APT.
    pub fn execute(&self, parser: Option<&dyn Parser>, context: &Context) -> Result<Compared> {
        self.resampling.check()?;
        let pair = text_pair(self.pair.as_deref(), [], [&self.source, &self.reference])?;
        let (rules, systems) = (self.rules(&pair)?, self.systems());
        let texts = || [&self.reference].into_iter().chain(systems.iter().map(|(_, path)| path));
        ensure!(
            [0, texts().count()].contains(&self.alignment.len()),
            "give --alignment {} times: for the reference, and then for each translation",
            texts().count()
        );
        let mut files = Files::default();
        self.text.declare(files.read(texts()).read(&self.alignment).read([&self.source]));
        self.outputs.declare(files.read(&self.pair))?;

        let mut preparation = self.text.preparation(&pair, parser, context);
        preparation.aligns_all = false;
        let opened =
            texts().enumerate().map(|(at, path)| open_translation(path, self.alignment.get(at)));
        let bitexts =
            preparation.prepare(Lines::open(&self.source)?, opened.collect::<Result<_>>()?)?;
        let tasks = bitexts.iter().map(|text| text.extract(&pair, true));
        let tasks = tasks.collect::<Result<Vec<_>>>()?;
        ensure!(
            tasks[0].sentences.iter().any(|sentence| !sentence.gaps().is_empty()),
            "{}: there is nothing to score: {}",
            self.source.display(),
            tasks[0].warnings.last().map_or("it has no pronoun", String::as_str)
        );
        // The encoder leaves out the sentences without pronouns, which would look like a problem.
        let warnings =
            tasks.iter().flat_map(|task| &task.warnings).filter(|_| !self.alignment.is_empty());
        warnings.for_each(|warning| context.progress.warn(warning));

        let named = systems.iter().zip(&tasks[1..]);
        let translations: Vec<_> =
            named.map(|((name, _), task)| (&name[..], &task.sentences[..])).collect();
        let reference = (&tasks[0].file, &tasks[0].sentences[..]);
        let (apt, mut analysis) =
            Apt::new(&pair, reference, &translations, &rules, self.resampling)?;
        self.breakdown.iter().try_for_each(|name| analysis.break_down(name.trim()))?;
        Ok(Compared { analysis, files, apt: Some(apt), outputs: self.outputs.clone() })
    }

    /// A translation is called as it was typed, for `a.fr` and `b.fr` end alike.
    fn systems(&self) -> Vec<(String, PathBuf)> {
        let mut systems = system_names(&self.translations);
        for ((name, path), typed) in systems.iter_mut().zip(&self.translations) {
            if path == typed
                && self.translations.iter().filter(|other| *other == typed).count() == 1
            {
                *name = path.display().to_string();
            }
        }
        systems
    }

    fn rules(&self, pair: &Pair) -> Result<AptRules> {
        let weights = if self.weights.is_empty() { &WEIGHTS } else { &self.weights[..] };
        ensure!(
            weights.len() == 6 && weights.iter().all(|weight| (0.0..=1.0).contains(weight)),
            "--weights takes six numbers from 0 to 1, as in 1,0.5,0,0,0,0"
        );
        let classes = |text: &String| -> Result<[Class; 2]> {
            let malformed = || Error::Request("write --equivalent as in ce=il".into());
            let (one, other) = text.split_once('=').ok_or_else(malformed)?;
            let classes = [pair.require_class(one)?, pair.require_class(other)?];
            ensure!(
                classes[0] != classes[1],
                "--equivalent {text}: both are one class of {}",
                pair.name()
            );
            Ok(classes)
        };
        let usual = EQUIVALENT.iter().filter_map(|[a, b]| Some([pair.class(a)?, pair.class(b)?]));
        Ok(AptRules {
            weights: std::array::from_fn(|case| weights[case]),
            equivalent: match &self.equivalent[..] {
                [] => usual.filter(|[a, b]| a != b).collect(),
                [none] if none == "none" => Vec::new(),
                given => given.iter().map(classes).collect::<Result<_>>()?,
            },
            credits_other_words: self.other_words,
            aligner: if self.alignment.is_empty() { self.text.encoder() } else { "given" }
                .to_owned(),
        })
    }
}

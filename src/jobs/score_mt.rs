//! Scoring the pronouns of translations against a reference.

use pronomix_task::extract::class_in;
use pronomix_task::{Class, Pair};

use super::compare::{Compared, ReportFiles};
use super::text::{TextOptions, Texts};
use crate::error::ensure;
use crate::evaluate::Resampling;
use crate::store::Files;
use crate::translations::apt::{Apt, AptRules, follow};
use crate::translations::links::Aligner;
use crate::translations::text::Text;
use crate::translations::{Languages, Parallel};
use crate::{Context, Error, Result};

/// The classes that may stand for each other, where a pair has both.
const EQUIVALENT: [[&str; 2]; 2] = [["ce", "il"], ["cela", "ça"]];
const WEIGHTS: [f64; 6] = [1.0, 0.5, 0.0, 0.0, 0.0, 0.0];

/// What to score, and by which rules.
#[derive(Clone, Default)]
pub struct ScoreMt {
    /// The source, the translations and the reference.
    pub texts: Texts,
    /// The credit for each of APT's six cases; by default that of its authors.
    pub weights: Vec<f64>,
    /// The equivalent classes, as in `ce=il`, or `none`.
    pub equivalent: Vec<String>,
    /// Whether the same word is identical even if it is no pronoun.
    pub other_words: bool,
    /// What to break the classes' scores down by.
    pub breakdown: Vec<String>,
    /// The settings of the intervals and the test.
    pub resampling: Resampling,
    /// The encoder that aligns words and finds antecedents; by default XLM-R base, unless the user
    /// has links.
    pub encoder: Option<String>,
    /// The files to write.
    pub outputs: ReportFiles,
}

impl ScoreMt {
    /// Follows each source pronoun into every text, and scores the translations.
    pub fn execute(&self, context: &Context) -> Result<Compared> {
        self.resampling.check()?;
        ensure!(self.texts.reference.is_some(), "give a reference");
        let (pair, mut files) = (self.texts.find_pair([])?, Files::default());
        let (options, rules) = (self.options(), self.rules(&pair)?);
        options.declare(&mut files);
        self.texts.declare(&mut files);
        self.outputs.declare(&mut files)?;

        let (mut texts, _) =
            self.texts.read(Languages::new(&pair, self.texts.language.as_deref())?, context)?;
        if texts.links.is_empty() {
            align(&mut texts, &pair, options.aligner(), context)?;
        }
        let (followed, source) = (follow(&pair, &texts)?, texts.source.path.display());
        let why = || followed.1.warnings.last().map_or("it has no pronoun", String::as_str);
        ensure!(!followed.0.is_empty(), "{source}: there is nothing to score: {}", why());
        let (apt, mut analysis) =
            Apt::new(&pair, &texts, &followed, (rules, self.resampling), context)?;
        let (all, scored) =
            (apt.pronouns.len(), apt.pronouns.iter().filter(|one| one.expected.is_some()).count());
        if all >= 10 && 10 * scored <= all {
            let path = texts.targets[texts.names.len()].path.display();
            context.progress.warn(format!("{path} has a pronoun for only {scored} of the source's {all}; check the pair and any links"));
        }
        self.breakdown.iter().try_for_each(|name| analysis.break_down(name.trim()))?;
        Ok(Compared { analysis, files, apt: Some(apt), outputs: self.outputs.clone() })
    }

    fn options(&self) -> TextOptions {
        TextOptions { encoder: self.encoder.clone(), ..TextOptions::default() }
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
        let own = self.texts.alignment.is_empty().then(|| self.options().aligner().to_owned());
        Ok(AptRules {
            weights: std::array::from_fn(|case| weights[case]),
            equivalent: match &self.equivalent[..] {
                [] => usual.filter(|[a, b]| a != b).collect(),
                [none] if none == "none" => Vec::new(),
                given => given.iter().map(classes).collect::<Result<_>>()?,
            },
            credits_other_words: self.other_words,
            aligner: own.clone().unwrap_or("given".to_owned()),
            encoder: own.or(self.encoder.clone()),
        })
    }
}

fn align(texts: &mut Parallel, pair: &Pair, encoder: &str, context: &Context) -> Result<()> {
    let forms = |text: &Text| -> Vec<Vec<String>> {
        text.lines
            .iter()
            .map(|line| line.words.iter().map(|word| word.form.clone()).collect())
            .collect()
    };
    let (language, targets): (_, Vec<_>) =
        (&texts.languages.target, texts.targets.iter().map(forms).collect());
    let is_pronoun = &|words: &[String], at: usize| {
        class_in(pair, &words[at]).is_some() || language.is_pronoun(words, at)
    };
    let aligner = Aligner { encoder, pair, is_pronoun, aligns_all: false, context };
    texts.links = aligner
        .align(&forms(&texts.source), &targets.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
    Ok(())
}

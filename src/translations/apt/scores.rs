//! Each translation's scores, and the tests of their differences.

use std::collections::HashSet;

use pronomix_task::{Gaps, Groups, Pair, Posteriors};

use super::renderings::{Followed, Rendering};
use super::rules::{AptRules, Verdict};
use crate::evaluate::statistics::{Replicates, p_value_of_sums};
use crate::evaluate::{Analysis, Difference, Entry, Estimate, GOLD, Options, Resampling};
use crate::translations::bitext::Extract;
use crate::translations::{Excerpt, Name, Parallel, audit};
use crate::{Context, Result};

/// What one system has made of a source pronoun.
#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub text: Excerpt,
    /// Its place among APT's cases.
    pub case: usize,
    pub verdict: Verdict,
}

/// One source pronoun, with all its translations.
#[derive(Clone, Debug)]
pub(crate) struct Pronoun {
    pub source: Excerpt,
    pub reference: Excerpt,
    /// The reference's pronoun in lower case, if it has one.
    pub expected: Option<String>,
    pub outcomes: Vec<Outcome>,
}

/// The systems' mean credits by one measure.
#[derive(Clone, Debug)]
pub(crate) struct Means {
    /// By system; none if no pronoun counts.
    pub scores: Vec<Estimate>,
    pub differences: Vec<Difference>,
    pub signature: String,
}

/// Some translations' scores against one reference.
#[derive(Clone, Debug)]
pub(crate) struct Apt {
    pub rules: AptRules,
    /// Each system's name and file.
    pub systems: Vec<(Name, String)>,
    pub pronouns: Vec<Pronoun>,
    pub apt: Means,
    /// Of the pronouns that the reference translates by one.
    pub correct: Means,
}

impl Means {
    /// `credits` are by system, for the pronouns that are in `groups`.
    fn new(
        credits: &[Vec<f64>],
        groups: &Groups,
        resampling: Resampling,
        names: &[Name],
        signature: String,
    ) -> Self {
        if groups.count() == 0 {
            return Self { scores: Vec::new(), differences: Vec::new(), signature };
        }
        let replicates = Replicates::of_credits(credits, groups, resampling);
        let differences =
            Difference::of(names.iter().map(|name| &*name.full).enumerate(), |[one, other]| {
                let terms: Vec<_> =
                    credits[one].iter().zip(&credits[other]).map(|(a, b)| a - b).collect();
                (
                    replicates.difference([one, other], 0),
                    p_value_of_sums(&terms, groups, resampling),
                )
            });
        let scores: Vec<_> =
            (0..names.len()).map(|system| replicates.estimate(system, 0)).collect();
        let differences = Difference::ranked(differences, |system| scores[system].value);
        Self { scores, differences, signature }
    }
}

/// By pronoun and system. The encoder reads only the lines in which a pronoun seems wrong.
fn verdicts(
    pair: &Pair,
    texts: &Parallel,
    all: &[Followed],
    rules: &AptRules,
    context: &Context,
) -> Result<Vec<Vec<Verdict>>> {
    let (language, reference) = (&texts.languages.target, texts.names.len());
    let judge = |one: &Followed| {
        let verdict =
            |own: &Rendering| rules.verdict(pair, language, [&one.renderings[reference], own]);
        one.renderings[..reference].iter().map(verdict).collect::<Vec<_>>()
    };
    let mut verdicts: Vec<_> = all.iter().map(judge).collect();
    let Some(encoder) = &rules.encoder else { return Ok(verdicts) };
    let mut lines = HashSet::new();
    for (one, own) in all.iter().zip(&verdicts) {
        lines.extend(
            (0..reference)
                .filter(|&system| own[system] == Verdict::Wrong)
                .map(|system| (system, one.line)),
        );
    }
    let reading =
        audit::read(texts, encoder, &|system, line| lines.contains(&(system, line)), context)?;
    let mut agreeing = HashSet::new();
    for (system, own) in reading.pronouns.iter().enumerate() {
        agreeing.extend(
            own.iter()
                .filter(|one| one.agrees(&reading.mix))
                .map(|one| (system, one.line, one.word)),
        );
    }
    for (one, own) in all.iter().zip(&mut verdicts) {
        for (system, verdict) in own.iter_mut().enumerate().filter(|own| *own.1 == Verdict::Wrong) {
            if one.renderings[system]
                .word
                .as_ref()
                .is_some_and(|word| agreeing.contains(&(system, one.line, word.0)))
            {
                *verdict = Verdict::Agrees;
            }
        }
    }
    Ok(verdicts)
}

impl Apt {
    /// Also scores the translations as systems whose gold classes are the reference's pronouns.
    pub fn new(
        pair: &Pair,
        texts: &Parallel,
        (followed, task): &(Vec<Followed>, Extract),
        (rules, resampling): (AptRules, Resampling),
        context: &Context,
    ) -> Result<(Self, Analysis)> {
        let (gaps, reference) = (Gaps::read(&task.file, pair)?, texts.names.len());
        let entry = |(system, name): (usize, &Name)| {
            let classes = followed.iter().map(|one| one.renderings[system].class);
            Entry::new(&name.full, Posteriors::from_classes(pair, gaps.ids(), classes))
        };
        let (entries, options) = (
            texts.names.iter().enumerate().map(entry).collect(),
            Options { resampling, ..Options::default() },
        );
        let mut analysis = Analysis::new(GOLD, pair, &task.file, &gaps, entries, options)?;
        // Translations cannot be mixed, and nothing could choose among them.
        (analysis.comparison.contributions, analysis.comparison.oracle, analysis.curves) =
            Default::default();

        let describe = |(one, verdicts): (&Followed, Vec<Verdict>)| {
            let excerpts = |target: usize| {
                texts.excerpts(
                    target,
                    one.line,
                    one.word,
                    one.renderings[target].word.as_ref().map(|word| word.0),
                )
            };
            let (gold, [source, text]) = (&one.renderings[reference], excerpts(reference));
            let outcome = |(system, verdict)| {
                let [_, text] = excerpts(system);
                Outcome { text, verdict, case: rules.case(pair, gold, &one.renderings[system]) }
            };
            let expected =
                gold.word.as_ref().filter(|_| gold.is_pronoun).map(|word| word.1.clone());
            Pronoun {
                source,
                reference: text,
                expected,
                outcomes: verdicts.into_iter().enumerate().map(outcome).collect(),
            }
        };
        let pronouns: Vec<_> = followed
            .iter()
            .zip(verdicts(pair, texts, followed, &rules, context)?)
            .map(describe)
            .collect();

        let all = resampling.groups(&gaps);
        let means =
            |measure: String, counts: fn(&Pronoun) -> bool, credit: &dyn Fn(&Outcome) -> f64| {
                let (counted, keys): (Vec<_>, Vec<usize>) =
                    pronouns.iter().zip(&all.of_gap).filter(|one| counts(one.0)).unzip();
                let credits: Vec<Vec<_>> = (0..reference)
                    .map(|system| counted.iter().map(|one| credit(&one.outcomes[system])).collect())
                    .collect();
                let mut signature = analysis.signature.clone();
                signature.measure = measure;
                let signature = signature.to_string().replace("|gold:", "|reference:");
                Means::new(
                    &credits,
                    &Groups::from_keys(all.unit, &keys),
                    resampling,
                    &texts.names,
                    signature,
                )
            };
        let [apt, correct] = rules.signatures(pair);
        let apt = means(apt, |_| true, &|own| rules.weights[own.case]);
        let correct =
            means(correct, |one| one.expected.is_some(), &|own| f64::from(!own.verdict.is_error()));
        let systems = texts
            .names
            .iter()
            .cloned()
            .zip(texts.targets.iter().map(|text| text.path.display().to_string()))
            .collect();
        Ok((Self { rules, systems, pronouns, apt, correct }, analysis))
    }

    /// The number of one system's pronouns that pass a `test`.
    pub fn count(&self, system: usize, test: impl Fn(&Outcome) -> bool) -> usize {
        self.pronouns.iter().filter(|one| test(&one.outcomes[system])).count()
    }

    /// Each error with its system, in the order of the systems and then of the text.
    pub fn errors(&self) -> impl Iterator<Item = (usize, &Pronoun, &Outcome)> {
        let all = (0..self.systems.len()).flat_map(|system| {
            self.pronouns.iter().map(move |one| (system, one, &one.outcomes[system]))
        });
        all.filter(|(.., own)| own.verdict.is_error())
    }
}

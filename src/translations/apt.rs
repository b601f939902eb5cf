//! APT, the accuracy of pronoun translation (Miculicich Werlen and Popescu-Belis 2017).

use pronomix_task::{Class, Gap, Gaps, Pair, Posteriors, Sentence, TaskFile};
use serde::Serialize;

use crate::Result;
use crate::evaluate::statistics::{Replicates, p_value_of_sums};
use crate::evaluate::{
    Analysis, Difference, Entry, Estimate, GOLD, Options, Resampling, Signature,
};

/// The six cases, in the order of their weights.
pub(crate) const CASES: [&str; 6] = [
    "identical",
    "equivalent",
    "different",
    "missing in translation",
    "missing in reference",
    "missing in both",
];

/// What a source pronoun has become in one text.
struct Rendering {
    class: Class,
    /// In lower case; `None` if no word is aligned to the pronoun.
    word: Option<String>,
}

/// How a translation's pronoun earns credit.
#[derive(Clone, Debug)]
pub(crate) struct AptRules {
    pub weights: [f64; 6],
    pub equivalent: Vec<[Class; 2]>,
    /// Whether the same word is identical even if it is none of the pair's pronouns.
    pub credits_other_words: bool,
    /// What has made the links.
    pub aligner: String,
}

impl AptRules {
    fn case(&self, pair: &Pair, reference: &Rendering, own: &Rendering) -> usize {
        let classes = [reference.class, own.class];
        let is_equivalent = |&[a, b]: &[Class; 2]| classes == [a, b] || classes == [b, a];
        match (&reference.word, &own.word) {
            (None, None) => 5,
            (None, _) => 4,
            (_, None) => 3,
            _ if own.class == reference.class && pair.is_pronoun(own.class) => 0,
            (one, other) if one == other && self.credits_other_words => 0,
            _ if self.equivalent.iter().any(is_equivalent) => 1,
            _ => 2,
        }
    }

    /// Their part of a signature.
    fn signature(&self, pair: &Pair) -> String {
        let weights = self.weights.map(|weight| weight.to_string()).join(",");
        let name = |classes: &[Class; 2]| classes.map(|class| pair.class_name(class)).join("=");
        let equivalent = self.equivalent.iter().map(name).collect::<Vec<_>>().join(",");
        let other = if self.credits_other_words { "yes" } else { "no" };
        format!(
            "APT|weights:{weights}|equivalent:{equivalent}|other-words:{other}|aligner:{}",
            self.aligner
        )
    }
}

/// One translation's score.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct AptScore {
    pub name: String,
    pub apt: Estimate,
    /// The pronouns in each case.
    pub cases: [usize; 6],
}

/// Some translations' scores against one reference, and the tests of their differences.
#[derive(Clone, Debug)]
pub(crate) struct Apt {
    pub weights: [f64; 6],
    pub systems: Vec<AptScore>,
    pub differences: Vec<Difference>,
    pub signature: Signature,
}

impl Apt {
    /// Scores named translations by APT, and as systems whose gold classes are the reference's
    /// pronouns. All the task files come from one parse of the source, so they have gaps for the
    /// same pronouns.
    pub fn new(
        pair: &Pair,
        (file, reference): (&TaskFile, &[Sentence]),
        translations: &[(&str, &[Sentence])],
        rules: &AptRules,
        resampling: Resampling,
    ) -> Result<(Self, Analysis)> {
        let (gaps, gold) = (Gaps::read(file, pair)?, renderings(pair, reference, reference));
        let (mut entries, mut cases) = (Vec::new(), Vec::<Vec<_>>::new());
        for &(name, sentences) in translations {
            let found = renderings(pair, reference, sentences);
            let classes = found.iter().map(|own| own.class);
            entries.push(Entry::new(name, Posteriors::from_classes(pair, gaps.ids(), classes)));
            cases.push(gold.iter().zip(&found).map(|(a, b)| rules.case(pair, a, b)).collect());
        }
        let options = Options { resampling, ..Options::default() };
        let mut analysis = Analysis::new(GOLD, pair, file, &gaps, entries, options)?;
        // Translations cannot be mixed.
        analysis.comparison.contributions.clear();
        analysis.curves.clear();

        let credit = |cases: &Vec<usize>| cases.iter().map(|&case| rules.weights[case]).collect();
        let credits: Vec<Vec<_>> = cases.iter().map(credit).collect();
        let (names, groups) = (analysis.names().into_iter().enumerate(), resampling.groups(&gaps));
        let replicates = Replicates::of_credits(&credits, &groups, resampling);
        let score = |(system, name): (usize, &str)| AptScore {
            name: name.to_owned(),
            apt: replicates.estimate(system, 0),
            cases: std::array::from_fn(|case| {
                cases[system].iter().filter(|&&own| own == case).count()
            }),
        };
        let systems = names.clone().map(score).collect();
        let differences = Difference::of(names, |[one, other]| {
            let terms: Vec<_> =
                credits[one].iter().zip(&credits[other]).map(|(a, b)| a - b).collect();
            (replicates.difference([one, other], 0), p_value_of_sums(&terms, &groups, resampling))
        });
        let mut signature = analysis.signature.clone();
        signature.measure = rules.signature(pair);
        Ok((Self { weights: rules.weights, systems, differences, signature }, analysis))
    }
}

/// What a translation has for each gap of the reference. Its own gaps may be in another order.
fn renderings(pair: &Pair, reference: &[Sentence], translation: &[Sentence]) -> Vec<Rendering> {
    let mut all = Vec::new();
    for (gold, own) in reference.iter().zip(translation) {
        all.extend(gold.gaps().iter().map(|Gap { source, .. }| {
            let gap = own.gaps().iter().find(|gap| gap.source == *source);
            Rendering {
                class: gap.and_then(|gap| gap.class).unwrap_or(pair.other()),
                word: gap.and_then(|gap| own.removed(gap)).map(str::to_lowercase),
            }
        }));
    }
    all
}

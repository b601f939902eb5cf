//! APT, the accuracy of pronoun translation (Miculicich Werlen and Popescu-Belis 2017).

use pronomix_task::{Class, Groups, Pair};
use serde::Serialize;

use super::comparison::pairs;
use crate::evaluate::statistics::{self, Estimate, Resampling};
use crate::report::tables::{Cell, Table};

/// The six cases, in the order of their weights.
const CASES: [&str; 6] = [
    "identical",
    "equivalent",
    "different",
    "missing in translation",
    "missing in reference",
    "missing in both",
];

/// What a source pronoun has become in one text.
#[derive(Clone, Debug)]
pub(crate) struct Rendering {
    pub class: Class,
    /// In lower case; `None` if no word is aligned to the pronoun.
    pub word: Option<String>,
}

/// How a translation's pronoun earns credit.
#[derive(Clone, Debug)]
pub(crate) struct AptRules {
    pub weights: [f64; 6],
    pub equivalent: Vec<[Class; 2]>,
    /// Whether the same word is identical even if it is none of the pair's pronouns.
    pub credits_other_words: bool,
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
    pub fn signature(&self, pair: &Pair) -> String {
        let weights = self.weights.map(|weight| weight.to_string()).join(",");
        let name = |classes: &[Class; 2]| classes.map(|class| pair.class_name(class)).join("=");
        let equivalent = self.equivalent.iter().map(name).collect::<Vec<_>>().join(",");
        let other = if self.credits_other_words { "yes" } else { "no" };
        format!("measure:APT|weights:{weights}|equivalent:{equivalent}|other-words:{other}")
    }
}

#[derive(Clone, Debug, Serialize)]
struct Standing {
    name: String,
    apt: Estimate,
    /// The pronouns in each case.
    cases: [usize; 6],
}

#[derive(Clone, Debug, Serialize)]
struct Difference {
    first: String,
    second: String,
    apt: Estimate,
    p: f64,
    p_holm: f64,
}

/// Some translations' scores against one reference, and the tests of their differences.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Apt {
    pronouns: usize,
    cases: [&'static str; 6],
    weights: [f64; 6],
    method: String,
    systems: Vec<Standing>,
    differences: Vec<Difference>,
    pub signature: String,
}

impl Apt {
    /// Every one of the `systems` has a rendering for each of the `reference`'s.
    pub fn new(
        pair: &Pair,
        rules: &AptRules,
        reference: &[Rendering],
        systems: &[(String, Vec<Rendering>)],
        groups: &Groups,
        resampling: Resampling,
    ) -> Self {
        let (mut standings, mut credits) = (Vec::new(), Vec::new());
        for (name, renderings) in systems {
            let (mut cases, mut credit) = ([0; 6], Vec::new());
            for case in reference.iter().zip(renderings).map(|(a, b)| rules.case(pair, a, b)) {
                cases[case] += 1;
                credit.push(rules.weights[case]);
            }
            let apt = statistics::share(&credit, groups, resampling);
            standings.push(Standing { name: name.clone(), apt, cases });
            credits.push(credit);
        }
        let test = |two: [usize; 2]| {
            let credits = two.map(|at| &credits[at][..]);
            let (apt, p) = statistics::difference_in_share(credits, groups, resampling);
            let [first, second] = two.map(|at| systems[at].0.clone());
            Difference { first, second, apt, p, p_holm: p }
        };
        let mut differences: Vec<_> = pairs(systems.len(), None).into_iter().map(test).collect();
        let adjusted = statistics::holm(&differences.iter().map(|one| one.p).collect::<Vec<_>>());
        differences.iter_mut().zip(adjusted).for_each(|(one, p)| one.p_holm = p);
        Self {
            pronouns: reference.len(),
            cases: CASES,
            weights: rules.weights,
            method: format!(
                "{} resamples of {groups}; seed {}",
                resampling.resamples, resampling.seed
            ),
            systems: standings,
            differences,
            signature: String::new(),
        }
    }

    /// The scores, the cases and, for several systems, the differences.
    pub fn tables(&self) -> Vec<Table> {
        let title =
            format!("APT, the accuracy of pronoun translation, on {} pronouns", self.pronouns);
        let mut scores = Table::new(&title, ["system", "APT", "low", "high"]).named("apt");
        for system in &self.systems {
            scores.push(&system.name, system.apt.with_ends().map(Cell::percent));
        }
        scores.note(format!("Low and high bound 95% intervals, from {}.", self.method));
        scores.note("A pronoun that differs from the reference's may still be right.");
        scores.signature = Some(self.signature.clone());

        let names = self.systems.iter().map(|system| system.name.as_str());
        let mut cases =
            Table::new("Cases", ["case", "weight"].into_iter().chain(names)).named("cases");
        for (case, name) in CASES.iter().enumerate() {
            let counts = self.systems.iter().map(|system| Cell::count(system.cases[case]));
            cases.push(name, [Cell::Number(self.weights[case], 2)].into_iter().chain(counts));
        }

        let header = ["systems", "difference", "low", "high", "p", "p (Holm)", "real at 5%"];
        let mut tests = Table::new("Differences in APT", header).named("apt-differences");
        for Difference { first, second, apt, p, p_holm } in &self.differences {
            let verdict = Cell::text(if *p_holm < 0.05 { "yes" } else { "no" });
            let test = [Cell::Number(*p, 4), Cell::Number(*p_holm, 4), verdict];
            tests.push(
                &format!("{first} vs {second}"),
                apt.with_ends().map(Cell::percent).into_iter().chain(test),
            );
        }
        [scores, cases, tests].into_iter().filter(|table| !table.is_empty()).collect()
    }
}

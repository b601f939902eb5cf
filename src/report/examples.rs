//! The data behind the report's examples. It goes by columns and in few digits, which keeps it
//! small and quick to parse.

use std::collections::{BTreeMap, BTreeSet};

use pronomix_task::{Class, Token};
use serde::Serialize;

use crate::Result;
use crate::evaluate::{Analysis, Entry};
use crate::systems::Focus;

/// The most gaps of a file on a page, which keeps it within some tens of megabytes.
const MOST_GAPS: usize = 20_000;
/// The least and the most sentences before each gap: fewer, the more gaps there are.
const SENTENCES_BEFORE: (usize, usize) = (3, 20);
const SENTENCES_BEFORE_ALL_GAPS: usize = 30_000;
const MOST_CANDIDATES: usize = 16;

#[derive(Serialize)]
struct Sentence {
    source: String,
    /// With the gold classes in the gaps.
    target: String,
    /// The gaps' positions in it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    gaps: Vec<usize>,
    /// Whether a document starts here.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    starts: bool,
}

#[derive(Serialize)]
struct Gap {
    line: usize,
    source: usize,
    target: usize,
    gold: usize,
    /// Its line, and its first and last word if they are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    antecedent: Option<(usize, Option<[usize; 2]>)>,
}

#[derive(Serialize)]
struct System<'a> {
    name: &'a str,
    choices: Vec<usize>,
    /// In thousandths, by gap and class.
    probabilities: Vec<u16>,
    /// For each gap the line, word and weight in percent of each candidate, the best first.
    candidates: Vec<Vec<(usize, usize, f32)>>,
    /// Whether a gap's weights sum to 1, as from a softmax. Sigmoids give each its own.
    shares: bool,
}

#[derive(Serialize)]
struct Breakdown<'a> {
    name: &'a str,
    buckets: &'a [String],
    of: &'a [usize],
}

/// One file's gaps.
#[derive(Serialize)]
pub(super) struct Set<'a> {
    name: &'a str,
    total: usize,
    /// The number of systems that are no mix.
    singles: usize,
    systems: Vec<System<'a>>,
    breakdowns: Vec<Breakdown<'a>>,
    sentences: BTreeMap<usize, Sentence>,
    gaps: Vec<Gap>,
}

/// To three digits, which keep apart the tiny weights that a sigmoid gives.
fn percent(weight: f32) -> f32 {
    format!("{:.2e}", 100.0 * weight).parse().unwrap_or_default()
}

impl<'a> System<'a> {
    fn new(entry: &'a Entry, decided: &[Class]) -> Self {
        let ranked = |focus: &Vec<Focus>| {
            let mut ranked = focus.clone();
            ranked.sort_by(|a, b| b.weight.total_cmp(&a.weight));
            let best = ranked.iter().take(MOST_CANDIDATES);
            best.map(|one| (one.place.line, one.place.word, percent(one.weight))).collect()
        };
        let has_focus = entry.focus.iter().any(|focus| !focus.is_empty());
        let probabilities = entry.table.rows().take(MOST_GAPS).flatten();
        let sums = entry.focus.iter().filter(|focus| !focus.is_empty());
        let mut sums = sums.map(|focus| focus.iter().map(|one| one.weight).sum::<f32>());
        Self {
            shares: sums.all(|sum| (sum - 1.0).abs() < 0.01),
            name: &entry.name,
            choices: decided.iter().take(MOST_GAPS).map(|class| class.0).collect(),
            probabilities: probabilities.map(|p| (p * 1e3).round() as u16).collect(),
            candidates: entry
                .focus
                .iter()
                .take(if has_focus { MOST_GAPS } else { 0 })
                .map(ranked)
                .collect(),
        }
    }
}

impl<'a> Set<'a> {
    pub fn new(analysis: &'a Analysis) -> Result<Self> {
        let Analysis { pair, file, gaps: all, labels, .. } = analysis;
        let ids = &all.ids()[..all.ids().len().min(MOST_GAPS)];
        let systems = analysis.entries.iter().zip(&analysis.decisions);
        let systems: Vec<_> = systems.map(|(entry, decided)| System::new(entry, decided)).collect();
        let before =
            (SENTENCES_BEFORE_ALL_GAPS / ids.len()).clamp(SENTENCES_BEFORE.0, SENTENCES_BEFORE.1);
        let candidates = systems.iter().flat_map(|system| system.candidates.iter().flatten());
        let mut lines: BTreeSet<_> = candidates.map(|&(line, ..)| line).collect();
        lines.extend(ids.iter().flat_map(|id| id.line.saturating_sub(before)..=id.line));
        lines.extend(labels.antecedents.iter().take(MOST_GAPS).flatten().map(|to| to.line));

        let (mut sentences, mut gaps) = (BTreeMap::new(), Vec::new());
        for sentence in file.sentences(pair)? {
            let sentence = sentence?;
            if !lines.contains(&sentence.line) {
                continue;
            }
            let own = Sentence {
                source: sentence.source().collect::<Vec<_>>().join(" "),
                target: sentence
                    .target()
                    .map(|token| match token {
                        Token::Word { lemma, .. } => lemma,
                        Token::Gap(gap) => sentence.class_name(gap, Some(pair)).unwrap_or_default(),
                    })
                    .collect::<Vec<_>>()
                    .join(" "),
                gaps: sentence.gaps().iter().map(|gap| gap.target).collect(),
                starts: sentence.starts_document,
            };
            sentences.insert(sentence.line, own);
            for gap in sentence.gaps().iter().take(ids.len() - gaps.len()) {
                let antecedent = labels.antecedents.get(gaps.len()).copied().flatten();
                gaps.push(Gap {
                    line: sentence.line,
                    source: gap.source,
                    target: gap.target,
                    gold: all.gold()?[gaps.len()].0,
                    antecedent: antecedent.map(|to| (to.line, to.words)),
                });
            }
        }
        let breakdowns = analysis.divisions.iter();
        Ok(Self {
            name: &analysis.name,
            total: all.ids().len(),
            singles: analysis.comparison.singles,
            systems,
            breakdowns: breakdowns
                .map(|by| Breakdown {
                    name: &by.name,
                    buckets: &by.buckets,
                    of: &by.of_gap[..ids.len()],
                })
                .collect(),
            sentences,
            gaps,
        })
    }
}

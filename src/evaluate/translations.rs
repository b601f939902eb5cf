//! Translations as systems, with the reference's pronouns as the gold classes.

use pronomix_task::{Gap, Gaps, Pair, Posteriors, Sentence, TaskFile};

use super::analysis::{Analysis, GOLD, Options};
use super::apt::{Apt, AptRules, Rendering};
use super::entry::Entry;
use crate::Result;

/// A translation's name, and the sentences of its task file.
pub(crate) type Translated<'a> = (String, &'a [Sentence]);

impl Analysis {
    /// Compares translations with a reference. All their task files come from one parse of the
    /// source, so they have gaps for the same pronouns. The links were made by `aligner`.
    pub(crate) fn of_translations(
        pair: &Pair,
        (file, reference): (&TaskFile, &[Sentence]),
        translations: &[Translated<'_>],
        rules: &AptRules,
        aligner: &str,
        options: Options,
    ) -> Result<Self> {
        let (gaps, resampling) = (Gaps::read(file, pair)?, options.resampling);
        let (mut entries, mut systems) = (Vec::new(), Vec::new());
        for (name, sentences) in translations {
            let (found, mut table) =
                (renderings(pair, reference, sentences), Posteriors::new(pair.class_count()));
            for (&id, own) in gaps.ids().iter().zip(&found) {
                let row: Vec<_> =
                    pair.classes().map(|class| f64::from(class == own.class)).collect();
                table.push(id, &row);
            }
            entries.push(Entry::new(name, table));
            systems.push((name.clone(), found));
        }
        let mut analysis = Self::new(GOLD, pair, file, &gaps, entries, options)?;
        let gold = renderings(pair, reference, reference);
        let mut apt = Apt::new(pair, rules, &gold, &systems, &resampling.groups(&gaps), resampling);
        let measure = format!("{}|aligner:{aligner}", rules.signature(pair));
        let parts = analysis.signature.split('|');
        let parts = parts.map(|part| if part.starts_with("measure:") { &measure } else { part });
        apt.signature = parts.collect::<Vec<_>>().join("|");
        // Translations cannot be mixed.
        analysis.comparison.contributions.clear();
        analysis.curves.clear();
        analysis.apt = Some(apt);
        Ok(analysis)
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

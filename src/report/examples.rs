//! The data behind the example browser.

use std::collections::BTreeSet;

use pronomix_task::{Pair, Token};
use serde_json::{Map, Value, json};

use super::Section;
use crate::Result;
use crate::compare::Entry;

/// A page holds the first so many gaps of a file, which keeps it within some tens of megabytes.
const MOST_GAPS: usize = 20_000;

pub(super) fn to_json(pair: &Pair, sections: &[Section<'_>]) -> Result<Value> {
    let classes: Vec<_> = pair.classes().map(|class| pair.class_name(class)).collect();
    let systems: Vec<_> = sections
        .first()
        .into_iter()
        .flat_map(|section| section.entries)
        .map(|entry| &entry.name)
        .collect();
    let sets: Vec<_> =
        sections.iter().rev().map(|section| set(pair, section)).collect::<Result<_>>()?;
    Ok(json!({ "classes": classes, "systems": systems, "sets": sets }))
}

fn rounded(value: f64) -> f64 {
    (value * 1e3).round() / 1e3
}

/// One system's class, probabilities and `[line, word, weight]`s for each gap.
fn answers(entry: &Entry) -> impl Iterator<Item = Value> {
    entry.table.rows().zip(entry.table.decide()).enumerate().map(|(gap, (row, predicted))| {
        let focus = entry.focus.get(gap).into_iter().flatten().map(|focus| json!([focus.place.line, focus.place.word, rounded(focus.weight.into())]));
        json!({ "class": predicted.0, "p": row.iter().copied().map(rounded).collect::<Vec<_>>(), "focus": focus.collect::<Value>() })
    })
}

fn set(pair: &Pair, section: &Section<'_>) -> Result<Value> {
    let focused = section
        .entries
        .iter()
        .flat_map(|entry| entry.focus.iter().take(MOST_GAPS).flatten())
        .map(|focus| focus.place.line);
    let lines: BTreeSet<_> =
        section.gaps.ids().iter().take(MOST_GAPS).map(|id| id.line).chain(focused).collect();
    let mut answers: Vec<_> = section.entries.iter().map(answers).collect();
    let (mut sentences, mut gaps) = (Map::new(), Vec::new());
    for sentence in section.file.sentences(pair)? {
        let sentence = sentence?;
        if !lines.contains(&sentence.line) {
            continue;
        }
        let lemma = |token| if let Token::Word { lemma, .. } = token { Some(lemma) } else { None };
        let words = json!({ "source": sentence.source().collect::<Vec<_>>(), "target": sentence.target().map(lemma).collect::<Vec<_>>() });
        sentences.insert(sentence.line.to_string(), words);
        for gap in sentence.gaps().iter().take(MOST_GAPS - gaps.len()) {
            let answers: Value = answers.iter_mut().filter_map(Iterator::next).collect();
            let gold = gap.class.map(|class| class.0);
            gaps.push(json!({ "line": sentence.line, "source": gap.source, "target": gap.target, "gold": gold, "answers": answers }));
        }
    }
    Ok(
        json!({ "name": section.name, "total": section.gaps.ids().len(), "sentences": sentences, "gaps": gaps }),
    )
}

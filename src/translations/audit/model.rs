//! Evidence from a trained system, which sees the translation as a task file.

use super::checked::Checked;
use crate::systems::System;
use crate::translations::Extract;
use crate::translations::text::Text;
use crate::{Context, Result};

/// Keeps a system that is certain and wrong from outweighing all else.
const SMOOTHING: f64 = 0.01;

/// Adds the system's probabilities to the `pronouns` that are gaps, if all their rivals are classes.
pub(crate) fn add_model(
    system: &dyn System,
    (source, task): (&Text, &Extract),
    pronouns: &mut [Checked],
    context: &Context,
) -> Result<()> {
    let pair = system.pair();
    task.warnings.iter().for_each(|warning| context.progress.warn(warning));
    if task.sentences.iter().all(|sentence| sentence.gaps().is_empty()) {
        return Ok(());
    }
    let table = system.predict(&task.file, context)?.posteriors;
    let gaps = task.sentences.iter().flat_map(|one| one.gaps().iter().map(move |gap| (one, gap)));
    for ((sentence, gap), row) in gaps.zip(table.rows()) {
        // The parser's words are not ours, so the source pronoun is found by the letters before it.
        let letters = |word: &str| word.chars().filter(|c| c.is_alphanumeric()).count();
        let (line, wanted) =
            (sentence.line - 1, sentence.source().take(gap.source).map(letters).sum());
        let is_there = |one: &&mut Checked| {
            let before = source.lines[line].words[..one.source].iter();
            before.map(|word| letters(&word.form)).sum::<usize>().abs_diff(wanted) < 2
        };
        let first = pronouns.partition_point(|one| one.line < line);
        for one in pronouns[first..].iter_mut().take_while(|one| one.line == line).filter(is_there)
        {
            let classes =
                one.evidence.forms.iter().map(|form| Some(row[pair.class(form)?.0] + SMOOTHING));
            if let Some(probabilities) = classes.collect::<Option<Vec<_>>>() {
                one.evidence.add_logs("model", &probabilities);
            }
        }
    }
    Ok(())
}

//! One system's scores, as the official scorer prints them.

use pronomix_task::{Measure, Resolution, Scores};

use super::tables::{Cell, Filter, Marked, Table};

/// Counts of gaps, with gold classes down the side and predicted ones along the top. Its cells lead
/// to the choices of the report's `system`.
pub(super) fn confusion(title: &str, scores: &Scores, system: usize) -> Table {
    let names = || scores.classes.iter().map(|class| class.class.as_str());
    let mut table = Table::new(title, ["gold \\ predicted"].into_iter().chain(names()));
    for (class, counts) in scores.classes.iter().zip(&scores.confusion) {
        let gold = Filter::default().gold(&class.class);
        let cell = |(predicted, &count): (&str, &usize)| Marked {
            filter: (count > 0).then(|| gold.choice(system, predicted)),
            shade: Some(count as f64 / class.support.max(1) as f64),
            ..Cell::count(count).into()
        };
        let name = Cell::text(&class.class).opening(gold.clone());
        table.push_marked([name].into_iter().chain(names().zip(counts).map(cell)));
    }
    table
}

/// A measure's name at the start of a row or a sentence.
pub(super) fn capitalised(measure: impl ToString) -> String {
    let mut name = measure.to_string();
    name[..1].make_ascii_uppercase();
    name
}

/// The confusions and each class's figures. The official score is on the last line, for `tail`.
fn evaluation(title: &str, scores: &Scores, official: Option<Measure>) -> [Table; 2] {
    let mut table = Table::new("", ["Class", "P", "R", "F", "gaps"]);
    for class in &scores.classes {
        let figures = [class.precision, class.recall, class.f1].map(Cell::percent);
        table.push(&class.class, figures.into_iter().chain([Cell::count(class.support)]));
    }
    table.push(
        "Macro",
        [scores.macro_precision, scores.macro_recall, scores.macro_f1].map(Cell::percent),
    );
    let Scores { accuracy, correct, gaps, .. } = scores;
    table.note(format!("Accuracy: {:.2}% ({correct}/{gaps})", 100.0 * accuracy));
    if let Some(measure) = official {
        let name = capitalised(measure);
        table.note(format!("{name} (the official score): {:.2}%", 100.0 * scores.by(measure)));
    }
    [confusion(title, scores, 0), table]
}

/// What `score` prints: any coarse evaluation, and then the scores with their signature.
pub(crate) fn official(
    scores: &Scores,
    coarse: Option<&Scores>,
    measure: Measure,
    signature: &str,
) -> Vec<Table> {
    let title = if coarse.is_some() { "Fine-grained evaluation" } else { "" };
    let mut fine = evaluation(title, scores, Some(measure));
    fine[1].notes.insert(0, format!("Signature: {signature}"));
    let coarse =
        coarse.into_iter().flat_map(|coarse| evaluation("Coarse evaluation", coarse, None));
    coarse.chain(fine).collect()
}

/// How often the true antecedent is found.
pub(crate) fn resolution(found: &Resolution) -> Table {
    let mut table = Table::new("", ["The antecedent is", "gaps", "%"]);
    for (name, count) in [
        ("among the candidates", found.among_candidates),
        ("the first candidate", found.first),
        ("the nearest noun", found.nearest_noun),
    ] {
        table.push(name, [Cell::count(count), Cell::percent(count as f64 / found.gaps as f64)]);
    }
    let Resolution { gaps, most_candidates: most, .. } = found;
    table
        .note(format!("Of {gaps} anaphoric gaps with at most {most} candidates, matched by head."));
    table
}

//! The tables that several commands print.

use pronomix_task::Scores;

use super::{Cell, Table};
use crate::combine::{Objective, Point, Tuned};

/// Counts of gaps, with gold classes down the side and predicted ones along the top.
pub fn confusion(title: &str, scores: &Scores) -> Table {
    let names = || scores.classes.iter().map(|class| class.class.as_str());
    let mut table = Table::new(title, ["gold \\ predicted"].into_iter().chain(names()));
    names().zip(&scores.confusion).for_each(|(name, counts)| {
        table.push(name, counts.iter().map(|&count| Cell::count(count)))
    });
    table
}

/// All the official scorer's figures for one system, in percent.
pub fn scores(scores: &Scores) -> [Table; 2] {
    let mut table = Table::new("", ["Class", "P", "R", "F", "gaps"]);
    for class in &scores.classes {
        table.push(
            &class.class,
            [class.precision, class.recall, class.f1]
                .map(Cell::percent)
                .into_iter()
                .chain([Cell::count(class.support)]),
        );
    }
    table.push(
        "Macro",
        [scores.macro_precision, scores.macro_recall, scores.macro_f1].map(Cell::percent),
    );
    table.note(format!(
        "Accuracy: {:.2}% ({}/{})",
        100.0 * scores.accuracy,
        scores.correct,
        scores.gaps
    ));
    table.note(format!("Macro-R (the official score): {:.2}%", 100.0 * scores.macro_recall));
    [confusion("", scores), table]
}

/// Table 1 of Hardmeier (2016): each class's F-score, macro-F and macro-R, for each system.
pub fn f_scores(corner: &str, systems: &[(&str, &Scores)]) -> Table {
    let mut table =
        Table::new("", [corner].into_iter().chain(systems.iter().map(|(label, _)| *label)));
    let mut push = |name: &str, figure: &dyn Fn(&Scores) -> f64| {
        table.push(name, systems.iter().map(|(_, scores)| Cell::Number(figure(scores), 3)))
    };
    for (index, class) in
        systems.first().into_iter().flat_map(|(_, scores)| scores.classes.iter().enumerate())
    {
        push(&class.class, &|scores| scores.classes[index].f1);
    }
    push("Macro-F", &|scores| scores.macro_f1);
    push("Macro-R", &|scores| scores.macro_recall);
    table
}

/// The objective along λ for one or more files, with a star at the chosen λ.
pub fn curves(curves: &[(&str, &[Point])], objective: Objective, chosen: Option<f64>) -> Table {
    let names = curves.iter().map(|(name, _)| format!("{name} {objective}"));
    let mut table =
        Table::new("", ["λ".to_owned()].into_iter().chain(names).chain([String::new()]));
    for (index, point) in curves.first().into_iter().flat_map(|(_, curve)| curve.iter().enumerate())
    {
        let cells = curves.iter().map(|(_, curve)| Cell::Number(curve[index].score, 4));
        table.push(
            &format!("{:?}", point.lambda),
            cells.chain([Cell::star(Some(point.lambda) == chosen)]),
        );
    }
    table
}

/// Each method's tuned figure beside its held-out one, and what was chosen.
pub fn trials(tuned: &Tuned) -> Table {
    let mut table = Table::new(
        "",
        [
            "method".to_owned(),
            format!("tuned {}", tuned.objective),
            "held out".to_owned(),
            String::new(),
        ],
    );
    for (index, trial) in tuned.trials.iter().enumerate() {
        let held_out = trial.held_out.map_or(Cell::Empty, |figure| Cell::Number(figure, 4));
        table.push(
            &trial.method,
            [
                Cell::Number(trial.tuned, 4),
                held_out,
                Cell::star(tuned.trials.len() > 1 && index == tuned.chosen),
            ],
        );
    }
    if let Some(folds) = &tuned.validation {
        table.note(format!(
            "Expect the held-out figure on new text, not the tuned one. It is from {folds}."
        ));
    }
    if let (Some(lambda), Some(first)) = (tuned.weights.lambda(), tuned.weights.names().next()) {
        table.note(format!("λ = {} (the weight of {first})", (lambda * 1e6).round() / 1e6));
    }
    table
}

//! How a mix was tuned, as tables.

use super::tables::{Cell, Table};
use crate::combine::{Gain, Tuned};
use crate::evaluate::{Objective, Point};

fn cell(objective: Objective, score: f64) -> Cell {
    if objective == Objective::LogLoss { Cell::Number(score, 4) } else { Cell::percent(score) }
}

/// A λ without the noise of its arithmetic.
fn rounded(lambda: f64) -> f64 {
    (lambda * 1e6).round() / 1e6
}

/// A λ as the rows of its curve name it.
pub(super) fn lambda(value: f64) -> String {
    format!("{:?}", rounded(value))
}

/// The objective along λ for some files, if there are any, with a star at the chosen λ.
pub(crate) fn curves(
    curves: &[(String, Vec<Point>)],
    objective: Objective,
    chosen: Option<f64>,
) -> Option<Table> {
    let names = curves.iter().map(|(name, _)| format!("{name} {objective}"));
    let header = ["λ".to_owned()].into_iter().chain(names).chain(["chosen".to_owned()]);
    let mut table = Table::new("The mix along λ", header).named("lambda");
    for (index, Point { lambda, .. }) in curves.first()?.1.iter().enumerate() {
        let cells = curves.iter().map(|(_, curve)| cell(objective, curve[index].score));
        table.push(&self::lambda(*lambda), cells.chain([Cell::star(Some(*lambda) == chosen)]));
    }
    Some(table)
}

/// Each method's tuned score beside its held-out one. `first` is the system that λ weighs.
pub(crate) fn trials(tuned: &Tuned, first: &str) -> Table {
    let (cell, has_choice) = (|score| cell(tuned.objective, score), tuned.trials.len() > 1);
    let star = if has_choice { "chosen" } else { "" };
    let header = ["method", &format!("tuned {}", tuned.objective), "held out", star];
    let mut table = Table::new("Tuning on dev", header).named("tuning");
    for (index, trial) in tuned.trials.iter().enumerate() {
        let star = Cell::star(has_choice && index == tuned.chosen);
        let held_out = trial.held_out.map_or(Cell::Empty, cell);
        table.push(&trial.method, [cell(trial.tuned), held_out, star]);
    }
    if has_choice {
        table.note("Sequential is chosen unless stacking has a clearly lower held-out log-loss.");
    }
    if let (Some(folds), Some(estimate)) = (&tuned.validation, tuned.estimate) {
        let show = |score| cell(score).show(str::to_owned);
        let [value, low, high] = estimate.with_ends().map(show);
        let mut note = format!("Held out: {value}, with a 95% interval from {low} to {high}.");
        if let count @ 2.. = tuned.splits.len() {
            let [least, most] = [f64::min, f64::max]
                .map(|end| show(tuned.splits.iter().copied().fold(tuned.splits[0], end)));
            note += &format!(
                " It is the nearest to the mean of {count} splits, which range from {least} to {most}."
            );
        }
        table.note(format!(
            "Expect the held-out figure on new text, not the tuned one. It is from {folds}."
        ));
        table.note(note);
    }
    if let Some(lambda) = tuned.weights.lambda() {
        table.note(format!("λ = {} (the weight of {first})", rounded(lambda)));
    }
    if let Some(gain) = &tuned.gain {
        table.note(expectation(gain, tuned.objective));
    }
    table
}

fn expectation(Gain { over, estimate }: &Gain, objective: Objective) -> String {
    let (scale, digits, unit) = match objective {
        Objective::LogLoss => (1.0, 4, "in"),
        _ => (100.0, 1, "points of"),
    };
    let [value, low, high] = estimate.with_ends().map(|gain| scale * gain);
    let verb = if value < 0.0 { "trail" } else { "beat" };
    format!(
        "On new text, expect the mix to {verb} its best part, {over}, by {:.digits$} {unit} {objective}; \
         on a file as large as dev, its gain will be from {low:+.digits$} to {high:+.digits$}, 95 times in 100.",
        value.abs()
    )
}

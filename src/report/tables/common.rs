//! The tables that several commands print.

use pronomix_task::{Measure, Resolution, Scores};

use super::table::{Cell, Filter, Marked, Table};
use crate::combine::{CrossValidated, Objective, Point, Tuned};

/// How the figures of tuning are written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scale {
    /// As the paper has them.
    Fraction,
    /// As all other tables have them.
    Percent,
}

impl Scale {
    fn cell(self, objective: Objective, figure: f64) -> Cell {
        if self == Self::Percent && objective != Objective::LogLoss {
            Cell::percent(figure)
        } else {
            Cell::Number(figure, 4)
        }
    }
}

/// Counts of gaps, with gold classes down the side and predicted ones along the top.
pub fn confusion(title: &str, scores: &Scores) -> Table {
    Table::confusion(title, scores, 0)
}

impl Table {
    /// [`confusion`], with cells that lead to the choices of the report's `system`.
    pub(crate) fn confusion(title: &str, scores: &Scores, system: usize) -> Self {
        let names = || scores.classes.iter().map(|class| class.class.as_str());
        let mut table = Self::new(title, ["gold \\ predicted"].into_iter().chain(names()));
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
}

/// All the official scorer's figures for one system, in percent.
pub fn scores(scores: &Scores) -> [Table; 2] {
    evaluation("", scores, Some(Measure::MacroRecall))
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
        let mut name = measure.to_string();
        name[..1].make_ascii_uppercase();
        table.note(format!("{name} (the official score): {:.2}%", 100.0 * scores.by(measure)));
    }
    [confusion(title, scores), table]
}

/// What `score` prints: any coarse evaluation, and then [`scores`] with their signature.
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
    curves_in(Scale::Fraction, curves, objective, chosen)
}

pub(crate) fn curves_in(
    scale: Scale,
    curves: &[(&str, &[Point])],
    objective: Objective,
    chosen: Option<f64>,
) -> Table {
    let names = curves.iter().map(|(name, _)| format!("{name} {objective}"));
    let [title, star] = match scale {
        Scale::Fraction => [String::new(), String::new()],
        Scale::Percent => ["The mix along λ".to_owned(), "chosen".to_owned()],
    };
    let header = ["λ".to_owned()].into_iter().chain(names).chain([star]);
    let mut table = Table::new(&title, header).named("lambda");
    for (index, point) in curves.first().into_iter().flat_map(|(_, curve)| curve.iter().enumerate())
    {
        let cells = curves.iter().map(|(_, curve)| scale.cell(objective, curve[index].score));
        table.push(
            &format!("{:?}", point.lambda),
            cells.chain([Cell::star(Some(point.lambda) == chosen)]),
        );
    }
    table
}

/// Each method's tuned figure beside its held-out one, and what was chosen.
pub fn trials(tuned: &Tuned) -> Table {
    trials_in(Scale::Fraction, tuned, tuned.weights.names().next(), None)
}

/// [`trials`], and the interval of the held-out figure. `first` is the system that λ weighs.
pub(crate) fn validation(scale: Scale, validated: &CrossValidated, first: &str) -> Table {
    let show = |figure: f64| scale.cell(validated.tuned.objective, figure).show(str::to_owned);
    let note = validated.held_out.map(|estimate| {
        let [value, low, high] = estimate.with_ends().map(show);
        let ends = [f64::min, f64::max].map(|end| validated.splits.iter().copied().reduce(end));
        let splits = match (validated.splits.len(), ends) {
            (count @ 2.., [Some(least), Some(most)]) => {
                format!(
                    " It is the nearest to the mean of {count} splits, which range from {} to {}.",
                    show(least),
                    show(most)
                )
            }
            _ => String::new(),
        };
        format!("Held out: {value}, with a 95% interval from {low} to {high}.{splits}")
    });
    trials_in(scale, &validated.tuned, Some(first), note)
}

fn trials_in(scale: Scale, tuned: &Tuned, first: Option<&str>, interval: Option<String>) -> Table {
    let [title, star] = match scale {
        Scale::Fraction => ["", ""],
        Scale::Percent => ["Tuning on dev", if tuned.trials.len() > 1 { "chosen" } else { "" }],
    };
    let header = ["method", &format!("tuned {}", tuned.objective), "held out", star];
    let mut table = Table::new(title, header).named("tuning");
    for (index, trial) in tuned.trials.iter().enumerate() {
        let cell = |figure: f64| scale.cell(tuned.objective, figure);
        let star = Cell::star(tuned.trials.len() > 1 && index == tuned.chosen);
        table.push(
            &trial.method,
            [cell(trial.tuned), trial.held_out.map_or(Cell::Empty, cell), star],
        );
    }
    if let Some(folds) = &tuned.validation {
        table.note(format!(
            "Expect the held-out figure on new text, not the tuned one. It is from {folds}."
        ));
    }
    table.notes.extend(interval);
    if let (Some(lambda), Some(first)) = (tuned.weights.lambda(), first) {
        table.note(format!("λ = {} (the weight of {first})", (lambda * 1e6).round() / 1e6));
    }
    table
}

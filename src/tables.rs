//! Scores as plain text.

use pronomix_task::Scores;

use crate::combine::Point;

/// Lines rows up: the first column to the left, and the others to the right.
pub fn align(rows: &[Vec<String>]) -> String {
    let width = |column: usize| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let line = |row: &Vec<String>| {
        let cells = row.iter().enumerate().map(|(column, cell)| match column {
            0 => format!("{cell:<0$}", width(0)),
            _ => format!("  {cell:>0$}", width(column)),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

fn row(name: &str, cells: impl IntoIterator<Item = String>) -> Vec<String> {
    std::iter::once(name.to_owned()).chain(cells).collect()
}

fn percent(fraction: f64) -> String {
    format!("{:.2}", 100.0 * fraction)
}

/// All the official scorer's figures for one system, in percent.
pub fn scores(scores: &Scores) -> String {
    let names = || scores.classes.iter().map(|class| class.class.clone());
    let mut confusion = vec![row("gold \\ predicted", names())];
    confusion.extend(
        names()
            .zip(&scores.confusion)
            .map(|(name, counts)| row(&name, counts.iter().map(usize::to_string))),
    );

    let mut figures = vec![row("Class", ["P", "R", "F", "gaps"].map(String::from))];
    for class in &scores.classes {
        let fractions = [class.precision, class.recall, class.f1].map(percent);
        figures.push(row(&class.class, fractions.into_iter().chain([class.support.to_string()])));
    }
    figures.push(row(
        "Macro",
        [scores.macro_precision, scores.macro_recall, scores.macro_f1].map(percent),
    ));
    format!(
        "{}\n{}\nAccuracy: {}% ({}/{})\nMacro-R (the official score): {}%\n",
        align(&confusion),
        align(&figures),
        percent(scores.accuracy),
        scores.correct,
        scores.gaps,
        percent(scores.macro_recall)
    )
}

/// Table 1 of Hardmeier (2016): each class's F-score, macro-F and macro-R, for each system.
pub fn f_scores(title: &str, systems: &[(&str, &Scores)]) -> String {
    let figures = |name: &str, figure: &dyn Fn(&Scores) -> f64| {
        row(name, systems.iter().map(|(_, scores)| format!("{:.3}", figure(scores))))
    };
    let mut rows = vec![row(title, systems.iter().map(|(label, _)| (*label).to_owned()))];
    for (index, class) in
        systems.first().into_iter().flat_map(|(_, scores)| scores.classes.iter().enumerate())
    {
        rows.push(figures(&class.class, &|scores| scores.classes[index].f1));
    }
    rows.push(figures("Macro-F", &|scores| scores.macro_f1));
    rows.push(figures("Macro-R", &|scores| scores.macro_recall));
    align(&rows)
}

/// Macro-recall along λ for one or more files, with a star at the chosen λ.
pub fn curves(curves: &[(&str, &[Point])], chosen: f64) -> String {
    let mut rows = vec![row("λ", curves.iter().map(|(name, _)| format!("{name} macro-R")))];
    for (index, point) in curves.first().into_iter().flat_map(|(_, curve)| curve.iter().enumerate())
    {
        let cells = curves.iter().map(|(_, curve)| format!("{:.4}", curve[index].macro_recall));
        rows.push(row(
            &format!("{:.1}", point.lambda),
            cells.chain((point.lambda == chosen).then(|| "*".to_owned())),
        ));
    }
    align(&rows)
}

//! The plots of a report, and what their files are called.

mod bars;
mod canvas;
mod font;
mod heat_map;
mod lines;
mod pdf;

use bars::{Bars, Panel};
pub(super) use canvas::{About, Plot};
pub(super) use font::label;
pub(super) use lines::Lines;
use pronomix_models::curve::Check;

use super::scores::capitalised;
use super::tables::file_part;
use crate::Result;
use crate::evaluate::{Analysis, Breakdown, Entry, GOLD, Objective, Point};

/// A part of a file's name, with a number that tells apart names that differ only in what is unsafe.
fn numbered(index: usize, name: &str) -> String {
    format!("{}-{}", index + 1, file_part(name))
}

/// `title` is followed by the file.
fn about(analysis: &Analysis, name: &str, title: &str) -> About {
    About {
        name: format!("{}-{name}", analysis.name),
        title: format!("{title} on {}", analysis.title()),
        has_overlap: !analysis.overlap.is_empty(),
    }
}

/// Each class's F-score.
pub(super) fn f_scores(analysis: &Analysis) -> Result<Plot> {
    let systems = &analysis.comparison.systems;
    let panel = |(index, class): (usize, &pronomix_task::ClassScore)| {
        let bars = systems.iter().map(|system| {
            let interval = system.intervals.f1[index];
            [system.scores.classes[index].f1, interval.low, interval.high]
        });
        Panel { name: class.class.clone(), gaps: class.support, bars: bars.collect() }
    };
    let panels = systems[0].scores.classes.iter().enumerate().map(panel).collect();
    Bars { systems: &analysis.names(), kind: "class", score: "F", panels }.plot(about(
        analysis,
        "f-scores",
        "F by class, with 95% intervals,",
    ))
}

/// Each bucket's official score. The breakdown has this index among those of the analysis.
pub(super) fn buckets(analysis: &Analysis, index: usize, breakdown: &Breakdown) -> Result<Plot> {
    let (measure, kind) = (analysis.comparison.measure, &breakdown.name);
    let panels = breakdown.buckets.iter().map(|bucket| Panel {
        name: bucket.name.clone(),
        gaps: bucket.gaps,
        bars: bucket.systems.iter().map(|system| system.by(measure).with_ends()).collect(),
    });
    let score = &capitalised(measure);
    let title = format!("{score} by {kind}, with 95% intervals,");
    Bars { systems: &analysis.names(), kind, score, panels: panels.collect() }.plot(about(
        analysis,
        &format!("by-{}", numbered(index, kind)),
        &title,
    ))
}

pub(super) fn confusion(analysis: &Analysis, system: usize) -> Result<Plot> {
    let own = &analysis.comparison.systems[system];
    let name = format!("confusion-{}", numbered(system, &own.name));
    heat_map::confusion(
        about(analysis, &name, &format!("Gaps confused by {}", own.name)),
        &own.scores,
    )
}

/// The objective along λ for each file, with the chosen λ marked.
pub(super) fn lambda(sets: &[Analysis], curves: Vec<(String, Vec<Point>)>) -> Result<Plot> {
    let analysis = &sets[0];
    let Analysis { objective, lambda, entries, pair, .. } = analysis;
    let (scale, unit, decimals) =
        if *objective == Objective::LogLoss { (1.0, "", 3) } else { (100.0, " (%)", 1) };
    let series = |(set, curve): (String, Vec<Point>)| {
        let points = curve.iter().map(|point| (point.lambda, scale * point.score));
        (if set == GOLD { analysis.title() } else { set }, points.collect())
    };
    let [first, second] =
        [0, 1].map(|part| entries.get(part).map_or(String::new(), |entry| label(&entry.name)));
    let lines = Lines {
        series: curves.into_iter().map(series).collect(),
        names: [
            "set".to_owned(),
            format!("λ, the weight of {first}"),
            format!("{objective}{unit}"),
        ],
        mark: lambda
            .map(|lambda| (lambda, format!("chosen: λ = {}", (lambda * 1e3).round() / 1e3))),
        values: Some(decimals),
        ticks: Vec::new(),
    };
    lines.plot(About {
        name: "lambda".to_owned(),
        title: format!("Interpolating {first} and {second}, {}", pair.name()),
        has_overlap: sets.iter().any(|set| !set.overlap.is_empty()),
    })
}

/// A network's training loss and, if it was checked, its dev macro-recall; one line for each seed.
pub(super) fn learning(
    system: usize,
    Entry { name, curve, .. }: &Entry,
    pair: &str,
) -> Result<Vec<Plot>> {
    type Value = fn(&Check) -> Option<f64>;
    let values: [(_, _, Value); 2] = [
        ("loss", "training loss", |check| check.loss),
        ("dev", "dev macro-R (%)", |check| Some(100.0 * check.dev?.macro_recall)),
    ];
    let mut plots = Vec::new();
    for (file, axis, value) in values {
        let series = |checks: &[Check]| {
            let points = checks
                .iter()
                .filter_map(|check| Some((check.epoch, value(check).filter(|y| y.is_finite())?)));
            (format!("seed {}", checks[0].seed), points.collect::<Vec<_>>())
        };
        let series: Vec<_> = curve.chunk_by(|a, b| a.seed == b.seed).map(series).collect();
        if series.iter().any(|(_, points)| !points.is_empty()) {
            let kept = curve.iter().rfind(|check| check.is_best && series.len() == 1);
            let mark = kept.map(|check| (check.epoch, "kept".to_owned()));
            let lines = Lines {
                series,
                names: ["run", "epoch", axis].map(str::to_owned),
                mark,
                values: None,
                ticks: Vec::new(),
            };
            let title = format!("{} on {pair}: {axis}", label(name));
            let name = format!("learning-{file}-{}", numbered(system, name));
            plots.push(lines.plot(About { name, title, has_overlap: false })?);
        }
    }
    Ok(plots)
}

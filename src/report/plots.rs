//! Bar and line charts.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use pronomix_models::curve::Check;

use crate::combine::{Objective, Point};
use crate::compare::Comparison;
use crate::{Error, Result};

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

/// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS: [(u8, u8, u8); 7] = [
    (0, 114, 178),
    (230, 159, 0),
    (0, 158, 115),
    (204, 121, 167),
    (86, 180, 233),
    (213, 94, 0),
    (120, 120, 120),
];
const GRID: RGBColor = RGBColor(228, 228, 228);

pub(super) fn colour(index: usize) -> RGBColor {
    let (red, green, blue) = COLOURS[index % COLOURS.len()];
    RGBColor(red, green, blue)
}

pub(super) fn font(horizontal: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", 16)).pos(Pos::new(horizontal, VPos::Center))
}

/// A name as a label: on one line, as XML needs it, and not too long.
pub(super) fn label(name: &str) -> String {
    name.chars().take(32).map(|c| if c.is_control() { ' ' } else { c }).collect()
}

pub(super) fn svg(size: (u32, u32), draw: impl FnOnce(&Canvas<'_>) -> Drawn) -> Result<String> {
    let mut svg = String::new();
    let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
    let drawn = canvas.fill(&WHITE).and_then(|()| draw(&canvas)).and_then(|()| canvas.present());
    drawn.map_err(|error| Error::Request(format!("cannot draw a plot: {error}")))?;
    drop(canvas);
    Ok(svg)
}

/// Draws a legend along the top, where it hides no data, and returns the area below it.
fn below_legend<'a, 'n>(
    canvas: &Canvas<'a>,
    names: impl Iterator<Item = &'n str>,
) -> std::result::Result<Canvas<'a>, DrawingAreaErrorKind<std::io::Error>> {
    let (mut x, mut y) = (60, 14);
    for (index, name) in names.map(label).enumerate() {
        let width = 36 + 8 * name.chars().count() as i32;
        if x > 60 && x + width > canvas.dim_in_pixel().0 as i32 {
            (x, y) = (60, y + 20);
        }
        canvas.draw(&Rectangle::new([(x, y - 6), (x + 12, y + 6)], colour(index).filled()))?;
        canvas.draw(&Text::new(name, (x + 17, y), font(HPos::Left)))?;
        x += width;
    }
    Ok(canvas.split_vertically(y + 10).1)
}

/// Each class's F-score as a group of bars, one for each system, with intervals.
pub(super) fn f_scores(comparison: &Comparison) -> Result<String> {
    let (systems, classes) = (&comparison.systems, &comparison.systems[0].scores.classes);
    svg((900, 320), |canvas| {
        let area = below_legend(canvas, systems.iter().map(|system| system.name.as_str()))?;
        let mut chart = ChartBuilder::on(&area)
            .margin(10)
            .margin_bottom(28)
            .y_label_area_size(50)
            .build_cartesian_2d(0.0..classes.len() as f64, 0.0..100.0)?;
        let mut mesh = chart.configure_mesh();
        mesh.disable_x_mesh()
            .max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(("sans-serif", 15));
        mesh.y_desc("F (%), with 95% interval")
            .y_labels(6)
            .y_label_formatter(&|value| format!("{value:.0}"))
            .draw()?;
        let width = 0.8 / systems.len() as f64;
        for (place, class) in classes.iter().enumerate() {
            for (index, system) in systems.iter().enumerate() {
                let (left, interval) =
                    (place as f64 + 0.1 + index as f64 * width, system.intervals.f1[place]);
                let bar =
                    [(left, 0.0), (left + 0.92 * width, 100.0 * system.scores.classes[place].f1)];
                chart.draw_series([Rectangle::new(bar, colour(index).filled())])?;
                let (middle, low, high) =
                    (left + 0.46 * width, 100.0 * interval.low, 100.0 * interval.high);
                let cap = |at: f64| vec![(middle - width / 6.0, at), (middle + width / 6.0, at)];
                chart.draw_series(
                    [vec![(middle, low), (middle, high)], cap(low), cap(high)]
                        .map(|line| PathElement::new(line, BLACK)),
                )?;
            }
            let (x, y) = chart.backend_coord(&(place as f64 + 0.5, 0.0));
            canvas.draw(&Text::new(
                format!("{} ({})", label(&class.class), class.support),
                (x, y + 15),
                font(HPos::Center),
            ))?;
        }
        Ok(())
    })
}

type Series = (String, Vec<(f64, f64)>);

/// Lines over axes that fit them, with a vertical mark at each x of `marks`.
fn lines(
    series: &[Series],
    [x_name, y_name]: [&str; 2],
    marks: &[(f64, String)],
) -> Result<String> {
    let values = || series.iter().flat_map(|(_, points)| points);
    let x_end = values().map(|point| point.0).fold(1e-3, f64::max);
    let (low, high) = values()
        .fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.1), high.max(point.1)));
    let room = ((high - low) * 0.12).max(0.01);
    svg((520, 320), |canvas| {
        let area = below_legend(canvas, series.iter().map(|(name, _)| name.as_str()))?;
        let mut builder = ChartBuilder::on(&area);
        let mut chart = builder
            .margin(12)
            .x_label_area_size(40)
            .y_label_area_size(58)
            .build_cartesian_2d(0.0..x_end, low - room..high + room)?;
        let mut mesh = chart.configure_mesh();
        mesh.max_light_lines(0)
            .bold_line_style(GRID)
            .label_style(("sans-serif", 15))
            .y_labels(7)
            .x_desc(x_name)
            .y_desc(y_name)
            .draw()?;
        for (index, (_, points)) in series.iter().enumerate() {
            let dot = if points.len() <= 30 { 3 } else { 0 };
            chart.draw_series(
                LineSeries::new(points.iter().copied(), colour(index).filled().stroke_width(2))
                    .point_size(dot),
            )?;
        }
        for (x, text) in marks {
            chart.draw_series([PathElement::new(
                vec![(*x, low - room), (*x, high + room)],
                BLACK,
            )])?;
            let (across, down) = chart.backend_coord(&(*x, low - room));
            let (side, offset) = if *x > x_end / 2.0 { (HPos::Right, -5) } else { (HPos::Left, 5) };
            canvas.draw(&Text::new(text.clone(), (across + offset, down - 12), font(side)))?;
        }
        Ok(())
    })
}

/// The objective along λ for each file, with the chosen λ marked.
pub(super) fn lambda(
    curves: &[(&str, &[Point])],
    first: &str,
    objective: Objective,
    chosen: Option<f64>,
) -> Result<String> {
    let (scale, unit) = if objective == Objective::LogLoss { (1.0, "") } else { (100.0, " (%)") };
    let series = |(name, curve): &(&str, &[Point])| {
        (
            (*name).to_owned(),
            curve.iter().map(|point| (point.lambda, scale * point.score)).collect(),
        )
    };
    let marks: Vec<_> = chosen
        .map(|lambda| (lambda, format!("chosen: λ = {}", (lambda * 1e3).round() / 1e3)))
        .into_iter()
        .collect();
    lines(
        &curves.iter().map(series).collect::<Vec<_>>(),
        [&format!("λ, the weight of {}", label(first)), &format!("{objective}{unit}")],
        &marks,
    )
}

/// A network's training loss and, if it was checked, its dev macro-recall; one line for each seed.
pub(super) fn learning(name: &str, curve: &[Check]) -> Result<Vec<(&'static str, String)>> {
    type Figure = fn(&Check) -> Option<f64>;
    let figures: [(_, _, Figure); 2] = [
        ("loss", "training loss", |check| check.loss),
        ("dev", "dev macro-R (%)", |check| Some(100.0 * check.dev?.macro_recall)),
    ];
    let mut plots = Vec::new();
    for (file, axis, figure) in figures
        .into_iter()
        .filter(|(_, _, figure)| curve.iter().any(|check| figure(check).is_some()))
    {
        let series = |checks: &[Check]| {
            let points = checks.iter().filter_map(|check| Some((check.epoch, figure(check)?)));
            (format!("{name}, seed {}", checks[0].seed), points.collect())
        };
        let series: Vec<_> = curve.chunk_by(|a, b| a.seed == b.seed).map(series).collect();
        let kept = curve
            .iter()
            .rfind(|check| check.is_best && series.len() == 1)
            .map(|check| (check.epoch, "kept".to_owned()));
        plots.push((file, lines(&series, ["epoch", axis], kept.as_slice())?));
    }
    Ok(plots)
}

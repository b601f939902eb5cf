//! Line charts, which grow with their legends.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, GRID, Plot, colour, font, label, sized, width};
use crate::Result;
use crate::report::tables::{Cell, csv_of, fixed};

/// In pixels: the chart's height, a row of the legend, and the legend's indent.
const CHART: i32 = 300;
const ROW: i32 = 20;
const INDENT: i32 = 16;
/// A line of more points has no dots and no values.
const MOST_DOTS: usize = 21;

/// Lines over axes that fit them.
pub(super) struct Lines {
    /// Each line's name and points.
    pub series: Vec<(String, Vec<(f64, f64)>)>,
    /// What a line stands for, and the names of x and y.
    pub names: [String; 3],
    /// A vertical rule, and what it means.
    pub mark: Option<(f64, String)>,
    /// The decimals of the value written at each point, if they are written.
    pub values: Option<usize>,
    /// What x = 0, 1, … stand for, unless they are numbers.
    pub ticks: Vec<String>,
}

impl Lines {
    pub fn plot(&self, name: String, title: String) -> Result<Plot> {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        let x_end = points().map(|point| point.0).fold(1e-3, f64::max);
        let (low, high) = points()
            .fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.1), high.max(point.1)));
        let room = ((high - low) * 0.18).max(0.01);
        let (bottom, top) = (low - room, high + room);
        let decimals = (-((top - bottom) / 7.0).log10().floor()).clamp(0.0, 6.0) as usize;

        let entry = self.series.iter().map(|(name, _)| 36 + width(&label(name))).max().unwrap_or(1);
        let tick = self.ticks.iter().map(|tick| 24 + width(&label(tick))).max().unwrap_or(0);
        let wide = if self.values.is_some() { 860 } else { 560 };
        let wide = wide.max(100 + tick * self.ticks.len() as i32);
        let x_range = if self.ticks.is_empty() { -0.03 * x_end..x_end } else { -0.5..x_end + 0.5 };
        let across = ((wide - INDENT) / entry).max(1);
        let legend = ROW * ((self.series.len() as i32 + across - 1) / across) + 8;
        let svg = canvas::svg(&title, &self.describe(), (wide, legend + CHART), |canvas| {
            for (index, (name, _)) in (0..).zip(&self.series) {
                let (x, y) =
                    (INDENT + index % across * entry, CHART + index / across * ROW + ROW / 2);
                canvas.draw(&Rectangle::new(
                    [(x, y - 6), (x + 12, y + 6)],
                    colour(index as usize).filled(),
                ))?;
                canvas.draw(&Text::new(label(name), (x + 17, y), font(HPos::Left)))?;
            }
            let area = canvas.split_vertically(CHART).0;
            let mut chart = ChartBuilder::on(&area)
                .margin(8)
                .margin_right(24)
                .x_label_area_size(40)
                .y_label_area_size(62)
                .build_cartesian_2d(x_range, bottom..top)?;
            let (x_decimals, mut mesh) =
                (if x_end < 1.0 { 3 } else { usize::from(x_end < 11.0) }, chart.configure_mesh());
            mesh.max_light_lines(0)
                .bold_line_style(GRID)
                .label_style(("sans-serif", 15))
                .y_labels(7);
            if !self.ticks.is_empty() {
                mesh.x_labels(self.ticks.len() + 1);
            }
            let x_label = |&x: &f64| match self.ticks.get(x.round() as usize) {
                _ if self.ticks.is_empty() => fixed(x, x_decimals),
                Some(tick) if (x - x.round()).abs() < 1e-6 => label(tick),
                _ => String::new(),
            };
            mesh.x_label_formatter(&x_label)
                .y_label_formatter(&|&y| fixed(y, decimals))
                .x_desc(&self.names[1])
                .y_desc(&self.names[2])
                .draw()?;
            if let Some((x, text)) = &self.mark {
                chart.draw_series([PathElement::new(
                    vec![(*x, bottom), (*x, top)],
                    BLACK.mix(0.45),
                )])?;
                let (side, offset) =
                    if *x > x_end / 2.0 { (HPos::Right, -5) } else { (HPos::Left, 5) };
                let text = Text::new(text.clone(), (offset, -10), font(side));
                chart.draw_series([EmptyElement::at((*x, bottom)) + text])?;
            }
            for (index, (_, points)) in self.series.iter().enumerate() {
                let (style, is_sparse) =
                    (colour(index).filled().stroke_width(2), points.len() <= MOST_DOTS);
                let line = LineSeries::new(points.iter().copied(), style);
                chart.draw_series(line.point_size(if is_sparse { 3 } else { 0 }))?;
                let Some(decimals) = self.values.filter(|_| is_sparse) else { continue };
                // The highest line has its value above it, and the others below.
                chart.draw_series(points.iter().enumerate().map(|(at, &(x, y))| {
                    let others = self
                        .series
                        .iter()
                        .enumerate()
                        .filter_map(|(other, line)| Some((line.1.get(at)?.1, other)));
                    let offset =
                        if others.into_iter().any(|other| other > (y, index)) { 13 } else { -13 };
                    EmptyElement::at((x, y))
                        + Text::new(fixed(y, decimals), (0, offset), sized(13, HPos::Center))
                }))?;
            }
            Ok(())
        })?;
        Ok(Plot { name, title, svg, csv: self.to_csv() })
    }

    fn describe(&self) -> String {
        let course = |(name, points): &(String, Vec<(f64, f64)>)| {
            let (highest, show) =
                (points.iter().max_by(|a, b| a.1.total_cmp(&b.1))?, |y| fixed(y, 2));
            let at = self.ticks.get(highest.0 as usize).cloned().unwrap_or(show(highest.0));
            let (first, last) = (show(points.first()?.1), show(points.last()?.1));
            Some(format!(
                "{name} goes from {first} to {last}, and is highest at {at} with {}",
                show(highest.1)
            ))
        };
        let courses: Vec<_> = self.series.iter().filter_map(course).collect();
        format!("{} against {}: {}.", self.names[2], self.names[1], courses.join("; "))
    }

    fn to_csv(&self) -> String {
        let rows = self.series.iter().flat_map(|(name, points)| {
            points
                .iter()
                .map(move |&(x, y)| vec![Cell::text(name), Cell::Number(x, 5), Cell::Number(y, 4)])
        });
        csv_of([self.names.iter().map(Cell::text).collect()].into_iter().chain(rows))
    }
}

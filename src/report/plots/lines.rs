//! Line charts, which grow with their legends.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{About, GRID, Plot, WIDTH, colour, write, write_upright};
use super::font::{LINE, Wrapped, font, label, width};
use crate::Result;
use crate::report::tables::{Cell, csv_of, fixed};

/// In pixels: the chart's height, the room on its sides, and a legend's colour with its space.
const CHART: i32 = 220;
const LEFT: i32 = 56;
const RIGHT: i32 = 4;
const KEY: i32 = 18;
/// A line of more points has no dots.
const MOST_DOTS: usize = 22;

/// Lines over axes that fit them.
pub(crate) struct Lines {
    /// Each line's name and points.
    pub series: Vec<(String, Vec<(f64, f64)>)>,
    /// What a line stands for, and the names of x and y.
    pub names: [String; 3],
    /// A vertical rule, and what it means.
    pub mark: Option<(f64, String)>,
    /// The decimals of the value written at some points, if they are written.
    pub values: Option<usize>,
    /// What x = 0, 1, … stand for, unless they are numbers.
    pub ticks: Vec<String>,
}

impl Lines {
    pub fn plot(&self, about: About) -> Result<Plot> {
        let points = || self.series.iter().flat_map(|(_, points)| points);
        let x_end = points().map(|point| point.0).fold(1e-3, f64::max);
        let (low, high) = points()
            .fold((f64::MAX, f64::MIN), |(low, high), point| (low.min(point.1), high.max(point.1)));
        let room = ((high - low) * 0.25).max(0.01);
        let (bottom, top) = (low - room, high + room);
        let decimals = (-((top - bottom) / 7.0).log10().floor()).clamp(0.0, 6.0) as usize;

        let wide = WIDTH.max(LEFT + RIGHT + LINE * self.ticks.len() as i32);
        let ticks: Vec<_> = self.ticks.iter().map(|tick| label(tick)).collect();
        let longest = ticks.iter().map(|tick| width(tick)).max().unwrap_or(0);
        let is_upright = (longest + 4) * ticks.len() as i32 > wide - LEFT - RIGHT;
        let axis = Wrapped::new([label(&self.names[1])], wide - LEFT - RIGHT);
        let axis_top = CHART + if is_upright { longest } else { 0 };
        let names = Wrapped::new(self.series.iter().map(|(name, _)| label(name)), wide - 2 * KEY);
        let (entry, legend_top) = (names.width() + 2 * KEY, axis_top + axis.height() + 4);
        let across = (wide / entry).max(1);
        let rows = (self.series.len() as i32 + across - 1).div_euclid(across);
        let margin = if ticks.is_empty() { 0.06 * x_end } else { 0.5 };
        let size = (wide, legend_top + rows * names.height() + 2);
        Plot::new(about, [self.describe(), self.to_csv()], size, |canvas| {
            for (index, name) in (0..).zip(&names.0) {
                let (x, y) = (
                    KEY / 2 + index % across * entry,
                    legend_top + index / across * names.height(),
                );
                let key = [(x, y + 2), (x + 12, y + 14)];
                canvas.draw(&Rectangle::new(key, colour(index as usize).filled()))?;
                write(canvas, name, (x + KEY, y), HPos::Left)?;
            }
            write(canvas, &axis.0[0], ((LEFT + wide) / 2, axis_top), HPos::Center)?;
            write_upright(canvas, &self.names[2], (LINE / 2, (CHART - LINE) / 2), HPos::Center)?;
            let area = canvas.split_vertically(CHART).0;
            let mut chart = ChartBuilder::on(&area)
                .margin_top(8)
                .margin_right(RIGHT)
                .x_label_area_size(LINE + 8)
                .y_label_area_size(LEFT)
                .build_cartesian_2d(-margin..x_end + margin, bottom..top)?;
            let x_decimals = if x_end < 1.0 { 2 } else { usize::from(x_end < 11.0) };
            (chart.configure_mesh().max_light_lines(0).bold_line_style(GRID))
                .label_style(font(HPos::Center))
                .x_labels(if ticks.is_empty() { 7 } else { 0 })
                .y_labels(7)
                .set_all_tick_mark_size(3)
                .x_label_formatter(&|&x| fixed(x, x_decimals))
                .y_label_formatter(&|&y| fixed(y, decimals))
                .draw()?;
            for (at, tick) in ticks.iter().enumerate() {
                let (x, y) = chart.backend_coord(&(at as f64, bottom));
                match is_upright {
                    true => write_upright(canvas, tick, (x, y + 6), HPos::Right)?,
                    false => write(canvas, std::slice::from_ref(tick), (x, y + 4), HPos::Center)?,
                }
            }
            if let Some((x, text)) = &self.mark {
                let ends = [bottom, top].map(|y| chart.backend_coord(&(*x, y)));
                canvas.draw(&PathElement::new(ends, BLACK.mix(0.45)))?;
                let (side, offset) =
                    if *x > x_end / 2.0 { (HPos::Right, -5) } else { (HPos::Left, 5) };
                canvas.draw(&Text::new(
                    text.as_str(),
                    (ends[0].0 + offset, ends[0].1 - 10),
                    font(side),
                ))?;
            }
            for (index, (_, points)) in self.series.iter().enumerate() {
                let line =
                    LineSeries::new(points.iter().copied(), colour(index).filled().stroke_width(2));
                chart.draw_series(line.point_size(if points.len() <= MOST_DOTS {
                    3
                } else {
                    0
                }))?;
                let Some(decimals) = self.values else { continue };
                let mut written = Vec::<i32>::new();
                for at in self.notable(points) {
                    let (text, (x, y)) =
                        (fixed(points[at].1, decimals), chart.backend_coord(&points[at]));
                    if written.iter().all(|other| (other - x).abs() > width(&text) + 2) {
                        written.push(x);
                        let y = y + if self.is_highest(index, at) { -12 } else { 13 };
                        canvas.draw(&Text::new(text, (x, y), font(HPos::Center)))?;
                    }
                }
            }
            Ok(())
        })
    }

    /// The points whose values are written if there is room: the marked one, the highest and the ends.
    fn notable(&self, points: &[(f64, f64)]) -> impl Iterator<Item = usize> {
        let marked = points
            .iter()
            .position(|point| self.mark.as_ref().is_some_and(|mark| mark.0 == point.0));
        let highest = (0..points.len()).max_by(|&a, &b| points[a].1.total_cmp(&points[b].1));
        [marked, highest, highest.and(Some(0)), points.len().checked_sub(1)].into_iter().flatten()
    }

    /// Whether no line lies above one at its point `at`.
    fn is_highest(&self, line: usize, at: usize) -> bool {
        let height = |line: usize| (self.series[line].1.get(at).map(|point| point.1), line);
        (0..self.series.len()).all(|other| height(other) <= height(line))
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

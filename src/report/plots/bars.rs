//! Panels of bars with intervals. Each bar has its system's name beside it, so no legend is needed.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, GRID, Plot, colour, font, label, sized, width};
use crate::Result;
use crate::report::tables::{Cell, csv_of, fixed};

/// In pixels: a bar's row, the least width of a panel, and the room around its bars.
const ROW: i32 = 19;
const PANEL: i32 = 200;
const ABOVE: i32 = 24;
const BELOW: i32 = 52;
const RIGHT: i32 = 48;
const MOST_ACROSS: usize = 4;

/// One class or bucket.
pub(super) struct Panel {
    pub name: String,
    pub gaps: usize,
    /// Each system's score and its two ends, as fractions.
    pub bars: Vec<[f64; 3]>,
}

/// One score of every system, in several classes or buckets.
pub(super) struct Bars<'a> {
    pub systems: &'a [&'a str],
    /// What the panels are, such as `class`.
    pub kind: &'a str,
    /// What the bars are, such as `F`.
    pub score: &'a str,
    pub panels: Vec<Panel>,
}

impl Bars<'_> {
    pub fn plot(&self, name: String, set: &str) -> Result<Plot> {
        let title = format!("{} by {} on {set}, with 95% intervals", self.score, label(self.kind));
        let heading = |panel: &Panel| format!("{} ({})", label(&panel.name), panel.gaps);
        let names = self.systems.iter().chain(&["system"]).map(|name| width(&label(name)));
        let left = 12 + names.max().unwrap_or(0);
        let wide =
            self.panels.iter().map(|panel| width(&heading(panel)) + 16).fold(PANEL, i32::max);
        let high = ABOVE + ROW * self.systems.len() as i32 + BELOW;
        let rows = self.panels.len().div_ceil(MOST_ACROSS).max(1);
        let across = self.panels.len().div_ceil(rows).max(1);
        let size = (left + wide * across as i32, high * rows as i32);
        let svg = canvas::svg(&title, &self.describe(), size, |canvas| {
            for (row, panels) in (0..).zip(self.panels.chunks(across)) {
                let top = row * high;
                let faint = font(HPos::Right).color(&RGBColor(90, 90, 90));
                canvas.draw(&Text::new("system", (left - 4, top + ABOVE / 2), faint))?;
                let middle = |system: usize| top + ABOVE + ROW * system as i32 + ROW / 2;
                for (system, name) in self.systems.iter().enumerate() {
                    canvas.draw(&Text::new(
                        label(name),
                        (left - 4, middle(system)),
                        font(HPos::Right),
                    ))?;
                }
                for (column, panel) in (0..).zip(panels) {
                    let start = left + column * wide;
                    canvas.draw(&Text::new(
                        heading(panel),
                        (start + 8, top + ABOVE / 2),
                        font(HPos::Left),
                    ))?;
                    let area = canvas.clone().shrink((start, top + ABOVE), (wide, high - ABOVE));
                    let mut chart = ChartBuilder::on(&area)
                        .margin_left(8)
                        .margin_right(RIGHT)
                        .margin_bottom(12)
                        .x_label_area_size(BELOW - 12)
                        .build_cartesian_2d(0.0..100.0, 0.0..1.0)?;
                    let mut mesh = chart.configure_mesh();
                    mesh.disable_y_mesh().max_light_lines(0).bold_line_style(GRID).x_labels(3);
                    mesh.label_style(("sans-serif", 15))
                        .x_label_formatter(&|&x| fixed(x, 0))
                        .x_desc(format!("{} (%)", self.score))
                        .draw()?;
                    let x = |fraction: f64| {
                        start + 8 + (fraction * f64::from(wide - 9 - RIGHT)).round() as i32
                    };
                    for (system, &[value, low, high]) in panel.bars.iter().enumerate() {
                        let y = middle(system);
                        canvas.draw(&Rectangle::new(
                            [(x(0.0), y - 7), (x(value), y + 7)],
                            colour(system).filled(),
                        ))?;
                        let cap =
                            |end: f64| [(x(end), y), (x(end), y - 3), (x(end), y + 3), (x(end), y)];
                        canvas.draw(&PathElement::new([cap(low), cap(high)].concat(), BLACK))?;
                        let score = fixed(100.0 * value, 1);
                        canvas.draw(&Text::new(score, (x(high) + 5, y), sized(15, HPos::Left)))?;
                    }
                }
            }
            Ok(())
        })?;
        Ok(Plot { name, title, svg, csv: self.to_csv() })
    }

    fn describe(&self) -> String {
        let best = |panel: &Panel| {
            let bars = self.systems.iter().zip(&panel.bars);
            let (name, bar) = bars.max_by(|a, b| a.1[0].total_cmp(&b.1[0]))?;
            Some(format!("{}, {name} with {}%", panel.name, fixed(100.0 * bar[0], 1)))
        };
        let best: Vec<_> = self.panels.iter().filter_map(best).collect();
        format!("A bar for each system. The highest are: {}.", best.join("; "))
    }

    fn to_csv(&self) -> String {
        let header = [self.kind, "gaps", "system", self.score, "low", "high"].map(Cell::text);
        let rows = self.panels.iter().flat_map(|panel| {
            self.systems.iter().zip(&panel.bars).map(|(&system, bar)| {
                [
                    [Cell::text(&panel.name), Cell::count(panel.gaps), Cell::text(system)],
                    bar.map(Cell::percent),
                ]
                .concat()
            })
        });
        csv_of([header.to_vec()].into_iter().chain(rows))
    }
}

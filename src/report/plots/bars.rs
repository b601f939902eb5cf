//! Panels of bars with intervals. Each bar has its system's name beside it, so no legend is needed.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{About, GRID, Plot, WIDTH, colour, write};
use super::font::{LINE, Wrapped, font, label, width};
use crate::Result;
use crate::report::tables::{Cell, csv_of, fixed};

/// In pixels: the most that the systems' names take, the least that a panel does, and half a bar.
const NAMES: i32 = 170;
const PANEL: i32 = 115;
const HALF_BAR: i32 = 6;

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
    pub fn plot(&self, about: About) -> Result<Plot> {
        let names = Wrapped::new(self.systems.iter().map(|name| label(name)), NAMES);
        let left = names.width() + 4;
        let across = if (WIDTH - left) / 2 >= PANEL && self.panels.len() > 1 { 2 } else { 1 };
        let wide = (WIDTH - left) / across;
        let heading = |panel: &Panel| format!("{} ({})", label(&panel.name), panel.gaps);
        let headings = Wrapped::new(self.panels.iter().map(heading), wide - 8);
        let (row, above) = (names.height(), headings.height() + 2);
        let high = above + row * self.systems.len() as i32 + 8;
        let bottom = high * (self.panels.len() as i32 + across - 1).div_euclid(across) - 6;
        let length = wide - 12 - width("100.0");
        let size = (WIDTH, bottom + 2 * LINE + 4);
        Plot::new(about, [self.describe(), self.to_csv()], size, |canvas| {
            for ((index, panel), heading) in (0..).zip(&self.panels).zip(&headings.0) {
                let (start, top) =
                    (left + index % across * wide + 6, index / across * high + above);
                let x = |fraction: f64| start + (fraction * f64::from(length)).round() as i32;
                write(canvas, heading, (start, top - 2 - LINE * heading.len() as i32), HPos::Left)?;
                for tick in [0.0, 0.5, 1.0] {
                    let ends = [top, top + high - above - 8].map(|y| (x(tick), y));
                    canvas.draw(&PathElement::new(ends, GRID))?;
                    if index < across {
                        write(canvas, &[fixed(100.0 * tick, 0)], (x(tick), bottom), HPos::Center)?;
                    }
                }
                for (system, (&[value, low, high], name)) in
                    panel.bars.iter().zip(&names.0).enumerate()
                {
                    let y = top + row * system as i32 + row / 2;
                    if index % across == 0 {
                        write(
                            canvas,
                            name,
                            (left - 2, y - LINE * name.len() as i32 / 2),
                            HPos::Right,
                        )?;
                    }
                    let bar = [(x(0.0), y - HALF_BAR), (x(value), y + HALF_BAR)];
                    canvas.draw(&Rectangle::new(bar, colour(system).filled()))?;
                    let cap =
                        |end: f64| [(x(end), y), (x(end), y - 3), (x(end), y + 3), (x(end), y)];
                    canvas.draw(&PathElement::new([cap(low), cap(high)].concat(), BLACK))?;
                    let score = fixed(100.0 * value, 1);
                    canvas.draw(&Text::new(score, (x(high) + 4, y), font(HPos::Left)))?;
                }
            }
            let axis = format!("{} (%)", self.score);
            write(canvas, &[axis], ((left + WIDTH) / 2, bottom + LINE), HPos::Center)
        })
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

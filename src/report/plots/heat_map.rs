//! A confusion matrix as a heat map.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pronomix_task::Scores;

use super::canvas::{About, Plot, WIDTH, colour, write_upright};
use super::font::{LINE, font, label, width};
use crate::Result;
use crate::report::{scores, tables};

/// In pixels.
const ROW: i32 = 26;

/// Cells are shaded by their share of the gold class, so the diagonal shows recall.
pub(super) fn confusion(about: About, scores: &Scores) -> Result<Plot> {
    let names: Vec<_> = scores.classes.iter().map(|class| label(&class.class)).collect();
    let longest = names.iter().map(|name| width(name)).max().unwrap_or(0);
    let most = scores.confusion.iter().flatten().max().unwrap_or(&0).to_string();
    let (count, left) = (names.len() as i32, longest + LINE + 12);
    let wide = ((WIDTH - left) / count).max(width(&most) + 1).max(LINE);
    let is_upright = longest + 4 > wide;
    let above = LINE + 8 + if is_upright { longest } else { LINE };
    let size = (WIDTH.max(left + count * wide), above + count * ROW + 2);
    let rows = scores.classes.iter();
    let rows = rows.map(|row| format!("{}, {} of {}", row.class, row.correct, row.support));
    let description = format!("Gaps that are right: {}.", rows.collect::<Vec<_>>().join("; "));
    let csv = tables::to_csv(&scores::confusion("", scores, 0));
    Plot::new(about, [description, csv], size, |canvas| {
        let centred = || font(HPos::Center);
        canvas.draw(&Text::new("predicted class", ((left + size.0) / 2, LINE / 2), centred()))?;
        write_upright(canvas, "gold class", (LINE / 2, (above + size.1) / 2), HPos::Center)?;
        for (((class, name), counts), row) in
            scores.classes.iter().zip(&names).zip(&scores.confusion).zip(0..)
        {
            let (top, middle) = (above + row * ROW, left + row * wide + wide / 2);
            canvas.draw(&Text::new(name.as_str(), (left - 6, top + ROW / 2), font(HPos::Right)))?;
            match is_upright {
                true => write_upright(canvas, name, (middle, above - 4), HPos::Left)?,
                false => canvas.draw(&Text::new(name.as_str(), (middle, above - 10), centred()))?,
            }
            for (&gaps, column) in counts.iter().zip(0..) {
                let (start, fraction) =
                    (left + column * wide, gaps as f64 / class.support.max(1) as f64);
                let cell = [(start, top), (start + wide - 1, top + ROW - 1)];
                canvas
                    .draw(&Rectangle::new(cell, colour(0).mix(0.04 + 0.96 * fraction).filled()))?;
                if gaps > 0 {
                    let ink = centred().color(if fraction > 0.7 { &WHITE } else { &BLACK });
                    let middle = (start + wide / 2, top + ROW / 2);
                    canvas.draw(&Text::new(gaps.to_string(), middle, ink))?;
                }
            }
        }
        Ok(())
    })
}

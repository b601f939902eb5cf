//! A confusion matrix as a heat map.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pronomix_task::Scores;

use super::canvas::{self, Plot, colour, font, label, width};
use super::{scores, tables};
use crate::Result;

/// In pixels: a row, and the room for the name of the top axis and for its classes.
const ROW: i32 = 30;
const TOP: i32 = 48;

/// Cells are shaded by their share of the gold class, so the diagonal shows recall.
pub(super) fn confusion(name: String, title: String, scores: &Scores) -> Result<Plot> {
    let names: Vec<_> = scores.classes.iter().map(|class| label(&class.class)).collect();
    let (count, wide) =
        (names.len() as i32, names.iter().map(|name| width(name) + 4).fold(44, i32::max));
    let left = wide + 30;
    let size = (left + count * wide + 6, TOP + count * ROW + 6);
    let rows = scores
        .classes
        .iter()
        .map(|row| format!("{}, {} of {}", row.class, row.correct, row.support));
    let description = format!("Gaps that are right: {}.", rows.collect::<Vec<_>>().join("; "));
    let svg = canvas::svg(&title, &description, size, |canvas| {
        let centred = || font(HPos::Center);
        canvas.draw(&Text::new("predicted class", ((left + size.0) / 2, 12), centred()))?;
        let upright = centred().transform(FontTransform::Rotate270);
        canvas.draw(&Text::new("gold class", (14, (TOP + size.1) / 2), upright))?;
        for (((class, name), counts), row) in
            scores.classes.iter().zip(&names).zip(&scores.confusion).zip(0..)
        {
            let top = TOP + row * ROW;
            canvas.draw(&Text::new(name.as_str(), (left - 6, top + ROW / 2), font(HPos::Right)))?;
            canvas.draw(&Text::new(
                name.as_str(),
                (left + row * wide + wide / 2, TOP - 12),
                centred(),
            ))?;
            for (&gaps, column) in counts.iter().zip(0..) {
                let (start, fraction) =
                    (left + column * wide, gaps as f64 / class.support.max(1) as f64);
                let cell = [(start, top), (start + wide - 1, top + ROW - 1)];
                canvas
                    .draw(&Rectangle::new(cell, colour(0).mix(0.04 + 0.96 * fraction).filled()))?;
                if gaps > 0 {
                    let ink = centred().color(if fraction > 0.7 { &WHITE } else { &BLACK });
                    canvas.draw(&Text::new(
                        gaps.to_string(),
                        (start + wide / 2, top + ROW / 2),
                        ink,
                    ))?;
                }
            }
        }
        Ok(())
    })?;
    Ok(Plot { name, title, svg, csv: tables::to_csv(&scores::confusion("", scores, 0)) })
}

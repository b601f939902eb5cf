//! A confusion matrix as a heat map.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use pronomix_task::Scores;

use super::plots::{colour, font, label, svg};
use crate::Result;

const CELL: (i32, i32) = (44, 30);
const CORNER: (i32, i32) = (62, 52);

/// Cells are shaded by their share of the gold class, so the diagonal shows recall.
pub(super) fn confusion(name: &str, scores: &Scores) -> Result<String> {
    let count = scores.classes.len() as i32;
    let size = (CORNER.0 + count * CELL.0 + 6, CORNER.1 + count * CELL.1 + 6);
    svg((size.0 as u32, size.1 as u32), |canvas| {
        canvas.draw(&Text::new(
            format!("predicted by {}", label(name)),
            ((CORNER.0 + size.0) / 2, 14),
            font(HPos::Center),
        ))?;
        for ((class, counts), row) in scores.classes.iter().zip(&scores.confusion).zip(0..) {
            let top = CORNER.1 + row * CELL.1;
            canvas.draw(&Text::new(
                label(&class.class),
                (CORNER.0 - 6, top + CELL.1 / 2),
                font(HPos::Right),
            ))?;
            canvas.draw(&Text::new(
                label(&class.class),
                (CORNER.0 + row * CELL.0 + CELL.0 / 2, CORNER.1 - 12),
                font(HPos::Center),
            ))?;
            for (&gaps, column) in counts.iter().zip(0..) {
                let (left, share) =
                    (CORNER.0 + column * CELL.0, gaps as f64 / class.support.max(1) as f64);
                let cell = [(left, top), (left + CELL.0 - 1, top + CELL.1 - 1)];
                canvas.draw(&Rectangle::new(cell, colour(0).mix(0.04 + 0.96 * share).filled()))?;
                if gaps > 0 {
                    let ink = font(HPos::Center).color(if share > 0.55 { &WHITE } else { &BLACK });
                    canvas.draw(&Text::new(
                        gaps.to_string(),
                        (left + CELL.0 / 2, top + CELL.1 / 2),
                        ink,
                    ))?;
                }
            }
        }
        Ok(())
    })
}

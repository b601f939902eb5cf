//! What all plots share: a title, a text alternative, colours and labels.

use minijinja::HtmlEscape;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::report::tables::one_line;
use crate::{Error, Result};

pub(super) type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;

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
pub(super) const GRID: RGBColor = RGBColor(228, 228, 228);
/// What a title ends in if the scores are of text that a system has learnt from.
pub(super) const OVERLAP: &str = " (overlap inflates the scores)";
/// A longer name loses its middle, since names tend to differ at their ends.
const LONGEST_LABEL: usize = 48;
/// The height of the title, in pixels.
const TITLE: i32 = 34;

/// A picture that stands alone, and its numbers.
pub(super) struct Plot {
    /// The name of its files, without their endings.
    pub name: String,
    pub title: String,
    pub svg: String,
    pub csv: String,
}

/// Past the first few, hues go round by the golden angle, so that none comes twice.
pub(super) fn colour(index: usize) -> RGBColor {
    let (red, green, blue) = COLOURS.get(index).copied().unwrap_or_else(|| {
        HSLColor((index as f64 * 0.381_966).fract(), 0.6, [0.45, 0.6, 0.74][index % 3]).rgb()
    });
    RGBColor(red, green, blue)
}

pub(super) fn font(horizontal: HPos) -> TextStyle<'static> {
    sized(16, horizontal)
}

pub(super) fn sized(size: i32, horizontal: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", size)).pos(Pos::new(horizontal, VPos::Center))
}

/// A name on one line, as XML needs it, and not too long.
pub(super) fn label(name: &str) -> String {
    let letters: Vec<_> = one_line(name).chars().collect();
    match letters.len().checked_sub(LONGEST_LABEL) {
        Some(1..) => {
            let (start, end) =
                (&letters[..LONGEST_LABEL / 2], &letters[letters.len() - LONGEST_LABEL / 2..]);
            start.iter().chain(&['…']).chain(end).collect()
        }
        _ => letters.into_iter().collect(),
    }
}

/// About how many pixels a text takes in [`font`], which is not at hand to measure.
pub(super) fn width(text: &str) -> i32 {
    let capitals = text.chars().filter(|c| c.is_uppercase()).count();
    (7.6 * textwrap::core::display_width(text) as f64 + 2.0 * capitals as f64) as i32
}

/// Has `draw` fill an area of `size` below the title. `description` is for screen readers.
pub(super) fn svg(
    title: &str,
    description: &str,
    size: (i32, i32),
    draw: impl FnOnce(&Canvas<'_>) -> Drawn,
) -> Result<String> {
    let (title, mut svg) = (one_line(title), String::new());
    let whole = (size.0.max(width(&title) * 9 / 8 + 16) as u32, (size.1 + TITLE) as u32);
    let canvas = SVGBackend::with_string(&mut svg, whole).into_drawing_area();
    let drawn = canvas
        .fill(&WHITE)
        .and_then(|()| {
            canvas.draw(&Text::new(title.as_str(), (8, TITLE / 2), sized(18, HPos::Left)))
        })
        .and_then(|()| draw(&canvas.clone().shrink((0, TITLE), size)))
        .and_then(|()| canvas.present());
    drawn.map_err(|error| Error::Request(format!("cannot draw a plot: {error}")))?;
    drop(canvas);
    let (title, description) = (HtmlEscape(&title), one_line(description));
    let alternative =
        format!(" role=\"img\"><title>{title}</title><desc>{}</desc>", HtmlEscape(&description));
    Ok(svg.replacen('>', &alternative, 1))
}

//! The font of the plots. A PDF embeds it, and no browser's sans-serif font is wider.

use std::sync::LazyLock;

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};
use ttf_parser::{Face, GlyphId};

use crate::report::tables::{self, one_line};

/// The size of all text, as plotters gives it. Its em is smaller by this factor.
const SIZE: i32 = 15;
const SIZE_PER_EM: f32 = 1.24;
/// In pixels.
pub(super) const EM: f32 = SIZE as f32 / SIZE_PER_EM;
pub(super) const LINE: i32 = 16;
/// A longer name loses its middle, since names tend to differ at their ends.
const LONGEST_NAME: usize = 96;

pub(super) static FACE: LazyLock<Face<'static>> =
    LazyLock::new(|| Face::parse(dejavu::sans::regular(), 0).expect("the built-in font is valid"));

pub(super) fn font(horizontal: HPos) -> TextStyle<'static> {
    TextStyle::from(("sans-serif", SIZE)).pos(Pos::new(horizontal, VPos::Center))
}

/// A glyph's width, in ems.
pub(super) fn advance(glyph: GlyphId) -> f32 {
    f32::from(FACE.glyph_hor_advance(glyph).unwrap_or(0)) / f32::from(FACE.units_per_em())
}

fn pixels(letter: char) -> f32 {
    EM * FACE.glyph_index(letter).map_or(1.0, advance)
}

/// In pixels.
pub(super) fn width(text: &str) -> i32 {
    text.chars().map(pixels).sum::<f32>().ceil() as i32
}

/// A name on one line, as XML needs it, and not too long.
pub(crate) fn label(name: &str) -> String {
    let letters: Vec<_> = one_line(name).chars().collect();
    match letters.len().checked_sub(LONGEST_NAME) {
        Some(1..) => {
            let (start, end) =
                (&letters[..LONGEST_NAME / 2], &letters[letters.len() - LONGEST_NAME / 2..]);
            start.iter().chain(&['…']).chain(end).collect()
        }
        _ => letters.into_iter().collect(),
    }
}

/// Some texts, each cut into lines.
pub(super) struct Wrapped(pub Vec<Vec<String>>);

impl Wrapped {
    pub fn new(texts: impl IntoIterator<Item = String>, room: i32) -> Self {
        Self(texts.into_iter().map(|text| tables::wrap(&text, room as f32, pixels)).collect())
    }

    /// That of the widest, in pixels.
    pub fn width(&self) -> i32 {
        self.0.iter().flatten().map(|line| width(line)).max().unwrap_or(0)
    }

    /// That of the highest.
    pub fn height(&self) -> i32 {
        LINE * self.0.iter().map(Vec::len).max().unwrap_or(0) as i32
    }
}

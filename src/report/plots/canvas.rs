//! What all plots share: their width, their colours, and being drawn as SVG and as PDF at once.

use minijinja::HtmlEscape;
use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;
use plotters_backend::{
    BackendColor, BackendCoord, BackendStyle, BackendTextStyle, DrawingErrorKind,
};

use super::font::{LINE, font};
use super::pdf::Page;
use crate::report::tables::{COLUMN_POINTS, one_line};
use crate::{Error, Result};

pub(super) type Canvas<'a> = DrawingArea<Both<'a>, Shift>;
pub(super) type Drawn = std::result::Result<(), DrawingAreaErrorKind<std::io::Error>>;
type Painted = std::result::Result<(), DrawingErrorKind<std::io::Error>>;

/// The pixels across a paper's column. At that scale, the text has over 7 points.
pub(super) const WIDTH: i32 = 360;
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
const OVERLAP: &str = "An overlap of texts inflates these scores.";

/// What is said of a plot.
pub(crate) struct About {
    /// The name of its files, without their endings.
    pub name: String,
    /// It is no part of the picture, as a paper has its own caption.
    pub title: String,
    /// Whether its scores are of text that a system has learnt from. The picture says that.
    pub has_overlap: bool,
}

/// A picture, and its numbers.
pub(crate) struct Plot {
    pub about: About,
    pub svg: String,
    pub pdf: Vec<u8>,
    pub csv: String,
}

impl Plot {
    /// Has `draw` fill an area of `size`. `description` is for screen readers.
    pub(super) fn new(
        about: About,
        [description, csv]: [String; 2],
        size: (i32, i32),
        draw: impl FnOnce(&Canvas<'_>) -> Drawn,
    ) -> Result<Self> {
        let whole = (size.0 as u32, (size.1 + if about.has_overlap { LINE + 4 } else { 0 }) as u32);
        let (mut svg, mut page) = (String::new(), Page::new(whole, COLUMN_POINTS / WIDTH as f32));
        let canvas = Both(SVGBackend::with_string(&mut svg, whole), &mut page).into_drawing_area();
        let warning = Text::new(OVERLAP, (4, size.1 + LINE / 2), font(HPos::Left));
        let drawn = (canvas.fill(&WHITE))
            .and_then(|()| if about.has_overlap { canvas.draw(&warning) } else { Ok(()) })
            .and_then(|()| draw(&canvas.clone().shrink((0, 0), size)))
            .and_then(|()| canvas.present());
        drop(canvas);
        let refuse = |cause: String| Error::Request(format!("cannot draw a plot: {cause}"));
        drawn.map_err(|error| refuse(error.to_string()))?;
        let [title, description] = [&about.title, &description].map(|text| one_line(text));
        let (title, description) = (HtmlEscape(&title), HtmlEscape(&description));
        let alternative = format!(" role=\"img\"><title>{title}</title><desc>{description}</desc>");
        let pdf = page.finish().map_err(|error| refuse(error.to_string()))?;
        Ok(Self { about, svg: svg.replacen('>', &alternative, 1), pdf, csv })
    }
}

/// Past the first few, hues go round by the golden angle, so that none comes twice.
pub(super) fn colour(index: usize) -> RGBColor {
    let (red, green, blue) = COLOURS.get(index).copied().unwrap_or_else(|| {
        HSLColor((index as f64 * 0.381_966).fract(), 0.6, [0.45, 0.6, 0.74][index % 3]).rgb()
    });
    RGBColor(red, green, blue)
}

/// Writes some lines downwards from a point.
pub(super) fn write(
    canvas: &Canvas<'_>,
    lines: &[String],
    (x, top): (i32, i32),
    side: HPos,
) -> Drawn {
    (0..).zip(lines).try_for_each(|(row, line)| {
        canvas.draw(&Text::new(line.as_str(), (x, top + row * LINE + LINE / 2), font(side)))
    })
}

/// Writes a line that reads upwards.
pub(super) fn write_upright(canvas: &Canvas<'_>, line: &str, at: (i32, i32), side: HPos) -> Drawn {
    canvas.draw(&Text::new(line, at, font(side).transform(FontTransform::Rotate270)))
}

/// Draws everything in both formats.
pub(super) struct Both<'a>(SVGBackend<'a>, &'a mut Page);

impl DrawingBackend for Both<'_> {
    type ErrorType = std::io::Error;

    fn get_size(&self) -> (u32, u32) {
        self.0.get_size()
    }

    fn ensure_prepared(&mut self) -> Painted {
        self.0.ensure_prepared()
    }

    fn present(&mut self) -> Painted {
        self.0.present()
    }

    fn draw_pixel(&mut self, (x, y): BackendCoord, colour: BackendColor) -> Painted {
        self.draw_rect((x, y), (x + 1, y + 1), &colour, true)
    }

    fn draw_line<S: BackendStyle>(
        &mut self,
        from: BackendCoord,
        to: BackendCoord,
        style: &S,
    ) -> Painted {
        self.draw_path([from, to], style)
    }

    fn draw_rect<S: BackendStyle>(
        &mut self,
        (left, top): BackendCoord,
        (right, bottom): BackendCoord,
        style: &S,
        is_filled: bool,
    ) -> Painted {
        let corners = [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)];
        self.1.path(&corners, style, is_filled);
        self.0.draw_rect((left, top), (right, bottom), style, is_filled)
    }

    fn draw_path<S: BackendStyle, I: IntoIterator<Item = BackendCoord>>(
        &mut self,
        path: I,
        style: &S,
    ) -> Painted {
        let path = Vec::from_iter(path);
        self.1.path(&path, style, false);
        self.0.draw_path(path, style)
    }

    fn draw_circle<S: BackendStyle>(
        &mut self,
        centre: BackendCoord,
        radius: u32,
        style: &S,
        _: bool,
    ) -> Painted {
        self.1.dot(centre, radius, style.color());
        self.0.draw_circle(centre, radius, style, true)
    }

    fn draw_text<S: BackendTextStyle>(
        &mut self,
        text: &str,
        style: &S,
        at: BackendCoord,
    ) -> Painted {
        self.1.text(text, style, at);
        self.0.draw_text(text, style, at)
    }
}

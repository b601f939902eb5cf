//! A picture as one page of PDF, with the glyphs that it uses embedded.

use std::collections::BTreeMap;
use std::io::{self, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::{CidFontType, FontFlags, LineCapStyle, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str};
use plotters_backend::text_anchor::{HPos, VPos};
use plotters_backend::{BackendColor, BackendCoord, BackendStyle, BackendTextStyle, FontTransform};
use subsetter::GlyphRemapper;
use ttf_parser::GlyphId;

use super::font::{EM, FACE, advance};

const FONT: Name<'_> = Name(b"Sans");
const IDENTITY: SystemInfo<'_> =
    SystemInfo { registry: Str(b"Adobe"), ordering: Str(b"Identity"), supplement: 0 };

/// It is drawn on in pixels, from the top left.
pub(super) struct Page {
    content: Content,
    bounds: Rect,
    glyphs: GlyphRemapper,
    /// By the glyphs' new ids.
    letters: BTreeMap<u16, char>,
}

/// The colour that this gives on white.
fn opaque(BackendColor { alpha, rgb }: BackendColor) -> [f32; 3] {
    <[u8; 3]>::from(rgb).map(|part| 1.0 - alpha as f32 * (1.0 - f32::from(part) / 255.0))
}

impl Page {
    /// A pixel has `scale` points.
    pub fn new((width, height): (u32, u32), scale: f32) -> Self {
        let (mut content, top) = (Content::new(), scale * height as f32);
        content.transform([scale, 0.0, 0.0, -scale, 0.0, top]).set_line_cap(LineCapStyle::RoundCap);
        let bounds = Rect::new(0.0, 0.0, scale * width as f32, top);
        Self { content, bounds, glyphs: GlyphRemapper::new(), letters: BTreeMap::new() }
    }

    pub fn path(&mut self, points: &[BackendCoord], style: &impl BackendStyle, is_filled: bool) {
        self.paint(points, style.color(), (!is_filled).then(|| style.stroke_width()));
    }

    /// A line of no length has only its round ends.
    pub fn dot(&mut self, centre: BackendCoord, radius: u32, colour: BackendColor) {
        self.paint(&[centre; 2], colour, Some(2 * radius));
    }

    fn paint(&mut self, points: &[BackendCoord], colour: BackendColor, stroke: Option<u32>) {
        let Some((first, rest)) = points.split_first().filter(|_| colour.alpha > 0.0) else {
            return;
        };
        let ([red, green, blue], content) = (opaque(colour), &mut self.content);
        match stroke {
            Some(width) => content.set_stroke_rgb(red, green, blue).set_line_width(width as f32),
            None => content.set_fill_rgb(red, green, blue),
        };
        content.move_to(first.0 as f32, first.1 as f32);
        rest.iter().for_each(|&(x, y)| _ = content.line_to(x as f32, y as f32));
        if stroke.is_some() {
            content.stroke()
        } else {
            content.fill_nonzero()
        };
    }

    pub fn text(&mut self, text: &str, style: &impl BackendTextStyle, (x, y): BackendCoord) {
        let (mut ids, mut width) = (Vec::new(), 0.0);
        for letter in text.chars() {
            let glyph = FACE.glyph_index(letter).unwrap_or_default();
            let id = self.glyphs.remap(glyph.0);
            self.letters.insert(id, letter);
            ids.extend(id.to_be_bytes());
            width += EM * advance(glyph);
        }
        let back = match style.anchor().h_pos {
            HPos::Left => 0.0,
            HPos::Center => width / 2.0,
            HPos::Right => width,
        };
        let down = match style.anchor().v_pos {
            VPos::Top => 0.76 * EM,
            VPos::Center => 0.27 * EM,
            VPos::Bottom => -0.27 * EM,
        };
        let (cos, sin) = match style.transform() {
            FontTransform::None => (1.0, 0.0),
            FontTransform::Rotate90 => (0.0, 1.0),
            FontTransform::Rotate180 => (-1.0, 0.0),
            FontTransform::Rotate270 => (0.0, -1.0),
        };
        let (x, y) = (x as f32 - back * cos - down * sin, y as f32 - back * sin + down * cos);
        let [red, green, blue] = opaque(style.color());
        self.content.set_fill_rgb(red, green, blue).begin_text().set_font(FONT, EM);
        self.content.set_text_matrix([cos, sin, sin, -cos, x, y]).show(Str(&ids)).end_text();
    }

    pub fn finish(self) -> io::Result<Vec<u8>> {
        let [catalogue, pages, page, content, font, glyphs, descriptor, file, letters] =
            std::array::from_fn(|at| Ref::new(at as i32 + 1));
        let mut pdf = Pdf::new();
        pdf.set_version(1, 4);
        pdf.catalog(catalogue).pages(pages);
        pdf.pages(pages).kids([page]).count(1);
        (pdf.page(page).parent(pages).media_box(self.bounds).contents(content))
            .resources()
            .fonts()
            .pair(FONT, font);

        // Each subset has a tag of its own, so that those of a paper's plots are not mixed up.
        let used = || self.glyphs.remapped_gids();
        let hash = used().fold(0u32, |hash, id| hash.wrapping_mul(16_777_619) ^ u32::from(id));
        let tag = (0..6).map(|digit| b'A' + (hash / 26u32.pow(digit) % 26) as u8);
        let name: Vec<_> = tag.chain(*b"+DejaVuSans").collect();
        (pdf.type0_font(font).base_font(Name(&name)).encoding_predefined(Name(b"Identity-H")))
            .descendant_font(glyphs)
            .to_unicode(letters);
        (pdf.cid_font(glyphs).subtype(CidFontType::Type2).base_font(Name(&name)))
            .system_info(IDENTITY)
            .font_descriptor(descriptor)
            .cid_to_gid_map_predefined(Name(b"Identity"))
            .widths()
            .consecutive(0, used().map(|id| 1000.0 * advance(GlyphId(id))));
        let thousandths = |units: i16| 1000.0 * f32::from(units) / f32::from(FACE.units_per_em());
        let ttf_parser::Rect { x_min, y_min, x_max, y_max } = FACE.global_bounding_box();
        let [left, bottom, right, top] = [x_min, y_min, x_max, y_max].map(thousandths);
        (pdf.font_descriptor(descriptor).name(Name(&name)).flags(FontFlags::SYMBOLIC))
            .bbox(Rect::new(left, bottom, right, top))
            .italic_angle(0.0)
            .ascent(thousandths(FACE.ascender()))
            .descent(thousandths(FACE.descender()))
            .cap_height(thousandths(FACE.ascender()))
            .stem_v(80.0)
            .font_file2(file);
        let subset = subsetter::subset(dejavu::sans::regular(), 0, &self.glyphs);
        for (id, bytes) in
            [(content, &self.content.finish()[..]), (file, &subset.map_err(io::Error::other)?)]
        {
            let mut packed = ZlibEncoder::new(Vec::new(), Compression::default());
            packed.write_all(bytes)?;
            pdf.stream(id, &packed.finish()?).filter(Filter::FlateDecode);
        }
        let mut map = UnicodeCmap::new(Name(b"Letters"), IDENTITY);
        self.letters.into_iter().for_each(|(id, letter)| map.pair(id, letter));
        pdf.cmap(letters, &map.finish());
        Ok(pdf.finish())
    }
}

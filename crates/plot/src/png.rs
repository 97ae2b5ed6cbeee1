//! Paints a page as pixels, with one embedded font, so that the picture does not depend on the machine.

use tiny_skia::{Color, FillRule, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, StrokeDash, Transform};
use ttf_parser::{Face, OutlineBuilder};

use crate::Figure;
use crate::geometry::{Position, Rect};
use crate::page::{Anchor, Page, Shape, Text};
use crate::style::Style;

/// Pixels for each unit of the SVG.
const ZOOM: f32 = 2.0;

/// A failure of the rasteriser or the encoder. No content of a figure is known to cause one.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot make a PNG of the figure: {reason}; write it as SVG instead")]
pub struct Error {
    reason: String,
}

impl Error {
    fn new(reason: impl ToString) -> Self {
        Self { reason: reason.to_string() }
    }
}

impl Figure {
    /// The picture of [`Figure::svg`] as a PNG file, about 1900 pixels wide.
    ///
    /// The font covers Latin, Greek, Cyrillic and mathematical signs. Characters that it lacks appear as boxes, and all
    /// text runs from left to right.
    ///
    /// # Errors
    /// If the rasteriser or the encoder fails.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let face = Face::parse(dejavu::sans_condensed::regular(), 0).map_err(Error::new)?;
        let Page { shapes, size, shift: [x, y] } = self.page();
        let [width, height] = size.map(|side| (ZOOM * side as f32) as u32);
        let mut pixmap =
            Pixmap::new(width, height).ok_or_else(|| Error::new(format!("{width} × {height} pixels are too many")))?;
        pixmap.fill(Color::WHITE);
        let placing = Transform::from_scale(ZOOM, ZOOM).pre_translate(x as f32, y as f32);
        for (_, shape) in &shapes {
            let (path, colour, style) = match shape {
                Shape::Lines(pieces, style) => (lines(pieces.iter().map(Vec::as_slice)), style.colour.svg, Some(style)),
                Shape::Polygon(corners, colour) => (lines([&corners[..]].into_iter()), colour.svg, None),
                &Shape::Disc([x, y], radius, colour) => {
                    (PathBuilder::from_circle(x as f32, y as f32, radius as f32), colour.svg, None)
                }
                Shape::Outline(place, style) => (rect(*place), style.colour.svg, Some(style)),
                Shape::Fill(place, colour) => (rect(*place), &**colour, None),
                Shape::Text(text) => (letters(text, &face), text.font.colour.svg, None),
            };
            match (path.zip(paint(colour)), style) {
                (Some((path, paint)), Some(&style)) => pixmap.stroke_path(&path, &paint, &stroke(style), placing, None),
                (Some((path, paint)), None) => pixmap.fill_path(&path, &paint, FillRule::Winding, placing, None),
                // It has no size or no colour.
                (None, _) => {}
            }
        }
        pixmap.encode_png().map_err(Error::new)
    }
}

fn paint(colour: &str) -> Option<Paint<'static>> {
    let [_, red, green, blue] = u32::from_str_radix(colour.strip_prefix('#')?, 16).ok()?.to_be_bytes();
    let mut paint = Paint::default();
    paint.set_color_rgba8(red, green, blue, u8::MAX);
    Some(paint)
}

fn stroke(style: Style) -> Stroke {
    let dash = style.dashes.and_then(|dashes| StrokeDash::new(dashes.split(' ').flat_map(str::parse).collect(), 0.0));
    Stroke { width: style.width as f32, line_join: LineJoin::Round, dash, ..Stroke::default() }
}

fn lines<'a>(pieces: impl Iterator<Item = &'a [Position]>) -> Option<Path> {
    let mut path = PathBuilder::new();
    for (index, &[x, y]) in pieces.flat_map(|piece| piece.iter().enumerate()) {
        if index == 0 { path.move_to(x as f32, y as f32) } else { path.line_to(x as f32, y as f32) }
    }
    path.finish()
}

fn rect(Rect { left, top, right, bottom }: Rect) -> Option<Path> {
    tiny_skia::Rect::from_ltrb(left as f32, top as f32, right as f32, bottom as f32).map(PathBuilder::from_rect)
}

/// Gathers the outlines of glyphs.
struct Pen {
    path: PathBuilder,
    /// Of the glyph at hand, and the length of a unit of the font.
    origin: [f32; 2],
    scale: f32,
}

impl Pen {
    fn at(&self, x: f32, y: f32) -> [f32; 2] {
        [self.origin[0] + self.scale * x, self.origin[1] - self.scale * y]
    }
}

impl OutlineBuilder for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        let [x, y] = self.at(x, y);
        self.path.move_to(x, y);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        let [x, y] = self.at(x, y);
        self.path.line_to(x, y);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        let ([x1, y1], [x, y]) = (self.at(x1, y1), self.at(x, y));
        self.path.quad_to(x1, y1, x, y);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        let ([x1, y1], [x2, y2], [x, y]) = (self.at(x1, y1), self.at(x2, y2), self.at(x, y));
        self.path.cubic_to(x1, y1, x2, y2, x, y);
    }

    fn close(&mut self) {
        self.path.close();
    }
}

fn letters(text: &Text, face: &Face<'_>) -> Option<Path> {
    let mut pen = Pen { path: PathBuilder::new(), origin: [0.0; 2], scale: 0.0 };
    let exponent = text.exponent.iter().map(|exponent| (exponent, text.superscript()));
    for (words, [rise, size]) in [(&text.words, [0.0, text.font.size])].into_iter().chain(exponent) {
        (pen.origin[1], pen.scale) = (-rise as f32, size as f32 / f32::from(face.units_per_em()));
        for glyph in words.chars().map(|letter| face.glyph_index(letter).unwrap_or_default()) {
            face.outline_glyph(glyph, &mut pen);
            pen.origin[0] += pen.scale * f32::from(face.glyph_hor_advance(glyph).unwrap_or(0));
        }
    }
    let (share, angle) = match text.anchor {
        Anchor::Start => (0.0, 0.0),
        Anchor::Middle => (0.5, 0.0),
        Anchor::End => (1.0, 0.0),
        Anchor::Upwards => (0.5, -90.0),
    };
    let [x, y] = text.at.map(|it| it as f32);
    let placing =
        Transform::from_translate(x - share * pen.origin[0], text.baseline() as f32).post_rotate_at(angle, x, y);
    pen.path.finish()?.transform(placing)
}

//! Writes a page as SVG. All text is escaped here.

use crate::Figure;
use crate::geometry::{Position, Rect};
use crate::page::{Anchor, Page, Shape, Text};
use crate::style::Style;

/// Faces of nearly equal widths. The first is the one embedded for PNG.
const FAMILIES: &str = "'DejaVu Sans Condensed', Helvetica, Arial, 'Liberation Sans', sans-serif";

impl Figure {
    /// The figure as an SVG document on a white background, about 950 by 720 units.
    ///
    /// The page is wider when the legend and the notes have to go beside the frame. Up to 40 entries of
    /// the legend, 45 lines of notes and 8 lines of warnings are shown, and the rest are counted.
    pub fn svg(&self) -> String {
        let Page { shapes, size: [width, height], shift: [x, y] } = self.page();
        let size = format!(r#"width="{width}" height="{height}""#);
        let body: String = shapes.iter().map(|(class, shape)| element(class, shape) + "\n").collect();
        format!(
            r##"<svg xmlns="http://www.w3.org/2000/svg" {size} viewBox="0 0 {width} {height}" font-family="{FAMILIES}">
<rect class="background" {size} fill="#ffffff"/>
<g transform="translate({x} {y})" stroke-linejoin="round">
{body}</g>
</svg>
"##
        )
    }
}

fn element(class: &str, shape: &Shape) -> String {
    let (name, attributes) = match shape {
        Shape::Lines(pieces, style) => {
            let path: String = pieces.iter().map(|piece| path(piece)).collect();
            ("path", format!(r#"d="{path}" {}"#, stroke(*style)))
        }
        Shape::Polygon(corners, colour) => ("path", format!(r#"d="{}Z" fill="{}""#, path(corners), colour.svg)),
        Shape::Disc([x, y], radius, colour) => {
            ("circle", format!(r#"cx="{x:.2}" cy="{y:.2}" r="{radius:.2}" fill="{}""#, colour.svg))
        }
        Shape::Outline(place, style) => ("rect", format!("{} {}", rect(*place), stroke(*style))),
        Shape::Fill(place, colour) => ("rect", format!(r#"{} fill="{colour}""#, rect(*place))),
        Shape::Text(words) => return text(class, words),
    };
    format!(r#"<{name} class="{class}" {attributes}/>"#)
}

fn text(class: &str, text: &Text) -> String {
    let ([x, y], [rise, small]) = (text.at, text.superscript());
    let anchor = match text.anchor {
        Anchor::Start => String::new(),
        Anchor::Middle => r#" text-anchor="middle""#.into(),
        Anchor::End => r#" text-anchor="end""#.into(),
        Anchor::Upwards => format!(r#" text-anchor="middle" transform="rotate(-90 {x:.2} {y:.2})""#),
    };
    let mut markup = text.words.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    markup.extend(
        text.exponent.iter().map(|it| format!(r#"<tspan dy="-{rise:.2}" font-size="{small:.2}">{it}</tspan>"#)),
    );
    let (baseline, size, colour) = (text.baseline(), text.font.size, text.font.colour.svg);
    let attributes = format!(r#"x="{x:.2}" y="{baseline:.2}" font-size="{size}" fill="{colour}"{anchor}"#);
    format!(r#"<text class="{class}" {attributes}>{markup}</text>"#)
}

fn rect(rect: Rect) -> String {
    let (x, y, width, height) = (rect.left, rect.top, rect.width(), rect.height());
    format!(r#"x="{x:.2}" y="{y:.2}" width="{width:.2}" height="{height:.2}""#)
}

fn path(positions: &[Position]) -> String {
    let command = |index| if index == 0 { 'M' } else { 'L' };
    positions.iter().enumerate().map(|(index, [x, y])| format!("{}{x:.2} {y:.2}", command(index))).collect()
}

fn stroke(style: Style) -> String {
    let dashes = style.dashes.map(|dashes| format!(r#" stroke-dasharray="{dashes}""#)).unwrap_or_default();
    format!(r#"fill="none" stroke="{}" stroke-width="{}"{dashes}"#, style.colour.svg, style.width)
}

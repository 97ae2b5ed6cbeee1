//! The rasterised figure.

use hadrix_plot::{Axis, Figure};
use tiny_skia::Pixmap;

use crate::fixture::{Svg, fixed, point};

fn pixels(figure: &Figure) -> Pixmap {
    Pixmap::decode_png(&figure.png().unwrap()).unwrap()
}

#[test]
fn the_png_is_the_svg_at_twice_the_size_on_opaque_white() {
    let (png, svg) = (pixels(&fixed()), Svg::of(&fixed()));
    assert_eq!([png.width(), png.height()], ["width", "height"].map(|side| 2 * svg.0[0].number(side) as u32));
    assert_eq!(png.data()[..4], [255; 4]);
    assert!(png.pixels().iter().all(|pixel| pixel.is_opaque()));
}

#[test]
fn text_is_drawn_with_the_embedded_font() {
    let ink = |figure: Figure| pixels(&figure).pixels().iter().filter(|pixel| pixel.red() < 128).count();
    let [plain, greek] = ["", "μ⁺μ⁻"].map(|label| ink(Figure::new(Axis::new(label), Axis::new(""))));
    assert!(greek > plain + 300, "{plain}, {greek}");
}

#[test]
fn characters_that_the_font_lacks_are_no_error() {
    assert!(fixed().title("質量 🦀 عربى").png().is_ok());
}

#[test]
fn marks_and_the_upright_caption_are_where_the_svg_has_them() {
    let figure = fixed().points("Data", vec![point(2.0, 30.0), point(7.5, 61.0)]);
    let (png, svg) = (pixels(&figure), figure.svg());
    let document = roxmltree::Document::parse(&svg).unwrap();
    let shift = document.descendants().find(|it| it.has_tag_name("g")).unwrap().attribute("transform").unwrap();
    let shift: Vec<f64> = shift.split(['(', ' ', ')']).flat_map(str::parse).collect();
    let place = |node: roxmltree::Node, keys: [&str; 2]| {
        [0, 1].map(|axis| (2.0 * (node.attribute(keys[axis]).unwrap().parse::<f64>().unwrap() + shift[axis])) as u32)
    };
    let is_inked = |x, y| png.pixel(x, y).unwrap().red() < 250;
    let discs: Vec<_> = document.descendants().filter(|it| it.has_tag_name("circle")).collect();
    assert!(!discs.is_empty() && discs.into_iter().map(|disc| place(disc, ["cx", "cy"])).all(|[x, y]| is_inked(x, y)));

    let [x, y] =
        place(document.descendants().find(|it| it.attribute("class") == Some("y-caption")).unwrap(), ["x", "y"]);
    let rows: Vec<u32> = (0..png.height()).filter(|&row| is_inked(x, row) && row.abs_diff(y) < 400).collect();
    assert!(rows[0] + 60 < y && y + 20 < rows[rows.len() - 1], "{rows:?} around {y}");
}

//! The rasterised figure.

use hadrix_plot::{Axis, Figure};
use resvg::tiny_skia::Pixmap;

use crate::fixture::{Svg, fixed};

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

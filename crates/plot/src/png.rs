//! Rasterises the SVG with one embedded font.

use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

use crate::Figure;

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
    /// The font covers Latin, Greek, Cyrillic and mathematical signs. Characters that it lacks appear as boxes.
    ///
    /// # Errors
    /// If the rasteriser or the encoder fails.
    pub fn png(&self) -> Result<Vec<u8>, Error> {
        let resolvers = Resolvers { font: &Embedded, ..Resolvers::default() };
        let tree = Tree::from_str(&self.svg(), &Options::default(), &resolvers).map_err(Error::new)?;
        let [width, height] = [tree.size().width(), tree.size().height()].map(|side| (ZOOM * side) as u32);
        let mut pixmap =
            Pixmap::new(width, height).ok_or_else(|| Error::new(format!("{width} × {height} pixels are too many")))?;
        resvg::render(&tree, Transform::from_scale(ZOOM, ZOOM), &mut pixmap.as_mut());
        pixmap.encode_png().map_err(Error::new)
    }
}

/// Answers every request with the same face, so that the picture does not depend on the machine.
struct Embedded;

impl FontResolver for Embedded {
    fn select_font(&self, _: &Font) -> Option<FontKey> {
        Some(FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, _: FontKey) -> Option<FontData> {
        Some(FontData::new(dejavu::sans_condensed::regular(), 0))
    }
}

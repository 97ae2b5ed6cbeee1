//! Colours and dashes that stay distinct for colour-blind readers and in grey.

/// One colour, for each kind of output.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Colour {
    pub svg: &'static str,
    /// The parameters of a terminal's "select graphic rendition" sequence, or empty for its default.
    pub ansi: &'static str,
}

pub const INK: Colour = Colour { svg: "#000000", ansi: "" };
pub const GUIDE: Colour = Colour { svg: "#777777", ansi: "38;5;244" };
pub const PULL: Colour = Colour { svg: "#8a99a8", ansi: "" };
pub const ALARM: Colour = Colour { svg: "#d00000", ansi: "1;31" };
const TOTAL: Colour = Colour { svg: "#0060b0", ansi: "38;5;33" };

/// Okabe and Ito's colours without the yellow, which is faint on white, and then a wine red and a grey.
const PALETTE: [Colour; 7] = [
    Colour { svg: "#d55e00", ansi: "38;5;166" },
    Colour { svg: "#009e73", ansi: "38;5;36" },
    Colour { svg: "#cc79a7", ansi: "38;5;175" },
    Colour { svg: "#e69f00", ansi: "38;5;214" },
    Colour { svg: "#56b4e9", ansi: "38;5;117" },
    Colour { svg: "#882255", ansi: "38;5;125" },
    Colour { svg: "#666666", ansi: "38;5;243" },
];

/// Their number has no factor in common with the palette's, so all pairs occur before one repeats.
const DASHES: [&str; 5] = ["11 6", "3 4", "13 4 3 4", "21 5", "9 4 3 4 3 4"];

/// How a line is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Style {
    pub colour: Colour,
    pub width: f64,
    pub dashes: Option<&'static str>,
}

impl Style {
    pub const fn line(colour: Colour, width: f64) -> Self {
        Self { colour, width, dashes: None }
    }

    pub fn points(index: usize) -> Self {
        Self::line(first_or_palette(INK, index), 1.6)
    }

    pub fn solid(index: usize) -> Self {
        Self::line(first_or_palette(TOTAL, index), 3.5)
    }

    pub fn component(index: usize) -> Self {
        Self { colour: PALETTE[index % PALETTE.len()], width: 3.0, dashes: Some(DASHES[index % DASHES.len()]) }
    }
}

fn first_or_palette(first: Colour, index: usize) -> Colour {
    index.checked_sub(1).map_or(first, |index| PALETTE[index % PALETTE.len()])
}

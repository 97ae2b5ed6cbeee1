//! Values on a plane, as coloured cells.

use crate::ranges::PULLS;
use crate::scale::Scale;

/// A rectangle of a [map](crate::Figure::map), and the value in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cell {
    /// Its ends along x.
    pub x: [f64; 2],
    /// Its ends along y.
    pub y: [f64; 2],
    /// It is left blank if this is NaN.
    pub value: f64,
}

/// How the values of a map become colours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Shading {
    /// From dark to bright, between zero or the least value and the greatest.
    Linear,
    /// The same for the logarithm. Values that are not positive are left blank.
    Logarithmic,
    /// From blue at -5 through white to red at 5.
    Pulls,
}

/// Viridis, and a scale through a light grey. Both suit colour-blind readers.
const BRIGHTENING: [[f64; 3]; 5] =
    [[68., 1., 84.], [59., 82., 139.], [33., 145., 140.], [94., 201., 98.], [253., 231., 37.]];
const DIVERGING: [[f64; 3]; 5] =
    [[5., 48., 97.], [67., 147., 195.], [240., 240., 240.], [214., 96., 77.], [103., 0., 31.]];

#[derive(Clone, Debug)]
pub(crate) struct Map {
    pub label: String,
    /// Only those that are drawn.
    pub cells: Vec<Cell>,
    pub shading: Shading,
    pub scale: Scale,
}

impl Map {
    pub fn new(label: String, mut cells: Vec<Cell>, shading: Shading) -> Self {
        let log = shading == Shading::Logarithmic;
        cells.retain(|cell| cell.x.iter().chain(&cell.y).all(|end| end.is_finite()));
        cells.retain(|cell| if log { cell.value > 0.0 } else { !cell.value.is_nan() });
        let values = cells.iter().map(|cell| cell.value).filter(|value| value.is_finite()).chain((!log).then_some(0.0));
        let [low, high] = [f64::min, f64::max].map(|extreme| values.clone().reduce(extreme).unwrap_or(1.0));
        let scale = if shading == Shading::Pulls { PULLS } else { Scale::new(low, high, log) };
        Self { label, cells, shading, scale }
    }

    /// From 0 to 1.
    pub fn share(&self, value: f64) -> f64 {
        self.scale.fraction(value).clamp(0.0, 1.0)
    }

    /// That of a [`share`](Self::share), as SVG has it.
    pub fn colour(&self, share: f64) -> String {
        let stops = if self.shading == Shading::Pulls { DIVERGING } else { BRIGHTENING };
        let place = share * (stops.len() - 1) as f64;
        let below = (place as usize).min(stops.len() - 2);
        let part =
            |part: usize| stops[below][part] + (place - below as f64) * (stops[below + 1][part] - stops[below][part]);
        let [red, green, blue] = [0, 1, 2].map(|index| part(index).round() as u8);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }
}

//! What a figure shows.

use crate::map::Map;
use crate::style::Style;
use crate::text::{clean, clean_lines};
use crate::{Axis, Cell, Shading};

/// One panel of points and curves, with an optional panel of pulls beneath it.
///
/// Control characters are dropped from all text, and runs of white space become one space.
/// Notes and warnings that are too long for their place are wrapped; other text is shortened.
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    pub(crate) x: Axis,
    pub(crate) y: Axis,
    pub(crate) title: String,
    pub(crate) series: Vec<Series>,
    pub(crate) curves: Vec<(Curve, Style)>,
    pub(crate) pulls: Vec<Pull>,
    pub(crate) map: Option<Map>,
    pub(crate) notes: Vec<String>,
    pub(crate) warnings: Vec<String>,
}

/// A measurement with its error bars.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point {
    /// The centre of the bin.
    pub x: f64,
    /// The length of the bar on each side of `x`.
    pub half_width: f64,
    /// The measured value.
    pub y: f64,
    /// The length of the bar below `y`.
    pub below: f64,
    /// The length of the bar above `y`.
    pub above: f64,
}

/// The difference between data and model in one bin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pull {
    /// The centre of the bin.
    pub x: f64,
    /// Half the width of the bin.
    pub half_width: f64,
    /// The difference, in standard deviations. Beyond ±5, infinity included, it is marked as off the scale.
    pub value: f64,
}

/// A line through vertices `[x, y]`, broken wherever one is not finite.
#[derive(Clone, Debug)]
#[must_use]
pub struct Curve {
    pub(crate) label: String,
    pub(crate) vertices: Vec<[f64; 2]>,
    pub(crate) is_component: bool,
}

/// Points that share a label. Their centres are finite, and their bars finite and not negative.
#[derive(Clone, Debug)]
pub(crate) struct Series {
    pub(crate) label: String,
    pub(crate) points: Vec<Point>,
    pub(crate) style: Style,
}

impl Curve {
    /// A solid curve, such as the total of a model. An empty label keeps it out of the legend.
    pub fn new(label: &str, vertices: Vec<[f64; 2]>) -> Self {
        Self { label: clean(label), vertices, is_component: false }
    }

    /// Makes the curve dashed, in the next colour. The first 35 components of a figure all differ.
    ///
    /// A component is not drawn where it lies along zero.
    pub fn component(mut self) -> Self {
        self.is_component = true;
        self
    }
}

impl Figure {
    /// An empty figure.
    pub fn new(x: Axis, y: Axis) -> Self {
        Self {
            x,
            y,
            title: String::new(),
            series: Vec::new(),
            curves: Vec::new(),
            pulls: Vec::new(),
            map: None,
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// Sets the line above the frame.
    pub fn title(mut self, title: &str) -> Self {
        self.title = clean(title);
        self
    }

    /// Adds a set of points; the first set is black. An empty label keeps it out of the legend.
    pub fn points(mut self, label: &str, mut points: Vec<Point>) -> Self {
        points.retain(|point| point.x.is_finite() && point.y.is_finite());
        for point in &mut points {
            [point.half_width, point.below, point.above] = [point.half_width, point.below, point.above].map(length);
        }
        self.series.push(Series { label: clean(label), points, style: Style::points(self.series.len()) });
        self
    }

    /// Adds a curve. The legend lists curves in the order they were added.
    pub fn curve(mut self, curve: Curve) -> Self {
        let earlier = self.curves.iter().filter(|(other, _)| other.is_component == curve.is_component).count();
        let style = if curve.is_component { Style::component(earlier) } else { Style::solid(earlier) };
        self.curves.push((curve, style));
        self
    }

    /// Sets the pulls. Their panel is drawn if there are any.
    pub fn pulls(mut self, pulls: Vec<Pull>) -> Self {
        let usable = pulls.into_iter().filter(|pull| pull.x.is_finite() && !pull.value.is_nan());
        self.pulls = usable.map(|pull| Pull { half_width: length(pull.half_width), ..pull }).collect();
        self
    }

    /// Sets coloured cells, which lie beneath any points and curves. `label` says what their values are.
    pub fn map(mut self, label: &str, cells: Vec<Cell>, shading: Shading) -> Self {
        self.map = Some(Map::new(clean(label), cells, shading));
        self
    }

    /// Adds one or more lines of text, such as `mu = 3.0934 ± 0.0005`, in a place where they cover no data.
    pub fn note(mut self, note: &str) -> Self {
        self.notes.extend(clean_lines(note));
        self
    }

    /// Adds one or more prominent red lines above the frame, such as `NOT CONVERGED`.
    pub fn warning(mut self, warning: &str) -> Self {
        self.warnings.extend(clean_lines(warning));
        self
    }
}

fn length(value: f64) -> f64 {
    if value.is_finite() { value.abs() } else { 0.0 }
}

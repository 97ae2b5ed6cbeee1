//! Chooses the ranges that the caller left automatic.

use crate::scale::Scale;
use crate::{Axis, Cell, Curve, Figure};

/// The range of every pull panel, so that figures can be compared at a glance.
pub const PULLS: Scale = Scale { low: -5.0, high: 5.0, log: false };
/// Pulls beyond this are highlighted.
pub const LARGE_PULL: f64 = 3.0;

/// The space left beyond the outermost values of y, as a fraction of their range.
const MARGIN: f64 = 0.06;

impl Figure {
    /// The scales of x and y, before any room is made for a legend.
    pub(crate) fn scales(&self) -> [Scale; 2] {
        let x = self.x.scale(self.x_extent());
        let of_cells = extent(&self.y, self.cells().flat_map(|cell| cell.y));
        [
            x,
            self.y.scale(
                of_cells.unwrap_or_else(|| if self.y.log { self.log_y_extent(x) } else { self.linear_y_extent(x) }),
            ),
        ]
    }

    fn cells(&self) -> impl Iterator<Item = &Cell> {
        self.map.iter().flat_map(|map| &map.cells)
    }

    fn x_extent(&self) -> [f64; 2] {
        let points = self.series.iter().flat_map(|series| &series.points).map(|point| (point.x, point.half_width));
        let bins = points.chain(self.pulls.iter().map(|pull| (pull.x, pull.half_width)));
        let edges = bins.flat_map(|(x, half_width)| [x - half_width, x, x + half_width]);
        let vertices = self.curves.iter().flat_map(|(curve, _)| &curve.vertices).map(|vertex| vertex[0]);
        extent(&self.x, edges.chain(vertices).chain(self.cells().flat_map(|cell| cell.x))).unwrap_or(if self.x.log {
            [1.0, 10.0]
        } else {
            [0.0, 1.0]
        })
    }

    /// Covers zero and everything that is drawn.
    fn linear_y_extent(&self, x: Scale) -> [f64; 2] {
        let values = self.point_heights(x).flatten().chain(self.curve_heights(x, true)).chain([0.0]);
        match extent(&self.y, values) {
            Some([low, high]) if low < high => {
                let margin = MARGIN * high - MARGIN * low;
                [low - margin.min(-low), high + margin]
            }
            _ => [0.0, 1.0],
        }
    }

    /// Follows the points downwards if there are any, since a curve's tail can fall by hundreds of decades.
    fn log_y_extent(&self, x: Scale) -> [f64; 2] {
        let all = self.point_heights(x).flatten().chain(self.curve_heights(x, true));
        let Some([lowest, high]) = extent(&self.y, all) else { return [1.0, 10.0] };
        let solid = extent(&self.y, self.curve_heights(x, false)).map(|[low, _]| low);
        let low = match extent(&self.y, self.point_heights(x).map(|[_, centre, _]| centre)) {
            Some([point, _]) => solid.unwrap_or(point).min(point).max(point / 5.0),
            None => solid.unwrap_or(lowest).max(high * 1e-12),
        };
        [low / 2.0, high * (MARGIN * (high.ln() - low.ln())).exp().max(1.2)]
    }

    /// The bottom, centre and top of each point within `x`.
    fn point_heights(&self, x: Scale) -> impl Iterator<Item = [f64; 3]> {
        let points = self.series.iter().flat_map(|series| &series.points).filter(move |point| x.contains(point.x));
        points.map(|point| [point.y - point.below, point.y, point.y + point.above])
    }

    fn curve_heights(&self, x: Scale, with_components: bool) -> impl Iterator<Item = f64> {
        let curves = self.curves.iter().filter(move |(curve, _)| with_components || !curve.is_component);
        curves.flat_map(move |(curve, _)| heights(curve, x))
    }
}

/// The heights of a curve's vertices within `x`, and of its crossings of the ends of `x`.
fn heights(curve: &Curve, x: Scale) -> impl Iterator<Item = f64> {
    let crossings = curve.vertices.array_windows().flat_map(move |&[[x0, y0], [x1, y1]]| {
        let along = [x.low, x.high].map(|end| (end - x0) / (x1 - x0));
        along.into_iter().filter(|&t| 0.0 < t && t < 1.0).map(move |t| y0 + t * (y1 - y0))
    });
    curve.vertices.iter().filter(move |vertex| x.contains(vertex[0])).map(|vertex| vertex[1]).chain(crossings)
}

fn extent(axis: &Axis, values: impl Iterator<Item = f64>) -> Option<[f64; 2]> {
    let values = values.filter(|&value| axis.admits(value));
    values.map(|value| [value; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
}

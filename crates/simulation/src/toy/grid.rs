//! A quick first look at which of a layer's sectors or mats a particle can meet.

use super::field::State;

/// Covers the way from the layer's mean z to an element's own, at any slope that is followed.
const MARGIN: f64 = 15.0;

/// A layer's elements, listed for each cell of a grid that is tilted like them. The outer cells reach to infinity.
pub struct Grid {
    dxdy: f64,
    axes: [Axis; 2],
    /// Where each cell's elements start.
    starts: Vec<u32>,
    elements: Vec<u16>,
}

/// Cells that lie evenly about 0.
#[derive(Clone, Copy)]
pub struct Axis {
    pub cells: u32,
    pub cells_per_mm: f64,
}

impl Axis {
    fn cell(self, position: f64) -> u32 {
        ((position * self.cells_per_mm + 0.5 * f64::from(self.cells)) as u32).min(self.cells - 1)
    }
}

impl Grid {
    /// Takes each element's number, with the x of its two edges when extended to y = 0 and the y of its two ends.
    pub fn new(dxdy: f32, axes: [Axis; 2], elements: impl IntoIterator<Item = (u16, [[f64; 2]; 2])>) -> Self {
        let (mut entries, mut starts) = (Vec::new(), vec![0; (axes[0].cells * axes[1].cells) as usize + 1]);
        for (element, bounds) in elements {
            let [columns, rows] = [0, 1].map(|axis| {
                let [a, b] = bounds[axis];
                axes[axis].cell(a.min(b) - MARGIN)..=axes[axis].cell(a.max(b) + MARGIN)
            });
            entries.extend(
                rows.flat_map(|row| columns.clone().map(move |column| (row * axes[0].cells + column, element))),
            );
        }
        entries.sort_unstable();
        entries.iter().for_each(|&(cell, _)| starts[cell as usize + 1] += 1);
        (1..starts.len()).for_each(|cell| starts[cell] += starts[cell - 1]);
        Self { dxdy: dxdy.into(), axes, starts, elements: entries.into_iter().map(|(_, element)| element).collect() }
    }

    pub fn near(&self, state: &State) -> &[u16] {
        let [x, y, _] = state.position;
        let cell = (self.axes[1].cell(y) * self.axes[0].cells + self.axes[0].cell(x - self.dxdy * y)) as usize;
        &self.elements[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

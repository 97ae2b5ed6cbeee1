//! A rectangle of character cells, each of which holds a symbol or two by four braille dots.

use crate::geometry::{Position, Rect};
use crate::style::{Colour, INK};

/// The bit of each dot in a braille character, by row and column.
const DOTS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Cell {
    Dots(u8),
    Symbol(char),
}

/// Positions are in dots, from the top left.
pub struct Grid {
    columns: usize,
    cells: Vec<(Cell, Colour)>,
}

impl Grid {
    pub fn new(columns: usize, rows: usize) -> Self {
        Self { columns, cells: vec![(Cell::Dots(0), INK); columns * rows] }
    }

    pub fn rows(&self) -> usize {
        self.cells.len() / self.columns
    }

    /// From the first dot to the last.
    pub fn frame(&self) -> Rect {
        Rect::new([0.0, 0.0], [2 * self.columns - 1, 4 * self.rows() - 1].map(|side| side as f64))
    }

    /// The dot nearest to `position`.
    fn dot_at(&self, [x, y]: Position) -> [usize; 2] {
        [x.min(self.frame().right), y.min(self.frame().bottom)].map(|along| along.round() as usize)
    }

    /// The column and row of the cell nearest to `position`.
    pub fn cell_at(&self, position: Position) -> [usize; 2] {
        let [x, y] = self.dot_at(position);
        [x / 2, y / 4]
    }

    /// Adds a dot, unless its cell holds a symbol. A cell takes the colour of its latest dot.
    pub fn dot(&mut self, position: Position, colour: Colour) {
        let [x, y] = self.dot_at(position);
        let cell = &mut self.cells[y / 4 * self.columns + x / 2];
        if let Cell::Dots(dots) = cell.0 {
            *cell = (Cell::Dots(dots | DOTS[y % 4][x % 2]), colour);
        }
    }

    pub fn symbol(&mut self, [column, row]: [usize; 2], symbol: char, colour: Colour) {
        self.cells[row * self.columns + column] = (Cell::Symbol(symbol), colour);
    }

    pub fn is_blank(&self, [column, row]: [usize; 2]) -> bool {
        self.cells[row * self.columns + column].0 == Cell::Dots(0)
    }

    pub fn has_symbol(&self, [column, row]: [usize; 2]) -> bool {
        matches!(self.cells[row * self.columns + column].0, Cell::Symbol(_))
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = (char, Colour)> {
        self.cells[row * self.columns..][..self.columns].iter().map(|&(cell, colour)| match cell {
            Cell::Dots(0) => (' ', colour),
            Cell::Dots(dots) => (char::from_u32(0x2800 + u32::from(dots)).unwrap_or(' '), colour),
            Cell::Symbol(symbol) => (symbol, colour),
        })
    }
}

/// The whole positions along a line, in order, with no gaps and no repeats.
pub fn trace(line: &[Position]) -> Vec<Position> {
    let mut dots = Vec::new();
    for &[from, to] in line.array_windows() {
        let steps = (to[0] - from[0]).abs().max((to[1] - from[1]).abs()).ceil().max(1.0);
        let along = (0..=steps as usize).map(|step| step as f64 / steps);
        dots.extend(along.map(|t| [0, 1].map(|axis| (from[axis] + t * (to[axis] - from[axis])).round())));
    }
    dots.dedup();
    dots
}

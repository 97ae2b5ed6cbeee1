//! Places data in a rectangle of the page and clips it there, for any kind of output.

use crate::scale::Scale;
use crate::{Curve, Point};

/// `[x, y]` on the page, where y grows downwards.
pub type Position = [f64; 2];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub left: f64,
    pub top: f64,
    pub right: f64,
    pub bottom: f64,
}

impl Rect {
    pub fn new([left, top]: Position, [width, height]: [f64; 2]) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub fn width(&self) -> f64 {
        self.right - self.left
    }

    pub fn height(&self) -> f64 {
        self.bottom - self.top
    }

    pub fn centre(&self) -> Position {
        [self.left.midpoint(self.right), self.top.midpoint(self.bottom)]
    }

    /// Moves every side outwards by `margin`.
    pub fn grown(&self, margin: f64) -> Self {
        Self::new([self.left - margin, self.top - margin], [self.width() + 2.0 * margin, self.height() + 2.0 * margin])
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right && self.top < other.bottom && other.top < self.bottom
    }

    /// The part of a segment that is inside, by Liang and Barsky's method. An end that is inside keeps its bits.
    pub fn clip(&self, [from, to]: [Position; 2]) -> Option<[Position; 2]> {
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for (axis, [low, high]) in [[self.left, self.right], [self.top, self.bottom]].into_iter().enumerate() {
            let step = to[axis] - from[axis];
            if step != 0.0 {
                let [a, b] = [low, high].map(|side| (side - from[axis]) / step);
                (enter, leave) = (enter.max(a.min(b)), leave.min(a.max(b)));
            } else if !(low..=high).contains(&from[axis]) {
                return None;
            }
        }
        let at = |t: f64| [0, 1].map(|axis| (1.0 - t) * from[axis] + t * to[axis]);
        (enter <= leave).then(|| [at(enter), at(leave)])
    }
}

/// A rectangle with a scale along each side.
#[derive(Clone, Copy, Debug)]
pub struct Panel {
    pub frame: Rect,
    pub x: Scale,
    pub y: Scale,
}

/// The parts of a [`Point`] that are inside the frame.
pub struct Cross {
    pub centre: Option<Position>,
    pub horizontal: Option<[Position; 2]>,
    pub vertical: Option<[Position; 2]>,
}

impl Panel {
    pub fn x_at(&self, value: f64) -> f64 {
        self.frame.left + self.x.fraction(value) * self.frame.width()
    }

    pub fn y_at(&self, value: f64) -> f64 {
        self.frame.bottom - self.y.fraction(value) * self.frame.height()
    }

    fn at(&self, [x, y]: [f64; 2]) -> Position {
        [self.x_at(x), self.y_at(y)]
    }

    fn segment(&self, ends: [[f64; 2]; 2]) -> Option<[Position; 2]> {
        self.frame.clip(ends.map(|end| self.at(end)))
    }

    pub fn cross(&self, &Point { x, half_width, y, below, above }: &Point) -> Cross {
        Cross {
            centre: (self.x.contains(x) && self.y.contains(y)).then(|| self.at([x, y])),
            horizontal: self.segment([[x - half_width, y], [x + half_width, y]]),
            vertical: self.segment([[x, y - below], [x, y + above]]),
        }
    }

    /// The unbroken pieces of `curve` that are inside the frame.
    ///
    /// A component is left out where it cannot be told from zero, so that tails do not pile up along the axis.
    pub fn pieces(&self, curve: &Curve) -> Vec<Vec<Position>> {
        let zero = self.y_at(0.0);
        let is_tail = |ends: &[Position; 2]| curve.is_component && ends.iter().all(|end| (end[1] - zero).abs() < 0.5);
        let finite = curve.vertices.array_windows().filter(|ends| ends.as_flattened().iter().all(|v| v.is_finite()));
        let mut pieces: Vec<Vec<Position>> = Vec::new();
        for [from, to] in finite.filter_map(|&ends| self.segment(ends)).filter(|ends| !is_tail(ends)) {
            match pieces.last_mut() {
                Some(piece) if piece.last() == Some(&from) => piece.push(to),
                _ => pieces.push(vec![from, to]),
            }
        }
        pieces
    }
}

//! A function on a grid of any dimension, with its exact integrals over any of the axes.

use hadrix_expr::{Array, Comparison, Expr};

use crate::shapes::Span;

/// How values fill the cells between the knots.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fill {
    /// There is one for each cell.
    Steps,
    /// There is one at each knot, with straight lines between.
    Lines,
    /// They are the coefficients of cubic B-splines on equal cells: one at each knot, and one beyond each end.
    Spline,
}

impl Fill {
    /// For each value that reaches into a cell, its factor as a polynomial in the share of the way across.
    fn basis(self) -> &'static [&'static [f64]] {
        const SIXTH: f64 = 1.0 / 6.0;
        match self {
            Self::Steps => &[&[1.0]],
            Self::Lines => &[&[1.0, -1.0], &[0.0, 1.0]],
            Self::Spline => &[
                &[SIXTH, -0.5, 0.5, -SIXTH],
                &[4.0 * SIXTH, 0.0, -1.0, 0.5],
                &[SIXTH, 0.5, 0.5, -0.5],
                &[0.0, 0.0, 0.0, SIXTH],
            ],
        }
    }
}

/// The coefficients of a polynomial's mean from 0 on.
fn averaged(polynomial: &[f64]) -> Vec<f64> {
    polynomial.iter().zip(1..).map(|(coefficient, power)| coefficient / f64::from(power)).collect()
}

pub(super) struct Grid {
    /// Of each axis.
    pub knots: Vec<Array>,
    pub fill: Fill,
}

/// An index along one axis, and the factor of the value there.
type Tap<'a> = (Expr<'a>, Expr<'a>);

/// `values`, whose axes have these lengths and run fastest first, with each line along `axis` changed into another.
pub(super) fn along(
    values: &[f64],
    lengths: &mut [usize],
    axis: usize,
    change: impl Fn(&[f64]) -> Vec<f64>,
) -> Vec<f64> {
    let (inner, length) = (lengths[..axis].iter().product::<usize>(), lengths[axis]);
    let mut changed = Vec::new();
    for block in values.chunks(inner * length) {
        let line = |first: usize| change(&block[first..].iter().copied().step_by(inner).collect::<Vec<_>>());
        let lines: Vec<Vec<f64>> = (0..inner).map(line).collect();
        lengths[axis] = lines[0].len();
        changed.extend((0..lengths[axis]).flat_map(|place| lines.iter().map(move |line| line[place])));
    }
    changed
}

impl Grid {
    /// The number of values along each axis.
    fn lengths(&self) -> Vec<usize> {
        self.knots.iter().map(|knots| knots.values().len() + self.fill.basis().len() - 2).collect()
    }

    fn ends(&self, axis: usize) -> [f64; 2] {
        let knots = self.knots[axis].values();
        [knots[0], knots[knots.len() - 1]]
    }

    /// The cell of `x`, the share of the way across that, and its width.
    fn locate<'a>(&self, axis: usize, x: Expr<'a>) -> [Expr<'a>; 3] {
        let knots = &self.knots[axis];
        // A spline is so smooth that quadrature need not stop at its knots.
        let rank = knots.rank(if self.fill == Fill::Spline { x.hold() } else { x }).hold();
        let cell = (rank - 1.0).max(0.0).min(knots.values().len() as f64 - 2.0);
        let width = knots.at(cell + 1.0) - knots.at(cell);
        [cell, (x - knots.at(cell)) / width, width]
    }

    fn value_taps<'a>(&self, axis: usize, x: Expr<'a>) -> Vec<Tap<'a>> {
        let [cell, share, _] = self.locate(axis, x);
        let tap = |(factor, later): (&&[f64], u8)| (cell + f64::from(later), share.polynomial(factor.iter().copied()));
        self.fill.basis().iter().zip(0..).map(tap).collect()
    }

    /// For a line of `length` values that is followed by their integrals up to each knot.
    fn primitive_taps<'a>(&self, axis: usize, length: usize, x: Expr<'a>, sign: f64) -> Vec<Tap<'a>> {
        let [low, high] = self.ends(axis);
        let [cell, share, width] = self.locate(axis, x.max(low).min(high));
        let tap = |(factor, later): (&&[f64], u8)| {
            (cell + f64::from(later), sign * width * share * share.polynomial(averaged(factor)))
        };
        self.fill.basis().iter().zip(0..).map(tap).chain([(cell + length as f64, x.number(sign))]).collect()
    }

    fn with_integrals(&self, axis: usize, line: &[f64]) -> Vec<f64> {
        let means: Vec<f64> = self.fill.basis().iter().map(|factor| averaged(factor).iter().sum()).collect();
        let mut extended = [line, &[0.0]].concat();
        for (values, ends) in line.windows(means.len()).zip(self.knots[axis].values().windows(2)) {
            let mean: f64 = values.iter().zip(&means).map(|(value, mean)| value * mean).sum();
            extended.push(extended[extended.len() - 1] + mean * (ends[1] - ends[0]));
        }
        extended
    }

    /// The value or the integral of the function with these values. It is zero outside the grid.
    pub fn over<'a>(&self, values: &Array, spans: &[Span<'a>]) -> Expr<'a> {
        let (Span::At(any) | Span::Between(any, _)) = spans[0];
        let (mut values, mut lengths) = (values.clone(), self.lengths());
        let (mut taps, mut is_inside) = (Vec::new(), any.number(1.0));
        for (axis, &span) in spans.iter().enumerate() {
            taps.push(match span {
                Span::At(x) => {
                    let [low, high] = self.ends(axis);
                    let is_within =
                        x.compare(Comparison::GreaterOrEqual, low).and(x.compare(Comparison::LessOrEqual, high));
                    is_inside = is_inside.and(is_within);
                    self.value_taps(axis, x)
                }
                Span::Between(from, to) => {
                    let taps =
                        [(to, 1.0), (from, -1.0)].map(|(x, sign)| self.primitive_taps(axis, lengths[axis], x, sign));
                    values =
                        Array::new(along(values.values(), &mut lengths, axis, |line| self.with_integrals(axis, line)));
                    taps.concat()
                }
            });
        }
        is_inside.select(contracted(&values, &lengths, &taps, None), 0.0)
    }
}

/// The sum over a tap of each axis. `outer` is the index by the axes after these.
fn contracted<'a>(values: &Array, lengths: &[usize], taps: &[Vec<Tap<'a>>], outer: Option<Expr<'a>>) -> Expr<'a> {
    let (last, inner) = taps.split_last().expect("a grid has an axis");
    let term = |&(index, factor): &Tap<'a>| {
        let index = outer.map_or(index, |outer| outer * lengths[inner.len()] as f64 + index);
        factor * if inner.is_empty() { values.at(index) } else { contracted(values, lengths, inner, Some(index)) }
    };
    last[1..].iter().fold(term(&last[0]), |sum, tap| sum + term(tap))
}

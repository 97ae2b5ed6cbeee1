//! Cubic splines, as a sum of one for each knot.

use hadrix_expr::{Array, Expr};
use nalgebra::{DMatrix, DVector};

use super::Convention;

/// The second derivatives at the knots. The published spline is natural; GooFit's has twice the end segments' slopes.
fn curvatures(knots: &[f64], values: &[f64], convention: Convention) -> DVector<f64> {
    let last = knots.len() - 1;
    let (mut matrix, mut sides) = (DMatrix::zeros(last + 1, last + 1), DVector::zeros(last + 1));
    for left in 0..last {
        let width = knots[left + 1] - knots[left];
        let slope = (values[left + 1] - values[left]) / width;
        for (own, other, sign) in [(left, left + 1, 1.0), (left + 1, left, -1.0)] {
            let is_end = own == 0 || own == last;
            matrix[(own, own)] += width / 3.0;
            if !is_end || convention == Convention::GooFit {
                matrix[(own, other)] += width / 6.0;
                sides[own] += if is_end { -sign * slope } else { sign * slope };
            }
        }
    }
    matrix.lu().solve(&sides).unwrap_or_else(|| sides.map(|_| f64::NAN))
}

/// The spline that is 1 at the knot `index` and 0 at the others, and 0 outside the knots.
pub(super) fn term<'a>(s: Expr<'a>, knots: &[f64], index: usize, convention: Convention) -> Expr<'a> {
    let values: Vec<f64> = (0..knots.len()).map(|knot| f64::from(knot == index)).collect();
    let curvatures = curvatures(knots, &values, convention);
    let segment = |left: usize| {
        let (width, a, b) = (knots[left + 1] - knots[left], curvatures[left], curvatures[left + 1]);
        let slope = (values[left + 1] - values[left]) / width - width * (2.0 * a + b) / 6.0;
        [knots[left], values[left], slope, 0.5 * a, (b - a) / (6.0 * width)]
    };
    let segments: Vec<_> = [[0.0; 5]].into_iter().chain((0..knots.len() - 1).map(segment)).chain([[0.0; 5]]).collect();
    let place = Array::new(knots).rank(s);
    let [start, coefficients @ ..]: [_; 5] =
        std::array::from_fn(|part| segments.iter().map(|segment| segment[part]).collect::<Array>().at(place));
    (s - start).polynomial(coefficients)
}

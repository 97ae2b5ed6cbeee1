//! Where a wave changes quickly, which a quadrature must know.

use num_complex::Complex64;

use super::line_shapes::{KAONS, PIONS};
use super::{SHARED, Wave, k_matrix};
use crate::dalitz::LineShape;

/// How near to a square root's branch point the panels close in, in GeV^2: within the plot, and on its boundary.
const CUSP: f64 = 3e-4;
const THRESHOLD: f64 = 1e-2;

/// Places in the squared mass of each pair of daughters. A pair's index is that of the daughter it leaves out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Singularities {
    /// A function is smooth over distances that are short beside that to the nearest of these.
    pub poles: [Vec<Complex64>; 3],
    /// Where it changes its formula.
    pub edges: [Vec<f64>; 3],
}

impl Singularities {
    pub fn add(&mut self, wave: &Wave, shared: &[f64; SHARED], given: &[f64], is_mirrored: bool) {
        let peak = |mass: f64, width: f64| Complex64::new(mass * mass, mass * width);
        for &[a, b, c] in &wave.images {
            let [parent, a, b, bachelor] = [0, 1 + a, 1 + b, 1 + c].map(|index| shared[index]);
            let (mut poles, edges) = match wave.shape {
                LineShape::BreitWigner | LineShape::GounarisSakurai => (vec![peak(given[0], given[1])], Vec::new()),
                LineShape::RhoOmega => (vec![peak(given[0], given[1]), peak(given[2], given[3])], Vec::new()),
                LineShape::Gaussian => (vec![peak(given[0], 1.5 * given[1])], Vec::new()),
                LineShape::Flatte => {
                    let thresholds = PIONS.iter().chain(&KAONS).map(|(mass, _)| 4.0 * mass * mass);
                    (vec![peak(given[0], 0.5 * given[1])], thresholds.collect())
                }
                LineShape::Lass => {
                    // Where `q cot(delta)` is `i q`.
                    let root = Complex64::from(-1.0 - 2.0 * given[3] / given[2]).sqrt();
                    let squares = [root, -root].map(|root| ((Complex64::I + root) / given[3]).powi(2));
                    let elastic = squares.map(|square| ((square + a * a).sqrt() + (square + b * b).sqrt()).powi(2));
                    ([&elastic[..], &[peak(given[0], given[1])]].concat(), Vec::new())
                }
                LineShape::KMatrix => {
                    (k_matrix::PEAKS.map(|[re, im]| Complex64::new(re, im)).into(), k_matrix::cusps().into())
                }
                LineShape::Spline => (Vec::new(), wave.knots.to_vec()),
                LineShape::NonResonant => continue,
            };
            if wave.shape != LineShape::Spline {
                poles.extend(edges.iter().map(|&edge| Complex64::new(edge, CUSP)));
            }
            // A phase in LASS's background gives that a true pole at the threshold.
            let diverges = wave.shape == LineShape::Lass && given[7] != 0.0;
            poles.push(Complex64::new((a + b).powi(2), if diverges { 1e-7 } else { THRESHOLD }));
            // The parent's barrier has poles where the bachelor's momentum is imaginary.
            let square = Complex64::from(bachelor * bachelor - shared[5].powi(-2));
            poles.extend((wave.spin > 0).then(|| (parent - square.sqrt()).powi(2)));

            let pair = if is_mirrored { [0, 2, 1][c] } else { c };
            for pole in poles.into_iter().filter(|pole| pole.is_finite()) {
                if !self.poles[pair].contains(&pole) {
                    self.poles[pair].push(pole);
                }
            }
            self.edges[pair].extend(edges);
            self.edges[pair].sort_by(f64::total_cmp);
            self.edges[pair].dedup();
        }
    }
}

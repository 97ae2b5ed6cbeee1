//! Gauss rules on an interval, in panels whose widths and orders follow the integrand's poles.
//!
//! The variable is the angle `u` of `x = low + half (1 - cos(u))`, in which a square root at either end is smooth. The
//! error of `n` nodes falls as `rho^(-2n)`, where `rho` measures the largest ellipse around the panel that holds no pole
//! (L. N. Trefethen, SIAM Rev. 50 (2008) 67).

use std::f64::consts::{LN_10, PI};
use std::sync::LazyLock;

use num_complex::Complex64;

/// A panel that would need more nodes is split.
const HIGHEST_ORDER: usize = 14;
/// The digits to aim for at the least fineness, and those that each further one adds.
const DIGITS: [f64; 2] = [7.0, 1.5];
/// At the least fineness, the integrand is taken to be smooth over at least this angle.
const SMOOTHNESS: f64 = 0.6;
/// A pole on the axis would be closed in on for ever.
const NEAREST: f64 = 1e-7;

/// For each order, the nodes of Gauss and Legendre's rule on [-1, 1] with their weights.
static RULES: LazyLock<Vec<Vec<[f64; 2]>>> = LazyLock::new(|| (0..=HIGHEST_ORDER).map(gauss).collect());

fn gauss(order: usize) -> Vec<[f64; 2]> {
    let n = order as f64;
    let node = |index: usize| {
        let (mut x, mut slope) = (-(PI * (index as f64 + 0.75) / (n + 0.5)).cos(), 0.0);
        for _ in 0..8 {
            let step =
                |[lower, upper]: [f64; 2], k: f64| [upper, ((2.0 * k + 1.0) * x * upper - k * lower) / (k + 1.0)];
            let [lower, value] = (1..order).map(|k| k as f64).fold([1.0, x], step);
            slope = n * (x * value - lower) / (x * x - 1.0);
            x -= value / slope;
        }
        [x, 2.0 / ((1.0 - x * x) * slope * slope)]
    };
    (0..order).map(node).collect()
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grade {
    /// Each step raises the order of every panel.
    pub fineness: u32,
    /// Whether a narrow panel may hold part of a peak whose poles are not known.
    pub has_peaks: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Interval {
    low: f64,
    half: f64,
}

impl Interval {
    pub fn new([low, high]: [f64; 2]) -> Self {
        Self { low, half: 0.5 * (high - low) }
    }

    pub fn at(self, angle: f64) -> f64 {
        self.low + 2.0 * self.half * (0.5 * angle).sin().powi(2)
    }

    fn angle(self, x: Complex64) -> Complex64 {
        (1.0 - (x - self.low) / self.half).acos()
    }

    /// Nodes and weights for a function with these poles, which may change its formula at `edges`. Those ascend.
    pub fn rule(self, poles: impl IntoIterator<Item = Complex64>, edges: &[f64], grade: Grade) -> Vec<[f64; 2]> {
        let Grade { fineness, has_peaks } = grade;
        let least = fineness as usize + if has_peaks { 5 } else { 2 };
        let poles = poles.into_iter().map(|pole| self.angle(pole)).filter(|pole| pole.is_finite());
        let poles: Vec<_> = poles.map(|pole| Complex64::new(pole.re, pole.im.abs().max(NEAREST))).collect();
        let edges = edges.iter().map(|&edge| (1.0 - (edge - self.low) / self.half).acos()).filter(|it| !it.is_nan());
        let edges: Vec<f64> = [0.0].into_iter().chain(edges).chain([PI]).collect();
        let mut pending: Vec<[f64; 2]> =
            edges.array_windows().copied().filter(|[low, high]| high - low > 1e-12).collect();
        let (digits, mut nodes) = (DIGITS[0] + DIGITS[1] * f64::from(fineness), Vec::new());
        while let Some([low, high]) = pending.pop() {
            let (centre, half) = (0.5 * (low + high), 0.5 * (high - low));
            let anywhere = Complex64::new(centre, SMOOTHNESS / f64::from(1 << fineness));
            // The ellipse through a point has the ends of the panel as its foci.
            let major_axis =
                |pole: &Complex64| ((pole - low).norm_sqr().sqrt() + (pole - high).norm_sqr().sqrt()) / half;
            let nearest = poles.iter().chain([&anywhere]).map(major_axis).fold(f64::INFINITY, f64::min);
            match (digits * LN_10 / (2.0 * (0.5 * nearest).max(1.0).acosh())).ceil() as usize {
                order @ ..=HIGHEST_ORDER => nodes.extend(RULES[order.max(least)].iter().map(|[node, weight]| {
                    let angle = centre + half * node;
                    [self.at(angle), weight * half * self.half * angle.sin()]
                })),
                _ => pending.extend([[low, centre], [centre, high]]),
            }
        }
        nodes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_gauss_rule_is_exact_to_twice_its_order() {
        for order in 1..=HIGHEST_ORDER {
            let degree = 2 * order as i32 - 2;
            let found: f64 = RULES[order].iter().map(|[x, weight]| weight * x.powi(degree)).sum();
            assert!((found * f64::from(degree + 1) - 2.0).abs() < 1e-13, "order {order}");
        }
    }

    #[test]
    fn a_narrow_peak_takes_few_nodes() {
        for width in [0.1, 1e-3, 1e-5] {
            let nodes = Interval::new([0.0, 3.0]).rule([Complex64::new(0.7, width)], &[], Grade::default());
            let found: f64 = nodes.iter().map(|[x, weight]| weight * width / ((x - 0.7).powi(2) + width * width)).sum();
            let exact = (2.3 / width).atan() + (0.7 / width).atan();
            assert!((found / exact - 1.0).abs() < 1e-7 && nodes.len() < 250, "{width}: {found}, {}", nodes.len());
        }
    }
}

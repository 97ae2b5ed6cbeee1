//! Special functions, written in the graph's own operations, so that both devices and all derivatives have them.
//!
//! A choice between two methods, or of where to cut off a sum, is [held](Expr::hold): the result does not depend on it.

mod bessel;
mod faddeeva;
mod landau;
mod power;

pub use bessel::log_bessel_k;
pub use faddeeva::faddeeva;
pub use landau::log_landau;
pub use power::PowerExponential;

use super::Expr;

/// An integrand is cut off where its logarithm has fallen by this.
const DEPTH: f64 = 38.0;

/// `(exp(y) - 1) / y`, which is 1 at zero and has accurate derivatives there.
pub fn exprel(y: Expr<'_>) -> Expr<'_> {
    let inverse_factorials: Vec<f64> = (1..=10).map(|n| 1.0 / f64::from((1..=n).product::<u32>())).collect();
    y.hold().abs().less_than(1.0 / 16.0).select(y.polynomial(inverse_factorials), y.expm1() / y)
}

/// `log(1 + y) / y` likewise.
pub fn logrel(y: Expr<'_>) -> Expr<'_> {
    let series: Vec<f64> = (1..=10).map(|n| f64::from(2 * (n % 2) - 1) / f64::from(n)).collect();
    y.hold().abs().less_than(1.0 / 64.0).select(y.polynomial(series), y.log1p() / y)
}

/// A distance `d` at which `rate (cosh(d) - 1)` has reached [`DEPTH`].
fn reach_of_cosh(rate: Expr<'_>) -> Expr<'_> {
    2.0 * (0.5 * DEPTH / rate).sqrt().asinh()
}

/// One at which `rate (exp(-d) - 1 + d)` has, which is at least `rate d^2 / (2 + d)`.
fn reach_of_ramp(rate: Expr<'_>) -> Expr<'_> {
    let ratio = DEPTH / rate;
    0.5 * (ratio + (ratio * (ratio + 8.0)).sqrt())
}

#[cfg(test)]
mod tests {
    use hadrix_expr::{Column, Graph, Program};

    use super::*;

    fn at(a: f64, b: f64, function: impl for<'a> Fn(Expr<'a>, Expr<'a>) -> Expr<'a>) -> f64 {
        let mut graph = Graph::new();
        let columns = [graph.column(0), graph.column(1)];
        let node = graph.build(|it| function(it.expr(columns[0]), it.expr(columns[1])).node());
        let (program, mut value) = (Program::compile(&graph, &[node]), f64::NAN);
        let columns = [Column::F64(&[a]), Column::F64(&[b])];
        program.run(&mut program.workspace(), 1, &columns, &[], |_, _, values| value = values[0]).unwrap();
        value
    }

    /// The rows of `mpmath.txt` for one function.
    fn cases(name: &str) -> Vec<Vec<f64>> {
        let lines = include_str!("mpmath.txt").lines().filter_map(|line| line.strip_prefix(name));
        let cases: Vec<_> = lines.map(|line| line.split_whitespace().map(|it| it.parse().unwrap()).collect()).collect();
        assert!(cases.len() >= 10);
        cases
    }

    #[test]
    fn faddeeva_has_both_parts_to_full_relative_precision() {
        for case in cases("faddeeva") {
            for part in 0..2 {
                let found = at(case[0], case[1], |x, y| faddeeva(x, y)[part]);
                assert!((found - case[2 + part]).abs() <= 2e-13 * case[2 + part].abs(), "{case:?}: {found:e}");
            }
        }
    }

    #[test]
    fn bessel_k_holds_for_any_order_and_argument() {
        for case in cases("bessel") {
            let found = at(case[0], case[1], log_bessel_k);
            assert!((found - case[2]).abs() < if case[1] < 1e-5 { 1e-9 } else { 1e-11 }, "{case:?}: {found}");
        }
    }

    #[test]
    fn landau_holds_far_into_both_tails() {
        for case in cases("landau") {
            let found = at(case[0], 0.0, |v, _| log_landau(v));
            assert!((found - case[1]).abs() < 1e-11, "{case:?}: {found}");
        }
    }

    #[test]
    fn power_times_exponential_has_the_integral_of_the_incomplete_gamma_function() {
        for case in cases("power") {
            let found = at(case[2], case[3], |from, to| {
                let power = PowerExponential::new(from.number(case[0]), from.number(case[1]), from, to);
                (power.area(from, to) / power.at(to)).log()
            });
            assert!((found - case[4]).abs() < 1e-11, "{case:?}: {found}");
        }
    }
}

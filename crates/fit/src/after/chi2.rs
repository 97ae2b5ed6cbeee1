//! The upper tail of the chi-square distribution.

const MOST_TERMS: u32 = 100_000;

/// The logarithm of the chance of more than `chi2`, which does not underflow.
pub(super) fn log_tail(chi2: f64, ndf: usize) -> f64 {
    let (a, x) = (0.5 * ndf as f64, 0.5 * chi2.max(0.0));
    let front = a * x.ln() - x - libm::lgamma(a);
    if x < a + 1.0 {
        let terms = (0..MOST_TERMS).scan(1.0 / x.max(f64::MIN_POSITIVE), |term, k| {
            *term *= x / (a + f64::from(k));
            Some(*term)
        });
        return (-front.exp() * terms.take_while(|term| *term * a > 1e-17).sum::<f64>()).ln_1p();
    }
    // Legendre's continued fraction, from a depth at which it has settled.
    let depth = (100.0 + 10.0 * a.sqrt()) as u32;
    let rest = (1..=depth).rev().map(f64::from).fold(0.0, |rest, k| k * (a - k) / (x + 2.0 * k + 1.0 - a + rest));
    front - (x + 1.0 - a + rest).ln()
}

/// The number of standard deviations, to either side, that is as unlikely as `chi2`.
pub(super) fn sigmas(chi2: f64, ndf: usize) -> f64 {
    let (wanted, mut ends) = (log_tail(chi2, ndf), [0.0, chi2.max(0.0).sqrt()]);
    for _ in 0..if ndf == 1 { 0 } else { 60 } {
        let middle = 0.5 * (ends[0] + ends[1]);
        ends[usize::from(log_tail(middle * middle, 1) <= wanted)] = middle;
    }
    ends[1]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tails_match_closed_forms() {
        for chi2 in [0.0, 0.01, 1.0, 2.9, 3.1, 6.5, 25.0, 1000.0_f64] {
            let exact =
                [(1, libm::erfc((0.5 * chi2).sqrt()).ln()), (2, -0.5 * chi2), (4, (0.5 * chi2).ln_1p() - 0.5 * chi2)];
            for (ndf, exact) in exact {
                assert!((log_tail(chi2, ndf) - exact).abs() < 1e-11, "{chi2} for {ndf}: {}", log_tail(chi2, ndf));
            }
        }
    }

    #[test]
    fn median_of_many_degrees_is_two_thirds_below_the_mean() {
        for ndf in [1000, 1_000_000] {
            assert!((log_tail(ndf as f64 - 2.0 / 3.0, ndf).exp() - 0.5).abs() < 1e-5);
            assert!((log_tail(ndf as f64 + 2.1, ndf) / log_tail(ndf as f64 + 1.9, ndf) - 1.0).abs() < 0.01);
        }
    }

    #[test]
    fn two_parameters_need_a_chi_square_of_11_83_for_three_sigma() {
        assert!((sigmas(11.829, 2) - 3.0).abs() < 1e-3 && sigmas(25.0, 1) == 5.0);
    }
}

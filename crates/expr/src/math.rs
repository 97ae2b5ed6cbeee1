//! Functions that the standard library lacks, or has only in a form that does not vectorise.
//!
//! `exp` and `log` have no branches or tables, and are within 1 ulp of the standard library's. `FMA` says
//! whether the target has a fused multiply-add; without one, `mul_add` is a slow library call.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI, LN_2, LOG2_E};

/// Adding this rounds a small number to a whole one, which then fills the low bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// The leading 32 bits of ln 2, so that its product with any exponent is exact.
const LN_2_HIGH: f64 = f64::from_bits(LN_2.to_bits() & !0x1f_ffff);

/// The rest of ln 2. The literal is the part that `LN_2` rounds away.
const LN_2_LOW: f64 = (LN_2 - LN_2_HIGH) + 2.319_046_813_846_299_6e-17;

/// 1/2!, 1/3!, ...: the series of `(exp(r) - 1 - r) / r^2`, enough for `|r| <= ln(2) / 2`.
const EXP_SERIES: [f64; 12] = {
    let mut terms = [0.0; 12];
    let (mut i, mut factorial) = (0, 1.0);
    while i < terms.len() {
        factorial *= (i + 2) as f64;
        terms[i] = 1.0 / factorial;
        i += 1;
    }
    terms
};

/// 2/3, 2/5, ...: the series of `(2 atanh(s) - 2 s) / s^3` in `s^2`, enough for `|s| < 0.172`.
const LOG_SERIES: [f64; 10] = {
    let mut terms = [0.0; 10];
    let mut i = 0;
    while i < terms.len() {
        terms[i] = 2.0 / (2 * i + 3) as f64;
        i += 1;
    }
    terms
};

#[inline(always)]
fn mul_add<const FMA: bool>(a: f64, b: f64, c: f64) -> f64 {
    if FMA { a.mul_add(b, c) } else { a * b + c }
}

/// A polynomial with an even number of terms. Odd and even powers are summed apart, which
/// halves the chain of operations that wait for each other.
#[inline(always)]
fn polynomial<const FMA: bool, const N: usize>(terms: &[f64; N], x: f64) -> f64 {
    let square = x * x;
    let (mut even, mut odd) = (terms[N - 2], terms[N - 1]);
    for pair in (0..N / 2 - 1).rev() {
        even = mul_add::<FMA>(even, square, terms[2 * pair]);
        odd = mul_add::<FMA>(odd, square, terms[2 * pair + 1]);
    }
    mul_add::<FMA>(odd, x, even)
}

/// Two to the power of a whole number from -1022 to 1023.
#[inline(always)]
fn power_of_two(exponent: f64) -> f64 {
    f64::from_bits((exponent + (ROUNDER + 1023.0)).to_bits() << 52)
}

#[inline(always)]
pub(crate) fn exp<const FMA: bool>(x: f64) -> f64 {
    // A product that underflows is slow on many processors, so far tails take another route.
    let vanishes = x < -746.0;
    let x = if vanishes { 0.0 } else { x };
    let x = if x > 710.0 { 710.0 } else { x };
    let k = mul_add::<FMA>(x, LOG2_E, ROUNDER) - ROUNDER;
    let r = mul_add::<FMA>(k, -LN_2_LOW, mul_add::<FMA>(k, -LN_2_HIGH, x));
    let near_one = 1.0 + mul_add::<FMA>(r * r, polynomial::<FMA, _>(&EXP_SERIES, r), r);
    // 2^k comes in two halves, so that the last product overflows or goes subnormal by itself.
    let half = mul_add::<FMA>(k, 0.5, ROUNDER) - ROUNDER;
    let y = near_one * power_of_two(half) * power_of_two(k - half);
    if vanishes { 0.0 } else { y }
}

#[inline(always)]
pub(crate) fn log<const FMA: bool>(x: f64) -> f64 {
    const LOWEST: u64 = FRAC_1_SQRT_2.to_bits();
    const FRACTION: u64 = (1 << 52) - 1;
    const LIFT: u32 = 54;

    // Split x into 2^k * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
    let subnormal = x < f64::MIN_POSITIVE;
    let normal = if subnormal { x * (1u64 << LIFT) as f64 } else { x };
    let bias = ROUNDER + 1023.0 + if subnormal { f64::from(LIFT) } else { 0.0 };
    let bits = normal.to_bits().wrapping_add(1f64.to_bits() - LOWEST);
    let k = f64::from_bits(ROUNDER.to_bits() | (bits >> 52)) - bias;
    let f = f64::from_bits((bits & FRACTION) + LOWEST) - 1.0;

    // log(1 + f) = 2 atanh(s) = f - f^2/2 + s (f^2/2 + tail), which keeps the exact f apart.
    let s = f / (2.0 + f);
    let half_square = 0.5 * f * f;
    let sum = mul_add::<FMA>(s * s, polynomial::<FMA, _>(&LOG_SERIES, s * s), half_square);
    let correction = mul_add::<FMA>(s, sum, k * LN_2_LOW) - half_square;
    let y = mul_add::<FMA>(k, LN_2_HIGH, f + correction);

    let y = if x < f64::INFINITY { y } else { x };
    let y = if x == 0.0 { f64::NEG_INFINITY } else { y };
    if x < 0.0 { f64::NAN } else { y }
}

/// Within 2 ulp.
#[inline(always)]
pub(crate) fn log1p<const FMA: bool>(x: f64) -> f64 {
    let sum = 1.0 + x;
    // The slope of the logarithm times what the sum rounded away.
    let correction = (x - (sum - 1.0)) / sum;
    let y = log::<FMA>(sum) + if sum > 0.0 && sum < f64::INFINITY { correction } else { 0.0 };
    if x == 0.0 { x } else { y }
}

pub(crate) fn erfcx(x: f64) -> f64 {
    if x >= 8.0 {
        // Laplace's continued fraction.
        let fraction = (1..=16).rev().fold(x, |rest, k| x + 0.5 * f64::from(k) / rest);
        return 0.5 * FRAC_2_SQRT_PI / fraction;
    }
    if x < -27.0 {
        return f64::INFINITY;
    }
    // The square of the leading bits is exact, so the exponential does not magnify a rounding error.
    let leading = f64::from_bits(x.to_bits() & !0x7ff_ffff);
    (leading * leading).exp() * ((x - leading) * (x + leading)).exp() * libm::erfc(x)
}

#[cfg(test)]
mod tests {
    use super::*;

    const EDGES: [f64; 16] = [
        f64::NAN,
        f64::INFINITY,
        f64::MAX,
        f64::MIN_POSITIVE,
        5e-324,
        1e-310,
        0.0,
        1.0,
        708.4,
        709.782_712_893_384,
        709.782_712_893_384_1,
        710.0,
        745.133_219_101_941_1,
        745.133_219_101_941_2,
        746.0,
        1e18,
    ];

    /// Evenly spread points of `low..high` with irregular low bits.
    fn spread(low: f64, high: f64) -> impl Iterator<Item = f64> {
        (0..200_000).map(move |i| low + (high - low) * (f64::from(i) * FRAC_1_SQRT_2).fract())
    }

    fn assert_within_one_ulp(ours: [fn(f64) -> f64; 2], std: fn(f64) -> f64, x: f64) {
        for (got, want) in ours.map(|f| (f(x), std(x))) {
            let agrees = match want {
                _ if want.is_nan() => got.is_nan(),
                _ if want.is_infinite() || want == 0.0 => got.to_bits() == want.to_bits(),
                _ => got.to_bits().abs_diff(want.to_bits()) <= 1,
            };
            assert!(agrees, "at {x:e}: {got:e}, but std gives {want:e}");
        }
    }

    #[test]
    fn exp_is_within_one_ulp_of_std_with_and_without_fma() {
        let edges = EDGES.into_iter().flat_map(|x| [x, -x]);
        for x in edges.chain(spread(-750.0, 715.0)).chain(spread(-2.0, 2.0)) {
            assert_within_one_ulp([exp::<true>, exp::<false>], f64::exp, x);
        }
    }

    #[test]
    fn log_is_within_one_ulp_of_std_with_and_without_fma() {
        let edges = EDGES.into_iter().flat_map(|x| [x, -x]);
        let everywhere = spread(-745.0, 709.0).map(f64::exp);
        for x in edges.chain(everywhere).chain(spread(0.3, 3.0)).chain(spread(0.999, 1.001)) {
            assert_within_one_ulp([log::<true>, log::<false>], f64::ln, x);
        }
    }

    #[test]
    fn log1p_is_within_two_ulp_of_std() {
        let edges = EDGES.into_iter().flat_map(|x| [x, -x]);
        let tiny = spread(-60.0, 60.0).flat_map(|x| [x.exp(), -x.exp()]);
        for x in edges.chain(tiny).chain(spread(-1.0, 3.0)) {
            for (got, want) in [log1p::<true>(x), log1p::<false>(x)].map(|got| (got, x.ln_1p())) {
                let agrees = (got.is_nan() && want.is_nan()) || got.to_bits().abs_diff(want.to_bits()) <= 2;
                assert!(agrees, "at {x:e}: {got:e}, but std gives {want:e}");
            }
        }
    }

    #[test]
    fn erfcx_matches_mpmath() {
        let cases = [
            (-20.3, 1.859700651326472e+179),
            (-1.0, 5.008980080762283),
            (0.0, 1.0),
            (0.3, 0.7345993345676551),
            (2.5, 0.2108063640611436),
            (7.99, 0.07007143671795267),
            (8.0, 0.06998516620088092),
            (30.0, 0.01879588886141675),
            (100000000.0, 5.641895835477562e-09),
        ];
        for (x, want) in cases {
            assert!((erfcx(x) / want - 1.0).abs() < 1e-15, "at {x}: {:e}, not {want:e}", erfcx(x));
        }
        assert_eq!([erfcx(f64::INFINITY), erfcx(f64::NEG_INFINITY)], [0.0, f64::INFINITY]);
        assert!(erfcx(f64::NAN).is_nan());
    }
}

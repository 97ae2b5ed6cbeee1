//! Chooses round numbers along a scale, and writes them.
//!
//! A tick is kept as an integer times a power of ten, so its label never shows a rounding error.

use crate::scale::Scale;

/// Labels with more significant digits than this have their common part taken out.
const MOST_DIGITS: i32 = 7;

/// A number on an axis: `digits`, raised to `exponent` if there is one.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Label {
    pub digits: String,
    pub exponent: Option<i32>,
}

impl Label {
    /// The label as plain text, with the exponent in superscript characters.
    pub fn text(&self) -> String {
        self.digits.clone() + &self.exponent.map(superscript).unwrap_or_default()
    }
}

/// The marks on one axis.
#[derive(Clone, Debug, Default)]
pub struct Ticks {
    /// Ascending.
    pub major: Vec<(f64, Label)>,
    pub minor: Vec<f64>,
    /// What turns a label into its value, such as `×10⁶` or `+1000000`; usually empty.
    pub correction: String,
}

impl Ticks {
    /// Ticks at most about `most` intervals apart, and fewer if their labels would touch.
    ///
    /// `size` gives the fraction of the axis that a label needs.
    pub fn new(scale: Scale, most: u32, size: impl Fn(&str) -> f64) -> Self {
        let with = |intervals| if scale.log { Self::log(scale, intervals) } else { Self::linear(scale, intervals) };
        let fits = |ticks: &Self| {
            ticks.major.array_windows().all(|[(low, left), (high, right)]| {
                scale.fraction(*high) - scale.fraction(*low) >= (size(&left.text()) + size(&right.text())) / 2.0
            })
        };
        (3..=most).rev().map(with).find(fits).unwrap_or_else(|| with(2))
    }

    fn linear(scale: Scale, intervals: u32) -> Self {
        let least = (scale.high - scale.low) / f64::from(intervals) * (1.0 - 1e-9);
        let power = least.log10().floor() as i32;
        let (step, power) = [(1, power), (2, power), (5, power)]
            .into_iter()
            .find(|&(step, power)| value(step, power) >= least)
            .unwrap_or((1, power + 1));
        let multiples = |step: i64, power| {
            let [first, last] = [scale.low, scale.high].map(|end| (end / value(step, power)).round() as i64);
            (first..=last).map(move |index| index * step).filter(move |&n| scale.contains(value(n, power)))
        };
        let minor = multiples(if step == 2 { 5 } else { 2 * step }, power - 1).filter(|n| n % (10 * step) != 0);
        let major: Vec<_> = multiples(step, power).collect();

        let offset = common_part(&major);
        let largest = major.iter().map(|n| n - offset).max_by_key(|n| n.abs()).unwrap_or(0);
        let factor = factor(largest, power);
        let mut correction = Vec::new();
        if factor != 0 {
            correction.push(format!("×10{}", superscript(factor)));
        }
        if offset != 0 {
            correction.push(format!("{}{}", if offset > 0 { "+" } else { "" }, alone(offset, power).text()));
        }
        let label = |n| Label { digits: decimal(n - offset, power - factor), exponent: None };
        Self {
            major: major.iter().map(|&n| (value(n, power), label(n))).collect(),
            minor: minor.map(|n| value(n, power - 1)).collect(),
            correction: correction.join(" "),
        }
    }

    fn log(scale: Scale, intervals: u32) -> Self {
        let decades = scale.high.log10() - scale.low.log10();
        if decades < 1.0 {
            return Self::linear(scale, intervals);
        }
        let stride = [1, 2, 3, 5, 10, 20, 50, 100, 200]
            .into_iter()
            .find(|&stride| decades <= f64::from(stride) * f64::from(intervals))
            .unwrap_or(300);
        let with_halves = decades < 2.0 && 3.0 * decades <= f64::from(intervals);
        let mut ticks = Self::default();
        for power in scale.low.log10().floor() as i32..=scale.high.log10().ceil() as i32 {
            for n in (1..10).filter(|&n| scale.contains(value(n, power))) {
                if with_halves && [1, 2, 5].contains(&n) {
                    ticks.major.push((value(n, power), alone(n, power)));
                } else if n == 1 && power % stride == 0 {
                    let label = if (0..2).contains(&power) { alone(1, power) } else { scientific(1, power) };
                    ticks.major.push((value(n, power), label));
                } else if stride == 1 || (n == 1 && stride <= 10) {
                    ticks.minor.push(value(n, power));
                }
            }
        }
        ticks
    }
}

/// The `f64` nearest to `n` × 10^`power`.
fn value(n: i64, power: i32) -> f64 {
    format!("{n}e{power}").parse().expect("two integers around an `e` are a number")
}

fn digits(n: i64) -> i32 {
    n.unsigned_abs().checked_ilog10().map_or(1, |log| log as i32 + 1)
}

/// A round number near all of `ticks` if their labels would be too long, and otherwise zero.
fn common_part(ticks: &[i64]) -> i64 {
    let (Some(&first), Some(&last)) = (ticks.first(), ticks.last()) else { return 0 };
    if digits(first).max(digits(last)) <= MOST_DIGITS {
        return 0;
    }
    let unit = 10_i64.pow(digits(last - first) as u32);
    (first.midpoint(last) + unit / 2).div_euclid(unit) * unit
}

/// The power of 1000 to take out of labels up to `n` × 10^`power`, as a power of ten.
fn factor(n: i64, power: i32) -> i32 {
    let magnitude = digits(n) - 1 + power;
    if (-3..5).contains(&magnitude) { 0 } else { magnitude.div_euclid(3) * 3 }
}

/// Writes `n` × 10^`power` in full. All but zero have as many decimals as `power` implies.
fn decimal(n: i64, power: i32) -> String {
    let (sign, places) = (if n < 0 { "−" } else { "" }, power.unsigned_abs() as usize);
    if n == 0 {
        "0".into()
    } else if power >= 0 {
        format!("{sign}{}{}", n.abs(), "0".repeat(places))
    } else {
        let padded = format!("{:0width$}", n.abs(), width = places + 1);
        let (whole, fraction) = padded.split_at(padded.len() - places);
        format!("{sign}{whole}.{fraction}")
    }
}

/// Writes a number that shares no factor with others.
fn alone(n: i64, power: i32) -> Label {
    if n != 0 && n % 10 == 0 {
        alone(n / 10, power + 1)
    } else if factor(n, power) == 0 {
        Label { digits: decimal(n, power), exponent: None }
    } else {
        scientific(n, power)
    }
}

fn scientific(n: i64, power: i32) -> Label {
    let mantissa = if n == 1 { String::new() } else { decimal(n, 1 - digits(n)) + "×" };
    Label { digits: mantissa + "10", exponent: Some(power + digits(n) - 1) }
}

fn superscript(exponent: i32) -> String {
    const DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
    exponent.to_string().chars().map(|c| c.to_digit(10).map_or('⁻', |digit| DIGITS[digit as usize])).collect()
}

//! Maps values to fractions of an axis.

/// Ends are kept within this magnitude, and this far from each other, so that no arithmetic overflows.
const LARGEST: f64 = 1e300;
const SMALLEST: f64 = 1e-300;
/// A range that is narrower, relative to its ends, has too few `f64` values in it for ticks.
const NARROWEST: f64 = 1e-12;
/// How many axis lengths away a value can be placed.
const FAR: f64 = 1e9;

/// A finite range of positive width, whose ends are positive if it is logarithmic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Scale {
    pub low: f64,
    pub high: f64,
    pub log: bool,
}

impl Scale {
    /// The scale over `low <= high`, which is widened if it has no width.
    pub fn new(low: f64, high: f64, log: bool) -> Self {
        let [low, high] = [low, high].map(|end| end.clamp(if log { SMALLEST } else { -LARGEST }, LARGEST));
        let size = low.abs().max(high.abs());
        let [low, high] = if high - low > (NARROWEST * size).max(SMALLEST) {
            [low, high]
        } else if log {
            [low / 10.0, high * 10.0]
        } else {
            let margin = if size < 10.0 * SMALLEST { 1.0 } else { 0.1 * size };
            [low - margin, high + margin]
        };
        Self { low, high, log }
    }

    /// Where `value` lies, from 0 at the low end to 1 at the high end. It is finite unless `value` is NaN.
    pub fn fraction(&self, value: f64) -> f64 {
        let fraction = if !self.log {
            (value - self.low) / (self.high - self.low)
        } else if value <= 0.0 {
            -FAR
        } else {
            (value.ln() - self.low.ln()) / (self.high.ln() - self.low.ln())
        };
        fraction.clamp(-FAR, FAR)
    }

    /// Whether `value` is in the range, or outside it by no more than rounding.
    pub fn contains(&self, value: f64) -> bool {
        (-1e-9..=1.0 + 1e-9).contains(&self.fraction(value))
    }

    /// Raises the high end so that the range is `factor` times as long on the page.
    pub fn stretched(self, factor: f64) -> Self {
        let high = if self.log {
            (self.low.ln() + factor * (self.high.ln() - self.low.ln())).exp()
        } else {
            self.low + factor * (self.high - self.low)
        };
        Self::new(self.low, high, self.log)
    }
}

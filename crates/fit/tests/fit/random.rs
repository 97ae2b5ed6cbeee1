//! Events that do not come from the generator under test.

use std::f64::consts::TAU;

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    /// Strictly between `low` and `high`.
    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        low + (high - low) * (((z ^ z >> 31) >> 12) as f64 + 0.5) / (1_u64 << 52) as f64
    }

    pub fn normal(&mut self, mu: f64, sigma: f64) -> f64 {
        mu + sigma * (-2.0 * self.uniform(0.0, 1.0).ln()).sqrt() * self.uniform(0.0, TAU).cos()
    }

    /// From `exp(lam * x)` between 0 and 10.
    pub fn exponential(&mut self, lam: f64) -> f64 {
        (self.uniform(0.0, 1.0) * (10.0 * lam).exp_m1()).ln_1p() / lam
    }
}

pub fn draw(seed: u64, events: usize, mut one: impl FnMut(&mut Random) -> f64) -> Vec<f64> {
    let mut random = Random(seed);
    (0..events).map(|_| one(&mut random)).collect()
}

pub fn flat(seed: u64, events: usize, low: f64, high: f64) -> Vec<f64> {
    draw(seed, events, |random| random.uniform(low, high))
}

/// Between 0 and 10: 40% in a Gaussian at 5 of width 0.5, on an exponential of slope -0.2.
pub fn peak(seed: u64, events: usize) -> Vec<f64> {
    draw(seed, events, |it| if it.uniform(0.0, 1.0) < 0.4 { it.normal(5.0, 0.5) } else { it.exponential(-0.2) })
}

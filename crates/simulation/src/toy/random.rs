//! Random numbers that depend on a seed and an event number alone.

use std::f64::consts::TAU;

use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::RngCore;

/// Each step draws from its own sequence, so that a setting of a later step leaves the earlier ones unchanged.
#[derive(Clone, Copy)]
pub enum Stream {
    Collisions = 0,
    Transport = 1,
    Response = 2,
    Noise = 3,
    Signal = 4,
    Spectrometer = 5,
    Ut = 6,
    SciFi = 7,
    Muon = 8,
}

pub struct Random(Pcg64Mcg);

/// The finaliser of SplitMix64: a bijection that sends neighbouring numbers far apart.
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let x = (x ^ (x >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let x = (x ^ (x >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    x ^ (x >> 31)
}

impl Random {
    pub fn new(seed: u64, event: u64, stream: Stream) -> Self {
        let high = mix(mix(mix(seed) ^ stream as u64) ^ event);
        Self(Pcg64Mcg::new(u128::from(high) << 64 | u128::from(mix(high ^ seed))))
    }

    /// Strictly between 0 and 1.
    pub fn uniform(&mut self) -> f64 {
        ((self.0.next_u64() >> 12) as f64 + 0.5) / (1u64 << 52) as f64
    }

    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    pub fn below(&mut self, limit: u32) -> u32 {
        (self.uniform() * f64::from(limit)) as u32
    }

    pub fn chance(&mut self, probability: f64) -> bool {
        self.uniform() < probability
    }

    pub fn exponential(&mut self, mean: f64) -> f64 {
        -mean * libm::log(self.uniform())
    }

    /// With a density that goes as x exp(-2 x / mean).
    pub fn gamma_2(&mut self, mean: f64) -> f64 {
        -0.5 * mean * libm::log(self.uniform() * self.uniform())
    }

    /// Two independent normal numbers, by Marsaglia's polar method.
    pub fn normal_pair(&mut self, sigma: f64) -> [f64; 2] {
        loop {
            let (x, y) = (self.between(-1.0, 1.0), self.between(-1.0, 1.0));
            let r2 = x * x + y * y;
            if r2 < 1.0 {
                let scale = sigma * (-2.0 * libm::log(r2) / r2).sqrt();
                return [scale * x, scale * y];
            }
        }
    }

    /// A quick stand-in for a normal number: the sum of four uniform ones, which ends at 3.5 `sigma`.
    pub fn bell(&mut self, sigma: f64) -> f64 {
        let bits = self.0.next_u64();
        let sum: u32 = [0, 16, 32, 48].into_iter().map(|shift| u32::from((bits >> shift) as u16)).sum();
        (f64::from(sum) - 2.0 * 65_535.0) * (sigma * (3f64.sqrt() / 65_536.0))
    }

    /// A unit vector in the plane.
    pub fn azimuth(&mut self) -> [f64; 2] {
        let (sin, cos) = libm::sincos(TAU * self.uniform());
        [cos, sin]
    }

    /// Knuth's product of uniform numbers, in parts that cannot underflow: exact for any mean.
    pub fn poisson(&mut self, mut mean: f64) -> u32 {
        const LARGEST_PART: f64 = 500.0;
        let mut count = 0;
        while mean > 0.0 {
            let (limit, mut product) = (libm::exp(-mean.min(LARGEST_PART)), self.uniform());
            while product > limit {
                count += 1;
                product *= self.uniform();
            }
            mean -= LARGEST_PART;
        }
        count
    }
}

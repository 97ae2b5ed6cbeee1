//! Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011).
//!
//! Each number is a function of its counter and the seed, so events can be drawn in any order.

pub(crate) fn block(mut counter: [u32; 4], seed: u64) -> [u32; 4] {
    let mut key = [seed as u32, (seed >> 32) as u32];
    for _ in 0..10 {
        let (a, b) = (0xD251_1F53 * u64::from(counter[0]), 0xCD9E_8D57 * u64::from(counter[2]));
        counter = [(b >> 32) as u32 ^ counter[1] ^ key[0], b as u32, (a >> 32) as u32 ^ counter[3] ^ key[1], a as u32];
        key = [key[0].wrapping_add(0x9E37_79B9), key[1].wrapping_add(0xBB67_AE85)];
    }
    counter
}

/// Two numbers from [0, 1), of 53 random bits each.
pub(crate) fn uniforms(counter: [u32; 4], seed: u64) -> [f64; 2] {
    let [a, b, c, d] = block(counter, seed);
    [(a, b), (c, d)].map(|(high, low)| ((u64::from(high) << 32 | u64::from(low)) >> 11) as f64 / (1u64 << 53) as f64)
}

/// A number from a unit Gaussian, by Box and Muller's method.
pub(crate) fn gaussian(counter: [u32; 4], seed: u64) -> f64 {
    let [radius, angle] = uniforms(counter, seed);
    (-2.0 * (1.0 - radius).ln()).sqrt() * (std::f64::consts::TAU * angle).cos()
}

/// The Poisson count that a `uniform` number stands for. Counts are tried outwards from the mode.
pub(crate) fn poisson(mean: f64, uniform: f64) -> usize {
    let mode = mean.floor();
    let peak = (if mode > 0.0 { mode * mean.ln() } else { 0.0 } - mean - libm::lgamma(mode + 1.0)).exp();
    let (mut below, mut above) = (peak, peak);
    let mut weights = vec![(mode, peak)];
    for step in (1..).map(f64::from).take_while(|step| *step < 40.0 + 10.0 * mean.sqrt()) {
        (below, above) = (below * (mode - step + 1.0).max(0.0) / mean, above * mean / (mode + step));
        weights.extend([(mode + step, above), (mode - step, below)].into_iter().filter(|(_, weight)| *weight > 0.0));
    }
    // The sum makes up for the digits that the peak loses at a large mean.
    let mut left = uniform * weights.iter().map(|(_, weight)| weight).sum::<f64>();
    let found = weights.into_iter().find(|(_, weight)| {
        left -= weight;
        left < 0.0
    });
    found.map_or(mode, |(count, _)| count) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_match_the_authors_known_answers() {
        assert_eq!(block([0; 4], 0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
        assert_eq!(block([u32::MAX; 4], u64::MAX), [0x408f_276d, 0x41c8_3b0e, 0xa20b_c7c6, 0x6d54_51fd]);
        let digits_of_pi = block([0x243f_6a88, 0x85a3_08d3, 0x1319_8a2e, 0x0370_7344], 0x299f_31d0_a409_3822);
        assert_eq!(digits_of_pi, [0xd16c_fe09, 0x94fd_cceb, 0x5001_e420, 0x2412_6ea1]);
    }

    #[test]
    fn poisson_counts_have_their_mean_as_mean_and_variance() {
        const STEPS: u32 = 4000;
        for mean in [0.3, 4.0, 1234.5] {
            let counts = (0..STEPS).map(|step| poisson(mean, (f64::from(step) + 0.5) / f64::from(STEPS)) as f64 - mean);
            let [first, second] =
                [1, 2].map(|power| counts.clone().map(|count| count.powi(power)).sum::<f64>() / f64::from(STEPS));
            assert!(
                first.abs() < 0.01 * mean.sqrt() && (second / mean - 1.0).abs() < 0.01,
                "{mean}: {first}, {second}"
            );
        }
    }
}

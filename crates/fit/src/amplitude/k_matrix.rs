//! The pi pi S-wave as a K-matrix with a production vector.
//!
//! The scattering constants are V. V. Anisovich and A. V. Sarantsev's (Eur. Phys. J. A 16 (2003) 229), in the form that
//! BaBar used (Phys. Rev. D 78 (2008) 034023).

use hadrix_expr::Expr;

use super::Complex;

/// The number of the poles, and of the channels: pi pi, K K, 4 pi, eta eta and eta eta'.
pub(crate) const RANK: usize = 5;

const POLES: [f64; RANK] = [0.651, 1.2036, 1.55817, 1.21, 1.82206];
/// For each pole, to each channel.
const COUPLINGS: [[f64; RANK]; RANK] = [
    [0.22889, -0.55377, 0.0, -0.39899, -0.34639],
    [0.94128, 0.55095, 0.0, 0.39065, 0.31503],
    [0.36856, 0.23888, 0.55639, 0.1834, 0.18681],
    [0.3365, 0.40907, 0.85679, 0.19906, -0.00984],
    [0.18171, -0.17558, -0.79658, -0.00355, 0.22358],
];
const SCATTERING: [f64; RANK] = [0.23399, 0.15044, -0.20545, 0.32825, 0.35412];
const S_SCATTERING: f64 = -3.92637;
const S_ADLER: f64 = -0.15;

const PION: f64 = 0.139_570;
const KAON: f64 = 0.493_677;
const ETA: f64 = 0.547_862;
const ETA_PRIME: f64 = 0.957_78;
const THRESHOLDS: [f64; RANK] = [2.0 * PION, 2.0 * KAON, 4.0 * PION, 2.0 * ETA, ETA + ETA_PRIME];
/// The phase space of four pions below `s = 1`, as a polynomial in `s`.
const FOUR_PIONS: [f64; 7] = [0.00051, -0.01933, 0.13851, -0.2084, -0.29744, 0.13655, 1.07885];

/// Roughly where the amplitude's own poles are, as squared masses: the real and the imaginary part.
pub(super) const PEAKS: [[f64; 2]; 3] = [[0.95, 0.15], [1.74, 0.4], [2.21, 0.17]];

/// The squared masses at which a channel's phase space changes its formula.
pub(super) fn cusps() -> [f64; RANK] {
    std::array::from_fn(|channel| if channel == 2 { 1.0 } else { THRESHOLDS[channel].powi(2) })
}

/// One over the distance to a pole. The poles cancel in the amplitude, so a point on one may be moved.
fn pole(s: Expr<'_>, index: usize) -> Expr<'_> {
    let distance = POLES[index].powi(2) - s;
    1.0 / distance.abs().less_than(1e-8).select(1e-8, distance)
}

/// The first row of the inverse of `1 - i K rho`.
fn propagator(s: Expr<'_>) -> [Complex<'_>; RANK] {
    let adler = (1.0 - S_ADLER) * (s - 0.5 * PION * PION) / (s - S_ADLER);
    let slow = (1.0 - S_SCATTERING) / (s - S_SCATTERING);
    let k = |i: usize, j: usize| {
        let background = if i.min(j) == 0 { SCATTERING[i.max(j)] * slow } else { s.number(0.0) };
        adler * (0..RANK).fold(background, |sum, it| sum + COUPLINGS[it][i] * COUPLINGS[it][j] * pole(s, it))
    };
    let phase_space = |channel: usize| {
        let square = 1.0 - THRESHOLDS[channel].powi(2) / s;
        match channel {
            2 => Complex::real(s.less_than(1.0).select(s.polynomial(FOUR_PIONS), square.abs().sqrt())),
            _ => Complex::root(square),
        }
    };
    // The row solves the transposed system, whose right side is the last column here.
    let unit = |is_one: bool| Complex::real(s.number(f64::from(is_one)));
    let mut rows: [[Complex<'_>; RANK + 1]; RANK] = std::array::from_fn(|i| {
        std::array::from_fn(
            |j| if j == RANK { unit(i == 0) } else { unit(i == j) - phase_space(i).times_i() * k(i, j) },
        )
    });
    for step in 0..RANK {
        let inverse = rows[step][step].inverse();
        let pivot = rows[step].map(|entry| entry * inverse);
        for (index, row) in rows.iter_mut().enumerate() {
            *row = if index == step { pivot } else { std::array::from_fn(|j| row[j] - row[step] * pivot[j]) };
        }
    }
    rows.map(|row| row[RANK])
}

/// The amplitude for a production vector of one term: that of a pole, or after those the slow part of a channel.
pub(super) fn term<'a>(s: Expr<'a>, index: usize, s_production: Expr<'a>) -> Complex<'a> {
    let row = propagator(s);
    match index.checked_sub(RANK) {
        Some(channel) => row[channel] * ((1.0 - s_production) / (s - s_production)),
        None => Complex::sum(s.builder(), (0..RANK).map(|it| row[it] * (COUPLINGS[index][it] * pole(s, index)))),
    }
}

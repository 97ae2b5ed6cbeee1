//! The dipole's field, and the path of a particle through it.
//!
//! In the plane y = 0 the field is a sum of Gaussians in z, each with terms in x² and x⁴. Off that plane it is the
//! gradient of the potential whose Taylor series, up to y⁷, Laplace's equation dictates. So it has no curl, and no
//! divergence beyond that series' last term. The Gaussians were fitted to LHCb's parametrisation of its magnet and
//! to the paths of its simulated particles.

use std::array;

use super::particle::Vector;

/// There is no field outside these z, so tracks are straight in the VELO and behind the SciFi.
const START: f64 = 800.0;
const END: f64 = 9600.0;
/// Each Gaussian's peak in tesla, its z and width, and its relative change with x² and with x⁴.
const LOBES: [[f64; 5]; 5] = [
    [0.0773, 105.2, 1002.9, -1.0720e-7, 0.0],
    [0.9478, 4765.6, 1076.2, -0.2864e-7, -0.3216e-14],
    [0.3335, 5766.4, 1261.8, 0.0155e-7, -0.2982e-14],
    [0.0548, 7678.2, 1470.5, 0.6021e-7, -0.1376e-14],
    [0.1068, 7660.3, 1330.1, -0.9727e-7, -0.0339e-14],
];
/// The momentum that a unit charge gains from a tesla over a millimetre.
const KICK: f64 = 0.299_792_458;
const SLICE_SPACING: f64 = 20.0;
const LONGEST_STEP: f64 = 900.0;
/// Up to this length, one look at the field is enough for a step.
const SHORT_STEP: f64 = 300.0;
/// A particle with a larger slope is not followed. It is about to curl up or to leave sideways.
const STEEPEST: f64 = 1.5;

/// A particle that flies towards larger z.
#[derive(Clone, Copy, Debug)]
pub struct State {
    pub position: Vector,
    /// dx/dz and dy/dz.
    pub slopes: [f64; 2],
}

impl State {
    /// `None` for a direction that is too steep to follow, or backward.
    pub fn new(position: Vector, [dx, dy, dz]: Vector) -> Option<Self> {
        Self { position, slopes: [dx / dz, dy / dz] }.checked().filter(|_| dz > 0.0)
    }

    fn checked(self) -> Option<Self> {
        self.slopes.iter().all(|slope| slope.abs() < STEEPEST).then_some(self)
    }

    /// The length of the path for each unit of z.
    pub fn obliquity(&self) -> f64 {
        let [tx, ty] = self.slopes;
        (1.0 + tx * tx + ty * ty).sqrt()
    }

    pub fn direction(&self) -> Vector {
        let dz = 1.0 / self.obliquity();
        [self.slopes[0] * dz, self.slopes[1] * dz, dz]
    }

    /// Turned by two small projected angles, or `None` if it gets too steep.
    pub fn scattered(&self, [first, second]: [f64; 2]) -> Option<Self> {
        let [tx, ty] = self.slopes;
        let (across, along) = (1.0 + tx * tx, 1.0 + tx * tx + ty * ty);
        let factor = (along / across).sqrt();
        let slopes = [tx + factor * across * first, ty + factor * (tx * ty * first + along.sqrt() * second)];
        Self { slopes, ..*self }.checked()
    }

    /// The same straight line at another z.
    pub fn at(&self, z: f64) -> Self {
        let ([x, y, from], [tx, ty]) = (self.position, self.slopes);
        Self { position: [x + tx * (z - from), y + ty * (z - from), z], ..*self }
    }
}

/// The potential's factors of y, y³, y⁵ and y⁷, each as its factors of 1, x² and x⁴.
type Series = [[f64; 3]; 4];
/// The potential at one z, and its derivative along z.
type Slice = [Series; 2];

/// The series of a field that is `1 + a x² + b x⁴` times a function of z at y = 0, given that function's derivatives.
fn series([a, b]: [f64; 2], derivatives: &[f64]) -> Series {
    array::from_fn(|n| {
        // The factor of y^(2n + 1) is (-1)^n / (2n + 1)! times the n-th power of the Laplacian in x and z.
        let weight = [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0][n];
        let binomial = [1, n, n * n.saturating_sub(1) / 2];
        let term = |j: usize| if j > n { 0.0 } else { weight * binomial[j] as f64 * derivatives[2 * (n - j)] };
        [term(0) + 2.0 * a * term(1) + 24.0 * b * term(2), a * term(0) + 12.0 * b * term(1), b * term(0)]
    })
}

fn add(slice: &mut Slice, share: f64, other: &Slice) {
    let terms = slice.as_flattened_mut().as_flattened_mut().iter_mut().zip(other.as_flattened().as_flattened());
    terms.for_each(|(term, other)| *term += share * other);
}

pub struct Field {
    slices: Vec<Slice>,
}

impl Field {
    /// `polarity` is the sign of By.
    pub fn new(polarity: f64) -> Self {
        let slice = |index: usize| {
            let mut slice = Slice::default();
            for [peak, centre, width, a, b] in LOBES {
                // The derivatives of a Gaussian follow the recurrence of Hermite's polynomials.
                let u = (START + index as f64 * SLICE_SPACING - centre) / width;
                let (mut before, mut next) = (0.0, libm::exp(-0.5 * u * u));
                let derivatives: [f64; 8] = array::from_fn(|order| {
                    (before, next) = (next, -(u * next + order as f64 * before / width) / width);
                    before
                });
                add(&mut slice, polarity * peak, &[0, 1].map(|order| series([a, b], &derivatives[order..])));
            }
            slice
        };
        Self { slices: (0..((END - START) / SLICE_SPACING) as usize + 2).map(slice).collect() }
    }

    fn slice(&self, z: f64) -> Slice {
        let place = (z - START) * (1.0 / SLICE_SPACING);
        let index = place as u32;
        let (low, high, share) =
            (&self.slices[index as usize], &self.slices[index as usize + 1], place - f64::from(index));
        let mut slice = Slice::default();
        add(&mut slice, 1.0 - share, low);
        add(&mut slice, share, high);
        slice
    }

    /// The state of a particle with this charge over momentum at `z`, which lies ahead. `None` if it gets too steep.
    pub fn carry(&self, mut state: State, qop: f64, z: f64) -> Option<State> {
        let (from, to) = (state.position[2].max(START), z.min(END));
        if qop != 0.0 && from < to {
            let steps = ((to - from) * (1.0 / LONGEST_STEP)) as u32 + 1;
            let length = if steps == 1 { to - from } else { (to - from) / f64::from(steps) };
            state = state.at(from);
            for _ in 0..steps {
                state = self.step(state, KICK * qop, length).checked()?;
            }
        }
        Some(state.at(z))
    }

    /// The Runge-Kutta-Nyström method of fourth order, or the midpoint rule for a short step.
    fn step(&self, state: State, kappa: f64, h: f64) -> State {
        let State { position: [x, y, z], slopes } = state;
        // The state at `dz`, had the slopes changed at a constant rate, which can differ for positions and slopes.
        let after = |dz: f64, mean: [f64; 2], rate: [f64; 2]| State {
            position: [x + dz * (slopes[0] + 0.5 * dz * mean[0]), y + dz * (slopes[1] + 0.5 * dz * mean[1]), z + dz],
            slopes: [slopes[0] + dz * rate[0], slopes[1] + dz * rate[1]],
        };
        let middle = self.slice(z + 0.5 * h);
        if h < SHORT_STEP {
            let k = bend(&middle, state.at(z + 0.5 * h), kappa);
            return after(h, k, k);
        }
        let k1 = bend(&self.slice(z), state, kappa);
        let k2 = bend(&middle, after(0.5 * h, k1, k1), kappa);
        let k3 = bend(&middle, after(0.5 * h, k1, k2), kappa);
        let k4 = bend(&self.slice(z + h), after(h, k3, k3), kappa);
        let mean = array::from_fn(|i| (k1[i] + k2[i] + k3[i]) * (1.0 / 3.0));
        after(h, mean, array::from_fn(|i| (k1[i] + 2.0 * (k2[i] + k3[i]) + k4[i]) * (1.0 / 6.0)))
    }
}

/// The field at a point of this slice.
fn strength([potential, along_z]: &Slice, [x, y, _]: Vector) -> Vector {
    let (x2, y2) = (x * x, y * y);
    let sum = |[a, b, c, d]: [f64; 4]| a + y2 * (b + y2 * (c + y2 * d));
    let at_x = |[a, b, c]: [f64; 3]| a + x2 * (b + x2 * c);
    let along_x = |[_, b, c]: [f64; 3]| x * (2.0 * b + 4.0 * x2 * c);
    let ([p1, p3, p5, p7], [q1, q3, q5, q7]) = (*potential, *along_z);
    [
        y * sum([along_x(p1), along_x(p3), along_x(p5), along_x(p7)]),
        sum([at_x(p1), 3.0 * at_x(p3), 5.0 * at_x(p5), 7.0 * at_x(p7)]),
        y * sum([at_x(q1), at_x(q3), at_x(q5), at_x(q7)]),
    ]
}

/// How fast the Lorentz force changes the slopes.
fn bend(slice: &Slice, state: State, kappa: f64) -> [f64; 2] {
    let ([bx, by, bz], [tx, ty]) = (strength(slice, state.position), state.slopes);
    let factor = kappa * state.obliquity();
    [factor * (ty * (tx * bx + bz) - (1.0 + tx * tx) * by), factor * ((1.0 + ty * ty) * bx - tx * (ty * by + bz))]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn from_origin(slopes: [f64; 2]) -> State {
        State { position: [0.0; 3], slopes }
    }

    #[test]
    fn the_path_is_that_of_an_independent_integration_in_small_steps() {
        let State { position: [x, y, _], .. } = Field::new(-1.0).carry(from_origin([0.1, 0.15]), 2e-4, 8520.0).unwrap();
        assert!((x - 1754.863).hypot(y - 1303.922) < 0.2, "{x}, {y}");
    }

    #[test]
    fn reversing_the_magnet_is_like_reversing_the_charge() {
        let end = |polarity, qop| Field::new(polarity).carry(from_origin([0.1, -0.05]), qop, 9000.0).unwrap().position;
        assert_eq!(end(1.0, 1e-4), end(-1.0, -1e-4));
        assert!(end(-1.0, 1e-4)[0] > 1300.0 && end(1.0, 1e-4)[0] < 500.0);
    }

    #[test]
    fn the_field_has_no_divergence_and_no_curl() {
        let field = Field::new(1.0);
        let steepest_gradient = 5.7e-4;
        for z in (2000..9000).step_by(500).map(f64::from) {
            for [tx, ty] in [[0.0, 0.05], [0.1, 0.1], [0.25, 0.02], [0.1, 0.15]] {
                let gradient: [Vector; 3] = array::from_fn(|axis| {
                    let [low, high] = [-20.0, 20.0].map(|shift| {
                        let mut point = [tx * z, ty * z, z];
                        point[axis] += shift;
                        strength(&field.slice(point[2]), point)
                    });
                    array::from_fn(|i| (high[i] - low[i]) / 40.0)
                });
                let divergence = gradient[0][0] + gradient[1][1] + gradient[2][2];
                let curl = [(0, 1), (1, 2), (2, 0)].map(|(i, j)| gradient[i][j] - gradient[j][i]);
                for error in curl.into_iter().chain([divergence]) {
                    assert!(error.abs() < 0.01 * steepest_gradient, "{error} at slopes {tx}, {ty} and z = {z}");
                }
            }
        }
    }

    #[test]
    fn the_deflection_in_the_ut_follows_lhcbs_table() {
        let field = Field::new(-1.0);
        let deflection = |z| field.carry(from_origin([0.0; 2]), 1e-4, z).unwrap().position[0];
        for (z, ratio) in [(2327.5, 1.2124), (2372.5, 1.1443), (2597.5, 0.8712), (2642.5, 0.8209)] {
            assert!((deflection(2484.6) / deflection(z) / ratio - 1.0).abs() < 0.04);
        }
        // LHCb's simulated tracks give 0.85 of their q/p by this formula.
        assert!((4.0212e-5 * deflection(2484.6) / 1e-4 - 0.85).abs() < 0.03);
    }

    #[test]
    fn a_slow_particle_curls_up() {
        assert!(Field::new(1.0).carry(from_origin([0.0; 2]), 1.0 / 500.0, 8000.0).is_none());
    }
}

//! The boundary of a Dalitz plot.
//!
//! A pair of daughters has the index of the one that it leaves out, so 2 is the pair 12.

use num_complex::Complex64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Kinematics {
    pub parent: f64,
    pub daughters: [f64; 3],
}

impl Kinematics {
    /// That of the three squared masses.
    pub fn sum(&self) -> f64 {
        self.parent.powi(2) + self.daughters.iter().map(|mass| mass * mass).sum::<f64>()
    }

    /// The least and the greatest squared mass of a pair.
    pub fn limits(&self, pair: usize) -> [f64; 2] {
        let own = self.daughters[(pair + 1) % 3] + self.daughters[(pair + 2) % 3];
        [own.powi(2), (self.parent - self.daughters[pair]).powi(2)]
    }

    /// Where the pair `known` has the squared mass `s`: the middle of the range of the pair `other`, and half its width.
    /// It holds for complex `s` too.
    pub fn range(&self, known: usize, s: Complex64, other: usize) -> [Complex64; 2] {
        let [a, b, c] = [3 - known - other, other, known].map(|index| self.daughters[index]);
        let kallen = |x: f64, y: f64| (s - (x + y).powi(2)) * (s - (x - y).powi(2));
        let middle = 0.5 * (self.sum() - s + (self.parent.powi(2) - c * c) * (a * a - b * b) / s);
        [middle, (kallen(self.parent, c) * kallen(a, b)).sqrt() / (2.0 * s)]
    }

    /// The same for real `s`, as the two ends.
    pub fn ends(&self, known: usize, s: f64, other: usize) -> [f64; 2] {
        let [middle, half] = self.range(known, s.into(), other).map(|it| it.re);
        [middle - half, middle + half]
    }

    /// The squared masses of the pairs 12 and 13, from those of any two pairs.
    pub fn observables(&self, [(a, first), (b, second)]: [(usize, f64); 2]) -> [f64; 2] {
        let mut all = [self.sum() - first - second; 3];
        (all[a], all[b]) = (first, second);
        [all[2], all[1]]
    }

    pub fn square(&self, pair: usize, [s12, s13]: [f64; 2]) -> f64 {
        [self.sum() - s12 - s13, s13, s12][pair]
    }
}

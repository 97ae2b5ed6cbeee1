//! Constant arrays, which a graph reads by index.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Constant numbers for [look-ups](Array::at). A clone shares them, and a graph keeps equal arrays once.
#[derive(Clone)]
pub struct Array {
    values: Arc<[f64]>,
    /// Of the values, so that a graph finds a large array without reading it.
    digest: u64,
}

impl Array {
    /// An array of these values.
    pub fn new(values: impl Into<Arc<[f64]>>) -> Self {
        let values: Arc<[f64]> = values.into();
        let mix =
            |digest: u64, value: &f64| (digest ^ value.to_bits()).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(29);
        Self { digest: values.iter().fold(0, mix), values }
    }

    /// Its values.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl FromIterator<f64> for Array {
    fn from_iter<T: IntoIterator<Item = f64>>(values: T) -> Self {
        Self::new(values.into_iter().collect::<Arc<[f64]>>())
    }
}

/// Arrays are equal if their values have the same bits.
impl PartialEq for Array {
    fn eq(&self, other: &Self) -> bool {
        let same_bits = || self.values.iter().map(|it| it.to_bits()).eq(other.values.iter().map(|it| it.to_bits()));
        Arc::ptr_eq(&self.values, &other.values) || (self.digest == other.digest && same_bits())
    }
}

impl Eq for Array {}

impl Hash for Array {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array({} values)", self.values.len())
    }
}

//! What follows from a fit: how good it is, how significant a parameter is, sWeights, and other minima.

mod chi2;
mod goodness;
mod significance;
mod starts;
mod sweights;

pub use goodness::Goodness;
pub use significance::Significance;
pub use starts::LocalMinimum;
pub use sweights::Weighted;

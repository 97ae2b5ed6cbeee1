//! What follows from a fit: how good it is, how significant a parameter is, and sWeights.

mod chi2;
mod goodness;
mod significance;
mod sweights;

pub use goodness::Goodness;
pub use significance::Significance;
pub use sweights::Weighted;

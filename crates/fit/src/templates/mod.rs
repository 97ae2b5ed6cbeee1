//! Shapes that are tables of numbers: histograms and kernel estimates.

mod grid;
mod histogram;
mod kernels;

pub(crate) use histogram::Histogram;
pub(crate) use kernels::Kernels;

/// The most bins of a histogram, and the most nodes of a kernel estimate.
pub(crate) const MAX_CELLS: usize = 1 << 21;

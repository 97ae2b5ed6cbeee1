//! The checkers, on cases with known answers and on LHCb's truth.

mod common;
mod decays;
mod fits;
mod long;
mod primary;
mod velo;

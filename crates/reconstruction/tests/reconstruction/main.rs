//! The reconstruction's kernels, on every device and in both layouts.

mod clusters;
mod common;
mod downstream;
mod faults;
mod fit;
mod formats;
mod objects;
mod samples;
mod tracking;

//! Feeds arbitrary bytes to the readers and decoders.
//!
//! Each of the [`TARGETS`] panics if the code under it does, or contradicts itself. This crate's tests are a short
//! seeded run of each, and `cargo xtask fuzz` makes long ones with libFuzzer. Nothing depends on this crate.

mod banks;
#[cfg(feature = "decoders")]
mod decoders;
mod expression;
mod geometry;
mod mdf;
mod mep;
#[cfg(feature = "model")]
mod model;
mod reports;
mod tables;

// These are links to files of `test-support`, since Cargo packages no crate that needs an unpublished one.
pub mod payloads;
pub mod run3;

/// Something to fuzz.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// What `cargo xtask fuzz` calls it.
    pub name: &'static str,
    /// Tries one input, and says whether all of it was accepted.
    pub run: fn(&[u8]) -> bool,
    /// Inputs that are accepted, and between them use each part of the format.
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// All targets.
pub const TARGETS: &[Target] = &[
    Target { name: "mdf", run: mdf::run, seeds: mdf::seeds },
    Target { name: "mep", run: mep::run, seeds: mep::seeds },
    Target { name: "reports", run: reports::run, seeds: reports::seeds },
    Target { name: "geometry", run: geometry::run, seeds: geometry::seeds },
    Target { name: "root", run: |input| input.starts_with(b"root\0") && tables::run(input), seeds: tables::root_seeds },
    Target { name: "csv", run: tables::run, seeds: tables::csv_seeds },
    Target {
        name: "npy",
        run: |input| input.starts_with(b"\x93NUMPY") && tables::run(input),
        seeds: tables::npy_seeds,
    },
    Target { name: "expression", run: expression::run, seeds: expression::seeds },
    #[cfg(feature = "model")]
    Target { name: "model", run: model::run, seeds: model::seeds },
    #[cfg(feature = "decoders")]
    Target { name: "decoders", run: decoders::run, seeds: decoders::seeds },
];

impl Target {
    /// The target with this name.
    pub fn named(name: &str) -> Option<Self> {
        TARGETS.iter().copied().find(|target| target.name == name)
    }
}

/// The value, or else nothing but only after the error has been put into words, which might panic too.
fn worded<T>(result: Result<T, impl ToString>) -> Option<T> {
    result.map_err(|error| assert!(!error.to_string().is_empty())).ok()
}

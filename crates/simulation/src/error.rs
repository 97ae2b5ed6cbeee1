//! Why a simulator cannot be made.

/// Settings or a geometry that the toy cannot work with.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SetupError {
    /// A setting is outside its range.
    #[error("the simulation's `{name}` is {value:?}, but must be from 0 to {max}")]
    OutOfRange {
        /// The field of [`Settings`](crate::Settings).
        name: &'static str,
        /// What it was set to.
        value: f64,
        /// The largest value that it can take.
        max: f64,
    },
    /// A detector is cabled for newer banks than the toy writes.
    #[error(
        "the geometry's {file} has the cabling of Run 3, which the simulation's banks of version {version} cannot \
         express; use a geometry of 2019 or the built-in one, or simulate the VELO only"
    )]
    Cabling {
        /// The file that describes the cabling.
        file: &'static str,
        /// The version of the banks that the toy writes.
        version: u8,
    },
    /// The geometry lacks the magnet's polarity.
    #[error(transparent)]
    Geometry(#[from] hadrix_detector::Error),
}

//! Why a request could not be carried out.

/// A request that makes no sense, or a failure of the objective.
///
/// A search that ran and did not converge is no error: see [`Minimum::stop`](crate::Minimum::stop).
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error<E> {
    #[error(transparent)]
    Objective(E),
    #[error("`{name}` starts at {start}, outside its limits [{low}, {high}]; move the start or widen the limits")]
    StartOutsideLimits { name: String, start: f64, low: f64, high: f64 },
    #[error("the function or its gradient is not finite at the starting values; start where it is defined")]
    InvalidStart,
    #[error("`{name}` has the limits [{low}, {high}]; the lower limit must be below the upper one")]
    InvalidLimits { name: String, low: f64, high: f64 },
    #[error("`{name}` has the step {step}; give a positive, finite step or none")]
    InvalidStep { name: String, step: f64 },
    #[error("the {setting} is {value}; it must be positive and finite")]
    InvalidSetting { setting: &'static str, value: f64 },
    #[error("`{name}` cannot be scanned at {value}, outside its limits [{low}, {high}]")]
    ScanOutsideLimits { name: String, value: f64, low: f64, high: f64 },
    #[error("there is no parameter {index}; there are {count}, counted from 0")]
    NoSuchParameter { index: usize, count: usize },
    #[error("a contour needs two different parameters, but `{name}` was given twice")]
    RepeatedParameter { name: String },
    #[error("a contour needs at least 3 points, not {points}")]
    TooFewPoints { points: usize },
    #[error("the point has {found} values, but there are {expected} parameters")]
    WrongLength { found: usize, expected: usize },
}

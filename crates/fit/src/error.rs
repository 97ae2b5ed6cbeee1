//! Why a model, its data or a request was refused.

/// Why there is no result. A result that should not be trusted is no error: see [`Caveat`](crate::Caveat).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The model is at fault. For a model file the message shows the line.
    #[error(transparent)]
    Model(#[from] hadrix_config::Error),
    /// A table could not be read or written.
    #[error(transparent)]
    Table(#[from] hadrix_tables::Error),
    /// A row that the fit would use has no usable value in a column that it needs.
    #[error("{place}: `{name}` {problem}; {advice}")]
    BadValue {
        /// The first such row.
        place: String,
        /// The column or computed observable.
        name: String,
        /// What is wrong with the value, and in how many rows.
        problem: String,
        /// How to leave those rows out.
        advice: String,
    },
    /// The ranges and the cut leave nothing to fit.
    #[error("no events are left to fit: {0}")]
    NoEvents(String),
    /// The model is no density at its starting values, and no better ones were found.
    #[error("the model is not valid at its starting values: {0}")]
    InvalidStart(String),
    /// The model or the request is well formed, but this cannot be done with it.
    #[error("{0}")]
    Unsuitable(String),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] hadrix_runtime::Error),
    /// Another rank has failed, or cannot be reached.
    #[error(transparent)]
    Ranks(#[from] hadrix_ranks::Error),
}

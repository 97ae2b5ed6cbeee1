//! The limits on a tree, and why one was refused.

/// The most nodes on a path from the root to a leaf. It bounds the stack of a recursive evaluator.
pub const MAX_DEPTH: usize = 512;

/// The most values, counts included, in each of the four arrays and in the pool of shared constants.
pub const MAX_LENGTH: usize = 1 << 26;

/// Why a tree cannot be flattened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A path from the root has more than [`MAX_DEPTH`] nodes.
    #[error("the model is nested more than {MAX_DEPTH} levels deep; make the terms of a long sum children of one node")]
    TooDeep,
    /// An array would exceed [`MAX_LENGTH`].
    #[error("the model's {array} need more than {MAX_LENGTH} slots")]
    TooLarge {
        /// What the array holds, such as `constants`.
        array: &'static str,
    },
    /// The metric is not a leaf.
    #[error("the metric must be the last entry of the function table, so it cannot have children; it has {children}")]
    MetricHasChildren {
        /// How many children it has.
        children: usize,
    },
}

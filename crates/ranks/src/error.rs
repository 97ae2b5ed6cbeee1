//! Why the ranks cannot go on together.

/// Why the ranks cannot go on together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The processes could not be joined into one job.
    #[error("{0}; to let each process work on its own, set HADRIX_MPI=0")]
    Launch(String),
    /// Another rank has failed.
    #[error("rank {rank}: {message}")]
    Failed {
        /// Which.
        rank: usize,
        /// What it said.
        message: String,
    },
    /// This rank waited for a letter from one that has finished.
    #[error("rank {0} has finished, but more was expected of it")]
    Finished(usize),
    /// A letter does not hold what its reader expects.
    #[error("the ranks do not understand each other; they must all run the same program with the same arguments")]
    Misunderstood,
}

//! The processes of one job on a cluster, and their messages.
//!
//! [`Ranks::launched`] joins the job that `mpirun` or `srun` has started, with the feature `mpi`. Rank 0 leads: it asks
//! the others for work in [`Letter`]s, hears if one has [failed](Ranks::fail), and [ends](Ranks::finish) the job.
//! [`Ranks::in_threads`] does the same within one process. This crate knows nothing of the work.
//!
//! ```
//! use hadrix_ranks::{Letter, Ranks};
//!
//! let [leader, other] = Ranks::in_threads(2).try_into().unwrap();
//! let serve = std::thread::spawn(move || {
//!     while let Some(mut letter) = other.next_request()? {
//!         let sum: f64 = letter.list::<f64>()?.iter().sum();
//!         other.send(0, Letter::new().with(sum))?;
//!     }
//!     other.finish()
//! });
//! leader.send(1, Letter::new().with_list(&[1.5, 2.5]))?;
//! assert_eq!(leader.receive(1)?.value::<f64>()?, 4.0);
//! leader.finish()?;
//! serve.join().unwrap()?;
//! # Ok::<(), hadrix_ranks::Error>(())
//! ```

#![forbid(unsafe_code)]

mod error;
mod launcher;
mod letter;
#[cfg(feature = "mpi")]
mod mpi;
mod patience;
mod post;
mod ranks;

pub use error::Error;
pub use letter::Letter;
pub use ranks::Ranks;

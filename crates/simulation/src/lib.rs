//! Reads simulation truth and scores tracks against it.

mod checker;
pub mod truth;

pub use checker::{CategoryReport, TrackChecker, TrackReport};
pub use truth::{Particle, TrueVertex, TruthFolder};

//! Scores a reconstruction against the truth, as LHCb's Allen does.
//!
//! Give each event to a [`TrackChecker`] for each kind of track, a [`PrimaryVertexChecker`] and a [`DecayChecker`],
//! and then ask them for their reports, which display as tables and serialise with the names of their fields. The
//! checkers keep only counts, so their memory is bounded and no figure depends on the order of the events.

mod category;
mod decays;
mod matching;
mod primary;
mod rate;
mod spread;
mod text;
mod tracks;

pub use decays::{DecayChecker, DecayReport, ModeReport};
pub use matching::share_of_missing_hits;
pub use primary::{MultiplicityBin, PrimaryVertexChecker, PrimaryVertexReport};
pub use rate::Rate;
pub use spread::{Deviation, Spread};
pub use tracks::{
    Bin, Bins, CategoryReport, FitReport, FoundTrack, ImpactReport, MuonReport, TrackChecker, TrackKind, TrackReport,
};

//! What can be chosen about a container.

use crate::{Stage, Stages};

/// A collection of objects to make in each event. Momenta are in MeV.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Container {
    /// VELO tracks with hits in the UT, which give their momentum to about 15%.
    VeloUtTracks(TrackSettings),
    /// VELO tracks with hits in the SciFi, and in the UT and the muon stations where they have any.
    LongTracks(TrackSettings),
    /// A vertex for each pair of tracks.
    Vertices {
        /// The place in the list of an earlier container, which holds tracks.
        tracks: usize,
        /// Which of them are paired.
        pairs: PairSettings,
    },
}

/// Which tracks a container holds.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct TrackSettings {
    /// The least momentum, from [`LOWEST_MIN_P`](Self::LOWEST_MIN_P) up.
    pub min_p: f32,
    /// The least transverse momentum on leaving the VELO, from [`LOWEST_MIN_PT`](Self::LOWEST_MIN_PT) up.
    pub min_pt: f32,
    /// The least [quality](hadrix_event_model::Track::quality), from [`LOWEST_MIN_QUALITY`](Self::LOWEST_MIN_QUALITY) up.
    pub min_quality: f32,
    /// Whether long tracks use the UT. Without it they take longer to find, and more of them are ghosts.
    pub use_ut: bool,
}

impl TrackSettings {
    /// The magnet sweeps slower particles out of the detector.
    pub const LOWEST_MIN_P: f32 = 1500.0;
    /// The search in the UT goes no lower.
    pub const LOWEST_MIN_PT: f32 = 50.0;
    /// Below this, most tracks are ghosts.
    pub const LOWEST_MIN_QUALITY: f32 = 0.0;
    /// The usual VELO-UT tracks.
    pub const VELO_UT: Self = Self { min_p: 1500.0, min_pt: 50.0, min_quality: 2.0, use_ut: true };
    /// The usual long tracks.
    pub const LONG: Self = Self { min_p: 2000.0, min_pt: 50.0, min_quality: 0.0, use_ut: true };
}

/// Which tracks are paired. Muons need not be displaced, and may have a chi-square of 100 for each degree of freedom.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairSettings {
    /// A track's transverse momentum must be above this.
    pub min_pt: f32,
    /// Its `ip_chi2` must be above this. At 0, it need have no primary vertex.
    pub min_ip_chi2: f32,
    /// Its chi-square for each degree of freedom must be below this.
    pub max_chi2_ndof: f32,
    /// Whether the two charges must differ.
    pub opposite_charges: bool,
}

/// Those of LHCb's trigger.
impl Default for PairSettings {
    fn default() -> Self {
        Self { min_pt: 200.0, min_ip_chi2: 4.0, max_chi2_ndof: 2.5, opposite_charges: false }
    }
}

/// Why a [`Container`] cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct BadContainer {
    /// The name of the setting at fault, if it is one.
    pub setting: Option<&'static str>,
    message: String,
}

impl Container {
    /// The most containers of one reconstruction.
    pub const MOST: usize = 96;

    /// `stages`, with those whose results it reads.
    #[doc(hidden)]
    pub fn add_needs(&self, stages: Stages) -> Stages {
        let stages = stages.with(Stage::PrimaryVertices);
        match self {
            Self::VeloUtTracks(_) => stages.with(Stage::UtMatches),
            Self::LongTracks(settings) => {
                let stages = stages.with(Stage::SciFiHits).with(Stage::MuonHits);
                if settings.use_ut { stages.with(Stage::UtMatches) } else { stages }
            }
            Self::Vertices { .. } => stages,
        }
    }

    /// Says what is wrong with it, if it comes after the containers `earlier`.
    pub fn check(&self, earlier: &[Self]) -> Result<(), BadContainer> {
        let refuse = |setting, message: &str| Err(BadContainer { setting, message: message.to_owned() });
        let limits = match *self {
            _ if earlier.len() >= Self::MOST => {
                return refuse(None, &format!("there are more than {} containers", Self::MOST));
            }
            Self::VeloUtTracks(settings) if !settings.use_ut => {
                return refuse(Some("use_ut"), "VELO-UT tracks need the UT");
            }
            Self::VeloUtTracks(settings) | Self::LongTracks(settings) => [
                ("min_p", settings.min_p, TrackSettings::LOWEST_MIN_P),
                ("min_pt", settings.min_pt, TrackSettings::LOWEST_MIN_PT),
                ("min_quality", settings.min_quality, TrackSettings::LOWEST_MIN_QUALITY),
            ],
            Self::Vertices { tracks, .. } if matches!(earlier.get(tracks), None | Some(Self::Vertices { .. })) => {
                return refuse(Some("tracks"), "its tracks must be those of an earlier container of tracks");
            }
            Self::Vertices { pairs, .. } => [
                ("min_pt", pairs.min_pt, 0.0),
                ("min_ip_chi2", pairs.min_ip_chi2, 0.0),
                ("max_chi2_ndof", pairs.max_chi2_ndof, 0.0),
            ],
        };
        match limits.into_iter().find(|(_, value, least)| !(*least..f32::INFINITY).contains(value)) {
            Some((name, value, least)) => {
                refuse(Some(name), &format!("`{name}` is {value}, but must be a finite number from {least} up"))
            }
            None => Ok(()),
        }
    }
}

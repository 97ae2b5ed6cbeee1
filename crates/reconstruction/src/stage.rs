//! The steps of the reconstruction, and what each needs.

use hadrix_event_model::Detector;

/// One step of the reconstruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// The measure of an event's size on which the global event cut acts. It needs no geometry.
    GecCount,
    /// The VELO's clusters.
    VeloHits,
    /// The UT's clusters.
    UtHits,
    /// The SciFi's clusters.
    SciFiHits,
    /// The muon stations' pads and uncrossed strips.
    MuonHits,
    /// Straight tracks in the VELO.
    VeloTracks,
    /// Their Kalman fit, for a usual momentum.
    VeloStates,
    /// The collisions.
    PrimaryVertices,
    /// The UT hits that best continue each VELO track.
    UtMatches,
}

impl Stage {
    /// Every stage, in the order in which they run. The decoders come first, so that no tracks are made for an event
    /// that one of them marks.
    pub const ALL: &[Self] = &[
        Self::GecCount,
        Self::VeloHits,
        Self::UtHits,
        Self::SciFiHits,
        Self::MuonHits,
        Self::VeloTracks,
        Self::VeloStates,
        Self::PrimaryVertices,
        Self::UtMatches,
    ];

    /// The stage that decodes `detector`.
    pub const fn hits_of(detector: Detector) -> Self {
        [Self::VeloHits, Self::UtHits, Self::SciFiHits, Self::MuonHits][detector as usize]
    }

    /// The stages whose results it reads.
    fn needs(self) -> &'static [Self] {
        match self {
            Self::GecCount | Self::VeloHits | Self::UtHits | Self::SciFiHits | Self::MuonHits => &[],
            Self::VeloTracks => &[Self::VeloHits],
            Self::VeloStates => &[Self::VeloTracks],
            Self::PrimaryVertices => &[Self::VeloStates],
            Self::UtMatches => &[Self::VeloStates, Self::UtHits],
        }
    }
}

/// The stages to run. A set that has a stage also has all that the stage needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stages {
    bits: u32,
    gec_limit: Option<u32>,
}

impl Stages {
    /// These stages, and those that they need.
    pub fn of(stages: impl IntoIterator<Item = Stage>) -> Self {
        stages.into_iter().fold(Self::default(), Self::with)
    }

    /// Adds `stage` and those that it needs.
    #[must_use]
    pub fn with(self, stage: Stage) -> Self {
        let own = Self { bits: self.bits | 1 << stage as u32, ..self };
        stage.needs().iter().copied().fold(own, Self::with)
    }

    /// Adds the global event cut: an event whose [count](Stage::GecCount) is `limit` or more gets no hits in any
    /// detector. It is not marked.
    #[must_use]
    pub fn with_gec_limit(self, limit: u32) -> Self {
        Self { gec_limit: Some(limit), ..self.with(Stage::GecCount) }
    }

    /// The limit of the global event cut, if there is one.
    pub fn gec_limit(self) -> Option<u32> {
        self.gec_limit
    }

    /// Whether `stage` is among them.
    pub fn contains(self, stage: Stage) -> bool {
        self.bits >> stage as u32 & 1 != 0
    }

    /// Whether there are none.
    pub fn is_empty(self) -> bool {
        self.bits == 0
    }

    /// Each of them, in the order in which they run.
    pub fn iter(self) -> impl Iterator<Item = Stage> {
        Stage::ALL.iter().copied().filter(move |&stage| self.contains(stage))
    }

    /// The detectors whose banks they read.
    pub fn detectors(self) -> impl Iterator<Item = Detector> + Clone {
        Detector::ALL.into_iter().filter(move |&detector| {
            let is_counted = self.contains(Stage::GecCount) && matches!(detector, Detector::Ut | Detector::SciFi);
            is_counted || self.contains(Stage::hits_of(detector))
        })
    }
}

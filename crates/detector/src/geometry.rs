//! The whole detector.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use hadrix_event_model::{Detector, IdEncoding};

use crate::folder::POLARITY_FILE;
use crate::{Error, MuonGeometry, MuonWindows, SciFiGeometry, UtGeometry, VeloGeometry};

/// The run number reserved for files simulated with [`Geometry::built_in`].
///
/// Recorded runs have six digits and LHCb's simulated ones seven or eight. It fits in an `i32`, for tools that use one.
pub const BUILT_IN_RUN: u32 = 2_000_000_001;

/// The beam passes between the two halves of the VELO, which open by less than this (mm).
pub(crate) const MAX_BEAM_OFFSET: f32 = 30.0;

/// The direction of the dipole's field.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Polarity {
    /// Towards negative y.
    Down,
    /// Towards positive y.
    Up,
}

impl Polarity {
    /// -1 for down, and 1 for up.
    pub const fn sign(self) -> f32 {
        match self {
            Self::Down => -1.0,
            Self::Up => 1.0,
        }
    }
}

/// The positions of the sensors and of the beam, the cabling, the magnet's polarity, and the numbering of the hits.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    pub(crate) velo: VeloGeometry,
    pub(crate) ut: Option<Arc<UtGeometry>>,
    pub(crate) scifi: Option<Arc<SciFiGeometry>>,
    pub(crate) muon: Option<Arc<MuonGeometry>>,
    pub(crate) muon_windows: MuonWindows,
    pub(crate) polarity: Option<Polarity>,
    pub(crate) beam_line: [f32; 2],
    pub(crate) encoding: IdEncoding,
    /// Where it was loaded from, for the errors that name a missing file.
    pub(crate) folder: PathBuf,
    pub(crate) built_in: bool,
}

impl Geometry {
    /// A perfectly aligned detector, computed from nominal dimensions, with the magnet down, the beam on its axis and
    /// 2019 IDs. Its cabling suits UT banks of version 3, SciFi banks of 4 to 6, and muon banks of 2.
    pub fn built_in() -> Self {
        static BUILT_IN: LazyLock<Geometry> = LazyLock::new(|| Geometry {
            velo: VeloGeometry::nominal(),
            ut: Some(Arc::new(UtGeometry::nominal())),
            scifi: Some(Arc::new(SciFiGeometry::nominal())),
            muon: Some(Arc::new(MuonGeometry::nominal())),
            muon_windows: MuonWindows::default(),
            polarity: Some(Polarity::Down),
            beam_line: [0.0; 2],
            encoding: IdEncoding::Y2019,
            folder: PathBuf::new(),
            built_in: true,
        });
        BUILT_IN.clone()
    }

    /// The same detector, with its hits numbered by `encoding`.
    #[must_use]
    pub fn with_encoding(self, encoding: IdEncoding) -> Self {
        Self { encoding, ..self }
    }

    /// The same detector, with this polarity.
    #[must_use]
    pub fn with_polarity(self, polarity: Polarity) -> Self {
        Self { polarity: Some(polarity), built_in: self.built_in && self.polarity == Some(polarity), ..self }
    }

    /// The same detector, with the beam at this x and y.
    ///
    /// # Errors
    /// If either is more than 30 mm from the axis.
    pub fn with_beam_line(self, [x, y]: [f32; 2]) -> Result<Self, Error> {
        if x.abs() <= MAX_BEAM_OFFSET && y.abs() <= MAX_BEAM_OFFSET {
            Ok(Self { beam_line: [x, y], built_in: self.built_in && self.beam_line == [x, y], ..self })
        } else {
            Err(Error::BeamOffAxis { x, y, limit: MAX_BEAM_OFFSET })
        }
    }

    /// The vertex locator.
    pub fn velo(&self) -> &VeloGeometry {
        &self.velo
    }

    /// The upstream tracker, if it is described.
    pub fn ut(&self) -> Option<&UtGeometry> {
        self.ut.as_deref()
    }

    /// The fibre tracker, if it is described.
    pub fn scifi(&self) -> Option<&SciFiGeometry> {
        self.scifi.as_deref()
    }

    /// The muon stations, if they are described.
    pub fn muon(&self) -> Option<&MuonGeometry> {
        self.muon.as_deref()
    }

    /// The magnet's polarity, if it is given. It is never guessed.
    pub fn polarity(&self) -> Option<Polarity> {
        self.polarity
    }

    /// Whether `detector` is described.
    pub fn has(&self, detector: Detector) -> bool {
        [true, self.ut.is_some(), self.scifi.is_some(), self.muon.is_some()][detector as usize]
    }

    /// [`ut`](Self::ut), or an error that names the missing file.
    pub fn require_ut(&self) -> Result<&UtGeometry, Error> {
        self.ut().ok_or_else(|| self.lacks(UtGeometry::FILES[0], "the UT's hits"))
    }

    /// [`scifi`](Self::scifi), or an error that names the missing file.
    pub fn require_scifi(&self) -> Result<&SciFiGeometry, Error> {
        self.scifi().ok_or_else(|| self.lacks(SciFiGeometry::FILE, "the SciFi's hits"))
    }

    /// [`muon`](Self::muon), or an error that names the missing file.
    pub fn require_muon(&self) -> Result<&MuonGeometry, Error> {
        self.muon().ok_or_else(|| self.lacks(MuonGeometry::FILES[0], "the muon stations' hits"))
    }

    /// [`polarity`](Self::polarity), or an error that names the missing file.
    pub fn require_polarity(&self) -> Result<Polarity, Error> {
        self.polarity.ok_or_else(|| self.lacks(POLARITY_FILE, "momenta and charges"))
    }

    fn lacks(&self, file: &str, purpose: &'static str) -> Error {
        Error::NotDescribed { path: self.folder.join(file), purpose }
    }

    /// The windows in which muon hits are matched to a track.
    pub fn muon_windows(&self) -> &MuonWindows {
        &self.muon_windows
    }

    /// The x and y of the beam.
    pub fn beam_line(&self) -> [f32; 2] {
        self.beam_line
    }

    /// How hits are numbered.
    pub fn encoding(&self) -> IdEncoding {
        self.encoding
    }

    /// Whether this is [`Geometry::built_in`], with its own polarity and beam.
    pub fn is_built_in(&self) -> bool {
        self.built_in
    }
}

//! What really happened in a simulated event, in the files that LHCb's Allen uses for it.
//!
//! A [`TruthFolder`] reads and writes it. Lengths are in mm and momenta in MeV. **Truth always holds IDs in the 2019
//! encoding** ([`ID_ENCODING`]), whatever the geometry says.

mod error;
mod folder;
mod particles;
mod reader;
mod vertices;

use hadrix_event_model::{Detector, IdEncoding, LhcbId};

pub use error::{Error, FormatError};
pub use folder::TruthFolder;
pub use particles::{decode_particles, encode_particles};
pub use vertices::{decode_vertices, encode_vertices};

/// The encoding of every ID in a [`Particle`].
pub const ID_ENCODING: IdEncoding = IdEncoding::Y2019;

/// A simulated particle and the hits that it left. One hit can belong to several particles.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Particle {
    /// Names the particle within its event.
    pub key: u32,
    /// The species, as a PDG code.
    pub pdg: i32,
    /// The momentum at the origin.
    pub p: f32,
    /// The momentum across the beam.
    pub pt: f32,
    /// The pseudorapidity.
    pub eta: f32,
    /// The azimuth.
    pub phi: f32,
    /// Where the particle was made. The early file layout does not say.
    pub origin: Option<[f32; 3]>,
    /// Whether it has both `has_velo` and `has_scifi`.
    pub is_long: bool,
    /// Whether it has both `has_ut` and `has_scifi`.
    pub is_down: bool,
    /// Whether it has hits in three VELO modules or more.
    pub has_velo: bool,
    /// Whether it has hits in both UT stations.
    pub has_ut: bool,
    /// Whether it has an x hit and a stereo hit in all three SciFi stations.
    pub has_scifi: bool,
    /// Whether it descends from a beauty hadron.
    pub from_beauty: bool,
    /// Whether it descends from a charm hadron.
    pub from_charm: bool,
    /// Whether it comes from the decay of a strange hadron.
    pub from_strange: bool,
    /// The mother's key, if known. She need not be listed herself.
    pub mother: Option<u32>,
    /// The beauty or charm hadron that it descends from.
    pub ancestor: Option<Ancestor>,
    /// The charge, in units of the proton's. The early file layout does not say.
    pub charge: Option<f32>,
    /// How many reconstructible collisions the event has.
    pub event_vertices: u32,
    /// Its VELO hits, in [`ID_ENCODING`].
    pub velo_ids: Vec<LhcbId>,
    /// Its UT hits, in [`ID_ENCODING`].
    pub ut_ids: Vec<LhcbId>,
    /// Its SciFi hits, in [`ID_ENCODING`].
    pub scifi_ids: Vec<LhcbId>,
}

impl Particle {
    /// Its hits in one detector. The truth has none of the muon stations.
    pub fn ids(&self, detector: Detector) -> &[LhcbId] {
        match detector {
            Detector::Velo => &self.velo_ids,
            Detector::Ut => &self.ut_ids,
            Detector::SciFi => &self.scifi_ids,
            Detector::Muon => &[],
        }
    }
}

/// The heavy hadron at the top of a particle's decay chain.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ancestor {
    /// Names it within its event.
    pub key: u32,
    /// The species, as a PDG code.
    pub pdg: i32,
    /// The momentum across the beam.
    pub pt: f32,
    /// How long it lived, in ns in the toy. LHCb's files do not document their unit.
    pub lifetime: f32,
}

/// A simulated collision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TrueVertex {
    /// How many of its particles can be reconstructed in the VELO.
    pub tracks: u32,
    /// Its x, y and z.
    pub position: [f64; 3],
}

impl TrueVertex {
    /// Whether it has the four tracks that LHCb asks for before expecting to find it.
    pub fn is_reconstructible(&self) -> bool {
        self.tracks >= 4
    }

    pub(crate) fn distance(&self, point: [f64; 3]) -> f64 {
        self.position.iter().zip(point).map(|(own, other)| (own - other) * (own - other)).sum::<f64>().sqrt()
    }
}

//! Arguments of the kernels that find primary and secondary vertices. Lengths are in mm and momenta in MeV.

use hadrix_abi::{ConstPtr, Opaque, Ptr, shared_constants, shared_struct};

use super::batch::{Batch, Span};
use super::tracks::{LineState, PrimaryVertexArrays, Table, TrackTable};
use super::velo::VeloConstants;

shared_constants! {
    /// The most primary vertices in an event, before weak ones are dropped.
    pub const MAX_PRIMARY_VERTICES: u32 = 192;
    /// The scratch of the search for them.
    pub const PRIMARY_WORDS_PER_TRACK: u32 = 6;
    /// The most tracks of an event that may be paired.
    pub const MAX_PAIRED_TRACKS: u32 = 256;
}

shared_struct! {
    /// Arguments of `find_primary_vertices`.
    pub struct PrimaryArgs {
        /// The batch.
        pub batch: Batch,
        /// Where the beam is.
        pub constants: ConstPtr<VeloConstants>,
        /// Each event's VELO tracks.
        pub rows: ConstPtr<Span>,
        /// Each where it is closest to the beam.
        pub at_beam: ConstPtr<LineState>,
        /// Scratch, `PRIMARY_WORDS_PER_TRACK` for each track: its place in its vertex.
        pub members: Ptr<u32>,
        /// Out: the vertices.
        pub out: PrimaryVertexArrays,
    }

    /// Which pairs of tracks are fitted to a vertex.
    pub struct PairCuts {
        /// The least transverse momentum of a track.
        pub min_pt: f32,
        /// The least `ip_chi2` of a track that is no muon.
        pub min_ip_chi2: f32,
        /// The greatest chi-square per degree of freedom of such a track.
        pub max_chi2_ndof: f32,
        /// 1 if the charges must differ.
        pub opposite_charges: u32,
    }

    /// Arguments of `find_vertices`.
    pub struct VertexArgs {
        /// The batch.
        pub batch: Batch,
        /// The geometry.
        pub constants: ConstPtr<VeloConstants>,
        /// Fitted tracks.
        pub tracks: TrackTable,
        /// The collisions.
        pub primaries: PrimaryVertexArrays,
        /// Which pairs to fit.
        pub cuts: PairCuts,
        /// Out: a `Vertex` for each.
        pub out: Table,
    }

    /// What the view of a vertex is given.
    pub struct VertexViewInput {
        /// The vertices.
        pub vertices: Table,
        /// The views of their tracks' container.
        pub track_views: ConstPtr<Opaque>,
    }
}

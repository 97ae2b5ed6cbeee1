//! Arguments of the VELO's kernels.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

use super::batch::{Batch, Pool, Span};
use super::raw::DecodeInput;
use crate::{LhcbId, VeloChannel, VeloHit};

shared_constants! {
    /// Sensors in the VELO.
    pub const VELO_SENSORS: u32 = VeloChannel::SENSORS;
    /// Pixel columns in a sensor.
    pub const VELO_COLUMNS: u32 = VeloChannel::COLUMNS;
    /// A layer is a module and its partner on the other side of the beam.
    pub const VELO_LAYERS: u32 = VeloChannel::MODULES / 2;
    /// A layer's hits are sorted into this many bins of azimuth.
    pub const VELO_PHI_BINS: u32 = 128;
    /// The length of an event's table of where each bin starts, with the end and padding.
    pub const VELO_BIN_TABLE: u32 = VELO_LAYERS * VELO_PHI_BINS + 2;

    /// From this version on a bank serves two sensors, has no count word, and may be left out.
    pub const VELO_FIRST_PAIR_VERSION: u32 = 4;
    /// An event takes this many rows more than it has words.
    pub const VELO_WORD_MARGIN: u32 = 16;
    /// The most clusters in an event.
    pub const VELO_MAX_HITS: u32 = 65535;
    /// The most clusters in one bin.
    pub const VELO_MAX_BIN_HITS: u32 = 512;
    /// An event's tracks have room for this many hits for each cluster, since tracks may share one.
    pub const VELO_LINKS_PER_HIT: u32 = 2;
    /// The track search has room for this many pairs of hits at a time for each cluster of the event.
    pub const VELO_PAIRS_PER_HIT: u32 = 2;

    /// The lowest bit of the sensor number in an LHCbID.
    pub const VELO_ID_SENSOR_SHIFT: u32 = VeloChannel::SENSOR_SHIFT;
    /// The lowest bit of the column in an LHCbID.
    pub const VELO_ID_COLUMN_SHIFT: u32 = VeloChannel::COLUMN_SHIFT;
    /// The bit of an LHCbID that marks a Retina cluster between two rows.
    pub const VELO_ID_ROW_FRACTION: u32 = 1 << 26;
    /// The bit of an LHCbID that marks a Retina cluster between two columns.
    pub const VELO_ID_COLUMN_FRACTION: u32 = 1 << 27;
}

shared_struct! {
    /// Where a sensor is: a point (u, v) on it lies at `origin + u * u_axis + v * v_axis`.
    pub struct VeloSensor align(16) {
        /// The direction of increasing column.
        pub u_axis: [f32; 3],
        /// The direction of increasing row.
        pub v_axis: [f32; 3],
        /// The point u = v = 0.
        pub origin: [f32; 3],
        /// Unused.
        pub padding: [f32; 3],
    }

    /// Where a column of pixels is on its sensor.
    pub struct VeloColumn align(8) {
        /// Its centre.
        pub u: f32,
        /// The step to the next.
        pub pitch: f32,
    }

    /// The VELO's geometry. Lengths are in mm.
    pub struct VeloConstants {
        /// Each column's place.
        pub columns: [VeloColumn; VELO_COLUMNS as usize],
        /// Each sensor's place.
        pub sensors: [VeloSensor; VELO_SENSORS as usize],
        /// The middle of each layer.
        pub layer_z: [f32; VELO_LAYERS as usize],
        /// The furthest that a hit lies from the middle of its layer.
        pub layer_half_depth: f32,
        /// The beam's horizontal position.
        pub beam_x: f32,
        /// The beam's vertical position.
        pub beam_y: f32,
        /// The VELO's detector code, in its place in an LHCbID.
        pub id_prefix: u32,
        /// Unused.
        pub padding: [u32; 2],
    }

    /// A batch's hits. Each event's are sorted by layer, then by bin of azimuth.
    #[non_exhaustive]
    pub struct VeloHitArrays {
        /// Each event's hits.
        pub rows: Ptr<Span>,
        /// Each event's number of hits, as a column.
        pub counts: Ptr<u32>,
        /// The hits.
        pub points: Ptr<VeloHit>,
        /// For each event, `VELO_BIN_TABLE` entries: the first hit of each bin, counted within the event.
        #[doc(hidden)]
        pub bin_starts: Ptr<u16>,
    }

    /// Arguments of `velo_decode`.
    pub struct VeloDecodeArgs {
        /// The batch and its banks.
        pub input: DecodeInput,
        /// The geometry.
        pub constants: ConstPtr<VeloConstants>,
        /// Hands out rows of the four arrays that follow, which have two entries for each.
        pub word_pool: Pool,
        /// Scratch: the banks' words in one form, and then each piece's cluster.
        pub words: Ptr<u32>,
        /// Scratch: the connected pieces of the super-pixels.
        pub pieces: Ptr<u32>,
        /// Scratch: the forest that joins them, unless it fits in shared memory.
        pub links: Ptr<u32>,
        /// Scratch: lists of pieces.
        pub listed: Ptr<u32>,
        /// Hands out rows of `unsorted`, `keys`, `binned` and the hits.
        pub hit_pool: Pool,
        /// Scratch: the hits as they are found.
        pub unsorted: Ptr<VeloHit>,
        /// Scratch: their bins.
        pub keys: Ptr<u32>,
        /// Scratch: their numbers, bin by bin, unless those fit in shared memory.
        pub binned: Ptr<u32>,
        /// Out: the hits.
        pub out: VeloHitArrays,
    }

    /// One hit of a track, in a list that runs towards positive z.
    pub struct VeloLink align(8) {
        /// The hit, counted within the event.
        pub hit: u32,
        /// The rest of the list, as a `hx::velo::Tail`.
        pub rest: u32,
    }

    /// Room for a track that is still being followed.
    pub struct VeloFollowed align(16) {
        /// They are the track search's own.
        pub words: [u32; 8],
    }

    /// A track as the search leaves it. Its hits are counted within the event.
    pub struct VeloFound align(16) {
        /// Its seed's last hit, which is that of no other track's.
        pub name: u32,
        /// The seed's first hit, above its middle one.
        pub seed: u32,
        /// The track's other hits, as a `hx::velo::Tail`.
        pub tail: u32,
        /// For the search's own use.
        pub claim: u32,
    }

    /// Arguments of `velo_find_tracks`. Its arrays have the same rows as the hits.
    pub struct VeloFindArgs {
        /// The batch.
        pub batch: Batch,
        /// The geometry.
        pub constants: ConstPtr<VeloConstants>,
        /// The hits.
        pub hits: VeloHitArrays,
        /// Scratch: the best seed that wants the hit.
        pub claims: Ptr<u64>,
        /// Scratch: the hits that the first sweep leaves.
        pub leftovers: Ptr<VeloHit>,
        /// Scratch: whether a track owns the hit, and later the best track that wants it.
        pub ranks: Ptr<u32>,
        /// Scratch: lists of hits.
        pub listed: Ptr<u32>,
        /// Scratch, `VELO_PAIRS_PER_HIT` for each row: pairs that wait for a third hit.
        pub pairs: Ptr<u32>,
        /// Scratch, two for each row: the tracks being followed.
        pub followed: Ptr<VeloFollowed>,
        /// Out, `VELO_LINKS_PER_HIT` for each row: the tracks' hits.
        pub links: Ptr<VeloLink>,
        /// Out: the tracks.
        pub found: Ptr<VeloFound>,
        /// Out, for each event that has hits: their number.
        pub found_counts: Ptr<u32>,
    }

    /// A batch's tracks. The state is at the point closest to the beam, and lengths are in mm.
    #[non_exhaustive]
    pub struct VeloTrackColumns {
        /// Each event's tracks.
        pub rows: Ptr<Span>,
        /// Each event's number of tracks, as a column.
        pub counts: Ptr<u32>,
        /// Where the track's IDs start in `ids`.
        pub first_id: Ptr<u32>,
        /// Its number of hits.
        pub n_hits: Ptr<u32>,
        /// Horizontal position.
        pub x: Ptr<f32>,
        /// Vertical position.
        pub y: Ptr<f32>,
        /// Position along the beam.
        pub z: Ptr<f32>,
        /// dx/dz.
        pub tx: Ptr<f32>,
        /// dy/dz.
        pub ty: Ptr<f32>,
        /// Distance from the beam.
        pub beam_distance: Ptr<f32>,
        /// Pseudorapidity of the direction of flight.
        pub eta: Ptr<f32>,
        /// Azimuth of the direction of flight.
        pub phi: Ptr<f32>,
        /// The fit's chi-square.
        pub chi2: Ptr<f32>,
        /// Its degrees of freedom.
        pub ndof: Ptr<u32>,
        /// 1 if the particle flies towards negative z.
        pub backward: Ptr<u32>,
        /// The tracks' hits, each track's in ascending z.
        pub ids: Ptr<LhcbId>,
        /// The same hits, counted within the event. One unused entry follows all.
        pub hits: Ptr<u16>,
    }

    /// Arguments of `velo_fit_tracks`.
    pub struct VeloFitArgs {
        /// The batch.
        pub batch: Batch,
        /// The geometry.
        pub constants: ConstPtr<VeloConstants>,
        /// The hits.
        pub hits: VeloHitArrays,
        /// The tracks' hits.
        pub links: Ptr<VeloLink>,
        /// The tracks.
        pub found: ConstPtr<VeloFound>,
        /// Each event's number of them, if it has hits.
        pub found_counts: ConstPtr<u32>,
        /// Scratch, one for each hit: the order of the event's tracks.
        pub order: Ptr<u32>,
        /// Hands out rows of the tracks' columns.
        pub track_pool: Pool,
        /// Hands out rows of their IDs.
        pub id_pool: Pool,
        /// Out: the tracks.
        pub out: VeloTrackColumns,
    }
}

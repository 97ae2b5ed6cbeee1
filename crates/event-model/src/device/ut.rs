//! Arguments of the UT's decoder.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

use super::batch::Span;
use super::raw::DecodeInput;
use super::zones::{ZONE_BINS, ZONES_MAX_BOARDS, ZoneSortArgs};
use crate::{LhcbId, UtChannel};

shared_constants! {
    /// Layers in the UT. Each is a zone.
    pub const UT_LAYERS: u32 = UtChannel::LAYERS;
    /// Sectors in the UT.
    pub const UT_SECTORS: u32 = UtChannel::SECTORS;
    /// Sectors on a board.
    pub const UT_LANES: u32 = 6;
    /// The length of an event's table of where each bin starts, with the end and padding.
    pub const UT_BIN_TABLE: u32 = UT_LAYERS * ZONE_BINS + 2;
    /// From this version on a bank holds single strips, and not clusters.
    pub const UT_FIRST_STRIPS_VERSION: u32 = 4;
    /// The lowest bit of the layer in an entry of `UtConstants::lanes`.
    pub const UT_LANE_LAYER_SHIFT: u32 = 11;
    /// The entry of a lane that reads nothing.
    pub const UT_NO_SECTOR: u32 = 0xFFFF;
}

shared_struct! {
    /// Where a sector's strips are. A step is the change from one strip to the next.
    pub struct UtSectorConstants align(16) {
        /// The x of strip 0 at y = 0.
        pub x: f32,
        /// Its step.
        pub x_step: f32,
        /// The lower end of strip 0.
        pub y: f32,
        /// Its step.
        pub y_step: f32,
        /// The z of strip 0.
        pub z: f32,
        /// Its step.
        pub z_step: f32,
        /// A strip's extent in y.
        pub height: f32,
        /// The strips' tilt.
        pub dxdy: f32,
        /// The pitch over the square root of 12.
        pub error: f32,
        /// The LHCbID of strip 0.
        pub first_id: u32,
        /// How much the x of a `UtExtent` exceeds that of its `UtStrip`.
        pub x_in_layer: f32,
        /// Unused.
        pub padding: u32,
    }

    /// The UT's geometry and cabling. Lengths are in mm.
    pub struct UtConstants align(16) {
        /// The mean z of each layer. Hits lie up to 7.2 mm before and behind it.
        pub layer_z: [f32; UT_LAYERS as usize],
        /// The mean tilt of each layer's strips.
        pub layer_dxdy: [f32; UT_LAYERS as usize],
        /// Each sector's place.
        pub sectors: [UtSectorConstants; UT_SECTORS as usize],
        /// For each lane of each board: its layer above its sector, or `UT_NO_SECTOR`.
        pub lanes: [u16; (UT_LANES * ZONES_MAX_BOARDS) as usize],
        /// The number of boards.
        pub boards: u32,
        /// Unused.
        pub padding: [u32; 3],
    }

    /// Where a hit's strip is, in mm.
    pub struct UtExtent align(16) {
        /// The x at y = 0 of a strip through its middle with the layer's mean tilt.
        pub x: f32,
        /// Its z.
        pub z: f32,
        /// Its lower end.
        pub y_min: f32,
        /// Its upper end.
        pub y_max: f32,
    }

    /// What a hit's strip measures, in mm.
    pub struct UtStrip align(16) {
        /// Its x when extended to y = 0.
        pub x: f32,
        /// Its tilt.
        pub dxdy: f32,
        /// Its pitch over the square root of 12.
        pub error: f32,
        /// The LHCbID.
        pub id: LhcbId,
    }

    /// A batch's hits, in mm. Each event's are sorted by layer and then by x. `ZONES_HIT_PADDING` rows follow them.
    pub struct UtHitArrays {
        /// Each event's hits.
        pub rows: Ptr<Span>,
        /// Each event's number of hits, as a column.
        pub counts: Ptr<u32>,
        /// What a search tests of each.
        pub extents: Ptr<UtExtent>,
        /// The rest.
        pub strips: Ptr<UtStrip>,
        /// For each event, `UT_BIN_TABLE` entries: the first hit of each `layer * ZONE_BINS + hx::ut::bin_of(x)`,
        /// counted within the event, and the end.
        pub bin_starts: Ptr<u16>,
    }

    /// Arguments of `ut_decode`.
    pub struct UtDecodeArgs {
        /// The batch and its banks.
        pub input: DecodeInput,
        /// The geometry.
        pub constants: ConstPtr<UtConstants>,
        /// Scratch, and the pool of the hits.
        pub sort: ZoneSortArgs,
        /// Out: the hits.
        pub out: UtHitArrays,
    }
}

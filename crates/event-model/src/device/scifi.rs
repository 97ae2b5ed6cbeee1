//! Arguments of the SciFi's decoder.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

use super::batch::Span;
use super::raw::DecodeInput;
use super::zones::{ZONE_BINS, ZONES_MAX_BOARDS, ZoneSortArgs};
use crate::SciFiChannel;

shared_constants! {
    /// Layers in the SciFi.
    pub const SCIFI_LAYERS: u32 = SciFiChannel::LAYERS;
    /// A zone is half a layer: twice the layer, plus 1 for the upper half.
    pub const SCIFI_ZONES: u32 = 2 * SCIFI_LAYERS;
    /// The length of an event's table of where each bin starts, with the end and padding.
    pub const SCIFI_BIN_TABLE: u32 = SCIFI_ZONES * ZONE_BINS + 2;
    /// The numbers that a mat can have.
    pub const SCIFI_MAT_NUMBERS: u32 = SciFiChannel::MAT_NUMBERS;
    /// Photomultipliers on a board.
    pub const SCIFI_LINKS: u32 = 24;
    /// The entry of a link that reads nothing.
    pub const SCIFI_NO_SIPM: u32 = 0xFFFF;
    /// From this version on the geometry lists the banks' source IDs.
    pub const SCIFI_FIRST_LISTED_VERSION: u32 = 7;
    /// The bit of `SciFiPoint::id_and_shape` with the half-channel fraction. The four above it are the cluster's size.
    pub const SCIFI_SHAPE_SHIFT: u32 = 23;
    /// Those five bits, which no LHCbID of the SciFi has.
    pub const SCIFI_SHAPE_MASK: u32 = 31 << SCIFI_SHAPE_SHIFT;
}

shared_struct! {
    /// Where a mat's fibres are. x and z are those at y = 0.
    pub struct SciFiMatConstants align(16) {
        /// The x of the middle of its first channel.
        pub x: f32,
        /// The change in x over half a channel.
        pub x_half_channel: f32,
        /// The change in x over the gap between two dies.
        pub x_die_gap: f32,
        /// The change in x from one photomultiplier to the next.
        pub x_sipm: f32,
        /// The inner end of its first channel.
        pub y: f32,
        /// How that changes with x.
        pub dydx: f32,
        /// The z of its first channel.
        pub z: f32,
        /// How that changes with x.
        pub dzdx: f32,
    }

    /// The SciFi's geometry and cabling. Lengths are in mm.
    pub struct SciFiConstants align(16) {
        /// The mean z of each layer at y = 0.
        pub layer_z: [f32; SCIFI_LAYERS as usize],
        /// The mean tilt of each layer's fibres.
        pub layer_dxdy: [f32; SCIFI_LAYERS as usize],
        /// The mean lean of all fibres.
        pub dzdy: f32,
        /// The LHCbID of the first layer's first channel.
        pub first_id: u32,
        /// Null, or a correction to x for each channel of each mat number.
        pub x_shifts: ConstPtr<f32>,
        /// Each mat's place.
        pub mats: [SciFiMatConstants; SCIFI_MAT_NUMBERS as usize],
        /// For each link of each board: four times its mat's number plus its photomultiplier, or `SCIFI_NO_SIPM`.
        pub links: [u16; (SCIFI_LINKS * ZONES_MAX_BOARDS) as usize],
        /// Each board's source ID, ascending.
        pub source_ids: [u16; ZONES_MAX_BOARDS as usize],
        /// The number of boards.
        pub boards: u32,
        /// Unused.
        pub padding: [u32; 3],
    }

    /// A hit, in mm.
    pub struct SciFiPoint align(16) {
        /// The fibre's x when extended to y = 0.
        pub x: f32,
        /// Its z there.
        pub z: f32,
        /// Its end that is nearest to y = 0.
        pub y_inner: f32,
        /// The LHCbID, with the cluster's shape in the bits of `SCIFI_SHAPE_MASK`.
        pub id_and_shape: u32,
    }

    /// A batch's hits, in mm. Each event's are sorted by zone, then by x, then by ID and shape.
    /// `ZONES_HIT_PADDING` rows follow them.
    pub struct SciFiHitArrays {
        /// Each event's hits.
        pub rows: Ptr<Span>,
        /// Each event's number of hits, as a column.
        pub counts: Ptr<u32>,
        /// The hits.
        pub points: Ptr<SciFiPoint>,
        /// For each event, `SCIFI_BIN_TABLE` entries: the first hit of each `zone * ZONE_BINS + hx::scifi::bin_of(x)`,
        /// counted within the event, and the end.
        pub bin_starts: Ptr<u16>,
    }

    /// Arguments of `scifi_decode`.
    pub struct SciFiDecodeArgs {
        /// The batch and its banks.
        pub input: DecodeInput,
        /// The geometry.
        pub constants: ConstPtr<SciFiConstants>,
        /// Scratch, and the pool of the hits.
        pub sort: ZoneSortArgs,
        /// Out: the hits.
        pub out: SciFiHitArrays,
    }
}

//! Arguments of the muon stations' decoder.
//!
//! The decoder takes channels in *groups* of at most 32: either X strips and the Y strips that cross them all, or
//! pads that are read out alone.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

use super::batch::{Pool, Span};
use super::raw::DecodeInput;
use crate::{LhcbId, MuonTile};

shared_constants! {
    /// Muon stations.
    pub const MUON_STATIONS: u32 = MuonTile::STATIONS;
    /// Regions in a station.
    pub const MUON_REGIONS: u32 = MuonTile::REGIONS;
    /// The length of an event's table of where each station starts, with the end.
    pub const MUON_STATION_TABLE: u32 = MUON_STATIONS + 1;
    /// No event has more hits than the finest geometry has pads.
    pub const MUON_MAX_HITS: u32 = MUON_STATIONS * MUON_REGIONS * 12 * MuonTile::FINEST_GRID[0] * MuonTile::FINEST_GRID[1];
    /// The most groups in a geometry.
    pub const MUON_MAX_GROUPS: u32 = 1536;
    /// The most boards.
    pub const MUON_MAX_BOARDS: u32 = 44;
    /// From this version on a bank holds a bit mask for each link, and not a list of addresses.
    pub const MUON_FIRST_LINKS_VERSION: u32 = 3;
    /// The links of a board, from that version on.
    pub const MUON_LINKS: u32 = 24;
    /// The channels of a link.
    pub const MUON_LINK_CHANNELS: u32 = 48;
    /// The entry of an address that reads nothing.
    pub const MUON_NO_CHANNEL: u32 = 0xFFFF;

    /// The bits of a hit's `detail` that hold its region.
    pub const MUON_REGION_MASK: u32 = 3;
    /// The bit of `detail` that is set unless the hit is a crossing of two strips.
    pub const MUON_UNCROSSED: u32 = 4;
    /// The lowest of the four bits of `detail` that hold the time: that of the X strip, for a crossing.
    pub const MUON_TIME_SHIFT: u32 = 3;
    /// The lowest of the four that hold the time of a crossing's Y strip, and otherwise 0.
    pub const MUON_Y_TIME_SHIFT: u32 = 7;
}

shared_struct! {
    /// Where a pad or a strip is.
    pub struct MuonTileConstants align(8) {
        /// The x of its middle.
        pub x: f32,
        /// The y.
        pub y: f32,
        /// The z.
        pub z: f32,
        /// Half its width.
        pub dx: f32,
        /// Half its height.
        pub dy: f32,
        /// Its LHCbID.
        pub id: LhcbId,
    }

    /// A group of channels.
    pub struct MuonGroup align(8) {
        /// Where its tiles start: one for each channel, and then for each X strip its crossings.
        pub first_tile: u32,
        /// Its X strips, or its pads. They are its first channels.
        pub x_strips: u8,
        /// Its Y strips.
        pub y_strips: u8,
        /// Its region.
        pub region: u16,
    }

    /// An isMuon window in x or y. For a momentum p in GeV, it reaches a + b exp(-c p) of a hit's half size to either
    /// side. a and b include the overall factor of 1.2.
    pub struct MuonWindow {
        /// The width at high momentum.
        pub a: f32,
        /// What a low momentum adds.
        pub b: f32,
        /// How fast that falls.
        pub c: f32,
    }

    /// The muon stations' geometry and cabling. Lengths are in mm.
    pub struct MuonConstants {
        /// The mean z of each station. Hits lie up to 170 mm before and behind it.
        pub station_z: [f32; MUON_STATIONS as usize],
        /// The windows in x, at `station * MUON_REGIONS + region`.
        pub x_windows: [MuonWindow; (MUON_STATIONS * MUON_REGIONS) as usize],
        /// The windows in y, likewise.
        pub y_windows: [MuonWindow; (MUON_STATIONS * MUON_REGIONS) as usize],
        /// The groups' tiles.
        pub tiles: ConstPtr<MuonTileConstants>,
        /// For each address of each board: 32 times its group plus its place there, or `MUON_NO_CHANNEL`.
        pub channels: ConstPtr<u16>,
        /// The groups, station by station.
        pub groups: [MuonGroup; MUON_MAX_GROUPS as usize],
        /// The first group of each station, and the end.
        pub station_groups: [u32; MUON_STATION_TABLE as usize],
        /// Where each board starts in `channels`, and the end.
        pub board_starts: [u32; MUON_MAX_BOARDS as usize + 1],
        /// The links that each board sends unless its bank says otherwise.
        pub active_links: [u8; MUON_MAX_BOARDS as usize],
        /// The number of boards.
        pub boards: u32,
    }

    /// A batch's hits, in mm. Each event's are sorted by station, region, quarter and group.
    pub struct MuonHitArrays {
        /// Each event's hits.
        pub rows: Ptr<Span>,
        /// Each event's number of hits, as a column.
        pub counts: Ptr<u32>,
        /// The x of the middle of the pad or strip.
        pub x: Ptr<f32>,
        /// The y.
        pub y: Ptr<f32>,
        /// The z.
        pub z: Ptr<f32>,
        /// Half its width.
        pub dx: Ptr<f32>,
        /// Half its height.
        pub dy: Ptr<f32>,
        /// The LHCbID.
        pub id: Ptr<LhcbId>,
        /// See `MUON_REGION_MASK`, `MUON_UNCROSSED`, `MUON_TIME_SHIFT` and `MUON_Y_TIME_SHIFT`.
        pub detail: Ptr<u32>,
        /// For each event, `MUON_STATION_TABLE` entries: each station's first hit, counted within the event, and the
        /// end.
        pub station_starts: Ptr<u32>,
    }

    /// Arguments of `muon_decode`.
    pub struct MuonDecodeArgs {
        /// The batch and its banks.
        pub input: DecodeInput,
        /// The geometry.
        pub constants: ConstPtr<MuonConstants>,
        /// Hands out rows of `times` and of the hits.
        pub hit_pool: Pool,
        /// Scratch, two for each row: the times of the channels that fired.
        pub times: Ptr<u8>,
        /// Out: the hits.
        pub out: MuonHitArrays,
    }
}

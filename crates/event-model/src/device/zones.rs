//! What the UT's and the SciFi's decoders have in common: both sort their hits by zone, and then by x.

use hadrix_abi::{Ptr, shared_constants, shared_struct};

use super::batch::Pool;
use super::raw::MAX_WORDS;

shared_constants! {
    /// A zone's hits are sorted into this many bins of x, which grow with the distance from x = 0.
    pub const ZONE_BINS: u32 = 256;
    /// The most hits of the UT, or of the SciFi, in an event.
    pub const ZONES_MAX_HITS: u32 = 65535;
    /// The most hits in one bin.
    pub const ZONES_MAX_BIN_HITS: u32 = 512;
    /// Spare rows after an event's hits, which hold nothing. The searches' scratch has the same rows, and needs them.
    pub const ZONES_HIT_PADDING: u32 = 96;
    /// The most boards of either detector.
    pub const ZONES_MAX_BOARDS: u32 = 256;
    /// An event first takes this many keys more than one for each word and for each fourth word.
    pub const ZONES_SPARE_KEYS: u32 = 32;
    /// The most keys that one event takes, if the first were too few and it takes them again.
    pub const ZONES_MAX_KEYS: u32 = MAX_WORDS + MAX_WORDS / 4 + ZONES_SPARE_KEYS + MAX_WORDS + ZONES_MAX_HITS;
}

shared_struct! {
    /// The memory in which hits are sorted.
    pub struct ZoneSortArgs {
        /// Hands out rows of the two arrays that follow.
        pub key_pool: Pool,
        /// Scratch: the hits as they are found.
        pub codes: Ptr<u32>,
        /// Scratch: their bins.
        pub places: Ptr<u32>,
        /// Hands out rows of the hits.
        pub hit_pool: Pool,
    }
}

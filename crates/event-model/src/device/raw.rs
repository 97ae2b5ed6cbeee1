//! Raw banks on the device.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

use super::batch::Batch;

shared_constants! {
    /// Each event's banks are contiguous.
    pub const LAYOUT_ALLEN: u32 = 0;
    /// Each source's fragments are contiguous.
    pub const LAYOUT_MEP: u32 = 1;

    /// The most banks of one detector in an event.
    pub const MAX_BANKS: u32 = 1024;
    /// The most words of hits of one detector in an event.
    pub const MAX_WORDS: u32 = 1 << 17;
    /// The bits of a Run 3 source ID that number it within its detector.
    pub const SOURCE_NUMBER_MASK: u32 = 0x7FF;
}

shared_struct! {
    /// One sub-detector's banks for a batch, as four arrays. Payloads start at multiples of four bytes.
    pub struct RawArrays {
        /// The fragments.
        pub data: ConstPtr<u8>,
        /// Where they are in `data`.
        pub offsets: ConstPtr<u32>,
        /// An index table, then the payloads' sizes as `u16`.
        pub sizes: ConstPtr<u32>,
        /// An index table, then the bank types as `u8`.
        pub types: ConstPtr<u32>,
        /// `LAYOUT_ALLEN` or `LAYOUT_MEP`.
        pub layout: u32,
        /// The version of every payload.
        pub version: u32,
        /// In the MEP layout, the place in the arrays of the batch's first event.
        pub first_event: u64,
    }

    /// What every decoder reads.
    pub struct DecodeInput {
        /// The batch.
        pub batch: Batch,
        /// The detector's banks.
        pub raw: RawArrays,
        /// The type of the banks to decode.
        pub bank_type: u64,
        /// For each event, 0 if it failed the global event cut and is to get no hits. Null if there is no cut.
        pub passes_gec: ConstPtr<u32>,
    }

    /// Arguments of `gec_count`.
    pub struct GecArgs {
        /// The UT's banks.
        pub ut: RawArrays,
        /// The SciFi's banks.
        pub scifi: RawArrays,
        /// An event passes if its count is below this.
        pub limit: u64,
        /// Out: each event's count.
        pub counts: Ptr<u32>,
        /// Out: 1 for an event that passes, and 0 for any other.
        pub passes: Ptr<u32>,
    }

    /// Makes three of the four arrays for some sources of a MEP. The MEP itself is the fourth.
    pub struct MepIndexArgs {
        /// The packet, whose framing the host has checked. It lies less than 4 GiB after the arrays' start.
        pub mep: ConstPtr<u8>,
        /// Room for the MEP layout's offsets.
        pub offsets: Ptr<u32>,
        /// Room for an entry for each source, which will lead into the packet.
        pub sizes: Ptr<u32>,
        /// Likewise.
        pub types: Ptr<u32>,
        /// The place of the first source in the packet's table.
        pub first_source: u32,
        /// The number of sources.
        pub sources: u32,
    }
}

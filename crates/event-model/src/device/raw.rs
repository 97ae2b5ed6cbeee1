//! Raw banks on the device.

use hadrix_abi::{ConstPtr, Ptr, shared_constants, shared_struct};

shared_constants! {
    /// Each event's banks are contiguous.
    pub const LAYOUT_ALLEN: u32 = 0;
    /// Each source's fragments are contiguous.
    pub const LAYOUT_MEP: u32 = 1;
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

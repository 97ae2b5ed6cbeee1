//! Raw banks on the device.

use hadrix_abi::{ConstPtr, shared_constants, shared_struct};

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
    }
}

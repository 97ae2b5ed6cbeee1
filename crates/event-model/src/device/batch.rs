//! What every kernel of a batch has in common.

use hadrix_abi::{Ptr, shared_constants, shared_struct};

shared_constants! {
    /// An event's status is 0, or `fault << FAULT_SHIFT` plus the source ID of the bank at fault. Of several
    /// faults the largest status is kept, so that it does not depend on the order of threads.
    pub const FAULT_SHIFT: u32 = 16;

    /// The selected objects exceed the limits of the gatherer.
    pub const FAULT_TOO_MANY_SELECTED: u32 = 1;
    /// A container needs more room for this event than it has for a whole batch.
    pub const FAULT_CONTAINER_FULL: u32 = 2;
    /// The VELO's hits are too dense to search in bounded time.
    pub const FAULT_VELO_TOO_DENSE: u32 = 3;
    /// The VELO has more than `VELO_MAX_HITS` clusters.
    pub const FAULT_VELO_TOO_MANY_HITS: u32 = 4;
    /// The VELO's banks exceed `VELO_MAX_WORDS` or `VELO_MAX_BANKS`.
    pub const FAULT_VELO_TOO_MUCH_DATA: u32 = 5;

    /// Faults from this one on mean a corrupt bank, and those below it an event beyond a capacity.
    pub const FAULT_FIRST_CORRUPT: u32 = 128;
    /// A word of a VELO bank names a pixel that does not exist.
    pub const FAULT_VELO_PIXEL: u32 = 128;
    /// A VELO bank's size contradicts its count word, or is not whole words.
    pub const FAULT_VELO_SIZE: u32 = 129;
    /// Two VELO banks are from the same sensor.
    pub const FAULT_VELO_REPEATED_SOURCE: u32 = 130;
    /// A VELO bank's source ID names no sensor.
    pub const FAULT_VELO_SOURCE: u32 = 131;
    /// The readout sent an error bank in place of VELO data.
    pub const FAULT_VELO_ERROR_BANK: u32 = 132;
    /// The event's VELO banks differ in version.
    pub const FAULT_VELO_MIXED_VERSIONS: u32 = 133;
    /// The ODIN bank is missing or cannot be read.
    pub const FAULT_ODIN: u32 = 134;

    /// A bit of `Batch::flags`: a pool ran out, so the batch's results are void and it must be split.
    pub const BATCH_FULL: u32 = 1;
    /// A bit of `Batch::flags`: a container declared too small a size for its views.
    pub const BATCH_WRONG_VIEW_SIZE: u32 = 2;
}

shared_struct! {
    /// One event's rows in a batch's columns.
    pub struct Span align(8) {
        /// The first row.
        pub begin: u32,
        /// The number of rows.
        pub count: u32,
    }

    /// The state of a batch.
    pub struct Batch {
        /// Each event's status. Kernels give an event with a fault no objects.
        pub status: Ptr<u32>,
        /// One word of `BATCH_` bits.
        pub flags: Ptr<u32>,
    }

    /// Rows that a batch's events take as they need them, in any order.
    pub struct Pool {
        /// How many were asked for. Zero before each batch.
        pub used: Ptr<u64>,
        /// How many there are, below 2^32.
        pub capacity: u64,
    }
}

impl Span {
    /// The rows as a range.
    pub fn range(self) -> std::ops::Range<usize> {
        self.begin as usize..self.begin as usize + self.count as usize
    }
}

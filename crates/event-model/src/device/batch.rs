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
    /// A detector's hits are too dense to sort or search in bounded time.
    pub const FAULT_TOO_DENSE: u32 = 3;
    /// A detector has more hits than its limit.
    pub const FAULT_TOO_MANY_HITS: u32 = 4;
    /// A detector has more banks or words than its limit.
    pub const FAULT_TOO_MUCH_DATA: u32 = 5;
    /// The VELO's tracks have more than `MAX_PRIMARY_VERTICES` peaks along the beam.
    pub const FAULT_TOO_MANY_COLLISIONS: u32 = 6;
    /// More than `MAX_PAIRED_TRACKS` tracks are to be paired.
    pub const FAULT_TOO_MANY_PAIRS: u32 = 7;

    /// Faults from this one on mean a corrupt bank, and those below it an event beyond a capacity.
    pub const FAULT_FIRST_CORRUPT: u32 = 128;
    /// A word of a bank names a channel that does not exist, or that it cannot name there.
    pub const FAULT_CHANNEL: u32 = 128;
    /// A bank's size contradicts its counts, or is not whole words.
    pub const FAULT_SIZE: u32 = 129;
    /// Two banks are from the same sensor or board.
    pub const FAULT_REPEATED_SOURCE: u32 = 130;
    /// A bank's source ID names no sensor or board.
    pub const FAULT_SOURCE: u32 = 131;
    /// The readout sent an error bank in place of data.
    pub const FAULT_ERROR_BANK: u32 = 132;
    /// A detector's banks differ in version.
    pub const FAULT_MIXED_VERSIONS: u32 = 133;
    /// The ODIN bank is missing or cannot be read.
    pub const FAULT_ODIN: u32 = 134;

    /// A fault of one detector is the VELO's as it stands. Adding this makes it the UT's.
    pub const FAULT_OF_UT: u32 = 16;
    /// Likewise for the SciFi.
    pub const FAULT_OF_SCIFI: u32 = 2 * FAULT_OF_UT;
    /// Likewise for the muon stations.
    pub const FAULT_OF_MUON: u32 = 3 * FAULT_OF_UT;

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

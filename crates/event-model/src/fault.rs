//! Why an event was marked.

use std::fmt;
use std::num::NonZeroU32;

use crate::device::batch::*;
use crate::device::velo::{VELO_MAX_BANKS, VELO_MAX_HITS, VELO_MAX_WORDS};

/// What kept an event from being processed in full: a corrupt bank, or a size beyond a stated capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault(NonZeroU32);

impl Fault {
    /// The fault in an event's status word, if any.
    pub fn from_status(status: u32) -> Option<Self> {
        NonZeroU32::new(status).map(Self)
    }

    /// The status word for one of the `FAULT_` constants in [`device::batch`](crate::device::batch).
    pub const fn status(code: u32, source_id: u16) -> u32 {
        code << FAULT_SHIFT | source_id as u32
    }

    /// Which of the `FAULT_` constants it is.
    pub fn code(self) -> u32 {
        self.0.get() >> FAULT_SHIFT
    }

    /// Whether a bank is corrupt. If not, the event is too large in some way.
    pub fn is_corrupt(self) -> bool {
        self.code() >= FAULT_FIRST_CORRUPT
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let source = self.0.get() as u16;
        let bank = format_args!("the VELO bank with source ID {source} ({source:#06X})");
        match self.code() {
            FAULT_TOO_MANY_SELECTED => write!(f, "its lines select more than the reports can hold"),
            FAULT_CONTAINER_FULL => write!(f, "a container has no room for all its objects"),
            FAULT_VELO_TOO_DENSE => write!(f, "its VELO hits are too dense to search for tracks"),
            FAULT_VELO_TOO_MANY_HITS => write!(f, "it has more than {VELO_MAX_HITS} VELO clusters"),
            FAULT_VELO_TOO_MUCH_DATA => {
                write!(f, "its VELO data exceed {VELO_MAX_WORDS} words or {VELO_MAX_BANKS} banks")
            }
            FAULT_VELO_PIXEL => write!(f, "{bank} is corrupt: it names a pixel outside the sensor"),
            FAULT_VELO_SIZE => write!(f, "{bank} is corrupt: its size does not match its number of words"),
            FAULT_VELO_REPEATED_SOURCE => write!(f, "its VELO banks are corrupt: two are from sensor {source}"),
            FAULT_VELO_SOURCE => write!(f, "{bank} is corrupt: the VELO has no such sensor"),
            FAULT_VELO_ERROR_BANK => write!(f, "{bank} is an error bank from the readout"),
            FAULT_VELO_MIXED_VERSIONS => write!(f, "{bank} is corrupt: its version differs from the others'"),
            FAULT_ODIN => write!(f, "its ODIN bank is missing, repeated or unreadable"),
            code => write!(f, "a kernel marked it with fault {code}"),
        }
    }
}

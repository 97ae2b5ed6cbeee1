//! Why an event was marked.

use std::fmt;
use std::num::NonZeroU32;

use crate::Detector;
use crate::device::batch::*;
use crate::device::raw::{MAX_BANKS, MAX_WORDS};
use crate::device::velo::VELO_MAX_HITS;
use crate::device::vertices::{MAX_PAIRED_TRACKS, MAX_PRIMARY_VERTICES};
use crate::device::zones::ZONES_MAX_HITS;

/// What kept an event from being processed in full: a corrupt bank, or a size beyond a stated capacity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fault(NonZeroU32);

impl Fault {
    /// The fault in an event's status word, if any.
    #[doc(hidden)]
    pub fn from_status(status: u32) -> Option<Self> {
        NonZeroU32::new(status).map(Self)
    }

    /// The status word for one of the `FAULT_` constants in [`device::batch`](crate::device::batch).
    #[doc(hidden)]
    pub const fn status(code: u32, source_id: u16) -> u32 {
        code << FAULT_SHIFT | source_id as u32
    }

    /// The code of a `FAULT_` constant that is about one detector, when it is about `detector`.
    #[doc(hidden)]
    pub const fn code_in(detector: Detector, code: u32) -> u32 {
        code + detector as u32 * FAULT_OF_UT
    }

    /// Which of the `FAULT_` constants it is, with the `FAULT_OF_` constant of its detector added.
    #[doc(hidden)]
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
        let detector = Detector::ALL[(self.code() / FAULT_OF_UT) as usize % Detector::ALL.len()];
        let (unit, most_hits) =
            if detector == Detector::Velo { ("sensor", VELO_MAX_HITS) } else { ("board", ZONES_MAX_HITS) };
        let bank = format_args!("the {detector} bank with source ID {source} ({source:#06X})");
        match self.code() - Self::code_in(detector, 0) {
            FAULT_TOO_MANY_SELECTED => write!(f, "its lines select more than the reports can hold"),
            FAULT_CONTAINER_FULL => write!(f, "a container has no room for all its objects"),
            FAULT_TOO_DENSE => write!(f, "its {detector} hits are too dense to search for tracks"),
            FAULT_TOO_MANY_HITS => write!(f, "it has more than {most_hits} {detector} clusters"),
            FAULT_TOO_MUCH_DATA => write!(f, "its {detector} data exceed {MAX_WORDS} words or {MAX_BANKS} banks"),
            FAULT_TOO_MANY_COLLISIONS => write!(f, "it seems to have more than {MAX_PRIMARY_VERTICES} collisions"),
            FAULT_TOO_MANY_PAIRS => write!(f, "more than {MAX_PAIRED_TRACKS} of its tracks are to be paired"),
            FAULT_CHANNEL => match detector {
                Detector::Velo => write!(f, "{bank} is corrupt: it names a pixel outside the sensor"),
                Detector::Ut => write!(f, "{bank} is corrupt: it names a strip that its board does not read"),
                Detector::SciFi => write!(f, "{bank} is corrupt: it has a cluster outside its board's channels"),
                Detector::Muon => write!(f, "{bank} is corrupt: it names a channel twice"),
            },
            FAULT_SIZE => write!(f, "{bank} is corrupt: its size does not match its number of words"),
            FAULT_REPEATED_SOURCE => write!(f, "its {detector} banks are corrupt: two are from {unit} {source}"),
            FAULT_SOURCE => write!(f, "{bank} is corrupt: the geometry has no such {unit}"),
            FAULT_ERROR_BANK => write!(f, "{bank} is an error bank from the readout"),
            FAULT_MIXED_VERSIONS => write!(f, "{bank} is corrupt: its version differs from the others'"),
            FAULT_ODIN => write!(f, "its ODIN bank is missing, repeated or unreadable"),
            _ => write!(f, "a kernel marked it with fault {}", self.code()),
        }
    }
}

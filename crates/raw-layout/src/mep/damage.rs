//! Why a packet cannot be read.

use super::framing::MAX_PADDING;

/// What is wrong with a damaged packet. Places and lengths are in bytes, and count from the packet's start.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum Damage {
    #[error("cut off after {present} of its header's 8 bytes")]
    HeaderCutOff { present: usize },
    #[error("cut off after {present} of its {size} bytes")]
    CutOff { present: usize, size: usize },
    #[error("it starts with {0:#06x} instead of 0xcefa")]
    Magic(u16),
    #[error("it has no sources")]
    NoSources,
    #[error("its size is {size} bytes, too few for {sources} sources")]
    TooShort { size: usize, sources: usize },
    #[error("its size is {size} bytes, but its last MFP ends at byte {end}")]
    TooLong { size: usize, end: usize },
    #[error("its size is {size} bytes, but {present} were given")]
    Surplus { present: usize, size: usize },
    #[error("its table lists source {id:#06x} after {previous:#06x}, but source IDs must ascend")]
    SourceOrder { id: u16, previous: u16 },
    #[error("the MFP of source {id:#06x} reaches to byte {end}, beyond the packet's {size} bytes")]
    MfpOutside { id: u16, end: usize, size: usize },
    #[error("the MFP of source {id:#06x} starts at byte {at}, but what comes before it ends at byte {end}")]
    MfpOverlap { id: u16, at: usize, end: usize },
    #[error("the MFP of source {id:#06x} follows {gap} bytes of padding, more than the limit of {MAX_PADDING}")]
    MfpGap { id: u16, gap: usize },
    #[error("the MFP of source {id:#06x}, at byte {at} of the packet, starts with {found:#06x} instead of 0x40ce")]
    MfpMagic { id: u16, at: usize, found: u16 },
    #[error("the MFP of source {id:#06x} says that it is of source {found:#06x}")]
    MfpSource { id: u16, found: u16 },
    #[error("the MFP of source {id:#06x} has {found} fragments, but that of source {other:#06x} has {expected}")]
    MfpCount { id: u16, found: usize, other: u16, expected: usize },
    #[error("the MFP of source {id:#06x} starts at event {found}, but that of source {other:#06x} at {expected}")]
    MfpEvent { id: u16, found: u64, other: u16, expected: u64 },
    #[error("the MFP of source {id:#06x} pads its fragments to 2^{bits} bytes, more than an MFP can hold")]
    MfpAlignment { id: u16, bits: u8 },
    #[error("the MFP of source {id:#06x} has a size of {size} bytes, but its header and fragments take {needed}")]
    MfpSize { id: u16, size: usize, needed: usize },
    #[error("the MFP of source {id:#06x} marks the end of a run, but its fragments are not empty")]
    EndOfRunWithData { id: u16 },
}

//! The header in front of each record: 48 bytes today, and 18 to 78 in the other versions.

use super::{Damage, MAX_RECORD_LEN, compression, event};
use crate::Odin;
use crate::words::u32_at;

/// The length of version 3, which is the one that is written.
pub(super) const LEN: usize = 48;
/// The length of versions 2 and 4. No record is shorter.
pub(super) const SHORT_LEN: usize = 20;
/// How many bytes [`Frame::parse`] may look at: the longest header, and the start of its body.
pub(super) const LOOK_AHEAD: usize = 18 + 4 * 15 + compression::BLOCK_HEADER_LEN;
pub(super) const CHECKSUM_AT: usize = 12;
/// From version 2 on, the checksum covers everything from here to the end of the record.
pub(super) const CHECKED_FROM: usize = 16;
const COMPRESSION_AT: usize = 16;
pub(crate) const VERSION_AT: usize = 17;
const BODY_TYPE_AT: usize = 18;
const MASK_AT: usize = 20;
const MASK_AT_IN_VERSION_0: usize = 24;
const RUN_AT: usize = 36;
const ORBIT_AT: usize = 40;
const BUNCH_AT: usize = 44;

/// Version 3 in the high half, and its seven words of mask, run, orbit and bunch in the low half.
pub(crate) const VERSION_3: u8 = 0x37;
pub(super) const BODY_BANKS: u8 = 1;
pub(super) const BODY_MEP: u8 = 2;

/// The part of a record's header that describes its event. The default has every bit set, which means "not known".
///
/// To identify an event use [`Event::odin`](super::Event::odin): Allen leaves `orbit` and `bunch` uninitialised.
/// Only version 3 of the header gives all of this. Version 0 gives the mask, and the others nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// After a trigger, the three words of routing bits and then all ones.
    pub trigger_mask: [u32; 4],
    /// The run number.
    pub run: u32,
    /// The turn of the LHC.
    pub orbit: u32,
    /// The bunch crossing within the turn.
    pub bunch: u32,
}

impl Default for Header {
    fn default() -> Self {
        Self { trigger_mask: [u32::MAX; 4], run: u32::MAX, orbit: u32::MAX, bunch: u32::MAX }
    }
}

impl From<&Odin> for Header {
    fn from(odin: &Odin) -> Self {
        Self { run: odin.run, orbit: odin.orbit, bunch: odin.bunch.into(), ..Self::default() }
    }
}

impl Header {
    pub(super) fn parse(record: &[u8], version: u8) -> Self {
        let mask = |at| std::array::from_fn(|i| u32_at(record, at + 4 * i));
        match version {
            0 => Self { trigger_mask: mask(MASK_AT_IN_VERSION_0), ..Self::default() },
            3 => Self {
                trigger_mask: mask(MASK_AT),
                run: u32_at(record, RUN_AT),
                orbit: u32_at(record, ORBIT_AT),
                bunch: u32_at(record, BUNCH_AT),
            },
            _ => Self::default(),
        }
    }

    /// The header of a record of `size` bytes, with no checksum yet.
    pub(super) fn encode(&self, size: u32, compression: u8) -> [u8; LEN] {
        let format = u32::from_le_bytes([compression, VERSION_3, BODY_BANKS, 0]);
        let [m0, m1, m2, m3] = self.trigger_mask;
        let words = [size, size, size, 0, format, m0, m1, m2, m3, self.run, self.orbit, self.bunch];
        std::array::from_fn(|i| words[i / 4].to_le_bytes()[i % 4])
    }
}

/// The three copies of the record's size. `bytes` must hold at least 12.
pub(super) fn sizes(bytes: &[u8]) -> [u32; 3] {
    [u32_at(bytes, 0), u32_at(bytes, 4), u32_at(bytes, 8)]
}

/// The version that the byte at [`VERSION_AT`] stands for, and the length of such a header.
pub(super) fn version_and_len(format: u8) -> Option<(u8, usize)> {
    match (format >> 4, format & 0xF) {
        // Version 0 has no version field, and is known by its length.
        (_, 1) => Some((0, 40)),
        (1, words) => Some((1, 18 + 4 * usize::from(words))),
        (version @ (2 | 4), 0) => Some((version, SHORT_LEN)),
        (3, 7) => Some((3, LEN)),
        _ => None,
    }
}

/// How a record divides into header and body.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub(super) version: u8,
    pub(super) body_at: usize,
    /// With the header.
    pub(super) len: usize,
}

impl Frame {
    /// The frame of the record that `bytes` starts with, if its header is whole and sound.
    pub(super) fn parse(bytes: &[u8]) -> Result<Self, Damage> {
        let format = bytes.get(VERSION_AT).copied().unwrap_or(VERSION_3);
        let known = version_and_len(format);
        let expected = known.map_or(SHORT_LEN, |(_, len)| len);
        if bytes.len() < expected {
            return Err(Damage::HeaderCutOff { present: bytes.len(), expected });
        }
        let [size, second, third] = sizes(bytes);
        if size != second || size != third {
            return Err(Damage::SizesDiffer([size, second, third]));
        }
        if size as usize > MAX_RECORD_LEN {
            return Err(Damage::Size(size));
        }
        let (version, body_at) = known.ok_or(Damage::HeaderVersion { version: format >> 4, words: format & 0xF })?;
        let mut frame = Self { version, body_at, len: size as usize };
        if frame.is_test_beam() {
            frame.len += body_at;
        }
        if !(body_at..=MAX_RECORD_LEN).contains(&frame.len) {
            return Err(Damage::Size(size));
        }
        // One byte in eight passes for these versions, and a run of zeros for their sizes.
        if frame.is_test_beam() && !frame.fits_body(bytes) {
            return Err(Damage::NoBody { version });
        }
        Ok(frame)
    }

    /// Whether `bytes` starts with a header that is convincing in a place where none need be.
    ///
    /// Equal sizes are still equal when read a byte or two early after zeros, so more than they are tested.
    #[inline]
    pub(super) fn is_plausible(bytes: &[u8]) -> bool {
        let is_sound = |frame: Self| {
            let has_type = matches!(frame.body_type(bytes), BODY_BANKS | BODY_MEP);
            // Versions 2 and 4 are short, and their byte is a common one in any data.
            has_type && (frame.version == 3 || frame.len == frame.body_at || frame.fits_body(bytes))
        };
        bytes.len() >= SHORT_LEN && bytes[..4] == bytes[4..8] && Self::parse(bytes).is_ok_and(is_sound)
    }

    /// Versions 0 and 1, whose size and checksum leave the header out, and which have no body type.
    pub(super) fn is_test_beam(self) -> bool {
        self.version < 2
    }

    pub(super) fn body_type(self, record: &[u8]) -> u8 {
        if self.is_test_beam() { BODY_BANKS } else { record[BODY_TYPE_AT] }
    }

    /// Whether the body starts as the header says, with a bank or a compressed block.
    fn fits_body(self, record: &[u8]) -> bool {
        let (start, len) = (&record[self.body_at..], self.len - self.body_at);
        match level(record) {
            0 => event::starts_banks(start, len),
            _ => compression::starts_block(start, len),
        }
    }
}

/// The effort that went into compressing the body; 0 if it is plain.
pub(super) fn level(record: &[u8]) -> u8 {
    record[COMPRESSION_AT] & 0xF
}

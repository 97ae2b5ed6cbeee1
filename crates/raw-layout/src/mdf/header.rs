//! The 48 bytes in front of each record.

use super::{Damage, MAX_RECORD_LEN};
use crate::Odin;
use crate::words::u32_at;

pub(super) const LEN: usize = 48;
pub(super) const CHECKSUM_AT: usize = 12;
/// The checksum covers everything from here to the end of the record.
pub(super) const CHECKED_FROM: usize = 16;
pub(super) const COMPRESSION_AT: usize = 16;
pub(super) const VERSION_AT: usize = 17;
pub(super) const BODY_TYPE_AT: usize = 18;
const MASK_AT: usize = 20;
const RUN_AT: usize = 36;
const ORBIT_AT: usize = 40;
const BUNCH_AT: usize = 44;

/// Version 3 in the high half, and its seven words of mask, run, orbit and bunch in the low half.
pub(super) const VERSION_3: u8 = 0x37;
pub(super) const BODY_BANKS: u8 = 1;
pub(super) const BODY_MEP: u8 = 2;

/// The part of a record's header that describes its event. The default has every bit set, which means "not known".
///
/// To identify an event use [`Event::odin`](super::Event::odin): Allen leaves `orbit` and `bunch` uninitialised.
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
    pub(super) fn parse(record: &[u8]) -> Self {
        Self {
            trigger_mask: std::array::from_fn(|i| u32_at(record, MASK_AT + 4 * i)),
            run: u32_at(record, RUN_AT),
            orbit: u32_at(record, ORBIT_AT),
            bunch: u32_at(record, BUNCH_AT),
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

/// The length of the record that `bytes` starts with, if its header is whole and sound.
pub(super) fn record_len(bytes: &[u8]) -> Result<usize, Damage> {
    if bytes.len() < LEN {
        return Err(Damage::HeaderCutOff { present: bytes.len() });
    }
    let [size, second, third] = sizes(bytes);
    if size != second || size != third {
        return Err(Damage::SizesDiffer([size, second, third]));
    }
    if !(LEN..=MAX_RECORD_LEN).contains(&(size as usize)) {
        return Err(Damage::Size(size));
    }
    match bytes[VERSION_AT] {
        VERSION_3 => Ok(size as usize),
        other => Err(Damage::HeaderVersion { version: other >> 4, words: other & 0xF }),
    }
}

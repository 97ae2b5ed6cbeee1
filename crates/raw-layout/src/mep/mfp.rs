//! The multi-fragment packet: a header, each fragment's type, each fragment's size, and the fragments.

use super::Damage;
use crate::words::{pad4, u16_at, u32_at};

pub(super) const HEADER_LEN: usize = 20;
pub(super) const MAGIC: u16 = 0x40CE;
/// The event ID of an MFP that marks the end of a run.
pub(super) const END_OF_RUN: u64 = u64::MAX;

/// The fixed fields of an MFP.
#[derive(Clone, Copy)]
pub(super) struct Header {
    pub magic: u16,
    pub count: usize,
    /// In bytes, of the whole MFP.
    pub size: usize,
    pub first_event: u64,
    pub source_id: u16,
    pub alignment_bits: u8,
    pub version: u8,
}

impl Header {
    /// `bytes` must hold at least [`HEADER_LEN`].
    pub fn parse(bytes: &[u8]) -> Self {
        Self {
            magic: u16_at(bytes, 0),
            count: u16_at(bytes, 2).into(),
            size: u32_at(bytes, 4) as usize,
            first_event: u64::from(u32_at(bytes, 8)) | u64::from(u32_at(bytes, 12)) << 32,
            source_id: u16_at(bytes, 16),
            alignment_bits: bytes[18],
            version: bytes[19],
        }
    }

    /// The count and the size must fit their fields.
    pub fn encode(&self, out: &mut Vec<u8>) {
        out.extend(self.magic.to_le_bytes());
        out.extend((self.count as u16).to_le_bytes());
        out.extend((self.size as u32).to_le_bytes());
        out.extend(self.first_event.to_le_bytes());
        out.extend(self.source_id.to_le_bytes());
        out.extend([self.alignment_bits, self.version]);
    }

    /// Where the first fragment starts in `mfp`, which must reach to the end of the sizes.
    ///
    /// That is either right after the sizes or at the next multiple of the alignment. Only the MFP's size tells which.
    pub fn fragments_at(&self, mfp: &[u8]) -> Result<usize, Damage> {
        let (id, bits) = (self.source_id, self.alignment_bits);
        if u32::from(bits) >= u32::BITS {
            return Err(Damage::MfpAlignment { id, bits });
        }
        let fragments = padded_sum(&mfp[sizes_at(self.count)..][..2 * self.count], bits);
        let earliest = arrays_end(self.count);
        if self.first_event == END_OF_RUN && fragments != 0 {
            return Err(Damage::EndOfRunWithData { id });
        }
        let start = self.size.checked_sub(fragments);
        start.filter(|&start| start == earliest || start == padded(earliest, bits)).ok_or(Damage::MfpSize {
            id,
            size: self.size,
            needed: earliest + fragments,
        })
    }
}

/// Where the sizes start in an MFP of `count` fragments. The types start at [`HEADER_LEN`].
pub(super) const fn sizes_at(count: usize) -> usize {
    HEADER_LEN + pad4(count)
}

/// Where the sizes end, with their padding.
pub(super) const fn arrays_end(count: usize) -> usize {
    sizes_at(count) + pad4(2 * count)
}

/// Rounds `len` up to a multiple of 2^`bits`.
#[inline]
pub(super) const fn padded(len: usize, bits: u8) -> usize {
    let mask = (1 << bits) - 1;
    (len + mask) & !mask
}

/// The bytes that fragments of these `u16` sizes take. There are at most 65,535, and `bits` is below 32.
pub(super) fn padded_sum(sizes: &[u8], bits: u8) -> usize {
    // Counted in units of the alignment, the sum fits in 32 bits. So it needs no overflow check, and vectorises.
    let mask = (1_u32 << bits) - 1;
    let units = sizes.as_chunks().0.iter().map(|&size| u32::from(u16::from_le_bytes(size)).wrapping_add(mask) >> bits);
    (units.fold(0, u32::wrapping_add) as usize) << bits
}

/// Whether an MFP whose size agrees with its fragments starts at any word of `bytes`.
pub(crate) fn holds_mfp(bytes: &[u8]) -> bool {
    (0..bytes.len().saturating_sub(HEADER_LEN)).step_by(4).filter(|&at| u16_at(bytes, at) == MAGIC).any(|at| {
        let (mfp, header) = (&bytes[at..], Header::parse(&bytes[at..]));
        mfp.len() >= arrays_end(header.count) && header.fragments_at(mfp).is_ok()
    })
}

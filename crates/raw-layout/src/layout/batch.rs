//! Reads the four arrays in either layout.

use super::{Layout, Packed};
use crate::BankType;
use crate::words::{u16_at, u32_at};

/// One sub-detector's banks for a batch of events. Every access is checked, so the arrays need not be trusted.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    layout: Layout,
    events: usize,
    data: Array<'a>,
    offsets: Array<'a>,
    sizes: Array<'a>,
    types: Array<'a>,
}

/// Why a [`Batch`] cannot answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum BatchError {
    #[error("there is no event {event} in a batch of {events}")]
    NoSuchEvent { event: usize, events: usize },
    #[error("there is no bank {bank} among the {banks} of event {event}")]
    NoSuchBank { event: usize, bank: usize, banks: usize },
    #[error("bytes {start} to {end} lie outside `{array}`, which has {len}")]
    OutOfBounds { array: &'static str, start: u64, end: u64, len: usize },
    #[error("bank {bank} of event {event} has source ID {found:#x}, which does not fit in 16 bits")]
    SourceId { event: usize, bank: usize, found: u64 },
}

impl<'a> Batch<'a> {
    /// Reads what [`Packer::pack`](super::Packer::pack) wrote to `buffer`.
    pub fn new(packed: &Packed, buffer: &'a [u8]) -> Result<Self, BatchError> {
        let buffer = Array { name: "buffer", bytes: buffer };
        let array = |name, range: &std::ops::Range<usize>| {
            buffer.slice(range.start as u64, range.len() as u64).map(|bytes| Array { name, bytes })
        };
        Ok(Self {
            layout: packed.layout,
            events: packed.events,
            data: array("data", &packed.data)?,
            offsets: array("offsets", &packed.offsets)?,
            sizes: array("sizes", &packed.sizes)?,
            types: array("types", &packed.types)?,
        })
    }

    /// The number of events.
    pub fn events(&self) -> usize {
        self.events
    }

    /// The number of banks of `event`. In the MEP layout that includes the [absent](BankType::ABSENT) ones.
    pub fn bank_count(&self, event: usize) -> Result<usize, BatchError> {
        if event >= self.events {
            return Err(BatchError::NoSuchEvent { event, events: self.events });
        }
        let count = match self.layout {
            Layout::Allen => self.data.word_at(self.offsets.word(event as u64)?),
            Layout::Mep => self.offsets.word(0),
        };
        Ok(count? as usize)
    }

    /// A bank's payload, without padding.
    pub fn payload(&self, event: usize, bank: usize) -> Result<&'a [u8], BatchError> {
        let count = self.check(event, bank)?;
        let start = match self.layout {
            Layout::Allen => self.allen_fragment(event, bank, count)? + 4,
            Layout::Mep => self.offsets.word(count.saturating_mul(1 + event as u64).saturating_add(2 + bank as u64))?,
        };
        self.data.slice(start, self.size(event, bank)? as u64)
    }

    /// The length of a bank's payload in bytes.
    pub fn size(&self, event: usize, bank: usize) -> Result<usize, BatchError> {
        let index = self.value_index(self.sizes, event, bank)?;
        Ok(u16_at(self.sizes.slice(index.saturating_mul(2), 2)?, 0).into())
    }

    /// A bank's type. Test it before decoding, since error banks are kept.
    pub fn bank_type(&self, event: usize, bank: usize) -> Result<BankType, BatchError> {
        let index = self.value_index(self.types, event, bank)?;
        Ok(BankType(self.types.slice(index, 1)?[0]))
    }

    /// A bank's source ID.
    pub fn source_id(&self, event: usize, bank: usize) -> Result<u16, BatchError> {
        let count = self.check(event, bank)?;
        let found = match self.layout {
            Layout::Allen => self.data.word_at(self.allen_fragment(event, bank, count)?)?,
            Layout::Mep => self.offsets.word(2 + bank as u64)?,
        };
        u16::try_from(found).map_err(|_| BatchError::SourceId { event, bank, found })
    }

    /// The number of banks of `event`, if `bank` is one of them.
    fn check(&self, event: usize, bank: usize) -> Result<u64, BatchError> {
        let banks = self.bank_count(event)?;
        if bank < banks { Ok(banks as u64) } else { Err(BatchError::NoSuchBank { event, bank, banks }) }
    }

    /// The position in `data` of the source ID that leads a fragment.
    fn allen_fragment(&self, event: usize, bank: usize, count: u64) -> Result<u64, BatchError> {
        let block = self.offsets.word(event as u64)?;
        Ok(block + 4 * (count + 2) + self.data.word_at(block + 4 + 4 * bank as u64)?)
    }

    /// The index of a bank's value in `sizes` or `types`.
    fn value_index(&self, array: Array<'_>, event: usize, bank: usize) -> Result<u64, BatchError> {
        self.check(event, bank)?;
        let (row, within) = match self.layout {
            Layout::Allen => (event, bank),
            Layout::Mep => (bank, event),
        };
        Ok(array.word(row as u64)?.saturating_add(within as u64))
    }
}

/// Positions are 64 bits wide, so that sums of stored offsets cannot wrap.
#[derive(Clone, Copy, Debug)]
struct Array<'a> {
    name: &'static str,
    bytes: &'a [u8],
}

impl<'a> Array<'a> {
    fn slice(self, start: u64, len: u64) -> Result<&'a [u8], BatchError> {
        let end = start.saturating_add(len);
        if end > self.bytes.len() as u64 {
            return Err(BatchError::OutOfBounds { array: self.name, start, end, len: self.bytes.len() });
        }
        Ok(&self.bytes[start as usize..end as usize])
    }

    fn word_at(self, byte: u64) -> Result<u64, BatchError> {
        Ok(u32_at(self.slice(byte, 4)?, 0).into())
    }

    fn word(self, index: u64) -> Result<u64, BatchError> {
        self.word_at(index.saturating_mul(4))
    }
}

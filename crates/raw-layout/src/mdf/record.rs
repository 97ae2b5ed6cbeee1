//! A record as it is stored.

use std::fmt;

use super::checksum::checksum;
use super::{Cause, Damage, Error, Event, Header, Unsupported, compression, header};
use crate::words::u32_at;

/// One record, cut from the stream but not yet checked.
#[derive(Clone)]
pub struct Record {
    offset: u64,
    /// The header, which the reader has found sound, and the body.
    bytes: Vec<u8>,
}

impl Record {
    pub(super) fn new(offset: u64, bytes: Vec<u8>) -> Self {
        Self { offset, bytes }
    }

    /// Where the record starts in the input.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bytes it takes there, header included.
    pub fn stored_len(&self) -> usize {
        self.bytes.len()
    }

    /// What the header says about the event.
    pub fn header(&self) -> Header {
        Header::parse(&self.bytes)
    }

    /// The stored checksum, if the writer made one.
    pub fn checksum(&self) -> Option<u32> {
        Some(u32_at(&self.bytes, header::CHECKSUM_AT)).filter(|&stored| stored != 0)
    }

    /// Verifies the checksum, decompresses the body and checks the framing of every bank.
    ///
    /// A plain body is not copied. A failure here does not affect the [`Reader`](super::Reader).
    pub fn unpack(self) -> Result<Event, Error> {
        let (offset, len) = (self.offset, self.bytes.len() as u64);
        self.into_event().map_err(|cause| Error::new(offset, len, cause))
    }

    fn level(&self) -> u8 {
        self.bytes[header::COMPRESSION_AT] & 0xF
    }

    fn into_event(self) -> Result<Event, Cause> {
        // First, so that a flipped bit is called damage and not an unsupported feature.
        if let Some(stored) = self.checksum() {
            let computed = checksum(&self.bytes[header::CHECKED_FROM..]);
            if computed != stored {
                return Err(Damage::Checksum { stored, computed }.into());
            }
        }
        match self.bytes[header::BODY_TYPE_AT] {
            header::BODY_BANKS => {}
            header::BODY_MEP => return Err(Unsupported::MepBody.into()),
            other => return Err(Damage::BodyType(other).into()),
        }
        match self.level() {
            0 => Event::new(self.offset, self.header(), self.bytes, header::LEN),
            1..=9 => Event::new(self.offset, self.header(), compression::expand(&self.bytes[header::LEN..])?, 0),
            other => Err(Damage::CompressionLevel(other).into()),
        }
    }
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record").field("offset", &self.offset).field("stored_len", &self.stored_len()).finish()
    }
}

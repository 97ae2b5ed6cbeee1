//! A record as it is stored.

use std::fmt;

use bytes::Bytes;

use super::checksum::{checksum, checksums, matches_old_crc};
use super::header::{self, Frame};
use super::{Damage, Event, Events, Header, Unsupported, compression};
use crate::words::u32_at;
use crate::{Cause, Format, ReadError};

/// One record, cut from the stream but not yet checked. It is cheap to clone.
#[derive(Clone)]
pub struct Record {
    offset: u64,
    frame: Frame,
    /// Whether a header or the end of the input follows, which shows that the frame is right.
    is_confirmed: bool,
    /// The header, which the reader has found sound, and the body.
    bytes: Bytes,
}

impl Record {
    pub(super) fn new(offset: u64, frame: Frame, is_confirmed: bool, bytes: Bytes) -> Self {
        Self { offset, frame, is_confirmed, bytes }
    }

    /// Where the record starts in the input.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How many bytes it takes there, header included.
    pub fn stored_len(&self) -> usize {
        self.bytes.len()
    }

    /// How many bytes its body claims to need once unpacked. Unpacking never yields more.
    pub fn plain_len(&self) -> usize {
        let body = &self.bytes[self.frame.body_at..];
        compression::claimed_len(body).filter(|_| header::level(&self.bytes) != 0).unwrap_or(body.len())
    }

    /// What the header says about the event.
    pub fn header(&self) -> Header {
        Header::parse(&self.bytes, self.frame.version)
    }

    /// The stored checksum, if the writer made one.
    pub fn checksum(&self) -> Option<u32> {
        Some(u32_at(&self.bytes, header::CHECKSUM_AT)).filter(|&stored| stored != 0)
    }

    /// Verifies the checksum, decompresses the body and checks the framing of every bank. Gives one event, or each
    /// crossing of a time-alignment (TAE) group.
    ///
    /// A plain body is not copied. A failure here does not affect the [`Reader`](super::Reader).
    pub fn events(self) -> Result<Events, ReadError> {
        let computed = checksum(self.checked_bytes());
        self.into_events(computed)
    }

    /// As [`Self::events`], for a caller that cannot keep a time-alignment group together: it refuses one.
    pub fn unpack(self) -> Result<Event, ReadError> {
        let offset = self.offset;
        let event = self.events()?.next().filter(|event| event.crossing().is_none());
        event.ok_or_else(|| ReadError::new(Format::Mdf, offset, 0, Unsupported::Tae))
    }

    /// What the checksum covers, which is nothing if there is none.
    fn checked_bytes(&self) -> &[u8] {
        match self.checksum() {
            None => &[],
            Some(_) if self.frame.is_test_beam() => &self.bytes[self.frame.body_at..],
            Some(_) => &self.bytes[header::CHECKED_FROM..],
        }
    }

    /// `computed` is the checksum of [`Self::checked_bytes`].
    fn into_events(self, computed: u32) -> Result<Events, ReadError> {
        (self.plain_body(computed))
            .and_then(|body| Ok(Events::new(self.offset, self.header(), body)?))
            .map_err(|cause| ReadError::new(Format::Mdf, self.offset, self.bytes.len() as u64, cause))
    }

    fn plain_body(&self, computed: u32) -> Result<Bytes, Cause> {
        // First, so that a flipped bit is called damage and not an unsupported feature.
        if let Some(stored) = self.checksum()
            && stored != computed
            && !(self.frame.is_test_beam() && matches_old_crc(self.checked_bytes(), stored))
        {
            return Err(Damage::Checksum { stored, computed }.into());
        }
        match self.frame.body_type(&self.bytes) {
            header::BODY_BANKS => {}
            // A flipped bit can turn version 1 into 3, and its trigger mask into a body type.
            header::BODY_MEP if self.is_confirmed => return Err(Unsupported::MepBody.into()),
            other => return Err(Damage::BodyType(other).into()),
        }
        match header::level(&self.bytes) {
            0 => Ok(self.bytes.slice(self.frame.body_at..)),
            1..=compression::MAX_STORED_LEVEL => Ok(compression::expand(&self.bytes[self.frame.body_at..])?.into()),
            other => Err(Damage::CompressionLevel(other).into()),
        }
    }
}

/// Does [`Record::events`] on each record, but verifies their checksums side by side, which is several times faster.
///
/// It is fastest with 16 records or more. All are unpacked at once, so limit the sum of their [`Record::plain_len`].
pub fn unpack_all(records: Vec<Record>) -> Vec<Result<Events, ReadError>> {
    let computed = checksums(&records.iter().map(Record::checked_bytes).collect::<Vec<_>>());
    records.into_iter().zip(computed).map(|(record, computed)| record.into_events(computed)).collect()
}

impl fmt::Debug for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Record").field("offset", &self.offset).field("stored_len", &self.stored_len()).finish()
    }
}

//! The banks in a record's plain body.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use bytes::Bytes;
use smallvec::{SmallVec, smallvec};

use super::{Crossing, Damage, Header, header, tae};
use crate::bank::BANK_HEADER_LEN;
use crate::words::{pad4, u16_at};
use crate::{Bank, BankType, Odin, OdinError};

pub(super) const BANK_MAGIC: u16 = 0xCBCB;
const STATUS_VERSION: u8 = 16;

/// The events of one record: a single one, or the crossings of a time-alignment group in order. Never none.
#[derive(Clone, Debug)]
pub struct Events(smallvec::IntoIter<[Event; 1]>);

impl Events {
    pub(super) fn new(offset: u64, header: Header, body: Bytes) -> Result<Self, Damage> {
        let whole = Event::new(offset, header, &body, 0..body.len(), None)?;
        let mut banks = Banks(&body);
        let events: SmallVec<_> = match banks.next() {
            Some(table) if table.kind == BankType::TAE_HEADER => {
                (tae::crossings(table.payload, body.len() - banks.0.len()..body.len())?.into_iter())
                    .map(|(crossing, place)| Event::new(offset, header, &body, place, Some(crossing)))
                    .collect::<Result<_, _>>()?
            }
            _ => smallvec![whole],
        };
        Ok(Self(events.into_iter()))
    }
}

impl Iterator for Events {
    type Item = Event;

    fn next(&mut self) -> Option<Event> {
        self.0.next()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Events {}

impl FusedIterator for Events {}

/// One event, with the framing of all its banks checked. It is cheap to clone.
#[derive(Clone)]
pub struct Event {
    offset: u64,
    header: Header,
    crossing: Option<Crossing>,
    banks: Bytes,
    odin_count: usize,
    /// The position of an ODIN bank in `banks`.
    odin_at: usize,
}

impl Event {
    /// The event whose banks are `body[place]`.
    fn new(
        offset: u64,
        header: Header,
        body: &Bytes,
        place: Range<usize>,
        crossing: Option<Crossing>,
    ) -> Result<Self, Damage> {
        let bytes = &body[..place.end];
        let (mut at, mut bank, mut odin_count, mut odin_at) = (place.start, 0, 0, 0);
        while at < bytes.len() {
            let left = bytes.len() - at;
            let Some(head) = bytes[at..].first_chunk::<BANK_HEADER_LEN>() else {
                return Err(Damage::BankOverrun { bank, at, needed: BANK_HEADER_LEN, left });
            };
            let (found, length) = (u16_at(head, 0), usize::from(u16_at(head, 2)));
            if found != BANK_MAGIC {
                return Err(Damage::BankMagic { bank, at, found });
            }
            if length < BANK_HEADER_LEN {
                return Err(Damage::BankTooShort { bank, at, length });
            }
            if pad4(length) > left {
                return Err(Damage::BankOverrun { bank, at, needed: pad4(length), left });
            }
            if BankType(head[4]) == BankType::ODIN {
                (odin_count, odin_at) = (odin_count + 1, at - place.start);
            }
            at += pad4(length);
            bank += 1;
        }
        Ok(Self { offset, header, crossing, banks: body.slice(place), odin_count, odin_at })
    }

    /// Where the event's record starts in the input.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// What the record's header says about the event. The crossings of a group all have the same.
    pub fn header(&self) -> Header {
        self.header
    }

    /// The event's place in its time-alignment (TAE) group, if it is part of one.
    pub fn crossing(&self) -> Option<Crossing> {
        self.crossing
    }

    /// The length of the plain body in bytes; for a crossing, of its own part.
    pub fn body_len(&self) -> usize {
        self.banks.len()
    }

    /// The plain body, which the banks' payloads are slices of.
    pub fn body(&self) -> &[u8] {
        &self.banks
    }

    /// The banks in file order. A DAQ status bank, which only repeats the record's header, is left out.
    #[inline]
    pub fn banks(&self) -> impl Iterator<Item = Bank<'_>> + Clone {
        Banks(&self.banks)
    }

    /// Decodes the event's ODIN bank. It is an error to have none, or several.
    pub fn odin(&self) -> Result<Odin, OdinError> {
        match Banks(&self.banks[self.odin_at..]).next() {
            Some(bank) if self.odin_count == 1 => Odin::decode(bank),
            _ => Err(OdinError::Count(self.odin_count)),
        }
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event").field("offset", &self.offset).field("body_len", &self.body_len()).finish()
    }
}

/// Walks what is left of a checked body.
#[derive(Clone)]
struct Banks<'a>(&'a [u8]);

impl<'a> Iterator for Banks<'a> {
    type Item = Bank<'a>;

    #[inline]
    fn next(&mut self) -> Option<Bank<'a>> {
        loop {
            let &[_, _, length_low, length_high, kind, version, source_low, source_high] = self.0.first_chunk()?;
            let length = usize::from(u16::from_le_bytes([length_low, length_high]));
            let source_id = u16::from_le_bytes([source_low, source_high]);
            let bank = Bank { kind: BankType(kind), version, source_id, payload: &self.0[BANK_HEADER_LEN..length] };
            self.0 = &self.0[pad4(length)..];
            if !is_status(&bank) {
                return Some(bank);
            }
        }
    }
}

/// Whether `start` can be the beginning of `len` bytes of banks.
pub(super) fn starts_banks(start: &[u8], len: usize) -> bool {
    start.first_chunk::<BANK_HEADER_LEN>().is_some_and(|head| {
        u16_at(head, 0) == BANK_MAGIC && (BANK_HEADER_LEN..=len).contains(&usize::from(u16_at(head, 2)))
    })
}

/// Whether `bank` is the copy of a record's header that LHCb's programs keep in memory.
#[inline]
pub(super) fn is_status(bank: &Bank<'_>) -> bool {
    bank.kind == BankType::DAQ && bank.version == STATUS_VERSION
}

/// Whether what follows `bytes` is the payload of a DAQ status bank.
pub(super) fn ends_with_status_header(bytes: &[u8]) -> bool {
    bytes.last_chunk::<BANK_HEADER_LEN>().is_some_and(|head| {
        let is_header_len = usize::from(u16_at(head, 2)) >= BANK_HEADER_LEN + header::SHORT_LEN;
        u16_at(head, 0) == BANK_MAGIC && is_header_len && head[4..] == [BankType::DAQ.0, STATUS_VERSION, 0, 0]
    })
}

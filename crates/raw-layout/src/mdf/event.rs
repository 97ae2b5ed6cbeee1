//! The banks in a record's plain body.

use std::fmt;

use super::{Cause, Damage, Error, Header, Unsupported, header};
use crate::words::{pad4, u16_at};
use crate::{Bank, BankType, Odin, OdinError};

pub(super) const BANK_HEADER_LEN: usize = 8;
pub(super) const BANK_MAGIC: u16 = 0xCBCB;
const STATUS_VERSION: u8 = 16;

/// One event, with the framing of all its banks checked.
#[derive(Clone)]
pub struct Event {
    offset: u64,
    header: Header,
    /// The body is `bytes[body_at..]`.
    bytes: Vec<u8>,
    body_at: usize,
    odin_count: usize,
    /// The position of an ODIN bank in the body.
    odin_at: usize,
}

impl Event {
    pub(super) fn new(offset: u64, header: Header, bytes: Vec<u8>, body_at: usize) -> Result<Self, Cause> {
        let body = &bytes[body_at..];
        let (mut at, mut bank, mut odin_count, mut odin_at) = (0, 0, 0, 0);
        while at < body.len() {
            let left = body.len() - at;
            let Some(head) = body[at..].first_chunk::<BANK_HEADER_LEN>() else {
                return Err(Damage::BankOverrun { bank, at, needed: BANK_HEADER_LEN, left }.into());
            };
            let (found, length) = (u16_at(head, 0), usize::from(u16_at(head, 2)));
            if found != BANK_MAGIC {
                return Err(Damage::BankMagic { bank, at, found }.into());
            }
            if length < BANK_HEADER_LEN {
                return Err(Damage::BankTooShort { bank, at, length }.into());
            }
            if pad4(length) > left {
                return Err(Damage::BankOverrun { bank, at, needed: pad4(length), left }.into());
            }
            if BankType(head[4]) == BankType::ODIN {
                (odin_count, odin_at) = (odin_count + 1, at);
            }
            at += pad4(length);
            bank += 1;
        }
        if Banks(body).next().is_some_and(|first| first.kind == BankType::TAE_HEADER) {
            return Err(Unsupported::Tae.into());
        }
        Ok(Self { offset, header, bytes, body_at, odin_count, odin_at })
    }

    /// Where the event's record starts in the input.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// What the record's header says about the event.
    pub fn header(&self) -> Header {
        self.header
    }

    /// The length of the plain body in bytes.
    pub fn body_len(&self) -> usize {
        self.bytes.len() - self.body_at
    }

    /// The banks in file order. A DAQ status bank, which only repeats the record's header, is left out.
    #[inline]
    pub fn banks(&self) -> impl Iterator<Item = Bank<'_>> + Clone {
        Banks(&self.bytes[self.body_at..])
    }

    /// Decodes the event's ODIN bank. It is an error to have none, or several.
    pub fn odin(&self) -> Result<Odin, Error> {
        match Banks(&self.bytes[self.body_at + self.odin_at..]).next() {
            Some(bank) if self.odin_count == 1 => Odin::decode(bank),
            _ => Err(OdinError::Count(self.odin_count)),
        }
        .map_err(|error| Error::new(self.offset, 0, error))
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

/// Whether `bank` is the copy of a record's header that LHCb's programs keep in memory.
#[inline]
pub(super) fn is_status(bank: &Bank<'_>) -> bool {
    bank.kind == BankType::DAQ && bank.version == STATUS_VERSION
}

/// Whether what follows `bytes` is the payload of a DAQ status bank.
pub(super) fn ends_with_status_header(bytes: &[u8]) -> bool {
    let [magic_low, magic_high] = BANK_MAGIC.to_le_bytes();
    let length = (BANK_HEADER_LEN + header::LEN) as u8;
    bytes.ends_with(&[magic_low, magic_high, length, 0, BankType::DAQ.0, STATUS_VERSION, 0, 0])
}

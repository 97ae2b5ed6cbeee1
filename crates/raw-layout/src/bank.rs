//! The unit of raw data.

use crate::BankType;

/// What MDF puts in front of each payload.
pub(crate) const BANK_HEADER_LEN: usize = 8;

/// What one readout board, or one program, contributed to one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bank<'a> {
    /// What the payload holds.
    pub kind: BankType,
    /// The version of the payload's format.
    pub version: u8,
    /// Who sent it. Since Run 3 the top five bits name the system; see [`SourceRule`](crate::SourceRule).
    pub source_id: u16,
    /// The contents, without header or padding.
    pub payload: &'a [u8],
}

impl Bank<'_> {
    /// The longest payload that an MDF file can hold, in bytes.
    pub const MAX_PAYLOAD: usize = u16::MAX as usize - BANK_HEADER_LEN;
}

/// A [`Bank`] that owns its payload.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnedBank {
    /// What the payload holds.
    pub kind: BankType,
    /// The version of the payload's format.
    pub version: u8,
    /// Who sent it.
    pub source_id: u16,
    /// The contents, without header or padding.
    pub payload: Vec<u8>,
}

impl OwnedBank {
    /// Borrows the bank.
    pub fn as_bank(&self) -> Bank<'_> {
        Bank { kind: self.kind, version: self.version, source_id: self.source_id, payload: &self.payload }
    }
}

impl From<Bank<'_>> for OwnedBank {
    fn from(bank: Bank<'_>) -> Self {
        Self { kind: bank.kind, version: bank.version, source_id: bank.source_id, payload: bank.payload.to_vec() }
    }
}

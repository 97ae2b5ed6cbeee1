//! The HltRoutingBits bank.

use super::error::check_bank;
use super::{HLT1_SOURCE_ID, ReportError};
use crate::words::{from_words, u32_at};
use crate::{Bank, BankType, OwnedBank};

/// 96 flags that send an event to streams. In Run 3, HLT1 owns the first word and HLT2 the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RoutingBits(pub [u32; 3]);

impl RoutingBits {
    /// The bit for an event with an error bank or a corrupt one.
    pub const ERROR_BANKS: u32 = 25;
    /// The bit for an event that was too large to process.
    pub const LARGE_EVENT: u32 = 26;

    /// Sets a bit from 0 to 95.
    pub fn set(&mut self, bit: u32) -> Result<(), ReportError> {
        *self.0.get_mut(bit as usize / 32).ok_or(ReportError::NoSuchBit(bit))? |= 1 << (bit % 32);
        Ok(())
    }

    /// Whether a bit is set. Those above 95 never are.
    pub fn get(&self, bit: u32) -> bool {
        self.0.get(bit as usize / 32).is_some_and(|word| word >> (bit % 32) & 1 == 1)
    }

    /// The [`trigger_mask`](crate::mdf::Header::trigger_mask) of a record with these bits.
    pub fn trigger_mask(&self) -> [u32; 4] {
        [self.0[0], self.0[1], self.0[2], u32::MAX]
    }

    /// Decodes a bank.
    pub fn decode(bank: Bank<'_>) -> Result<Self, ReportError> {
        check_bank(&bank, BankType::HLT_ROUTING_BITS)?;
        if bank.version != 0 {
            return Err(ReportError::Version { kind: bank.kind, version: bank.version });
        }
        if bank.payload.len() != 12 {
            return Err(ReportError::Length { kind: bank.kind, len: bank.payload.len(), expected: "12" });
        }
        Ok(Self(std::array::from_fn(|i| u32_at(bank.payload, 4 * i))))
    }

    /// Encodes HLT1's bank.
    pub fn encode(&self) -> OwnedBank {
        let payload = from_words(self.0);
        OwnedBank { kind: BankType::HLT_ROUTING_BITS, version: 0, source_id: HLT1_SOURCE_ID, payload }
    }
}

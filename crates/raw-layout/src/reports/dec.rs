//! The HltDecReports bank.

use super::error::{check_bank, check_limit};
use super::{HLT1_SOURCE_ID, ReportError};
use crate::words::from_words;
use crate::{Bank, BankType, OwnedBank};

/// The decision of every configured line, whether it fired or not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DecReports {
    /// Identifies the table of line names, which is kept outside the file. 0 if there is none, as before version 3.
    pub key: u32,
    /// The trigger configuration key. 0 in version 0.
    pub tck: u32,
    /// The program that decided; Allen writes 1. 0 in version 0.
    pub task_id: u32,
    /// The lines, by rising ID.
    pub lines: Vec<LineReport>,
}

/// What one line decided.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LineReport {
    /// The line's number, counted from 1.
    pub id: u16,
    /// Whether it fired.
    pub decision: bool,
    /// Three error flags.
    pub errors: u8,
    /// How many candidates it selected. The bank stores any number above 15 as 15.
    pub candidates: u32,
    /// How far the line ran; Allen writes 1.
    pub stage: u8,
}

impl DecReports {
    /// The most lines that fit in the bank.
    pub const MAX_LINES: usize = Bank::MAX_PAYLOAD / 4 - 3;

    /// Decodes a bank of version 0 to 3.
    pub fn decode(bank: Bank<'_>) -> Result<Self, ReportError> {
        check_bank(&bank, BankType::HLT_DEC_REPORTS)?;
        let mut words = bank.payload.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        let too_short = ReportError::Length {
            kind: bank.kind,
            len: bank.payload.len(),
            expected: if bank.version == 3 { "at least 12" } else { "at least 8" },
        };
        let mut leading = || words.next().ok_or_else(|| too_short.clone());
        let (key, tck, task_id) = match bank.version {
            0 => (0, 0, 0),
            1 | 2 => (0, leading()?, leading()?),
            3 => (leading()?, leading()?, leading()?),
            version => return Err(ReportError::Version { kind: bank.kind, version }),
        };
        Ok(Self { key, tck, task_id, lines: words.map(|word| LineReport::decode(word, bank.version)).collect() })
    }

    /// Encodes HLT1's bank, in version 3.
    pub fn encode(&self) -> Result<OwnedBank, ReportError> {
        check_limit("lines", self.lines.len(), Self::MAX_LINES)?;
        let mut previous = 0;
        for (position, &LineReport { id, errors, .. }) in self.lines.iter().enumerate() {
            if id <= previous {
                return Err(ReportError::LineOrder { position, id });
            }
            if errors > 7 {
                return Err(ReportError::ErrorBits { id, errors });
            }
            previous = id;
        }
        let words = [self.key, self.tck, self.task_id].into_iter().chain(self.lines.iter().map(LineReport::encode));
        let payload = from_words(words);
        Ok(OwnedBank { kind: BankType::HLT_DEC_REPORTS, version: 3, source_id: HLT1_SOURCE_ID, payload })
    }
}

impl LineReport {
    fn decode(word: u32, version: u8) -> Self {
        let (errors, candidates, stage) = match version {
            0 => (word >> 4 & 7, word >> 7 & 0x1FF, word >> 1 & 7),
            _ => (word >> 1 & 7, word >> 4 & 0xF, word >> 8 & 0xFF),
        };
        Self { id: (word >> 16) as u16, decision: word & 1 == 1, errors: errors as u8, candidates, stage: stage as u8 }
    }

    fn encode(&self) -> u32 {
        u32::from(self.decision)
            | u32::from(self.errors) << 1
            | self.candidates.min(15) << 4
            | u32::from(self.stage) << 8
            | u32::from(self.id) << 16
    }
}

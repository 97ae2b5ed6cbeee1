//! Tells which trigger stage wrote a report.

use std::fmt;

use crate::source::{HLT_SYSTEM, system};
use crate::{Bank, BankType};

/// The source ID of HLT1's reports in Run 3.
pub(super) const HLT1_SOURCE_ID: u16 = 0xF900;

/// Before Run 3 the stage was above this bit of the source ID, and the number of a report's piece below it.
pub(super) const OLD_STAGE_SHIFT: u32 = 13;
pub(super) const OLD_PIECE_MASK: u16 = (1 << OLD_STAGE_SHIFT) - 1;
/// The version of SelReports whose writer gave up.
pub(super) const STAND_IN_VERSION: u8 = 99;

/// A stage of the trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Stage(pub u16);

impl Stage {
    /// HLT1 and HLT2 in one report, as in Run 1.
    pub const BOTH: Self = Self(0);
    /// The first stage.
    pub const HLT1: Self = Self(1);
    /// The second stage.
    pub const HLT2: Self = Self(2);

    /// The stage that wrote `bank`, if it holds DecReports, routing bits or SelReports.
    pub fn of(bank: &Bank<'_>) -> Option<Self> {
        Some(Self(match bank.kind {
            BankType::HLT_SEL_REPORTS if bank.version == STAND_IN_VERSION => bank.source_id,
            BankType::HLT_DEC_REPORTS | BankType::HLT_ROUTING_BITS | BankType::HLT_SEL_REPORTS => {
                if has_run3_source(bank) { bank.source_id >> 8 & 7 } else { bank.source_id >> OLD_STAGE_SHIFT }
            }
            _ => return None,
        }))
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::BOTH => f.pad("HLT1+HLT2"),
            Self::HLT1 => f.pad("HLT1"),
            Self::HLT2 => f.pad("HLT2"),
            Self(other) => f.pad(&format!("stage {other}")),
        }
    }
}

/// Whether a report has its stage in bits 8 to 10 of the source ID. Early in Run 3 the system above them was still 0.
pub(super) fn has_run3_source(bank: &Bank<'_>) -> bool {
    let is_new_enough = match bank.kind {
        BankType::HLT_DEC_REPORTS => bank.version >= 3,
        BankType::HLT_SEL_REPORTS => bank.version >= 12,
        _ => true,
    };
    system(bank.source_id) == HLT_SYSTEM || (system(bank.source_id) == 0 && is_new_enough)
}

/// Whether a new HLT1 decision replaces `bank`.
///
/// That holds for the DecReports, routing bits and SelReports of HLT1. It also holds for those that Run 1 wrote for
/// both stages together, which a reader would otherwise take for the new decision.
pub fn is_hlt1_report(bank: &Bank<'_>) -> bool {
    matches!(Stage::of(bank), Some(Stage::HLT1 | Stage::BOTH))
}

//! What can go wrong with a report.

use super::Stage;
use crate::{Bank, BankType};

/// Why a report cannot be decoded or encoded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum ReportError {
    #[error("expected a bank of type {expected}, found {found}")]
    WrongType { expected: BankType, found: BankType },
    #[error("{kind} version {version} is not supported")]
    Version { kind: BankType, version: u8 },
    #[error("the {kind} bank has {len} bytes, but must have {expected}")]
    Length { kind: BankType, len: usize, expected: &'static str },
    #[error("the report needs {count} {what}, but the format holds at most {limit}")]
    TooLarge { what: &'static str, count: usize, limit: usize },
    #[error("line IDs must rise from 1, but the line at position {position} has ID {id}")]
    LineOrder { position: usize, id: u16 },
    #[error("line {id} has error bits {errors:#b}, but only three bits are stored")]
    ErrorBits { id: u16, errors: u8 },
    #[error("there is no routing bit {0}; they run from 0 to 95")]
    NoSuchBit(u32),
    #[error("there is no HltSelReports bank")]
    NoReport,
    #[error("the HltSelReports banks are from both {0} and {1}; decode each stage by itself")]
    SeveralStages(Stage, Stage),
    #[error("expected piece {expected} of the HltSelReports, found piece {found}")]
    Piece { expected: usize, found: usize },
    #[error("the pieces of the HltSelReports have different versions, {0} and {1}")]
    MixedVersions(u8, u8),
    #[error("HltSelReports with Run 3 source IDs in several banks are not supported, but there are {0}")]
    SplitRun3(usize),
    #[error("the HltSelReports are a stand-in (version 99): their writer had too many candidates and stored none")]
    StandIn,
    #[error("the {part} part of the HltSelReports is corrupt: {problem}")]
    Corrupt { part: &'static str, problem: String },
    #[error("the objects of the HltSelReports refer to more than {limit} hits in all, which is refused")]
    TooManyHits { limit: usize },
    #[error("there is no object {object} among the {objects} of the HltSelReports")]
    NoSuchObject { object: u32, objects: usize },
    #[error("object {object} of the HltSelReports is a selection, but lacks a line ID or links to hits")]
    BadSelection { object: u32 },
}

impl ReportError {
    /// Whether encoding failed at one of the format's limits, so that a smaller report would succeed.
    pub fn is_too_large(&self) -> bool {
        matches!(self, Self::TooLarge { .. })
    }
}

/// Refuses a bank that is not of the `expected` type, or not made of whole words.
pub(super) fn check_bank(bank: &Bank<'_>, expected: BankType) -> Result<(), ReportError> {
    if bank.kind != expected {
        return Err(ReportError::WrongType { expected, found: bank.kind });
    }
    if !bank.payload.len().is_multiple_of(4) {
        return Err(ReportError::Length { kind: expected, len: bank.payload.len(), expected: "a multiple of 4" });
    }
    Ok(())
}

pub(super) fn check_limit(what: &'static str, count: usize, limit: usize) -> Result<(), ReportError> {
    if count <= limit { Ok(()) } else { Err(ReportError::TooLarge { what, count, limit }) }
}

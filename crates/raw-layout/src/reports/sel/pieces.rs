//! Cuts a report into banks, and joins them again.

use crate::reports::error::check_bank;
use crate::reports::stage::{OLD_PIECE_MASK, OLD_STAGE_SHIFT, STAND_IN_VERSION, has_run3_source};
use crate::reports::{HLT1_SOURCE_ID, ReportError, Stage};
use crate::{Bank, BankType, OwnedBank};

const KIND: BankType = BankType::HLT_SEL_REPORTS;
const VERSION: u8 = 12;
/// The last version for which it is known how LHCb numbers the pieces.
const SPLIT_VERSION: u8 = 11;
const PIECE_BYTES: usize = 4 * 16_300;

/// The limits on a report's parts keep it to 21 pieces, so their numbers cannot reach the stage's bits.
pub(super) fn split(report: Vec<u8>) -> Vec<OwnedBank> {
    if report.len() <= Bank::MAX_PAYLOAD {
        return vec![OwnedBank { kind: KIND, version: VERSION, source_id: HLT1_SOURCE_ID, payload: report }];
    }
    (report.chunks(PIECE_BYTES).zip(Stage::HLT1.0 << OLD_STAGE_SHIFT..))
        .map(|(piece, source_id)| OwnedBank { kind: KIND, version: SPLIT_VERSION, source_id, payload: piece.to_vec() })
        .collect()
}

/// The version and the bytes of a report, from one stage's banks in order of source ID.
pub(super) fn join<'a>(banks: impl ExactSizeIterator<Item = Bank<'a>>) -> Result<(u8, Vec<u8>), ReportError> {
    let (count, mut first_version, mut report) = (banks.len(), None, Vec::new());
    for (expected, bank) in banks.enumerate() {
        check_bank(&bank, KIND)?;
        match (bank.version, *first_version.get_or_insert(bank.version)) {
            (STAND_IN_VERSION, _) => return Err(ReportError::StandIn),
            (version, _) if version > VERSION => return Err(ReportError::Version { kind: KIND, version }),
            (version, first) if version != first => return Err(ReportError::MixedVersions(first, version)),
            _ => {}
        }
        let found = match has_run3_source(&bank) {
            true if count > 1 => return Err(ReportError::SplitRun3(count)),
            true => bank.source_id & 0xFF,
            false => bank.source_id & OLD_PIECE_MASK,
        };
        if usize::from(found) != expected {
            return Err(ReportError::Piece { expected, found: found.into() });
        }
        report.extend_from_slice(bank.payload);
    }
    Ok((first_version.ok_or(ReportError::NoReport)?, report))
}

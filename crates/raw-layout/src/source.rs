//! Assigns banks to sub-detectors.

use crate::{Bank, BankType};

/// A part of LHCb that is read out and decoded as one, both of its sides together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SubDetector {
    /// The readout supervisor.
    Odin,
    /// The CODEX-b demonstrator.
    Codex,
    /// The vertex locator.
    Velo,
    /// The Cherenkov detector before the magnet.
    Rich1,
    /// The upstream tracker.
    Ut,
    /// The scintillating-fibre tracker.
    SciFi,
    /// The Cherenkov detector after the magnet.
    Rich2,
    /// The luminometer.
    Plume,
    /// The electromagnetic calorimeter.
    Ecal,
    /// The hadronic calorimeter.
    Hcal,
    /// The muon stations.
    Muon,
    /// Readout boards that send test patterns.
    Test,
}

/// How to tell which sub-detector a bank belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceRule {
    /// By the top five bits of the source ID, as in Run 3. Error banks stay with their detector.
    BySource,
    /// By bank type, for older files in which every detector numbers its sources from 0.
    ByType,
}

impl SourceRule {
    /// Picks the rule for an event as Allen does: by source if system 0 has exactly one bank, which would be ODIN's.
    pub fn detect<'a>(banks: impl IntoIterator<Item = Bank<'a>>) -> Self {
        let in_system_0 = banks.into_iter().filter(|bank| system(bank.source_id) == 0 && !is_bookkeeping(bank.kind));
        if in_system_0.take(2).count() == 1 { Self::BySource } else { Self::ByType }
    }

    /// The sub-detector of `bank`, or `None` if it has none or the rule cannot tell.
    ///
    /// [`detect`](Self::detect) can be misled by an unusual event, so each rule gives way to the other where it would
    /// lose a bank: a detector's bank in system 0 goes by its type, and an error bank of any other system by its
    /// source.
    #[inline]
    pub fn sub_detector(self, bank: &Bank<'_>) -> Option<SubDetector> {
        if is_bookkeeping(bank.kind) {
            return None;
        }
        match (self, system(bank.source_id)) {
            (Self::BySource, 0) => of_type(bank.kind).or(bank.kind.is_daq_error().then_some(SubDetector::Odin)),
            (Self::BySource, system) => of_system(system),
            (Self::ByType, system) if bank.kind.is_daq_error() || bank.kind == BankType::VELO_ERROR => {
                of_system(system)
            }
            (Self::ByType, _) => of_type(bank.kind),
        }
    }
}

/// A Run 3 source ID has its system above so many bits of its own number.
const NUMBER_BITS: u32 = 11;
/// The system of the trigger's programs.
pub(crate) const HLT_SYSTEM: u16 = 31;

/// The system field of a Run 3 source ID.
#[inline]
pub(crate) const fn system(source_id: u16) -> u16 {
    source_id >> NUMBER_BITS
}

/// The source ID with the same number in `system`.
pub(crate) const fn in_system(system: u16, source_id: u16) -> u16 {
    system << NUMBER_BITS | source_id & ((1 << NUMBER_BITS) - 1)
}

/// Whether a Run 3 source ID is that of ODIN or a detector.
pub(crate) fn is_readout(source_id: u16) -> bool {
    system(source_id) == 0 || of_system(system(source_id)).is_some()
}

#[inline]
fn is_bookkeeping(kind: BankType) -> bool {
    matches!(
        kind,
        BankType::DAQ
            | BankType::TAE_HEADER
            | BankType::HLT_DEC_REPORTS
            | BankType::HLT_ROUTING_BITS
            | BankType::HLT_SEL_REPORTS
            | BankType::HLT_LUMI_SUMMARY
    )
}

/// Leaves out system 0, which means ODIN only in files with Run 3 source IDs.
#[inline]
fn of_system(system: u16) -> Option<SubDetector> {
    Some(match system {
        1 => SubDetector::Codex,
        2 | 3 => SubDetector::Velo,
        4 => SubDetector::Rich1,
        5 | 6 => SubDetector::Ut,
        7 | 8 => SubDetector::SciFi,
        9 => SubDetector::Rich2,
        10 => SubDetector::Plume,
        11 => SubDetector::Ecal,
        12 => SubDetector::Hcal,
        13 | 14 => SubDetector::Muon,
        15 => SubDetector::Test,
        _ => return None,
    })
}

#[inline]
fn of_type(kind: BankType) -> Option<SubDetector> {
    Some(match kind {
        BankType::ODIN => SubDetector::Odin,
        BankType::VP | BankType::VP_RETINA_CLUSTER => SubDetector::Velo,
        BankType::UT | BankType::UT_ERROR => SubDetector::Ut,
        BankType::FT_CLUSTER => SubDetector::SciFi,
        BankType::MUON | BankType::MUON_ERROR => SubDetector::Muon,
        BankType::ECAL_PACKED => SubDetector::Ecal,
        BankType::HCAL_PACKED => SubDetector::Hcal,
        BankType::PLUME => SubDetector::Plume,
        _ => return None,
    })
}

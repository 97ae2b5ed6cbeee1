//! Decides under which source ID each bank goes into the output, or why it cannot.

use std::fmt;

use crate::source::{HLT_SYSTEM, in_system, system};
use crate::{Bank, BankType, SourceRule};

/// Why the output cannot hold a bank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Obstacle {
    /// It is a trigger's report, and a MEP holds only what the readout sends.
    Report,
    /// It lists the crossings of a time-alignment group, which a MEP holds as separate events.
    Grouping,
    /// It is the data acquisition's bookkeeping.
    Bookkeeping,
    /// Its source ID is an old one, and its type belongs to no detector of Run 3.
    NoSystem,
    /// Its source ID is an old one that needs more than 11 bits.
    NumberTooLarge,
    /// An earlier bank of the event has the same source ID.
    RepeatedSource,
    /// Its payload is longer than [`Bank::MAX_PAYLOAD`], as a MEP's fragment can be.
    TooLong,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Report => "written by a trigger, not by the readout",
            Self::Grouping => "the grouping of time-alignment crossings, which become separate events",
            Self::Bookkeeping => "bookkeeping of the data acquisition",
            Self::NoSystem => "neither the source ID nor the type names a detector",
            Self::NumberTooLarge => "an old source ID above 2047",
            Self::RepeatedSource => "an earlier bank of the event has the same source ID",
            Self::TooLong => "longer than 65,527 bytes",
        })
    }
}

/// A bank's source ID in the output, or why it has none.
pub(super) type Fit = Result<u16, Obstacle>;

/// The banks that fit, under their new source IDs.
pub(super) fn fitted<'a>(
    banks: impl Iterator<Item = Bank<'a>> + Clone,
    fits: &[Fit],
) -> impl Iterator<Item = Bank<'a>> + Clone {
    banks.zip(fits).filter_map(|(bank, fit)| Some(Bank { source_id: fit.ok()?, ..bank }))
}

/// How one of a MEP's fragments fits into an MDF record.
pub(super) fn into_mdf(bank: Bank<'_>) -> Fit {
    match bank.kind {
        BankType::DAQ => Err(Obstacle::Bookkeeping),
        BankType::TAE_HEADER => Err(Obstacle::Grouping),
        _ if bank.payload.len() > Bank::MAX_PAYLOAD => Err(Obstacle::TooLong),
        _ => Ok(bank.source_id),
    }
}

/// How each of an event's banks fits into a MEP. Repeats in ODIN's system are left for the builder to refuse.
pub(super) fn into_mep(banks: &[Bank<'_>], rule: Option<SourceRule>) -> Vec<Fit> {
    let rule = rule.unwrap_or_else(|| SourceRule::detect(banks.iter().copied()));
    let mut fits: Vec<Fit> = banks.iter().map(|bank| run_3_id(bank, rule)).collect();
    let mut repeated = repeats(&fits);
    let is_velo = |bank: &Bank<'_>| matches!(bank.kind, BankType::VP | BankType::VP_RETINA_CLUSTER);
    if repeated.iter().any(|&(a, b)| is_velo(&banks[a]) && is_velo(&banks[b]) && banks[a].kind != banks[b].kind) {
        // Simulation can have both of the VELO's formats under the same Run 3 source IDs. The number alone tells
        // the sensors, so the two systems are free to tell the formats.
        for (fit, bank) in fits.iter_mut().zip(banks).filter(|(_, bank)| is_velo(bank)) {
            *fit = fit.map(|id| in_system(systems(bank.kind)[0], id));
        }
        repeated = repeats(&fits);
    }
    repeated.into_iter().for_each(|(_, later)| fits[later] = Err(Obstacle::RepeatedSource));
    fits
}

/// The positions of each bank whose source ID came before, and of the last bank that had it.
fn repeats(fits: &[Fit]) -> Vec<(usize, usize)> {
    let ids = fits.iter().enumerate().filter_map(|(at, fit)| Some((fit.ok().filter(|&id| system(id) != 0)?, at)));
    let mut ids: Vec<(u16, usize)> = ids.collect();
    ids.sort();
    ids.array_windows().filter(|[a, b]| a.0 == b.0).map(|[a, b]| (a.1, b.1)).collect()
}

fn run_3_id(&Bank { kind, source_id, .. }: &Bank<'_>, rule: SourceRule) -> Fit {
    match kind {
        BankType::HLT_DEC_REPORTS
        | BankType::HLT_ROUTING_BITS
        | BankType::HLT_SEL_REPORTS
        | BankType::HLT_LUMI_SUMMARY
        | BankType::HLT_VERTEX_REPORTS
        | BankType::HLT_TRACK_REPORTS => return Err(Obstacle::Report),
        BankType::DAQ => return Err(Obstacle::Bookkeeping),
        BankType::TAE_HEADER => return Err(Obstacle::Grouping),
        BankType::ODIN => return Ok(source_id),
        _ => {}
    }
    match (system(source_id), systems(kind), rule) {
        (0, [usual, ..], _) => Ok(in_system(*usual, source_id)),
        // It stands in for ODIN's bank.
        (0, [], SourceRule::BySource) if kind.is_daq_error() => Ok(source_id),
        (0, [], _) => Err(Obstacle::NoSystem),
        (system, own @ [_, ..], SourceRule::ByType) if !own.contains(&system) => Err(Obstacle::NumberTooLarge),
        (HLT_SYSTEM, ..) => Err(Obstacle::Report),
        _ => Ok(source_id),
    }
}

/// The systems that send banks of this type. Old source IDs go to the first.
///
/// An old source ID does not tell the side, so where a detector has two systems they keep its types apart.
fn systems(kind: BankType) -> &'static [u16] {
    match kind {
        BankType::VP => &[2, 3],
        BankType::VP_RETINA_CLUSTER => &[3, 2],
        BankType::RICH => &[4, 9],
        BankType::UT => &[5, 6],
        BankType::UT_ERROR => &[6, 5],
        BankType::FT_CLUSTER => &[7, 8],
        BankType::PLUME => &[10],
        BankType::ECAL_PACKED => &[11],
        BankType::CALO => &[11, 12],
        BankType::HCAL_PACKED => &[12],
        BankType::MUON => &[13, 14],
        BankType::MUON_ERROR => &[14, 13],
        _ => &[],
    }
}

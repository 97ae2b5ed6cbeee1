//! The banks that each detector sends.

use std::ops::{Range, RangeInclusive};

use hadrix_event_model::Detector;
use hadrix_event_model::device::raw::{MAX_BANKS, MAX_WORDS};
use hadrix_raw_layout::{Bank, BankType};

/// A type of bank and its version.
pub(crate) type Format = (BankType, u8);

/// What there is to know about a detector's banks without reading one.
pub(crate) struct Formats {
    /// The types that can be decoded, with their versions. Simulation may store the same hits in two of them, so only
    /// the first that an event has is used.
    pub decodable: &'static [(BankType, RangeInclusive<u8>)],
    pub error_type: BankType,
    /// The version in which banks of the error type hold hits like any other.
    pub errors_with_hits: Option<u8>,
    /// The Run 3 source IDs of its two sides.
    pub sources: Range<u16>,
    /// What an event half as busy again as nominal running takes in either layout.
    pub usual_bytes: usize,
}

/// The most payload that one event gives a decoder. Each bank may have a count word.
pub(crate) const MAX_PAYLOAD_BYTES: usize = 4 * (MAX_WORDS + MAX_BANKS) as usize;

const fn systems(first: u16) -> Range<u16> {
    first << 11..(first + 2) << 11
}

static FORMATS: [Formats; 4] = [
    Formats {
        decodable: &[(BankType::VP, 2..=4), (BankType::VP_RETINA_CLUSTER, 2..=4), (BankType::VELO, 4..=4)],
        error_type: BankType::VELO_ERROR,
        errors_with_hits: None,
        sources: systems(2),
        usual_bytes: 20_000,
    },
    Formats {
        decodable: &[(BankType::UT, 3..=4)],
        error_type: BankType::UT_ERROR,
        errors_with_hits: Some(4),
        sources: systems(5),
        usual_bytes: 26_000,
    },
    Formats {
        decodable: &[(BankType::FT_CLUSTER, 4..=8)],
        error_type: BankType::FT_ERROR,
        errors_with_hits: None,
        sources: systems(7),
        usual_bytes: 18_000,
    },
    Formats {
        decodable: &[(BankType::MUON, 2..=3)],
        error_type: BankType::MUON_ERROR,
        errors_with_hits: Some(3),
        sources: systems(13),
        usual_bytes: 5_000,
    },
];

impl Formats {
    #[inline]
    pub fn of(detector: Detector) -> &'static Self {
        &FORMATS[detector as usize]
    }

    /// The place among [`decodable`](Self::decodable) of the type as which a bank is decoded, if it holds hits.
    pub fn rank(&self, bank: &Bank<'_>) -> Option<usize> {
        if bank.kind == self.error_type {
            return (self.errors_with_hits == Some(bank.version)).then_some(0);
        }
        self.decodable.iter().position(|(kind, _)| *kind == bank.kind)
    }

    pub fn can_decode(&self, (kind, version): Format) -> bool {
        self.decodable.iter().any(|(known, versions)| *known == kind && versions.contains(&version))
    }
}

//! What stops a reconstruction. What spoils only one event is a [`Fault`](hadrix_event_model::Fault).

use std::ops::RangeInclusive;

use hadrix_event_model::Detector;
use hadrix_event_model::device::muon::MUON_MAX_GROUPS;
use hadrix_raw_layout::BankType;
use hadrix_raw_layout::layout::PackError;

/// Why events could not be reconstructed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No decoder knows the banks' version.
    #[error("its {kind} banks (type {}) have version {version}, which has no decoder; known versions: {}", kind.0, listed(known))]
    UnknownVersion {
        /// The banks' type.
        kind: BankType,
        /// Their version.
        version: u8,
        /// The versions of that type that can be decoded.
        known: RangeInclusive<u8>,
    },
    /// The geometry's cabling is for other versions of the banks.
    #[error(
        "its {detector} banks have version {version}, but the cabling in {file} is for version {}; give the geometry of these data",
        listed(cabled)
    )]
    WrongCabling {
        /// The banks' detector.
        detector: Detector,
        /// Their version.
        version: u8,
        /// The geometry's file.
        file: &'static str,
        /// The versions that it suits.
        cabled: RangeInclusive<u8>,
    },
    /// The geometry lacks what a stage needs.
    #[error(transparent)]
    Geometry(#[from] hadrix_detector::Error),
    /// The muon stations are divided more finely than the decoder has room for.
    #[error(
        "muon_tables.bin has {groups} groups of strips that cross or of 32 pads, and the decoder takes {MUON_MAX_GROUPS}"
    )]
    TooManyMuonGroups {
        /// How many groups the geometry has.
        groups: usize,
    },
    /// A container cannot be made as it is asked for.
    #[error("container {place} cannot be made: {cause}")]
    Container {
        /// Its place in the list, from 0.
        place: usize,
        /// What is wrong with it.
        cause: crate::BadContainer,
    },
    /// The events cannot share a batch, because they are too large together or their banks differ in version.
    #[error("these events do not fit in one batch")]
    DoesNotFit,
    /// The banks cannot be laid out.
    #[error(transparent)]
    Layout(PackError),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] hadrix_runtime::Error),
}

fn listed(versions: &RangeInclusive<u8>) -> String {
    versions.clone().map(|version| version.to_string()).collect::<Vec<_>>().join(", ")
}

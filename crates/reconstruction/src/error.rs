//! What stops a reconstruction. What spoils only one event is a [`Fault`](hadrix_event_model::Fault).

use hadrix_raw_layout::BankType;
use hadrix_raw_layout::layout::PackError;

/// Why events could not be reconstructed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No decoder knows the banks' version.
    #[error("its {kind} banks (type {}) have version {version}, which has no decoder; known versions: {known}", kind.0)]
    UnknownVersion {
        /// The banks' type.
        kind: BankType,
        /// Their version.
        version: u8,
        /// The versions of that type that can be decoded.
        known: &'static str,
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

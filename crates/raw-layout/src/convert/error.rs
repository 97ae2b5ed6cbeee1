//! What can go wrong in a conversion.

use std::io;

use super::Obstacle;
use crate::any::Place;
use crate::{BankType, Format, ReadError, mdf, mep};

/// A failure to convert. It gives the place in the input; the caller adds the file's name.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message explains its variant and fields")]
pub enum Error {
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("{place}: {format} cannot hold {}", listed(banks))]
    Banks { place: Place, format: Format, banks: Vec<(BankType, Obstacle)> },
    #[error("{place}: {cause}")]
    Packet { place: Place, cause: mep::BuildError },
    #[error("{place}: {cause}")]
    Record { place: Place, cause: mdf::WriteError },
    #[error("{place}: the fragment of source {source_id:#06x} has the type {kind}, which the readout never sends")]
    FragmentType { place: Place, source_id: u16, kind: BankType },
    #[error("cannot start a thread: {0}")]
    Thread(io::Error),
    /// The output failed.
    #[error(transparent)]
    Write(io::Error),
}

impl Error {
    /// Whether the input is at fault in one place only, so that the conversion can go on without that part.
    pub fn is_damage(&self) -> bool {
        match self {
            Self::Read(error) => error.is_damage(),
            Self::Packet { cause, .. } => matches!(cause, mep::BuildError::OdinSources(_)),
            Self::FragmentType { .. } => true,
            _ => false,
        }
    }
}

/// Such as `banks of type A, B (the reason)`. `banks` is sorted by obstacle.
fn listed(banks: &[(BankType, Obstacle)]) -> String {
    let groups = banks.chunk_by(|a, b| a.1 == b.1).map(|group| {
        let names: Vec<String> = group.iter().map(|(kind, _)| kind.to_string()).collect();
        format!("banks of type {} ({})", names.join(", "), group[0].1)
    });
    groups.collect::<Vec<_>>().join(", nor ")
}

//! What to convert to, and how.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::{Format, SourceRule, mdf, mep};

/// The output's format, with its own options.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// One record for each event or time-alignment group. Source IDs stay as they are.
    Mdf(mdf::WriteOptions),
    /// Packets. Banks with old source IDs get those of Run 3.
    Mep(mep::WriteOptions),
}

impl Target {
    /// The format alone.
    pub fn format(self) -> Format {
        match self {
            Self::Mdf(_) => Format::Mdf,
            Self::Mep(_) => Format::Mep,
        }
    }
}

/// The settings of a conversion.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What to write.
    pub target: Target,
    /// How to read source IDs on their way into a MEP. By default it is detected for each event.
    pub source_rule: Option<SourceRule>,
    /// Whether to leave out banks that the output cannot hold, instead of failing.
    pub drop_banks: bool,
    /// Whether to fail at damage, instead of skipping it.
    pub strict: bool,
    /// How many threads unpack and encode, beside the caller's, which reads and writes. The output does not depend
    /// on it.
    pub threads: usize,
    /// Once this is set, nothing more is read, and the events that have been read are written.
    pub stop: Arc<AtomicBool>,
}

impl Options {
    /// Skips damage, drops no bank, and works on one thread.
    pub fn new(target: Target) -> Self {
        Self { target, source_rule: None, drop_banks: false, strict: false, threads: 1, stop: Arc::default() }
    }
}

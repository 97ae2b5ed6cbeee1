//! The option that assigns banks to sub-detectors.

use clap::ValueEnum;
use hadrix::raw_layout::SourceRule;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum RuleChoice {
    /// Each event decides: by source if ODIN's is its only bank of system 0
    Auto,
    /// By the top five bits of the source ID, as in Run 3
    Source,
    /// By the bank's type, as in older simulation
    Type,
}

impl RuleChoice {
    pub fn rule(self) -> Option<SourceRule> {
        match self {
            Self::Auto => None,
            Self::Source => Some(SourceRule::BySource),
            Self::Type => Some(SourceRule::ByType),
        }
    }
}

//! The values of options about raw data that several commands have.

use clap::ValueEnum;
use hadrix::event_model::IdEncoding;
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum EncodingChoice {
    /// As in the upgrade simulation of 2019
    #[value(name = "2019")]
    Y2019,
    /// As in data from 2022 on
    Run3,
}

impl EncodingChoice {
    pub fn encoding(self) -> IdEncoding {
        if self == Self::Y2019 { IdEncoding::Y2019 } else { IdEncoding::Run3 }
    }
}

//! How a step ended, and whether that is good enough.

use std::fmt;

use anyhow::Result;

/// What a step returns when it found nothing wrong.
pub enum Outcome {
    /// It made its check.
    Ran,
    /// It could not, because this machine lacks something. The text says what, and how to get it.
    Unavailable(String),
}

impl Outcome {
    /// For mapping the result of a check that needs nothing optional.
    pub fn ran((): ()) -> Self {
        Self::Ran
    }
}

/// A step's entry in the table.
#[derive(Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Skipped(String),
    Failed(String),
}

impl Verdict {
    /// Judges a step's result. A missing tool is a failure unless `may_skip`.
    pub fn of(result: Result<Outcome>, may_skip: bool) -> Self {
        match result {
            Ok(Outcome::Ran) => Self::Passed,
            Ok(Outcome::Unavailable(why)) if may_skip => Self::Skipped(why),
            Ok(Outcome::Unavailable(why)) => Self::Failed(format!("{why} (CI=true allows no skipping)")),
            Err(error) => Self::Failed(format!("{error:#}")),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Passed => write!(f, "ok"),
            Self::Skipped(why) => write!(f, "SKIPPED: {why}"),
            Self::Failed(why) => write!(f, "FAILED: {why}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_tool_fails_where_skipping_is_not_allowed() {
        let missing = || Ok(Outcome::Unavailable("no pip".to_owned()));
        assert_eq!(Verdict::of(missing(), true), Verdict::Skipped("no pip".to_owned()));
        assert!(matches!(Verdict::of(missing(), false), Verdict::Failed(why) if why.contains("no pip")));
    }
}

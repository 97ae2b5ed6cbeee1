//! The checkers, on cases with known answers and on LHCb's truth.

/// A record like another, but for these fields.
macro_rules! with {
    (@value $field:ident) => { $field };
    (@value $field:ident $value:expr) => { $value };
    ($base:expr; $($field:ident $(: $value:expr)?),+) => {{
        let mut record = $base;
        $(record.$field = with!(@value $field $($value)?);)+
        record
    }};
}

mod common;
mod decays;
mod fits;
mod long;
mod primary;
mod velo;

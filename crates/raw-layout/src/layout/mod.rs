//! The two ways in which Allen lays out one sub-detector's raw data for a batch of events.
//!
//! Either way there are four arrays: the fragments (`data`), their `offsets`, their `sizes` and their `types`.
//! [`Packer`] builds them and [`Batch`] reads them. For bank `b` of event `e`, with `sizes16` and `types8` being
//! those arrays read as `u16` and `u8`:
//!
//! | | [`Layout::Allen`] | [`Layout::Mep`] |
//! |---|---|---|
//! | banks, `n` | the word at `data + offsets[e]` | `offsets[0]` |
//! | source ID | the word before the payload | `offsets[2 + b]` |
//! | payload | `data + offsets[e] + 4(n + 2) + rel[b] + 4` | `data + offsets[2 + n(1 + e) + b]` |
//! | size | `sizes16[sizes[e] + b]` | `sizes16[sizes[b] + e]` |
//! | type | `types8[types[e] + b]` | `types8[types[b] + e]` |
//!
//! `rel` is the `n + 1` words after an event's bank count. A bank's version is in none of the arrays.

mod allen;
mod arrays;
mod batch;
mod loose;
mod mep;
mod packer;

pub use arrays::Packed;
pub use batch::{Batch, BatchError};
pub use loose::pack_loosely;
pub use packer::{PackError, Packer};

/// The order of the fragments in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Event after event, each with its own table of banks.
    Allen,
    /// Source after source, as the event builder delivers them. Every event has the same number of banks: where a
    /// source sent nothing, its bank has size 0 and type [`BankType::ABSENT`](crate::BankType::ABSENT).
    /// A bank that came with that type is kept as it is, so only an empty one looks absent.
    Mep,
}

//! Time-alignment (TAE) groups: several bunch crossings in one record, behind a bank that lists them.

use std::ops::Range;

use super::Damage;
use crate::Bank;
use crate::words::u32_at;

/// A crossing's number, and the offset and length of its banks.
pub(super) const ENTRY_LEN: usize = 12;
pub(super) const MAX_CROSSINGS: usize = Bank::MAX_PAYLOAD / ENTRY_LEN;

/// An event's place in a time-alignment (TAE) group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Crossing {
    /// The bunch crossing, counted from the group's central one. It rises with `index`, perhaps with gaps.
    pub bx: i32,
    /// The position in the group, from 0.
    pub index: usize,
    /// How many crossings the group has.
    pub count: usize,
}

/// The crossings that `table` lists, and where each one's banks are in the body. They must fill `banks` in order, so
/// that no bank is lost or given twice.
pub(super) fn crossings(table: &[u8], banks: Range<usize>) -> Result<Vec<(Crossing, Range<usize>)>, Damage> {
    let (entries @ [_, ..], []) = table.as_chunks::<ENTRY_LEN>() else {
        return Err(Damage::TaeTable { len: table.len() });
    };
    let mut crossings: Vec<(Crossing, _)> = Vec::with_capacity(entries.len());
    let mut at = banks.start;
    for (index, entry) in entries.iter().enumerate() {
        let [bx, offset, size] = [0, 4, 8].map(|at| u32_at(entry, at) as i32);
        if let Some((before, _)) = crossings.last().filter(|(before, _)| before.bx >= bx) {
            return Err(Damage::TaeOrder { bx, before: before.bx });
        }
        let (expected, left) = (at - banks.start, banks.end - at);
        let Some(len) = usize::try_from(size).ok().filter(|&len| len <= left && offset == expected as i32) else {
            return Err(Damage::TaePlace { bx, offset, size, expected, left });
        };
        crossings.push((Crossing { bx, index, count: entries.len() }, at..at + len));
        at += len;
    }
    if at < banks.end {
        return Err(Damage::TaeLeftOver { len: banks.end - at });
    }
    Ok(crossings)
}

//! What a conversion did.

use std::collections::BTreeMap;

use super::Obstacle;
use crate::BankType;

/// The counts of a conversion, with everything that did not reach the output as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Events written. Each crossing of a time-alignment group is one.
    pub events: u64,
    /// Packets written, which is 0 for MDF.
    pub packets: u64,
    /// Bytes written.
    pub bytes: u64,
    /// Damaged records, packets and stretches, and events that lack ODIN's bank or have a fragment of a false type.
    pub skipped: u64,
    /// The banks that were left out, by type and reason.
    pub dropped: BTreeMap<(BankType, Obstacle), Dropped>,
    /// How many banks got a new source ID, by type and by the system that they went to.
    pub renumbered: BTreeMap<(BankType, u16), u64>,
    /// Events whose record had a trigger mask, for which a MEP has no place.
    pub trigger_masks: u64,
    /// Packets that only marked the end of a run. They are not written again.
    pub ends_of_run: u64,
}

/// An amount of banks that were left out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// Their number.
    pub banks: u64,
    /// The sum of their payloads.
    pub bytes: u64,
}

impl Summary {
    pub(super) fn count_dropped(&mut self, key: (BankType, Obstacle), more: Dropped) {
        let dropped = self.dropped.entry(key).or_default();
        dropped.banks += more.banks;
        dropped.bytes += more.bytes;
    }

    pub(super) fn add(&mut self, other: Self) {
        self.events += other.events;
        self.trigger_masks += other.trigger_masks;
        self.ends_of_run += other.ends_of_run;
        other.dropped.into_iter().for_each(|(key, more)| self.count_dropped(key, more));
        other.renumbered.into_iter().for_each(|(key, more)| *self.renumbered.entry(key).or_default() += more);
    }
}

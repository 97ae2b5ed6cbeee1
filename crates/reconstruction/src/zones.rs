//! The memory in which the UT's and the SciFi's hits are sorted.

use hadrix_event_model::device::zones::{ZONES_HIT_PADDING, ZONES_MAX_HITS, ZONES_MAX_KEYS, ZoneSortArgs};

use crate::scratch::Scratch;

/// For events of `usual` hits: the scratch, and the length that each column of hits must have.
pub(crate) fn sort_args(scratch: &mut Scratch<'_>, usual_hits: usize, usual_keys: usize) -> (ZoneSortArgs, usize) {
    let (keys, hits) =
        (scratch.rows(usual_keys, ZONES_MAX_KEYS), scratch.rows(usual_hits, ZONES_MAX_HITS + ZONES_HIT_PADDING));
    let args = ZoneSortArgs {
        key_pool: scratch.pool(keys),
        codes: scratch.take(keys),
        places: scratch.take(keys),
        hit_pool: scratch.pool(hits),
    };
    (args, hits)
}

/// Each event's table of bins, without its padding.
pub(crate) fn bin_tables(tables: &[u16], width: u32) -> impl Iterator<Item = impl Iterator<Item = u32>> {
    tables.chunks(width as usize).map(|table| table[..table.len() - 1].iter().map(|&start| start.into()))
}

//! The device memory in which one stream reconstructs its batches.

use hadrix_abi::Ptr;
use hadrix_event_model::device::batch::{Pool, Span};
use hadrix_event_model::device::velo::*;
use hadrix_event_model::{LhcbId, VeloHit, VeloHits, VeloState, VeloTracks};
use hadrix_runtime::{Arena, Buffer, Stream};

use super::banks::MAX_PAYLOAD_BYTES;
use crate::Error;

/// The sizes of a stream's pools. Each suits events half as busy again as nominal running, and holds the largest
/// event that is allowed, so that splitting a batch always helps in the end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Capacity {
    pub events: usize,
    pub raw_bytes: usize,
    words: usize,
    hits: usize,
    tracks: usize,
    ids: usize,
}

impl Capacity {
    pub fn for_events(events: usize) -> Self {
        // In either layout a bank takes less than this beside its payload.
        const BANK_OVERHEAD: usize = 32;
        let pool = |usual: usize, largest: u32| events.saturating_mul(usual).clamp(largest as usize, i32::MAX as usize);
        let most_ids = VELO_LINKS_PER_HIT * VELO_MAX_HITS;
        Self {
            events,
            raw_bytes: pool(20_000, (MAX_PAYLOAD_BYTES + BANK_OVERHEAD * VELO_MAX_BANKS as usize) as u32),
            words: pool(4_200, VELO_MAX_WORDS),
            hits: pool(3_200, VELO_MAX_HITS + VELO_HIT_PADDING),
            tracks: pool(450, most_ids / 3),
            ids: pool(2_800, most_ids),
        }
    }
}

/// The places in `VeloBuffers::counters`.
#[derive(Clone, Copy)]
enum Counter {
    Words,
    Hits,
    Tracks,
    Ids,
}

#[derive(Debug)]
struct HitBuffers {
    x: Buffer<f32>,
    y: Buffer<f32>,
    z: Buffer<f32>,
    id: Buffer<LhcbId>,
}

impl HitBuffers {
    fn new(arena: &mut Arena, rows: usize) -> Self {
        Self { x: arena.buffer(rows), y: arena.buffer(rows), z: arena.buffer(rows), id: arena.buffer(rows) }
    }

    fn columns(&self) -> VeloHitColumns {
        VeloHitColumns { x: self.x.ptr(), y: self.y.ptr(), z: self.z.ptr(), id: self.id.ptr() }
    }
}

/// The track columns that are read back.
#[derive(Debug)]
struct TrackBuffers {
    rows: Buffer<Span>,
    first_id: Buffer<u32>,
    n_hits: Buffer<u32>,
    /// x, y, z, tx, ty and chi2.
    state: [Buffer<f32>; 6],
    backward: Buffer<u32>,
    ids: Buffer<LhcbId>,
}

/// One stream's device memory for the VELO, and the kernels' arguments that point into it.
#[derive(Debug)]
pub struct VeloBuffers {
    pub(super) capacity: Capacity,
    pub(super) raw: Buffer<u8>,
    pub(super) counters: Buffer<u64>,
    /// The arguments lack only what changes from batch to batch.
    pub(super) decode: VeloDecodeArgs,
    pub(super) find: VeloFindArgs,
    pub(super) fit: VeloFitArgs,
    hit_rows: Buffer<Span>,
    hits: HitBuffers,
    tracks: TrackBuffers,
    /// Keeps alive what only kernels touch.
    _held: Vec<Box<dyn std::fmt::Debug + Send>>,
}

/// Takes buffers that only kernels touch, and hands on just their addresses.
struct Scratch<'a> {
    arena: &'a mut Arena,
    held: Vec<Box<dyn std::fmt::Debug + Send>>,
}

impl Scratch<'_> {
    fn take<T: bytemuck::Pod + std::fmt::Debug + Send>(&mut self, len: usize) -> Ptr<T> {
        let buffer = self.arena.buffer::<T>(len);
        let pointer = buffer.ptr();
        self.held.push(Box::new(buffer));
        pointer
    }
}

impl VeloBuffers {
    /// Takes room from `arena` for batches of up to `max_events`.
    pub fn new(arena: &mut Arena, max_events: usize) -> Self {
        let capacity = Capacity::for_events(max_events);
        let Capacity { events, words, hits: hit_count, tracks: track_count, .. } = capacity;
        let counters = arena.buffer::<u64>(Counter::Ids as usize + 1);
        let pool = |counter: Counter, rows: usize| Pool {
            used: counters.ptr().offset(counter as usize),
            capacity: rows as u64,
        };
        let (raw, hit_rows) = (arena.buffer(capacity.raw_bytes), arena.buffer(events));
        let (hits, leftovers) = (HitBuffers::new(arena, hit_count), HitBuffers::new(arena, hit_count));
        let tracks = TrackBuffers {
            rows: arena.buffer(events),
            first_id: arena.buffer(track_count),
            n_hits: arena.buffer(track_count),
            state: std::array::from_fn(|_| arena.buffer(track_count)),
            backward: arena.buffer(track_count),
            ids: arena.buffer(capacity.ids),
        };

        let mut scratch = Scratch { arena, held: Vec::new() };
        let decode = VeloDecodeArgs {
            word_pool: pool(Counter::Words, words),
            words: scratch.take(words),
            parents: scratch.take(2 * words),
            pixel_counts: scratch.take(2 * words),
            places: scratch.take(2 * words),
            edges: scratch.take(words * VELO_EDGES_PER_WORD as usize),
            split: scratch.take(words),
            hit_pool: pool(Counter::Hits, hit_count),
            unsorted: scratch.take(hit_count),
            keys: scratch.take(hit_count),
            binned_keys: scratch.take(hit_count),
            out: VeloHitArrays {
                rows: hit_rows.ptr(),
                counts: scratch.take(events),
                columns: hits.columns(),
                bin_starts: scratch.take(events * VELO_BIN_TABLE as usize),
            },
            ..bytemuck::Zeroable::zeroed()
        };
        // The decoder's keys are dead once the hits are sorted, so their room serves the later kernels.
        let find = VeloFindArgs {
            hits: decode.out,
            free_x: scratch.take(hit_count),
            claims: scratch.take(hit_count),
            leftovers: leftovers.columns(),
            ranks: decode.keys,
            seeds: decode.binned_keys,
            pairs: scratch.take(hit_count * VELO_PAIRS_PER_HIT as usize),
            spare_pairs: scratch.take(events * VELO_SPARE_PAIRS as usize),
            candidates: scratch.take(2 * hit_count),
            links: scratch.take(hit_count * VELO_LINKS_PER_HIT as usize),
            found: scratch.take(hit_count),
            ..bytemuck::Zeroable::zeroed()
        };
        let [x, y, z, tx, ty, chi2] = tracks.state.each_ref().map(Buffer::ptr);
        let fit = VeloFitArgs {
            hits: decode.out,
            links: find.links.into(),
            found: find.found.into(),
            names: decode.keys,
            track_pool: pool(Counter::Tracks, track_count),
            id_pool: pool(Counter::Ids, capacity.ids),
            out: VeloTrackColumns {
                rows: tracks.rows.ptr(),
                counts: scratch.take(events),
                first_id: tracks.first_id.ptr(),
                n_hits: tracks.n_hits.ptr(),
                x,
                y,
                z,
                tx,
                ty,
                beam_distance: scratch.take(track_count),
                eta: scratch.take(track_count),
                phi: scratch.take(track_count),
                chi2,
                ndof: scratch.take(track_count),
                backward: tracks.backward.ptr(),
                ids: tracks.ids.ptr(),
            },
            ..bytemuck::Zeroable::zeroed()
        };
        scratch.held.push(Box::new(leftovers));
        Self { capacity, raw, counters, decode, find, fit, hit_rows, hits, tracks, _held: scratch.held }
    }

    /// Where the hits are on the device, for later kernels.
    pub fn hit_arrays(&self) -> VeloHitArrays {
        self.decode.out
    }

    /// Where the tracks are on the device, for later kernels.
    pub fn track_columns(&self) -> VeloTrackColumns {
        self.fit.out
    }

    /// The length of each column of tracks.
    pub fn track_capacity(&self) -> usize {
        self.capacity.tracks
    }

    /// Appends the hits of the last batch, which had `events` events and did not fill its pools.
    pub fn read_hits(&self, stream: &mut Stream, events: usize, into: &mut VeloHits) -> Result<(), Error> {
        let rows = stream.read(&self.hit_rows, 0..events)?;
        let used = 0..rows.iter().map(|span| span.range().end).max().unwrap_or(0);
        let HitBuffers { x, y, z, id } = &self.hits;
        let (x, y) = (stream.read(x, used.clone())?, stream.read(y, used.clone())?);
        let (z, id) = (stream.read(z, used.clone())?, stream.read(id, used)?);
        for span in rows {
            into.push_event(span.range().map(|row| VeloHit { x: x[row], y: y[row], z: z[row], id: id[row] }));
        }
        Ok(())
    }

    /// Appends the tracks of the last batch, which had `events` events and did not fill its pools.
    pub fn read_tracks(&self, stream: &mut Stream, events: usize, into: &mut VeloTracks) -> Result<(), Error> {
        let tracks = &self.tracks;
        let rows = stream.read(&tracks.rows, 0..events)?;
        let used = 0..rows.iter().map(|span| span.range().end).max().unwrap_or(0);
        let (first_id, n_hits) =
            (stream.read(&tracks.first_id, used.clone())?, stream.read(&tracks.n_hits, used.clone())?);
        let id_rows = |row: usize| Span { begin: first_id[row], count: n_hits[row] }.range();
        let ids = stream.read(&tracks.ids, 0..used.clone().map(|row| id_rows(row).end).max().unwrap_or(0))?;
        let backward = stream.read(&tracks.backward, used.clone())?;
        let state =
            tracks.state.iter().map(|column| stream.read(column, used.clone())).collect::<Result<Vec<_>, _>>()?;
        for span in rows {
            into.push_event(span.range().map(|row| {
                let [x, y, z, tx, ty, chi2] = std::array::from_fn(|column| state[column][row]);
                (VeloState { x, y, z, tx, ty, chi2, backward: backward[row] != 0 }, &ids[id_rows(row)])
            }));
        }
        Ok(())
    }
}

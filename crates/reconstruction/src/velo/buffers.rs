//! One stream's device memory for the VELO, and the kernels' arguments that point into it.

use bytemuck::Zeroable;
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::raw::MAX_WORDS;
use hadrix_event_model::device::velo::*;
use hadrix_event_model::{LhcbId, VeloHit, VeloHits, VeloState, VeloTracks};
use hadrix_runtime::{Buffer, Stream};

use crate::Error;
use crate::read_back::Rows;
use crate::scratch::Scratch;

const USUAL_WORDS: usize = 4_200;
const USUAL_HITS: usize = 3_200;
const USUAL_TRACKS: usize = 450;
const USUAL_IDS: usize = 2_800;
const MOST_IDS: u32 = VELO_LINKS_PER_HIT * VELO_MAX_HITS;
pub(crate) const MOST_TRACKS: u32 = MOST_IDS / 3;

#[derive(Debug)]
pub(crate) struct VeloHitBuffers {
    /// The arguments lack only what changes from batch to batch.
    pub decode: VeloDecodeArgs,
    rows: Buffer<Span>,
    points: Buffer<VeloHit>,
}

impl VeloHitBuffers {
    pub fn new(scratch: &mut Scratch<'_>) -> Self {
        let (events, words) = (scratch.events, scratch.rows(USUAL_WORDS, MAX_WORDS + VELO_WORD_MARGIN));
        let hits = scratch.rows(USUAL_HITS, VELO_MAX_HITS);
        let (rows, points) = (scratch.buffer(events), scratch.buffer(hits));
        let mut out = VeloHitArrays::zeroed();
        (out.rows, out.points) = (rows.ptr(), points.ptr());
        (out.counts, out.bin_starts) = (scratch.take(events), scratch.take(events * VELO_BIN_TABLE as usize));
        let decode = VeloDecodeArgs {
            word_pool: scratch.pool(words),
            words: scratch.take(2 * words),
            pieces: scratch.take(2 * words),
            links: scratch.take(2 * words),
            listed: scratch.take(2 * words),
            hit_pool: scratch.pool(hits),
            unsorted: scratch.take(hits),
            keys: scratch.take(hits),
            binned: scratch.take(hits),
            out,
            ..Zeroable::zeroed()
        };
        Self { decode, rows, points }
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut VeloHits) -> Result<(), Error> {
        let mut rows = Rows::read(stream, &self.rows, events)?;
        let points = rows.column(&self.points)?;
        rows.spans.iter().for_each(|span| into.push_event(points[span.range()].iter().copied()));
        Ok(())
    }
}

#[derive(Debug)]
pub(crate) struct VeloTrackBuffers {
    pub find: VeloFindArgs,
    pub fit: VeloFitArgs,
    rows: Buffer<Span>,
    /// first_id, n_hits and backward.
    integers: [Buffer<u32>; 3],
    /// x, y, z, tx, ty and chi2.
    state: [Buffer<f32>; 6],
    pub ids: Buffer<LhcbId>,
}

impl VeloTrackBuffers {
    pub fn new(scratch: &mut Scratch<'_>, decoded: &VeloHitBuffers) -> Self {
        let (events, decode, hits) = (scratch.events, &decoded.decode, decoded.points.len());
        let (tracks, id_count) = (scratch.rows(USUAL_TRACKS, MOST_TRACKS), scratch.rows(USUAL_IDS, MOST_IDS));
        let (rows, ids) = (scratch.buffer(events), scratch.buffer(id_count));
        let integers = std::array::from_fn(|_| scratch.buffer(tracks));
        let state = std::array::from_fn(|_| scratch.buffer(tracks));
        // The decoder's scratch is dead once the hits are sorted, so its room serves the later kernels.
        let find = VeloFindArgs {
            hits: decode.out,
            claims: scratch.take(hits),
            leftovers: decode.unsorted,
            ranks: decode.keys,
            listed: decode.binned,
            pairs: scratch.take(hits * VELO_PAIRS_PER_HIT as usize),
            followed: scratch.take(2 * hits),
            links: scratch.take(hits * VELO_LINKS_PER_HIT as usize),
            found: scratch.take(hits),
            found_counts: scratch.take(events),
            ..Zeroable::zeroed()
        };
        let mut out = VeloTrackColumns::zeroed();
        (out.rows, out.counts) = (rows.ptr(), scratch.take(events));
        [out.first_id, out.n_hits, out.backward] = integers.each_ref().map(Buffer::ptr);
        [out.x, out.y, out.z, out.tx, out.ty, out.chi2] = state.each_ref().map(Buffer::ptr);
        [out.beam_distance, out.eta, out.phi] = std::array::from_fn(|_| scratch.take(tracks));
        (out.ndof, out.ids, out.hits) = (scratch.take(tracks), ids.ptr(), scratch.take(id_count + 1));
        let fit = VeloFitArgs {
            hits: decode.out,
            links: find.links,
            found: find.found.into(),
            found_counts: find.found_counts.into(),
            order: decode.keys,
            track_pool: scratch.pool(tracks),
            id_pool: scratch.pool(id_count),
            out,
            ..Zeroable::zeroed()
        };
        Self { find, fit, rows, integers, state, ids }
    }

    /// The length of each column.
    pub fn capacity(&self) -> usize {
        self.state[0].len()
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut VeloTracks) -> Result<(), Error> {
        let mut rows = Rows::read(stream, &self.rows, events)?;
        let ([first_id, n_hits, backward], state) = (rows.columns(&self.integers)?, rows.columns(&self.state)?);
        let id_rows = |row: usize| Span { begin: first_id[row], count: n_hits[row] }.range();
        let ids = rows.stream.read(&self.ids, 0..(0..first_id.len()).map(|row| id_rows(row).end).max().unwrap_or(0))?;
        for span in rows.spans {
            into.push_event(span.range().map(|row| {
                let [x, y, z, tx, ty, chi2] = state.each_ref().map(|column| column[row]);
                (VeloState { x, y, z, tx, ty, chi2, backward: backward[row] != 0 }, &ids[id_rows(row)])
            }));
        }
        Ok(())
    }
}

//! Vertices of two tracks.

use hadrix_event_model::device::vertices::{MAX_PAIRED_TRACKS, PairCuts, VertexArgs};
use hadrix_event_model::{PerEvent, Vertex};
use hadrix_runtime::Stream;

use super::table::TableBuffers;
use super::{OnDevice, PairSettings};
use crate::buffers::needed;
use crate::launch::Launch;
use crate::scratch::Scratch;
use crate::{Buffers, Error, Reconstruction};

const THREADS: u32 = 128;
const USUAL_VERTICES: usize = 100;

#[derive(Debug)]
pub(crate) struct VertexBuffers {
    pub table: TableBuffers<Vertex>,
    /// The place of the tracks' container.
    pub tracks: usize,
    cuts: PairCuts,
}

impl VertexBuffers {
    pub fn new(scratch: &mut Scratch<'_>, tracks: usize, pairs: PairSettings) -> Self {
        let PairSettings { min_pt, min_ip_chi2, max_chi2_ndof, opposite_charges } = pairs;
        let cuts = PairCuts { min_pt, min_ip_chi2, max_chi2_ndof, opposite_charges: opposite_charges.into() };
        let capacity = scratch.rows(USUAL_VERTICES, MAX_PAIRED_TRACKS * (MAX_PAIRED_TRACKS - 1) / 2);
        Self { table: TableBuffers::new(scratch, capacity), tracks, cuts }
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`], after the container of its tracks.
    pub unsafe fn fill(&self, launch: &mut Launch<'_>, kernels: &Reconstruction, all: &Buffers) -> Result<(), Error> {
        let Some(OnDevice::Tracks(tracks)) = all.container(self.tracks) else { return Err(Error::DoesNotFit) };
        let primaries = needed(&all.primaries).args.out;
        let constants = kernels.velo_inputs(all).constants;
        let args = VertexArgs {
            batch: launch.batch,
            constants,
            tracks,
            primaries,
            cuts: self.cuts,
            out: self.table.on_device,
        };
        // SAFETY: the caller's promise, and the table's pool is as long as its columns.
        unsafe { launch.per_event(&needed(&kernels.tracking).find_vertices, THREADS, &args) }
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut PerEvent<Vertex>) -> Result<(), Error> {
        let (rows, mut vertices) = self.table.read(stream, events)?;
        for vertex in &mut vertices {
            (vertex.first_track, vertex.first.first_velo_id, vertex.second.first_velo_id) = (0, 0, 0);
        }
        rows.iter().for_each(|span| into.push_event(vertices[span.range()].iter().copied()));
        Ok(())
    }
}

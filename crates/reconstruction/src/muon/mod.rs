//! The muon stations: banks to hits.

mod groups;

use hadrix_detector::{Geometry, MuonWindows};
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::muon::*;
use hadrix_event_model::{Detector, LhcbId, MuonHit, MuonHits};
use hadrix_kernels_cu::muon as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program, Stream};

use crate::Error;
use crate::launch::{Launch, program};
use crate::read_back::Rows;
use crate::scratch::Scratch;
use groups::Groups;

const THREADS: u32 = 128;
/// Crossings grow faster than the number of particles.
const USUAL_HITS: usize = 700;

#[derive(Debug)]
pub(crate) struct Muon {
    pub constants: Buffer<MuonConstants>,
    _tables: (Buffer<MuonTileConstants>, Buffer<u16>),
    decode: Function<MuonDecodeArgs>,
}

impl Muon {
    pub fn program() -> Program {
        program("muon.cu", &kernels::SOURCES, 40)
    }

    pub fn load(device: &Device, geometry: &Geometry) -> Result<Self, Error> {
        let muon = geometry.require_muon()?;
        let groups = Groups::of(muon, geometry.encoding())?;
        let (tiles, channels) =
            (Buffer::from_slice(device, &groups.tiles)?, Buffer::from_slice(device, &groups.channels)?);
        let windows = |axis: usize| {
            std::array::from_fn(|number| {
                let regions = MUON_REGIONS as usize;
                let [a, b, c] = geometry.muon_windows().coefficients(number / regions, number % regions)[axis];
                MuonWindow { a: MuonWindows::SCALE * a, b: MuonWindows::SCALE * b, c }
            })
        };
        let mut constants = MuonConstants {
            station_z: muon.station_z(),
            x_windows: windows(0),
            y_windows: windows(1),
            tiles: tiles.const_ptr(),
            channels: channels.const_ptr(),
            station_groups: groups.station_groups,
            active_links: std::array::from_fn(|board| muon.active_links().get(board).map_or(0, |&links| links as u8)),
            boards: muon.boards().len() as u32,
            ..bytemuck::Zeroable::zeroed()
        };
        constants.groups[..groups.groups.len()].copy_from_slice(&groups.groups);
        constants.board_starts[..groups.board_starts.len()].copy_from_slice(&groups.board_starts);
        Ok(Self {
            constants: Buffer::from_slice(device, &[constants])?,
            _tables: (tiles, channels),
            decode: device.load(&Self::program())?.function(&kernels::DECODE)?,
        })
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`](crate::Reconstruction::enqueue).
    pub unsafe fn decode(&self, launch: &mut Launch<'_>, buffers: &MuonBuffers) -> Result<(), Error> {
        let args = MuonDecodeArgs {
            input: launch.input(Detector::Muon),
            constants: self.constants.const_ptr(),
            ..buffers.decode
        };
        // SAFETY: the caller's promise, and `MuonBuffers::new` sized each array as the kernel's header asks.
        unsafe { launch.per_event(&self.decode, THREADS, &args) }
    }
}

#[derive(Debug)]
pub(crate) struct MuonBuffers {
    /// The arguments lack only what changes from batch to batch.
    pub decode: MuonDecodeArgs,
    rows: Buffer<Span>,
    /// x, y, z, dx and dy.
    numbers: [Buffer<f32>; 5],
    id: Buffer<LhcbId>,
    detail: Buffer<u32>,
    station_starts: Buffer<u32>,
}

impl MuonBuffers {
    pub fn new(scratch: &mut Scratch<'_>) -> Self {
        let (hits, events) = (scratch.rows(USUAL_HITS, MUON_MAX_HITS), scratch.events);
        let (rows, id, detail) = (scratch.buffer(events), scratch.buffer(hits), scratch.buffer(hits));
        let numbers = std::array::from_fn(|_| scratch.buffer(hits));
        let station_starts = scratch.buffer(events * MUON_STATION_TABLE as usize);
        let ([x, y, z, dx, dy], counts) = (numbers.each_ref().map(Buffer::ptr), scratch.take(events));
        let out = MuonHitArrays {
            rows: rows.ptr(),
            counts,
            x,
            y,
            z,
            dx,
            dy,
            id: id.ptr(),
            detail: detail.ptr(),
            station_starts: station_starts.ptr(),
        };
        let decode = MuonDecodeArgs {
            hit_pool: scratch.pool(hits),
            times: scratch.take(2 * hits),
            out,
            ..bytemuck::Zeroable::zeroed()
        };
        Self { decode, rows, numbers, id, detail, station_starts }
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut MuonHits) -> Result<(), Error> {
        let mut rows = Rows::read(stream, &self.rows, events)?;
        let (numbers, id, detail) = (rows.columns(&self.numbers)?, rows.column(&self.id)?, rows.column(&self.detail)?);
        let tables = rows.tables(&self.station_starts, MUON_STATION_TABLE)?;
        let hit = |row: usize| {
            let [x, y, z, dx, dy] = numbers.each_ref().map(|column| column[row]);
            let [time, y_time] = [MUON_TIME_SHIFT, MUON_Y_TIME_SHIFT].map(|shift| (detail[row] >> shift & 0xF) as u8);
            let (region, uncrossed) = ((detail[row] & MUON_REGION_MASK) as u8, detail[row] & MUON_UNCROSSED != 0);
            MuonHit {
                id: id[row],
                x,
                y,
                z,
                dx,
                dy,
                region,
                uncrossed,
                time,
                time_difference: time as i8 - y_time as i8,
            }
        };
        for (span, starts) in rows.spans.iter().zip(tables.chunks(MUON_STATION_TABLE as usize)) {
            into.push_event(span.range().map(hit), starts.iter().copied());
        }
        Ok(())
    }
}

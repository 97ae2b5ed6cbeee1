//! The UT: banks to hits.

use hadrix_detector::{Geometry, UtGeometry};
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::ut::*;
use hadrix_event_model::device::zones::ZONES_MAX_BOARDS;
use hadrix_event_model::{Detector, LhcbId, UtChannel, UtHit, UtHits};
use hadrix_kernels_cu::ut as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program, Stream};

use crate::launch::{Launch, program};
use crate::read_back::Rows;
use crate::scratch::Scratch;
use crate::{Error, zones};

const THREADS: u32 = 256;
const USUAL_HITS: usize = 2_200;
/// Banks of single strips take a key for each place in their rows, used or not.
const USUAL_KEYS: usize = 8_000;

const _: () = assert!(UtGeometry::MAX_BOARDS <= ZONES_MAX_BOARDS as usize && UtGeometry::LANES == UT_LANES as usize);

#[derive(Debug)]
pub(crate) struct Ut {
    pub constants: Buffer<UtConstants>,
    decode: Function<UtDecodeArgs>,
}

impl Ut {
    pub fn program() -> Program {
        program("ut.cu", &kernels::SOURCES, 40)
    }

    pub fn load(device: &Device, geometry: &Geometry) -> Result<Self, Error> {
        let constants = Buffer::from_slice(device, &[constants(geometry)?])?;
        Ok(Self { constants, decode: device.load(&Self::program())?.function(&kernels::DECODE)? })
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`](crate::Reconstruction::enqueue).
    pub unsafe fn decode(&self, launch: &mut Launch<'_>, buffers: &UtBuffers) -> Result<(), Error> {
        let args =
            UtDecodeArgs { input: launch.input(Detector::Ut), constants: self.constants.const_ptr(), ..buffers.decode };
        // SAFETY: the caller's promise, and `UtBuffers::new` sized each array as the kernel's header asks.
        unsafe { launch.per_event(&self.decode, THREADS, &args) }
    }
}

fn constants(geometry: &Geometry) -> Result<UtConstants, Error> {
    let ut = geometry.require_ut()?;
    let first_strip = |sector| UtChannel::new(sector, 0).expect("the geometry has only sectors that exist");
    let layer_dxdy = ut.layer_dxdy();
    let sectors = std::array::from_fn(|number| {
        let sector = ut.sectors()[number];
        let ([x, y, z], [x_step, y_step, z_step]) = (sector.origin, sector.step);
        let (error, first_id) =
            (sector.pitch / 12_f32.sqrt(), LhcbId::ut(geometry.encoding(), first_strip(sector.number)).0);
        UtSectorConstants {
            x,
            x_step,
            y,
            y_step,
            z,
            z_step,
            height: sector.height,
            dxdy: sector.dxdy,
            error,
            first_id,
            x_in_layer: (sector.dxdy - layer_dxdy[first_strip(sector.number).layer() as usize])
                * (y + sector.height / 2.0),
            padding: 0,
        }
    });
    let lanes = std::array::from_fn(|slot| {
        let sector = ut.boards().as_flattened().get(slot).copied().flatten();
        sector.map_or(UT_NO_SECTOR, |sector| first_strip(sector).layer() << UT_LANE_LAYER_SHIFT | sector) as u16
    });
    let boards = ut.boards().len() as u32;
    Ok(UtConstants { layer_z: ut.layer_z(), layer_dxdy, sectors, lanes, boards, padding: [0; 3] })
}

#[derive(Debug)]
pub(crate) struct UtBuffers {
    /// The arguments lack only what changes from batch to batch.
    pub decode: UtDecodeArgs,
    rows: Buffer<Span>,
    extents: Buffer<UtExtent>,
    strips: Buffer<UtStrip>,
    bin_starts: Buffer<u16>,
}

impl UtBuffers {
    pub fn new(scratch: &mut Scratch<'_>) -> Self {
        let ((sort, hits), events) = (zones::sort_args(scratch, USUAL_HITS, USUAL_KEYS), scratch.events);
        let (rows, extents, strips) = (scratch.buffer(events), scratch.buffer(hits), scratch.buffer(hits));
        let bin_starts = scratch.buffer(events * UT_BIN_TABLE as usize);
        let out = UtHitArrays {
            rows: rows.ptr(),
            counts: scratch.take(events),
            extents: extents.ptr(),
            strips: strips.ptr(),
            bin_starts: bin_starts.ptr(),
        };
        Self { decode: UtDecodeArgs { sort, out, ..bytemuck::Zeroable::zeroed() }, rows, extents, strips, bin_starts }
    }

    /// The number of rows.
    pub fn capacity(&self) -> usize {
        self.strips.len()
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut UtHits) -> Result<(), Error> {
        let mut rows = Rows::read(stream, &self.rows, events)?;
        let (extents, strips) = (rows.column(&self.extents)?, rows.column(&self.strips)?);
        let tables = rows.tables(&self.bin_starts, UT_BIN_TABLE)?;
        let hit = |row: usize| {
            let (UtExtent { z, y_min, y_max, .. }, UtStrip { x, dxdy, error, id }) = (extents[row], strips[row]);
            UtHit { id, x, z, y_min, y_max, dxdy, error }
        };
        for (span, starts) in rows.spans.iter().zip(zones::bin_tables(&tables, UT_BIN_TABLE)) {
            into.push_event(span.range().map(hit), starts);
        }
        Ok(())
    }
}

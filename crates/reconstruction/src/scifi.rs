//! The SciFi: banks to hits.

use hadrix_abi::ConstPtr;
use hadrix_detector::{Geometry, SciFiGeometry, SciFiMat};
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::scifi::*;
use hadrix_event_model::device::zones::ZONES_MAX_BOARDS;
use hadrix_event_model::{Detector, LhcbId, SciFiChannel, SciFiHit, SciFiHits};
use hadrix_kernels_cu::scifi as kernels;
use hadrix_runtime::{Buffer, Device, Function, Program, Stream};

use crate::launch::{Launch, program};
use crate::read_back::Rows;
use crate::scratch::Scratch;
use crate::{Error, zones};

const THREADS: u32 = 512;
const USUAL_HITS: usize = 6_500;
const USUAL_KEYS: usize = 8_200;

const _: () =
    assert!(SciFiGeometry::MAX_BANKS <= ZONES_MAX_BOARDS as usize && SciFiGeometry::LINKS == SCIFI_LINKS as usize);

#[derive(Debug)]
pub(crate) struct SciFi {
    pub constants: Buffer<SciFiConstants>,
    _x_shifts: Option<Buffer<f32>>,
    decode: Function<SciFiDecodeArgs>,
}

impl SciFi {
    pub fn program() -> Program {
        program("scifi.cu", &kernels::SOURCES, 32)
    }

    pub fn load(device: &Device, geometry: &Geometry) -> Result<Self, Error> {
        let x_shifts =
            x_shifts(geometry.require_scifi()?).map(|shifts| Buffer::from_slice(device, &shifts)).transpose()?;
        let constants = constants(geometry, x_shifts.as_ref().map_or(ConstPtr::NULL, Buffer::const_ptr))?;
        Ok(Self {
            constants: Buffer::from_slice(device, &[constants])?,
            _x_shifts: x_shifts,
            decode: device.load(&Self::program())?.function(&kernels::DECODE)?,
        })
    }

    /// # Safety
    /// As for [`Reconstruction::enqueue`](crate::Reconstruction::enqueue).
    pub unsafe fn decode(&self, launch: &mut Launch<'_>, buffers: &SciFiBuffers) -> Result<(), Error> {
        let args = SciFiDecodeArgs {
            input: launch.input(Detector::SciFi),
            constants: self.constants.const_ptr(),
            ..buffers.decode
        };
        // SAFETY: the caller's promise, and `SciFiBuffers::new` sized each array as the kernel's header asks.
        unsafe { launch.per_event(&self.decode, THREADS, &args) }
    }
}

fn x_shifts(scifi: &SciFiGeometry) -> Option<Vec<f32>> {
    let (mut shifts, channels) = (scifi.shifts()?.to_vec(), (SciFiChannel::SIPMS * SciFiChannel::CELLS) as usize);
    for mat in scifi.mats() {
        shifts[mat.number as usize * channels..][..channels].iter_mut().for_each(|shift| *shift *= mat.dxdu() as f32);
    }
    Some(shifts)
}

fn mat_constants(mat: &SciFiMat) -> SciFiMatConstants {
    let u = f64::from(mat.u_begin) + f64::from(mat.half_pitch);
    let (first, next) = (mat.fibre_at(u), mat.fibre_at(u + 1.0));
    let in_x = |length: f32| (f64::from(length) * mat.dxdu()) as f32;
    SciFiMatConstants {
        x: first.x as f32,
        x_half_channel: in_x(mat.half_pitch),
        x_die_gap: in_x(mat.die_gap),
        x_sipm: in_x(mat.sipm_pitch),
        y: first.y_inner as f32,
        dydx: ((next.y_inner - first.y_inner) / mat.dxdu()) as f32,
        z: first.z as f32,
        dzdx: ((next.z - first.z) / mat.dxdu()) as f32,
    }
}

fn constants(geometry: &Geometry, x_shifts: ConstPtr<f32>) -> Result<SciFiConstants, Error> {
    let scifi = geometry.require_scifi()?;
    let first_channel = SciFiChannel::new(0, 0).expect("the first mat exists");
    let mut constants = SciFiConstants {
        layer_z: scifi.layer_z(),
        layer_dxdy: scifi.layer_dxdy(),
        dzdy: scifi.dzdy(),
        first_id: LhcbId::scifi(geometry.encoding(), first_channel).0,
        x_shifts,
        boards: scifi.banks().len() as u32,
        ..bytemuck::Zeroable::zeroed()
    };
    scifi.mats().iter().for_each(|mat| constants.mats[mat.number as usize] = mat_constants(mat));
    let mut banks = scifi.banks().to_vec();
    banks.sort_by_key(|bank| bank.source_id);
    for ((bank, source_id), links) in banks.iter().zip(&mut constants.source_ids).zip(constants.links.as_chunks_mut().0)
    {
        let number = |sipm: SciFiChannel| SciFiChannel::SIPMS * sipm.mat_number() + sipm.sipm();
        (*source_id, *links) = (bank.source_id, bank.links.map(|sipm| sipm.map_or(SCIFI_NO_SIPM, number) as u16));
    }
    Ok(constants)
}

#[derive(Debug)]
pub(crate) struct SciFiBuffers {
    /// The arguments lack only what changes from batch to batch.
    pub decode: SciFiDecodeArgs,
    rows: Buffer<Span>,
    points: Buffer<SciFiPoint>,
    bin_starts: Buffer<u16>,
}

impl SciFiBuffers {
    pub fn new(scratch: &mut Scratch<'_>) -> Self {
        let ((sort, hits), events) = (zones::sort_args(scratch, USUAL_HITS, USUAL_KEYS), scratch.events);
        let (rows, points) = (scratch.buffer(events), scratch.buffer(hits));
        let (counts, bin_starts) = (scratch.take(events), scratch.buffer(events * SCIFI_BIN_TABLE as usize));
        let out = SciFiHitArrays { rows: rows.ptr(), counts, points: points.ptr(), bin_starts: bin_starts.ptr() };
        Self { decode: SciFiDecodeArgs { sort, out, ..bytemuck::Zeroable::zeroed() }, rows, points, bin_starts }
    }

    /// The number of rows.
    pub fn capacity(&self) -> usize {
        self.points.len()
    }

    pub fn read(&self, stream: &mut Stream, events: usize, into: &mut SciFiHits) -> Result<(), Error> {
        let mut rows = Rows::read(stream, &self.rows, events)?;
        let (points, tables) = (rows.column(&self.points)?, rows.tables(&self.bin_starts, SCIFI_BIN_TABLE)?);
        let hit = |row: usize| {
            let SciFiPoint { x, z, y_inner, id_and_shape: both } = points[row];
            let shape = ((both & SCIFI_SHAPE_MASK) >> SCIFI_SHAPE_SHIFT) as u8;
            SciFiHit { id: LhcbId(both & !SCIFI_SHAPE_MASK), x, z, y_inner, fraction: shape & 1, size: shape >> 1 }
        };
        for (span, starts) in rows.spans.iter().zip(zones::bin_tables(&tables, SCIFI_BIN_TABLE)) {
            into.push_event(span.range().map(hit), starts);
        }
        Ok(())
    }
}

//! Pairs of VELO tracks: a container that the trigger does not know, added from outside it.
//!
//! Copy this crate to add a container of your own. `device.rs` declares the kernels' structs, `build.rs` turns them
//! into a header and compiles `kernels/` for the host, and [`TrackPairs`] tells the trigger about the rest.
//! `main.rs` runs a line on the pairs.

mod device;

use hadrix::runtime::{Arena, Buffer, Error, Function, Grid, Module, Program, Stream};
use hadrix::selections::{ColumnInfo, ColumnType, ContainerData, ContainerKind, Views};
use hadrix::trigger::{Extension, FillInput, Filler};
use hadrix_abi::{ConstPtr, Kernel, Opaque, Source, kernel};
use hadrix_event_model::device::{Pool, Span};

use device::{FindPairsArgs, PairColumns};

const HEADER: Source = Source::embedded("pairs.cuh", include_str!(concat!(env!("OUT_DIR"), "/pairs.cuh")));
const FIND_SOURCE: Source = Source::embedded("find_pairs.cu", include_str!("../kernels/find_pairs.cu"));
const VIEWS_SOURCE: Source = Source::embedded("pair_views.cu", include_str!("../kernels/pair_views.cu"));
const FIND: Kernel<FindPairsArgs> = kernel!(example_find_pairs);
/// Either view is two pointers: to its virtual methods, and to its tracks.
const VIEW_BYTES: usize = 16;
const THREADS: u32 = 128;

/// How a selected pair appears in the reports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reported {
    /// As a vertex that links to its two tracks.
    Vertex,
    /// As one track with the hits of both.
    Merged,
}

/// The container of all pairs of VELO tracks that fly nearly the same way.
#[derive(Clone, Debug)]
pub struct TrackPairs {
    /// Its name after `on =`.
    pub name: String,
    /// The slopes of a pair's tracks are closer than this.
    pub max_opening: f64,
    /// How many pairs a batch can hold. An event with more than this of its own is marked.
    pub room: u32,
    /// How a pair is reported.
    pub reported: Reported,
}

impl TrackPairs {
    /// Pairs that are reported as vertices, with room for 200,000 in a batch.
    pub fn new(name: &str, max_opening: f64) -> Self {
        Self { name: name.to_owned(), max_opening, room: 200_000, reported: Reported::Vertex }
    }
}

impl Extension for TrackPairs {
    fn kind(&self) -> ContainerKind {
        let columns = vec![
            ColumnInfo::new("opening", ColumnType::F32, "rad", "Distance between the two tracks' slopes"),
            ColumnInfo::new("delta_z", ColumnType::F32, "mm", "How far apart they pass the beam, along z"),
        ];
        let kernel = match self.reported {
            Reported::Vertex => kernel!(example_vertex_views),
            Reported::Merged => kernel!(example_merged_views),
        };
        let mut views = Views::new(VIEWS_SOURCE, kernel, VIEW_BYTES);
        views.headers.push(HEADER);
        views.parts_from.push("velo_tracks".to_owned());
        ContainerKind::new(&self.name, columns, views)
    }

    fn program(&self) -> Program {
        Program::new(FIND_SOURCE, hadrix_kernels_cu::HEADERS.iter().cloned().chain([HEADER]))
    }

    fn allocate(&self, module: &Module, arena: &mut Arena, max_events: usize) -> Result<Box<dyn Filler>, Error> {
        let room = self.room as usize;
        Ok(Box::new(PairFinder {
            find: module.function(&FIND)?,
            max_opening: self.max_opening,
            used: arena.buffer(1),
            rows: arena.buffer(max_events),
            tracks: arena.buffer(2 * room),
            opening: arena.buffer(room),
            delta_z: arena.buffer(room),
        }))
    }
}

/// One stream's pairs.
#[derive(Debug)]
struct PairFinder {
    find: Function<FindPairsArgs>,
    max_opening: f64,
    used: Buffer<u64>,
    rows: Buffer<Span>,
    tracks: Buffer<ConstPtr<Opaque>>,
    opening: Buffer<f32>,
    delta_z: Buffer<f32>,
}

impl PairFinder {
    fn columns(&self) -> PairColumns {
        PairColumns {
            rows: self.rows.ptr(),
            tracks: self.tracks.ptr(),
            opening: self.opening.ptr(),
            delta_z: self.delta_z.ptr(),
        }
    }
}

// SAFETY: `self` owns the buffers, the columns are in the order of `kind`, and the kernel gives every event rows from
// a pool of the columns' length.
unsafe impl Filler for PairFinder {
    fn data(&self) -> ContainerData {
        let columns = vec![self.opening.const_ptr().cast(), self.delta_z.const_ptr().cast()];
        ContainerData::new(self.rows.const_ptr(), self.opening.len(), columns, &self.columns())
    }

    unsafe fn enqueue(&mut self, stream: &mut Stream, input: &FillInput) -> Result<(), Error> {
        let args = FindPairsArgs {
            batch: input.batch,
            tracks: input.velo_tracks,
            track_views: input.velo_track_views,
            max_opening: self.max_opening,
            pool: Pool { used: self.used.ptr(), capacity: self.opening.len() as u64 },
            out: self.columns(),
        };
        stream.zero(&mut self.used, 1)?;
        // SAFETY: the caller vouches for `input`, and the other pointers lead to this stream's own buffers.
        unsafe { stream.launch(&self.find, Grid { blocks: input.events, threads: THREADS }, &args) }
    }
}

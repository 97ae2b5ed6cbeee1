//! What lines can be written about: containers, and their columns.

use hadrix_abi::{ConstPtr, Kernel, Opaque, Source};
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::select::ViewArgs;

/// The name that puts a line on whole events.
pub(crate) const EVENTS: &str = "events";

/// How a column is stored. Lines compute in double precision whatever it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColumnType {
    /// `float`.
    F32,
    /// `u32`.
    U32,
    /// `u64`, exact in a line up to 2^53.
    U64,
    /// A `u32` that is 0 or 1, and a condition in a line.
    Flag,
}

/// A variable that lines can use.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ColumnInfo {
    /// Its name in a line.
    pub name: String,
    /// How it is stored.
    pub kind: ColumnType,
    /// Its unit, such as `mm`, or nothing for a pure number.
    pub unit: String,
    /// What it means, in a few words.
    pub meaning: String,
}

impl ColumnInfo {
    /// Describes a column.
    pub fn new(name: &str, kind: ColumnType, unit: &str, meaning: &str) -> Self {
        Self { name: name.to_owned(), kind, unit: unit.to_owned(), meaning: meaning.to_owned() }
    }
}

/// How a container's views are built. See `hadrix/ids.cuh`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Views {
    /// The file that defines `kernel`, with `HX_VIEW_KERNEL`.
    pub source: Source,
    /// The kernel that builds the views.
    pub kernel: Kernel<ViewArgs>,
    /// The size of one object's view. Too small a size is an error when the kernel runs.
    pub bytes: usize,
    /// Any headers that `source` needs besides those of `hadrix-kernels-cu`.
    pub headers: Vec<Source>,
    /// The containers whose objects are parts of this one's, so that their views are built too.
    pub parts_from: Vec<String>,
}

impl Views {
    /// Views with no headers of their own and no parts.
    pub fn new(source: Source, kernel: Kernel<ViewArgs>, bytes: usize) -> Self {
        Self { source, kernel, bytes, headers: Vec::new(), parts_from: Vec::new() }
    }
}

/// A container on whose objects lines can run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ContainerKind {
    /// Its name after `on =`.
    pub name: String,
    /// Its variables. They hide an event's variables of the same name.
    pub columns: Vec<ColumnInfo>,
    /// Its views.
    pub views: Views,
}

impl ContainerKind {
    /// Describes a container.
    pub fn new(name: &str, columns: Vec<ColumnInfo>, views: Views) -> Self {
        Self { name: name.to_owned(), columns, views }
    }
}

/// Everything that lines can be written about.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Catalog {
    /// The variables with one value for each event. Every line can use them.
    pub event_columns: Vec<ColumnInfo>,
    /// The containers.
    pub containers: Vec<ContainerKind>,
}

impl Catalog {
    /// A catalog with no containers yet.
    pub fn new(event_columns: Vec<ColumnInfo>) -> Self {
        Self { event_columns, containers: Vec::new() }
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        self.containers.iter().position(|container| container.name == name)
    }
}

/// Where one stream keeps a container on the device.
#[derive(Clone, Debug, PartialEq)]
pub struct ContainerData {
    /// Each event's rows.
    pub rows: ConstPtr<Span>,
    /// The length of each column.
    pub capacity: usize,
    /// The columns, in the order of [`ContainerKind::columns`].
    pub columns: Vec<ConstPtr<Opaque>>,
    /// The bytes of the struct that each view is given: its `Input` in CUDA C.
    pub view_input: Vec<u8>,
}

/// Where one stream keeps the values of its events on the device.
#[derive(Clone, Debug, PartialEq)]
pub struct EventData {
    /// The most events in a batch.
    pub capacity: usize,
    /// The run numbers, for prescales.
    pub runs: ConstPtr<u32>,
    /// The event numbers, for prescales.
    pub event_numbers: ConstPtr<u64>,
    /// The columns, in the order of [`Catalog::event_columns`]. One that no line uses may be null.
    pub columns: Vec<ConstPtr<Opaque>>,
}

//! Arguments of the kernels that build views, run lines and gather what they select.

use hadrix_abi::{ConstPtr, Opaque, Ptr, shared_constants, shared_struct};

use super::batch::{Batch, Pool, Span};

shared_constants! {
    /// The most lines in a configuration.
    pub const MAX_LINES: u32 = 1024;
    /// The most words that one event's selected objects may take.
    pub const MAX_SELECTED_WORDS: u32 = 1 << 20;
    /// The most levels in a selected object: a vertex of tracks has two.
    pub const MAX_OBJECT_DEPTH: u32 = 4;
    /// The room for the view of one event, and for that of a batch.
    pub const CONTAINER_VIEW_BYTES: u32 = 24;

    /// A gathered object starts with this many words: its view's address (low, high), its shape, and its number of
    /// IDs. Its values, its IDs and its parts follow.
    pub const OBJECT_HEADER_WORDS: u32 = 4;
    /// A shape's bits from here up are the object's class in the reports.
    pub const SHAPE_CLASS_SHIFT: u32 = 16;
    /// A shape's eight bits from here up count the values, and the eight below them the parts.
    pub const SHAPE_VALUES_SHIFT: u32 = 8;
}

shared_struct! {
    /// Arguments of a container's kernel that builds its views.
    pub struct ViewArgs {
        /// The batch.
        #[doc(hidden)]
        pub batch: Batch,
        /// The container's own struct, which each view is given.
        #[doc(hidden)]
        pub input: ConstPtr<Opaque>,
        /// Each event's objects.
        #[doc(hidden)]
        pub rows: ConstPtr<Span>,
        /// For each event, whether its views are needed.
        #[doc(hidden)]
        pub wanted: ConstPtr<u32>,
        /// Room for the view of each object.
        #[doc(hidden)]
        pub sequences: Ptr<u64>,
        /// Room for the view of each event.
        #[doc(hidden)]
        pub containers: Ptr<u64>,
        /// Room for the view of the batch.
        #[doc(hidden)]
        pub multi_event: Ptr<u64>,
        /// The room for one object's view.
        #[doc(hidden)]
        pub sequence_bytes: u32,
        /// The number of events.
        #[doc(hidden)]
        pub events: u32,
    }

    /// What one line yields. The gatherer reads an array of these, in which lines on one container are adjacent.
    pub struct LineOutput {
        /// A word for each object, or for each event. Element n of the array has bit n mod 32, and shares the words
        /// with those of its container that have the same n div 32. Other bits are 0.
        pub decisions: Ptr<u32>,
        /// Each event's place in `decisions`. Null for a line with one decision per event.
        pub offsets: ConstPtr<Span>,
        /// The `MultiEventIdContainer` that the decisions are about. Null for a line with one decision per event.
        pub container: ConstPtr<Opaque>,
        /// The end, in the array, of the lines on this container.
        pub group_end: u64,
        /// A hash of the line's name, for its prescale and its postscale.
        pub name_hash: u64,
        /// The fraction of events on which the line runs, times 2^63.
        pub prescale: u64,
        /// The fraction of its events that are kept, times 2^63.
        pub postscale: u64,
    }

    /// Arguments of the generated kernel that runs the lines.
    pub struct LinesArgs {
        /// The batch.
        pub batch: Batch,
        /// Where the decisions go.
        pub lines: ConstPtr<LineOutput>,
        /// The address of every column.
        pub columns: ConstPtr<ConstPtr<Opaque>>,
    }

    /// Arguments of `count_candidates`.
    pub struct CountArgs {
        /// The batch.
        pub batch: Batch,
        /// Every line.
        pub lines: ConstPtr<LineOutput>,
        /// The number of lines.
        pub line_count: u64,
        /// Each event's run number.
        pub runs: ConstPtr<u32>,
        /// Each event's number.
        pub event_numbers: ConstPtr<u64>,
        /// Out: for each event, each line's number of candidates.
        pub candidates: Ptr<u32>,
        /// Out: for each event, whether a line on a container fired.
        pub has_objects: Ptr<u32>,
    }

    /// Arguments of `gather_selected`.
    pub struct GatherArgs {
        /// The batch.
        pub batch: Batch,
        /// Every line.
        pub lines: ConstPtr<LineOutput>,
        /// The number of lines.
        pub line_count: u64,
        /// For each event, each line's number of candidates.
        pub candidates: ConstPtr<u32>,
        /// For each event, whether a line on a container fired.
        pub has_objects: ConstPtr<u32>,
        /// Hands out `words`.
        pub word_pool: Pool,
        /// Out: each selected object once, as one bit for each line and then the object.
        pub words: Ptr<u32>,
        /// Out: each event's part of `words`.
        pub word_rows: Ptr<Span>,
    }
}

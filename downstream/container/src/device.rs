//! What the kernels share with Rust. The build script writes it out as `pairs.cuh`.

use hadrix_abi::{ConstPtr, Opaque, Ptr, shared_struct};
use hadrix_event_model::device::{Batch, Pool, Span, VeloTrackColumns};

shared_struct! {
    /// A batch's pairs.
    pub struct PairColumns {
        /// Each event's pairs.
        pub rows: Ptr<Span>,
        /// The views of a pair's two tracks.
        pub tracks: Ptr<ConstPtr<Opaque>>,
        /// The distance between their slopes.
        pub opening: Ptr<f32>,
        /// How far apart they pass the beam, along z, in mm.
        pub delta_z: Ptr<f32>,
    }

    /// Arguments of `example_find_pairs`.
    pub struct FindPairsArgs {
        /// The batch.
        pub batch: Batch,
        /// The tracks.
        pub tracks: VeloTrackColumns,
        /// Where their views will be.
        pub track_views: ConstPtr<Opaque>,
        /// A pair's `opening` is below this.
        pub max_opening: f64,
        /// Hands out rows of the pairs' columns.
        pub pool: Pool,
        /// Out: the pairs.
        pub out: PairColumns,
    }
}

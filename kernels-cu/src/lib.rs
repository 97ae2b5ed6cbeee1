//! The trigger's CUDA C, once as text for NVRTC and once compiled for the host.
//!
//! The built-in kernels serve `hadrix-reconstruction` and `hadrix-selections`; nothing here launches them. A crate
//! with kernels of its own gives NVRTC the [`HEADERS`], and compiles against them for the CPU with
//! `hadrix_abi::build::compile`. Start from the first of these:
//!
//! | Header | Has |
//! |---|---|
//! | `hadrix/block.cuh` | `HX_KERNEL`, which makes one function template a kernel on both targets; scans and sorts |
//! | `hadrix/batch.cuh` | Taking rows from a pool, and marking an event |
//! | `hadrix/ids.cuh` | The three ID interfaces, and `HX_VIEW_KERNEL` |
//! | `hadrix/velo/track_view.cuh` | The VELO's hits and tracks, and the view of a track |
//!
//! The other headers are the built-in kernels' own, and may change in any release.
//!
//! ```
//! let block = hadrix_kernels_cu::HEADERS.iter().find(|header| header.name == "hadrix/block.cuh");
//! assert!(block.is_some_and(|header| header.text.contains("HX_KERNEL")));
//! ```

use hadrix_abi::Source;

/// Every header, under the name by which a kernel includes it.
pub const HEADERS: &[Source] = include!(concat!(env!("OUT_DIR"), "/headers.rs"));

#[allow(unused_macros, reason = "every group of kernels may be switched off")]
macro_rules! source {
    ($name:literal) => {
        hadrix_abi::Source::embedded($name, include_str!(concat!("../kernels/", $name)))
    };
}

/// The kernels that count and gather what the lines select.
#[cfg(feature = "selections")]
#[doc(hidden)]
pub mod selections {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::select::{CountArgs, GatherArgs};

    /// The source of [`COUNT`].
    pub const COUNT_SOURCE: Source = source!("count_candidates.cu");
    /// Counts each line's candidates, after its prescale and its postscale.
    pub const COUNT: Kernel<CountArgs> = kernel!(count_candidates);

    /// The source of [`GATHER`].
    pub const GATHER_SOURCE: Source = source!("gather_selected.cu");
    /// Copies out the selected objects.
    pub const GATHER: Kernel<GatherArgs> = kernel!(gather_selected);
}

/// What is done with banks before they are decoded.
#[cfg(feature = "banks")]
#[doc(hidden)]
pub mod banks {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::raw::{GecArgs, MepIndexArgs};

    /// The sources of [`INDEX_MEP`] and [`GEC_COUNT`].
    pub const SOURCES: [Source; 2] = [source!("mep_index.cu"), source!("gec_count.cu")];
    /// Finds the fragments in a whole MEP.
    pub const INDEX_MEP: Kernel<MepIndexArgs> = kernel!(mep_index);
    /// Measures how busy each event is, and applies the global event cut.
    pub const GEC_COUNT: Kernel<GecArgs> = kernel!(gec_count);
}

/// Decoding of the UT.
#[cfg(feature = "ut")]
#[doc(hidden)]
pub mod ut {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::ut::UtDecodeArgs;

    /// The source of [`DECODE`].
    pub const SOURCES: [Source; 1] = [source!("ut_decode.cu")];
    /// Turns banks into sorted hits.
    pub const DECODE: Kernel<UtDecodeArgs> = kernel!(ut_decode);
}

/// Decoding of the SciFi.
#[cfg(feature = "scifi")]
#[doc(hidden)]
pub mod scifi {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::scifi::SciFiDecodeArgs;

    /// The source of [`DECODE`].
    pub const SOURCES: [Source; 1] = [source!("scifi_decode.cu")];
    /// Turns banks into sorted hits.
    pub const DECODE: Kernel<SciFiDecodeArgs> = kernel!(scifi_decode);
}

/// Decoding of the muon stations.
#[cfg(feature = "muon")]
#[doc(hidden)]
pub mod muon {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::muon::MuonDecodeArgs;

    /// The source of [`DECODE`].
    pub const SOURCES: [Source; 1] = [source!("muon_decode.cu")];
    /// Turns banks into sorted hits.
    pub const DECODE: Kernel<MuonDecodeArgs> = kernel!(muon_decode);
}

/// VELO decoding, tracking and views.
#[cfg(feature = "velo")]
#[doc(hidden)]
pub mod velo {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::select::ViewArgs;
    use hadrix_event_model::device::velo::{VeloDecodeArgs, VeloFindArgs, VeloFitArgs};

    /// The sources of [`DECODE`] and [`FIT_TRACKS`].
    pub const SOURCES: [Source; 2] = [source!("velo_decode.cu"), source!("velo_fit_tracks.cu")];
    /// The source of [`FIND_TRACKS`], which needs more registers.
    pub const FIND_SOURCES: [Source; 1] = [source!("velo_find_tracks.cu")];
    /// Turns banks into sorted hits.
    pub const DECODE: Kernel<VeloDecodeArgs> = kernel!(velo_decode);
    /// Finds tracks among the hits.
    pub const FIND_TRACKS: Kernel<VeloFindArgs> = kernel!(velo_find_tracks);
    /// Fits the tracks and writes their columns.
    pub const FIT_TRACKS: Kernel<VeloFitArgs> = kernel!(velo_fit_tracks);

    /// The source of [`TRACK_VIEWS`].
    pub const TRACK_VIEWS_SOURCE: Source = source!("velo_track_views.cu");
    /// Builds the views of the tracks.
    pub const TRACK_VIEWS: Kernel<ViewArgs> = kernel!(velo_track_views);
    /// The size of a track's view.
    pub const TRACK_VIEW_BYTES: usize = 24;
}

/// What is made of VELO tracks: primary vertices, tracks with a momentum, and secondary vertices.
#[cfg(feature = "tracks")]
#[doc(hidden)]
pub mod tracks {
    use hadrix_abi::{Kernel, Source, kernel};
    use hadrix_event_model::device::select::ViewArgs;
    use hadrix_event_model::device::tracks::*;
    use hadrix_event_model::device::vertices::{PrimaryArgs, VertexArgs};

    /// The sources of every kernel here but those of long tracks and of views.
    pub const SOURCES: [Source; 7] = [
        source!("velo_filter_tracks.cu"),
        source!("find_primary_vertices.cu"),
        source!("match_ut.cu"),
        source!("collect_velo_ut.cu"),
        source!("fit_tracks.cu"),
        source!("identify_muons.cu"),
        source!("find_vertices.cu"),
    ];
    /// Fits VELO tracks with a Kalman filter.
    pub const FILTER_VELO: Kernel<VeloFilterArgs> = kernel!(velo_filter_tracks);
    /// Finds the collisions.
    pub const FIND_PRIMARIES: Kernel<PrimaryArgs> = kernel!(find_primary_vertices);
    /// Finds each VELO track's hits in the UT.
    pub const MATCH_UT: Kernel<UtMatchArgs> = kernel!(match_ut);
    /// Makes a container of those that have any.
    pub const COLLECT_VELO_UT: Kernel<VeloUtArgs> = kernel!(collect_velo_ut);
    /// Fits tracks with their momentum, and finds their impact parameters.
    pub const FIT: Kernel<TrackFitArgs> = kernel!(fit_tracks);
    /// Finds the muons among long tracks.
    pub const IDENTIFY_MUONS: Kernel<MuonIdArgs> = kernel!(identify_muons);
    /// Fits vertices to pairs of tracks.
    pub const FIND_VERTICES: Kernel<VertexArgs> = kernel!(find_vertices);

    /// The sources of [`SEED_LONG`] and [`CHOOSE_LONG`].
    pub const LONG_SOURCES: [Source; 2] = [source!("seed_long_tracks.cu"), source!("choose_long_tracks.cu")];
    /// Finds where VELO tracks may cross the SciFi.
    pub const SEED_LONG: Kernel<LongFindArgs> = kernel!(seed_long_tracks);
    /// Fits those seeds, and makes long tracks of the best.
    pub const CHOOSE_LONG: Kernel<LongFindArgs> = kernel!(choose_long_tracks);

    /// The source of [`TRACK_VIEWS`] and [`VERTEX_VIEWS`].
    pub const VIEWS_SOURCE: Source = source!("track_views.cu");
    /// Builds the views of VELO-UT or long tracks.
    pub const TRACK_VIEWS: Kernel<ViewArgs> = kernel!(track_views);
    /// Builds the views of vertices.
    pub const VERTEX_VIEWS: Kernel<ViewArgs> = kernel!(vertex_views);
    /// The size of either's view.
    pub const VIEW_BYTES: usize = 24;
}

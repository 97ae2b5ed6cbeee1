//! The variables and containers that lines can use, each beside the place that its values come from.

use std::sync::Arc;

use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::device::velo::VeloTrackColumns;
use hadrix_kernels_cu::velo::{TRACK_VIEW_BYTES, TRACK_VIEWS, TRACK_VIEWS_SOURCE};
use hadrix_raw_layout::Odin;
use hadrix_reconstruction::{Buffers, Stage};
use hadrix_selections::ColumnType::{self, F32, Flag, U32, U64};
use hadrix_selections::{Catalog, ColumnInfo, Config, ConfigError, ContainerData, ContainerKind, Views};

use crate::Extension;
use crate::containers::{Containers, constants};

/// The place of the VELO tracks among the catalog's containers. The [`Containers`] follow, and then extensions.
pub(crate) const VELO_TRACKS: usize = 0;

/// Where an event's variable comes from.
#[derive(Clone, Copy)]
pub(crate) enum Origin {
    EventNumber,
    /// An index into [`ODIN_FIELDS`].
    Odin(usize),
    /// What a stage counts in each event.
    Count(Stage),
    /// The objects of a built-in container.
    Objects(&'static str),
    PassesGec,
}

/// The 32-bit fields of the ODIN bank that go to the device. The first is the run number.
pub(crate) const ODIN_FIELDS: [fn(&Odin) -> u32; 6] = [
    |odin| odin.run,
    |odin| odin.orbit,
    |odin| odin.bunch.into(),
    |odin| odin.event_type.into(),
    |odin| odin.trigger_type.into(),
    |odin| odin.crossing_type.into(),
];

pub(crate) const EVENT_VARIABLES: [(&str, &str, Origin); 18] = [
    ("n_primary_vertices", "Number of primary vertices", Origin::Count(Stage::PrimaryVertices)),
    ("n_vertices", "Number of objects in `vertices`", Origin::Objects("vertices")),
    ("n_long_tracks", "Number of long tracks", Origin::Objects("long_tracks")),
    ("n_velo_ut_tracks", "Number of VELO-UT tracks", Origin::Objects("velo_ut_tracks")),
    ("n_velo_tracks", "Number of VELO tracks", Origin::Count(Stage::VeloTracks)),
    ("n_velo_hits", "Number of VELO clusters", Origin::Count(Stage::VeloHits)),
    ("n_ut_hits", "Number of UT clusters", Origin::Count(Stage::UtHits)),
    ("n_scifi_hits", "Number of SciFi clusters", Origin::Count(Stage::SciFiHits)),
    ("n_muon_hits", "Number of muon pads and uncrossed strips", Origin::Count(Stage::MuonHits)),
    ("gec_count", "Size of the UT's and the SciFi's banks, about their clusters", Origin::Count(Stage::GecCount)),
    (
        "passes_gec",
        "Whether `gec_count` is below the limit of the global event cut, if there is one",
        Origin::PassesGec,
    ),
    ("run", "Run number", Origin::Odin(0)),
    ("event", "Event number", Origin::EventNumber),
    ("orbit", "Orbit number", Origin::Odin(1)),
    ("bunch", "Bunch ID, 0 to 3563", Origin::Odin(2)),
    ("event_type", "ODIN's event-type bits; test one with `bit(event_type, 3)`", Origin::Odin(3)),
    ("trigger_type", "ODIN's trigger type", Origin::Odin(4)),
    ("crossing_type", "0 no beam, 1 beam 1 only, 2 beam 2 only, 3 both beams", Origin::Odin(5)),
];

type TrackColumn = fn(&VeloTrackColumns) -> u64;

const TRACK_VARIABLES: [(&str, ColumnType, &str, &str, TrackColumn); 12] = [
    ("n_hits", U32, "", "Number of hits, at least 3", |tracks| tracks.n_hits.address()),
    ("eta", F32, "", "Pseudorapidity; negative for a backward track", |tracks| tracks.eta.address()),
    ("phi", F32, "rad", "Azimuth of the direction of flight, -pi to pi", |tracks| tracks.phi.address()),
    ("backward", Flag, "", "Whether its hits lie at lower z than its closest approach to the beam", |tracks| {
        tracks.backward.address()
    }),
    ("x", F32, "mm", "x at the closest approach to the beam", |tracks| tracks.x.address()),
    ("y", F32, "mm", "y there", |tracks| tracks.y.address()),
    ("z", F32, "mm", "z there", |tracks| tracks.z.address()),
    ("beam_distance", F32, "mm", "Distance from the beam there", |tracks| tracks.beam_distance.address()),
    ("tx", F32, "", "dx/dz", |tracks| tracks.tx.address()),
    ("ty", F32, "", "dy/dz", |tracks| tracks.ty.address()),
    ("chi2", F32, "", "Chi-square of the straight line, with 16 um hit errors and no scattering", |tracks| {
        tracks.chi2.address()
    }),
    ("ndof", U32, "", "Its degrees of freedom, 2 n_hits - 4", |tracks| tracks.ndof.address()),
];

/// The variables and containers that lines can use, with those of `extensions` last.
///
/// # Errors
/// If `config` asks for a container that cannot be made.
pub fn catalog(config: &Config, extensions: &[Arc<dyn Extension>]) -> Result<Catalog, ConfigError> {
    let containers = Containers::of(config)?;
    let event_columns = EVENT_VARIABLES.map(|(name, meaning, origin)| {
        let kind = match origin {
            Origin::EventNumber => U64,
            Origin::PassesGec => Flag,
            Origin::Odin(_) | Origin::Count(_) | Origin::Objects(_) => U32,
        };
        ColumnInfo::new(name, kind, "", meaning)
    });
    let track_columns =
        TRACK_VARIABLES.map(|(name, kind, unit, meaning, _)| ColumnInfo::new(name, kind, unit, meaning));
    let views = Views::new(TRACK_VIEWS_SOURCE, TRACK_VIEWS, TRACK_VIEW_BYTES);
    let mut catalog = Catalog::new(event_columns.into());
    catalog.containers.push(ContainerKind::new("velo_tracks", track_columns.into(), views));
    catalog.constants = constants();
    catalog.containers.extend((0..containers.list.len()).map(|place| containers.kind(place)));
    catalog.containers.extend(extensions.iter().map(|extension| extension.kind()));
    Ok(catalog)
}

pub(crate) fn velo_tracks_data(buffers: &Buffers) -> Option<ContainerData> {
    let tracks = buffers.velo_tracks()?;
    let columns = TRACK_VARIABLES.map(|(.., column)| ConstPtr::<Opaque>::from_address(column(&tracks)));
    Some(ContainerData::new(tracks.rows.into(), buffers.velo_track_capacity()?, columns.into(), &tracks))
}

//! One line of JSON for each event.

use std::collections::BTreeMap;

use hadrix_event_model::{IdSequence, LhcbId, PrimaryVertex, TrackView, VeloTrack, VertexView};
use hadrix_selections::{Gathered, Lines};
use serde::Serialize;

use crate::EventResult;
use crate::containers::BUILT_IN;

#[derive(Serialize)]
struct Line<'a> {
    run: u32,
    event: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    marked: Option<String>,
    /// The number of candidates of each line that fired.
    lines: serde_json::Map<String, serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gec_count: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    passes_gec: Option<bool>,
    velo_hits: Option<Hits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ut_hits: Option<Hits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scifi_hits: Option<Hits>,
    #[serde(skip_serializing_if = "Option::is_none")]
    muon_hits: Option<Hits>,
    velo_tracks: Option<Vec<Track<'a>>>,
    primary_vertices: Option<Vec<Collision>>,
    #[serde(flatten)]
    built_in: BTreeMap<&'a str, Objects<'a>>,
    /// Those of the configuration, whose names could be those of other keys.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    containers: BTreeMap<&'a str, Objects<'a>>,
}

#[derive(Serialize)]
struct Hits {
    count: usize,
    /// Of the IDs in ascending order, each as four little-endian bytes.
    crc32: u32,
}

impl Hits {
    fn of(hits: impl IdSequence) -> Self {
        let mut ids: Vec<LhcbId> = hits.ids().collect();
        ids.sort_unstable();
        let bytes: Vec<u8> = ids.iter().flat_map(|id| id.0.to_le_bytes()).collect();
        Self { count: ids.len(), crc32: crc32fast::hash(&bytes) }
    }
}

#[derive(Serialize)]
struct Track<'a> {
    ids: &'a [u32],
    x: f32,
    y: f32,
    z: f32,
    tx: f32,
    ty: f32,
    chi2: f32,
    backward: bool,
}

impl<'a> From<VeloTrack<'a>> for Track<'a> {
    fn from(VeloTrack { state, ids, .. }: VeloTrack<'a>) -> Self {
        let ids = bytemuck::cast_slice(ids);
        Self {
            ids,
            x: state.x,
            y: state.y,
            z: state.z,
            tx: state.tx,
            ty: state.ty,
            chi2: state.chi2,
            backward: state.backward,
        }
    }
}

#[derive(Serialize)]
struct Collision {
    x: f32,
    y: f32,
    z: f32,
    x_error: f32,
    y_error: f32,
    z_error: f32,
    n_tracks: u32,
}

impl From<&PrimaryVertex> for Collision {
    fn from(&PrimaryVertex { x, y, z, covariance, n_tracks, .. }: &PrimaryVertex) -> Self {
        let [x_error, y_error, z_error] = [0, 2, 5].map(|diagonal| covariance[diagonal].sqrt());
        Self { x, y, z, x_error, y_error, z_error, n_tracks }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Objects<'a> {
    Tracks(Vec<FittedTrack<'a>>),
    Vertices(Vec<Vertex>),
}

#[derive(Serialize)]
struct FittedTrack<'a> {
    ids: &'a [u32],
    qop: f32,
    x: f32,
    y: f32,
    z: f32,
    tx: f32,
    ty: f32,
    chi2: f32,
    ndof: u32,
    quality: f32,
    ip: f32,
    ip_chi2: f32,
    is_muon: bool,
}

impl<'a> From<TrackView<'a>> for FittedTrack<'a> {
    fn from(TrackView { track, ids, .. }: TrackView<'a>) -> Self {
        let &hadrix_event_model::Track { qop, x, y, z, tx, ty, chi2, ndof, quality, ip, ip_chi2, is_muon, .. } = track;
        Self {
            ids: bytemuck::cast_slice(ids),
            qop,
            x,
            y,
            z,
            tx,
            ty,
            chi2,
            ndof,
            quality,
            ip,
            ip_chi2,
            is_muon: is_muon != 0,
        }
    }
}

#[derive(Serialize)]
struct Vertex {
    tracks: [u32; 2],
    x: f32,
    y: f32,
    z: f32,
    chi2: f32,
}

impl From<VertexView<'_>> for Vertex {
    fn from(view: VertexView<'_>) -> Self {
        let &hadrix_event_model::Vertex { tracks, x, y, z, chi2, .. } = view.vertex;
        Self { tracks, x, y, z, chi2 }
    }
}

pub(crate) fn write(
    out: &mut Vec<u8>,
    result: &EventResult<'_>,
    lines: &Lines,
    gathered: &Gathered<'_>,
) -> serde_json::Result<()> {
    let mut fired: Vec<(usize, u32)> = gathered.fired().collect();
    fired.sort_unstable();
    let names: Vec<&str> = lines.names().collect();
    let objects = |name| match result.containers.tracks(name) {
        Some(tracks) => Some(Objects::Tracks(tracks.iter().map(FittedTrack::from).collect())),
        None => Some(Objects::Vertices(result.containers.vertices(name)?.iter().map(Vertex::from).collect())),
    };
    let named = result.containers.iter().filter_map(|(name, _)| Some((name, objects(name)?)));
    let (built_in, containers) = named.partition(|(name, _)| BUILT_IN.contains(name));
    let line = Line {
        run: result.run,
        event: result.event,
        marked: result.fault.map(|fault| fault.to_string()),
        lines: fired.into_iter().map(|(line, count)| (names[line].to_owned(), count.into())).collect(),
        gec_count: result.gec_count,
        passes_gec: result.passes_gec,
        velo_hits: result.velo_hits.map(Hits::of),
        ut_hits: result.ut_hits.map(Hits::of),
        scifi_hits: result.scifi_hits.map(Hits::of),
        muon_hits: result.muon_hits.map(Hits::of),
        velo_tracks: result.velo_tracks.map(|tracks| tracks.iter().map(Track::from).collect()),
        primary_vertices: result.primary_vertices.map(|vertices| vertices.iter().map(Collision::from).collect()),
        built_in,
        containers,
    };
    serde_json::to_writer(&mut *out, &line)?;
    out.push(b'\n');
    Ok(())
}

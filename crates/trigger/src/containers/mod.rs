//! The containers of tracks with a momentum and of vertices: the built-in ones, and those of a configuration.

mod config;
mod variables;

use hadrix_detector::Geometry;
use hadrix_event_model::Detector;
use hadrix_reconstruction::{Container, PairSettings, Stages, TrackSettings};

pub(crate) use variables::constants;

/// The names of the built-in containers, which are also those of their kinds.
pub(crate) const BUILT_IN: [&str; 3] = ["velo_ut_tracks", "long_tracks", "vertices"];

/// Containers with their names. Those of tracks come before the vertices that are made of them.
#[derive(Clone, Debug)]
pub(crate) struct Containers {
    pub names: Vec<String>,
    pub list: Vec<Container>,
}

impl Containers {
    pub fn built_in() -> Self {
        Self {
            names: BUILT_IN.map(String::from).into(),
            list: vec![
                Container::VeloUtTracks(TrackSettings::VELO_UT),
                Container::LongTracks(TrackSettings::LONG),
                Container::Vertices { tracks: 1, pairs: PairSettings::default() },
            ],
        }
    }

    pub fn place_of(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|known| known == name)
    }

    /// Whether `geometry` describes all that the container at `place` needs.
    pub fn is_possible(&self, place: usize, geometry: &Geometry) -> bool {
        match self.list[place] {
            Container::Vertices { tracks, .. } => self.is_possible(tracks, geometry),
            tracks => {
                let is_described = |detector: Detector| geometry.has(detector);
                geometry.polarity().is_some() && tracks.add_needs(Stages::default()).detectors().all(is_described)
            }
        }
    }

    /// Those whose places are `wanted`, and the tracks of any vertices among them.
    pub fn only(&self, wanted: impl Fn(usize) -> bool) -> Self {
        let is_made_of =
            |user: usize, place| matches!(self.list[user], Container::Vertices { tracks, .. } if tracks == place);
        let places = 0..self.list.len();
        let is_needed =
            |&place: &usize| wanted(place) || places.clone().any(|user| wanted(user) && is_made_of(user, place));
        let kept: Vec<usize> = places.clone().filter(is_needed).collect();
        let moved = |&place: &usize| match self.list[place] {
            Container::Vertices { tracks, pairs } => {
                Container::Vertices { tracks: kept.partition_point(|&other| other < tracks), pairs }
            }
            tracks => tracks,
        };
        Self {
            names: kept.iter().map(|&place| self.names[place].clone()).collect(),
            list: kept.iter().map(moved).collect(),
        }
    }
}

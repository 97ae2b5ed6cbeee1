//! Matches primary vertices to true collisions.

use std::fmt;

use hadrix_event_model::PrimaryVertex;
use serde::Serialize;

use super::spread::Deviations;
use super::{Deviation, Rate, Spread, text};
use crate::truth::TrueVertex;

/// A vertex matches a collision within so many of its own errors in z.
const MOST_ERRORS: f64 = 5.0;
/// A collision is isolated if all others are farther away than this.
const ISOLATION: f64 = 10.0;
/// The least number of tracks of each bin.
const MULTIPLICITIES: [u32; 7] = [4, 6, 10, 15, 25, 40, 70];

/// Scores primary vertices against the true collisions, over any number of events.
///
/// Each vertex picks the collision that is nearest in z, and matches it if that is within five of its own errors.
#[derive(Clone, Debug, Default)]
pub struct PrimaryVertexChecker {
    events: u64,
    vertices: u64,
    false_vertices: u64,
    /// The collisions that were found over those that are reconstructible: for close ones, and for isolated ones.
    found: [Rate; 2],
    position: [Deviations; 3],
    bins: [(Rate, Deviations); MULTIPLICITIES.len()],
}

/// How well primary vertices describe the collisions. Rates are fractions, and lengths in mm.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PrimaryVertexReport {
    /// Events checked.
    pub events: u64,
    /// Reconstructed vertices in them.
    pub vertices: u64,
    /// Collisions with four tracks or more.
    pub reconstructible: u64,
    /// Collisions that a vertex matches, reconstructible or not.
    pub found: u64,
    /// `found / reconstructible`, which can exceed 1.
    pub efficiency: Option<f64>,
    /// Its [error](Rate::error).
    pub efficiency_error: Option<f64>,
    /// The same for collisions more than 10 mm from all others.
    pub isolated: Rate,
    /// The same for the rest.
    pub close: Rate,
    /// The reconstructible collisions that a vertex matches, over all those.
    pub reconstructible_only: Rate,
    /// Vertices that match no collision.
    pub false_vertices: u64,
    /// `false_vertices / (found + false_vertices)`.
    pub false_rate: Option<f64>,
    /// Matches beyond each collision's first.
    pub clones: u64,
    /// `clones / found`.
    pub clone_rate: Option<f64>,
    /// The horizontal position, over all matches.
    pub x: Deviation,
    /// The vertical position.
    pub y: Deviation,
    /// The position along the beam. Its pulls end at 5, where matching does.
    pub z: Deviation,
    /// The reconstructible collisions by their number of tracks.
    pub by_tracks: Vec<MultiplicityBin>,
}

/// The figures for collisions with some numbers of tracks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct MultiplicityBin {
    /// The least number.
    pub low: u32,
    /// The least number of the next bin, if there is one.
    pub high: Option<u32>,
    /// Those that a vertex matches.
    pub efficiency: Rate,
    /// Reconstructed minus true z.
    pub z_residual: Spread,
    /// That over its error.
    pub z_pull: Spread,
}

fn bin_of(collision: &TrueVertex) -> Option<usize> {
    MULTIPLICITIES.iter().rposition(|&least| collision.tracks >= least)
}

impl PrimaryVertexChecker {
    /// Scores one event: all its collisions, reconstructible or not, and its vertices.
    pub fn add_event(&mut self, collisions: &[TrueVertex], vertices: &[PrimaryVertex]) {
        self.events += 1;
        let mut is_found = vec![false; collisions.len()];
        for vertex in vertices {
            self.vertices += 1;
            let position = [vertex.x, vertex.y, vertex.z].map(f64::from);
            let errors = [0, 2, 5].map(|diagonal| f64::from(vertex.covariance[diagonal]).sqrt());
            let residual = |collision: usize, axis: usize| position[axis] - collisions[collision].position[axis];
            let nearest = (0..collisions.len()).min_by(|&a, &b| residual(a, 2).abs().total_cmp(&residual(b, 2).abs()));
            let Some(own) = nearest.filter(|&nearest| residual(nearest, 2).abs() < MOST_ERRORS * errors[2]) else {
                self.false_vertices += 1;
                continue;
            };
            is_found[own] = true;
            for (axis, sums) in self.position.iter_mut().enumerate() {
                sums.add(residual(own, axis), errors[axis]);
            }
            if let Some(bin) = bin_of(&collisions[own]) {
                self.bins[bin].1.add(residual(own, 2), errors[2]);
            }
        }
        for (place, collision) in collisions.iter().enumerate() {
            let is_apart = |other: usize| other == place || collisions[other].distance(collision.position) > ISOLATION;
            let rate = &mut self.found[usize::from((0..collisions.len()).all(is_apart))];
            rate.count += u64::from(is_found[place]);
            rate.total += u64::from(collision.is_reconstructible());
            if let Some(bin) = bin_of(collision) {
                self.bins[bin].0.add(is_found[place]);
            }
        }
    }

    /// The figures of all events so far.
    pub fn report(&self) -> PrimaryVertexReport {
        let Self { events, vertices, false_vertices, found: [close, isolated], .. } = *self;
        let all = Rate { count: close.count + isolated.count, total: close.total + isolated.total };
        let clones = vertices - false_vertices - all.count;
        let [x, y, z] = self.position.each_ref().map(Deviations::report);
        let bin = |(bin, (efficiency, z)): (usize, &(Rate, Deviations))| {
            let Deviation { residual: z_residual, pull: z_pull, .. } = z.report();
            let (low, high) = (MULTIPLICITIES[bin], MULTIPLICITIES.get(bin + 1).copied());
            MultiplicityBin { low, high, efficiency: *efficiency, z_residual, z_pull }
        };
        PrimaryVertexReport {
            events,
            vertices,
            reconstructible: all.total,
            found: all.count,
            efficiency: all.value(),
            efficiency_error: all.error(),
            isolated,
            close,
            reconstructible_only: Rate { count: self.bins.iter().map(|bin| bin.0.count).sum(), total: all.total },
            false_vertices,
            false_rate: Rate { count: false_vertices, total: all.count + false_vertices }.value(),
            clones,
            clone_rate: Rate { count: clones, total: all.count }.value(),
            x,
            y,
            z,
            by_tracks: self.bins.iter().enumerate().map(bin).collect(),
        }
    }
}

/// Ends without a line break.
impl fmt::Display for PrimaryVertexReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { vertices, events, false_vertices, clones, found, .. } = *self;
        write!(
            f,
            "{vertices} primary vertices in {events} events, {false_vertices} of them false and {clones} clones"
        )?;
        text::rate(f, "efficiency", Rate { count: found, total: self.reconstructible })?;
        text::rate(f, "  isolated", self.isolated)?;
        text::rate(f, "  close", self.close)?;
        text::rate(f, "  reconstructible only", self.reconstructible_only)?;
        text::rate(f, "false", Rate { count: false_vertices, total: found + false_vertices })?;
        text::spreads(f, &text::lengths(&[("x", &self.x), ("y", &self.y), ("z", &self.z)]))
    }
}

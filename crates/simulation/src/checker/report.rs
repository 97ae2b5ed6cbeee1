//! The checker's sums as rates.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::{CATEGORIES, FRACTION_UNIT, Tally, TrackChecker};

/// How well tracks describe the truth. Rates are fractions, and `None` where there is nothing to divide by.
///
/// Displays as a table, and serialises with the names of its fields.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct TrackReport {
    /// Events checked.
    pub events: u64,
    /// Tracks in them, backward ones included.
    pub tracks: u64,
    /// Tracks that match no particle.
    pub ghosts: u64,
    /// `ghosts / tracks`.
    pub ghost_rate: Option<f64>,
    /// Those ghosts that are empty, repeat a hit or hold a foreign ID. Any is a sign of a bug or a wrong encoding.
    pub malformed: u64,
    /// The figures for each kind of particle, always with the same keys in the same order.
    pub categories: IndexMap<&'static str, CategoryReport>,
}

/// The figures for one kind of particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct CategoryReport {
    /// Particles of this kind.
    pub particles: u64,
    /// Those that at least one track matches.
    pub found: u64,
    /// Matches beyond each particle's first.
    pub clones: u64,
    /// `found / particles`.
    pub efficiency: Option<f64>,
    /// Half the width of Wilson's 68% interval: the binomial error for large counts, but not zero at 0 or 1.
    pub efficiency_error: Option<f64>,
    /// `clones / (found + clones)`.
    pub clone_rate: Option<f64>,
    /// The mean share of a track's hits that its particle owns, over all matches.
    pub purity: Option<f64>,
    /// The mean share of a particle's VELO hits that its track has, over all matches.
    pub hit_efficiency: Option<f64>,
}

fn ratio(numerator: f64, denominator: u64) -> Option<f64> {
    (denominator > 0).then(|| numerator / denominator as f64)
}

impl TrackReport {
    pub(super) fn new(checker: &TrackChecker) -> Self {
        let keys = CATEGORIES.iter().map(|category| category.key);
        Self {
            events: checker.events,
            tracks: checker.tracks,
            ghosts: checker.ghosts,
            ghost_rate: ratio(checker.ghosts as f64, checker.tracks),
            malformed: checker.malformed,
            categories: keys.zip(checker.categories.iter().map(CategoryReport::new)).collect(),
        }
    }

    /// The figures of the category with this key, such as `velo` or `long_p_above_5_gev`.
    pub fn category(&self, key: &str) -> Option<&CategoryReport> {
        self.categories.get(key)
    }
}

impl CategoryReport {
    fn new(tally: &Tally) -> Self {
        let clones = tally.matches - tally.found;
        let efficiency = ratio(tally.found as f64, tally.particles);
        let n = tally.particles as f64;
        let mean = |sum: u128| ratio(sum as f64 / FRACTION_UNIT as f64, tally.matches);
        Self {
            particles: tally.particles,
            found: tally.found,
            clones,
            efficiency,
            efficiency_error: efficiency.map(|e| (n * e * (1.0 - e) + 0.25).sqrt() / (n + 1.0)),
            clone_rate: ratio(clones as f64, tally.matches),
            purity: mean(tally.purity),
            hit_efficiency: mean(tally.hit_efficiency),
        }
    }
}

fn percent(fraction: Option<f64>) -> String {
    fraction.map_or_else(|| "-".into(), |fraction| format!("{:.2}", 100.0 * fraction))
}

/// Leaves out the categories that have no particles, and ends without a line break.
impl fmt::Display for TrackReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} VELO tracks in {} events, {} of them ghosts", self.tracks, self.events, self.ghosts)?;
        if self.ghost_rate.is_some() {
            write!(f, " ({}%)", percent(self.ghost_rate))?;
        }
        if self.malformed > 0 {
            write!(f, "\n{} MALFORMED TRACKS: empty, with a repeated hit, or not in this ID encoding", self.malformed)?;
        }
        let rows = || self.categories.iter().filter(|(_, figures)| figures.particles > 0);
        let Some(width) = rows().map(|(key, _)| key.len().max("category".len())).max() else { return Ok(()) };
        write!(f, "\n{:width$}     found  particles     efficiency %  clones %  purity %  hits %", "category")?;
        for (key, figures) in rows() {
            let CategoryReport { found, particles, .. } = figures;
            let [efficiency, error, clones, purity, hits] = [
                figures.efficiency,
                figures.efficiency_error,
                figures.clone_rate,
                figures.purity,
                figures.hit_efficiency,
            ]
            .map(percent);
            write!(f, "\n{key:width$} {found:9} {particles:10}  {efficiency:>6} +- {error:>5}")?;
            write!(f, " {clones:>9} {purity:>9} {hits:>7}")?;
        }
        Ok(())
    }
}

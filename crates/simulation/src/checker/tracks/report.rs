//! The checker's sums as rates.

use std::fmt;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Bins, FRACTION_UNIT, FitReport, MUON_CATEGORIES, Tally, TrackChecker, TrackKind};
use crate::checker::Rate;
use crate::checker::text::{self, percent};
use crate::truth::Particle;

/// How well tracks describe the truth. Rates are fractions, and `None` where there is nothing to divide by.
///
/// What a kind of track does not measure is `None` too, and is not serialised.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct TrackReport {
    /// What was checked.
    #[serde(skip)]
    pub kind: TrackKind,
    /// Events checked.
    pub events: u64,
    /// Tracks in them, backward ones included.
    pub tracks: u64,
    /// Tracks that match no particle.
    pub ghosts: u64,
    /// `ghosts / tracks`.
    pub ghost_rate: Option<f64>,
    /// Its [error](Rate::error).
    pub ghost_rate_error: Option<f64>,
    /// The ghosts among the tracks whose reconstructed momentum is above 5 GeV.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ghosts_p_above_5_gev: Option<Rate>,
    /// Those among the tracks that a trigger uses.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ghosts_p_above_3_gev_pt_above_500_mev: Option<Rate>,
    /// Those ghosts that are empty, repeat a hit or hold a foreign ID. Any is a sign of a bug or a wrong encoding.
    pub malformed: u64,
    /// The figures for each kind of particle, always with the same keys in the same order for one kind of track.
    pub categories: IndexMap<&'static str, CategoryReport>,
    /// Resolutions and pulls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fit: Option<FitReport>,
    /// Muon identification: for `all` found particles, and for those in `long` and in `long_p_above_5_gev`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub muons: Option<IndexMap<&'static str, MuonReport>>,
    /// The main figures against p, pT and eta.
    pub bins: Bins,
}

/// How many found particles have a track that is called a muon.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct MuonReport {
    /// Among the muons.
    pub efficiency: Rate,
    /// Among the others.
    pub misidentification: Rate,
}

impl MuonReport {
    pub(super) fn add(&mut self, particle: &Particle, is_called_muon: bool) {
        let rate = if particle.pdg.unsigned_abs() == 13 { &mut self.efficiency } else { &mut self.misidentification };
        rate.add(is_called_muon);
    }
}

/// The figures for one kind of particle.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CategoryReport {
    /// Particles of this kind.
    pub particles: u64,
    /// Those that at least one track matches.
    pub found: u64,
    /// Matches beyond each particle's first.
    pub clones: u64,
    /// `found / particles`.
    pub efficiency: Option<f64>,
    /// Its [error](Rate::error).
    pub efficiency_error: Option<f64>,
    /// `clones / (found + clones)`.
    pub clone_rate: Option<f64>,
    /// The mean share of a track's hits that its particle owns, over all matches.
    pub purity: Option<f64>,
    /// The mean share of a particle's hits in [one detector](TrackKind::detector) that its track has, over all matches.
    pub hit_efficiency: Option<f64>,
}

impl TrackReport {
    pub(super) fn new(checker: &TrackChecker) -> Self {
        let TrackChecker { kind, ghosts: [ghosts, fast, trigger], .. } = *checker;
        let has_momentum = kind != TrackKind::Velo;
        let keys = kind.categories().iter().map(|category| category.key);
        let muons = MUON_CATEGORIES.iter().map(|category| category.key).zip(checker.muons);
        Self {
            kind,
            events: checker.events,
            tracks: ghosts.total,
            ghosts: ghosts.count,
            ghost_rate: ghosts.value(),
            ghost_rate_error: ghosts.error(),
            ghosts_p_above_5_gev: has_momentum.then_some(fast),
            ghosts_p_above_3_gev_pt_above_500_mev: has_momentum.then_some(trigger),
            malformed: checker.malformed,
            categories: keys.zip(checker.categories.iter().map(CategoryReport::new)).collect(),
            fit: has_momentum.then(|| checker.fit.report()),
            muons: (kind == TrackKind::Long).then(|| muons.collect()),
            bins: checker.bins.report(kind),
        }
    }

    /// The figures of the category with this key, such as `velo` or `long_p_above_5_gev`.
    pub fn category(&self, key: &str) -> Option<&CategoryReport> {
        self.categories.get(key)
    }
}

impl CategoryReport {
    fn new(tally: &Tally) -> Self {
        let (found, clones) = (Rate { count: tally.found, total: tally.particles }, tally.matches - tally.found);
        let mean = |sum: u128, terms: u64| (terms > 0).then(|| sum as f64 / FRACTION_UNIT as f64 / terms as f64);
        Self {
            particles: tally.particles,
            found: tally.found,
            clones,
            efficiency: found.value(),
            efficiency_error: found.error(),
            clone_rate: Rate { count: clones, total: tally.matches }.value(),
            purity: mean(tally.purity, tally.matches),
            hit_efficiency: mean(tally.hit_efficiency, tally.matches_with_hits),
        }
    }
}

/// Leaves out the rows that have nothing in them, and ends without a line break.
impl fmt::Display for TrackReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tracks, kind, events, ghosts, .. } = self;
        write!(f, "{tracks} {kind} tracks in {events} events, {ghosts} of them ghosts")?;
        if self.ghost_rate.is_some() {
            write!(f, " ({}%)", percent(self.ghost_rate))?;
        }
        if self.malformed > 0 {
            write!(f, "\n{} MALFORMED TRACKS: empty, with a repeated hit, or not in this ID encoding", self.malformed)?;
        }
        for (row, (key, it)) in self.categories.iter().filter(|(_, it)| it.particles > 0).enumerate() {
            if row == 0 {
                write!(f, "\n{:35}     found  particles     efficiency %  clones %  purity %  hits %", "category")?;
            }
            let CategoryReport { found, particles, .. } = it;
            let [efficiency, error, clones, purity, hits] =
                [it.efficiency, it.efficiency_error, it.clone_rate, it.purity, it.hit_efficiency].map(percent);
            write!(f, "\n{key:35} {found:9} {particles:10}  {efficiency:>6} +- {error:>5}")?;
            write!(f, " {clones:>9} {purity:>9} {hits:>7}")?;
        }
        text::rate(f, "ghosts, p > 5 GeV", self.ghosts_p_above_5_gev.unwrap_or_default())?;
        text::rate(
            f,
            "ghosts, p > 3 GeV, pT > 0.5 GeV",
            self.ghosts_p_above_3_gev_pt_above_500_mev.unwrap_or_default(),
        )?;
        for (key, muons) in self.muons.iter().flatten() {
            text::rate(f, &format!("muon ID, {key}"), muons.efficiency)?;
            text::rate(f, &format!("misidentified, {key}"), muons.misidentification)?;
        }
        let Some(FitReport { momentum, qop, wrong_charge, impact_parameter: impact }) = &self.fit else {
            return Ok(());
        };
        text::rate(f, "wrong charge", *wrong_charge)?;
        let mut rows = vec![("dp/p [%]".to_owned(), 100.0, *momentum), ("q/p pull".to_owned(), 1.0, qop.pull)];
        rows.extend(text::lengths(&[("IP x", &impact.x), ("IP y", &impact.y)]));
        text::spreads(f, &rows)?;
        match impact.ip_chi2_scale {
            Some(scale) => write!(f, "\nThe ip_chi2 of prompt tracks is that of pulls of width {scale:.2}."),
            None => Ok(()),
        }
    }
}

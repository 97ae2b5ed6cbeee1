//! Counts the particles that tracks find, and the tracks that find none.

mod bins;
mod fit;
mod report;

use std::fmt;

use hadrix_event_model::{Detector, IdEncoding, LhcbId, Track, TrackView, VeloTrack};

use self::bins::Binned;
pub use self::bins::{Bin, Bins};
pub use self::fit::{FitReport, ImpactReport};
use self::fit::{FitSums, Residuals};
pub use self::report::{CategoryReport, MuonReport, TrackReport};
use super::Rate;
use super::category::{self, CATEGORIES, Category};
use super::matching::{Counts, Match, Matcher};
use crate::truth::{self, Particle, TrueVertex};

/// Fractions are summed as whole multiples of one over this, so that their order cannot change the sum.
const FRACTION_UNIT: u128 = 1 << 60;

/// The particles for which muon identification is scored.
static MUON_CATEGORIES: [Category; 3] = [
    Category { key: "all", contains: |_| true },
    Category { key: "long", contains: category::long },
    Category { key: "long_p_above_5_gev", contains: |x| category::long(x) && category::is_fast(x) },
];

/// The detectors that a track runs through.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum TrackKind {
    /// The VELO alone.
    #[default]
    Velo,
    /// The VELO and the UT.
    VeloUt,
    /// The VELO and the SciFi, and perhaps the UT and the muon stations.
    Long,
}

impl TrackKind {
    /// The detector that sets this kind apart, in which its hit efficiency is taken.
    pub fn detector(self) -> Detector {
        [Detector::Velo, Detector::Ut, Detector::SciFi][self as usize]
    }

    /// The key of the category that it is meant to find, and for which resolutions and bins are given.
    pub fn category(self) -> &'static str {
        self.categories()[0].key
    }

    fn categories(self) -> &'static [Category] {
        &CATEGORIES[[0, 2, 3][self as usize]..]
    }
}

/// The name as it stands before "tracks".
impl fmt::Display for TrackKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["VELO", "VELO-UT", "long"][*self as usize])
    }
}

/// A track to be checked. Make it from a view, or from bare IDs, which give efficiencies and ghosts only.
#[derive(Clone, Copy, Debug)]
pub struct FoundTrack<'a> {
    ids: &'a [LhcbId],
    /// Its p, pT and eta, each NaN if it is not known.
    kinematics: [f32; 3],
    fit: Option<&'a Track>,
}

impl<'a> From<&'a [LhcbId]> for FoundTrack<'a> {
    fn from(ids: &'a [LhcbId]) -> Self {
        Self { ids, kinematics: [f32::NAN; 3], fit: None }
    }
}

impl<'a> From<VeloTrack<'a>> for FoundTrack<'a> {
    fn from(VeloTrack { state, ids, .. }: VeloTrack<'a>) -> Self {
        let eta = libm::asinhf(if state.backward { -1.0 } else { 1.0 } / libm::hypotf(state.tx, state.ty));
        Self { ids, kinematics: [f32::NAN, f32::NAN, eta], fit: None }
    }
}

impl<'a> From<TrackView<'a>> for FoundTrack<'a> {
    fn from(TrackView { track, ids, .. }: TrackView<'a>) -> Self {
        Self { ids, kinematics: [track.p, track.pt, track.eta], fit: Some(track) }
    }
}

/// Scores one kind of track against the truth, over any number of events.
///
/// A track matches each particle that owns at least 70% of its VELO hits and of its SciFi hits, and, unless it is long,
/// all its UT hits but one. A detector in which it has two hits or fewer sets no condition.
#[derive(Clone, Debug, Default)]
pub struct TrackChecker {
    kind: TrackKind,
    encoding: IdEncoding,
    events: u64,
    malformed: u64,
    /// Among all tracks, those with p > 5 GeV, and those with p > 3 GeV and pT > 0.5 GeV.
    ghosts: [Rate; 3],
    categories: [Tally; 12],
    muons: [MuonReport; 3],
    fit: FitSums,
    bins: Binned,
}

/// The sums for one particle, or for all of a category.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    particles: u64,
    found: u64,
    matches: u64,
    purity: u128,
    /// The matches whose particle has a hit in the kind's detector.
    matches_with_hits: u64,
    hit_efficiency: u128,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.particles += other.particles;
        self.found += other.found;
        self.matches += other.matches;
        self.purity += other.purity;
        self.matches_with_hits += other.matches_with_hits;
        self.hit_efficiency += other.hit_efficiency;
    }

    fn add_match(&mut self, it: &Match, track: Counts, particle: Counts, detector: usize) {
        let fraction = |part: usize, whole: usize| part as u128 * FRACTION_UNIT / whole as u128;
        self.found = 1;
        self.matches += 1;
        self.purity += fraction(it.credited.iter().sum(), track.iter().sum());
        if particle[detector] > 0 {
            self.matches_with_hits += 1;
            self.hit_efficiency += fraction(it.owned[detector], particle[detector]);
        }
    }
}

fn kinematics(particle: &Particle) -> [f32; 3] {
    [particle.p, particle.pt, particle.eta]
}

impl TrackChecker {
    /// A checker for VELO tracks whose IDs have the 2019 encoding, like the truth's.
    pub fn new() -> Self {
        Self::of(TrackKind::Velo, truth::ID_ENCODING)
    }

    /// A checker for tracks whose IDs have `encoding`. It translates them before looking for them in the truth.
    pub fn of(kind: TrackKind, encoding: IdEncoding) -> Self {
        Self { kind, encoding, ..Self::default() }
    }

    /// Scores one event: all its particles, whatever their category, and its tracks, whose IDs may be in any order.
    ///
    /// A track that is empty, repeats a hit or holds an ID of another encoding, or of a detector that its kind does not
    /// reach, counts as a ghost, and also in [`TrackReport::malformed`].
    pub fn add_event<'a>(&mut self, particles: &[Particle], tracks: impl IntoIterator<Item: Into<FoundTrack<'a>>>) {
        self.add_event_with_collisions(particles, &[], tracks);
    }

    /// Likewise, and scores the impact parameters of the particles that come straight from these collisions.
    pub fn add_event_with_collisions<'a>(
        &mut self,
        particles: &[Particle],
        collisions: &[TrueVertex],
        tracks: impl IntoIterator<Item: Into<FoundTrack<'a>>>,
    ) {
        self.events += 1;
        let last = if self.kind == TrackKind::Long { Detector::Muon } else { self.kind.detector() };
        let matcher = Matcher::new(particles, self.encoding, last);
        // For each particle, also whether a track of its is called a muon.
        let mut tallies = vec![(Tally { particles: 1, ..Tally::default() }, false); particles.len()];
        for track in tracks.into_iter().map(Into::into) {
            let matches = matcher.matches(track.ids);
            self.malformed += u64::from(matches.is_none());
            self.count_track(track.kinematics, matches.as_ref().is_none_or(|matches| matches.list.is_empty()));
            let Some(matches) = matches else { continue };
            for it in &matches.list {
                let (tally, is_muon) = &mut tallies[it.particle];
                tally.add_match(it, matches.hits, matcher.hits_of(it.particle), self.kind.detector() as usize);
                *is_muon |= track.fit.is_some_and(|fit| fit.is_muon != 0);
            }
            let best = matches.best().map(|best| &particles[best]).filter(|best| self.is_wanted(best));
            if let Some((fit, particle)) = track.fit.zip(best) {
                let residuals = Residuals::new(fit, particle, collisions);
                self.fit.add(fit, &residuals);
                self.bins.at(kinematics(particle)).for_each(|bin| bin.add_fit(&residuals));
            }
        }
        for (particle, (tally, is_muon)) in particles.iter().zip(&tallies) {
            self.count_particle(particle, tally, *is_muon);
        }
    }

    /// The figures of all events so far.
    pub fn report(&self) -> TrackReport {
        TrackReport::new(self)
    }

    fn is_wanted(&self, particle: &Particle) -> bool {
        (self.kind.categories()[0].contains)(particle)
    }

    fn count_track(&mut self, kinematics @ [p, pt, _]: [f32; 3], is_ghost: bool) {
        for (rate, belongs) in self.ghosts.iter_mut().zip([true, p > 5000.0, p > 3000.0 && pt > 500.0]) {
            if belongs {
                rate.add(is_ghost);
            }
        }
        self.bins.at(kinematics).for_each(|bin| bin.ghosts.add(is_ghost));
    }

    fn count_particle(&mut self, particle: &Particle, tally: &Tally, is_muon: bool) {
        for (category, sum) in self.kind.categories().iter().zip(&mut self.categories) {
            if (category.contains)(particle) {
                sum.add(tally);
            }
        }
        let is_found = tally.found != 0;
        for (category, muons) in MUON_CATEGORIES.iter().zip(&mut self.muons) {
            if is_found && (category.contains)(particle) {
                muons.add(particle, is_muon);
            }
        }
        if self.is_wanted(particle) {
            for bin in self.bins.at(kinematics(particle)) {
                bin.efficiency.add(is_found);
                if is_found {
                    bin.muons.add(particle, is_muon);
                }
            }
        }
    }
}

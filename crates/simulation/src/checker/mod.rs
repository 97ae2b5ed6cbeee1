//! Matches VELO tracks to simulated particles, as LHCb's Allen does, and counts the outcome.

mod category;
mod report;

use hadrix_event_model::{IdEncoding, LhcbId};

use self::category::CATEGORIES;
pub use self::report::{CategoryReport, TrackReport};
use crate::truth::{self, Particle};

/// Fractions are summed as whole multiples of one over this, so that their order cannot change the sum.
const FRACTION_UNIT: u128 = 1 << 60;

/// Scores VELO tracks against the truth, over any number of events.
///
/// A track matches each particle that owns at least 70% of its hits or, if it has only one or two, any of them. All
/// sums are integers, so the report does not depend on how events were ordered or shared between checkers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TrackChecker {
    encoding: IdEncoding,
    events: u64,
    tracks: u64,
    ghosts: u64,
    malformed: u64,
    categories: [Tally; CATEGORIES.len()],
}

/// The sums for one particle, or for all of a category.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Tally {
    particles: u64,
    found: u64,
    matches: u64,
    purity: u128,
    hit_efficiency: u128,
}

impl Tally {
    fn add(&mut self, other: &Self) {
        self.particles += other.particles;
        self.found += other.found;
        self.matches += other.matches;
        self.purity += other.purity;
        self.hit_efficiency += other.hit_efficiency;
    }
}

impl TrackChecker {
    /// A checker for tracks whose IDs have the 2019 encoding, like the truth's.
    pub fn new() -> Self {
        Self::for_encoding(truth::ID_ENCODING)
    }

    /// A checker for tracks whose IDs have `encoding`. It translates them before looking for them in the truth.
    pub fn for_encoding(encoding: IdEncoding) -> Self {
        Self { encoding, ..Self::default() }
    }

    /// Scores one event: all its particles, whatever their category, and the IDs of each track, in any order.
    ///
    /// A track that is empty, repeats a hit or holds anything but VELO IDs of this checker's encoding counts as a
    /// ghost, and also in [`TrackReport::malformed`].
    pub fn add_event<'a>(&mut self, particles: &[Particle], tracks: impl IntoIterator<Item = &'a [LhcbId]>) {
        let owners = Owners::new(particles);
        let mut tallies = vec![Tally { particles: 1, ..Tally::default() }; particles.len()];
        for track in tracks {
            self.tracks += 1;
            let Some(hits) = self.translate(track) else {
                self.malformed += 1;
                self.ghosts += 1;
                continue;
            };
            let mut claims: Vec<usize> = hits.iter().flat_map(|&hit| owners.of(hit)).collect();
            claims.sort_unstable();
            let mut is_ghost = true;
            for claim in claims.chunk_by(|a, b| a == b) {
                let (particle, owned) = (claim[0], claim.len());
                if hits.len() <= 2 || 10 * owned >= 7 * hits.len() {
                    is_ghost = false;
                    let tally = &mut tallies[particle];
                    tally.found = 1;
                    tally.matches += 1;
                    tally.purity += owned as u128 * FRACTION_UNIT / hits.len() as u128;
                    tally.hit_efficiency += owned as u128 * FRACTION_UNIT / owners.hit_counts[particle] as u128;
                }
            }
            self.ghosts += u64::from(is_ghost);
        }

        self.events += 1;
        for (category, sum) in CATEGORIES.iter().zip(&mut self.categories) {
            for (_, tally) in particles.iter().zip(&tallies).filter(|(particle, _)| (category.contains)(particle)) {
                sum.add(tally);
            }
        }
    }

    /// Adds the events that another checker has seen.
    pub fn merge(&mut self, other: Self) {
        self.events += other.events;
        self.tracks += other.tracks;
        self.ghosts += other.ghosts;
        self.malformed += other.malformed;
        for (sum, tally) in self.categories.iter_mut().zip(&other.categories) {
            sum.add(tally);
        }
    }

    /// The figures of all events so far.
    pub fn report(&self) -> TrackReport {
        TrackReport::new(self)
    }

    /// A track's IDs as the truth would write them, or `None` if it is malformed.
    fn translate(&self, track: &[LhcbId]) -> Option<Vec<LhcbId>> {
        let translate = |id: &LhcbId| Some(LhcbId::velo(truth::ID_ENCODING, id.velo_channel(self.encoding)?));
        let mut hits: Vec<_> = track.iter().map(translate).collect::<Option<_>>()?;
        hits.sort_unstable();
        (!hits.is_empty() && hits.is_sorted_by(|a, b| a < b)).then_some(hits)
    }
}

/// Which particles own each hit of an event.
struct Owners {
    /// Each hit with the index of an owner, sorted.
    pairs: Vec<(LhcbId, usize)>,
    /// How many different hits each particle has.
    hit_counts: Vec<usize>,
}

impl Owners {
    fn new(particles: &[Particle]) -> Self {
        let mut pairs = Vec::new();
        for (index, particle) in particles.iter().enumerate() {
            pairs.extend(particle.velo_ids.iter().map(|&id| (id, index)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        let mut hit_counts = vec![0; particles.len()];
        for &(_, particle) in &pairs {
            hit_counts[particle] += 1;
        }
        Self { pairs, hit_counts }
    }

    fn of(&self, hit: LhcbId) -> impl Iterator<Item = usize> {
        let first = self.pairs.partition_point(|&(id, _)| id < hit);
        self.pairs[first..].iter().take_while(move |&&(id, _)| id == hit).map(|&(_, particle)| particle)
    }
}

//! Which particles a track is made of.

use std::array::from_fn;
use std::collections::HashSet;

use hadrix_event_model::{Detector, IdEncoding, LhcbId};

use crate::truth::{ID_ENCODING, Particle};

/// A number of hits in the VELO, the UT and the SciFi.
pub(super) type Counts = [usize; 3];

/// A particle that a track matches.
#[derive(Clone, Copy, Debug)]
pub(super) struct Match {
    /// Its place in the event.
    pub particle: usize,
    /// The track's hits that it owns.
    pub owned: Counts,
    /// Those, and those of its mother or its daughters.
    pub credited: Counts,
}

/// The matches of one track.
pub(super) struct Matches {
    /// The track's hits.
    pub hits: Counts,
    pub list: Vec<Match>,
}

impl Matches {
    /// The particle with whose origin the track's fit is compared: that with most of its VELO hits, or else of all.
    pub fn best(&self) -> Option<usize> {
        let rank = |it: &&Match| (it.owned[0], it.owned.iter().sum::<usize>());
        self.list.iter().rev().max_by_key(rank).map(|it| it.particle)
    }

    pub fn has(&self, particle: usize) -> bool {
        self.list.iter().any(|it| it.particle == particle)
    }
}

/// Which particles own each hit of an event.
pub(super) struct Matcher<'a> {
    particles: &'a [Particle],
    encoding: IdEncoding,
    last: Detector,
    /// Each hit with the place of an owner, sorted.
    owners: Vec<(LhcbId, u32)>,
    /// How many different hits each particle has.
    hit_counts: Vec<Counts>,
}

impl<'a> Matcher<'a> {
    /// For tracks whose IDs have `encoding`, and that have no hits behind the detector `last`.
    pub fn new(particles: &'a [Particle], encoding: IdEncoding, last: Detector) -> Self {
        let (mut owners, mut hit_counts) = (Vec::new(), vec![[0; 3]; particles.len()]);
        let mut own = Vec::new();
        for (place, particle) in particles.iter().enumerate() {
            for detector in Detector::ALL.into_iter().take(3).filter(|&detector| detector <= last) {
                particle.ids(detector).clone_into(&mut own);
                own.sort_unstable();
                own.dedup();
                hit_counts[place][detector as usize] = own.len();
                owners.extend(own.iter().map(|&id| (id, place as u32)));
            }
        }
        owners.sort_unstable_by_key(|&(id, _)| id);
        Self { particles, encoding, last, owners, hit_counts }
    }

    pub fn hits_of(&self, particle: usize) -> Counts {
        self.hit_counts[particle]
    }

    /// `None` if the track is malformed: it has no tracker hit, repeats one, or has an ID that does not belong.
    pub fn matches(&self, ids: &[LhcbId]) -> Option<Matches> {
        let mut track = Vec::with_capacity(ids.len());
        for &id in ids {
            let detector = id.detector(self.encoding).filter(|&detector| detector <= self.last)?;
            if detector != Detector::Muon {
                track.push((as_in_truth(id, self.encoding)?, detector as usize));
            }
        }
        track.sort_unstable();
        if track.is_empty() || !track.is_sorted_by(|a, b| a < b) {
            return None;
        }

        let (mut hits, mut list) = ([0; 3], Vec::<Match>::new());
        for (id, detector) in track {
            hits[detector] += 1;
            for particle in self.owners_of(id) {
                let place = list.binary_search_by_key(&particle, |it| it.particle).unwrap_or_else(|place| {
                    list.insert(place, Match { particle, owned: [0; 3], credited: [0; 3] });
                    place
                });
                list[place].owned[detector] += 1;
                list[place].credited[detector] += 1;
            }
        }
        let [velo, ut, scifi] = hits;
        let is_long = velo > 2 && scifi > 2;
        if is_long {
            self.forgive_decays(&mut list, hits);
        }
        let has_most = |credited: usize, all: usize| all <= 2 || 10 * credited >= 7 * all;
        list.retain(|&Match { credited: [v, u, s], .. }| {
            has_most(v, velo) && has_most(s, scifi) && (u + 1 >= ut || is_long)
        });
        Some(Matches { hits, list })
    }

    /// Credits a mother in the VELO and her daughter in the SciFi with each other's hits.
    fn forgive_decays(&self, list: &mut [Match], hits: Counts) {
        for daughter in 0..list.len() {
            let key = self.particles[list[daughter].particle].mother.filter(|_| list[daughter].owned[2] > 0);
            let is_mother = |it: &Match| Some(self.particles[it.particle].key) == key && it.owned[0] > 0;
            let Some(mother) = list.iter().position(is_mother).filter(|&mother| mother != daughter) else { continue };
            for (to, from) in [(mother, daughter), (daughter, mother)] {
                list[to].credited = from_fn(|i| hits[i].min(list[to].credited[i] + list[from].owned[i]));
            }
        }
    }

    fn owners_of(&self, hit: LhcbId) -> impl Iterator<Item = usize> {
        let first = self.owners.partition_point(|&(id, _)| id < hit);
        self.owners[first..].iter().take_while(move |&&(id, _)| id == hit).map(|&(_, particle)| particle as usize)
    }
}

/// A tracker's ID as the truth would write it.
fn as_in_truth(id: LhcbId, encoding: IdEncoding) -> Option<LhcbId> {
    match id.detector(encoding)? {
        Detector::Velo => Some(LhcbId::velo(ID_ENCODING, id.velo_channel(encoding)?)),
        Detector::Ut => Some(LhcbId::ut(ID_ENCODING, id.ut_channel(encoding)?)),
        Detector::SciFi => Some(LhcbId::scifi(ID_ENCODING, id.scifi_channel(encoding)?)),
        Detector::Muon => None,
    }
}

/// The share of the particles' hits in `detector` that are not among `hits`, or `None` if they have none there.
///
/// It is near 0 if the truth is that of the event whose hits these are, and near 1 if it is of another.
#[doc(hidden)]
pub fn share_of_missing_hits(
    particles: &[Particle],
    detector: Detector,
    encoding: IdEncoding,
    hits: impl IntoIterator<Item = LhcbId>,
) -> Option<f64> {
    let hits: HashSet<LhcbId> = hits.into_iter().filter_map(|id| as_in_truth(id, encoding)).collect();
    let mut missing = super::Rate::default();
    particles.iter().flat_map(|particle| particle.ids(detector)).for_each(|id| missing.add(!hits.contains(id)));
    missing.value()
}

//! Finds the two-body decays in the truth, and the secondary vertices that are made of their tracks.

use std::fmt;

use hadrix_event_model::{Detector, IdEncoding, TrackView, VertexView};
use indexmap::IndexMap;
use serde::Serialize;

use super::matching::Matcher;
use super::spread::{Deviations, Values};
use super::{Deviation, Rate, Spread, category, text};
use crate::toy::particle::{Species, Vector, dot};
use crate::truth::Particle;

/// Two daughters are all that there was if they have their mother's mass to within this.
const MASS_TOLERANCE: f64 = 1.0;

/// The key in the report, the mother, and the daughters, whose charges differ.
const MODES: [(&str, Species, [Species; 2]); 4] = [
    ("d0_to_k_pi", Species::D0, [Species::KAON, Species::PION]),
    ("jpsi_to_mu_mu", Species::J_PSI, [Species::MUON, Species::MUON]),
    ("ks_to_pi_pi", Species::K_SHORT, [Species::PION, Species::PION]),
    ("lambda_to_p_pi", Species::LAMBDA, [Species::PROTON, Species::PION]),
];

/// Scores secondary vertices against the true decays of D0, J/psi, K0S and Λ, over any number of events.
///
/// A decay is two particles of the category `long` with one mother and origin, and with the species and the mass of
/// its mode. A vertex matches it if its tracks match one each.
#[derive(Clone, Debug, Default)]
pub struct DecayChecker {
    encoding: IdEncoding,
    events: u64,
    with_ghost: Rate,
    modes: [Sums; MODES.len()],
}

#[derive(Clone, Debug, Default)]
struct Sums {
    found: Rate,
    tracks_found: u64,
    masses: Values,
    position: [Deviations; 3],
}

/// How well secondary vertices describe the true decays. Rates are fractions, lengths in mm and masses in MeV.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct DecayReport {
    /// Events checked.
    pub events: u64,
    /// Reconstructed vertices in them. Most are random pairs, which lines are there to reject.
    pub vertices: u64,
    /// Those with a track that matches no particle.
    pub with_ghost: Rate,
    /// The figures for each mode, always with the same keys in the same order.
    pub decays: IndexMap<&'static str, ModeReport>,
}

/// The figures for one decay mode and its conjugate.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ModeReport {
    /// Decays that a vertex matches, over all.
    pub efficiency: Rate,
    /// Decays both of whose daughters a track matches, over all. The rest of the loss is from the cuts on pairs.
    pub tracks_found: Rate,
    /// The mass of the two tracks, given their true species, minus the true one, over all matches.
    pub mass: Spread,
    /// The horizontal position.
    pub x: Deviation,
    /// The vertical position.
    pub y: Deviation,
    /// The position along the beam.
    pub z: Deviation,
}

struct Decay {
    mode: usize,
    /// Their places in the event, in the order of the mode.
    daughters: [usize; 2],
    origin: [f32; 3],
    mass: f64,
}

fn mass(species: [Species; 2], [a, b]: [Vector; 2]) -> f64 {
    let [first, second] = species.map(|species| species.mass * species.mass);
    (first + second + 2.0 * (((dot(a, a) + first) * (dot(b, b) + second)).sqrt() - dot(a, b))).sqrt()
}

fn momentum(particle: &Particle) -> Vector {
    let [pt, eta, phi] = [particle.pt, particle.eta, particle.phi].map(f64::from);
    [pt * libm::cos(phi), pt * libm::sin(phi), pt * libm::sinh(eta)]
}

fn decay_to(particles: &[Particle], daughters: [usize; 2]) -> Option<Decay> {
    let [a, b] = daughters.map(|place| &particles[place]);
    let origin = a.origin.filter(|_| a.origin == b.origin && a.pdg.signum() != b.pdg.signum())?;
    MODES.iter().enumerate().find_map(|(mode, &(_, mother, species))| {
        let is_mode = species.map(|it| it.pdg.unsigned_abs()) == [a, b].map(|it| it.pdg.unsigned_abs());
        // Two of one species would otherwise count in both orders.
        let is_mode = is_mode && (species[0] != species[1] || a.pdg > 0);
        let mass = is_mode.then(|| mass(species, [a, b].map(momentum)))?;
        ((mass - mother.mass).abs() < MASS_TOLERANCE).then_some(Decay { mode, daughters, origin, mass })
    })
}

fn decays(particles: &[Particle]) -> Vec<Decay> {
    let long = particles.iter().enumerate().filter(|(_, particle)| category::long(particle));
    let mut daughters: Vec<(u32, usize)> = long.filter_map(|(place, it)| Some((it.mother?, place))).collect();
    daughters.sort_unstable();
    let families = daughters.chunk_by(|a, b| a.0 == b.0);
    let pairs = families.flat_map(|all| all.iter().flat_map(move |a| all.iter().map(move |b| [a.1, b.1])));
    pairs.filter_map(|pair| decay_to(particles, pair)).collect()
}

impl DecayChecker {
    /// A checker for vertices whose tracks' IDs have `encoding`.
    pub fn new(encoding: IdEncoding) -> Self {
        Self { encoding, ..Self::default() }
    }

    /// Scores one event: all its particles, the tracks that could have been paired, and the vertices.
    pub fn add_event<'a>(
        &mut self,
        particles: &[Particle],
        tracks: impl IntoIterator<Item = TrackView<'a>>,
        vertices: impl IntoIterator<Item = VertexView<'a>>,
    ) {
        self.events += 1;
        let (decays, matcher) = (decays(particles), Matcher::new(particles, self.encoding, Detector::Muon));
        let matches = |track: TrackView<'_>| matcher.matches(track.ids).filter(|it| !it.list.is_empty());
        let mut is_found = vec![false; decays.len()];
        for VertexView { vertex, tracks, .. } in vertices {
            let both = matches(tracks[0]).zip(matches(tracks[1]));
            self.with_ghost.add(both.is_none());
            let Some((first, second)) = both else { continue };
            for (decay, is_found) in decays.iter().zip(&mut is_found) {
                let fits =
                    |order: &[usize; 2]| first.has(decay.daughters[order[0]]) && second.has(decay.daughters[order[1]]);
                let Some(order) = [[0, 1], [1, 0]].into_iter().find(fits) else { continue };
                *is_found = true;
                let momenta = tracks.map(|it| [it.track.px, it.track.py, it.track.pz].map(f64::from));
                let sums = &mut self.modes[decay.mode];
                sums.masses.add(mass(order.map(|daughter| MODES[decay.mode].2[daughter]), momenta) - decay.mass);
                let measured = [(vertex.x, vertex.x_error), (vertex.y, vertex.y_error), (vertex.z, vertex.z_error)];
                for ((sums, (found, error)), truth) in sums.position.iter_mut().zip(measured).zip(decay.origin) {
                    sums.add(f64::from(found) - f64::from(truth), error.into());
                }
            }
        }
        if decays.is_empty() {
            return;
        }
        let tracks: Vec<_> = tracks.into_iter().filter_map(matches).collect();
        for (decay, is_found) in decays.iter().zip(is_found) {
            let sums = &mut self.modes[decay.mode];
            sums.found.add(is_found);
            sums.tracks_found += u64::from(decay.daughters.iter().all(|&it| tracks.iter().any(|track| track.has(it))));
        }
    }

    /// The figures of all events so far.
    pub fn report(&self) -> DecayReport {
        let report = |sums: &Sums| {
            let [x, y, z] = sums.position.each_ref().map(Deviations::report);
            let tracks_found = Rate { count: sums.tracks_found, total: sums.found.total };
            ModeReport { efficiency: sums.found, tracks_found, mass: sums.masses.spread(), x, y, z }
        };
        DecayReport {
            events: self.events,
            vertices: self.with_ghost.total,
            with_ghost: self.with_ghost,
            decays: MODES.iter().map(|mode| mode.0).zip(self.modes.iter().map(report)).collect(),
        }
    }
}

/// Leaves out the modes that have no decays, and ends without a line break.
impl fmt::Display for DecayReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { vertices, events, with_ghost, .. } = *self;
        write!(f, "{vertices} secondary vertices in {events} events, {} of them with a ghost", with_ghost.count)?;
        for (key, mode) in &self.decays {
            text::rate(f, &format!("{key} efficiency"), mode.efficiency)?;
            text::rate(f, "  both tracks found", mode.tracks_found)?;
            let mut rows = text::lengths(&[("  x", &mode.x), ("  y", &mode.y), ("  z", &mode.z)]);
            rows.insert(0, ("  mass [MeV]".to_owned(), 1.0, mode.mass));
            text::spreads(f, &rows)?;
        }
        Ok(())
    }
}

//! From a seed and an event number to raw banks and their truth.

use std::fmt;

use hadrix_detector::{BUILT_IN_RUN, Geometry};
use hadrix_event_model::{LhcbId, VeloChannel};
use hadrix_raw_layout::{Odin, OwnedBank, mdf};

use crate::downstream::{Downstream, Response};
use crate::error::SetupError;
use crate::readout::ChannelHit;
use crate::settings::{Settings, VeloFormat};
use crate::toy::particle::{Generated, Vector};
use crate::toy::random::{Random, Stream};
use crate::toy::sensor::PixelGrid;
use crate::toy::transport::{Crossing, Transport};
use crate::toy::{collisions, record, sensor, signal};
use crate::truth::{self, Particle, TrueVertex};
use crate::velo::clusters::{Cluster, Clustering, PixelSet};
use crate::velo::{VeloHit, banks};

/// The run number of events simulated with a geometry from a folder.
const FOLDER_RUN: u32 = BUILT_IN_RUN + 1;
const ODIN_VERSION: u8 = 7;
const BUNCHES_PER_ORBIT: u64 = 3564;
/// ODIN's event type of ordinary physics, and its crossing type with both beams present.
const PHYSICS: u16 = 1 << 1;
const BOTH_BEAMS: u8 = 3;

/// Makes toy events. It never changes, so threads can share one.
pub struct Simulator {
    geometry: Geometry,
    settings: Settings,
    transport: Transport,
    grid: PixelGrid,
    downstream: Option<Downstream>,
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").field("run", &self.run()).field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// One bunch crossing: what the detector would send, and what really happened.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SimulatedEvent {
    /// The event's identity, as in its ODIN bank.
    pub odin: Odin,
    /// The ODIN bank, and then those of the VELO, the UT, the SciFi and the muon stations, each by source ID.
    pub banks: Vec<OwnedBank>,
    /// What a decoder must find in the VELO's banks, noise included: in the geometry's encoding, by ascending ID.
    pub velo_hits: Vec<VeloHit>,
    /// The same for the UT.
    pub ut_hits: Vec<ChannelHit>,
    /// The same for the SciFi.
    pub scifi_hits: Vec<ChannelHit>,
    /// The same for the muon stations. Two strips that cross make a hit even if different particles fired them.
    pub muon_hits: Vec<LhcbId>,
    /// The particles that left a hit in a tracker. Their IDs are in the order of layers flown through, and
    /// always in [`truth::ID_ENCODING`].
    pub particles: Vec<Particle>,
    /// All collisions, also those that left nothing.
    pub vertices: Vec<TrueVertex>,
}

impl SimulatedEvent {
    /// Appends the event to `out` as a plain MDF record with a checksum. It fails only for a bank that is too large.
    pub fn encode_record(&self, out: &mut Vec<u8>) -> Result<(), mdf::WriteError> {
        let banks = self.banks.iter().map(OwnedBank::as_bank);
        mdf::encode_record(out, &mdf::Header::from(&self.odin), banks, mdf::WriteOptions::default())
    }
}

impl Simulator {
    /// A simulator of the detectors that `geometry` describes, with its polarity and its beam.
    ///
    /// # Errors
    /// If a setting is out of range, or if a detector behind the VELO lacks the polarity or has Run 3's cabling.
    pub fn new(geometry: &Geometry, settings: Settings) -> Result<Self, SetupError> {
        settings.check()?;
        let (transport, grid) = (Transport::new(geometry, &settings), PixelGrid::new(geometry.velo()));
        let downstream = Downstream::new(geometry, &settings)?;
        // An event without collisions has no noise either.
        let settings =
            if settings.pile_up > 0.0 { settings } else { Settings { noise: 0.0, downstream_noise: 0.0, ..settings } };
        Ok(Self { geometry: geometry.clone(), settings, transport, grid, downstream })
    }

    /// The run number of the events: [`BUILT_IN_RUN`] with the built-in geometry, and the next one with any other.
    pub fn run(&self) -> u32 {
        if self.geometry.is_built_in() { BUILT_IN_RUN } else { FOLDER_RUN }
    }

    /// The event with this number. It does not depend on which events were made before it.
    pub fn event(&self, number: u64) -> SimulatedEvent {
        let Settings { seed, velo_format, noise, .. } = self.settings;
        let random = |stream| Random::new(seed, number, stream);

        let (collisions, mut generated) = self.generate(&mut random(Stream::Collisions), &mut random(Stream::Signal));
        let passage = self.transport.run(&mut generated, &mut random(Stream::Transport));

        let (mut fired, marks) = self.respond(&passage.crossings, &mut random(Stream::Response));
        fired.extend(sensor::noise(noise, &mut random(Stream::Noise)));
        let (pixels, indices) = PixelSet::with_indices(fired);
        let clustering = Clustering::new(&pixels);

        let id = |pixel: usize| LhcbId::velo(truth::ID_ENCODING, clustering.clusters[clustering.labels[pixel]].centre);
        let velo_owners: Vec<_> =
            marks.iter().map(|&(particle, first)| (particle as u32, id(indices[first]))).collect();

        let Response { ut, scifi, muon_banks, muon_hits } = match &self.downstream {
            Some(rest) => rest.run((&self.geometry, &self.settings), &mut generated, &passage.exits, random),
            None => Response::default(),
        };
        let (particles, vertices) = record::truth(&collisions, &generated, [&velo_owners, &ut.owners, &scifi.owners]);

        let odin = self.odin(number);
        let (mut banks, velo_hits) = match velo_format {
            VeloFormat::SuperPixels => {
                (banks::super_pixels(&pixels), clustering.hits(&self.geometry, Cluster::fractions))
            }
            VeloFormat::RetinaClusters => {
                (banks::retina(&clustering), clustering.hits(&self.geometry, banks::retina_fractions))
            }
        };
        banks.insert(0, odin.encode(ODIN_VERSION).expect("the bunch and the crossing type fit their fields"));
        banks.extend([ut.banks, scifi.banks, muon_banks].into_iter().flatten());
        SimulatedEvent {
            odin,
            banks,
            velo_hits,
            ut_hits: ut.hits,
            scifi_hits: scifi.hits,
            muon_hits,
            particles,
            vertices,
        }
    }

    /// The collisions, and all particles that do not come from material or from decays in flight.
    fn generate(&self, random: &mut Random, for_signal: &mut Random) -> (Vec<Vector>, Vec<Generated>) {
        let Settings { pile_up, signal, signal_fraction, secondaries, .. } = self.settings;
        let beam = self.geometry.beam_line().map(f64::from);
        let (mut vertices, mut particles) = collisions::generate(pile_up, beam, random);
        let signal = signal.filter(|_| pile_up > 0.0 && for_signal.chance(signal_fraction));
        while signal.is_some() && particles.is_empty() {
            collisions::add(beam, &mut vertices, &mut particles, random);
        }
        let primaries = particles.len() as u32;
        if secondaries {
            collisions::decay_strange(&mut particles, random);
        }
        if let Some(signal) = signal {
            // The more particles a collision has, the likelier it is to be the one.
            let sibling = particles[for_signal.below(primaries) as usize];
            signal::add(signal, sibling, &mut particles, for_signal);
        }
        (vertices, particles)
    }

    /// All pixels that the crossings fire, and for each crossing that fired, its particle and where its pixels start.
    ///
    /// A crossing's pixels are connected, so any one of them leads to its cluster.
    fn respond(&self, crossings: &[Crossing], random: &mut Random) -> (Vec<VeloChannel>, Vec<(usize, usize)>) {
        let (mut fired, mut marks) = (Vec::with_capacity(3 * crossings.len()), Vec::with_capacity(crossings.len()));
        for crossing in crossings {
            if random.chance(self.settings.hit_efficiency) {
                let first = fired.len();
                self.grid.respond(crossing, random, &mut fired);
                marks.extend((first < fired.len()).then_some((crossing.particle, first)));
            }
        }
        (fired, marks)
    }

    /// Events follow each other in consecutive bunch crossings.
    fn odin(&self, number: u64) -> Odin {
        Odin {
            run: self.run(),
            event: number,
            orbit: (number / BUNCHES_PER_ORBIT) as u32,
            bunch: (number % BUNCHES_PER_ORBIT) as u16,
            event_type: PHYSICS,
            crossing_type: BOTH_BEAMS,
            ..Odin::default()
        }
    }
}

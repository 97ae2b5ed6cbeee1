//! From a seed and an event number to raw banks and their truth.

use std::fmt;

use hadrix_detector::{BUILT_IN_RUN, Geometry};
use hadrix_event_model::{LhcbId, VeloChannel};
use hadrix_raw_layout::{Odin, OwnedBank, mdf};

use crate::settings::{Settings, SettingsError, VeloFormat};
use crate::toy::random::{Random, Stream};
use crate::toy::sensor::PixelGrid;
use crate::toy::transport::{Crossing, Transport};
use crate::toy::{collisions, record, sensor};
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
}

impl fmt::Debug for Simulator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Simulator").field("run", &self.run()).field("settings", &self.settings).finish_non_exhaustive()
    }
}

/// One bunch crossing: what the detector would send, and what really happened.
#[derive(Clone, Debug, PartialEq)]
pub struct SimulatedEvent {
    /// The event's identity, as in its ODIN bank.
    pub odin: Odin,
    /// The ODIN bank, and then the VELO's in the order of their sensors.
    pub banks: Vec<OwnedBank>,
    /// What a decoder must find in the VELO's banks, noise included: in the geometry's encoding, by ascending ID.
    pub velo_hits: Vec<VeloHit>,
    /// The particles that left a hit. Their IDs are in the order of flight, and always in [`truth::ID_ENCODING`].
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
    /// A simulator of this detector, or the first setting that is out of range.
    pub fn new(geometry: &Geometry, settings: Settings) -> Result<Self, SettingsError> {
        settings.check()?;
        let (transport, grid) = (Transport::new(geometry, &settings), PixelGrid::new(geometry.velo()));
        Ok(Self { geometry: geometry.clone(), settings, transport, grid })
    }

    /// The run number of the events: [`BUILT_IN_RUN`] with the built-in geometry, and the next one with any other.
    pub fn run(&self) -> u32 {
        if self.geometry.is_built_in() { BUILT_IN_RUN } else { FOLDER_RUN }
    }

    /// The event with this number. It does not depend on which events were made before it.
    pub fn event(&self, number: u64) -> SimulatedEvent {
        let Settings { seed, pile_up, velo_format, noise, secondaries, .. } = self.settings;
        let random = |stream| Random::new(seed, number, stream);

        let (beam, mut source) = (self.geometry.beam_line().map(f64::from), random(Stream::Collisions));
        let (collisions, mut generated) = collisions::generate(pile_up, beam, &mut source);
        if secondaries {
            collisions::decay_strange(&mut generated, &mut source);
        }
        let passage = self.transport.run(&mut generated, &mut random(Stream::Transport));

        let (mut fired, marks) = self.respond(&passage.crossings, &mut random(Stream::Response));
        if pile_up > 0.0 {
            fired.extend(sensor::noise(noise, &mut random(Stream::Noise)));
        }
        let (pixels, indices) = PixelSet::with_indices(fired);
        let clustering = Clustering::new(&pixels);

        let mut velo_ids = vec![Vec::new(); generated.len()];
        for (particle, first_pixel) in marks {
            let cluster = &clustering.clusters[clustering.labels[indices[first_pixel]]];
            velo_ids[particle].push(LhcbId::velo(truth::ID_ENCODING, cluster.centre));
        }
        let (particles, vertices) = record::truth(&collisions, &generated, &passage.survived, velo_ids);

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
        SimulatedEvent { odin, banks, velo_hits, particles, vertices }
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

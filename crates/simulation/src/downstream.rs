//! Everything behind the VELO: from the particles that leave it to the banks of the other three detectors.

use hadrix_detector::{Geometry, MuonGeometry, SciFiGeometry};
use hadrix_event_model::LhcbId;
use hadrix_raw_layout::OwnedBank;

use crate::error::SetupError;
use crate::readout::{self, Readout};
use crate::settings::Settings;
use crate::toy::collisions;
use crate::toy::field::State;
use crate::toy::muon::{CALORIMETER_FACE, MuonStations};
use crate::toy::particle::Generated;
use crate::toy::random::{Random, Stream};
use crate::toy::scifi::SciFi;
use crate::toy::spectrometer::Spectrometer;
use crate::toy::ut::Ut;

/// Has those of the three detectors that the geometry describes.
pub struct Downstream {
    spectrometer: Spectrometer,
    ut: Option<Ut>,
    scifi: Option<SciFi>,
    muon: Option<MuonStations>,
}

#[derive(Default)]
pub struct Response {
    pub ut: Readout,
    pub scifi: Readout,
    pub muon_banks: Vec<OwnedBank>,
    pub muon_hits: Vec<LhcbId>,
}

impl Downstream {
    /// `None` if only the VELO is to be simulated.
    pub fn new(geometry: &Geometry, settings: &Settings) -> Result<Option<Self>, SetupError> {
        let (ut, scifi, muon) = (geometry.ut(), geometry.scifi(), geometry.muon());
        if settings.velo_only || (ut.is_none() && scifi.is_none() && muon.is_none()) {
            return Ok(None);
        }
        if scifi.is_some_and(SciFiGeometry::has_source_ids) {
            return Err(SetupError::Cabling { file: SciFiGeometry::FILE, version: readout::scifi::VERSION });
        }
        if muon.is_some_and(|muon| muon.bank_version() != readout::muon::VERSION) {
            return Err(SetupError::Cabling { file: MuonGeometry::FILES[0], version: readout::muon::VERSION });
        }
        let polarity = geometry.require_polarity()?.sign().into();
        let ut_z = ut.map_or(Vec::new(), |ut| ut.layer_z().map(f64::from).into());
        let scifi_z = scifi.map_or(Vec::new(), |scifi| scifi.layer_z().map(f64::from).into());
        Ok(Some(Self {
            spectrometer: Spectrometer::new(polarity, [&ut_z, &scifi_z], CALORIMETER_FACE, settings),
            ut: ut.map(Ut::new),
            scifi: scifi.map(SciFi::new),
            muon: muon.map(|muon| MuonStations::new(muon, settings)),
        }))
    }

    /// Takes the geometry and the settings that it was made with. Appends the particles that arise on the way.
    pub fn run(
        &self,
        (geometry, settings): (&Geometry, &Settings),
        particles: &mut Vec<Generated>,
        exits: &[Option<State>],
        random: impl Fn(Stream) -> Random,
    ) -> Response {
        let mut source = random(Stream::Spectrometer);
        if settings.secondaries {
            collisions::add_remnants(particles, &mut source);
        }
        let passage = self.spectrometer.run(particles, exits, &mut source);
        let (mut response, encoding) = (Response::default(), geometry.encoding());
        if let Some((ut, geometry)) = self.ut.as_ref().zip(geometry.ut()) {
            let deposits = ut.respond(geometry, &passage.crossings, settings, &mut random(Stream::Ut));
            response.ut = readout::ut::read_out(geometry, encoding, deposits);
        }
        if let Some((scifi, geometry)) = self.scifi.as_ref().zip(geometry.scifi()) {
            let deposits = scifi.respond(geometry, &passage.crossings, settings, &mut random(Stream::SciFi));
            response.scifi = readout::scifi::read_out(geometry, encoding, deposits);
        }
        if let Some((stations, geometry)) = self.muon.as_ref().zip(geometry.muon()) {
            let mut random = random(Stream::Muon);
            let pads = stations.respond(geometry, &passage.arrivals, settings, &mut random);
            (response.muon_banks, response.muon_hits) = readout::muon::read_out(geometry, encoding, &pads, &mut random);
        }
        response
    }
}

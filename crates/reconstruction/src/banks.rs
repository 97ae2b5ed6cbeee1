//! Picks out the banks of an event that the decoders are given.

use std::ops::RangeInclusive;

use hadrix_detector::{Geometry, MuonGeometry, SciFiGeometry};
use hadrix_event_model::device::batch::{FAULT_ERROR_BANK, FAULT_MIXED_VERSIONS, FAULT_SOURCE, FAULT_TOO_MUCH_DATA};
use hadrix_event_model::device::raw::MAX_BANKS;
use hadrix_event_model::device::scifi::SCIFI_FIRST_LISTED_VERSION;
use hadrix_event_model::device::velo::{VELO_FIRST_PAIR_VERSION, VELO_SENSORS};
use hadrix_event_model::{Detector, Fault};
use hadrix_raw_layout::{Bank, BankType, SourceRule, mep};

use crate::formats::{Format, Formats, MAX_PAYLOAD_BYTES};
use crate::{Error, Stage, Stages};

/// Room for the banks that any detector usually has.
const USUAL_BANKS: usize = 256;

/// One event's banks of the detectors that a [`Reconstruction`](crate::Reconstruction) reads.
#[derive(Clone, Debug, Default)]
#[doc(hidden)]
pub struct Banks<'a> {
    detectors: [DetectorBanks<'a>; 4],
    status: u32,
    /// Whether any has a source ID that is not its detector's in Run 3.
    has_other_sources: bool,
    /// The MDF body that they lie in, if that is known.
    pub(crate) body: &'a [u8],
}

/// One detector's banks: those of one type that hold its hits, and any error banks.
#[derive(Clone, Debug, Default)]
pub(crate) struct DetectorBanks<'a> {
    pub banks: Vec<Bank<'a>>,
    /// What to decode, unless there is nothing.
    pub format: Option<Format>,
    /// Banks that are only counted, since the device finds them in a whole MEP.
    pub unlisted: usize,
}

impl<'a> Banks<'a> {
    /// Says that they lie in this MDF body, so that each detector's can be copied from it in one piece.
    #[must_use]
    pub fn within(self, body: &'a [u8]) -> Self {
        Self { body, ..self }
    }

    /// Whether the event has nothing from `detector` at all, or the reconstruction does not read it.
    pub fn is_absent(&self, detector: Detector) -> bool {
        self.of(detector).len() == 0 && self.status == 0
    }

    /// How many VELO sensors sent no bank, in the versions in which each sends one even when it has no hits.
    pub fn missing_velo_sensors(&self) -> usize {
        let velo = self.of(Detector::Velo);
        match velo.format {
            Some((_, version)) if u32::from(version) < VELO_FIRST_PAIR_VERSION => {
                (VELO_SENSORS as usize).saturating_sub(velo.len())
            }
            _ => 0,
        }
    }

    /// The status word with which the event starts: 0, or a fault that was plain before decoding.
    pub fn status(&self) -> u32 {
        self.status
    }

    pub(crate) fn of(&self, detector: Detector) -> &DetectorBanks<'a> {
        &self.detectors[detector as usize]
    }

    /// Whether a device that takes each detector's sources from a whole MEP sees these banks.
    pub(crate) fn is_plain(&self) -> bool {
        self.status == 0 && !self.has_other_sources
    }
}

impl DetectorBanks<'_> {
    fn len(&self) -> usize {
        self.banks.len() + self.unlisted
    }

    /// Chooses one type and version among the banks, or returns the fault's code and source ID.
    #[cold]
    fn sort_out(&mut self, formats: &Formats) -> Result<(), (u32, u16)> {
        let chosen = self.banks.iter().filter_map(|bank| formats.rank(bank)).min();
        self.banks.retain(|bank| formats.rank(bank).is_none() || formats.rank(bank) == chosen);
        if !is_within_limits(self.banks.len(), self.banks.iter().map(|bank| bank.payload.len()).sum()) {
            return Err((FAULT_TOO_MUCH_DATA, 0));
        }
        // The decoder knows one version for the whole batch, and so cannot tell these from error banks with hits.
        let errors = self.banks.iter().filter(|bank| bank.kind == formats.error_type && formats.rank(bank).is_none());
        if let Some(source_id) = errors.map(|bank| bank.source_id).max().filter(|_| formats.errors_with_hits.is_some())
        {
            return Err((FAULT_ERROR_BANK, source_id));
        }
        let data = || self.banks.iter().filter(|bank| formats.rank(bank).is_some());
        let mut votes = [0_u16; 256];
        data().for_each(|bank| votes[usize::from(bank.version)] += 1);
        let version = data().map(|bank| bank.version).max_by_key(|&version| votes[usize::from(version)]);
        if let Some(odd) = data().find(|bank| Some(bank.version) != version) {
            return Err((FAULT_MIXED_VERSIONS, odd.source_id));
        }
        self.format = chosen.map(|rank| formats.decodable[rank].0).zip(version);
        Ok(())
    }
}

fn is_within_limits(banks: usize, payload_bytes: usize) -> bool {
    banks <= MAX_BANKS as usize && payload_bytes <= MAX_PAYLOAD_BYTES
}

/// Whose a bank of some type may be.
#[derive(Clone, Copy, Debug)]
enum Owner {
    Nobody,
    Detector(Detector),
    /// An error of the readout stands in for the fragment of any source.
    BySource,
}

/// Knows which banks the stages read, and which of them the geometry can decode.
#[derive(Debug)]
pub(crate) struct Picker {
    stages: Stages,
    owners: [Owner; 256],
    /// For each detector whose cabling suits only some versions: those, and the file that has it.
    cabled: [Option<(RangeInclusive<u8>, &'static str)>; 4],
    /// The source IDs of the SciFi's banks in ascending order, if they are decoded and the cabling lists them.
    scifi_sources: Option<Vec<u16>>,
}

impl Picker {
    pub fn new(geometry: &Geometry, stages: Stages) -> Self {
        let owner = |kind: BankType| {
            let is_own =
                |formats: &Formats| formats.error_type == kind || formats.decodable.iter().any(|known| known.0 == kind);
            match stages.detectors().find(|&detector| is_own(Formats::of(detector))) {
                Some(detector) => Owner::Detector(detector),
                None if kind.is_daq_error() => Owner::BySource,
                None => Owner::Nobody,
            }
        };
        let listed = SCIFI_FIRST_LISTED_VERSION as u8;
        let scifi = geometry.scifi().filter(|_| stages.contains(Stage::SciFiHits));
        let scifi_sources = scifi.filter(|scifi| scifi.has_source_ids()).map(|scifi| {
            let mut sources: Vec<u16> = scifi.banks().iter().map(|bank| bank.source_id).collect();
            sources.sort_unstable();
            sources
        });
        let scifi =
            scifi.map(|scifi| (if scifi.has_source_ids() { listed..=8 } else { 4..=listed - 1 }, SciFiGeometry::FILE));
        let muon = geometry.muon().map(|muon| (muon.bank_version()..=muon.bank_version(), MuonGeometry::FILES[0]));
        Self {
            stages,
            owners: std::array::from_fn(|kind| owner(BankType(kind as u8))),
            cabled: [None, None, scifi, muon],
            scifi_sources,
        }
    }

    pub fn pick<'a>(
        &self,
        event: impl Iterator<Item = Bank<'a>> + Clone,
        mut rule: Option<SourceRule>,
    ) -> Result<Banks<'a>, Error> {
        let mut by_type = || *rule.get_or_insert_with(|| SourceRule::detect(event.clone())) == SourceRule::ByType;
        let mut found = Banks::default();
        for detector in self.stages.detectors() {
            found.detectors[detector as usize].banks.reserve_exact(USUAL_BANKS);
        }
        // For each detector, whether some bank differs in format from its first. They nearly never do.
        let (mut differ, mut bytes) = ([false; 4], [0; 4]);
        for bank in event.clone() {
            let has_old_source = bank.source_id >> 11 == 0;
            let is_source_of = |detector| Formats::of(detector).sources.contains(&bank.source_id);
            let detector = match self.owners[usize::from(bank.kind.0)] {
                Owner::Nobody => None,
                Owner::Detector(detector) => {
                    (is_source_of(detector) || has_old_source || by_type()).then_some(detector)
                }
                // With old source IDs it does not say whose it is, so it may be that of any detector that is decoded.
                Owner::BySource if has_old_source => {
                    let is_decoded = |&detector: &Detector| self.stages.contains(Stage::hits_of(detector));
                    self.stages.detectors().find(is_decoded).filter(|_| by_type())
                }
                Owner::BySource => self.stages.detectors().find(|&detector| is_source_of(detector)),
            };
            let Some(detector) = detector else { continue };
            let (own, format) = (&mut found.detectors[detector as usize], (bank.kind, bank.version));
            differ[detector as usize] |= *own.format.get_or_insert(format) != format;
            bytes[detector as usize] += bank.payload.len();
            found.has_other_sources |= !is_source_of(detector);
            own.banks.push(bank);
        }

        for detector in self.stages.detectors() {
            let (own, formats) = (&mut found.detectors[detector as usize], Formats::of(detector));
            let is_usual = !differ[detector as usize] && own.format.is_none_or(|format| formats.can_decode(format));
            let is_sound = is_usual && is_within_limits(own.banks.len(), bytes[detector as usize]);
            let sorted_out = if is_sound { Ok(()) } else { own.sort_out(formats) };
            if let (Ok(()), Some(format)) = (sorted_out, own.format) {
                self.check(detector, format)?;
            }
            if let Err((code, source_id)) = sorted_out.and_then(|()| self.find_a_listed_source(detector, own)) {
                found.status = found.status.max(Fault::status(Fault::code_in(detector, code), source_id));
            }
        }
        Ok(if found.status == 0 { found } else { Banks { status: found.status, ..Banks::default() } })
    }

    /// The SciFi's decoder skips banks that the cabling does not list. If that is all of them, the cabling is not
    /// theirs, and the event must not pass for an empty one.
    fn find_a_listed_source(&self, detector: Detector, own: &DetectorBanks<'_>) -> Result<(), (u32, u16)> {
        let (Detector::SciFi, Some(listed)) = (detector, &self.scifi_sources) else { return Ok(()) };
        let sources = || own.banks.iter().filter(|bank| bank.kind == BankType::FT_CLUSTER).map(|bank| bank.source_id);
        if sources().any(|source| listed.binary_search(&source).is_ok()) {
            return Ok(());
        }
        sources().max().map_or(Ok(()), |source| Err((FAULT_SOURCE, source)))
    }

    /// Refuses a format that has no decoder, or that the geometry's cabling is not for.
    fn check(&self, detector: Detector, (kind, version): Format) -> Result<(), Error> {
        let decodable = Formats::of(detector).decodable;
        if let Some((_, known)) = decodable.iter().find(|(of, known)| *of == kind && !known.contains(&version)) {
            return Err(Error::UnknownVersion { kind, version, known: known.clone() });
        }
        match &self.cabled[detector as usize] {
            Some((cabled, file)) if !cabled.contains(&version) => {
                Err(Error::WrongCabling { detector, version, file, cabled: cabled.clone() })
            }
            _ => Ok(()),
        }
    }

    pub fn pick_for_each_in(&self, slice: &mep::Slice, rule: Option<SourceRule>) -> Option<Banks<'static>> {
        let mut most_bytes = [0; 4];
        for (source, kind, largest) in slice.columns() {
            kind?;
            if let Some(detector) =
                self.stages.detectors().find(|&detector| Formats::of(detector).sources.contains(&source.id))
            {
                most_bytes[detector as usize] += largest;
            }
        }
        let event = slice.sparse_events().next()?;
        let first = self.pick(event.banks(), rule).ok()?;
        let fits = first.detectors.iter().zip(most_bytes).all(|(own, bytes)| is_within_limits(own.len(), bytes));
        let counted =
            |own: &DetectorBanks<'_>| DetectorBanks { banks: Vec::new(), format: own.format, unlisted: own.len() };
        (fits && first.is_plain())
            .then(|| Banks { detectors: first.detectors.each_ref().map(counted), ..Banks::default() })
    }
}

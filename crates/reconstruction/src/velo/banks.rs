//! Picks out the banks of an event that the VELO decoder is given.

use hadrix_event_model::Fault;
use hadrix_event_model::device::batch::{FAULT_VELO_MIXED_VERSIONS, FAULT_VELO_TOO_MUCH_DATA};
use hadrix_event_model::device::velo::{VELO_FIRST_PAIR_VERSION, VELO_MAX_BANKS, VELO_MAX_WORDS, VELO_SENSORS};
use hadrix_raw_layout::{Bank, BankType, SourceRule, mep};

use crate::Error;

/// The types that can be decoded, with their versions. Simulation may store the same hits in two of them, so only
/// the first that an event has is used.
const DECODABLE: [(BankType, std::ops::RangeInclusive<u8>, &str); 3] =
    [(BankType::VP, 2..=4, "2, 3, 4"), (BankType::VP_RETINA_CLUSTER, 2..=4, "2, 3, 4"), (BankType::VELO, 4..=4, "4")];

/// The Run 3 source IDs of the VELO's two sides.
pub(super) const VELO_SOURCES: std::ops::Range<u16> = 2 << 11..4 << 11;

/// The most payload that one event gives the decoder. Each bank may have a count word.
pub(super) const MAX_PAYLOAD_BYTES: usize = 4 * (VELO_MAX_WORDS + VELO_MAX_BANKS) as usize;

/// One event's VELO banks: those of one type that hold its hits, and any error banks.
#[derive(Clone, Debug, Default)]
pub struct VeloBanks<'a> {
    pub(super) banks: Vec<Bank<'a>>,
    /// The type and version to decode, unless there is nothing to decode.
    pub(super) format: Option<(BankType, u8)>,
    status: u32,
    /// Whether any has a source ID that is not the VELO's in Run 3.
    pub(super) has_other_sources: bool,
    /// Banks that are only counted, since the device finds them in a whole MEP.
    pub(super) unlisted: usize,
    /// The MDF body that they lie in, if that is known.
    pub(super) body: &'a [u8],
}

/// The place of the bank's type among those that can be decoded.
#[inline]
fn rank(bank: &Bank<'_>) -> Option<usize> {
    const KINDS: [BankType; 3] = [DECODABLE[0].0, DECODABLE[1].0, DECODABLE[2].0];
    KINDS.iter().position(|&kind| kind == bank.kind)
}

fn is_within_limits(banks: usize, payload_bytes: usize) -> bool {
    banks <= VELO_MAX_BANKS as usize && payload_bytes <= MAX_PAYLOAD_BYTES
}

impl<'a> VeloBanks<'a> {
    /// Picks them from all the banks of an event, by the rule that the event itself suggests.
    ///
    /// # Errors
    /// [`Error::UnknownVersion`] if they agree on a version that has no decoder.
    pub fn of(event: impl Iterator<Item = Bank<'a>> + Clone) -> Result<Self, Error> {
        Self::by_rule(event, None)
    }

    /// As [`of`](Self::of), by `rule` if there is one.
    pub fn by_rule(event: impl Iterator<Item = Bank<'a>> + Clone, mut rule: Option<SourceRule>) -> Result<Self, Error> {
        let mut by_type = || *rule.get_or_insert_with(|| SourceRule::detect(event.clone())) == SourceRule::ByType;
        let mut banks: Vec<Bank<'a>> = Vec::with_capacity(VELO_SENSORS as usize);
        // The first bank's type and version, and whether all others have them too. They nearly always do.
        let (mut usual, mut all_alike) = (None, true);
        let (mut bytes, mut has_other_sources) = (0, false);
        for bank in event.clone() {
            let (format, is_velo_source) = (Some((bank.kind, bank.version)), VELO_SOURCES.contains(&bank.source_id));
            let has_old_source = bank.source_id >> 11 == 0;
            let is_ours = match rank(&bank).is_some() || bank.kind == BankType::VELO_ERROR {
                true => is_velo_source || has_old_source || by_type(),
                // With old source IDs an error bank does not say whose it is, so it may be the VELO's.
                false => bank.kind.is_daq_error() && (is_velo_source || (has_old_source && by_type())),
            };
            if is_ours {
                usual = usual.or(format);
                all_alike &= format == usual;
                has_other_sources |= !is_velo_source;
                bytes += bank.payload.len();
                banks.push(bank);
            }
        }
        let is_decodable =
            |(kind, version)| DECODABLE.iter().any(|known| known.0 == kind && known.1.contains(&version));
        let found = Self { banks, format: usual, status: 0, has_other_sources, ..Self::default() };
        if all_alike && usual.is_some_and(is_decodable) && is_within_limits(found.banks.len(), bytes) {
            return Ok(found);
        }
        found.sorted_out()
    }

    /// What stands for each event of `slice`, if they are all sound and alike. It looks at no single fragment, and
    /// suits only [`VeloInput::point_into`](crate::VeloInput::point_into).
    pub fn of_each_in(slice: &mep::Slice, rule: Option<SourceRule>) -> Option<VeloBanks<'static>> {
        let mut most_bytes = 0;
        for (source, kind, largest) in slice.columns() {
            most_bytes += kind.map(|_| if VELO_SOURCES.contains(&source.id) { largest } else { 0 })?;
        }
        let event = slice.sparse_events().next()?;
        let first = VeloBanks::by_rule(event.banks(), rule).ok()?;
        let is_plain = first.status == 0 && !first.has_other_sources && is_within_limits(first.banks.len(), most_bytes);
        is_plain.then(|| VeloBanks { format: first.format, unlisted: first.banks.len(), ..VeloBanks::default() })
    }

    /// Chooses one type and version among the banks, or marks the event.
    #[cold]
    fn sorted_out(self) -> Result<Self, Error> {
        let Self { mut banks, has_other_sources, .. } = self;
        let chosen = banks.iter().filter_map(rank).min();
        banks.retain(|bank| rank(bank).is_none() || rank(bank) == chosen);

        let marked = |code, source_id| Ok(Self { status: Fault::status(code, source_id), ..Self::default() });
        if !is_within_limits(banks.len(), banks.iter().map(|bank| bank.payload.len()).sum()) {
            return marked(FAULT_VELO_TOO_MUCH_DATA, 0);
        }
        let Some((kind, versions, known)) = chosen.map(|index| DECODABLE[index].clone()) else {
            return Ok(Self { banks, format: None, status: 0, has_other_sources, ..Self::default() });
        };
        let data = || banks.iter().filter(|bank| bank.kind == kind);
        let mut votes = [0_u16; 256];
        data().for_each(|bank| votes[usize::from(bank.version)] += 1);
        let version = data().map(|bank| bank.version).max_by_key(|&version| votes[usize::from(version)]).unwrap_or(0);
        if let Some(odd) = data().find(|bank| bank.version != version) {
            return marked(FAULT_VELO_MIXED_VERSIONS, odd.source_id);
        }
        if !versions.contains(&version) {
            return Err(Error::UnknownVersion { kind, version, known });
        }
        Ok(Self { banks, format: Some((kind, version)), status: 0, has_other_sources, ..Self::default() })
    }

    /// Says that they lie in this MDF body, so that they can be copied from it in one piece.
    #[must_use]
    pub fn within(self, body: &'a [u8]) -> Self {
        Self { body, ..self }
    }

    /// Whether the event has nothing from the VELO at all.
    pub fn is_absent(&self) -> bool {
        self.banks.len() + self.unlisted == 0 && self.status == 0
    }

    /// How many sensors sent no bank, in the versions in which each sends one even when it has no hits.
    pub fn missing_sensors(&self) -> usize {
        match self.format {
            Some((_, version)) if u32::from(version) < VELO_FIRST_PAIR_VERSION => {
                (VELO_SENSORS as usize).saturating_sub(self.banks.len() + self.unlisted)
            }
            _ => 0,
        }
    }

    /// The status word with which the event starts: 0, or a fault that was plain before decoding.
    pub fn status(&self) -> u32 {
        self.status
    }
}

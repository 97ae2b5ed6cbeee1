//! From what fired in the UT, the SciFi and the muon stations to their raw banks, and to the hits that those hold.

pub mod muon;
pub mod scifi;
pub mod ut;

use hadrix_event_model::LhcbId;
use hadrix_raw_layout::OwnedBank;

/// A hit of the UT or the SciFi.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ChannelHit {
    /// Its strip or channel.
    pub id: LhcbId,
    /// How far it lies from the middle of that towards the next: in quarters in the UT, and in halves in the SciFi.
    pub fraction: f32,
}

/// What a tracker makes of an event.
#[derive(Default)]
pub struct Readout {
    pub banks: Vec<OwnedBank>,
    /// In the geometry's encoding, by ascending ID.
    pub hits: Vec<ChannelHit>,
    /// Each particle with the ID of a hit that it has a part in. These are in the truth's encoding, layer by layer.
    pub owners: Vec<(u32, LhcbId)>,
}

fn payload(words: impl IntoIterator<Item = u16>) -> Vec<u8> {
    let mut bytes: Vec<u8> = words.into_iter().flat_map(u16::to_le_bytes).collect();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

//! SciFi banks of version 5: a word for each cluster of up to four channels, and a pair of words for a larger one.

use hadrix_detector::SciFiGeometry;
use hadrix_event_model::{IdEncoding, LhcbId, SciFiChannel};
use hadrix_raw_layout::{BankType, OwnedBank};

use super::{ChannelHit, Readout, payload};
use crate::toy::deposits::{Deposit, Run, runs};
use crate::toy::scifi::DIE;
use crate::truth;

pub const VERSION: u8 = 5;
/// The electronics cut a large cluster into fragments of this many channels.
const FRAGMENT: u32 = 4;

/// A channel, and the halves of a channel beyond its middle.
type Position = (u32, u32);

/// The middle of `width` channels.
fn middle(first: u32, width: u32) -> Position {
    (first + (width - 1) / 2, (width - 1) % 2)
}

/// The middles of a large cluster's first and last fragment. Appends the hits that LHCb's decoder makes of those.
fn pair(run: &Run, hits: &mut Vec<Position>) -> [Position; 2] {
    let whole = (run.width() - 1) / FRAGMENT;
    let fragment = |index: u32| middle(run.first + FRAGMENT * index, (run.width() - FRAGMENT * index).min(FRAGMENT));
    if whole == 1 {
        hits.push(middle(run.first, run.width()));
    } else {
        // The decoder gives no hit for the first fragment.
        hits.extend((1..=whole).map(fragment));
    }
    [fragment(0), fragment(whole)]
}

pub fn read_out(geometry: &SciFiGeometry, encoding: IdEncoding, mut deposits: Vec<Deposit>) -> Readout {
    let (mut readout, mut banks) = (Readout::default(), vec![Vec::new(); geometry.banks().len()]);
    let channel = |bits| SciFiChannel::from_bits(bits).expect("a run stays on the die of a channel that exists");
    let mut hits = Vec::new();
    for run in runs(&mut deposits, DIE) {
        let Some((bank, link)) = geometry.link_of(channel(run.first)) else { continue };
        let word = |(bits, half): Position| (link << 9 | channel(bits).cell() << 2 | half << 1) as u16;
        hits.clear();
        if run.width() <= FRAGMENT {
            hits.push(run.centre(2));
            banks[bank].push(word(hits[0]));
        } else {
            banks[bank].extend(pair(&run, &mut hits).map(|position| word(position) | 1));
        }
        let hit = |&(bits, half): &Position| ChannelHit {
            id: LhcbId::scifi(encoding, channel(bits)),
            fraction: half as f32 / 2.0,
        };
        readout.hits.extend(hits.iter().map(hit));
        for deposit in run.deposits {
            let nearest =
                hits.iter().min_by_key(|&&(bits, half)| (2 * bits + half).abs_diff((2.0 * deposit.centre) as u32));
            let id = nearest.map(|&(bits, _)| LhcbId::scifi(truth::ID_ENCODING, channel(bits)));
            readout.owners.extend(deposit.particle.zip(id));
        }
    }
    // Links are consecutive photomultipliers, so each bank's words are in order. A last word of 0 would be taken for
    // padding, but only a bank's first word can be 0, and a single word is padded.
    readout.banks.extend(geometry.banks().iter().zip(banks).map(|(bank, words)| OwnedBank {
        kind: BankType::FT_CLUSTER,
        version: VERSION,
        source_id: bank.source_id,
        payload: payload([0, 0].into_iter().chain(words)),
    }));
    readout
}

//! UT banks of version 3: a count, and a word for each cluster. The charges that LHCb appends are left out.

use hadrix_detector::UtGeometry;
use hadrix_event_model::{IdEncoding, LhcbId, UtChannel};
use hadrix_raw_layout::{BankType, OwnedBank};

use super::{ChannelHit, Readout, payload};
use crate::toy::deposits::{Deposit, runs};
use crate::truth;

const VERSION: u8 = 3;
const PIPELINE_COUNTER: u16 = 128;
/// The flags of a cluster of more than two strips, and of one with the charge of a particle.
const LARGE: u32 = 1 << 14;
const HIGH_THRESHOLD: u32 = 1 << 15;

pub fn read_out(geometry: &UtGeometry, encoding: IdEncoding, mut deposits: Vec<Deposit>) -> Readout {
    let (mut readout, mut boards) = (Readout::default(), vec![Vec::new(); geometry.boards().len()]);
    for run in runs(&mut deposits, UtChannel::STRIPS) {
        let (centre, quarters) = run.centre(4);
        let Some(channel) = UtChannel::new(centre / UtChannel::STRIPS, centre % UtChannel::STRIPS) else { continue };
        let Some((board, lane)) = geometry.slot_of(channel.sector()) else { continue };
        let (id, owners) = (LhcbId::ut(truth::ID_ENCODING, channel), readout.owners.len());
        readout.owners.extend(run.deposits.iter().filter_map(|deposit| Some((deposit.particle?, id))));
        readout.hits.push(ChannelHit { id: LhcbId::ut(encoding, channel), fraction: quarters as f32 / 4.0 });
        let flags = (u32::from(run.width() > 2) * LARGE) | (u32::from(readout.owners.len() > owners) * HIGH_THRESHOLD);
        boards[board as usize].push((flags | (lane * UtChannel::STRIPS + channel.strip()) << 2 | quarters) as u16);
    }
    readout.hits.sort_by_key(|hit| hit.id);
    for (board, (mut words, lanes)) in (0..).zip(boards.into_iter().zip(geometry.boards())) {
        if lanes.iter().any(Option::is_some) {
            words.sort_unstable_by_key(|&word| u32::from(word) % LARGE);
            let payload = payload([words.len() as u16, PIPELINE_COUNTER].into_iter().chain(words));
            readout.banks.push(OwnedBank { kind: BankType::UT, version: VERSION, source_id: board, payload });
        }
    }
    readout
}

//! The VELO's kernels on the CPU, from banks to tracks, by every way in which banks reach them.
//!
//! An input is a mode and a list of banks, which those of type ODIN divide into events. They are stored as MDF records
//! or as a packet, and then reconstructed from that and from both layouts.

mod rig;
mod velo;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use hadrix_detector::Geometry;
use hadrix_raw_layout::any::Event;
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{Bank, BankType, Bytes, OwnedBank, mdf, mep};

use crate::banks;
use rig::Feed;

/// The bits of the mode that choose among [`velo::FORMATS`].
const FORMAT: u8 = 7;
/// The banks are given that format, distinct sources, their count, and pixels that exist.
const MEND: u8 = 8;
/// Which of the feeds the CPU takes without its newer instructions.
const SWAP: u8 = 16;
/// The events are stored as a packet.
const AS_PACKET: u8 = 32;
/// The input is a packet already, so that it can have another alignment than ours.
const IS_PACKET: u8 = 64;
const MOST_EVENTS: usize = 4;
/// The lowest of the VELO's source IDs in Run 3.
const VELO_SOURCE: u16 = 2 << 11;

static GEOMETRY: LazyLock<Geometry> = LazyLock::new(Geometry::built_in);

pub fn run(input: &[u8]) -> bool {
    let [mode, rest @ ..] = input else { return false };
    let Some(events) = stored(*mode, rest) else { return false };
    let swap = mode & SWAP != 0;
    let Some(found) = rig::reconstruct(&events, Feed::AsStored, swap) else { return false };
    for (layout, plain_instructions) in [(Layout::Allen, !swap), (Layout::Mep, swap)] {
        let other = rig::reconstruct(&events, Feed::Packed(layout), plain_instructions).unwrap();
        assert_eq!(found.faults, other.faults, "{layout:?}");
        assert!(
            found.velo_hits == other.velo_hits && found.velo_tracks == other.velo_tracks,
            "the {layout:?} layout disagrees"
        );
    }
    for (event, fault) in found.faults.iter().enumerate() {
        let hits = found.velo_hits.event(event).unwrap();
        assert!(fault.is_none() || found.velo_tracks.event(event).unwrap().is_empty());
        assert!((0..hits.id.len()).all(|i| hits.x[i].hypot(hits.y[i]) < 60.0 && (-300.0..760.0).contains(&hits.z[i])));
    }
    found.faults.iter().all(Option::is_none) && found.velo_tracks.event(0).is_some_and(|tracks| !tracks.is_empty())
}

/// The input's events as a reader gives them, unless the format cannot hold them.
fn stored(mode: u8, bytes: &[u8]) -> Option<Vec<Event>> {
    if mode & IS_PACKET != 0 {
        return in_packet(Bytes::copy_from_slice(bytes));
    }
    let banks = banks::parse(bytes);
    let given: Vec<&[Bank<'_>]> = banks.split(|bank| bank.kind == BankType::ODIN).take(MOST_EVENTS).collect();
    let events = match mode & MEND {
        0 => given.iter().map(|banks| banks.iter().map(|&bank| bank.into()).collect()).collect(),
        _ => velo::mend(&given, *velo::FORMATS.get(usize::from(mode & FORMAT))?),
    };
    if mode & AS_PACKET != 0 { in_packet(packet(&events)?) } else { events.iter().map(|it| in_record(it)).collect() }
}

fn in_record(banks: &[OwnedBank]) -> Option<Event> {
    let (mut record, options) = (Vec::new(), mdf::WriteOptions { checksum: false, ..Default::default() });
    mdf::encode_record(&mut record, &mdf::Header::default(), banks.iter().map(OwnedBank::as_bank), options).ok()?;
    let record = mdf::Reader::from_blocks([Ok(record.into())].into_iter()).next()?;
    record.and_then(mdf::Record::unpack).ok().map(Event::Mdf)
}

fn in_packet(bytes: Bytes) -> Option<Vec<Event>> {
    let slice = mep::Record::new(0, bytes).unpack().ok()?.slices(MOST_EVENTS).next()?;
    Some(slice.events().map(Event::Mep).collect())
}

/// Every event gets ODIN and each of the others' sources, with an empty fragment if it has no bank from there.
fn packet(events: &[Vec<OwnedBank>]) -> Option<Bytes> {
    fn entry(bank: &OwnedBank) -> (u16, Bank<'_>) {
        let source_id = if bank.source_id >> 11 == 0 { VELO_SOURCE | bank.source_id } else { bank.source_id };
        (source_id, Bank { source_id, ..bank.as_bank() })
    }
    let sources: BTreeMap<_, _> = events.iter().flatten().map(entry).collect();
    let (mut builder, mut bytes, odin) = (mep::Builder::new(), Vec::new(), &banks::event(0)[0]);
    for event in events {
        let own: BTreeMap<_, _> = event.iter().map(entry).collect();
        let fragments = sources.iter().map(|(id, &usual)| {
            own.get(id).map_or(Bank { payload: &[], ..usual }, |&bank| Bank { version: usual.version, ..bank })
        });
        assert!(builder.push(fragments.chain([odin.as_bank()]), usize::MAX).ok()?);
    }
    builder.write_to(&mut bytes).unwrap();
    Some(bytes.into())
}

pub fn seeds() -> Vec<Vec<u8>> {
    let (mut seeds, divider) = (Vec::new(), banks::join(&banks::event(0)[..1]));
    for (format, mode) in velo::FORMATS.into_iter().zip(0..) {
        let event = velo::straight_tracks(GEOMETRY.velo(), format, format.1);
        let two = [&banks::join(&event)[..], &divider, &banks::join(&event)].concat();
        // Without the counts, which mending adds.
        let bare = banks::join(&velo::straight_tracks(GEOMETRY.velo(), format, 4));
        let (first, second) = if mode % 2 == 0 { (0, AS_PACKET) } else { (AS_PACKET, 0) };
        seeds.push([&[mode | first][..], &two].concat());
        seeds.push([&[mode | second | MEND | SWAP][..], &bare].concat());
    }
    // Fragments of 16 bytes, which a mutation can declare to be aligned to 8 or 16.
    let mut event = velo::straight_tracks(GEOMETRY.velo(), (BankType::VP, 4), 4);
    event.iter_mut().for_each(|bank| bank.payload.resize(16, 0));
    seeds.push([&[IS_PACKET][..], &packet(&[event.clone(), event]).unwrap()].concat());
    seeds
}

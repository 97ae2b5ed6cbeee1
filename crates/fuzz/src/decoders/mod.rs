//! The decoders and the VELO's tracking on the CPU, by every way in which banks reach them.
//!
//! An input is a mode and a list of banks, which those of type ODIN divide into events. They are stored as MDF records
//! or as a packet, and then reconstructed from that and from both layouts.

mod downstream;
mod rig;
mod velo;

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::run3;
use hadrix_detector::Geometry;
use hadrix_raw_layout::any::Event;
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{Bank, BankType, Bytes, OwnedBank, mdf, mep};
use hadrix_reconstruction::{Stage, Stages};

use crate::banks;
use rig::Feed;

/// The bits of the mode that choose among [`velo::FORMATS`] or [`downstream::FORMATS`].
const FORMAT: u8 = 7;
/// The banks are given that format, distinct sources, their count, and channels that exist.
const MEND: u8 = 8;
/// Which width of vectors the CPU takes for which feed.
const SWAP: u8 = 16;
/// The events are stored as a packet.
const AS_PACKET: u8 = 32;
/// The input is a packet already, so that it can have another alignment than ours.
const IS_PACKET: u8 = 64;
/// All four detectors are decoded, and no tracks are made.
const DOWNSTREAM: u8 = 128;
const MOST_EVENTS: usize = 4;
/// Only the longest inputs fail the global event cut.
const GEC_LIMIT: u32 = 14_000;

/// What is reconstructed, and with which geometry.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Setup {
    VeloTracks,
    Hits2019,
    HitsRun3,
}

impl Setup {
    fn geometry(self) -> &'static Geometry {
        static BUILT_IN: LazyLock<Geometry> = LazyLock::new(Geometry::built_in);
        static RUN_3: LazyLock<Geometry> = LazyLock::new(|| {
            let folder = tempfile::tempdir().unwrap();
            BUILT_IN.save(folder.path()).unwrap();
            run3::rewrite_folder(folder.path(), 8, 3);
            Geometry::load(folder.path()).unwrap()
        });
        if self == Self::HitsRun3 { &RUN_3 } else { &BUILT_IN }
    }

    fn stages(self) -> Stages {
        let hits = Stages::of([Stage::VeloHits, Stage::UtHits, Stage::SciFiHits, Stage::MuonHits]);
        if self == Self::VeloTracks { Stages::of([Stage::VeloTracks]) } else { hits.with_gec_limit(GEC_LIMIT) }
    }
}

pub fn run(input: &[u8]) -> bool {
    let [mode, rest @ ..] = input else { return false };
    let setup = if mode & DOWNSTREAM == 0 { Setup::VeloTracks } else { downstream_format(*mode).0 };
    let Some(events) = stored(*mode, rest) else { return false };
    let lanes = if mode & SWAP == 0 { [16, 1, 8] } else { [1, 8, 16] };
    let Some(found) = rig::reconstruct(setup, &events, Feed::AsStored, lanes[0]) else { return false };
    for (layout, most_lanes) in [(Layout::Allen, lanes[1]), (Layout::Mep, lanes[2])] {
        let other = rig::reconstruct(setup, &events, Feed::Packed(layout), most_lanes).unwrap();
        assert_eq!(found.faults, other.faults, "{layout:?}");
        assert!(found == other, "the {layout:?} layout disagrees");
    }
    let is_fruitful = |(event, fault): (usize, &Option<_>)| {
        let hits = found.velo_hits.event(event).unwrap();
        assert!((0..hits.id.len()).all(|i| hits.x[i].hypot(hits.y[i]) < 60.0 && (-300.0..760.0).contains(&hits.z[i])));
        let Some(tracks) = found.velo_tracks.event(event) else {
            return downstream::check_hits(setup.geometry(), &found, event);
        };
        assert!(fault.is_none() || tracks.is_empty());
        !tracks.is_empty()
    };
    let fruitful: Vec<bool> = found.faults.iter().enumerate().map(is_fruitful).collect();
    found.faults.iter().all(Option::is_none) && fruitful.first() == Some(&true)
}

fn downstream_format(mode: u8) -> (Setup, [u8; 3]) {
    downstream::FORMATS[usize::from(mode & FORMAT) % downstream::FORMATS.len()]
}

/// Each event's words by source. Every event has each source that any of them has.
fn words_by_source<Source: Ord + Clone, Word: Clone, const BYTES: usize>(
    events: &[&[Bank<'_>]],
    source: impl Fn(&Bank<'_>) -> Source,
    word: impl Fn([u8; BYTES]) -> Word,
) -> Vec<BTreeMap<Source, Vec<Word>>> {
    let silent: BTreeMap<_, _> = events.iter().copied().flatten().map(|bank| (source(bank), Vec::new())).collect();
    let event = |banks: &&[Bank<'_>]| {
        let mut sources = silent.clone();
        for bank in *banks {
            sources.entry(source(bank)).or_default().extend(bank.payload.as_chunks().0.iter().copied().map(&word));
        }
        sources
    };
    events.iter().map(event).collect()
}

/// The input's events as a reader gives them, unless the format cannot hold them.
fn stored(mode: u8, bytes: &[u8]) -> Option<Vec<Event>> {
    if mode & IS_PACKET != 0 {
        return in_packet(Bytes::copy_from_slice(bytes));
    }
    let banks = banks::parse(bytes);
    let given: Vec<&[Bank<'_>]> = banks.split(|bank| bank.kind == BankType::ODIN).take(MOST_EVENTS).collect();
    let events = match (mode & MEND, mode & DOWNSTREAM) {
        (0, _) => given.iter().map(|banks| banks.iter().map(|&bank| bank.into()).collect()).collect(),
        (_, 0) => velo::mend(&given, *velo::FORMATS.get(usize::from(mode & FORMAT))?),
        _ => downstream::mend(&given, downstream_format(mode)),
    };
    if mode & AS_PACKET != 0 { in_packet(packet(&events)?) } else { events.iter().map(|it| in_record(it)).collect() }
}

fn in_record(banks: &[OwnedBank]) -> Option<Event> {
    let (mut record, options) = (Vec::new(), mdf::WriteOptions::default().with_checksum(false));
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
        let system = match bank.kind {
            _ if bank.source_id >> 11 != 0 => 0,
            BankType::UT => 5,
            BankType::FT_CLUSTER => 7,
            BankType::MUON => 13,
            _ => 2,
        };
        let source_id = system << 11 | bank.source_id;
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
    // An event as it is, and as mending takes it.
    let mut add = |mode: u8, event: &[OwnedBank], bare: &[OwnedBank]| {
        let (first, second) = if mode.is_multiple_of(2) { (0, AS_PACKET) } else { (AS_PACKET, 0) };
        seeds.push([&[mode | first][..], &banks::join(event), &divider, &banks::join(event)].concat());
        seeds.push([&[mode | second | MEND | SWAP][..], &banks::join(bare)].concat());
    };
    let tracks = |format, framing| velo::straight_tracks(Setup::VeloTracks.geometry().velo(), format, framing);
    for (format, mode) in velo::FORMATS.into_iter().zip(0..) {
        add(mode, &tracks(format, format.1), &tracks(format, 4));
    }
    let bare = downstream::unmended_event();
    let mended =
        |format| downstream::mend(&[&bare.iter().map(OwnedBank::as_bank).collect::<Vec<_>>()], format).remove(0);
    for (format, mode) in downstream::FORMATS.into_iter().zip(DOWNSTREAM..) {
        add(mode, &[&tracks((BankType::VP, 2), 2)[..2], &mended(format)].concat(), &bare);
    }
    // Fragments of whole multiples of 16 bytes, which a mutation can declare to be aligned to 8 or 16.
    for (mode, mut event) in [(0, tracks((BankType::VP, 4), 4)), (DOWNSTREAM | 5, mended(downstream::FORMATS[5]))] {
        event.iter_mut().for_each(|bank| bank.payload.resize(bank.payload.len().next_multiple_of(16), 0));
        seeds.push([&[mode | IS_PACKET][..], &packet(&[event.clone(), event]).unwrap()].concat());
    }
    seeds
}

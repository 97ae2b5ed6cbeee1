//! MEP files give what the same events give from MDF, however they are fed.

use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{BankType, OwnedBank, mep};
use hadrix_runtime::Device;
use hadrix_simulation::{Settings, VeloFormat};
use hadrix_test_support::{cpu, devices};
use hadrix_trigger::{Feed, Job, Notice};

use crate::common::*;

const LINES: [Line; 2] = [(TRACKS, "n_hits >= 9"), EVERY_EVENT];

/// With Run 3 source IDs, the upper half of the sensors being on side C.
fn run_3(mut banks: Banks) -> Banks {
    for bank in banks.iter_mut().filter(|bank| bank.kind != BankType::ODIN) {
        bank.source_id |= if bank.source_id < 104 { 2 } else { 3 } << 11;
    }
    banks
}

/// Small events, with the banks of other detectors before and after the VELO's.
fn events(count: u64) -> Vec<Banks> {
    let other = |system: u16, len: u64| OwnedBank {
        kind: BankType::CALO,
        version: 1,
        source_id: system << 11,
        payload: vec![7; len as usize],
    };
    let event = |number| {
        let mut banks = run_3(toy(number, 1.0));
        banks.insert(1, other(1, number % 7));
        banks.push(other(13, 5 * number));
        banks
    };
    (1..=count).map(event).collect()
}

fn packets(events: &[Banks], packing: usize) -> Vec<u8> {
    let mut writer = mep::Writer::new(Vec::new(), mep::WriteOptions::default().with_packing(packing));
    events.iter().for_each(|banks| writer.write(banks.iter().map(OwnedBank::as_bank)).unwrap());
    writer.finish().unwrap()
}

/// Returns how many events each of the whole feed's runs took from the packet on the device.
fn assert_all_feeds_match(device: &Device, events: &[Banks], file: &[u8], batch: usize) -> u64 {
    let from_mdf = run(&cpu(), events, &LINES);
    assert_eq!(from_mdf.written().len(), events.len());
    let feeds = [(Feed::Auto, None), (Feed::Parts, None), (Feed::Parts, Some(Layout::Allen)), (Feed::Whole, None)];
    let mut whole = 0;
    for (feed, layout) in feeds {
        let adjust =
            |job: &mut Job| (job.feed, job.layout, job.batch, job.threads) = (feed, layout, Some(batch), Some(2));
        let from_mep = try_run(device, file, &config(&LINES), adjust).unwrap();
        assert_eq!(from_mep.dump, from_mdf.dump, "{feed:?}, {layout:?} on {device}");
        assert!(from_mep.output == from_mdf.output, "{feed:?}, {layout:?} on {device}");
        assert!(feed != Feed::Parts || from_mep.summary.fed_whole == 0);
        whole = from_mep.summary.fed_whole;
    }
    whole
}

#[test]
fn every_feed_gives_the_bytes_of_the_mdf_file() {
    let events = events(5);
    for device in devices() {
        assert_eq!(assert_all_feeds_match(&device, &events, &packets(&events, 3), 2), 5);
    }
}

#[test]
fn a_packet_may_be_shorter_or_longer_than_a_batch() {
    let few = events(10);
    let events: Vec<Banks> = few.iter().cycle().take(300).cloned().collect();
    for device in fast_devices() {
        for (packing, batch) in [(1, 8), (300, 7), (257, 100)] {
            assert_eq!(assert_all_feeds_match(&device, &events, &packets(&events, packing), batch), 300);
        }
    }
}

#[test]
fn errors_and_corrupt_banks_in_a_packet_mark_their_own_events() {
    let mut events = events(7);
    (events[1][9].kind, events[1][9].payload) = (BankType(92), vec![1, 2, 3]);
    events[3][20].payload[0] ^= 1;
    events[5][0].kind = BankType(90);
    for device in fast_devices() {
        // The batch of the event without ODIN goes in parts.
        assert_eq!(assert_all_feeds_match(&device, &events, &packets(&events, 7), 4), 4);
    }
    let marked = run(&cpu(), &events, &LINES).dumped().iter().map(|event| event.marked.is_some()).collect::<Vec<_>>();
    assert_eq!(marked, [false, true, false, true, false, true, false]);
}

#[test]
fn damage_that_the_types_do_not_show_is_found_in_a_whole_packet() {
    let mut events = events(6);
    events[1][20].payload[0] ^= 1;
    events[4][0].payload.truncate(8);
    for device in fast_devices() {
        assert_eq!(assert_all_feeds_match(&device, &events, &packets(&events, 6), 3), 3);
    }
}

#[test]
fn the_banks_may_change_their_type_within_a_packet() {
    let retina = |number| {
        run_3(
            toy_with(
                number,
                Settings { pile_up: 1.0, velo_format: VeloFormat::RetinaClusters, ..Settings::velo_only() },
            )
            .banks,
        )
    };
    let events = [run_3(toy(1, 1.0)), retina(2), retina(3), run_3(toy(4, 1.0))];
    for device in fast_devices() {
        assert_eq!(assert_all_feeds_match(&device, &events, &packets(&events, 4), 4), 4);
    }
}

/// A packet whose fragments are padded to `2^bits` bytes, and start at such a multiple from their MFP's start.
fn packet_by_hand(events: &[Banks], bits: u8) -> Vec<u8> {
    let pad = |bytes: &mut Vec<u8>, to: usize| bytes.resize(bytes.len().next_multiple_of(to), 0);
    let sources = events[0].len();
    let mut packet = [0xCEFA, sources as u16, 0, 0].map(u16::to_le_bytes).concat();
    packet.extend(events[0].iter().flat_map(|bank| bank.source_id.to_le_bytes()));
    pad(&mut packet, 4);
    let table = packet.len();
    packet.resize(table + 4 * sources, 0);
    for (source, first) in events[0].iter().enumerate() {
        let mut mfp = [0x40CE, events.len() as u16, 0, 0, 1, 0, 0, 0, first.source_id].map(u16::to_le_bytes).concat();
        mfp.extend([bits, first.version]);
        mfp.extend(events.iter().map(|event| event[source].kind.0));
        pad(&mut mfp, 4);
        mfp.extend(events.iter().flat_map(|event| (event[source].payload.len() as u16).to_le_bytes()));
        pad(&mut mfp, 4.max(1 << bits));
        for event in events {
            mfp.extend(&event[source].payload);
            pad(&mut mfp, 1 << bits);
        }
        let (size, place) = (mfp.len() as u32, packet.len() as u32 / 4);
        mfp[4..8].copy_from_slice(&size.to_le_bytes());
        packet[table + 4 * source..][..4].copy_from_slice(&place.to_le_bytes());
        packet.extend(mfp);
        pad(&mut packet, 4);
    }
    let words = packet.len() as u32 / 4;
    packet[4..8].copy_from_slice(&words.to_le_bytes());
    packet
}

#[test]
fn fragments_may_have_any_alignment() {
    let mut events = events(3);
    // It moves the next event's fragment off the words, unless there is padding.
    (events[0][9].kind, events[0][9].payload) = (BankType(93), vec![1]);
    for device in fast_devices() {
        for (bits, whole) in [(0, 0), (1, 0), (2, 3), (5, 3)] {
            assert_eq!(assert_all_feeds_match(&device, &events, &packet_by_hand(&events, bits), 8), whole, "{bits}");
        }
    }
}

#[test]
fn a_damaged_packet_costs_that_packet_alone() {
    let events = events(6);
    let [first, second, third] = [0, 2, 4].map(|at| packets(&events[at..at + 2], 2));
    let with = |at: usize, byte: u8| [&second[..at], &[byte], &second[at + 1..]].concat();
    let last_mfp = second.windows(2).rposition(|pair| pair == [0xCE, 0x40]).unwrap();
    let to_the_end = [&second[..4], &(((second.len() + third.len()) / 4) as u32).to_le_bytes(), &second[8..]].concat();
    // A size that takes in the next packet, the magic number, a wild size, an MFP's magic number, and the end.
    for damaged in [to_the_end, with(0, 0), with(7, 0x30), with(last_mfp, 0), second[..second.len() - 400].to_vec()] {
        let run = try_run(&cpu(), &[&first[..], &damaged, &third].concat(), &config(&LINES), |_| ()).unwrap();
        assert_eq!(run.written_numbers(), [1, 2, 5, 6]);
        let [Notice::Skipped(message)] = &run.notices[..] else { panic!("{:?}", run.notices) };
        assert!(message.contains(&format!("in.mdf: MEP at byte {}", first.len())), "{message}");
    }
}

/// The packet's table and ODIN's MFP up to the end of its first fragment's run number, and the head of a VELO MFP.
#[test]
fn flipped_bit_in_odin_or_the_framing_costs_at_most_its_packet_and_is_located() {
    let few_sources = |number| run_3(toy(number, 0.0))[..4].to_vec();
    let [first, second, third] = [1, 3, 5].map(|number| packets(&[few_sources(number), few_sources(number + 1)], 2));
    let [odin_at, velo_at] = [16, 20].map(|at| 4 * usize::from(second[at]));
    for (at, bit) in (0..odin_at + 32).chain(velo_at..velo_at + 28).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
        let mut file = [&first[..], &second, &third].concat();
        file[first.len() + at] ^= 1 << bit;
        let feed = [Feed::Parts, Feed::Whole][bit % 2];
        let run = try_run(&Device::cpu(2), &file, &config(&LINES), |job| job.feed = feed);
        let run = run.unwrap_or_else(|error| panic!("byte {at}, bit {bit}: {error}"));
        let sound: Vec<u64> = run.dumped().iter().filter(|it| it.marked.is_none()).map(|it| it.event).collect();
        assert!(sound.starts_with(&[1, 2]) && sound.ends_with(&[5, 6]), "byte {at}, bit {bit}: {sound:?}");
        let place = format!("MEP at byte {}", first.len());
        let is_located = |notice: &Notice| ["in.mdf: ", &place].iter().all(|part| notice.to_string().contains(part));
        assert!(sound.len() == 6 || run.notices.iter().any(is_located), "byte {at}, bit {bit}: {:?}", run.notices);
        // Beyond an MFP's header lie the types, sizes and fragments of single events.
        let is_own =
            [odin_at + 20, odin_at + 21, velo_at + 20].contains(&at) || (28..32).contains(&at.wrapping_sub(odin_at));
        assert!(!is_own || sound.len() >= 5, "byte {at}, bit {bit}: {sound:?}");
    }
}

#[test]
fn a_whole_packet_cannot_have_the_allen_layout() {
    let refused =
        try_run(&cpu(), &[], &config(&LINES), |job| (job.feed, job.layout) = (Feed::Whole, Some(Layout::Allen)));
    assert!(refused.is_err_and(|error| error.to_string().contains("feed it in parts")));
}

#[test]
fn kept_event_with_a_fragment_too_large_for_mdf_costs_only_itself() {
    let mut events = events(3);
    events[1].last_mut().unwrap().payload.resize(65_530, 0);
    let (file, config) = (packets(&events, 3), config(&LINES));
    let found = try_run(&cpu(), &file, &config, |_| ()).unwrap();
    assert_eq!((found.summary.events, found.summary.written, found.summary.unwritten), (3, 2, 1));
    assert!(found.summary.skipped == 0 && found.summary.has_caveat());
    assert!(matches!(&found.notices[..], [Notice::Unwritten(why)] if why.contains("event 2") && why.contains("65530")));
    events.remove(1);
    assert!(found.output == run(&cpu(), &events, &LINES).output);
    assert!(try_run(&cpu(), &file, &config, |job| job.strict = true).is_err());
}

#[test]
fn whole_packet_has_its_index_among_the_timed_stages() {
    let file = packets(&events(6), 3);
    for device in fast_devices() {
        let adjust = |job: &mut Job| (job.feed, job.time_stages, job.threads) = (Feed::Whole, true, Some(2));
        let summary = try_run(&device, &file, &config(&LINES), adjust).unwrap().summary;
        assert_eq!(summary.fed_whole, 6);
        assert!(summary.stages.iter().map(|stage| stage.name).take(3).eq(["copy_in", "mep_index", "velo_decoding"]));
    }
}

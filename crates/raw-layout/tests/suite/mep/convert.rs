//! Conversion between the formats.

use std::sync::atomic::Ordering;

use hadrix_raw_layout::convert::{Converter, Error, Obstacle, Options, Summary, Target};
use hadrix_raw_layout::{BankType, OwnedBank, SourceRule, mdf, mep};

use super::*;
use crate::common::{self, UNCHECKED, ZLIB};

pub fn convert(file: &[u8], options: Options) -> Result<(Vec<u8>, Summary), Error> {
    let mut converter = Converter::new(Vec::new(), options);
    converter.add(file, |_| {})?;
    converter.finish()
}

fn to_mep() -> Options {
    Options::new(Target::Mep(mep::WriteOptions::default()))
}

fn to_mdf() -> Options {
    Options::new(Target::Mdf(UNCHECKED))
}

fn dropping(mut options: Options) -> Options {
    options.drop_banks = true;
    options
}

fn records(events: &[Event]) -> Vec<u8> {
    events.iter().flat_map(|event| common::record(event.iter().map(OwnedBank::as_bank), UNCHECKED)).collect()
}

/// The types and source IDs in a MEP of an event with ODIN and these.
fn renumbered(banks: &[(u8, u16)], options: Options) -> Result<Vec<(u8, u16)>, String> {
    let event = [odin(1)].into_iter().chain(banks.iter().map(|&(kind, id)| fragment(kind, id, &[]))).collect();
    let (file, _) = convert(&records(&[event]), options).map_err(|error| error.to_string())?;
    Ok(events_of(&file)[0][1..].iter().map(|bank| (bank.kind.0, bank.source_id)).collect())
}

#[test]
fn events_survive_both_directions_in_order_on_any_number_of_threads() {
    let with_bulk = |number| [event(number), vec![fragment(13, 0x6800, &[number as u8; 5000])]].concat();
    let events: Vec<Event> = (0..3000).map(with_bulk).collect();
    for threads in [1, 3] {
        let [mut to_mep, mut to_mdf] = [to_mep(), to_mdf()];
        (to_mep.threads, to_mdf.threads) = (threads, threads);
        let (packets, summary) = convert(&records(&events), to_mep.clone()).unwrap();
        assert!(packets == write(&events, 1000) && convert(&packets, to_mep).unwrap().0 == packets);
        assert_eq!((summary.events, summary.packets, summary.bytes), (3000, 3, packets.len() as u64));
        let back: Vec<_> = common::read(&convert(&packets, to_mdf).unwrap().0).into_iter().flatten().collect();
        assert!(back.iter().map(common::owned).eq(events.iter().cloned()));
        assert!(back.iter().all(|event| event.header().run == 7));
    }
}

#[test]
fn old_source_ids_go_to_their_detectors_systems_without_colliding() {
    let found = renumbered(&[(73, 5), (63, 5), (9, 1349), (66, 5), (64, 5), (21, 5), (22, 5), (13, 5)], to_mep());
    let expected =
        [(63, 0x1005), (73, 0x1805), (9, 0x2545), (66, 0x2805), (64, 0x3805), (21, 0x5805), (22, 0x6005), (13, 0x6805)];
    assert_eq!(found.unwrap(), expected);
}

#[test]
fn run_3_source_ids_stay_unless_both_velo_formats_share_them() {
    let banks = [(73, 0x1001), (63, 0x1802), (92, 0x1803), (51, 0x7801)];
    assert_eq!(renumbered(&banks, to_mep()).unwrap(), banks);
    let both = renumbered(&[(63, 0x1001), (63, 0x1802), (73, 0x1001), (73, 0x1802)], to_mep());
    assert_eq!(both.unwrap(), [(63, 0x1001), (63, 0x1002), (73, 0x1801), (73, 0x1802)]);
}

#[test]
fn source_rule_can_be_overridden() {
    let banks = [(63, 1), (64, 0x1008)];
    assert!(renumbered(&banks, to_mep()).unwrap_err().contains("FTCluster (an old source ID above 2047)"));
    let mut options = to_mep();
    options.source_rule = Some(SourceRule::BySource);
    assert_eq!(renumbered(&banks, options).unwrap(), [(63, 0x1001), (64, 0x1008)]);
}

#[test]
fn banks_that_a_mep_cannot_hold_are_refused_by_name_or_dropped_and_counted() {
    let misfits = [fragment(17, 0xF900, &[1; 12]), fragment(32, 3, &[1; 4]), fragment(63, 0x1001, &[1; 9])];
    let file = records(&[event(0), [&event(1)[..], &misfits].concat(), [&event(2)[..], &misfits[..1]].concat()]);
    let message = convert(&file, to_mep()).unwrap_err().to_string();
    let place = format!("record at byte {}: MEP cannot hold", records(&[event(0)]).len());
    assert!(
        [&place, "HltDecReports", "OTRaw", "VP (an earlier bank"].iter().all(|it| message.contains(it)),
        "{message}"
    );

    let (packets, summary) = convert(&file, dropping(to_mep())).unwrap();
    assert_eq!(events_of(&packets), [0, 1, 2].map(event));
    let expected =
        [(17, Obstacle::Report, 2, 24), (32, Obstacle::NoSystem, 1, 4), (63, Obstacle::RepeatedSource, 1, 9)];
    let expected = expected.map(|(kind, why, banks, bytes)| ((BankType(kind), why), (banks, bytes)));
    let dropped: Vec<_> = summary.dropped.iter().map(|(&key, it)| (key, (it.banks, it.bytes))).collect();
    assert_eq!(dropped, expected);
}

#[test]
fn fragment_too_long_for_a_bank_is_never_cut_short() {
    let file = |len: usize| write(&[vec![odin(1), fragment(63, 0x1001, &vec![1; len])]], 1);
    assert!(convert(&file(65_527), to_mdf()).is_ok());
    let message = convert(&file(65_528), to_mdf()).unwrap_err().to_string();
    assert!(message.starts_with("MEP at byte 0, event at index 0: MDF cannot hold banks of type VP"), "{message}");
    assert_eq!(convert(&file(65_528), dropping(to_mdf())).unwrap().1.dropped.len(), 1);
}

#[test]
fn time_alignment_group_stays_one_in_mdf_and_is_not_dissolved_quietly() {
    let (events, mut file) = ([4, 5, 6].map(event), Vec::new());
    let header = mdf::Header { trigger_mask: [1, 2, 3, 4], run: 5, orbit: 6, bunch: 7 };
    let crossings = [-2, 0, 1].into_iter().zip(events.iter().map(|event| event.iter().map(OwnedBank::as_bank)));
    mdf::encode_group(&mut file, &header, crossings, UNCHECKED).unwrap();
    let (compressed, summary) = convert(&file, Options::new(Target::Mdf(ZLIB))).unwrap();
    assert!(summary.events == 3 && convert(&compressed, to_mdf()).unwrap().0 == file);

    assert!(convert(&file, to_mep()).unwrap_err().to_string().contains("TAEHeader"));
    let (packets, summary) = convert(&file, dropping(to_mep())).unwrap();
    assert_eq!((events_of(&packets), summary.trigger_masks), (events.to_vec(), 3));
    let dropped = summary.dropped[&(BankType::TAE_HEADER, Obstacle::Grouping)];
    assert_eq!((dropped.banks, dropped.bytes), (1, 36));
}

#[test]
fn damage_and_events_without_odin_are_skipped_in_order_unless_strict() {
    let file = [records(&[event(0)]), vec![9; 70], records(&[event(1), event(2)[1..].to_vec(), event(3)])].concat();
    let (mut converter, mut messages) = (Converter::new(Vec::new(), to_mep()), Vec::new());
    converter.add(&file[..], |error| messages.push(error.to_string())).unwrap();
    converter.add(&Style::end_of_run()[..], |error| panic!("{error}")).unwrap();
    let (packets, summary) = converter.finish().unwrap();
    assert_eq!(events_of(&packets), [0, 1, 3].map(event));
    assert_eq!((summary.events, summary.skipped, summary.ends_of_run), (3, 2, 1));
    assert!(messages[0].contains("70 bytes skipped") && messages[1].contains("ODIN"), "{messages:?}");
    let mut strict = to_mep();
    strict.strict = true;
    assert_eq!(convert(&file, strict).unwrap_err().to_string(), messages[0]);
}

#[test]
fn stopping_keeps_the_first_events_and_counts_them() {
    let (events, options): (Vec<Event>, _) = ((0..30_000).map(event).collect(), to_mep());
    let stop = options.stop.clone();
    let file = [records(&events[..5]), vec![9; 70], records(&events[5..])].concat();
    let mut converter = Converter::new(Vec::new(), options);
    converter.add(&file[..], |_| stop.store(true, Ordering::Relaxed)).unwrap();
    let (packets, summary) = converter.finish().unwrap();
    assert!(summary.events < 30_000 && events_of(&packets) == events[..summary.events as usize]);
}

#[test]
fn full_output_is_an_error() {
    for options in [to_mdf(), to_mep()] {
        let mut room = [0; 100];
        let mut converter = Converter::new(&mut room[..], options);
        let result = converter.add(&records(&[event(0)])[..], |_| {}).and_then(|()| converter.finish());
        assert!(matches!(result, Err(Error::Write(_))));
    }
}

#[test]
fn flipped_bit_in_an_odin_bank_costs_at_most_its_event_in_any_conversion() {
    let events: Vec<Event> = (0..3).map(event).collect();
    let (as_mdf, as_mep) = (records(&events), write(&events, 3));
    let odin_at = |file: &[u8], number| {
        file.windows(40).position(|bytes| bytes == odin(number).payload).expect("the file holds this ODIN bank")
    };
    // MDF has the whole bank in one place. An MFP has three types and a byte of padding, then four sizes' room.
    let (in_mdf, in_mep, type_in_mep) = (odin_at(&as_mdf, 1), odin_at(&as_mep, 1), odin_at(&as_mep, 0) - 11);
    assert_eq!(as_mep[type_in_mep - 2..][..4], [7, 16, 16, 16]);
    let places = (in_mdf - 8..in_mdf + 40).map(|at| (&as_mdf, at));
    for (sound, at) in places.chain((in_mep..in_mep + 40).chain([type_in_mep]).map(|at| (&as_mep, at))) {
        for (bit, options) in (0..8).flat_map(|bit| [(bit, to_mdf()), (bit, to_mep())]) {
            let mut file = sound.clone();
            file[at] ^= 1 << bit;
            let (output, summary) = convert(&file, options).unwrap_or_else(|error| panic!("byte {at}: {error}"));
            let kept = events_of(&convert(&output, dropping(to_mep())).unwrap().0);
            assert_eq!([kept.first(), kept.last()], [events.first(), events.last()], "byte {at}, bit {bit}");
            assert_eq!(summary.events + summary.skipped, 3);
        }
    }
}

#[test]
fn fragment_of_a_type_that_the_readout_never_sends_costs_its_event() {
    // One bit turns VP into vertex reports, and Muon into DAQ.
    for (kind, name, options) in [(55, "HltVertexReports", to_mep()), (15, "DAQ", to_mdf())] {
        let mut events = [0, 1, 2].map(event);
        events[1][1].kind = BankType(kind);
        let (mut converter, mut messages) = (Converter::new(Vec::new(), options), Vec::new());
        converter.add(&write(&events, 3)[..], |error| messages.push(error.to_string())).unwrap();
        let cause = format!("the fragment of source 0x1001 has the type {name}, which the readout never sends");
        assert_eq!(messages, [format!("MEP at byte 0, event at index 1: {cause}")]);
        assert_eq!(events_of(&convert(&converter.finish().unwrap().0, to_mep()).unwrap().0), [0, 2].map(event));
    }
}

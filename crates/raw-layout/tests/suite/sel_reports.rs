//! SelReports.

use hadrix_raw_layout::reports::{Links, Object, ReportError, SelReports, Stage, class};
use hadrix_raw_layout::{Bank, OwnedBank};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::common::{bank, hex, mutate, mutations, seeded};

/// Line 3 selects track A, and line 5 a vertex of A and B.
const EXAMPLE: &str = "38 468D E 15 18 31 38 0 0 0
    40003 10002 272E0003 271A0005
    70005 30002 20002 30004 30004 30000 1
    30005 0 0
    190005 8040101 8  40400000 40A00000  3F800000 40000000 41F00000 3F000000
    41200000 3E800000 BE800000 3E000000 BE000000 39000000 3FC00000 41A80000
    41400000 3F000000 BF000000 3D800000 BD800000 B9800000 40000000 41980000
    50002 7 A1 A2 A3 B1 B2";

fn vertex(daughters: &[u32]) -> Object {
    let values = [1.0, 2.0, 30.0, 0.5][..].into();
    Object { class: class::VERTEX, values, extra: Vec::new(), links: Links::Objects(daughters.into()) }
}

fn example() -> SelReports {
    let a = Object::track([10.0, 0.25, -0.25, 0.125, -0.125, 1.0 / 8192.0, 1.5, 21.0], vec![0xA1, 0xA2, 0xA3]);
    let b = Object::track([12.0, 0.5, -0.5, 0.0625, -0.0625, -1.0 / 4096.0, 2.0, 19.0], vec![0xB1, 0xB2]);
    SelReports { objects: vec![Object::selection(3, [3]), Object::selection(5, [2]), vertex(&[3, 4]), a, b] }
}

/// One track, whose report has 27 words besides its hits.
fn one_track(hits: u32) -> SelReports {
    SelReports { objects: vec![Object::track([0.0; 8], (0..hits).collect())] }
}

fn decode(banks: &[OwnedBank]) -> Result<SelReports, ReportError> {
    SelReports::decode(banks.iter().map(OwnedBank::as_bank))
}

fn decode_bytes(version: u8, payload: &[u8]) -> Result<SelReports, ReportError> {
    SelReports::decode([Bank { version, ..bank(54, 0, payload) }])
}

#[test]
fn two_lines_a_vertex_and_two_tracks_have_the_known_words() {
    let [bank] = &example().encode().unwrap()[..] else { panic!("expected one bank") };
    assert_eq!((bank.version, bank.source_id, &bank.payload), (12, 0xF900, &hex(EXAMPLE)));
    assert_eq!(decode_bytes(12, &hex(EXAMPLE)), Ok(example()));
}

#[test]
fn selections_lead_to_their_hits() {
    let report = example();
    let selections = report.selections().unwrap();
    let found: Vec<_> = selections.iter().map(|s| (s.line, s.candidates, report.lhcb_ids(s.object).unwrap())).collect();
    assert_eq!(found, [(3, &[3][..], vec![0xA1, 0xA2, 0xA3]), (5, &[2], vec![0xA1, 0xA2, 0xA3, 0xB1, 0xB2])]);
}

#[test]
fn empty_reports_of_lhcb_and_of_allen_have_no_objects() {
    let lhcb = "10 1C445 B C D E 10 0 0 0 10000 10000 10000 10000 20000 0";
    let without_substr_and_stdinfo = "E CB B D E 0 0 0 0 0 10000 20000 0 0";
    assert_eq!(decode_bytes(2, &hex(lhcb)), Ok(SelReports::default()));
    assert_eq!(decode_bytes(12, &hex(without_substr_and_stdinfo)), Ok(SelReports::default()));
}

#[test]
fn version_0_drops_the_stray_first_hit_of_an_odd_number_of_sequences() {
    assert_eq!(decode_bytes(0, &one_track(3).encode().unwrap()[0].payload).unwrap().lhcb_ids(0), Ok(vec![1, 2]));
    assert_eq!(decode_bytes(0, &hex(EXAMPLE)), Ok(example()));
}

#[test]
fn report_is_split_only_when_one_bank_cannot_hold_it() {
    let shape = |hits| {
        let banks = one_track(hits).encode().unwrap();
        assert_eq!(decode(&banks), Ok(one_track(hits)));
        banks.iter().map(|bank| (bank.version, bank.source_id, bank.payload.len() / 4)).collect::<Vec<_>>()
    };
    assert_eq!(shape(16381 - 27), [(12, 0xF900, 16381)]);
    assert_eq!(shape(16382 - 27), [(11, 0x2000, 16300), (11, 0x2001, 82)]);
}

#[test]
fn pieces_may_come_in_any_order_but_not_with_a_gap_or_twice() {
    let [a, b, c] = <[OwnedBank; 3]>::try_from(one_track(40_000).encode().unwrap()).unwrap();
    let [a, b, c] = [a.as_bank(), b.as_bank(), c.as_bank()];
    assert_eq!(SelReports::decode([c, a, b]), Ok(one_track(40_000)));
    assert_eq!(SelReports::decode([a, c]), Err(ReportError::Piece { expected: 1, found: 2 }));
    assert_eq!(SelReports::decode([a, a, b, c]), Err(ReportError::Piece { expected: 1, found: 0 }));
    assert_eq!(SelReports::decode([a, Bank { version: 10, ..b }, c]), Err(ReportError::MixedVersions(11, 10)));
    assert!(matches!(SelReports::decode([a, b]), Err(ReportError::Corrupt { part: "header", .. })));
    assert_eq!(SelReports::decode([]), Err(ReportError::NoReport));
}

#[test]
fn each_stage_is_decoded_by_itself() {
    let (hlt1, payload) = (one_track(20_000).encode().unwrap(), hex(EXAMPLE));
    let hlt2 = Bank { version: 9, ..bank(54, 0x4000, &payload) };
    let banks = [hlt2, hlt1[1].as_bank(), bank(63, 0, &[]), hlt1[0].as_bank()];
    assert_eq!(SelReports::decode_all(banks), [(Stage::HLT1, Ok(one_track(20_000))), (Stage::HLT2, Ok(example()))]);
    assert_eq!(SelReports::decode(banks), Err(ReportError::SeveralStages(Stage::HLT1, Stage::HLT2)));
}

#[test]
fn unknown_forms_of_report_are_named() {
    let payload = hex(EXAMPLE);
    let run_3 = Bank { version: 12, ..bank(54, 0xF900, &payload) };
    assert_eq!(SelReports::decode([run_3, Bank { source_id: 0xF901, ..run_3 }]), Err(ReportError::SplitRun3(2)));
    assert_eq!(decode_bytes(99, &payload), Err(ReportError::StandIn));
    assert!(matches!(decode_bytes(13, &payload), Err(ReportError::Version { version: 13, .. })));
}

#[test]
fn each_limit_admits_its_largest_report_and_refuses_the_next() {
    type Build = fn(usize) -> Vec<Object>;
    fn bare() -> Object {
        Object { values: Default::default(), ..vertex(&[]) }
    }
    let limits: [(usize, Build); 10] = [
        (65534, |n| one_track(n as u32).objects),
        (65535, |n| vec![bare(); n]),
        (65534, |n| (0..n).map(|i| Object { class: i as u16 % 2, ..bare() }).collect()),
        (32767, |n| vec![vertex(&vec![0; n])]),
        (32767, |n| vec![Object { links: Links::Hits(vec![Vec::new(); n].into()), ..bare() }]),
        (32766, |n| vec![vertex(&vec![0; n]); 4]),
        (255, |n| vec![Object { values: vec![1.0; n].into(), ..bare() }]),
        (255, |n| vec![Object { extra: vec![(1, 1.0); n], ..bare() }]),
        (15419, |n| vec![vertex(&[]); n]),
        (20164, |n| vec![Object { extra: vec![(1, 1.0); 2], ..bare() }; n]),
    ];
    for (case, (limit, build)) in limits.into_iter().enumerate() {
        let largest = SelReports { objects: build(limit) };
        assert!(largest.encode().and_then(|banks| decode(&banks)) == Ok(largest), "case {case}");
        let error = SelReports { objects: build(limit + 1) }.encode().err();
        assert!(error.is_some_and(|error| error.is_too_large()), "case {case}");
    }
}

#[test]
fn values_that_outgrow_their_length_field_are_read_by_their_counts() {
    // 300 objects of 255 values: 76576 words of StdInfo, of which the field can say 65535.
    let mut report = hex("12BC3 88B C A3 12BC3 0 0 0 0 0  20001 272E012C  97012C");
    report.extend([vec![0; 600], hex("FFFF012C"), vec![255; 300], hex("3F800000").repeat(300 * 255)].concat());
    let pieces = report.chunks(4 * 16300).zip(0x2000..).map(|(piece, id)| Bank { version: 11, ..bank(54, id, piece) });
    let object = Object { values: vec![1.0; 255].into(), ..vertex(&[]) };
    assert!(SelReports::decode(pieces).unwrap().objects == vec![object; 300]);
}

#[test]
fn dangling_link_is_an_error_but_not_one_of_size() {
    let report = SelReports { objects: vec![vertex(&[65536])] };
    let error = ReportError::NoSuchObject { object: 65536, objects: 1 };
    assert!(!error.is_too_large());
    assert_eq!((report.encode().unwrap_err(), report.lhcb_ids(0).unwrap_err()), (error.clone(), error));
}

#[test]
fn selection_without_a_usable_line_id_is_an_error() {
    for values in [&[][..], &[f32::NAN], &[-1.0], &[65536.0]] {
        let report = SelReports { objects: vec![Object { values: values.into(), ..Object::selection(1, []) }] };
        assert_eq!(report.selections(), Err(ReportError::BadSelection { object: 0 }));
    }
}

#[test]
fn deep_shared_and_cyclic_links_give_each_hit_once() {
    let mut objects: Vec<_> = (0..50_000).map(|i| vertex(&[i + 1, i + 1, 0])).collect();
    objects.push(Object::track([0.0; 8], vec![7, 5, 7]));
    assert_eq!(SelReports { objects }.lhcb_ids(0), Ok(vec![5, 7]));
}

#[test]
fn sequence_shared_thousands_of_times_is_refused_before_it_fills_memory() {
    let mut sequences = vec![Vec::new(); 4000];
    sequences[0] = vec![0; 8000];
    let track = Object { links: Links::Hits(sequences.into()), ..vertex(&[]) };
    let mut payload = SelReports { objects: vec![track] }.encode().unwrap().remove(0).payload;
    // Point all of the object's links, which follow 13 words and their own count, at sequence 0.
    payload[4 * 13 + 2..][..2 * 4000].fill(0);
    assert!(matches!(decode_bytes(12, &payload), Err(ReportError::TooManyHits { .. })));
}

#[test]
fn inconsistent_counts_name_their_part() {
    let cases = [
        ("38 468D", "38 464D", "header"),
        ("272E0003", "272E0001", "ObjTyp"),
        ("70005 30002", "70005 50002", "Substr"),
        ("70005", "70004", "Substr"),
        ("30005 0", "30005 1", "ExtraInfo"),
        ("8040101", "7040101", "StdInfo"),
        ("50002 7", "50002 8", "Hits"),
        ("50002 7", "50002 4", "Hits"),
    ];
    for (from, to, expected) in cases {
        let result = decode_bytes(12, &hex(&EXAMPLE.replace(from, to)));
        assert!(matches!(result, Err(ReportError::Corrupt { part, .. }) if part == expected), "{to}: {result:?}");
    }
}

fn any_report() -> impl Strategy<Value = SelReports> {
    let object = |count: u32| {
        let links = prop_oneof![
            vec(0..count.max(1), 0..4).prop_map(|children| Links::Objects(children.into())),
            vec(vec(any::<u32>(), 0..5), 0..3).prop_map(|sequences| Links::Hits(sequences.into())),
        ];
        (0..3u16, vec(-1e6..1e6f32, 0..10), vec((any::<u16>(), -1e6..1e6f32), 0..2), links)
            .prop_map(|(class, values, extra, links)| Object { class, values: values.into(), extra, links })
    };
    (0..10u32).prop_flat_map(move |count| vec(object(count), count as usize)).prop_map(|objects| SelReports { objects })
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_graph_survives_encoding(report in any_report()) {
        prop_assert_eq!(decode(&report.encode().unwrap()), Ok(report));
    }

    #[test]
    fn changed_report_is_refused_or_can_be_walked(
        report in any_report(), mutations in mutations(), version in 0..=12u8,
    ) {
        let mut payload = report.encode().unwrap().remove(0).payload;
        mutate(&mut payload, &mutations);
        if let Ok(changed) = decode_bytes(version, &payload) {
            prop_assert!((0..changed.objects.len() as u32).all(|object| changed.lhcb_ids(object).is_ok()));
            prop_assert!(changed.encode().is_ok());
        }
    }

    #[test]
    fn cut_report_is_always_refused(report in any_report(), cut in any::<prop::sample::Index>()) {
        let payload = report.encode().unwrap().remove(0).payload;
        prop_assert!(decode_bytes(12, &payload[..cut.index(payload.len())]).is_err());
    }
}

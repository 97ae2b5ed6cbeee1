//! DecReports, routing bits and trigger stages.

use hadrix_raw_layout::Bank;
use hadrix_raw_layout::reports::{DecReports, LineReport, ReportError, RoutingBits, Stage, is_hlt1_report};
use proptest::prelude::*;

use crate::common::{bank, hex, seeded};

fn decode(version: u8, words: &str) -> Result<DecReports, ReportError> {
    DecReports::decode(Bank { version, ..bank(17, 0, &hex(words)) })
}

fn with_lines(lines: impl IntoIterator<Item = LineReport>) -> DecReports {
    DecReports { key: 7, tck: 8, task_id: 1, lines: lines.into_iter().collect() }
}

fn line(id: u16) -> LineReport {
    LineReport { id, stage: 1, ..LineReport::default() }
}

#[test]
fn fired_and_unfired_lines_have_allens_words() {
    let reports = with_lines([LineReport { decision: true, candidates: 1, ..line(18) }, line(19)]);
    let bank = reports.encode().unwrap();
    assert_eq!((bank.version, bank.source_id, bank.payload), (3, 0xF900, hex("7 8 1 120111 130100")));
    assert_eq!(decode(3, "7 8 1 120111 130100"), Ok(reports));
}

#[test]
fn older_dec_reports_have_fewer_leading_words() {
    for version in [1, 2] {
        assert_eq!(decode(version, "8 1 130100"), Ok(DecReports { key: 0, ..with_lines([line(19)]) }));
    }
    let lines = vec![LineReport { id: 5, decision: true, errors: 6, candidates: 257, stage: 3 }];
    assert_eq!(decode(0, "580E7"), Ok(DecReports { lines, ..DecReports::default() }));
}

#[test]
fn candidate_count_saturates_at_15() {
    let bank = with_lines([LineReport { candidates: 256, ..line(1) }]).encode().unwrap();
    assert_eq!(DecReports::decode(bank.as_bank()).unwrap().lines, [LineReport { candidates: 15, ..line(1) }]);
}

#[test]
fn lines_that_the_bank_cannot_hold_are_refused() {
    assert_eq!(with_lines([line(0)]).encode(), Err(ReportError::LineOrder { position: 0, id: 0 }));
    assert_eq!(with_lines([line(2), line(2)]).encode(), Err(ReportError::LineOrder { position: 1, id: 2 }));
    let too_wide = LineReport { errors: 8, ..line(1) };
    assert_eq!(with_lines([too_wide]).encode(), Err(ReportError::ErrorBits { id: 1, errors: 8 }));
    assert_eq!(with_lines((1..=16378).map(line)).encode().unwrap().payload.len(), 65524);
    assert!(with_lines((1..=16379).map(line)).encode().unwrap_err().is_too_large());
}

#[test]
fn malformed_banks_are_refused() {
    assert!(matches!(decode(3, "7 8"), Err(ReportError::Length { len: 8, .. })));
    assert!(matches!(decode(4, "7 8 1"), Err(ReportError::Version { version: 4, .. })));
    assert!(matches!(DecReports::decode(bank(17, 0, &[0; 5])), Err(ReportError::Length { len: 5, .. })));
    assert!(matches!(DecReports::decode(bank(53, 0, &[0; 12])), Err(ReportError::WrongType { .. })));
    assert!(matches!(RoutingBits::decode(bank(53, 0, &[0; 16])), Err(ReportError::Length { len: 16, .. })));
}

#[test]
fn routing_bits_count_from_the_first_words_lowest_bit() {
    let (mut bits, set) = (RoutingBits::default(), [RoutingBits::ERROR_BANKS, RoutingBits::LARGE_EVENT, 32, 95]);
    set.iter().for_each(|&bit| bits.set(bit).unwrap());
    assert_eq!(bits.set(96), Err(ReportError::NoSuchBit(96)));
    assert_eq!(bits.encode().payload, hex("6000000 1 80000000"));
    assert_eq!(RoutingBits::decode(bits.encode().as_bank()), Ok(bits));
    assert!((0..200).filter(|&bit| bits.get(bit)).eq(set));
}

#[test]
fn hlt1_reports_of_every_era_are_replaced_and_nothing_else() {
    let cases = [
        ((17, 3, 0xF900), Some(Stage::HLT1)),
        ((53, 0, 0xF900), Some(Stage::HLT1)),
        ((54, 12, 0xF900), Some(Stage::HLT1)),
        ((17, 3, 0x0100), Some(Stage::HLT1)),
        ((17, 2, 0x2000), Some(Stage::HLT1)),
        ((54, 11, 0x2203), Some(Stage::HLT1)),
        ((54, 99, 1), Some(Stage::HLT1)),
        ((17, 1, 0), Some(Stage::BOTH)),
        ((53, 0, 0), Some(Stage::BOTH)),
        ((54, 2, 0x0100), Some(Stage::BOTH)),
        ((17, 3, 0xFA00), Some(Stage::HLT2)),
        ((54, 9, 0x4001), Some(Stage::HLT2)),
        ((56, 2, 0xF900), None),
        ((63, 2, 0x2000), None),
    ];
    for ((kind, version, source_id), stage) in cases {
        let bank = Bank { version, ..bank(kind, source_id, &[]) };
        assert_eq!(Stage::of(&bank), stage, "{bank:?}");
        assert_eq!(is_hlt1_report(&bank), stage.is_some() && stage != Some(Stage::HLT2), "{bank:?}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_decisions_survive_encoding(
        lines in prop::collection::btree_map(1..=u16::MAX, (any::<bool>(), 0..8u8, 0..16u32, any::<u8>()), 0..20),
    ) {
        let reports = with_lines(lines.into_iter().map(|(id, (decision, errors, candidates, stage))| {
            LineReport { id, decision, errors, candidates, stage }
        }));
        prop_assert_eq!(DecReports::decode(reports.encode().unwrap().as_bank()), Ok(reports));
    }
}

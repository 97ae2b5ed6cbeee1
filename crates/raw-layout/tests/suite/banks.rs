//! Bank types, sub-detectors and ODIN.

use hadrix_raw_layout::{Bank, BankType, Odin, OdinError, SourceRule, SubDetector};
use proptest::prelude::*;

use crate::common::{UNCHECKED, bank, hex, read, record, seeded};

fn odin_bank(version: u8, payload: &[u8]) -> Bank<'_> {
    Bank { version, ..bank(16, 0, payload) }
}

#[test]
fn types_have_lhcbs_names() {
    assert_eq!(BankType::VP_RETINA_CLUSTER.name(), Some("VPRetinaCluster"));
    assert_eq!(BankType(101).name(), Some("DaqErrorFEfragSizeWrong"));
    assert_eq!(BankType::ABSENT.name(), None);
    assert_eq!(BankType(102).to_string(), "type 102");
}

#[test]
fn daq_errors_are_exactly_the_types_so_named() {
    for kind in (0..=255).map(BankType) {
        assert_eq!(kind.is_daq_error(), kind.name().is_some_and(|name| name.starts_with("DaqError")), "{kind}");
    }
}

#[test]
fn reports_do_not_sway_the_choice_of_rule() {
    let (odin, report) = (bank(16, 1, &[]), bank(17, 0, &[]));
    assert_eq!(SourceRule::detect([odin, report, bank(73, 0x1000, &[])]), SourceRule::BySource);
    assert_eq!(SourceRule::detect([odin, report, bank(63, 0, &[])]), SourceRule::ByType);
    assert_eq!(SourceRule::BySource.sub_detector(&report), None);
}

#[test]
fn a_misdetected_rule_loses_no_velo_bank() {
    for rule in [SourceRule::BySource, SourceRule::ByType] {
        for velo in [bank(63, 7, &[]), bank(73, 0x1807, &[]), bank(92, 0x1007, &[]), bank(29, 0x1007, &[])] {
            assert_eq!(rule.sub_detector(&velo), Some(SubDetector::Velo), "{rule:?} {velo:?}");
        }
    }
}

#[test]
fn only_the_source_rule_tells_the_rich_detectors_apart() {
    assert_eq!(SourceRule::BySource.sub_detector(&bank(9, 9 << 11, &[])), Some(SubDetector::Rich2));
    assert_eq!(SourceRule::ByType.sub_detector(&bank(9, 3, &[])), None);
}

#[test]
fn odin_7_gives_the_known_run_3_event() {
    let odin = Odin::decode(odin_bank(7, &hex("503A6 C 8A7724B4 63D6B 10001120 8000 1003541 6F2 3D0526 0"))).unwrap();
    assert_eq!((odin.run, odin.event, odin.orbit, odin.bunch), (328_614, 3_999_014, 1778, 1345));
    assert_eq!((odin.crossing_type, odin.trigger_type, odin.event_type), (3, 2, 0b1100));
    assert_eq!((odin.gps_time, odin.tck, odin.partition_id), (0x6_3D6B_8A77_24B4, 0x1000_1120, 0x8000));
}

#[test]
fn odin_6_gives_the_known_simulated_event() {
    let odin = Odin::decode(odin_bank(6, &hex("66858D 0 0 0 1771 0 0 0 88C20000 0"))).unwrap();
    let expected = Odin { run: 6_718_861, event: 6001, trigger_type: 2, crossing_type: 3, ..Odin::default() };
    assert_eq!(odin, Odin { bunch_current: 0x88, ..expected });
}

#[test]
fn odin_of_another_version_length_or_type_is_refused() {
    assert_eq!(Odin::decode(odin_bank(5, &[0; 40])), Err(OdinError::Version(5)));
    assert_eq!(Odin::decode(odin_bank(7, &[0; 36])), Err(OdinError::Length(36)));
    assert_eq!(Odin::decode(bank(92, 0, &[0; 40])), Err(OdinError::WrongType(BankType(92))));
    assert_eq!(Odin::default().encode(8), Err(OdinError::Version(8)));
}

#[test]
fn odin_field_never_spills_into_its_neighbour() {
    let odin = Odin { trigger_type: 8, ..Odin::default() };
    assert_eq!(odin.encode(6), Err(OdinError::FieldTooLarge { field: "trigger_type", value: 8, bits: 3 }));
    assert_eq!(Odin::decode(odin.encode(7).unwrap().as_bank()), Ok(odin));
}

#[test]
fn event_without_exactly_one_odin_has_no_identity() {
    for count in [0, 2] {
        let file = record(vec![odin_bank(7, &[0; 40]); count], UNCHECKED);
        let error = read(&file)[0].as_ref().unwrap().odin().unwrap_err();
        assert!(error.to_string().contains(&format!("{count} ODIN banks")), "{error}");
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn every_odin_bit_survives_decoding_and_encoding(version in 6..=7u8, mut payload in any::<[u8; 40]>()) {
        if version == 6 {
            // Bit 15 of word 8 is unused.
            payload[33] &= 0x7F;
        }
        let odin = Odin::decode(odin_bank(version, &payload)).unwrap();
        prop_assert_eq!(odin.encode(version).unwrap().payload, payload);
    }
}

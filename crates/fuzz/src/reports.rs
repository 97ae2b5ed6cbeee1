//! The decoders of trigger reports and of ODIN. An input is a list of banks.

use hadrix_raw_layout::reports::{DecReports, LineReport, Links, Object, RoutingBits, SelReports, class};
use hadrix_raw_layout::{BankType, Odin, OwnedBank};

use crate::{banks, worded};

pub fn run(input: &[u8]) -> bool {
    let banks = banks::parse(input);
    let mut accepted = true;
    for &bank in &banks {
        accepted &= match bank.kind {
            BankType::ODIN => worded(Odin::decode(bank)).map(|odin| check_odin(&odin, bank.version)).is_some(),
            BankType::HLT_DEC_REPORTS => worded(DecReports::decode(bank)).as_ref().map(check_decisions).is_some(),
            BankType::HLT_ROUTING_BITS => worded(RoutingBits::decode(bank)).is_some(),
            kind => kind == BankType::HLT_SEL_REPORTS,
        };
    }
    for (_, report) in SelReports::decode_all(banks) {
        accepted &= worded(report).as_ref().map(check_selections).is_some();
    }
    accepted
}

fn check_odin(odin: &Odin, version: u8) {
    if let Some(bank) = worded(odin.encode(version)) {
        assert_eq!(&Odin::decode(bank.as_bank()).unwrap(), odin);
    }
}

fn check_decisions(report: &DecReports) {
    if let Some(bank) = worded(report.encode()) {
        assert_eq!(DecReports::decode(bank.as_bank()).unwrap().encode().unwrap(), bank);
    }
}

/// Compares encodings, since values may be NaN.
fn check_selections(report: &SelReports) {
    for selection in worded(report.selections()).into_iter().flatten().take(8) {
        worded(report.lhcb_ids(selection.object));
    }
    if let Some(banks) = worded(report.encode()) {
        assert_eq!(SelReports::decode(banks.iter().map(OwnedBank::as_bank)).unwrap().encode().unwrap(), banks);
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let track = |first: u32| Object::track([1.5; 8], (first..first + 4).collect());
    let vertex =
        Object { class: class::VERTEX, extra: vec![(3, 0.5)], links: Links::Objects([3, 4][..].into()), ..track(0) };
    let objects = vec![Object::selection(1, [2]), Object::selection(2, [3, 4]), vertex, track(10), track(20)];
    let selections = SelReports { objects }.encode().unwrap().remove(0);
    let line = |id| LineReport { id, decision: id == 1, errors: 0, candidates: 2, stage: 1 };
    let decisions = DecReports { key: 1, tck: 2, task_id: 3, lines: vec![line(1), line(2)] }.encode().unwrap();
    let piece = |index: usize, payload: &[u8]| {
        // Version 11 has the stage in the top three bits.
        let source_id = 1 << 13 | index as u16;
        OwnedBank { version: 11, source_id, payload: payload.to_vec(), ..selections }
    };
    let pieces: Vec<_> = selections.payload.chunks(120).enumerate().map(|(index, bytes)| piece(index, bytes)).collect();
    let odins = [6, 7].map(|version| Odin::default().encode(version).unwrap());
    [&[selections][..], &pieces, &[decisions, RoutingBits([1, 2, 3]).encode()], &odins].map(banks::join).into()
}

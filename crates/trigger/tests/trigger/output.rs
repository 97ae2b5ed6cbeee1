//! The banks of a written event.

use hadrix_raw_layout::reports::{Object, SelReports};
use hadrix_raw_layout::{BankType, OwnedBank};
use hadrix_test_support::devices;
use hadrix_trigger::Notice;

use crate::common::*;

#[test]
fn input_banks_are_copied_unchanged_and_the_three_reports_follow() {
    let mut event = toy(1, 2.0);
    event.insert(3, OwnedBank { kind: BankType(200), version: 9, source_id: 0xBEEF, payload: vec![1, 2, 3, 4, 5] });
    // What the second level decided is not this trigger's to replace.
    event.push(OwnedBank { kind: BankType::HLT_DEC_REPORTS, version: 2, source_id: 2 << 13, payload: vec![0; 8] });
    for device in devices() {
        let written = run(&device, &[event.clone()], &[(TRACKS, "true")]).written().remove(0);
        let banks: Banks = written.0.banks().map(OwnedBank::from).collect();
        let (copied, added) = banks.split_at(event.len());
        assert!(copied == event);
        let added: Vec<_> = added.iter().map(|bank| (bank.kind.0, bank.version, bank.source_id)).collect();
        assert_eq!(added, [(17, 3, 0xF900), (53, 0, 0xF900), (54, 12, 0xF900)]);
        assert_eq!(written.routing(), [0; 3]);
    }
}

#[test]
fn triggering_again_replaces_the_reports_even_split_ones() {
    let (events, second) = ([toy(1, 3.0), toy(2, 45.0)], [("events", "false"), (TRACKS, "n_hits > 9")]);
    for device in fast_devices() {
        let first = run(&device, &events, &[(TRACKS, "true")]);
        assert!(first.written()[1].banks(BankType::HLT_SEL_REPORTS).len() > 1);
        let again = try_run(&device, &first.output, &config(&second), |_| ()).unwrap();
        assert_eq!(again.summary.written, 2);
        assert!(again.output == run(&device, &events, &second).output);
    }
}

#[test]
fn report_too_long_for_a_bank_is_split_and_loses_nothing() {
    for device in fast_devices() {
        let run = run(&device, &[toy(1, 45.0)], &[(TRACKS, "true")]);
        let written = run.written().remove(0);
        let pieces = written.banks(BankType::HLT_SEL_REPORTS);
        assert!(pieces.len() > 1 && pieces[0].payload.len() == 4 * 16_300);
        assert!(
            pieces.iter().zip(0x2000..).all(|(piece, source_id)| (piece.version, piece.source_id) == (11, source_id))
        );
        assert_eq!(written.selected(), [(1, ids_where(&run.dumped()[0].velo_tracks, |_| true))]);
        assert_eq!((run.summary.marked, written.routing()), (0, [0; 3]));
    }
}

#[test]
fn report_beyond_the_format_keeps_the_first_candidates_that_fit_and_marks_the_event() {
    let (events, lines) = ([toy(1, 45.0), toy(2, 2.0)], [(TRACKS, "true"); 120]);
    for device in fast_devices() {
        let run = run(&device, &events, &lines);
        let (dumped, written) = (run.dumped(), run.written());
        let (all, selected) = (ids_where(&dumped[0].velo_tracks, |_| true), written[0].selected());
        let kept = selected[0].1.len();
        assert!(kept < all.len() && selected.len() == 120);
        assert!(selected.iter().all(|(_, candidates)| candidates[..] == all[..kept]));

        let selections = (1..=120).map(|line| Object::selection(line, 120..=120 + kept as u32));
        let tracks = all[..=kept].iter().map(|ids| Object::track([0.0; 8], ids.clone()));
        let one_more = SelReports { objects: selections.chain(tracks).collect() };
        assert!(one_more.encode().unwrap_err().is_too_large());

        assert_eq!([written[0].routing(), written[1].routing()], [[1 << 26, 0, 0], [0; 3]]);
        assert!(dumped[0].marked.is_some() && matches!(&run.notices[..], [Notice::Marked(_)]));
        assert_eq!(run.summary.lines[0].candidates as usize, all.len() + dumped[1].velo_tracks.len());
    }
}

#[test]
fn corrupt_event_gets_bit_25_and_an_oversized_one_bit_26_and_both_are_kept() {
    let mut oversized = toy(3, 0.0);
    oversized[1..10].iter_mut().for_each(|bank| bank.payload = vec![0; 64_000]);
    let events = [toy(1, 2.0), corrupt(2), oversized, toy(4, 2.0)[1..].to_vec(), toy(5, 2.0)];
    for device in devices() {
        let run = run(&device, &events, &[("events", "event != 1"), (TRACKS, "event != 1")]);
        let found: Vec<_> = run.written().iter().map(|event| (event.routing()[0], event.fired())).collect();
        assert_eq!(found, [(1 << 25, vec![]), (1 << 26, vec![]), (1 << 25, vec![]), (0, vec![1, 2])]);
        assert_eq!((run.summary.selected, run.summary.marked, run.summary.written), (1, 3, 4));

        let offset = file_of(&events[..1]).len().to_string();
        let wanted = [&["in.mdf", "event 2", &offset, "source ID 4 ", "size"][..], &["event 3", "exceed"], &["ODIN"]];
        assert_eq!(run.notices.len(), wanted.len());
        for (notice, parts) in run.notices.iter().zip(wanted) {
            assert!(matches!(notice, Notice::Marked(text) if parts.iter().all(|part| text.contains(part))), "{notice}");
        }
    }
}

//! What the lines select, against the same conditions written in Rust.

use hadrix_raw_layout::reports::class;
use hadrix_raw_layout::{BankType, Odin};
use hadrix_test_support::devices;
use hadrix_trigger::Notice;

use crate::common::*;

#[test]
fn reports_and_counts_are_those_of_the_selected_tracks() {
    let lines = [
        (TRACKS, "n_hits >= 10 and event != 3"),
        ("events", "event == 2"),
        (TRACKS, "n_hits > 99"),
        (TRACKS, "backward and z > 0 and event != 3"),
    ];
    for device in devices() {
        let run = run(&device, &toys(4), &lines);
        let (mut written, mut totals) = (run.written().into_iter(), [(0, 0); 4]);
        for Dumped { event, velo_tracks: tracks, .. } in run.dumped().iter().filter(|dumped| dumped.event != 3) {
            let mut expected = vec![
                (1, ids_where(tracks, |t| t.ids.len() >= 10)),
                (4, ids_where(tracks, |t| t.backward && t.z > 0.0)),
            ];
            expected.retain(|(_, candidates)| !candidates.is_empty());
            expected.extend((*event == 2).then_some((2, Vec::new())));
            expected.sort();
            let found = written.next().unwrap();
            assert_eq!((found.number(), &found.selected()), (*event, &expected), "on {device:?}");

            let mut counts = [0; 4];
            for (id, candidates) in &expected {
                let line = usize::from(*id) - 1;
                counts[line] = candidates.len().max(1) as u64;
                totals[line] = (totals[line].0 + 1, totals[line].1 + counts[line]);
            }
            let decisions = found.decisions().lines.into_iter().map(|l| (l.id, l.decision, u64::from(l.candidates)));
            assert!(decisions.eq((1..).zip(counts).map(|(id, count)| (id, count != 0, count.min(15)))));
        }
        assert!(written.next().is_none() && totals[0].1 > 15 && totals[3].1 > 0);
        assert!(run.summary.lines.iter().map(|line| (line.events, line.candidates)).eq(totals));
        assert_eq!((run.summary.events, run.summary.selected, run.summary.written), (4, 3, 3));
    }
}

#[test]
fn reported_track_has_the_eight_values_in_lhcb_order() {
    for device in devices() {
        let run = run(&device, &toys(1), &[(TRACKS, "true"), (TRACKS, "n_hits > 4")]);
        let report = run.written()[0].report();
        let found = report.objects.iter().filter(|object| object.class == class::TRACK);
        let values = |t: &Track| {
            let ndof = (2 * t.ids.len() - 4) as f32;
            vec![t.z, t.x, t.y, t.tx, t.ty, 0.0, t.chi2 / ndof, ndof]
        };
        let expected: Vec<_> = run.dumped()[0].velo_tracks.iter().map(values).collect();
        assert_eq!(found.map(|track| track.values.to_vec()).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn line_on_events_is_reported_without_objects_or_hits() {
    for device in devices() {
        let run = run(&device, &toys(1), &[("events", "false"), ("events", "n_velo_tracks > 0")]);
        assert_eq!(run.written()[0].selected(), [(2, Vec::new())]);
        assert_eq!(run.written()[0].report().objects.len(), 1);
    }
}

#[test]
fn seventy_lines_of_alternating_kinds_each_keep_their_own_candidates() {
    let conditions: Vec<(&str, String)> = (1..=70)
        .map(|id| match id % 4 {
            0 => ("events", format!("event == {}", 1 + id / 4 % 2)),
            _ => (TRACKS, format!("n_hits == {}", 3 + id % 11)),
        })
        .collect();
    let lines: Vec<Line> = conditions.iter().map(|(on, select)| (*on, select.as_str())).collect();
    for device in devices() {
        let run = run(&device, &toys(2), &lines);
        assert_eq!(run.written_numbers(), [1, 2]);
        for (dumped, written) in run.dumped().iter().zip(run.written()) {
            let outcome = |id: u16| match id % 4 {
                0 => (dumped.event == u64::from(1 + id / 4 % 2)).then(Vec::new),
                _ => Some(ids_where(&dumped.velo_tracks, |track| track.ids.len() == usize::from(3 + id % 11)))
                    .filter(|candidates| !candidates.is_empty()),
            };
            let expected: Vec<_> = (1..=70).filter_map(|id| Some((id, outcome(id)?))).collect();
            assert_eq!(written.selected(), expected, "on {device:?}");
            assert!(written.fired().iter().eq(expected.iter().map(|(id, _)| id)));
        }
    }
}

#[test]
fn lines_on_odin_alone_need_no_geometry_and_decode_nothing() {
    let mut event = corrupt(1);
    event[0] = Odin { run: 7, event: 1, ..Odin::default() }.encode(7).unwrap();
    event.iter_mut().filter(|bank| bank.kind == BankType::VP).for_each(|bank| bank.version = 99);
    for device in devices() {
        let lines = config(&[("events", "run == 7")]);
        let run = try_run(&device, &file_of(&[event.clone()]), &lines, |job| job.dump = None).unwrap();
        assert_eq!((run.summary.selected, run.summary.marked, run.notices.len()), (1, 0, 0));
    }
}

#[test]
fn lines_that_count_hits_do_not_search_for_tracks() {
    // Clusters so close together that a search would mark the event.
    let words = [400].into_iter().chain((0..400).map(|i| (300 + i % 20) << 14 | (100 + i / 20) << 3));
    let payload: Vec<u8> = words.flat_map(u32::to_le_bytes).collect();
    let mut event = toy(1, 0.0);
    for bank in event.iter_mut().skip(1) {
        bank.kind = BankType::VP_RETINA_CLUSTER;
        if bank.source_id % 8 == 0 {
            bank.payload.clone_from(&payload);
        }
    }
    for device in fast_devices() {
        let outcome = |select| {
            let run =
                try_run(&device, &file_of(&[event.clone()]), &config(&[("events", select)]), |job| job.dump = None);
            run.map(|run| (run.summary.selected, run.summary.marked)).unwrap()
        };
        assert_eq!(outcome("n_velo_hits == 26 * 400"), (1, 0));
        assert_eq!(outcome("n_velo_tracks >= 0"), (0, 1));
    }
}

#[test]
fn event_without_velo_banks_has_no_tracks_and_draws_a_warning() {
    for device in devices() {
        let events = [toy(1, 0.0), only_odin(Odin { run: 7, event: 2, ..Odin::default() })];
        let run = run(&device, &events, &[(TRACKS, "true"), ("events", "n_velo_hits == 0 and n_velo_tracks == 0")]);
        assert_eq!(run.written().iter().map(Written::fired).collect::<Vec<_>>(), [[2], [2]]);
        assert!(
            matches!(&run.notices[..], [Notice::Warning(text)] if text.contains("event 2") && text.contains("no VELO"))
        );
    }
}

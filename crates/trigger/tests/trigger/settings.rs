//! Routing bits, definitions, the global event cut, and values that are not numbers.

use hadrix_raw_layout::{BankType, Odin, OwnedBank};
use hadrix_test_support::devices;

use crate::common::*;

#[test]
fn event_has_the_routing_bits_of_the_lines_that_fired() {
    let lines = "lines.A = { on = 'events', select = 'event <= 2', routing_bits = [0, 31] }\n\
                 lines.B = { on = 'events', select = 'event >= 2', routing_bits = [0, 4] }\n\
                 lines.C = { on = 'events', select = 'true', routing_bits = [9], postscale = 0 }";
    let input = file_of(&[1, 2, 3].map(|event| only_odin(Odin { event, ..Odin::default() })));
    for device in devices() {
        let run = try_run(&device, &input, lines, |job| job.dump = None).unwrap();
        let words: Vec<_> = run.written().iter().map(Written::routing).collect();
        assert_eq!(words, [[0x8000_0001, 0, 0], [0x8000_0011, 0, 0], [0x11, 0, 0]]);
    }
}

#[test]
fn definitions_serve_lines_on_any_container_in_any_order() {
    let lines = "[define]\ngood = 'wanted and n_hits >= least'\nleast = 9\nwanted = 'event == 2'\n\
                 [lines]\nA = { on = 'velo_tracks', select = 'good' }\nB = { on = 'events', select = 'not wanted' }";
    for device in devices() {
        let run = try_run(&device, &file_of(&toys(2)), lines, |_| ()).unwrap();
        let long = ids_where(&run.dumped()[1].velo_tracks, |track| track.ids.len() >= 9);
        let selected: Vec<_> = run.written().iter().map(Written::selected).collect();
        assert_eq!(selected, [[(2, Vec::new())], [(1, long)]]);
    }
}

#[test]
fn every_comparison_with_a_nan_is_false() {
    let mut conditions = ["<", "<=", ">", ">=", "==", "!="].map(|op| format!("sqrt(-n_hits) {op} 1")).to_vec();
    conditions.extend(["max(sqrt(-n_hits), 2) > 1", "sqrt(-n_hits) != sqrt(-n_hits)"].map(String::from));
    conditions.extend(["not sqrt(-n_hits) < 1", "isnan(sqrt(-n_hits))", "n_hits != 1"].map(String::from));
    let lines: Vec<Line> = conditions.iter().map(|select| (TRACKS, select.as_str())).collect();
    for device in devices() {
        assert_eq!(run(&device, &toys(1), &lines).written()[0].fired(), [9, 10, 11], "on {device:?}");
    }
}

#[test]
fn event_at_the_limit_of_the_global_event_cut_has_no_tracks() {
    // The count is half the SciFi's bytes, less 2, and the UT's clusters, of which there are none.
    let event = |number, bytes| {
        let mut banks = toy(number, 2.0);
        banks.retain(|bank| [BankType::ODIN, BankType::VP].contains(&bank.kind));
        banks.push(OwnedBank { kind: BankType::FT_CLUSTER, version: 6, source_id: 0, payload: vec![0; bytes] });
        banks
    };
    let input = file_of(&[event(1, 200), event(2, 204)]);
    let lines = config(&[(TRACKS, "true"), ("events", "passes_gec"), EVERY_EVENT]);
    for device in devices() {
        let fired = |text: &str| -> Vec<_> {
            try_run(&device, &input, text, |job| job.dump = None)
                .unwrap()
                .written()
                .iter()
                .map(Written::fired)
                .collect()
        };
        assert_eq!(fired(&lines), [[1, 2, 3], [1, 2, 3]]);
        assert_eq!(fired(&format!("{lines}[global_event_cut]\nlimit = 100")), [vec![1, 2, 3], vec![3]]);
    }
}

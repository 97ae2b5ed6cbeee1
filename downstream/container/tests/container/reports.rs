//! What selected pairs become in the reports.

use std::collections::BTreeSet;
use std::sync::Arc;

use hadrix::raw_layout::reports::{SelReports, class};
use hadrix::trigger::Extension;
use hadrix_example_container::{Reported, TrackPairs};
use hadrix_test_support::devices;

use crate::common::{Track, candidates, pairs, run, sequences};

fn reported(report: &SelReports, line: u16) -> Vec<Vec<Vec<u32>>> {
    candidates(report, line).into_iter().map(|object| sequences(report, object)).collect()
}

fn ids_of(pairs: &[[&Track; 2]]) -> Vec<Vec<Vec<u32>>> {
    pairs.iter().map(|[a, b]| vec![a.ids.clone(), b.ids.clone()]).collect()
}

#[test]
fn reports_hold_exactly_the_pairs_that_the_host_finds() {
    for device in devices() {
        let line = "lines.Close = { on = 'pairs', select = 'opening < 15 mrad and delta_z < 2 cm' }";
        let run = run(&device, line, &[Arc::new(TrackPairs::new("pairs", 0.03))], 8).unwrap();
        let mut total = 0;
        for (tracks, report) in run.events() {
            let mut expected = pairs(tracks, 0.015);
            expected.retain(|[a, b]| (a.state.z - b.state.z).abs() < 20.0);
            assert_eq!(reported(&report, 1), ids_of(&expected), "on {device:?}");
            assert!(candidates(&report, 1).iter().all(|&pair| report.objects[pair as usize].class == class::VERTEX));
            total += expected.len() as u64;
        }
        assert!(total > 10);
        assert_eq!(run.summary.lines[0].candidates, total);
    }
}

#[test]
fn track_of_several_pairs_and_of_a_track_line_is_stored_once() {
    for device in devices() {
        let lines = "lines.Pair = { on = 'pairs', select = 'true' }\n\
                     lines.Long = { on = 'velo_tracks', select = 'n_hits >= 8' }";
        let run = run(&device, lines, &[Arc::new(TrackPairs::new("pairs", 0.02))], 8).unwrap();
        let (mut in_several_pairs, mut in_both_lines) = (0, 0);
        for (tracks, report) in run.events() {
            let pairs = pairs(tracks, 0.02);
            let paired: BTreeSet<_> = pairs.iter().flatten().map(|track| track.ids.clone()).collect();
            let long: BTreeSet<_> = tracks.iter().map(|track| track.ids.clone()).filter(|ids| ids.len() >= 8).collect();
            let stored = (0..).zip(&report.objects).filter(|(_, object)| object.class == class::TRACK);
            let mut stored: Vec<_> = stored.flat_map(|(number, _)| sequences(&report, number)).collect();
            stored.sort();
            assert!(stored.iter().eq(paired.union(&long)), "on {device:?}");
            in_several_pairs += 2 * pairs.len() - paired.len();
            in_both_lines += paired.intersection(&long).count();
        }
        assert!(in_several_pairs > 0 && in_both_lines > 0);
    }
}

#[test]
fn instances_under_different_names_serve_their_own_lines() {
    let instances = [("narrow", 0.008), ("unused", 1.0), ("wide", 0.02)];
    let instances = instances.map(|(name, opening)| Arc::new(TrackPairs::new(name, opening)) as Arc<dyn Extension>);
    for device in devices() {
        let lines = "lines.Wide = { on = 'wide', select = 'true' }\nlines.Narrow = { on = 'narrow', select = 'true' }";
        let run = run(&device, lines, &instances, 8).unwrap();
        for (tracks, report) in run.events() {
            assert_eq!(reported(&report, 1), ids_of(&pairs(tracks, 0.02)), "on {device:?}");
            assert_eq!(reported(&report, 2), ids_of(&pairs(tracks, 0.008)), "on {device:?}");
        }
        assert!(run.summary.lines[0].candidates > run.summary.lines[1].candidates);
        assert!(run.summary.lines[1].candidates > 0);
    }
}

#[test]
fn object_without_parts_is_reported_with_its_own_chain_of_ids() {
    for device in devices() {
        let merged = TrackPairs { reported: Reported::Merged, ..TrackPairs::new("pairs", 0.01) };
        let run = run(&device, "lines.Merged = { on = 'pairs', select = 'true' }", &[Arc::new(merged)], 8).unwrap();
        for (tracks, report) in run.events() {
            let pairs = pairs(tracks, 0.01);
            let chains: Vec<_> = ids_of(&pairs).iter().map(|both| vec![both.concat()]).collect();
            assert_eq!(reported(&report, 1), chains, "on {device:?}");
            assert_eq!(report.objects.iter().filter(|object| object.class != class::SELECTION).count(), pairs.len());
        }
        assert!(run.summary.lines[0].candidates > 0);
    }
}

#[test]
fn pairs_get_rows_in_the_table_of_candidates_and_their_kernel_a_stage() {
    for device in devices() {
        let line = "lines.Pair = { on = 'pairs', select = 'true' }";
        let run = run(&device, line, &[Arc::new(TrackPairs::new("pairs", 0.02))], 8).unwrap();
        assert!(run.candidates.lines().next().unwrap().ends_with(",opening,delta_z"));
        let rows = run.candidates.lines().filter(|row| row.contains("\"Pair\",\"pairs\""));
        let found: Vec<f32> = rows.map(|row| row.rsplit(',').next().unwrap().parse().unwrap()).collect();
        let all = run.tracks.iter().flat_map(|tracks| pairs(tracks, 0.02));
        assert_eq!(found, all.map(|[a, b]| (a.state.z - b.state.z).abs()).collect::<Vec<_>>(), "on {device:?}");
        let stages: Vec<&str> = run.summary.stages.iter().map(|stage| stage.name).collect();
        assert!(
            found.len() > 10 && stages.ends_with(&["example_find_pairs", "lines", "views", "gathering", "copy_out"]),
            "{stages:?}"
        );
    }
}

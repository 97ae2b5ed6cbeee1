//! The `[containers.NAME]` tables.

use hadrix_selections::Config;
use hadrix_trigger::catalog;
use serde_json::Value;

use crate::common::*;
use crate::signals::*;

const STIFF: &str = "kind = 'long_tracks'\nmin_pt = '1 GeV'\n";
const NEUTRAL: &str = "kind = 'vertices'\nmin_ip_chi2 = 0\nopposite_charges = true\n";

/// The IDs of each candidate of each line, event by event. A vertex has those of its tracks.
fn reported(run: &Run, line: u16) -> Vec<Vec<Vec<u32>>> {
    let of_event = |written: &Written| {
        let report = written.report();
        let selections = report.selections().unwrap();
        let candidates = selections.iter().find(|it| it.line == line).map_or(&[][..], |it| it.candidates);
        candidates.iter().map(|&object| ids_below(&report, object)).collect()
    };
    run.written().iter().map(of_event).collect()
}

#[test]
fn two_containers_of_one_kind_serve_their_lines_as_each_would_alone() {
    let lines = |tracks, vertices| config(&[(tracks, "true"), (vertices, "true"), EVERY_EVENT]);
    let usual = lines("long_tracks", "vertices");
    let changed = format!("[containers.long_tracks]\n{STIFF}[containers.vertices]\n{NEUTRAL}{usual}");
    let together = format!(
        "[containers.neutral]\n{NEUTRAL}tracks = 'stiff'\n[containers.stiff]\n{STIFF}{usual}{}",
        lines("stiff", "neutral").replace("lines.L", "lines.M")
    );
    for device in fast_devices() {
        let [usual, changed, together] =
            [&usual, &changed, &together].map(|it| tabled(&device, &SIGNALS[..8], it, |_| ()));
        for line in [1, 2] {
            assert!(reported(&together.run, line) == reported(&usual.run, line));
            assert!(reported(&together.run, line + 3) == reported(&changed.run, line));
            assert!(reported(&usual.run, line) != reported(&changed.run, line));
        }
        let dumped = |event: &Value| items(&event["containers"]["stiff"]).iter().map(ids_of).collect::<Vec<_>>();
        assert!(together.dump.iter().map(dumped).eq(reported(&together.run, 4)));

        // The limit acts on the search's estimate, which the fit then changes a little.
        assert!(together.of_line("M1").all(|row| row.number("pt") > 900.0 && row.text("container") == "stiff"));
        assert!(together.of_line("L1").any(|row| row.number("pt") < 500.0));
        assert!(together.of_line("M2").all(|row| row.number("charge") == 0.0 && row.number("pt_2") > 900.0));
        assert!(together.of_line("M2").any(|row| row.number("ip_chi2_1") < 4.0 && row.number("is_muon_1") == 0.0));
        assert!(together.of_line("L2").any(|row| row.number("charge") != 0.0));
    }
}

#[test]
fn vertices_of_velo_ut_tracks_have_only_the_hits_and_variables_of_those() {
    let container = "[containers.early]\nkind = 'vertices'\ntracks = 'velo_ut_tracks'\n";
    for device in fast_devices() {
        let lines = format!("{container}{}", config(&[("early", "true"), EVERY_EVENT]));
        let table = tabled(&device, &SIGNALS[..6], &lines, |_| ());
        assert!(table.rows[0].0.contains_key("ut_hits_1") && !table.rows[0].0.contains_key("is_muon_1"));
        for (event, reported) in table.dump.iter().zip(reported(&table.run, 1)) {
            let track = |index| ids_of(&event["velo_ut_tracks"][real(index) as usize]);
            let vertices = items(&event["containers"]["early"]).iter();
            assert!(vertices.map(|it| items(&it["tracks"]).iter().flat_map(track).collect::<Vec<_>>()).eq(reported));
        }
        assert!(table.of_line("L1").count() > 3);
    }
}

#[test]
fn fault_in_a_container_is_named_at_its_line() {
    let faults = [
        ("a", "min_pt = 300", 1, "has no `kind`"),
        ("a", "kind = 'long_track'", 2, "did you mean `long_tracks`?"),
        ("a", "kind = 'velo_tracks'", 2, "no kind of container called `velo_tracks`"),
        ("events", "kind = 'vertices'", 1, "stands for whole events"),
        ("velo_tracks", "kind = 'long_tracks'", 2, "cannot hold long_tracks"),
        ("vertices", "kind = 'long_tracks'", 2, "cannot hold long_tracks"),
        ("a", "kind = 'long_tracks'\nminpt = 300", 3, "did you mean `min_pt`?"),
        ("a", "kind = 'long_tracks'\nmin_p = 2", 3, "from 1500 up"),
        ("a", "kind = 'long_tracks'\nmin_p = 1e300", 3, "finite"),
        ("a", "kind = 'long_tracks'\nmin_pt = '3 mm'", 3, "mm"),
        ("a", "kind = 'long_tracks'\nuse_ut = 'no'", 3, "true or false"),
        ("a", "kind = 'velo_ut_tracks'\nuse_ut = false", 3, "`use_ut`"),
        ("a", "kind = 'vertices'\nmin_ip_chi2 = -1", 3, "from 0 up"),
        ("a", "kind = 'vertices'\ntracks = 'velo_tracks'", 3, "velo_ut_tracks, long_tracks"),
        ("a", "kind = 'vertices'\ntracks = 'a'", 3, "no container of tracks"),
        ("a", "kind = 'vertices'\ntracks = 'vertices'", 3, "no container of tracks"),
    ];
    for (name, keys, line, words) in faults {
        let text = format!("[containers.{name}]\n{keys}\n{}", config(&[EVERY_EVENT]));
        let error =
            Config::parse(&text, "lines.toml").and_then(|config| catalog(&config, &[])).unwrap_err().to_string();
        assert!(error.contains(&format!("lines.toml:{line}:")) && error.contains(words), "{error}");
    }
}

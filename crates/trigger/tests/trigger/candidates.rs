//! The table of candidates, against the dump.

use std::fs;

use hadrix_raw_layout::Odin;
use hadrix_test_support::{cpu, devices};
use hadrix_trigger::{DEFAULT_CONFIG, Job, Trigger};
use serde_json::Value;

use crate::common::*;
use crate::signals::*;

#[test]
fn table_has_a_row_for_each_candidate_of_each_line_and_flags_the_first() {
    let lines = [
        ("long_tracks", "charge > 0"),
        ("events", "event == 2"),
        ("vertices", "chi2 < 25"),
        ("long_tracks", "tx > 0"),
        (TRACKS, "n_hits >= 15"),
    ];
    let dropped = "[lines.Dropped]\non = 'long_tracks'\nselect = 'true'\nprescale = 0\n";
    type Cut = (&'static str, fn(&Value) -> bool);
    let cuts: [(&str, &[Cut]); 4] = [
        ("long_tracks", &[("L1", |it| real(&it["qop"]) > 0.0), ("L4", |it| real(&it["tx"]) > 0.0)]),
        ("events", &[("L2", |it| it["event"] == 2)]),
        ("vertices", &[("L3", |it| real(&it["chi2"]) < 25.0)]),
        (TRACKS, &[("L5", |it| items(&it["ids"]).len() >= 15)]),
    ];
    for device in devices() {
        let table = tabled(&device, &SIGNALS[..4], &format!("{dropped}{}", config(&lines)), |job| job.batch = Some(3));
        let mut rows = table.rows.iter();
        for (event, (container, cuts)) in table.dump.iter().flat_map(|event| cuts.map(|cuts| (event, cuts))) {
            let objects = event.get(container).map_or(std::slice::from_ref(event), items);
            for (index, object) in objects.iter().enumerate() {
                for (earlier, (line, cut)) in cuts.iter().filter(|(_, cut)| cut(object)).enumerate() {
                    let row = rows.next().unwrap();
                    assert_eq!([row.text("line"), row.text("container")], [*line, container], "on {device:?}");
                    assert_eq!(["run", "event"].map(|it| row.number(it)), ["run", "event"].map(|it| real(&event[it])));
                    let count = objects.iter().filter(|object| cut(object)).count();
                    let found = ["candidate", "first_line", "n_candidates"].map(|name| row.index(name));
                    assert_eq!(found, [index, usize::from(earlier == 0), count]);
                    assert_eq!(row.index("n_primary_vertices"), items(&event["primary_vertices"]).len());
                    assert_eq!(row.index("n_scifi_hits") as f64, real(&event["scifi_hits"]["count"]));
                    for name in ["z", "tx", "chi2", "ip_chi2"] {
                        assert_eq!(row.text(name).parse().ok().filter(|it: &f64| !it.is_nan()), object[name].as_f64());
                    }
                    assert_eq!(row.text("m_kpi").is_empty(), container != "vertices");
                }
            }
        }
        assert!(rows.next().is_none() && table.rows.iter().any(|row| row.index("first_line") == 0));
        assert_eq!(table.run.summary.candidate_rows, table.rows.len() as u64);
        for line in &table.run.summary.lines {
            assert_eq!(table.of_line(&line.name).count() as u64, line.candidates);
            assert_eq!(line.candidates == 0, line.name == "Dropped");
        }
    }
}

#[test]
fn table_does_not_depend_on_batches_threads_repetitions_or_other_outputs() {
    for device in fast_devices() {
        let csv = |adjust: fn(&mut Job)| tabled(&device, &SIGNALS[..12], DEFAULT_CONFIG, adjust).csv;
        let plain = csv(|job| job.dump = None);
        assert!(plain.lines().count() > 5);
        assert!(csv(|job| (job.batch, job.threads) = (Some(1), Some(3))) == plain);
        assert!(csv(|job| (job.batch, job.repeat, job.time_stages) = (Some(100), Some(2), true)) == plain);
    }
}

#[test]
fn lines_beyond_the_first_word_of_decisions_have_their_own_rows() {
    let selects: Vec<String> = (1..=70).map(|id| format!("n_hits == {}", 3 + id % 11)).collect();
    let mut lines: Vec<Line> = selects.iter().map(|select| (TRACKS, select.as_str())).collect();
    lines[..3].fill(("events", "false"));
    for device in fast_devices() {
        let table = tabled(&device, &toys(1), &config(&lines), |_| ());
        let tracks = table.run.dumped().remove(0).velo_tracks;
        for id in 4..=70 {
            let expected = (0..tracks.len()).filter(|&index| tracks[index].ids.len() == 3 + id % 11);
            assert!(table.of_line(&format!("L{id}")).map(|row| row.index("candidate")).eq(expected), "line {id}");
        }
    }
}

#[test]
fn marked_event_has_no_rows_and_leaves_those_of_others_alone() {
    for device in fast_devices() {
        let lines = config(&[(TRACKS, "n_hits > 9"), EVERY_EVENT]);
        let csv = |events: &[Banks]| tabled(&device, events, &lines, |_| ()).csv;
        assert!(csv(&[toy(1, 2.0), corrupt(2), toy(3, 2.0)]) == csv(&[toy(1, 2.0), toy(3, 2.0)]));
    }
}

#[test]
fn row_of_a_line_on_odin_has_every_digit_and_the_name_as_text() {
    let odin = Odin { run: 7, event: u64::MAX, orbit: 5, bunch: 6, crossing_type: 3, ..Odin::default() };
    for device in fast_devices() {
        let lines = "lines.'=A\"1' = { on = 'events', select = 'run == 7' }";
        let csv = |odin| tabled(&device, &[only_odin(odin)], lines, |job| job.dump = None).csv;
        let header = "run,event,line,container,candidate,first_line,n_candidates,\
                      orbit,bunch,event_type,trigger_type,crossing_type\n";
        assert_eq!(csv(odin), format!("{header}7,18446744073709551615,\"'=A\"\"1\",\"events\",0,1,1,5,6,0,0,3\n"));
        assert_eq!(csv(Odin::default()), header);
    }
}

#[test]
fn run_that_fails_keeps_the_old_table() {
    let folder = tempfile::tempdir().unwrap();
    let (mut input, path) = (file_of(&toys(3)), folder.path().join("old.csv"));
    input.truncate(input.len() - 9);
    fs::write(&path, "old").unwrap();
    let mut job = job_in(folder.path(), &input, &config(&[(TRACKS, "true")]));
    (job.candidates, job.strict, job.batch) = (Some(path.clone()), true, Some(1));
    assert!(Trigger::new(&cpu(), job).unwrap().run(&mut ()).is_err());
    assert_eq!((fs::read_to_string(path).unwrap(), fs::read_dir(&folder).unwrap().count()), ("old".to_owned(), 2));
}

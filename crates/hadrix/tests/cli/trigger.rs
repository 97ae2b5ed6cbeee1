//! `trigger` on good input.

use serde_json::json;

use crate::common::*;

#[test]
fn summary_dump_and_inspected_output_agree() {
    let folder = Folder::with_toys();
    for device in devices() {
        let arguments = "trigger toy.mdf --config lines.toml -o selected.mdf --dump dump.jsonl --truth truth";
        let printed = folder.run(&format!("{arguments} --device {device} --json"), 0);
        let (summary, long_tracks) = (printed.json(), assert_first_line_has_the_long_tracks(&folder));
        assert_eq!(printed.err, "", "progress is for terminals only");
        assert!(long_tracks > 0 && summary["events_per_second"].as_f64() > Some(0.0));
        assert_eq!(json!([summary["device"], summary["events"], summary["marked"]]), json!([device, 4, 0]));
        assert_eq!(summary["selected"], folder.json("inspect selected.mdf", 0)["events"]);
        assert_eq!(summary["lines"]["Long"]["candidates"], long_tracks);
        assert_eq!(["id", "events", "candidates"].map(|key| &summary["lines"]["Even"][key]), [2, 2, 2]);
        assert_eq!(summary["validation"]["velo_tracks"]["events"], 4);
    }
}

#[test]
fn dump_has_every_event_even_if_none_is_selected() {
    let folder = Folder::with_toys();
    folder.write("none.toml", "lines.None = { on = 'events', select = 'false' }");
    folder.run("trigger toy.mdf toy.mdf --config none.toml --dump dump.jsonl --device cpu", 0);
    let dump = folder.json_lines("dump.jsonl");
    assert!(dump.iter().map(|line| line["event"].as_u64().unwrap()).eq([1, 2, 3, 4, 1, 2, 3, 4]));
    assert!(dump.iter().all(|line| line["run"] == 2_000_000_001 && !items(&line["velo_tracks"]).is_empty()));
}

#[test]
fn options_of_arrangement_leave_the_output_unchanged_and_repeat_multiplies_the_counts() {
    let folder = Folder::with_toys();
    folder.run("trigger toy.mdf --config lines.toml -o plain.mdf --device cpu", 0);
    for device in devices() {
        let options = format!("--layout mep --batch 3 --threads 2 --repeat 5 --device {device}");
        let summary = folder.json(&format!("trigger toy.mdf --config lines.toml -o other.mdf {options}"), 0);
        assert_eq!(json!([summary["batch"], summary["threads"], summary["events"]]), json!([3, 2, 20]));
        assert_eq!(summary["lines"]["Even"]["events"], 10);
        assert!(folder.read("other.mdf") == folder.read("plain.mdf"));
    }
}

#[test]
fn auto_says_which_device_it_took() {
    let printed = Folder::with_toys().run("trigger toy.mdf --json", 0);
    let on_gpu = printed.json()["device"] == "cuda";
    assert!(on_gpu || !hadrix_test_support::gpu_required());
    assert_mentions(&printed.err, &[if on_gpu { "using the GPU" } else { "using the CPU, because" }]);
}

#[test]
fn truth_of_other_events_draws_a_warning_but_no_caveat() {
    let folder = Folder::with_toys();
    folder.run("simulate -o other.mdf --events 4 --seed 99", 0);
    let summary = folder.json("trigger other.mdf --truth truth --device cpu", 0);
    assert_mentions(summary["warnings"][0].as_str().unwrap(), &["hits that the data lack", "4 events"]);
}

#[test]
fn truth_that_was_overwritten_for_one_event_is_called_out() {
    let folder = Folder::with_toys();
    let command = "trigger toy.mdf --truth truth --device cpu";
    assert_eq!(folder.run(command, 0).err, "");
    folder.run("simulate -o other.mdf --events 1 --seed 9 --truth truth", 0);
    let printed = folder.run(command, 0);
    assert_mentions(&printed.err, &["1 event from run 2000000001, event 1 on"]);
    assert_mentions(&printed.out, &["NOT TO BE TRUSTED"]);
}

#[test]
fn missing_sensors_and_an_empty_file_among_others_draw_warnings() {
    use hadrix::raw_layout::mdf;

    let folder = Folder::with_toys();
    let event = mdf::Reader::new(&folder.read("toy.mdf")[..]).next().unwrap().unwrap().unpack().unwrap();
    let mut record = Vec::new();
    let banks = event.banks().filter(|bank| bank.source_id != 100);
    mdf::encode_record(&mut record, &event.header(), banks, mdf::WriteOptions::default()).unwrap();
    folder.write("gap.mdf", record);
    folder.write("nothing.mdf", "");
    let printed = folder.run("trigger toy.mdf gap.mdf nothing.mdf --device cpu", 0);
    assert_mentions(
        &printed.err,
        &["gap.mdf: run 2000000001, event 1 at byte 0: some VELO sensors", "nothing.mdf: the file is empty"],
    );
}

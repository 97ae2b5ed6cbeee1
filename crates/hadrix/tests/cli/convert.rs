//! `convert`.

use std::fs::File;
use std::path::Path;

use hadrix::trigger::LineNames;
use hadrix_test_support::data_dir;
use serde_json::{Value, json};

use crate::common::*;

fn names_in(folder: &Folder) -> Vec<String> {
    let entries = folder.path("").read_dir().unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

/// What the trigger finds in a file.
fn dump(folder: &Folder, file: &str, geometry: Option<&Path>) -> Vec<Value> {
    let mut command = folder.command(&format!("trigger {file} --config lines.toml --dump dump.jsonl --device cpu"));
    finish(command.args(geometry.into_iter().flat_map(|path| [Path::new("--geometry"), path])), 0);
    folder.json_lines("dump.jsonl")
}

#[test]
fn toys_keep_their_tracks_through_a_mep_and_back() {
    let folder = Folder::with_toys();
    let summary = folder.json("convert toy.mdf toy.mep --packing 3", 0);
    let expected = json!(["mep", 4, 2, folder.read("toy.mep").len()]);
    assert_eq!(json!([summary["format"], summary["events"], summary["packets"], summary["bytes"]]), expected);
    assert_mentions(&folder.run("convert toy.mep back.mdf", 0).out, &["4 events", "back.mdf"]);
    let expected = dump(&folder, "toy.mdf", None);
    for file in ["back.mdf", "toy.mep"] {
        assert_eq!(dump(&folder, file, None), expected, "{file}");
    }
}

#[test]
fn sample_converts_without_flags_and_keeps_its_tracks() {
    let Some(data) = data_dir() else { return };
    let folder = Folder::new();
    folder.write("lines.toml", LINES);
    folder.write("old.mdf", std::fs::read(data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")).unwrap());
    assert_mentions(&folder.run("convert old.mdf new.mep", 0).out, &["10 events", "Run 3 source IDs", "RICH 2"]);
    assert_eq!(folder.json("inspect new.mep", 0)["banks"], folder.json("inspect old.mdf", 0)["banks"]);
    folder.run("convert new.mep new.mdf", 0);
    let geometry = data.join("detector");
    let expected = dump(&folder, "old.mdf", Some(&geometry));
    for file in ["new.mdf", "new.mep"] {
        assert_eq!(dump(&folder, file, Some(&geometry)), expected, "{file}");
    }
}

#[test]
fn every_compression_gives_the_same_records_back() {
    let folder = Folder::with_toys();
    folder.run("convert toy.mdf plain.mdf --no-checksum", 0);
    assert_eq!(folder.read("plain.mdf")[12..16], [0; 4]);
    for (codec, tag) in [("zlib", b"ZL"), ("xz", b"XZ"), ("lz4", b"L4"), ("zstd", b"ZS")] {
        folder.run(&format!("convert plain.mdf small.mdf --compression {codec} --threads 2"), 0);
        assert_eq!(&folder.read("small.mdf")[48..50], tag);
        folder.run("convert small.mdf back.mdf --no-checksum", 0);
        assert!(folder.read("back.mdf") == folder.read("plain.mdf"), "{codec}");
    }
}

#[test]
fn highest_level_gives_a_smaller_file_of_the_same_records_and_states_level_9() {
    let folder = Folder::with_toys();
    for (codec, highest) in [("zlib", 9), ("xz", 9), ("zstd", 19)] {
        let [fast, small] = [1, highest].map(|level| {
            folder.run(&format!("convert toy.mdf small.mdf --compression {codec} --level {level}"), 0);
            folder.read("small.mdf")
        });
        assert!(small.len() < fast.len() && [fast[16] & 0xF, small[16] & 0xF] == [1, 9], "{codec}");
        folder.run("convert small.mdf back.mdf", 0);
        assert!(folder.read("back.mdf") == folder.read("toy.mdf"), "{codec}");
    }
}

#[test]
fn inputs_of_either_format_and_standard_input_are_joined_in_order() {
    let folder = Folder::with_toys();
    folder.run("simulate -o two.mdf --events 2", 0);
    folder.run("convert two.mdf two.mep", 0);
    folder.write("misnamed.mdf", folder.read("two.mep"));
    let mut command = folder.command("convert misnamed.mdf toy.mdf - all.mep");
    finish(command.stdin(File::open(folder.path("two.mep")).unwrap()), 0);
    let listed = folder.json("inspect all.mep", 0);
    assert!(items(&listed["first"]).iter().map(|event| &event["event"]).eq(&[1, 2, 1, 2, 3, 4, 1, 2].map(Value::from)));
}

#[test]
fn reports_are_refused_for_a_mep_unless_dropped_and_counted() {
    let folder = Folder::with_toys();
    let selected =
        folder.json("trigger toy.mdf --config lines.toml -o selected.mdf --device cpu", 0)["selected"].take();
    let before = names_in(&folder);
    let printed = folder.run("convert selected.mdf out.mep", 1);
    assert_mentions(&printed.err, &["selected.mdf", "byte 0", "HltDecReports", "HltSelReports", "--drop-banks"]);
    assert_eq!(names_in(&folder), before);
    assert_mentions(&folder.run("convert selected.mdf out.mep --drop-banks", 0).out, &["DROPPED", "HltRoutingBits"]);
    let dropped = folder.json("convert selected.mdf out.mep --drop-banks", 0)["dropped"].take();
    assert!(items(&dropped).len() == 3 && items(&dropped).iter().all(|kind| kind["banks"] == selected));
}

#[test]
fn damage_is_skipped_with_status_3_or_leaves_no_file_if_strict() {
    let folder = Folder::with_toys();
    folder.run("convert toy.mdf toy.mep --packing 1", 0);
    let at = folder.json("inspect toy.mep", 0)["first"][1]["offset"].as_u64().unwrap();
    let mut bytes = folder.read("toy.mep");
    bytes[at as usize + 7] = 0xF0;
    folder.write("bad.mep", bytes);
    assert_mentions(&folder.run("convert bad.mep out.mdf --strict", 1).err, &["bad.mep", &format!("byte {at}")]);
    assert!(!folder.path("out.mdf").exists());
    let printed = folder.run("convert bad.mep out.mdf", 3);
    assert_mentions(&printed.err, &["bad.mep", &format!("MEP at byte {at}"), "skipped"]);
    assert_mentions(&printed.out, &["3 events", "SKIPPED"]);
    assert_eq!(folder.json("inspect out.mdf", 0)["events"], 3);
}

#[test]
fn what_cannot_be_done_is_refused_with_the_reason_and_leaves_nothing() {
    let folder = Folder::with_toys();
    folder.write("table.csv", "mass\n3096.9\n");
    let before = names_in(&folder);
    for (arguments, status, reason) in [
        ("toy.mdf out.mep --compression zlib", 1, "no compression"),
        ("toy.mdf out.mdf --packing 5", 1, "--packing is for MEP"),
        ("toy.mdf out.mdf --level 5", 2, "--compression"),
        ("toy.mdf out.mdf --compression lz4 --level 5", 1, "zlib, xz or zstd"),
        ("toy.mdf out.mdf --compression zlib --level 10", 1, "1 to 9"),
        ("toy.mdf out.csv", 1, "not a table"),
        ("table.csv out.mdf", 1, "a table cannot become raw data"),
        ("toy.mdf out", 1, ".mdf or .mep"),
        ("toy.mdf toy.mdf", 1, "input too"),
        ("toy.mdf absent.mdf out.mep", 1, "absent.mdf"),
        ("toy.mdf lines.toml out.mep", 1, "lines.toml"),
        ("truth out.mep", 1, "folder"),
        ("- - out.mep", 1, "only once"),
        ("toy.mdf out.mep --packing 65536", 2, "65535"),
        ("toy.mdf", 2, "--help"),
    ] {
        assert_mentions(&folder.run(&format!("convert {arguments}"), status).err, &[reason]);
        assert_eq!(names_in(&folder), before, "{arguments}");
    }
    let onto_itself = finish(folder.command("convert - toy.mdf").stdin(File::open(folder.path("toy.mdf")).unwrap()), 1);
    assert_mentions(&onto_itself.err, &["input too"]);
}

#[test]
fn line_names_go_along_to_mdf_and_a_conflict_is_a_warning() {
    let folder = Folder::with_toys();
    folder.write("toy.mdf.lines.json", LineNames::new(["A"]).to_json());
    folder.write("other.mdf", folder.read("toy.mdf"));
    folder.write("other.mdf.lines.json", LineNames::new(["B"]).to_json());
    assert_mentions(&folder.run("convert toy.mdf other.mdf out.mdf", 0).err, &["other.mdf.lines.json", "not copied"]);
    assert_eq!(folder.read("out.mdf.lines.json"), folder.read("toy.mdf.lines.json"));
    folder.run("convert toy.mdf out.mep", 0);
    assert!(!folder.path("out.mep.lines.json").exists());
}

/// The pipe stays open and ends inside a record. It holds little, so most has been read when the write returns.
#[cfg(unix)]
#[test]
fn interrupt_leaves_a_valid_file_and_says_how_many_events_it_holds() {
    use std::io::Write;
    use std::process::{Command, Stdio};

    let folder = Folder::with_toys();
    let input = folder.read("toy.mdf").repeat(60);
    for output in ["out.mep", "out.mdf"] {
        let mut command = folder.command(&format!("convert - {output} --json"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut pipe = child.stdin.take().unwrap();
        pipe.write_all(&input[..input.len() - 100]).unwrap();
        finish(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]), 0);
        let ended = child.wait_with_output().unwrap();
        let summary: Value = serde_json::from_slice(&ended.stdout).unwrap();
        assert_eq!(json!([ended.status.code(), summary["interrupted"], summary["skipped"]]), json!([130, true, 0]));
        assert!(summary["events"] != 0 && summary["events"] == folder.json(&format!("inspect {output}"), 0)["events"]);
    }
}

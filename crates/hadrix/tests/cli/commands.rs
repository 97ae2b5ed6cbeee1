//! `demo`, `devices`, `simulate` and `inspect`.

use hadrix::detector::Geometry;
use serde_json::json;

use crate::common::*;

#[test]
fn demo_runs_the_whole_chain_and_leaves_no_files() {
    for device in devices() {
        let folder = Folder::new();
        let demo = folder.json(&format!("demo --events 20 --device {device} --threads 2"), 0);
        assert_eq!((&demo["device"], &demo["trigger"]["events"]), (&json!(device), &json!(20)));
        assert_eq!(demo["inspect"]["events"], demo["trigger"]["selected"]);
        let tracks = &demo["trigger"]["validation"]["velo_tracks"];
        assert!(tracks["categories"]["velo"]["efficiency"].as_f64().unwrap() > 0.95);
        assert_eq!(folder.path("").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn commands_that_the_demo_prints_make_the_files_that_it_keeps() {
    let (folder, replay) = (Folder::new(), Folder::new());
    let text = folder.run("demo --events 10 --seed 3 --keep kept --device cpu", 0).out;
    let commands: Vec<&str> = text.lines().filter_map(|line| line.strip_prefix("$ hadrix ")).collect();
    assert_eq!(commands.len(), 3);
    for command in commands {
        finish(replay.command(command).env("CUDA_VISIBLE_DEVICES", ""), 0);
    }
    assert!(folder.read("kept/selected.mdf") == replay.read("selected.mdf"));
}

#[test]
fn devices_says_what_auto_takes_and_why() {
    let folder = Folder::new();
    let hidden = |arguments| finish(folder.command(arguments).env("CUDA_VISIBLE_DEVICES", ""), 0);
    assert_mentions(&hidden("devices").out, &["takes the CPU, because", "driver"]);
    let found = hidden("devices --json").json();
    assert_eq!((&found["device"], &found["gpus"]), (&json!("cpu"), &json!([])));
    assert!(found["fallback"].is_string() && found["cpu"]["threads"].as_u64() >= Some(1));
    if hadrix_test_support::gpu_required() {
        let found = folder.json("devices", 0);
        assert!(found["device"] == "cuda" && found["gpus"][0]["name"].is_string() && found["fallback"].is_null());
    }
}

#[test]
fn simulated_file_depends_on_the_seed_and_not_on_the_threads() {
    let folder = Folder::new();
    let simulate = |options: &str| {
        let summary = folder.json(&format!("simulate -o toy.mdf --events 70 --pile-up 1 {options}"), 0);
        let file = folder.read("toy.mdf");
        assert_eq!((&summary["events"], &summary["bytes"]), (&json!(70), &json!(file.len())));
        file
    };
    let file = simulate("--seed 5 --threads 1");
    assert!(simulate("--seed 6") != file && simulate("--seed 5 --threads 2") == file);
    let listed = folder.json("inspect toy.mdf --first 70", 0);
    assert!(items(&listed["first"]).iter().map(|event| event["event"].as_u64().unwrap()).eq(1..=70));
}

#[test]
fn events_simulated_with_a_geometry_folder_need_that_folder() {
    let folder = Folder::new();
    folder.write("detector/velo_geometry.bin", Geometry::built_in().velo().to_bytes());
    folder.run("simulate -o toy.mdf --events 2 --geometry detector", 0);
    assert_mentions(&folder.run("trigger toy.mdf --device cpu", 1).err, &["toy.mdf", "event 1", "--geometry"]);
    assert_eq!(folder.json("trigger toy.mdf --device cpu --geometry detector", 0)["events"], 2);
}

#[test]
fn inspect_counts_events_and_banks() {
    let folder = Folder::with_toys();
    let found = folder.json("inspect toy.mdf --first 1", 0);
    assert_eq!((&found["format"], &found["events"], items(&found["first"]).len()), (&json!("mdf"), &json!(4), 1));
    let banks = items(&found["banks"]).iter().map(|bank| json!([bank["type"], bank["banks"]]));
    assert_eq!(json!(banks.collect::<Vec<_>>()), json!([[16, 4], [63, 4 * 208]]));
    assert_mentions(&folder.run("inspect toy.mdf --first 1", 0).out, &["4 events", "ODIN", "3 more"]);
}

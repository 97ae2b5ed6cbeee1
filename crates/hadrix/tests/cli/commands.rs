//! `devices`, `simulate` and `inspect`.

use hadrix::detector::{Geometry, Polarity};
use hadrix::simulation::TruthFolder;
use serde_json::json;

use crate::common::*;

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
    assert_mentions(
        &folder.run("trigger toy.mdf --device cpu --geometry detector", 1).err,
        &["detector/", "does not exist"],
    );
    folder.write("lines.toml", LINES);
    assert_eq!(folder.json("trigger toy.mdf --device cpu --geometry detector --config lines.toml", 0)["events"], 2);
}

#[test]
fn another_polarity_or_beam_needs_its_geometry_saved() {
    let folder = Folder::new();
    for option in ["--polarity up", "--beam -0.5,0.25"] {
        assert_mentions(&folder.run(&format!("simulate -o toy.mdf --events 1 {option}"), 1).err, &["--save-geometry"]);
    }
    assert_mentions(&folder.run("simulate -o toy.mdf --events 1 --beam 1", 2).err, &["X,Y"]);
    assert_mentions(&folder.run("simulate -o toy.mdf --events 1 --beam 0,99 --save-geometry g", 1).err, &["99"]);
    assert!(folder.names().is_empty());

    let options = "--polarity up --beam -0.5,0.25 --save-geometry detector --truth truth";
    let run = folder.json(&format!("simulate -o toy.mdf --events 1 {options}"), 0)["run"].as_u64().unwrap();
    let geometry = Geometry::load(&folder.path("detector")).unwrap();
    assert_eq!((geometry.polarity(), geometry.beam_line()), (Some(Polarity::Up), [-0.5, 0.25]));
    let vertices = TruthFolder::open(folder.path("truth")).unwrap().vertices(run as u32, 1).unwrap().unwrap();
    assert!(!vertices.is_empty() && vertices.iter().all(|x| (x.position[0] + 0.5).hypot(x.position[1] - 0.25) < 0.15));
    assert_mentions(&folder.run("trigger toy.mdf --device cpu", 1).err, &["--geometry"]);

    folder.run("simulate -o again.mdf --events 1 --geometry detector", 0);
    assert!(folder.read("again.mdf") == folder.read("toy.mdf"));
    let in_place = "simulate -o toy.mdf --events 1 --geometry detector --polarity down --save-geometry detector";
    assert_mentions(&folder.run(in_place, 1).err, &["another folder"]);
}

#[test]
fn signal_options_put_that_decay_into_that_share_of_the_events() {
    let folder = Folder::new();
    let with_ancestor = |options: &str, pdg: i32| {
        folder.run(&format!("simulate -o toy.mdf --events 100 --pile-up 0.1 --velo-only --truth truth {options}"), 0);
        let truth = TruthFolder::open(folder.path("truth")).unwrap();
        let particles = |event| truth.particles(2_000_000_001, event).unwrap().unwrap();
        (1..=100)
            .filter(|&event| particles(event).iter().filter_map(|x| x.ancestor).any(|x| x.pdg.abs() == pdg))
            .count()
    };
    assert!(with_ancestor("--signal jpsi", 443) > 95 && with_ancestor("", 443) == 0);
    assert!((15..45).contains(&with_ancestor("--signal d0 --signal-fraction 0.3", 421)));
    folder.run("simulate -o toy.mdf --events 1 --signal-fraction 0.3", 2);
}

#[test]
fn inspect_counts_events_and_banks() {
    let folder = Folder::with_toys();
    let found = folder.json("inspect toy.mdf --first 1", 0);
    assert_eq!((&found["format"], &found["events"], items(&found["first"]).len()), (&json!("mdf"), &json!(4), 1));
    let banks = items(&found["banks"]).iter().map(|bank| json!([bank["type"], bank["banks"]]));
    assert_eq!(
        json!(banks.collect::<Vec<_>>()),
        json!([[13, 4 * 10], [16, 4], [63, 4 * 208], [64, 4 * 240], [66, 4 * 180]])
    );
    assert_mentions(&folder.run("inspect toy.mdf --first 1", 0).out, &["4 events", "ODIN", "3 more"]);
}

#[test]
fn completions_and_the_manual_know_the_commands_and_their_options() {
    let folder = Folder::new();
    folder.write("hadrix.bash", folder.run("completions bash", 0).out);
    let complete =
        "source hadrix.bash; COMP_WORDS=(hadrix fit --min); COMP_CWORD=2; _hadrix hadrix --min fit; echo $COMPREPLY";
    let mut bash = std::process::Command::new("bash");
    assert_eq!(crate::common::finish(bash.args(["-c", complete]).current_dir(folder.path("")), 0).out, "--minos\n");
    assert_mentions(
        &folder.run("manual", 0).out,
        &[".TH hadrix 1", ".SH \"HADRIX TRIGGER\"", r"\-\-geometry", "HADRIX_NVRTC"],
    );
}

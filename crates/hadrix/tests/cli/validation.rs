//! `trigger --truth` and `--plots`.

use std::fs;

use serde_json::{Value, json};

use crate::common::*;

const KEYS: [&str; 5] = ["velo_tracks", "velo_ut_tracks", "long_tracks", "primary_vertices", "vertices"];

fn events_of_each(summary: &Value) -> Value {
    json!(KEYS.map(|key| &summary["validation"][key]["events"]))
}

#[test]
fn every_container_is_scored_with_all_that_the_dump_has() {
    let folder = Folder::with_toys();
    let command = "trigger toy.mdf --truth truth --dump dump.jsonl --device cpu";
    let summary = folder.json(command, 0);
    let (dump, text) = (folder.json_lines("dump.jsonl"), folder.run(command, 0).out);
    let nouns = ["VELO tracks", "VELO-UT tracks", "long tracks", "primary vertices", "secondary vertices"];
    for (key, noun) in KEYS.into_iter().zip(nouns) {
        let dumped: usize = dump.iter().map(|event| items(&event[key]).len()).sum();
        assert_eq!(summary["validation"][key][key.rsplit('_').next().unwrap()], dumped);
        assert_mentions(&text, &[&format!("\n{dumped} {noun} in 4 events")]);
    }
}

#[test]
fn what_lacks_its_truth_or_its_detector_is_null() {
    let folder = Folder::with_toys();
    fs::remove_dir_all(folder.path("truth/pvs")).unwrap();
    fs::remove_file(folder.path("truth/tracks/2000000001_2.bin")).unwrap();
    let summary = folder.json("trigger toy.mdf --truth truth --device cpu", 0);
    assert_eq!(events_of_each(&summary), json!([3, 3, 3, null, 3]));
    assert_eq!(summary["validation"]["events"]["without_truth"], 1);
    assert!(summary["validation"]["long_tracks"]["fit"]["impact_parameter"]["x"]["pull"]["width"].is_null());

    folder.run("simulate -o velo.mdf --events 2 --velo-only --truth velo", 0);
    let summary = folder.json("trigger velo.mdf --truth velo --device cpu", 0);
    assert_eq!(events_of_each(&summary), json!([2, null, null, 2, null]));
}

#[test]
fn events_that_the_global_event_cut_drops_are_left_out() {
    let folder = Folder::with_toys();
    let config = |limit: u64| folder.write("cut.toml", format!("global_event_cut.limit = {limit}\n{LINES}"));
    let command = "trigger toy.mdf --config cut.toml --truth truth --dump dump.jsonl --device cpu";
    config(1_000_000);
    folder.run(command, 0);
    config(folder.json_lines("dump.jsonl").iter().map(|event| event["gec_count"].as_u64().unwrap()).max().unwrap());
    let summary = folder.json(command, 0);
    assert_eq!(events_of_each(&summary), json!([3, 3, 3, 3, 3]));
    assert_eq!((&summary["validation"]["events"]["cut"], &summary["warnings"]), (&json!(1), &json!([])));
}

#[test]
fn truth_of_the_other_polarity_is_called_out_although_the_velo_fits() {
    let folder = Folder::new();
    folder.run("simulate -o down.mdf --events 2 --save-geometry down", 0);
    folder.run("simulate -o down.mdf --events 2 --geometry down --truth truth", 0);
    folder.run("simulate -o up.mdf --events 2 --polarity up --save-geometry up", 0);
    let printed = folder.run("trigger up.mdf --geometry up --truth truth --plots plots --device cpu", 0);
    assert_mentions(&printed.err, &["hits that the data lack", "2 events"]);
    assert!(!printed.err.contains("VELO hits"));
    assert_mentions(&printed.out, &["NOT TO BE TRUSTED"]);
    assert_mentions(&String::from_utf8(folder.read("plots/long_tracks_ghosts_p.svg")).unwrap(), &["NOT TO BE TRUSTED"]);
}

#[test]
fn plots_are_drawn_for_what_was_measured() {
    let folder = Folder::with_toys();
    let text = folder.run("trigger toy.mdf --truth truth --plots new/plots --device cpu", 0).out;
    assert_mentions(&text, &[&format!("Drew {} plots", folder.path("new/plots").read_dir().unwrap().count())]);
    let plot = |name: &str| fs::read_to_string(folder.path(&format!("new/plots/{name}.svg")));
    for (variable, label) in [("p", "p [GeV]"), ("pt", "pT [GeV]"), ("eta", "η")] {
        let [efficiency, ghosts, resolution] = ["efficiency", "ghosts", "momentum_resolution"]
            .map(|name| plot(&format!("long_tracks_{name}_{variable}")).unwrap());
        assert_mentions(&efficiency, &["Efficiency [%]", &format!("True {label}")]);
        assert_mentions(&ghosts, &["Ghost rate [%]", &format!("Reconstructed {label}")]);
        assert_mentions(&resolution, &["Momentum resolution [%]"]);
    }
    assert_mentions(&plot("primary_vertices_pull_z").unwrap(), &["Pull of z", "Unit Gaussian"]);
    assert!(plot("velo_tracks_ghosts_eta").is_ok() && plot("velo_tracks_ghosts_p").is_err());
}

#[test]
fn a_bad_folder_for_plots_shows_before_the_run_and_a_bad_file_leaves_the_figures() {
    let folder = Folder::with_toys();
    assert_mentions(&folder.run("trigger toy.mdf --plots plots", 2).err, &["--truth"]);
    assert_mentions(&folder.run("trigger toy.mdf --truth truth --plots lines.toml -o out.mdf", 1).err, &["lines.toml"]);
    assert!(!folder.path("out.mdf").exists());

    fs::create_dir_all(folder.path("plots/velo_tracks_efficiency_pt.png")).unwrap();
    let summary = folder.json("trigger toy.mdf --truth truth --plots plots --plot-format png --device cpu", 1);
    assert_mentions(summary["error"].as_str().unwrap(), &["velo_tracks_efficiency_pt.png"]);
    assert_eq!(summary["validation"]["events"]["checked"], 4);
    assert!(folder.read("plots/velo_tracks_efficiency_p.png").starts_with(b"\x89PNG"));
}

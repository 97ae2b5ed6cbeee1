//! What `trigger` tells of its lines: their text, their variables, their rates and their candidates.

use serde_json::{Value, json};

use crate::common::*;

#[test]
fn printed_configuration_runs_as_the_default_does() {
    let folder = Folder::with_toys();
    folder.write("copy.toml", folder.run("trigger --print-config", 0).out);
    let lines = |option| folder.json(&format!("trigger toy.mdf --device cpu {option}"), 0)["lines"].take();
    let default = lines("");
    assert!(default == lines("--config copy.toml") && default["D2KPi"]["id"] == 6);

    folder.write("windows.toml", format!("\u{FEFF}# Mine\r\n{}", LINES.replace('\n', "\r\n")));
    assert_eq!(folder.json("trigger --print-config --config windows.toml", 0)["config"], format!("# Mine\n{LINES}"));
    folder.write("typo.toml", LINES.replace("n_hits", "nhits"));
    assert_mentions(&folder.run("trigger --print-config --config typo.toml", 1).err, &["typo.toml:3:", "`n_hits`"]);
    folder.run("trigger --config lines.toml", 2);
}

#[test]
fn variables_are_listed_for_each_container_even_if_a_line_is_at_fault() {
    let folder = Folder::new();
    folder.write("own.toml", "containers.stiff.kind = 'long_tracks'\nlines.A = { on = 'stiff', select = 'ptt > 1' }");
    let text = folder.run("trigger --list-variables --config own.toml", 0).out;
    assert_mentions(&text, &["n_scifi_hits", "ip_chi2_2", "mass(m1, m2)", "1864.84 MeV", "stiff have the same"]);
    let listed = folder.json("trigger --list-variables --config own.toml", 0);
    let variables = &listed["variables"];
    assert_eq!(variables["stiff"]["p"], json!({ "type": "number", "unit": "MeV", "meaning": "Momentum" }));
    assert_eq!(variables["events"]["passes_gec"]["type"], "condition");
    assert_eq!(listed["constants"]["jpsi_mass"]["value"], 3096.9);
}

#[test]
fn rates_are_shown_with_errors_or_limits_and_stages_on_request() {
    let folder = Folder::with_toys();
    let lines = "input_rate = '8 MHz'\n[lines]\nOne = { on = 'events', select = 'event == 1' }\n\
                 Two = { on = 'velo_tracks', select = 'event <= 2' }\nNone = { on = 'events', select = 'false' }";
    folder.write("rates.toml", lines);
    for device in devices() {
        let command = format!("trigger toy.mdf --config rates.toml --device {device}");
        let text = folder.run(&command, 0).out.split_whitespace().collect::<Vec<_>>().join(" ");
        // 0.4729 to the power of 4 is 0.05.
        let rows =
            ["One 1 25.00% 2000 ± 1732 0 < 4217 1 ", "Two 2 50.00% 4000 ± 2000 1 2000 ± 1732", "line 2 50.00% 4000"];
        assert_mentions(&text, &[&rows[..], &["Rate/kHz", "8 MHz"]].concat());
        assert!(!text.contains("Stage"));
        assert_mentions(&folder.run(&format!("{command} --time-stages"), 0).out, &["velo_decoding", "Building views"]);

        let summary = folder.json(&format!("{command} --time-stages"), 0);
        assert_eq!(summary["rate"], json!({ "value": 4e6, "error": 2e6, "limit": null }));
        assert_eq!(summary["lines"]["Two"]["exclusive_rate"], summary["lines"]["One"]["rate"]);
        let none = &summary["lines"]["None"]["rate"];
        assert!(none["value"] == 0.0 && none["error"].is_null() && none["limit"].as_f64().unwrap() as u32 == 4_217_033);
        let shares = summary["timing"]["stages"].as_object().unwrap().values().map(|it| it["share"].as_f64().unwrap());
        assert!((shares.sum::<f64>() - 1.0).abs() < 1e-9);
    }
}

#[test]
fn fit_of_one_line_counts_each_of_its_candidates_once_and_finds_the_simulated_mass() {
    let folder = Folder::new();
    folder.run("simulate -o toy.mdf --events 150 --signal jpsi --pile-up 0.5", 0);
    let model = "observables.mass = { range = [2700, 3500], unit = 'MeV', from = 'm_mumu' }\n\
                 parameters = { mu = { start = 3080 }, sigma = { start = 30, limits = [1, 300] } }\n\
                 [fit]\nmodel = 'gaussian(mass, mu, sigma)'\ncut = \"line == 'DiMuonHighMass' and is_muon_1 == 1\"";
    folder.write("model.toml", model);
    for (device, name) in devices().iter().zip(["jpsi.csv.gz", "jpsi.tsv"]) {
        let summary = folder.json(&format!("trigger toy.mdf --candidates {name} --device {device}"), 0);
        let fit = folder.json(&format!("fit model.toml {name} --device cpu"), 0);
        let number = |value: &Value| value.as_f64().unwrap();
        assert_eq!(fit["rows"]["read"], summary["candidate_rows"]);
        let passed = number(&fit["rows"]["read"]) - number(&fit["rows"]["cut"]);
        assert!(passed == number(&summary["lines"]["DiMuonHighMass"]["candidates"]) && passed > 20.0, "{fit}");
        assert!(number(&fit["rows"]["cut"]) > 0.0 && (number(&fit["parameters"]["mu"]["value"]) - 3096.9).abs() < 15.0);
    }
}

#[test]
fn table_that_cannot_be_written_or_would_replace_an_input_is_refused_at_once() {
    let folder = Folder::with_toys();
    folder.write("events.csv", folder.read("toy.mdf"));
    let before = folder.names();
    let refusals = [
        ("toy.mdf --candidates out.h5", ".csv, .csv.gz, .tsv"),
        ("toy.mdf --candidates -", "the summary"),
        ("toy.mdf -o out.mdf --candidates absent/out.csv", "absent/out.csv"),
        ("events.csv --candidates events.csv", "named twice"),
    ];
    for (arguments, words) in refusals {
        assert_mentions(&folder.run(&format!("trigger {arguments} --device cpu"), 1).err, &[words]);
    }
    assert_eq!(folder.names(), before);
}

#[test]
fn inspect_shows_a_vertex_as_two_tracks_with_their_hits_in_four_detectors() {
    let folder = Folder::new();
    folder.run("simulate -o toy.mdf --events 20 --signal jpsi --pile-up 0.5", 0);
    let select = "is_muon_1 and is_muon_2 and ut_hits_1 > 0 and ut_hits_2 > 0 and n_vertices == 1";
    folder.write("muons.toml", format!("lines.Muons = {{ on = 'vertices', select = '{select}' }}"));
    folder.run("trigger toy.mdf --config muons.toml -o selected.mdf --dump dump.jsonl --device cpu", 0);
    let event = folder.json_lines("dump.jsonl").into_iter().find(|event| event["lines"]["Muons"] == 1).unwrap();
    let all = sorted_ids(&event["long_tracks"]);
    let expected = items(&event["vertices"][0]["tracks"]).iter().map(|index| &all[index.as_u64().unwrap() as usize]);

    let text = folder.run(&format!("inspect selected.mdf --tree --event {}", event["event"]), 0).out;
    let tree = text.split_once("Line 1 Muons: 1 candidate\n  #1 vertex: x ").unwrap_or_else(|| panic!("{text}")).1;
    let tracks: Vec<&str> = tree.split("\n    #").skip(1).collect();
    assert_eq!(tracks.len(), 2, "{text}");
    for (track, ids) in tracks.into_iter().zip(expected) {
        assert_mentions(track, &[" track: z ", "  VELO ", "  UT ", "  SciFi ", "  Muon "]);
        let hits = track.lines().filter_map(|line| line.strip_prefix("      0x"));
        assert_eq!(&hits.map(|hit| u64::from_str_radix(&hit[..8], 16).unwrap()).collect::<Vec<_>>(), ids);
    }
}

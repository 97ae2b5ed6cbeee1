//! `inspect` for MEP files, time-alignment groups, line names and trees.

use std::fs::File;

use hadrix::raw_layout::reports::{DecReports, LineReport, Links, Object, SelReports, class};
use hadrix::raw_layout::{Odin, OwnedBank, mdf};
use hadrix::trigger::LineNames;
use hadrix_test_support::data_dir;
use serde_json::json;

use crate::common::*;

/// Sensor 1, chip 2, column 27 and row 182, in the encoding of 2019.
const PIXEL: u32 = 0x8006_1BB6;

fn odin(event: u64) -> OwnedBank {
    Odin { run: 7, event, ..Odin::default() }.encode(7).unwrap()
}

fn vertex(parts: &[u32]) -> Object {
    let (values, links) = ([1.0, 2.0, 30.0, 0.5][..].into(), Links::Objects(parts.into()));
    Object { class: class::VERTEX, values, extra: Vec::new(), links }
}

/// A record in which line 2 selected object 1, the first of `objects`.
fn triggered(event: u64, key: u32, objects: &[Object]) -> Vec<u8> {
    let lines = vec![LineReport { id: 2, decision: true, ..LineReport::default() }];
    let mut banks = vec![odin(event), DecReports { key, lines, ..DecReports::default() }.encode().unwrap()];
    banks.extend(SelReports { objects: [&[Object::selection(2, [1])], objects].concat() }.encode().unwrap());
    let (mut record, banks) = (Vec::new(), banks.iter().map(OwnedBank::as_bank));
    mdf::encode_record(&mut record, &mdf::Header::default(), banks, mdf::WriteOptions::default()).unwrap();
    record
}

fn track(ids: &[u32]) -> Object {
    Object::track([10.0, 0.25, -0.25, 0.125, -0.125, 0.0, 1.5, 2.0], ids.to_vec())
}

#[test]
fn mep_shows_its_packets_and_sources_from_a_file_or_standard_input() {
    let folder = Folder::with_toys();
    folder.run("convert toy.mdf toy.mep --packing 3", 0);
    let found = folder.json("inspect toy.mep", 0);
    let expected = json!(["mep", 4, 2, { "min": 1, "max": 3 }, 639, 2]);
    let (sources, index) = (items(&found["sources"]).len(), &found["first"][2]["index"]);
    assert_eq!(json!([found["format"], found["events"], found["packets"], found["packing"], sources, index]), expected);
    assert_eq!(found["banks"], folder.json("inspect toy.mdf", 0)["banks"]);
    let printed = finish(folder.command("inspect -").stdin(File::open(folder.path("toy.mep")).unwrap()), 0);
    assert_mentions(&printed.out, &["standard input: MEP, 4 events", "2 packets of 1 to 3 events", "VELO A"]);

    folder.write("cut.mep", &folder.read("toy.mep")[1000..]);
    assert_mentions(&folder.run("inspect cut.mep", 3).out, &["MEP, 1 event", "SKIPPED"]);
}

#[test]
fn crossings_of_a_group_count_as_events() {
    let (folder, mut record, banks) = (Folder::new(), Vec::new(), [1, 2, 3].map(odin));
    let crossings = [-1, 0, 1].into_iter().zip(banks.iter().map(|bank| [bank.as_bank()]));
    mdf::encode_group(&mut record, &mdf::Header::default(), crossings, mdf::WriteOptions::default()).unwrap();
    folder.write("tae.mdf", record.repeat(2));
    let found = folder.json("inspect tae.mdf", 0);
    let expected = json!([6, { "groups": 2, "crossings": 6 }, -1]);
    assert_eq!(json!([found["events"], found["tae"], found["first"][3]["crossing"]]), expected);
    assert_mentions(&folder.run("inspect tae.mdf", 0).out, &["2 time-alignment (TAE) groups", "[bx -1]"]);
}

#[test]
fn lines_are_named_only_where_the_key_matches() {
    let (folder, ours, theirs) = (Folder::new(), LineNames::new(["A", "Ours"]), LineNames::new(["A", "Theirs"]));
    folder
        .write("a.mdf", [(1, &ours), (2, &theirs)].map(|(n, names)| triggered(n, names.key(), &[track(&[])])).concat());
    folder.write("a.mdf.lines.json", format!("\u{FEFF}{}", ours.to_json().replace('\n', "\r\n")));
    folder.write("theirs.json", theirs.to_json());
    for (flag, expected) in [("", json!(["Ours", null])), ("--lines theirs.json", json!([null, "Theirs"]))] {
        let found = folder.json(&format!("inspect a.mdf {flag}"), 0);
        assert_eq!(json!([0, 1].map(|event| &found["first"][event]["lines"][0]["name"])), expected);
        assert_eq!(items(&found["lines"]).len(), 2, "the two lines with ID 2 are not added up");
        assert_mentions(found["warnings"][0].as_str().unwrap(), &["1 event", "without names"]);
    }
    assert_mentions(&folder.run("inspect a.mdf", 0).out, &["Ours(1)", "2(1)"]);
}

#[test]
fn names_that_were_edited_or_are_missing_are_not_used() {
    let (folder, names) = (Folder::new(), LineNames::new(["A", "B"]));
    folder.write("a.mdf", triggered(1, names.key(), &[track(&[])]));
    folder.write("a.mdf.lines.json", names.to_json().replace('B', "Edited"));
    let printed = folder.run("inspect a.mdf", 0);
    assert!(!printed.out.contains("Edited") && printed.err.contains("has been changed"));
    assert_mentions(&folder.run("inspect a.mdf --lines absent.json", 1).err, &["absent.json"]);
}

#[test]
fn tree_goes_from_the_line_down_to_pixels() {
    let (folder, names) = (Folder::new(), LineNames::new(["A", "Pair"]));
    let objects = [vertex(&[2]), track(&[0xB12A_1944, PIXEL])];
    folder.write("a.mdf", [triggered(5, names.key(), &[track(&[])]), triggered(6, names.key(), &objects)].concat());
    folder.write("a.mdf.lines.json", names.to_json());
    let text = folder.run("inspect a.mdf --event 6 --tree", 0).out;
    let expected = "\
Line 2 Pair: 1 candidate
  #1 vertex: x 1, y 2, z 30, chi2 0.5
    #2 track: z 10, x 0.25, y -0.25, tx 0.125, ty -0.125, qop 0, chi2_per_ndof 1.5, ndof 2
      0x80061BB6  VELO sensor 1, chip 2, column 27, row 182
      0xB12A1944  UT station 1, layer 1, region 1, sector 6, strip 324
";
    assert!(text.ends_with(expected) && !text.contains("event 5"), "{text}");
    let tree = folder.json("inspect a.mdf --event 6 --tree", 0)["first"][0]["trees"][0].take();
    let pixel = json!({ "id": PIXEL, "detector": "VELO", "sensor": 1, "chip": 2, "column": 27, "row": 182 });
    assert_eq!(json!([tree["id_encoding"], tree["objects"][2]["hits"][0]]), json!(["2019", pixel]));
    assert_mentions(&folder.run("inspect a.mdf --event 9 --tree", 1).err, &["a.mdf", "no event number 9"]);
}

#[test]
fn hits_behind_the_velo_are_decoded_into_their_fields_in_both_encodings() {
    let scifi = "SciFi station 3, layer 2, quarter 1, module 5, mat 3, sipm 2, channel 77";
    let muon = "Muon station 1, region 3, quarter 2, grid_x 48, grid_y 8, column 22, row 15";
    let of_2019 = [
        (0xB14C_0A00, "UT station 2, layer 1, region 2, sector 2, strip 512"),
        (0xA00E_6F4D, scifi),
        (0x78C0_F16F, muon),
        (0xB12A_1800, "UT, but NO SUCH CHANNEL"),
        (0xA004_2800, "SciFi, but NO SUCH CHANNEL"),
    ];
    let of_run_3 = [
        (0x305C_7721, "UT side 1, layer 3, stave 1, face 1, module 5, sector 1, strip 289"),
        (0x500E_6F4D, scifi),
        (0xA701_E2CF, muon),
        (0x3042_4000, "UT, but NO SUCH CHANNEL"),
        (0xA700_0000, "Muon, but NO SUCH CHANNEL"),
    ];
    let folder = Folder::new();
    for (encoding, hits) in [("2019", of_2019), ("run3", of_run_3)] {
        folder.write("a.mdf", triggered(1, 0, &[track(&hits.map(|(id, _)| id))]));
        let text = folder.run("inspect a.mdf --tree", 0).out;
        hits.iter().for_each(|(id, fields)| assert_mentions(&text, &[&format!("{id:#010X}  {fields}\n")]));

        let tree = folder.json("inspect a.mdf --tree", 0)["first"][0]["trees"][0].take();
        let pad = json!({
            "id": hits[2].0, "detector": "Muon",
            "station": 1, "region": 3, "quarter": 2, "grid_x": 48, "grid_y": 8, "column": 22, "row": 15,
        });
        assert!(tree["id_encoding"] == encoding && items(&tree["objects"][1]["hits"]).contains(&pad), "{tree}");
    }
}

#[test]
fn ids_are_decoded_only_in_an_encoding_that_is_given_or_is_the_only_one_to_fit() {
    let folder = Folder::new();
    for (id, flag, expected, warning) in [
        (0x2006_1BB6, "", "0x20061BB6  VELO sensor 1", ""),
        (0xA000_0001, "", "0xA0000001\n", ""),
        (0xA000_0001, "--id-encoding 2019", "0xA0000001  SciFi", ""),
        (0xA000_0001, "--id-encoding run3", "0xA0000001  Muon", ""),
        (PIXEL, "--id-encoding run3", "0x80061BB6  RICH", "no tracker"),
    ] {
        folder.write("a.mdf", triggered(1, 0, &[track(&[id])]));
        let printed = folder.run(&format!("inspect a.mdf --tree {flag}"), 0);
        assert_mentions(&printed.out, &[expected]);
        assert!(printed.err.contains(warning) && printed.err.is_empty() == warning.is_empty(), "{}", printed.err);
    }
}

#[test]
fn shared_parts_and_cycles_are_shown_once() {
    let folder = Folder::new();
    let chain: Vec<Object> = (2..=200).chain([1]).map(|next| vertex(&[next, next])).collect();
    folder.write("a.mdf", triggered(1, 0, &chain));
    let text = folder.run("inspect a.mdf --tree", 0).out;
    assert_eq!((text.matches("chi2").count(), text.matches("as above").count()), (200, 201));
}

#[test]
fn ids_of_run_1_are_never_decoded() {
    let Some(data) = data_dir() else { return };
    for flag in ["", "--id-encoding 2019", "--id-encoding run3"] {
        let mut command = Folder::new().command(&format!("inspect --tree {flag}"));
        let text = finish(command.current_dir(&data).arg("raw/run125113_reports.mdf"), 0).out;
        assert_mentions(&text, &["Run 1", "particle: pdg 443", "track: z"]);
        assert!(text.lines().filter(|line| line.trim_start().starts_with("0x")).all(|line| line.trim().len() == 10));
    }
}

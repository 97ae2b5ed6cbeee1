//! The UT, the SciFi and the muon stations, as lines and the dump see them.

use std::fs;

use hadrix_detector::Geometry;
use hadrix_raw_layout::convert::{Converter, Options, Target};
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{BankType, OwnedBank, mep};
use hadrix_test_support::{cpu, data_dir, devices, payloads};
use hadrix_trigger::{Feed, Job, Notice};
use serde_json::{Value, json};

use crate::common::*;

const UT_IDS: [u32; 1] = [0xB12A_1944];
const SCIFI_IDS: [u32; 2] = [0xA004_0020, 0xA004_0490];
const MUON_IDS: [u32; 3] = [0x71C0_0300, 0x71C0_0310, 0x71C0_0320];
const DOWNSTREAM: [&str; 3] = ["ut_hits", "scifi_hits", "muon_hits"];

fn velo_only(number: u64) -> Banks {
    let mut banks = toy(number, 1.0);
    banks.retain(|bank| [BankType::ODIN, BankType::VP].contains(&bank.kind));
    banks
}

/// A toy's VELO, and then the hits with the IDs above. Its `gec_count` is 12 / 2 - 2 + 1.
fn event(number: u64) -> Banks {
    let bank = |kind, version, payload| OwnedBank { kind, version, source_id: 0, payload };
    let mut banks = velo_only(number);
    banks.extend([
        bank(BankType::UT, 3, payloads::ut_clusters(&[0x2D0C])),
        bank(BankType::FT_CLUSTER, 5, payloads::scifi(&[0x0082, 0x123B, 0x1249])),
        bank(BankType::MUON, 2, payloads::muon_lists(0, [&[(0, 1), (1, 2)], &[], &[(2, 3)], &[]])),
    ]);
    banks
}

fn with(mut banks: Banks, kind: BankType, change: impl Fn(&mut OwnedBank)) -> Banks {
    banks.iter_mut().filter(|bank| bank.kind == kind).for_each(change);
    banks
}

fn dumped(run: &Run) -> Vec<Value> {
    run.dump.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn summary_of(ids: &[u32]) -> Value {
    let bytes: Vec<u8> = ids.iter().flat_map(|id| id.to_le_bytes()).collect();
    json!({ "count": ids.len(), "crc32": crc32fast::hash(&bytes) })
}

/// Runs one line on events, with no dump to ask for more stages.
fn run_line(events: &[Banks], select: &str, geometry: Option<&Geometry>) -> Result<Run, String> {
    let adjust = |job: &mut Job| (job.dump, job.geometry) = (None, geometry.cloned());
    try_run(&cpu(), &file_of(events), &config(&[("events", select)]), adjust).map_err(|error| error.to_string())
}

fn geometry_of_the_velo_alone() -> Geometry {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("velo_geometry.bin"), Geometry::built_in().velo().to_bytes()).unwrap();
    Geometry::load(folder.path()).unwrap()
}

#[test]
fn each_detectors_hits_are_counted_for_lines_and_summed_up_in_the_dump() {
    let selects = ["n_ut_hits == 1", "n_scifi_hits == 2", "n_muon_hits == 3", "gec_count == 5 and passes_gec"];
    for device in devices() {
        let run = run(&device, &[velo_only(1), event(2)], &selects.map(|select| ("events", select)));
        assert_eq!((run.written_numbers(), run.written()[0].fired()), (vec![2], vec![1, 2, 3, 4]));
        let dump = dumped(&run);
        assert_eq!(DOWNSTREAM.map(|key| dump[0][key].clone()), [&[][..]; 3].map(summary_of));
        assert_eq!(DOWNSTREAM.map(|key| dump[1][key].clone()), [&UT_IDS[..], &SCIFI_IDS, &MUON_IDS].map(summary_of));
    }
}

#[test]
fn event_at_the_limit_of_the_global_event_cut_has_no_hits_and_is_not_marked() {
    let busier = with(event(2), BankType::UT, |bank| bank.payload = payloads::ut_clusters(&[4, 8]));
    let input = file_of(&[event(1), busier]);
    let lines = ["passes_gec", "gec_count == 6", "n_velo_tracks + n_ut_hits + n_scifi_hits + n_muon_hits == 0"];
    for device in devices() {
        let config = config(&lines.map(|select| ("events", select))) + "[global_event_cut]\nlimit = 6\n";
        let run = try_run(&device, &input, &config, |_| ()).unwrap();
        assert_eq!(run.written().iter().map(Written::fired).collect::<Vec<_>>(), [vec![1], vec![2, 3]]);
        assert_eq!((run.summary.marked, &run.notices[..]), (0, &[][..]));
        let cut: Vec<Value> = dumped(&run).iter().map(|line| json!([line["gec_count"], line["passes_gec"]])).collect();
        assert_eq!(cut, [json!([5, true]), json!([6, false])]);
    }
}

#[test]
fn only_a_detector_that_a_line_needs_draws_a_warning_for_having_no_banks() {
    let events = [event(1), velo_only(2), velo_only(3)];
    for (select, absent) in [
        ("n_velo_hits > 0", &[][..]),
        ("n_ut_hits > 0", &["UT"]),
        ("n_scifi_hits > 0", &["SciFi"]),
        ("n_muon_hits > 0", &["muon"]),
        ("passes_gec", &["UT", "SciFi"]),
    ] {
        let run = run(&cpu(), &events, &[("events", select)]);
        assert_eq!((run.notices.len(), run.summary.has_caveat()), (absent.len(), false), "{select}");
        for (notice, detector) in run.notices.iter().zip(absent) {
            let parts = ["event 2", "and 1 more", &format!("no {detector} banks")];
            assert!(matches!(notice, Notice::Warning(text) if parts.iter().all(|it| text.contains(it))), "{notice}");
        }
    }
}

#[test]
fn version_that_cannot_be_decoded_is_an_error_that_names_it_but_only_if_it_is_needed() {
    for (kind, version, select, parts) in [
        (BankType::UT, 5, "n_ut_hits > 0", ["UT banks", "version 5", "known versions: 3, 4"]),
        (BankType::UT, 2, "gec_count > 0", ["UT banks", "version 2", "known versions: 3, 4"]),
        (BankType::FT_CLUSTER, 9, "n_scifi_hits > 0", ["FTCluster banks", "version 9", "4, 5, 6, 7, 8"]),
        (BankType::MUON, 1, "n_muon_hits > 0", ["Muon banks", "version 1", "known versions: 2, 3"]),
        (BankType::FT_CLUSTER, 7, "n_scifi_hits > 0", ["SciFi banks", "version 7", "scifi_geometry.bin"]),
        (BankType::MUON, 3, "n_muon_hits > 0", ["muon banks", "version 3", "muon_geometry.bin"]),
    ] {
        let events = [event(1), with(event(2), kind, |bank| bank.version = version)];
        let message = run_line(&events, select, None).err().unwrap();
        assert!(parts.iter().chain(&["in.mdf", "event 2"]).all(|part| message.contains(part)), "{message}");
        assert_eq!(run_line(&events, "n_velo_hits > 0", None).unwrap().summary.selected, 2);
    }
}

#[test]
fn missing_geometry_file_is_an_error_that_names_it_and_what_needs_it() {
    let geometry = geometry_of_the_velo_alone();
    for (select, parts) in [
        ("n_ut_hits > 0", ["ut_geometry.bin", "the UT's hits"]),
        ("n_scifi_hits > 0", ["scifi_geometry.bin", "the SciFi's hits"]),
        ("n_muon_hits > 0", ["muon_geometry.bin", "the muon stations' hits"]),
    ] {
        let message = run_line(&[event(1)], select, Some(&geometry)).err().unwrap();
        assert!(parts.iter().all(|part| message.contains(part)), "{message}");
    }
    assert_eq!(run_line(&[event(1)], "gec_count == 5", Some(&geometry)).unwrap().summary.selected, 1);
}

#[test]
fn dump_leaves_out_the_detectors_that_the_geometry_lacks() {
    let adjust = |job: &mut Job| job.geometry = Some(geometry_of_the_velo_alone());
    let line = dumped(&try_run(&cpu(), &file_of(&[event(1)]), &config(&[EVERY_EVENT]), adjust).unwrap()).remove(0);
    assert!(line["velo_hits"]["count"].as_u64() > Some(100) && line["velo_tracks"][0].is_object());
    assert_eq!(DOWNSTREAM.map(|key| line.get(key)), [None; 3]);
}

#[test]
fn corrupt_bank_of_any_detector_marks_its_event_alone_and_is_named() {
    let cut = |number, kind| with(event(number), kind, |bank| bank.payload.truncate(3));
    let events = [event(1), cut(2, BankType::UT), cut(3, BankType::FT_CLUSTER), cut(4, BankType::MUON), event(5)];
    for device in fast_devices() {
        let run = run(&device, &events, &[("events", "n_ut_hits + n_scifi_hits + n_muon_hits == 6")]);
        let outcomes: Vec<_> = run.written().iter().map(|event| (event.fired().len(), event.routing()[0])).collect();
        assert_eq!(outcomes, [(1, 0), (0, 1 << 25), (0, 1 << 25), (0, 1 << 25), (1, 0)]);
        assert_eq!(run.notices.len(), 3);
        for (notice, detector) in run.notices.iter().zip(["UT", "SciFi", "muon"]) {
            assert!(notice.to_string().contains(&format!("the {detector} bank with source ID 0")), "{notice}");
        }
    }
}

#[test]
fn dump_of_the_sample_has_the_expected_counts_and_checksums_however_it_is_fed() {
    let Some(data) = data_dir() else { return };
    let expected: Value = serde_json::from_slice(&fs::read(data.join("detector/expected.json")).unwrap()).unwrap();
    let geometry = Geometry::load(&data.join("detector")).unwrap();
    let records = fs::read(data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")).unwrap();
    let mut options = Options::new(Target::Mep(mep::WriteOptions::default()));
    options.drop_banks = true;
    let mut converter = Converter::new(Vec::new(), options);
    converter.add(&records[..], |skipped| panic!("{skipped}")).unwrap();
    let packet = converter.finish().unwrap().0;

    for device in fast_devices() {
        for (file, feed, layout) in [
            (&records, Feed::Auto, Layout::Allen),
            (&records, Feed::Auto, Layout::Mep),
            (&packet, Feed::Parts, Layout::Allen),
            (&packet, Feed::Whole, Layout::Mep),
        ] {
            let adjust =
                |job: &mut Job| (job.geometry, job.feed, job.layout) = (Some(geometry.clone()), feed, Some(layout));
            let run = try_run(&device, file, &config(&[("events", "gec_count >= 9750")]), adjust).unwrap();
            assert_eq!((run.written_numbers(), run.summary.fed_whole == 10), (vec![6001], feed == Feed::Whole));
            let dump = dumped(&run);
            assert_eq!(dump.len(), 10);
            for (line, expected) in dump.iter().zip(expected["events"].as_array().unwrap()) {
                assert_eq!(line["gec_count"], expected["gec_count"]);
                for detector in ["velo", "ut", "scifi", "muon"] {
                    let (hits, expected) = (&line[format!("{detector}_hits")], &expected[detector]);
                    let found = json!([hits["count"], format!("{:#010X}", hits["crc32"].as_u64().unwrap())]);
                    assert_eq!(
                        found,
                        json!([expected["count"], expected["crc32"]]),
                        "{detector}, {feed:?}, {layout:?}"
                    );
                }
            }
        }
    }
}

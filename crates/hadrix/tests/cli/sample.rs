//! The main job, on LHCb's sample.

use hadrix_test_support::data_dir;
use serde_json::{Value, json};

use crate::common::*;

#[test]
fn trigger_on_the_sample_finds_its_clusters_and_reports_the_selected_tracks() {
    let Some(data) = data_dir() else { return };
    let expected: Value = serde_json::from_slice(&std::fs::read(data.join("detector/expected.json")).unwrap()).unwrap();
    let folder = Folder::new();
    folder.write("lines.toml", LINES);
    for device in devices() {
        let mut command = folder.command("trigger --config lines.toml -o selected.mdf --dump dump.jsonl --json");
        command.arg(data.join("raw/upgrade_mc_minbias_scifi_v5.mdf")).args(["--device", device]);
        command.arg("--geometry").arg(data.join("detector")).arg("--truth").arg(data.join("truth"));
        let summary = finish(&mut command, 0).json();
        assert_eq!(json!([summary["events"], summary["marked"], summary["warnings"]]), json!([10, 0, []]));
        assert_eq!(summary["lines"]["Long"]["candidates"], assert_first_line_has_the_long_tracks(&folder));

        let tracks = &summary["validation"]["velo_tracks"];
        assert!(tracks["events"] == 6 && tracks["categories"]["velo"]["efficiency"].as_f64() > Some(0.96));
        for (dumped, expected) in folder.json_lines("dump.jsonl").iter().zip(items(&expected["events"])) {
            let crc = format!("{:#010X}", dumped["velo_hits"]["crc32"].as_u64().unwrap());
            let (found, velo) = (json!([dumped["event"], dumped["velo_hits"]["count"], crc]), &expected["velo"]);
            assert_eq!(found, json!([expected["event"], velo["count"], velo["crc32"]]));
        }
    }
}

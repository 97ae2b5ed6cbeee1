//! Each variable of the catalog means what it says.

use hadrix_detector::Geometry;
use hadrix_raw_layout::Odin;
use hadrix_selections::{Catalog, Config};
use hadrix_simulation::{Settings, Simulator};
use hadrix_test_support::devices;
use hadrix_trigger::{DEFAULT_CONFIG, catalog};

use crate::common::*;

const BEAM: [f32; 2] = [0.5, -0.25];

fn default_catalog() -> Catalog {
    catalog(&Config::parse(DEFAULT_CONFIG, "default.toml").unwrap(), &[]).unwrap()
}

fn off_centre_geometry() -> Geometry {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("velo_geometry.bin"), Geometry::built_in().velo().to_bytes()).unwrap();
    std::fs::write(folder.path().join("beamline.bin"), BEAM.map(f32::to_le_bytes).concat()).unwrap();
    Geometry::load(folder.path()).unwrap()
}

/// Each variable of a track, in the catalog's order, as an expression that gives a plain number, and its value.
fn closed_forms(track: &Track) -> [(&'static str, f64); 12] {
    let [x, y, z, tx, ty, chi2] = [track.x, track.y, track.z, track.tx, track.ty, track.chi2].map(f64::from);
    let sense = if track.backward { -1.0 } else { 1.0 };
    let theta = tx.hypot(ty).atan2(sense);
    [
        ("n_hits", track.ids.len() as f64),
        ("eta", -(theta / 2.0).tan().ln()),
        ("phi / (1000 mrad)", (sense * ty).atan2(sense * tx)),
        ("if(backward, -1, 1)", sense),
        ("x / (1 mm)", x),
        ("y / (1 um)", y * 1000.0),
        ("z / (1 cm)", z / 10.0),
        ("beam_distance / (1 mm)", (x - f64::from(BEAM[0])).hypot(y - f64::from(BEAM[1]))),
        ("tx", tx),
        ("ty", ty),
        ("chi2", chi2),
        ("ndof", 2.0 * track.ids.len() as f64 - 4.0),
    ]
}

#[test]
fn each_track_variable_has_the_value_of_its_closed_form() {
    let geometry = off_centre_geometry();
    let input = file_of(&[Simulator::new(&geometry, Settings::velo_only()).unwrap().event(1).banks]);
    let run = |device, lines: &[Line]| {
        try_run(device, &input, &config(lines), |job| job.geometry = Some(geometry.clone())).unwrap()
    };
    let devices = devices();
    let tracks = run(&devices[0], &[EVERY_EVENT]).dumped().remove(0).velo_tracks;
    assert_eq!(closed_forms(&tracks[0]).len(), default_catalog().containers[0].columns.len());

    // A track in each quadrant and each sense gets a line for each variable, which accepts only its value.
    let octant = |track: &Track| (track.tx > 0.0, track.ty > 0.0, track.backward);
    let chosen: std::collections::BTreeMap<_, _> = tracks.iter().map(|track| (octant(track), track)).collect();
    assert_eq!(chosen.len(), 8);
    let mut checks = Vec::new();
    for track in chosen.values() {
        for (expression, value) in closed_forms(track) {
            checks.push((track, format!("abs({expression} - ({value})) < {}", 2e-6 * (1.0 + value.abs()))));
        }
    }
    let lines: Vec<Line> = checks.iter().map(|(_, select)| (TRACKS, select.as_str())).collect();
    for device in &devices {
        let selected = run(device, &lines).written()[0].selected();
        for ((track, select), id) in checks.iter().zip(1..) {
            let candidates = selected.iter().find(|(line, _)| *line == id).map_or(&[][..], |(_, found)| found);
            assert!(candidates.contains(&track.ids), "`{select}` refuses {track:?} on {device:?}");
            assert!(candidates.len() < tracks.len(), "`{select}` accepts anything");
        }
    }
}

#[test]
fn each_odin_variable_reads_its_own_field_in_both_versions() {
    let odin = Odin {
        run: 4_000_000_000,
        event: (1 << 52) + 1,
        orbit: 3_000_000_001,
        bunch: 3563,
        event_type: 0x8004,
        trigger_type: 6,
        crossing_type: 2,
        tck: 0x1234_5678,
        ..Odin::default()
    };
    let selects = [
        "run == 4000000000",
        "event == 4503599627370497",
        "orbit == 3000000001",
        "bunch == 3563",
        "bit(event_type, 15) and bit(event_type, 2) and not bit(event_type, 3)",
        "trigger_type == 6",
        "crossing_type == 2",
    ];
    let other = Odin { event: 1 << 52, ..Odin::default() };
    let events = [only_odin(other), vec![odin.encode(6).unwrap()], only_odin(odin), only_odin(other)];
    for device in devices() {
        let written = run(&device, &events, &selects.map(|select| ("events", select))).written();
        assert_eq!(written.iter().map(Written::fired).collect::<Vec<_>>(), [[1, 2, 3, 4, 5, 6, 7]; 2]);
        let header = written[1].0.header();
        assert_eq!((header.run, header.orbit, header.bunch), (odin.run, odin.orbit, 3563));
        assert_eq!(written[1].decisions().tck, odin.tck);
    }
}

#[test]
fn counts_of_hits_and_tracks_serve_lines_of_both_kinds() {
    let middle = toy_with(2, Settings::velo_only());
    let (hits, events) = (middle.velo_hits.len(), [toy(1, 2.0), middle.banks, toy(3, 2.0)]);
    for device in devices() {
        let tracks = run(&device, &events[1..2], &[EVERY_EVENT]).dumped()[0].velo_tracks.len();
        let (by_hits, by_tracks) = (format!("n_velo_hits == {hits}"), format!("n_velo_tracks == {tracks}"));
        let run = run(&device, &events, &[("events", &by_hits), ("events", &by_tracks), (TRACKS, &by_hits)]);
        assert_eq!((run.written_numbers(), run.written()[0].fired()), (vec![2], vec![1, 2, 3]));
        assert_eq!(run.summary.lines[2].candidates, tracks as u64);
    }
}

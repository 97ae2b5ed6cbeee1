//! The figures that the reconstruction must reach, on LHCb's sample and in the toy.

use std::ops::RangeInclusive;

use hadrix_test_support::data_dir;
use serde_json::{Value, json};

use crate::common::*;

const PULL_WIDTH: RangeInclusive<f64> = 0.8..=1.25;

/// `path` leads through the JSON, with dots between the keys.
#[track_caller]
fn assert_within(validation: &Value, path: &str, range: RangeInclusive<f64>) {
    let found = path.split('.').fold(validation, |value, key| &value[key]);
    assert!(found.as_f64().is_some_and(|found| range.contains(&found)), "{path} is {found}, not in {range:?}");
}

#[track_caller]
fn assert_long_tracks_are_good(validation: &Value) {
    assert_within(validation, "long_tracks.categories.long_p_above_5_gev.efficiency", 0.90..=1.0);
    assert_within(validation, "long_tracks.ghost_rate", 0.0..=0.07);
    assert_within(validation, "long_tracks.ghosts_p_above_5_gev.value", 0.0..=0.07);
    assert_within(validation, "long_tracks.malformed", 0.0..=0.0);
    assert_within(validation, "long_tracks.fit.momentum.width", 0.0..=0.012);
    assert_within(validation, "long_tracks.fit.momentum.median", -0.002..=0.002);
    assert_within(validation, "long_tracks.fit.wrong_charge.value", 0.0..=0.002);
}

#[test]
fn the_samples_long_tracks_and_collisions_are_found() {
    let Some(data) = data_dir() else { return };
    for device in devices() {
        let folder = Folder::new();
        let mut command = folder.command(&format!("trigger --json --device {device}"));
        command.arg(data.join("raw/upgrade_mc_minbias_scifi_v5.mdf"));
        command.arg("--geometry").arg(data.join("detector")).arg("--truth").arg(data.join("truth"));
        let validation = &finish(&mut command, 0).json()["validation"];
        assert_eq!(validation["long_tracks"]["categories"]["long_p_above_5_gev"]["particles"], 223);
        assert_long_tracks_are_good(validation);
        assert_eq!(validation["primary_vertices"]["reconstructible"], 31);
        assert_within(validation, "primary_vertices.reconstructible_only.value", 0.93..=1.0);
        assert_within(validation, "primary_vertices.false_vertices", 0.0..=1.0);
    }
}

/// At the usual pile-up, with a J/psi in each event for its muons and its vertex.
fn assert_toy_is_reconstructed(options: &str) {
    let folder = Folder::new();
    folder.run(&format!("simulate -o toy.mdf --events 300 --signal jpsi {options} --save-geometry g --truth truth"), 0);
    for device in devices() {
        let summary = folder.json(&format!("trigger toy.mdf --geometry g --truth truth --device {device}"), 0);
        assert_eq!(summary["warnings"], json!([]));
        let validation = &summary["validation"];
        assert_long_tracks_are_good(validation);
        assert_within(validation, "primary_vertices.efficiency", 0.93..=1.01);
        assert_within(validation, "long_tracks.fit.impact_parameter.ip_chi2_scale", PULL_WIDTH);
        assert_within(validation, "long_tracks.muons.long.efficiency.value", 0.90..=1.0);
        assert_within(validation, "long_tracks.muons.long.misidentification.value", 0.0..=0.12);
        assert_within(validation, "long_tracks.fit.qop.pull.width", PULL_WIDTH);
        let positions = [
            ("long_tracks.fit.impact_parameter", "xy"),
            ("primary_vertices", "xyz"),
            ("vertices.decays.jpsi_to_mu_mu", "xyz"),
        ];
        for (path, axis) in positions.into_iter().flat_map(|(path, axes)| axes.chars().map(move |axis| (path, axis))) {
            assert_within(validation, &format!("{path}.{axis}.pull.width"), PULL_WIDTH);
            assert_within(validation, &format!("{path}.{axis}.pull.median"), -0.3..=0.3);
            assert_within(validation, &format!("{path}.{axis}.pull.not_finite"), 0.0..=0.0);
        }
    }
}

#[test]
fn the_toy_is_reconstructed_with_the_magnet_down_and_the_beam_off_centre() {
    assert_toy_is_reconstructed("--polarity down --beam -0.6,0.4 --seed 1");
}

#[test]
fn the_toy_is_reconstructed_with_the_magnet_up_and_the_beam_off_centre() {
    assert_toy_is_reconstructed("--polarity up --beam 0.8,-0.5 --seed 2");
}

//! Long tracks and vertices: their variables against closed forms, and their reports against the dump.

use hadrix_event_model::{Detector, IdEncoding, LhcbId};
use hadrix_raw_layout::reports::{Links, class};
use hadrix_test_support::devices;
use serde_json::Value;

use crate::common::*;
use crate::signals::*;

type Vector = [f64; 3];

fn dot(a: Vector, b: Vector) -> f64 {
    (0..3).map(|i| a[i] * b[i]).sum()
}

fn length(a: Vector) -> f64 {
    dot(a, a).sqrt()
}

fn cross(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|i| a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3])
}

fn minus(a: Vector, b: Vector) -> Vector {
    [0, 1, 2].map(|i| a[i] - b[i])
}

fn eta(a: Vector) -> f64 {
    (a[2] / a[0].hypot(a[1])).asinh()
}

fn position(object: &Value) -> Vector {
    ["x", "y", "z"].map(|name| real(&object[name]))
}

fn momentum(track: &Value) -> Vector {
    let direction = [real(&track["tx"]), real(&track["ty"]), 1.0];
    direction.map(|part| part / length(direction) / real(&track["qop"]).abs())
}

/// The distance of `point` from the line through `origin` along `direction`.
fn distance(point: Vector, origin: Vector, direction: Vector) -> f64 {
    length(cross(minus(point, origin), direction)) / length(direction)
}

/// The primary vertex at the z that the column `name` gives.
fn primary(event: &Value, row: &Row, name: &str) -> Vector {
    let found = items(&event["primary_vertices"]).iter().map(position).find(|it| it[2] == row.number(name));
    assert!(found.is_some() || items(&event["primary_vertices"]).is_empty());
    found.unwrap_or([f64::NAN; 3])
}

/// How many of a track's IDs are in each detector.
fn hits_of(ids: &[u32]) -> [usize; 4] {
    Detector::ALL.map(|it| ids.iter().filter(|&&id| LhcbId(id).detector(IdEncoding::Y2019) == Some(it)).count())
}

/// Checks `row` against names, values and absolute tolerances, beside a relative one.
#[track_caller]
fn assert_has(row: &Row, ending: &str, expected: &[(&str, f64, f64)]) {
    for &(name, value, tolerance) in expected {
        let found = row.number(&format!("{name}{ending}"));
        let agrees = (found - value).abs() <= tolerance + 1e-5 * value.abs() || (found.is_nan() && value.is_nan());
        assert!(agrees, "{name}{ending} is {found}, not {value}, in {row:?}");
    }
}

fn assert_has_track(row: &Row, ending: &str, track: &Value, event: &Value) {
    let (p, [velo, ut, scifi, muon]) = (momentum(track), hits_of(&ids_of(track)).map(|count| count as f64));
    let exact = [
        ("p", length(p)),
        ("pt", p[0].hypot(p[1])),
        ("px", p[0]),
        ("py", p[1]),
        ("pz", p[2]),
        ("eta", eta(p)),
        ("phi", p[1].atan2(p[0])),
        ("charge", real(&track["qop"]).signum()),
        ("ndof", 2.0 * velo - 4.0),
        ("velo_hits", velo),
        ("ut_hits", ut),
        ("scifi_hits", scifi),
        ("muon_hits", muon),
        ("is_muon", f64::from(muon != 0.0)),
    ];
    assert_has(row, ending, &exact.map(|(name, value)| (name, value, 1e-6)));
    assert_has(
        row,
        ending,
        &["x", "y", "z", "tx", "ty", "chi2", "quality", "ip_chi2"].map(|it| (it, real(&track[it]), 0.0)),
    );
    let own = primary(event, row, &format!("pv_z{ending}"));
    assert_has(row, ending, &[("ip", distance(own, position(track), p), 1e-4)]);
}

#[test]
fn variables_of_long_tracks_and_vertices_have_the_values_of_their_closed_forms() {
    const PION: f64 = 139.570_39;
    const KAON: f64 = 493.677;
    const MUON: f64 = 105.658_375_5;
    for device in fast_devices() {
        let table = tabled(&device, &SIGNALS[..20], &config(&[("long_tracks", "true"), ("vertices", "true")]), |_| ());
        for row in table.of_line("L1") {
            let event = table.event_of(row);
            assert_has_track(row, "", &event["long_tracks"][row.index("candidate")], event);
        }
        assert!(table.of_line("L2").count() > 20);
        for row in table.of_line("L2") {
            let event = table.event_of(row);
            let vertex = &event["vertices"][row.index("candidate")];
            let tracks = [0, 1].map(|i| &event["long_tracks"][real(&vertex["tracks"][i]) as usize]);
            assert_has_track(row, "_1", tracks[0], event);
            assert_has_track(row, "_2", tracks[1], event);
            assert!(["charge_1", "pt_1"].map(|it| row.number(it)) >= ["charge_2", "pt_2"].map(|it| row.number(it)));

            let [a, b] = tracks.map(momentum);
            let p = [0, 1, 2].map(|i| a[i] + b[i]);
            let mass = |m1: f64, m2: f64| ((length(a).hypot(m1) + length(b).hypot(m2)).powi(2) - dot(p, p)).sqrt();
            let doca = dot(minus(position(tracks[0]), position(tracks[1])), cross(a, b)).abs() / length(cross(a, b));
            let flight = minus(position(vertex), primary(event, row, "pv_z"));
            let across = length(cross(flight, p)) / length(flight);
            // Single precision leaves each position uncertain by this much, and the flight's direction with it.
            let (blur, turn) = (1e-4, 1e-4 / length(flight));
            let expected = [
                ("p", length(p), 0.0),
                ("pt", p[0].hypot(p[1]), 1e-3),
                ("charge", tracks.iter().map(|track| real(&track["qop"]).signum()).sum(), 0.0),
                ("m_pipi", mass(PION, PION), 0.0),
                ("m_kpi", mass(KAON, PION), 0.0),
                ("m_pik", mass(PION, KAON), 0.0),
                ("m_kk", mass(KAON, KAON), 0.0),
                ("m_mumu", mass(MUON, MUON), 0.0),
                ("doca", doca, blur),
                ("fd", length(flight), blur),
                ("eta", eta(flight), blur / flight[0].hypot(flight[1])),
                ("dira", dot(flight, p) / length(flight) / length(p), turn),
                ("ip", length(cross(flight, p)) / length(p), blur),
                ("mcor", mass(PION, PION).hypot(across) + across, turn * length(p)),
            ];
            assert_has(row, "", &expected);
            assert_has(row, "", &["x", "y", "z", "chi2"].map(|name| (name, real(&vertex[name]), 0.0)));
            // The vertex lies between its tracks, where they are closest in a plane of constant z.
            let misses: f64 = tracks.iter().map(|it| distance(position(vertex), position(it), momentum(it))).sum();
            assert!(misses < 1.1 * doca + 1e-3, "{row:?}");
        }
    }
}

#[test]
fn reported_vertex_decodes_to_two_tracks_with_exactly_their_ids_in_every_detector() {
    let chosen = tabled(&devices()[0], &SIGNALS[..20], &config(&[("vertices", "is_muon_1 and ut_hits_1 > 0")]), |_| ());
    let events = [&SIGNALS[chosen.rows[0].index("event") - 1], &SIGNALS[1], &SIGNALS[3]].map(Banks::clone);
    for device in devices() {
        let table = tabled(&device, &events, &config(&[("vertices", "true"), EVERY_EVENT]), |_| ());
        let mut in_all_detectors = 0;
        for (event, written) in table.dump.iter().zip(table.run.written()) {
            let report = written.report();
            let selections = report.selections().unwrap();
            let reported = selections.iter().find(|it| it.line == 1).map_or(&[][..], |it| it.candidates);
            assert_eq!(reported.len(), items(&event["vertices"]).len());
            for (&place, vertex) in reported.iter().zip(items(&event["vertices"])) {
                let object = &report.objects[place as usize];
                assert_eq!(object.class, class::VERTEX);
                assert_eq!(object.values[..], ["x", "y", "z", "chi2"].map(|name| real(&vertex[name]) as f32));
                let Links::Objects(parts) = &object.links else { panic!("a vertex links to tracks") };
                assert_eq!(parts.len(), 2);
                for (&part, index) in parts.iter().zip(items(&vertex["tracks"])) {
                    let (object, track) = (&report.objects[part as usize], &event["long_tracks"][real(index) as usize]);
                    let Links::Hits(sequences) = &object.links else { panic!("a track links to hits") };
                    assert_eq!((object.class, sequences.concat()), (class::TRACK, ids_of(track)), "on {device:?}");
                    let state = ["z", "x", "y", "tx", "ty", "qop"].map(|name| real(&track[name]) as f32);
                    assert_eq!(object.values[..6], state);
                    in_all_detectors += usize::from(!hits_of(&sequences.concat()).contains(&0));
                }
            }
        }
        assert_ne!(in_all_detectors, 0);
    }
}

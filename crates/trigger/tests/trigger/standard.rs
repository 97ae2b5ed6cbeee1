//! The default lines, against Allen's requirements written out in Rust.

use std::collections::BTreeSet;

use hadrix_raw_layout::Odin;
use hadrix_test_support::cpu;
use hadrix_trigger::DEFAULT_CONFIG;

use crate::common::*;
use crate::signals::*;

/// Each line on `container`, and whether it accepts an object with the variables `v`.
fn decisions(container: &str, v: impl Fn(&str) -> f64) -> Vec<(&'static str, bool)> {
    let within = |name, low, high| low < v(name) && v(name) < high;
    let both = |name: &str, cut: fn(f64) -> bool| [1, 2].iter().all(|track| cut(v(&format!("{name}_{track}"))));
    match container {
        "long_tracks" => {
            let curve = |alpha: f64| match v("pt") / 1000.0 - alpha {
                t if t > 26.0 => v("ip_chi2") > 7.4,
                t if t > 2.0 && t < 26.0 => {
                    v("ip_chi2").ln() > (t - 2.0).powi(-2) + 1.248 * (26.0 - t) / 26.0 + 7.4_f64.ln()
                }
                _ => false,
            };
            let muon = v("is_muon") == 1.0 && v("chi2") / v("ndof") < 100.0;
            vec![
                ("TrackMVA", curve(0.296) && v("chi2") / v("ndof") < 2.5 && v("pv_z") > -341.0),
                ("TrackMuonMVA", curve(0.0) && muon),
                ("SingleHighPtMuon", muon && v("pt") > 6000.0 && v("p") > 6000.0),
            ]
        }
        "vertices" => {
            let is_d0 = |mass| (v(mass) - 1864.84).abs() < 100.0;
            let stiff = v("pt") > 2000.0 && within("eta", 2.0, 5.0);
            let charm_pair = stiff && v("chi2") < 10.0;
            let charm = charm_pair && both("pt", |it| it > 500.0) && both("ip_chi2", |it| it > 9.0);
            let retuned = both("pt", |it| it > 800.0) && both("ip", |it| it > 0.06) && v("doca") < 0.15;
            let displaced = both("ip_chi2", |it| it > 12.0) && !both("ip_chi2", |it| it < 16.0);
            let heavy = stiff && v("chi2") < 25.0 && v("mcor") > 1000.0 && v("fd_chi2") > 0.0;
            let neutral_kaon = within("m_pipi", 400.0, 600.0) && v("chi2") < 10.0 && v("ip") < 0.3;
            let muons = both("is_muon", |it| it == 1.0) && v("doca") <= 0.2 && v("chi2") < 25.0;
            let for_high_mass = both("pt", |it| it >= 300.0) && both("p", |it| it >= 6000.0);
            let for_low_mass = both("pt", |it| it >= 500.0) && both("p", |it| it >= 3000.0);
            vec![
                ("TwoTrack", heavy && displaced && both("pt", |it| it > 700.0)),
                ("D2KK", charm && is_d0("m_kk")),
                ("D2KPi", charm && (is_d0("m_kpi") || is_d0("m_pik"))),
                ("D2PiPi", charm && is_d0("m_pipi")),
                ("D2KKRetuned", charm_pair && retuned && is_d0("m_kk")),
                ("KsToPiPi", neutral_kaon && both("ip_chi2", |it| it > 100.0)),
                ("DiMuonHighMass", muons && for_high_mass && v("m_mumu") >= 2700.0),
                ("DiMuonLowMass", muons && for_low_mass && both("ip_chi2", |it| it >= 4.0)),
            ]
        }
        "events" => vec![
            ("VeloMicroBias", v("n_velo_tracks") >= 1.0),
            ("Passthrough", true),
            ("GECPassthrough", v("passes_gec") == 1.0),
            ("ODINLumi", v("event_type") as u32 & 0x8 != 0),
            ("ODINNoBias", v("event_type") as u32 & 0x4 != 0),
            ("NoBeam", v("crossing_type") == 0.0),
            ("BeamOne", v("crossing_type") == 1.0),
            ("BeamTwo", v("crossing_type") == 2.0),
            ("BothBeams", v("crossing_type") == 3.0),
        ],
        _ => vec![("BeamGas", v("crossing_type") == 1.0 && v("n_hits") >= 12.0 && within("z", -550.0, -300.0))],
    }
}

const CONTAINERS: [&str; 4] = ["long_tracks", "vertices", "events", TRACKS];

fn without_prescales() -> String {
    DEFAULT_CONFIG.lines().filter(|line| !line.starts_with("prescale")).flat_map(|line| [line, "\n"]).collect()
}

#[test]
fn default_lines_select_the_simulated_candidates_that_meet_their_requirements() {
    let config = without_prescales() + &config(&CONTAINERS.map(|on| (on, "true")));
    for device in fast_devices() {
        let table = tabled(&device, &SIGNALS, &config, |job| job.dump = None);
        let (mut expected, mut found) = (BTreeSet::new(), BTreeSet::new());
        for row in &table.rows {
            let place = (row.index("event"), row.index("candidate"));
            if ["L1", "L2", "L3", "L4"].contains(&row.text("line")) {
                let decisions = decisions(row.text("container"), |name| row.number(name));
                expected.extend(decisions.into_iter().filter(|it| it.1).map(|(line, _)| (line, place)));
            } else {
                found.insert((row.text("line"), place));
            }
        }
        assert_eq!(found, expected, "on {device:?}");
        for line in ["TrackMVA", "TwoTrack", "D2KPi", "DiMuonHighMass"] {
            assert!(table.of_line(line).next().is_some(), "{line} found no signal");
        }
    }
}

/// Objects that some line accepts. After each variable's value come the edges of the cuts on it. A name that ends
/// in `_` stands for that variable of each track.
const ACCEPTED: [&str; 12] = [
    "pt 3296, ip_chi2 99 60.67, chi2 1 5, ndof 2, pv_z 0 -341",
    "pt 3000, ip_chi2 99 60.67, chi2 1 200, ndof 2, is_muon 1 0",
    "pt 30000 26296.5 26000.5, ip_chi2 7.405 7.4, ndof 2, is_muon 1",
    "pt 1900 2400, ip_chi2 1e9, ndof 2",
    "pt 7000 6000, p 7000 6000, chi2 1 200, ndof 2, is_muon 1 0",
    "pt 3000 2000, chi2 1 25, mcor 1500 1000, eta 3 2 5, fd_chi2 1 0, pt_ 900 700, ip_chi2_ 20 12",
    "pt 3000, mcor 1500, eta 3, fd_chi2 1, pt_ 900, ip_chi2_ 14 16",
    "pt 3000 2000, chi2 1 10, eta 3 2 5, pt_ 900 500 800, ip_chi2_ 10 9, ip_ 1 0.06, doca 0.1 0.15, \
     m_kk 1865 1764.84 1964.84, m_pipi 1865 1764.84 1964.84, m_kpi 1865 1764.84 1964.84",
    "pt 3000, eta 3, pt_ 900, ip_chi2_ 10, m_pik 1865 1764.84 1964.84",
    "m_pipi 500 400 600, ip_chi2_ 200 100, chi2 1 10, ip 0.1 0.3",
    "is_muon_ 1 0, pt_ 900 300 500, p_ 7000 3000 6000, m_mumu 3000 2700, doca 0.1 0.2, chi2 1 25, ip_chi2_ 9 4",
    "crossing_type 1 0 2 3, n_hits 15 12, z -400 -550 -300, event_type 0 4 8 3, n_velo_tracks 1 0, passes_gec 1 0",
];

type Object = Vec<(String, f64)>;

/// Each of [`ACCEPTED`], and the same with one variable just below, at, or just above one edge.
fn objects_at_the_edges() -> Vec<Object> {
    let mut all = Vec::new();
    for accepted in ACCEPTED {
        let mut variables: Vec<(String, Vec<f64>)> = Vec::new();
        for (name, numbers) in accepted.split(", ").map(|it| it.split_once(' ').unwrap()) {
            let numbers: Vec<f64> = numbers.split(' ').map(|number| number.parse().unwrap()).collect();
            let endings: &[&str] = if name.ends_with('_') { &["1", "2"] } else { &[""] };
            variables.extend(endings.iter().map(|ending| (format!("{name}{ending}"), numbers.clone())));
        }
        let object: Object = variables.iter().map(|(name, numbers)| (name.clone(), numbers[0])).collect();
        for (place, (name, numbers)) in variables.iter().enumerate() {
            let factors: &[f64] = if name == "event_type" { &[1.0] } else { &[0.9999, 1.0, 1.0001] };
            for value in numbers[1..].iter().flat_map(|edge| factors.iter().map(move |factor| edge * factor)) {
                let mut moved = object.clone();
                moved[place].1 = value;
                all.push(moved);
            }
        }
        all.push(object);
    }
    all
}

/// Simulation seldom comes near a cut. So definitions hide the variables, and give each copy of one event the values of
/// one object.
#[test]
fn each_cut_of_the_default_lines_lies_exactly_where_it_should() {
    let objects = objects_at_the_edges();
    let value = |object: &Object, name: &str| object.iter().find(|it| it.0 == name).map_or(0.0, |it| it.1);
    let mut definitions = "[define]\n".to_owned();
    for name in objects.iter().flatten().map(|(name, _)| name).collect::<BTreeSet<_>>() {
        let values = objects.iter().map(|object| value(object, name)).enumerate().filter(|it| it.1 != 0.0);
        let sum = values.map(|(event, value)| format!("if(event == {event}, {value:?}, 0)")).collect::<Vec<_>>();
        let ending = match name.as_str() {
            "is_muon" | "is_muon_1" | "is_muon_2" | "passes_gec" => " == 1",
            "pt" => " * 1 MeV",
            _ => "",
        };
        definitions += &format!("{name} = '({}){ending}'\n", sum.join(" + "));
    }

    let paired = tabled(&cpu(), &SIGNALS[..20], &config(&[("vertices", "true")]), |job| job.dump = None).rows;
    let smallest = &SIGNALS[paired.iter().min_by_key(|row| row.index("n_velo_hits")).unwrap().index("event") - 1];
    let odin = Odin::decode(smallest[0].as_bank()).unwrap();
    let copy = |event| [&[Odin { event, ..odin }.encode(7).unwrap()], &smallest[1..]].concat();
    let input = file_of(&(0..objects.len() as u64).map(copy).collect::<Vec<_>>());
    let config = without_prescales().replace("[define]\n", &definitions);
    let run = try_run(&cpu(), &input, &config, |job| job.dump = None).unwrap_or_else(|error| panic!("{error}"));

    assert_eq!(run.summary.written, objects.len() as u64);
    for (object, written) in objects.iter().zip(run.written()) {
        let all = CONTAINERS.into_iter().flat_map(|container| decisions(container, |name| value(object, name)));
        let expected: Vec<&str> = all.filter(|it| it.1).map(|it| it.0).collect();
        let fired: Vec<&str> =
            written.fired().iter().map(|&id| &*run.summary.lines[usize::from(id) - 1].name).collect();
        assert_eq!(fired, expected, "for {object:?}");
    }
    assert!(run.summary.lines.iter().all(|line| line.events != 0), "{:?}", run.summary.lines);
}

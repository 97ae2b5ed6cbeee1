//! Decays in model files, and what is refused.

use super::*;
use crate::fixture::starts;

const SMALL: &str = r#"
[observables]
m12_sq = { range = [0, 3] }
m13_sq = { range = [0, 3] }
[parameters]
a = { start = 0.5 }
[decays.d]
parent = 1.86484
daughters = [0.135, 0.14, 0.14]
radius = 1.5
parent_radius = 5
[decays.d.components]
rho = { shape = "breit_wigner", pair = 12, spin = 1, mass = 0.775, width = 0.15 }
flat = { shape = "non_resonant", coefficient = ["a", 0] }
[fit]
model = "d"
"#;

#[test]
fn a_saved_model_has_the_same_likelihood() {
    let folder = tempfile::tempdir().unwrap();
    flat(PIONS, 2000).write(folder.path().join("flat.csv")).unwrap();
    let keys = "radius = 1.5\nconvention = 'goofit'\nidentical = 23\nsquare = 13\npolar = true\nobservables = ['m13_sq', 'm12_sq']\n\
                simulation = { file = 'flat.csv', cut = 'm12_sq < 2.9', weight = '1 + d.m23_sq' }";
    let text = SMALL
        .replace("radius = 1.5", keys)
        .replace("spin = 1", "spin = 1, normalised_barriers = false, cp = [0.1, 0.2]");
    std::fs::write(folder.path().join("first.toml"), text).unwrap();
    let from_file = Model::read(folder.path().join("first.toml")).unwrap();
    assert_eq!(from_file.files().count(), 1);
    let data = points(&[[1.5, 1.2], [0.9, 1.4]]).with("t", vec![0.1, 0.5]).unwrap();
    for model in [from_file, everything(), mixing(", 0, 0.1")] {
        model.save(folder.path().join("saved.toml")).unwrap();
        let saved = Model::read(folder.path().join("saved.toml")).unwrap();
        let [first, second] = [&model, &saved].map(|it| Fit::new(it, &data, &cpu()).unwrap().nll(&starts(it)).unwrap());
        assert_eq!(first, second);
    }
}

#[test]
fn faults_are_refused_with_their_cause() {
    for (old, new, words) in [
        ("parent = 1.86484", "parent = 1864.84", "in GeV, not MeV"),
        ("parent = 1.86484", "parent = 0.4", "heavier than its daughters"),
        ("[0.135, 0.14, 0.14]", "[0.135, 0.14]", "three masses"),
        ("parent_radius = 5", "", "needs a `radius` and a `parent_radius`"),
        ("parent_radius = 5", "parent_radius = 5\nidentical = 12", "masses differ"),
        ("parent_radius = 5", "parent_radius = 5\nconvention = 'gofit'", "did you mean `goofit`"),
        ("parent_radius = 5", "parent_radius = 5\nobservables = ['s', 't']", "`s` is no such one"),
        ("parent_radius = 5", "parent_radius = 5\nveto = 'm12_sq > 0'", "no part of it is left"),
        ("parent_radius = 5", "parent_radius = 5\nveto = 'm12_sq > a'", "the two squared masses alone"),
        ("parent_radius = 5", "parent_radius = 5\nefficiency = 'd'", "cannot be made of the decay"),
        ("parent_radius = 5", "parent_radius = 5\ngrid = [0, 10]", "1 to 4000 cells"),
        ("pair = 12", "pair = 21", "which is 12, 13 or 23"),
        ("spin = 1, ", "", "needs a `spin`"),
        ("spin = 1", "spin = 9", "from 0 to 8"),
        ("width = 0.15", "widht = 0.15", "did you mean `width`"),
        (", width = 0.15", "", "needs a `width`"),
        ("width = 0.15", "width = -0.15", "the width of `rho` is -0.15"),
        ("width = 0.15", "width = 'm12_sq'", "not on an observable"),
        ("width = 0.15", "width = 0.15, symmetrise = true", "no Bose symmetry"),
        ("[\"a\", 0]", "[\"a\"]", "pairs of numbers"),
        ("[\"a\", 0]", "[\"b\", 0]", "`b` is not declared"),
        ("non_resonant\"", "spline\", pair = 12, knots = [1, 2], values = [[1, 0]]", "2 knots, but 1 `values`"),
        ("model = \"d\"", "model = 'd'\ncost = 'binned'", "needs the unbinned cost"),
        ("model = \"d\"", "model = 'conjugate(2 * d)'", "needs a decay here"),
        ("model = \"d\"", "model = 'mixing(d, d, m12_sq, 1, 0, 0)'", "must be the decay time"),
        ("model = \"d\"", "model = 'convolve(m12_sq, d, gaussian(m12_sq, 0, 1))'", "no convolution across"),
    ] {
        assert!(SMALL.contains(old), "{old}");
        let model = Model::parse(&SMALL.replace(old, new), "d.toml");
        let error = model.and_then(|model| Fit::new(&model, &points(&[[1.5, 1.2]]), &cpu())?.minimize()).unwrap_err();
        assert!(error.to_string().contains(words), "{new}: {error}");
    }
    let odd = plane(&[]).decay(decay(PIONS, [resonance("rho", 23, 1, 0.775, 0.15)]).identical(23)).build("d");
    assert!(odd.unwrap_err().to_string().contains("odd spin"));
    let other = plane(&[]).decay(decay(PIONS, [])).decay(Decay::new("k", D0, UNLIKE)).build("d + k").unwrap();
    assert!(other.generator().events(1).generate().unwrap_err().to_string().contains("same observables and masses"));
}

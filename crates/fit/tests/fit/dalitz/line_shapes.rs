//! Amplitudes against GooFit's, and against the published formulas.

use hadrix_fit::dalitz::{Convention, Frame};
use hadrix_test_support::data_dir;
use serde_json::Value;

use super::*;
use crate::fixture::{assert_relative, fits};

fn shape(name: &str, shape: LineShape, pair: u32, parameters: &[(&str, f64)]) -> Component {
    parameters.iter().fold(Component::new(name, shape).pair(pair), |component, (key, value)| component.with(key, value))
}

fn gounaris_sakurai() -> Component {
    shape("gounaris_sakurai", LineShape::GounarisSakurai, 23, &[("mass", 0.775), ("width", 0.149)])
}

pub fn flatte() -> Component {
    shape("flatte", LineShape::Flatte, 23, &[("mass", 0.965), ("coupling", 0.165), ("ratio", 4.21)])
}

pub fn lass(pair: u32) -> Component {
    let own = [("mass", 1.44), ("width", 0.19), ("scattering_length", 0.113), ("effective_range", -33.8)];
    shape("lass", LineShape::Lass, pair, &own)
        .with("phase", -1.9)
        .with("background", 0.96)
        .with("background_phase", 0.1)
}

pub fn rho_omega() -> Component {
    let own = [("omega_mass", 0.782), ("omega_width", 0.0085), ("mass", 0.775), ("width", 0.149), ("delta", 0.002)];
    shape("rho_omega", LineShape::RhoOmega, 23, &own).with("direct_re", 0.5).with("direct_im", 0.2)
}

pub fn gaussian() -> Component {
    shape("gaussian", LineShape::Gaussian, 13, &[("mass", 1.0), ("sigma", 0.2)])
}

pub fn spline() -> Component {
    let empty = Component::new("spline", LineShape::Spline).pair(12).knots([0.1, 0.5, 0.9, 1.6, 2.4]);
    empty.value(1, 0).value(2, 1).value(-1, 2).value(0.5, -1).value(1, 0.3)
}

pub fn k_matrix() -> Component {
    (0..10).fold(Component::new("k_matrix", LineShape::KMatrix).pair(23), |it, index| it.value(index + 1, 3 - index))
}

fn value(decay: Decay, at: [f64; 2]) -> [f64; 2] {
    amplitudes(&plane(&[]).decay(decay).build("d").unwrap(), "d", "", &points(&[at]))[0]
}

#[test]
fn goofit_convention_gives_goofits_values() {
    for (component, expected) in [
        (resonance("scalar", 12, 0, 1.43, 0.27), [1.2693405087, 0.84750649341]),
        (resonance("vector", 13, 1, 0.892, 0.05), [-0.37190051961, 0.089600480845]),
        (resonance("tensor", 23, 2, 1.275, 0.185), [-2.9272031344, -0.55426886528]),
        (gounaris_sakurai(), [-0.37108128809, 0.20469080691]),
        (flatte(), [-1.0040340880, 2.5718650106]),
        (lass(12), [0.25022355143, -0.92428434142]),
        (rho_omega(), [-0.37076797956, 0.20464443894]),
        (gaussian(), [4.4618603045, 0.0]),
        (spline(), [0.10727362187, -0.61680304615]),
    ] {
        let what = format!("{component:?}");
        assert_complex(
            value(decay(UNLIKE, [component]).convention(Convention::GooFit), [1.5, 1.2]),
            expected,
            1e-10,
            &what,
        );
    }
}

#[test]
fn published_convention_agrees_with_a_separate_calculation() {
    for point in published()["points"].as_array().unwrap() {
        let spins = (0..6).map(|spin| (format!("spin_{spin}"), resonance("r", 13, spin, 1.1, 0.15)));
        let others = [
            ("below_threshold", resonance("r", 12, 1, 0.5, 0.1)),
            ("beyond_the_end", resonance("r", 23, 2, 1.7, 0.25)),
            ("in_parent", resonance("r", 12, 1, 0.892, 0.05)),
            ("gounaris_sakurai", gounaris_sakurai()),
            ("rho_omega", rho_omega()),
            ("lass", lass(13)),
            ("spline", spline()),
            ("k_matrix", k_matrix()),
        ];
        for (name, component) in spins.chain(others.map(|(name, component)| (name.to_owned(), component))) {
            let decay =
                decay(UNLIKE, [component]).frame(if name == "in_parent" { Frame::Parent } else { Frame::Resonance });
            assert_complex(value(decay, pair(&point["at"])), pair(&point["amplitudes"][&name]), 1e-10, &name);
        }
    }
}

#[test]
fn example_has_goofits_amplitudes_and_integral() {
    let Some(folder) = data_dir() else { return };
    let file: Value = serde_json::from_slice(&std::fs::read(folder.join("fit/goofit-dalitz.json")).unwrap()).unwrap();
    let (known, number) = (file["points"].as_array().unwrap(), |value: &Value| value.as_f64().unwrap());
    let data = points(&known.iter().map(|it| [number(&it["m12_sq"]), number(&it["m13_sq"])]).collect::<Vec<_>>());
    for convention in ["published", "goofit"] {
        let text =
            EXAMPLE.replace("radius = 1.5", &format!("radius = 1.5\ngrid = [240, 240]\nconvention = '{convention}'"));
        let model = Model::parse(&text, "example.toml").unwrap();
        for name in known[0]["amplitudes"].as_object().unwrap().keys() {
            for (found, point) in amplitudes(&model, "d0", name, &data).into_iter().zip(known) {
                assert_complex(found, pair(&point["amplitudes"][name]), 1e-11, name);
            }
        }
        for ((point, [re, im]), density) in
            known.iter().zip(amplitudes(&model, "d0", "", &data)).zip(model.density(&data).unwrap())
        {
            assert_relative(re * re + im * im, number(&point["intensity"]), 1e-11, "intensity");
            assert_relative(
                (re * re + im * im) / density,
                number(&file["normalisation"]["integral"]),
                1e-11,
                "integral",
            );
        }
        for (label, mut fit) in fits(&model, &data) {
            let nll = fit.nll(&crate::fixture::starts(&model)).unwrap();
            assert_relative(nll, number(&file["nll_of_points"]["value"]), 1e-11, label);
        }
    }
}

#[test]
fn identical_daughters_give_the_sum_over_their_exchanges() {
    let sum = |parts: &[[f64; 2]]| [0, 1].map(|part| parts.iter().map(|it| it[part]).sum());
    for component in [resonance("r", 12, 1, 0.775, 0.15), resonance("r", 13, 2, 1.2, 0.2), lass(13), spline(), flatte()]
    {
        let plain = |at| value(decay(PIONS, [component.clone()]), at);
        let found = value(decay(PIONS, [component.clone()]).identical(23), [0.7, 1.6]);
        assert_complex(found, sum(&[plain([0.7, 1.6]), plain([1.6, 0.7])]), 1e-12, "two");
    }
    let (three, [a, b]) = (decay([0.135; 3], [resonance("r", 12, 2, 1.2, 0.2)]), [0.7, 1.6]);
    let c = D0 * D0 + 3.0 * 0.135 * 0.135 - a - b;
    let all = [[a, b], [b, a], [a, c], [c, a], [b, c], [c, b]].map(|at| value(three.clone(), at));
    assert_complex(value(three.identical(123), [a, b]), sum(&all), 1e-12, "three");
}

#[test]
fn goofits_flag_adds_its_second_term() {
    let value = |component: Component| value(decay(UNLIKE, [component]).convention(Convention::GooFit), [1.5, 1.2]);
    let vector = |pair| resonance("r", pair, 1, 0.892, 0.05);
    for (component, second) in [(vector(12), 13), (vector(13), 23), (vector(23), 12), (flatte(), 23), (spline(), 13)] {
        let [first, second] = [component.clone(), component.clone().pair(second)].map(value);
        assert_complex(value(component.symmetrise(true)), [first[0] + second[0], first[1] + second[1]], 1e-12, "sum");
    }
    assert_eq!(value(gounaris_sakurai().symmetrise(true)), value(gounaris_sakurai()));
}

#[test]
fn unnormalised_barriers_follow_each_convention() {
    // A pole this far away leaves the numerator alone. It is A (m0^2 - s) within 1e-9.
    let numerator = |convention, spin, is_normalised, radii: [f64; 2]| {
        let component = resonance("r", 12, spin, 1.6, 1e-12).normalised_barriers(is_normalised);
        value(decay(UNLIKE, [component]).convention(convention).radii(radii[0], radii[1]), [1.5, 1.2])[0]
    };
    let square = |m: f64, a: f64, b: f64| (m * m - (a + b).powi(2)) * (m * m - (a - b).powi(2)) / (4.0 * m * m);
    let (z, parents) =
        (2.25 * square(1.5_f64.sqrt(), UNLIKE[0], UNLIKE[1]), 25.0 * square(D0, 1.5_f64.sqrt(), UNLIKE[2]));
    let tensor = |z: f64| 13.0 * z / (z - 3.0).powi(2) + 9.0 * z * z;
    for (convention, spin, expected) in [
        (Convention::GooFit, 1, 4.0 * z * parents),
        (Convention::GooFit, 2, tensor(z) * tensor(parents)),
        (Convention::Published, 1, 4.0 / (1.0 + z) / (1.0 + parents * D0 * D0 / 1.5)),
    ] {
        let ratio = numerator(convention, spin, false, [1.5, 5.0]) / numerator(convention, spin, true, [0.0; 2]);
        assert_relative(ratio * ratio, expected, 1e-9, format_args!("{convention:?}, spin {spin}"));
    }
}

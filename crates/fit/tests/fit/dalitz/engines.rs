//! Both engines on both devices, with cached amplitudes and exact gradients.

use hadrix_fit::{Engine, Observable};

use super::line_shapes::*;
use super::*;
use crate::fixture::{assert_agree, assert_derivatives, evaluate, fits, starts};

/// Each line shape with a free parameter, a free efficiency, a veto and a background.
pub fn everything() -> Model {
    let components = [
        resonance("vector", 12, 1, "mass", "0.2 * width").with("radius", "1 + a"),
        resonance("tensor", 13, 2, 1.4, "0.3 * width").coefficient("a", "b").polar(true),
        flatte().with("ratio", "4 * width").coefficient(0.2, "b"),
        lass(13).with("background_phase", "b"),
        rho_omega().with("direct_re", "a").with("width", "0.15 * width"),
        gaussian().with("mass", "mass").coefficient(0.1, 0),
        Component::new("spline", LineShape::Spline)
            .pair(12)
            .knots([0.3, 1.5, 3.1])
            .value("a", 0)
            .value(1, "b")
            .value(0, 0),
        Component::new("k", LineShape::KMatrix).pair(23).value("a", 1).coefficient(0.5, 0),
        Component::new("flat", LineShape::NonResonant).coefficient("b", 1),
    ];
    let decay = decay(UNLIKE, components).efficiency("1 + slope * m13_sq").veto("0.3 < d.m23_sq < 0.35");
    let parameters = [("mass", 1.0), ("width", 1.1), ("a", 0.4), ("b", -0.3), ("slope", 0.2), ("f", 0.8)];
    plane(&parameters).decay(decay).build("f * d + (1 - f) * pdf(exp(-slope * m12_sq))").unwrap()
}

/// With a resolution for each event if `sigma` is a column.
pub fn mixing(arguments: &str) -> Model {
    let parameters = [&RHOS[..2], &[("tau", 0.41), ("x", 0.3), ("y", 0.2)]].concat();
    let rho = |name, pair| resonance(name, pair, 1, 0.775, 0.15);
    let decay =
        decay(PIONS, [rho("plus", 12), rho("minus", 13).coefficient("a", "b"), resonance("f0", 23, 0, 0.98, 0.07)]);
    let builder = plane(&parameters).observable(Observable::new("t", -0.5, 4.0)).decay(decay);
    builder.build(format!("mixing(d, mirror(d), t, tau, x, y{arguments})")).unwrap()
}

#[test]
fn engines_and_devices_agree_and_gradients_are_exact() {
    let times = |scale: f64| (0..700).map(|row| 0.1 + scale * f64::from(row)).collect();
    let timed = flat(PIONS, 700).with("t", times(3e-3)).and_then(|table| table.with("sigma", times(1e-4))).unwrap();
    for (model, data) in [(everything(), flat(UNLIKE, 700)), (mixing(", 0.01, sigma, 0.9, 0.2"), timed)] {
        let (mut fits, start) = (fits(&model, &data), starts(&model));
        let moved: Vec<f64> = start.iter().map(|value| 1.02 * value).collect();
        for at in [&start, &moved, &start] {
            assert_agree(&mut fits, at, "a decay");
        }
        assert_derivatives(&mut fits[0].1, &moved, "a decay");
    }
}

#[test]
fn what_is_cached_follows_every_parameter() {
    let components = [
        resonance("first", 12, 1, "mass", 0.15),
        resonance("second", 13, 1, "mass", "width").coefficient("a", 0.2),
        resonance("third", 23, 0, 1.0, "0.5 * width"),
        resonance("fixed", 23, 2, 1.27, 0.18),
    ];
    let builder = plane(&[("mass", 0.775), ("width", 0.15), ("a", 0.7), ("slope", 0.2)]);
    let model = builder.decay(decay(PIONS, components).efficiency("1 + slope * m12_sq")).build("d").unwrap();
    let data = flat(PIONS, 300);
    let (mut used, mut at) = (fits(&model, &data), starts(&model));
    for place in 0..at.len() {
        at[place] *= 1.03;
        let values: Vec<_> = used.iter_mut().map(|(_, fit)| evaluate(fit, &at)).collect();
        let fresh = evaluate(&mut Fit::new(&model, &data, &cpu()).unwrap(), &at);
        for ((label, _), (value, gradient, _)) in used.iter().zip(values) {
            assert!((value - fresh.0).abs() < 1e-9, "{label} after parameter {place}");
            assert!(
                gradient.iter().zip(&fresh.1).all(|(a, b)| (a - b).abs() < 1e-8),
                "{label} after parameter {place}"
            );
        }
    }
}

#[test]
fn free_masses_and_widths_are_recovered_by_every_engine() {
    let rho = |name, pair| resonance(name, pair, 1, "mass", "width");
    let decay = decay(PIONS, [rho("plus", 12), rho("minus", 13).coefficient("a", "b")]);
    let truth = plane(&[("mass", 0.775), ("width", 0.15), ("a", 0.7), ("b", 0.2)]).decay(decay).build("d").unwrap();
    let (mut model, data) = (truth.clone(), draw(&truth, 5000));
    [("mass", 0.74), ("width", 0.2), ("a", 1.0)].into_iter().for_each(|(name, start)| model.set(name, start).unwrap());
    let results: Vec<_> = fits(&model, &data).iter_mut().map(|(_, fit)| fit.minimize().unwrap()).collect();
    for result in &results {
        assert_recovered(&truth, result);
        for (found, first) in result.parameters.iter().zip(&results[0].parameters) {
            assert!(
                (found.value - first.value).abs() < 0.05 * first.error
                    && (found.error / first.error - 1.0).abs() < 0.01
            );
        }
    }
}

#[test]
fn a_model_may_have_a_hundred_resonances_and_a_fit_many_models() {
    let one = |index: u32| {
        resonance(&format!("r{index}"), [12, 13, 23][index as usize % 3], index % 2, 0.5 + 0.01 * f64::from(index), 0.4)
    };
    let many = decay(PIONS, (0..100).map(|index| one(index).coefficient(f64::from(index).cos(), "a")));
    let named = |index| Decay::new(format!("d{index}"), D0, PIONS).radii(1.5, 5.0).component(one(index));
    let builder = (0..24).map(named).fold(plane(&[("a", 0.1)]).decay(many), ModelBuilder::decay);
    let model = builder.build((0..24).fold("d".to_owned(), |sum, index| format!("{sum} + 0.01 * d{index}"))).unwrap();
    assert_agree(&mut fits(&model, &points(&[[1.5, 1.2], [0.6, 0.7]])), &[0.2], "many");
}

#[test]
fn the_walk_skips_the_waves_and_finds_the_masses_once() {
    let model = Model::parse(EXAMPLE, "example.toml").unwrap();
    let fit = Fit::with_engine(&model, &points(&[[1.5, 1.2]]), &cpu(), Engine::Table).unwrap();
    let text = fit.gpu_programs().unwrap().remove(0).main.text;
    assert_eq!((text.matches("node.skip_child();").count(), text.matches("nullptr").count()), (16, 16));
    // No wave's code has a mass or a radius in it.
    assert!(!text.contains("1.86484") && !text.contains("0.1349766"));
}

//! Integrals over the Dalitz plot, against closed forms and brute force.

use hadrix_fit::{CaveatKind, Observable, Template};
use proptest::prelude::*;

use super::line_shapes::*;
use super::*;
use crate::fixture::{assert_relative, has_caveat, warns};

/// With massless daughters and a parent of mass 1, the plot is the triangle below `m12_sq + m13_sq = 1`.
fn triangle() -> Decay {
    Decay::new("d", 1.0, [0.0; 3])
}

fn integral(builder: ModelBuilder, formula: &str) -> f64 {
    let model = builder.extended(true).build(formula).unwrap();
    let result = Fit::new(&model, &points(&[[0.05, 0.06]]), &cpu()).unwrap().at_start().unwrap();
    result.terms().map(|term| term.value).sum()
}

#[test]
fn narrow_resonances_in_all_three_pairs_are_integrated_to_1e_7() {
    let components = [
        resonance("kstar", 12, 1, 0.892, 0.05),
        resonance("phi", 13, 1, 1.019, 0.0042).coefficient(0.1, -0.2),
        resonance("omega", 23, 1, 0.782, 0.0085).coefficient(0.3, 0.1),
    ];
    let known: Vec<f64> = serde_json::from_value(published()["integrals"].take()).unwrap();
    for square in [12, 13, 23] {
        let model = plane(&[]).decay(decay(UNLIKE, components.clone()).square(square)).build("d").unwrap();
        let (at, result) = (points(&[[1.5, 1.2]]), at_start(&model, &points(&[[1.5, 1.2]])));
        let ([re, im], density) = (amplitudes(&model, "d", "", &at)[0], model.density(&at).unwrap()[0]);
        assert_relative((re * re + im * im) / density, known[3], 1e-7, "the fit's integral");
        assert_relative(result.integral.value, known[3], 1e-7, "that of the fractions");
        for (fraction, alone) in result.fractions.iter().zip(&known) {
            assert_relative(fraction.value, alone / known[3], 1e-7, &fraction.name);
        }
        assert!(result.accuracy < 1e-6 && result.points < 150_000, "{result:?}");
    }
}

#[test]
fn every_line_shape_has_one_integral_whichever_way_the_lines_run() {
    for component in [
        flatte(),
        lass(12),
        rho_omega(),
        gaussian(),
        spline(),
        Component::new("k_matrix", LineShape::KMatrix).pair(23).value(1, 2).value(0, 1),
        resonance("r", 13, 3, 1.1, 0.1),
    ] {
        let results = [12, 23].map(|square| {
            at_start(
                &plane(&[]).decay(decay(UNLIKE, [component.clone()]).square(square)).build("d").unwrap(),
                &points(&[[1.5, 1.2]]),
            )
        });
        assert_relative(results[0].integral.value, results[1].integral.value, 3e-6, &results[0].fractions[0].name);
        assert!(results.iter().all(|it| it.accuracy < 3e-6), "{:?}", results.map(|it| (it.accuracy, it.points)));
    }
}

#[test]
fn vetoes_and_ranges_are_cut_out_exactly() {
    for (veto, area) in [
        ("0 > 1", 0.5),
        ("0.5 < m12_sq < 0.6", 0.5 - 0.045),
        ("abs(d.m23_sq - 0.3) < 0.001", 0.5 - 0.0014),
        ("(m13_sq - 0.3)^2 < 1e-6 or 0.2 < d.m23_sq < 0.4", 0.5 - 0.0014 - 0.14 + 0.0004),
    ] {
        assert_relative(integral(plane(&[]).decay(triangle().veto(veto)), "intensity(d)"), area, 1e-9, veto);
    }
    let ranges = Model::builder().observable(Observable::new("m12_sq", 0.0, 0.5));
    let ranges = ranges.observable(Observable::within("m13_sq", [[0.0, 0.1], [0.2, 1.0]]));
    assert_relative(integral(ranges.decay(triangle()), "intensity(d)"), 0.375 - 0.05, 1e-9, "ranges");
}

#[test]
fn efficiencies_are_integrated_as_formulas_and_as_histograms() {
    let with = |efficiency: &str| plane(&[]).decay(triangle().efficiency(efficiency));
    assert_relative(integral(with("m12_sq * m13_sq^2"), "intensity(d)"), 1.0 / 60.0, 1e-9, "monomial");
    // The square has the area 1, and each of its variables the mean 1/2.
    for (square, efficiency, mean) in [(12, "1", 1.0), (13, "d.m_prime", 0.5), (23, "d.theta_prime^2", 1.0 / 3.0)] {
        let flat =
            Decay::new("d", 1.0, [0.1, 0.2, 0.15]).square(square).efficiency(format!("{efficiency} / d.jacobian"));
        let model = plane(&[]).decay(flat).extended(true).build("intensity(d)").unwrap();
        let result = Fit::new(&model, &points(&[[0.35, 0.3]]), &cpu()).unwrap().at_start().unwrap();
        assert_relative(result.terms().next().unwrap().value, mean, 1e-6, efficiency);
    }
    // Bins of 0.5 have the areas 1/4, 1/8, 1/8 and 0.
    let axes = ["u", "v"].map(|name| Observable::new(name, 0.0, 1.0).bins(2));
    let model = with("h(m12_sq, m13_sq)")
        .template(Template::histogram("h", axes).contents([1.0, 2.0, 4.0, 8.0]))
        .build("d")
        .unwrap();
    assert_relative(model.density(&points(&[[0.1, 0.1]])).unwrap()[0], 1.0, 1e-9, "histogram");
    assert_eq!(model.density(&points(&[[0.6, 0.6]])).unwrap()[0], 0.0);
}

#[test]
fn a_narrow_peak_in_a_background_is_normalised_within_the_boundary() {
    for axis in ["m12_sq", "d.m23_sq"] {
        let model = plane(&[]).decay(triangle()).build(format!("0 * d + gaussian({axis}, 0.3, 0.0005)")).unwrap();
        let expected = 1.0 / (0.7 * 0.0005 * std::f64::consts::TAU.sqrt());
        assert_relative(model.density(&points(&[[0.3, 0.4]])).unwrap()[0], expected, 1e-6, axis);
    }
}

#[test]
fn a_grid_that_is_too_coarse_for_the_events_is_a_caveat() {
    let data = draw(&plane(&RHOS).decay(rhos()).build("d").unwrap(), 20_000);
    let result = fitted(&plane(&RHOS).decay(rhos().grid([40, 40])).build("d").unwrap(), &data);
    assert!(has_caveat(&result, CaveatKind::InexactIntegral), "{result}");
    assert_eq!(result.categories[0].decays[0].method, "grid");
}

#[test]
fn a_weighted_simulation_brings_its_own_efficiency() {
    const EFFICIENCY: &str = "(0.1 + m12_sq)";
    let data = draw(&plane(&RHOS).decay(rhos().efficiency(EFFICIENCY)).build("d").unwrap(), 3000);
    let model = |events| {
        plane(&RHOS)
            .decay(rhos().simulation_table(flat(PIONS, events)).simulation_weight(EFFICIENCY))
            .build("d")
            .unwrap()
    };
    let (large, exact) =
        (model(200_000), fitted(&plane(&RHOS).decay(rhos().efficiency(EFFICIENCY)).build("d").unwrap(), &data));
    let result = Fit::new(&large, &data, &cpu())
        .and_then(|mut fit| fit.minimize().and_then(|it| fit.with_goodness(it)))
        .unwrap();
    assert!(result.is_valid() && result.goodness.unwrap().p_value > 1e-3, "{result}");
    for (found, exact) in result.parameters.iter().zip(&exact.parameters) {
        assert!((found.value - exact.value).abs() < 0.6 * exact.error, "{result}");
    }
    assert!(large.generator().warnings()[0].contains("without its efficiency"));
    assert!(warns(&fitted(&model(20_000), &data), "use more simulation"));
    assert!(has_caveat(&fitted(&model(1000), &data), CaveatKind::InexactIntegral));
}

#[test]
fn the_quadrature_follows_a_narrow_resonance_whose_mass_is_free() {
    let model = |mass| {
        let omega = resonance("omega", 23, 1, "mass", 0.002).coefficient(0.3, 0.1);
        plane(&[("mass", mass)]).decay(decay(PIONS, [resonance("rho", 12, 1, 0.775, 0.15), omega])).build("d").unwrap()
    };
    let data = draw(&model(0.782), 3000);
    let [near, far] = [0.782, 0.776].map(|start| fitted(&model(start), &data));
    assert_recovered(&model(0.782), &far);
    assert!((near.nll - far.nll).abs() < 0.01 && far.categories[0].decays[0].accuracy < 3e-6, "{near}{far}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 8, rng_seed: proptest::test_runner::RngSeed::Fixed(8), ..Default::default() })]

    #[test]
    fn any_resonance_in_any_decay_has_one_integral_whichever_way_the_lines_run(
        parent in 0.5..6.0,
        shares in prop::array::uniform3(0.01..0.3),
        (pair, spin) in (prop::sample::select(&[12, 13, 23][..]), 0..4_u32),
        (mass, width) in (0.1..1.0, -3.0..-0.7_f64),
    ) {
        let component = resonance("r", pair, spin, mass * parent, 10_f64.powf(width) * parent);
        let decay = Decay::new("d", parent, shares.map(|share| share * parent)).radii(1.5, 4.0).component(component);
        let integrals = [12, 13].map(|square| {
            let model = declare(&[("m12_sq", 0.0, 40.0), ("m13_sq", 0.0, 40.0)], &[]).decay(decay.clone().square(square)).build("d").unwrap();
            at_start(&model, &draw(&model, 10)).integral.value
        });
        prop_assert!((integrals[0] / integrals[1] - 1.0).abs() < 1e-5, "{integrals:?}");
    }
}

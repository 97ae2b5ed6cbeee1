//! Fractions, their errors, and plots.

use hadrix_fit::{Blinding, Map, View};

use super::*;
use crate::fixture::{assert_near, assert_relative, devices};

/// Pitfall 10.
#[test]
fn fractions_are_integrals_without_efficiency_that_add_up_to_one_whatever_the_data() {
    let plain = plane(&RHOS).decay(rhos()).build("d").unwrap();
    let selected =
        plane(&RHOS).decay(rhos().efficiency("m12_sq^2").veto("m13_sq > 2").grid([50, 50])).build("d").unwrap();
    let result = at_start(&plain, &draw(&plain, 500));
    let other = at_start(&selected, &points(&[[0.6, 1.1], [1.9, 0.6]]));
    for (a, b) in result.fractions.iter().zip(&other.fractions) {
        assert_relative(a.value, b.value, 1e-12, &a.name);
    }
    let interference: f64 = result.interference.iter().map(|(_, fraction)| fraction.value).sum();
    assert!(interference.abs() > 0.01 && result.interference.len() == 3);
    assert_near(result.total.value + interference, 1.0, 1e-12, "the sum");

    // The mean over flat events, which is good to about a percent.
    let flat = flat(PIONS, 100_000);
    let mean = |name| amplitudes(&plain, "d", name, &flat).iter().map(|[re, im]| re * re + im * im).sum::<f64>();
    assert_relative(result.fractions[2].value, 3.25 * mean("f0") / mean(""), 0.03, "f0");
}

#[test]
fn pulls_of_coefficients_and_fractions_are_unit_gaussians() {
    let model = plane(&RHOS).decay(rhos()).build("d").unwrap();
    for device in devices() {
        let study = model.generator().events(3000).seed(1).toys(200, &device).unwrap().run().unwrap();
        assert_eq!((study.failed, study.derived.len()), (0, 3), "{study}");
        assert_eq!(study.derived[2].name, "fraction of d.f0");
        for pulls in study.parameters.iter().chain(&study.derived) {
            assert!(pulls.pull_mean.abs() < 0.25 && (pulls.pull_width - 1.0).abs() < 0.2, "{study}");
        }
    }
}

#[test]
fn errors_of_fractions_follow_from_differences_also_with_a_free_width() {
    let decay = decay(
        PIONS,
        [resonance("plus", 12, 1, 0.775, "width"), resonance("minus", 13, 1, 0.775, 0.15).coefficient("a", 0.2)],
    );
    let model = plane(&[("width", 0.15), ("a", 0.7)]).decay(decay).build("d").unwrap();
    let (data, names) = (draw(&model, 2000), ["width", "a"]);
    let (result, all) =
        (fitted(&model, &data), |it: &DecayResult| [it.fractions[0].clone(), it.interference[0].1.clone()]);
    let slopes = names.map(|name| {
        let [above, below] = [1e-3, -1e-3].map(|step| {
            let mut moved = model.fitted(&result).unwrap();
            moved.set(name, result.parameter(name).unwrap().value + step).unwrap();
            all(&at_start(&moved, &data))
        });
        [0, 1].map(|which| (above[which].value - below[which].value) / 2e-3)
    });
    for (which, fraction) in all(&result.categories[0].decays[0]).iter().enumerate() {
        let term =
            |a: usize, b: usize| slopes[a][which] * slopes[b][which] * result.covariance(names[a], names[b]).unwrap();
        assert_relative(fraction.error, (term(0, 0) + 2.0 * term(0, 1) + term(1, 1)).sqrt(), 1e-3, &fraction.name);
    }
}

#[test]
fn fractions_do_not_reveal_a_blinded_coefficient() {
    let data = draw(&plane(&RHOS).decay(rhos()).build("d").unwrap(), 1000);
    let blinded = plane(&RHOS).decay(rhos()).blinding(Blinding::new("secret").parameter("a", 0.1)).build("d").unwrap();
    let result = fitted(&blinded, &data);
    let DecayResult { fractions, interference, total, integral, .. } = &result.categories[0].decays[0];
    let mut all = fractions.iter().chain(interference.iter().map(|it| &it.1)).chain([total, integral]);
    assert!(all.all(|it| it.blinded && it.value.is_nan()), "{result}");
}

#[test]
fn three_projections_have_the_components_and_a_pull_map_shows_what_is_missing() {
    let model = plane(&RHOS).decay(rhos()).build("d").unwrap();
    assert_eq!(Vec::from_iter(model.projections().map(|it| it.1)), ["m12_sq", "m13_sq", "d.m23_sq"]);
    let extra = plane(&RHOS)
        .decay(rhos().component(resonance("omega", 23, 0, 1.3, 0.05).coefficient(0.8, 0)))
        .build("d")
        .unwrap();
    for (truth, is_good) in [(&model, true), (&extra, false)] {
        let mut fit = Fit::new(&model, &draw(truth, 10_000), &cpu()).unwrap();
        let result = fit.minimize().unwrap();
        let text = |view: View| fit.figure(&result, &view).unwrap().terminal(100, false);
        let svg = fit.figure(&result, &View::default().observable("d.m23_sq")).unwrap().svg();
        assert!(svg.matches("class=\"component\"").count() >= 3 && svg.contains(">minus<"));
        assert_eq!(svg.contains("off-scale"), !is_good);
        let large = text(View::default().map(Map::Pulls)).matches('▲').count();
        assert_eq!(large > 20, !is_good, "{large}");
        assert!(text(View::default().map(Map::Events)).matches('█').count() > 1);
    }
}

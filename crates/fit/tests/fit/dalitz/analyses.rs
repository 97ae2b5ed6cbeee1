//! What a real analysis has: backgrounds, two flavours, mixing, and several minima.

use hadrix_fit::{Category, Observable, Parameter, Template};

use super::*;
use crate::fixture::{assert_near, assert_relative, devices, estimate, moments, warns};

#[test]
fn signal_with_efficiency_and_veto_is_told_from_backgrounds() {
    let axes = ["m_prime", "theta_prime"].map(|name| Observable::new(name, 0.0, 1.0).bins(3));
    let efficiency = Template::interpolated("efficiency", axes).contents([1.0, 2.0, 1.5, 2.0, 3.0, 2.0, 1.0, 2.5, 1.0]);
    let signal = rhos().square(23).efficiency("efficiency(d.m_prime, d.theta_prime)").veto("0.22 < d.m23_sq < 0.28");
    let random = Decay::new("random", D0, PIONS).radii(1.5, 0.0).coherent(false);
    let random = [12, 13]
        .into_iter()
        .fold(random, |it, pair| it.component(resonance(&format!("r{pair}"), pair, 0, 0.775, 0.15)));
    let parameters = [&RHOS[..], &[("n", 6000.0), ("n_flat", 1500.0), ("n_rho", 1000.0)]].concat();
    let builder = plane(&parameters).observable(Observable::new("m", 1.8, 1.93)).template(efficiency).extended(true);
    let model = builder
        .decay(signal)
        .decay(random)
        .build("n * d * gaussian(m, 1.865, 0.01) + n_flat + n_rho * random")
        .unwrap();
    let data = model.generator().seed(3).generate().unwrap();
    let third = column(&data, "m12_sq").into_iter().zip(column(&data, "m13_sq")).map(|(a, b)| 3.534807 - a - b);
    assert_eq!(third.filter(|s| (0.2201..0.2799).contains(s)).count(), 0);

    let mut fit = Fit::new(&model, &data, &cpu()).unwrap();
    let result = fit.minimize().and_then(|result| fit.with_goodness(result)).unwrap();
    assert_recovered(&model, &result);
    assert!(result.warnings.is_empty() && result.goodness.unwrap().bins > 150, "{result}");
    assert_relative(result.terms().nth(2).unwrap().value, estimate(&result, "n_flat").0, 1e-9, "the flat term");
    let incoherent = &result.categories[0].decays[1];
    assert!(incoherent.interference.is_empty() && (incoherent.fractions[0].value - 0.5).abs() < 1e-6);
}

#[test]
fn an_efficiency_outside_the_decay_is_the_same_as_one_inside() {
    let at = points(&[[0.6, 1.1], [1.9, 0.6]]);
    let inside = plane(&RHOS).decay(rhos().efficiency("1 + m12_sq")).build("d").unwrap().density(&at).unwrap();
    for formula in ["(1 + m12_sq) * d", "pdf((1 + m12_sq) * (d + 0 * d))", "sqrt(d^2) * (1 + m12_sq)"] {
        let outside = plane(&RHOS).decay(rhos()).build(formula).unwrap().density(&at).unwrap();
        outside.iter().zip(&inside).for_each(|(a, b)| assert_relative(*a, *b, 1e-7, formula));
    }
}

#[test]
fn a_wrong_model_and_rows_beyond_the_boundary_draw_warnings() {
    let data = draw(&plane(&RHOS).decay(rhos()).build("d").unwrap(), 4000);
    let model = plane(&RHOS[..2]).decay(decay(
        UNLIKE,
        [resonance("r", 12, 1, 0.775, 0.15), resonance("s", 13, 1, 0.775, 0.15).coefficient("a", "b")],
    ));
    let mut fit = Fit::new(&model.build("d").unwrap(), &data, &cpu()).unwrap();
    let result = fit.minimize().and_then(|result| fit.with_goodness(result)).unwrap();
    assert!(warns(&result, "beyond the kinematic boundary") && warns(&result, "describes the data poorly"), "{result}");
    assert!(result.selection.unphysical > 100 && result.selection.unphysical + result.selection.events == 4000);
}

#[test]
fn two_flavours_give_cp_violating_coefficients() {
    let rho = |name, pair| resonance(name, pair, 1, 0.775, 0.15);
    let decay = decay(PIONS, [rho("plus", 12), rho("minus", 13).coefficient("a", "b").cp("da", "db").polar(true)]);
    let builder =
        plane(&[("a", 0.8), ("b", 0.5), ("da", 0.15), ("db", -0.3), ("n", 100.0)]).decay(decay).extended(true);
    let flavours = [("d0", "n * intensity(d)"), ("d0bar", "n * intensity(mirror(conjugate(d)))")];
    let model =
        builder.simultaneous(flavours.map(|(name, formula)| Category::new(name, formula))).unwrap().for_generated();
    let result = fitted(&model, &model.generator().seed(2).generate().unwrap());
    assert_recovered(&model, &result);
    assert!(estimate(&result, "da").1 < 0.02 && estimate(&result, "db").1 < 0.06, "{result}");
    for (category, sign) in result.categories.iter().zip([1.0, -1.0]) {
        let (fractions, size) =
            (&category.decays[0].fractions, estimate(&result, "a").0 + sign * estimate(&result, "da").0);
        assert_relative(fractions[1].value / fractions[0].value, size * size, 1e-6, "the ratio of the fractions");
    }
    assert!(result.categories[0].selection.events as f64 > 1.2 * result.categories[1].selection.events as f64);
}

#[test]
fn mixing_has_the_rate_of_two_eigenstates() {
    use nalgebra::Complex;
    let (model, [tau, x, y]) = (mixing(", 0, 0, 0.8, 0.4"), [0.41, 0.3, 0.2]);
    let rows = [[0.6, 1.7, 0.1], [1.9, 0.55, 1.3], [1.0, 1.1, 2.5], [0.62, 0.58, 0.7]];
    let amplitude =
        |at| amplitudes(&model, "d", "", &points(&[at])).pop().map(|[re, im]| Complex::new(re, im)).unwrap();
    let rate = |[s12, s13, t]: [f64; 3]| {
        let (direct, mixed) = (amplitude([s12, s13]), amplitude([s13, s12]) * Complex::from_polar(0.8, 0.4));
        let [first, second] = [1.0, -1.0].map(|sign| (-Complex::new(1.0 + sign * y, sign * x) * t / (2.0 * tau)).exp());
        ((direct + mixed) * first + (direct - mixed) * second).norm_sqr()
    };
    let at = points(&rows.map(|[a, b, _]| [a, b])).with("t", rows.map(|row| row[2]).into()).unwrap();
    let densities = model.density(&at).unwrap();
    for (row, density) in rows.into_iter().zip(&densities) {
        assert_relative(density / rate(row), densities[0] / rate(rows[0]), 1e-11, "the rate");
    }
    // A resolution is the convolution of that, here by the midpoint rule.
    let (smeared, times) = (mixing(", 0.02, 0.1, 0.8, 0.4"), (0..4000).map(|step| 0.001 * (f64::from(step) + 0.5)));
    let convolved = |t: f64| {
        let unsmeared =
            model.density(&points(&[[0.6, 1.7]; 4000]).with("t", times.clone().collect()).unwrap()).unwrap();
        times
            .clone()
            .zip(unsmeared)
            .map(|(u, it)| 0.001 * it * crate::fixture::gaussian(t - u, 0.02, 0.1, [-9.0, 9.0]))
            .sum::<f64>()
    };
    let found = smeared.density(&points(&[[0.6, 1.7]; 2]).with("t", vec![-0.1, 1.2]).unwrap()).unwrap();
    assert_relative(found[0], convolved(-0.1), 1e-4, "before the start");
    assert_relative(found[1], convolved(1.2), 1e-4, "after it");
}

#[test]
fn mixing_parameters_are_recovered_from_toys() {
    for device in devices() {
        let study = mixing(", 0, 0.1").generator().events(1500).seed(4).toys(24, &device).unwrap().run().unwrap();
        assert_eq!(study.failed, 0, "{study}");
        for pulls in &study.parameters {
            assert!(
                pulls.pull_mean.abs() < 0.7 && (pulls.pull_width - 1.0).abs() < 0.45 && pulls.spread < 0.1,
                "{study}"
            );
        }
    }
}

#[test]
fn generated_events_have_the_moments_of_the_density() {
    // On the triangle, a density of 6 m12_sq gives that the mean 1/2 and the other the mean 1/4.
    let data =
        draw(&plane(&[]).decay(Decay::new("d", 1.0, [0.0; 3]).efficiency("m12_sq")).build("d").unwrap(), 100_000);
    assert_near(moments(&column(&data, "m12_sq")).0, 0.5, 0.003, "m12_sq");
    assert_near(moments(&column(&data, "m13_sq")).0, 0.25, 0.003, "m13_sq");
}

#[test]
fn random_starts_find_a_lower_minimum_and_count_a_whole_turn_as_the_same() {
    let components =
        [resonance("a", 12, 0, 0.9, 0.2), resonance("b", 12, 0, 1.3, 0.2).coefficient("size", "phase").polar(true)];
    let builder = plane(&[("phase", 0.5)]).parameter(Parameter::new("size", 1.0).limits(0.0, 5.0));
    let truth = builder.decay(decay(PIONS, components)).build("d").unwrap();
    let (mut fit, mut again) = [(); 2].map(|()| Fit::new(&truth, &draw(&truth, 3000), &cpu()).unwrap()).into();
    let result = fit.minimize_from_many(20, 1).unwrap();
    assert!(result.minima.len() <= 2 && result.minima[0].starts > 3, "{result}");
    assert_near(result.nll, result.minima[0].nll, 1e-3, "the result");
    assert_eq!(again.minimize_from_many(20, 1).unwrap().minima, result.minima);

    // A peak that starts on the smaller of two.
    let data = crate::fixture::in_x(&[]).build("gaussian(x, 2, 0.3) + 2 * gaussian(x, 7, 0.3)").unwrap();
    let model = crate::fixture::in_x(&[])
        .parameter(Parameter::new("mu", 2.0).limits(0.0, 10.0))
        .build("gaussian(x, mu, 0.3) + 1");
    let mut fit = Fit::new(&model.unwrap(), &draw(&data, 1000), &cpu()).unwrap();
    let (one, many) = (fit.minimize().unwrap(), fit.minimize_from_many(10, 0).unwrap());
    assert!((estimate(&one, "mu").0 - 2.0).abs() < 0.1 && (estimate(&many, "mu").0 - 7.0).abs() < 0.1);
    assert_near(many.minima[1].nll, one.nll, 1e-3, "the second minimum");
}

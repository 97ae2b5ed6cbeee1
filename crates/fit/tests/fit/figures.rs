//! The curves and the pulls of a figure against closed forms.

use hadrix_fit::{Fit, Model, Observable, Table, View};
use hadrix_test_support::cpu;

use crate::fixture::{assert_near, assert_relative, column, phi, table};
use crate::random::{Random, draw, flat, peak};

const BINS: usize = 20;

/// `x` and perhaps `y`, each from 0 to 10.
fn model(observables: &[&str], extended: bool, formula: &str) -> Model {
    let observables = observables.iter().map(|&name| Observable::new(name, 0.0, 10.0).bins(BINS));
    observables.fold(Model::builder(), |builder, it| builder.observable(it)).extended(extended).build(formula).unwrap()
}

/// What follows each `start` in `text`, up to `end`.
fn fields<'a>(text: &'a str, start: &'a str, end: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).map(move |rest| rest.split_once(end).unwrap().0)
}

/// Each of `components` gives the events that one term expects below a value of the observable `name`.
#[track_caller]
fn assert_shows(model: &Model, data: &Table, name: &str, components: &[&dyn Fn(f64) -> f64]) {
    let mut fit = Fit::new(model, data, &cpu()).unwrap();
    let result = fit.at_start().unwrap();
    // A figure shows its numbers only in its debugging form.
    let figure = format!("{:?}", fit.figure(&result, &View::default().observable(name)).unwrap());
    let total = |x: f64| components.iter().map(|below| below(x)).sum::<f64>();
    let width = 10.0 / BINS as f64;

    let curves: Vec<Vec<[f64; 2]>> =
        fields(&figure, "vertices: ", ", is_component").map(|list| serde_json::from_str(list).unwrap()).collect();
    assert_eq!(curves.len(), if components.len() > 1 { 1 + components.len() } else { 1 });
    for (curve, below) in curves.iter().zip([&total as &dyn Fn(f64) -> f64].iter().chain(components)) {
        let (mut area, all) = (0.0, below(10.0) - below(0.0));
        for pair in curve.windows(2) {
            area += 0.5 * (pair[0][1] + pair[1][1]) * (pair[1][0] - pair[0][0]) / width;
            assert_near(area, below(pair[1][0]) - below(0.0), 0.01 * all, format_args!("{model:?} to {}", pair[1][0]));
        }
        assert_relative(area, all, 0.01, format_args!("{model:?}"));
    }

    let values = column(data, name);
    let counts: Vec<f64> = fields(&figure, ", y: ", ",").filter_map(|count| count.parse().ok()).collect();
    let pulls: Vec<f64> = fields(&figure, ", value: ", " }").map(|pull| pull.parse().unwrap()).collect();
    assert_eq!((counts.len(), pulls.len()), (BINS, BINS));
    for bin in 0..BINS {
        let (low, high) = (width * bin as f64, width * (bin + 1) as f64);
        let (count, expected) =
            (values.iter().filter(|x| (low..high).contains(x)).count() as f64, total(high) - total(low));
        let deviance = 2.0 * (expected - count + count * (count / expected).max(1e-300).ln());
        assert_eq!(counts[bin], count);
        assert_near(pulls[bin], deviance.sqrt().copysign(count - expected), 0.02, format_args!("{model:?}, bin {bin}"));
    }
}

fn falling(x: f64) -> f64 {
    (-0.2 * x).exp_m1() / (-2.0_f64).exp_m1()
}

#[test]
fn curves_hold_the_events_or_the_expected_count() {
    let data = table(&[("x", &peak(1, 1000))]);
    let formula = "500 * gaussian(x, 5, 0.5) + 750 * exponential(x, -0.2)";
    for (extended, all) in [(false, 1000.0), (true, 1250.0)] {
        let components: [&dyn Fn(f64) -> f64; 2] = [&|x| 0.4 * all * phi(2.0 * x - 10.0), &|x| 0.6 * all * falling(x)];
        assert_shows(&model(&["x"], extended, formula), &data, "x", &components);
    }
}

#[test]
fn peak_narrower_than_a_bin_and_a_step_keep_their_areas() {
    let model = model(&["x"], false, "gaussian(x, 3.21, 1e-4) + pdf(if(x < 6.1, 2, 1))");
    let components: [&dyn Fn(f64) -> f64; 2] = [&|x| 50.0 * phi(1e4 * (x - 3.21)), &|x| 50.0 * (x + x.min(6.1)) / 16.1];
    assert_shows(&model, &table(&[("x", &flat(2, 100, 0.0, 10.0))]), "x", &components);
}

#[test]
fn projection_integrates_over_the_other_observable() {
    let data = table(&[("x", &peak(3, 1000)), ("y", &peak(4, 1000))]);
    let sum = model(&["x", "y"], false, "gaussian(y, 5, 0.4) * gaussian(x, y, 0.3) + exponential(x, -0.2)");
    assert_shows(&sum, &data, "x", &[&|x| 500.0 * phi((x - 5.0) / 0.5), &|x| 500.0 * falling(x)]);
    assert_shows(&sum, &data, "y", &[&|y| 500.0 * phi((y - 5.0) / 0.4), &|y| 50.0 * y]);
    assert_shows(&model(&["x", "y"], false, "x + 2 * y"), &data, "y", &[&|y| (50.0 * y + 10.0 * y * y) / 1.5]);
    assert_shows(&model(&["x", "y"], false, "if(y < x, 2, 1)"), &data, "x", &[&|x| (20.0 * x + x * x) / 0.3]);
}

#[test]
fn conditional_model_is_averaged_over_the_events() {
    // The rows alternate between two kinds, which a sample of every second or tenth row would miss.
    for events in [500, 4000, 20_000] {
        let c: Vec<f64> = (0..events).map(|row| [0.3, 0.8][row % 2]).collect();
        let mut random = Random(5);
        let x: Vec<f64> = c
            .iter()
            .map(|&c| if random.uniform(0.0, 1.0) < 0.5 { random.normal(5.0, c) } else { random.uniform(0.0, 10.0) })
            .collect();
        let quarter = events as f64 / 4.0;
        let components: [&dyn Fn(f64) -> f64; 2] =
            [&|x| quarter * (phi((x - 5.0) / 0.3) + phi((x - 5.0) / 0.8)), &|x| 0.2 * quarter * x];
        assert_shows(&model(&["x"], false, "gaussian(x, 5, c) + 1"), &table(&[("x", &x), ("c", &c)]), "x", &components);
    }
}

#[test]
fn conditional_model_is_averaged_over_a_continuous_column_of_many_events() {
    let (c, x) = (draw(6, 50_000, |random| random.uniform(0.0, 1.0).powi(3)), flat(7, 50_000, 0.0, 10.0));
    let sum: f64 = c.iter().sum();
    let model = model(&["x"], false, "chebyshev(x, c)");
    assert_shows(&model, &table(&[("x", &x), ("c", &c)]), "x", &[&|x| 5000.0 * x + sum * (0.01 * x * x - 0.1 * x)]);
}

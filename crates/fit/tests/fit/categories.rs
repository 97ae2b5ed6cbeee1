//! Simultaneous fits.

use hadrix_fit::{Category, Cost, Data, Engine, Fit, Model, Observable, Parameter, Table};
use hadrix_test_support::cpu;

use crate::fixture::{
    ENGINES, assert_agree, assert_derivatives, assert_near, assert_relative, column, devices, estimate, fits, in_x,
    moments, table, warns,
};
use crate::random::{draw, flat, peak};

fn two_resolutions() -> [Category; 2] {
    [Category::new("good", "gaussian(x, mu, 0.2)"), Category::new("poor", "gaussian(x, mu, 0.5)")]
}

#[test]
fn shared_mean_is_the_weighted_average_from_one_table_or_two() {
    let (good, poor) = (draw(1, 100, |it| it.normal(5.0, 0.2)), draw(2, 900, |it| it.normal(5.1, 0.5)));
    let (mean, error) = ((2500.0 * moments(&good).0 + 3600.0 * moments(&poor).0) / 6100.0, 6100.0_f64.sqrt().recip());
    let kinds = [vec![0.0; 100], vec![1.0; 900], vec![2.0; 5]].concat();
    let one = table(&[("x", &[&good[..], &poor, &[9.0; 5]].concat()), ("kind", &kinds)]);
    let (good, poor) = (table(&[("x", &good)]), table(&[("x", &poor)]));

    let [first, second] = two_resolutions();
    let by_condition = in_x(&[("mu", 4.0)]).simultaneous([first.when("kind == 0"), second.when("kind == 1")]).unwrap();
    let by_table = in_x(&[("mu", 4.0)]).simultaneous(two_resolutions()).unwrap();
    let apart = Data::default().with("poor", &poor).with("good", &good);
    for (model, data, others) in [(&by_condition, Data::from(&one), 5), (&by_table, apart, 0)] {
        for (device, engine) in devices().iter().flat_map(|device| ENGINES.map(|engine| (device, engine))) {
            let result = Fit::with_engine(model, data.clone(), device, engine).unwrap().minimize().unwrap();
            assert_near(estimate(&result, "mu").0, mean, 0.02 * error, &result);
            assert_relative(estimate(&result, "mu").1, error, 1e-3, &result);
            let events: Vec<usize> = result.categories.iter().map(|it| it.selection.events).collect();
            assert_eq!((events, result.selection.uncategorised), (vec![100, 900], others));
        }
    }
}

#[test]
fn cost_is_the_sum_of_categories_with_their_own_ranges_and_costs() {
    let data = table(&[("x", &peak(3, 600)), ("q", &flat(4, 600, -1.0, 1.0))]);
    let (formulas, narrow) = (["n * gaussian(x, mu, 2)", "gaussian(x, mu, s)"], Observable::new("x", 3.0, 8.0).bins(7));
    let both = in_x(&[("s", 1.0), ("n", 250.0), ("mu", 4.0)]).simultaneous([
        Category::new("a", formulas[0]).when("q < 0").extended(true),
        Category::new("b", formulas[1]).when("q >= 0").observable(narrow.clone()).cost(Cost::Binned),
    ]);
    let a = in_x(&[("n", 250.0), ("mu", 4.0)]).extended(true).cut("q < 0").build(formulas[0]);
    let b =
        Model::builder().observable(narrow).parameter(Parameter::new("s", 1.0)).parameter(Parameter::new("mu", 4.0));
    let b = b.cost(Cost::Binned).cut("q >= 0").build(formulas[1]);
    let alone = [a, b].map(|model| Fit::new(&model.unwrap(), &data, &cpu()).unwrap().at_start().unwrap().nll);
    let mut fits = fits(&both.unwrap(), &data);
    assert_relative(fits[0].1.nll(&[1.0, 250.0, 4.0]).unwrap(), alone[0] + alone[1], 1e-13, "the sum");
    assert_derivatives(&mut fits[0].1, &[1.2, 280.0, 4.5], "two categories");
    assert_agree(&mut fits, &[1.2, 280.0, 4.5], "two categories");
}

#[test]
fn row_in_two_categories_or_category_without_rows_of_its_own_is_refused() {
    let data = table(&[("x", &[4.0, 5.0]), ("q", &[0.0, 1.0])]);
    let refusal = |categories: [Category; 2]| {
        Fit::new(&in_x(&[("mu", 4.0)]).simultaneous(categories).unwrap(), &data, &cpu()).unwrap_err().to_string()
    };
    let [good, poor] = two_resolutions();
    let twice = refusal([good.when("q >= 0"), poor.when("q > 0")]);
    assert!(twice.contains("`good` and `poor` both have the row"), "{twice}");
    assert!(refusal(two_resolutions()).contains("nothing says which rows are of `good`"));
}

#[test]
fn empty_category_still_expects_its_events() {
    let categories =
        [("a", "q > 0"), ("b", "q < 0")].map(|(name, when)| Category::new(name, "n * gaussian(x, 5, 1)").when(when));
    let model = in_x(&[("n", 3.0)]).extended(true).simultaneous(categories).unwrap();
    for (label, mut fit) in fits(&model, &table(&[("x", &[5.0; 16]), ("q", &[1.0; 16])])) {
        let result = fit.minimize().unwrap();
        assert_near(estimate(&result, "n").0, 8.0, 0.05, &label);
        assert!(warns(&result, "there are no events"), "{label}: {result}");
    }
}

/// Each has two yields and a slope of its own, and all but one a width: with the mean, 4 parameters a category.
fn many(count: usize) -> (Model, Table) {
    let mut model = in_x(&[("mu", 5.0)]).extended(true);
    let mut categories = Vec::new();
    for index in 0..count {
        let width = if index == 0 { Parameter::fixed("s0", 0.5) } else { Parameter::new(format!("s{index}"), 0.5) };
        let others = [("n", 400.0 + index as f64), ("b", 600.0), ("l", -0.2)];
        model = others.iter().fold(model.parameter(width), |it, (name, start)| {
            it.parameter(Parameter::new(format!("{name}{index}"), *start))
        });
        let formula = format!(
            "n{index} * gaussian(x, mu + {}, s{index}) + b{index} * exponential(x, l{index})",
            0.01 * (index + 1) as f64
        );
        categories.push(Category::new(format!("c{index}"), formula));
    }
    let model = model.simultaneous(categories).unwrap();
    let data = model.generator().seed(5).generate().unwrap();
    (model.for_generated(), data)
}

#[test]
fn fifty_categories_share_their_code_and_fit_back() {
    let (model, data) = many(50);
    for device in devices() {
        let mut fit = Fit::with_engine(&model, &data, &device, Engine::Fused).unwrap();
        assert_eq!(fit.gpu_programs().unwrap().len(), 2);
        let result = fit.minimize().unwrap();
        let free = result.parameters.iter().zip(model.parameters()).filter(|(it, _)| !it.fixed);
        let pulls: Vec<f64> = free.map(|(found, truth)| (found.value - truth.start()) / found.error).collect();
        assert!(result.is_valid() && pulls.len() == 200, "{result}");
        assert_near(moments(&pulls).0, 0.0, 0.25, "the mean pull");
        assert_near(moments(&pulls).1, 1.0, 0.2, "the pulls' width");
    }
}

#[test]
fn generated_categories_differ_and_share_a_fixed_count_by_their_yields() {
    let categories = [("a", "100 * gaussian(x, 5, 1)"), ("b", "300 * gaussian(x, 5, 1)")]
        .map(|(name, formula)| Category::new(name, formula));
    let model = in_x(&[]).extended(true).simultaneous(categories).unwrap();
    let data = model.generator().events(40_000).generate().unwrap();
    let result = Fit::new(&model.for_generated(), &data, &cpu()).unwrap().at_start().unwrap();
    let (first, x) = (result.categories[0].selection.events, column(&data, "x"));
    assert_near(first as f64, 10_000.0, 350.0, "events of a");
    assert!(x.len() == 40_000 && x[0] != x[first]);
}

#[test]
fn later_range_of_a_category_replaces_the_earlier() {
    let x = |high| Observable::new("x", 0.0, high);
    let model = in_x(&[]).simultaneous([Category::new("a", "pdf(x, 1)").observable(x(4.0)).observable(x(2.0))]);
    assert_eq!(model.unwrap().density(&table(&[("x", &[1.0])])).unwrap(), [0.5]);
}

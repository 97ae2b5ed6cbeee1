//! Ranges that are made of several intervals.

use hadrix_fit::{Category, Cost, Fit, Model, ModelBuilder, Observable, Parameter, Table};
use hadrix_test_support::cpu;

use crate::fixture::{assert_near, assert_relative, column, estimate, exponential, fits, table};
use crate::random::draw;

/// Of `exp(-0.2 x)` from 0 to 10.
const SHARE: f64 = 0.828_68;

fn sidebands() -> ModelBuilder {
    Model::builder().observable(Observable::within("x", [[0.0, 4.0], [6.0, 10.0]]).bins(10))
}

fn events() -> Table {
    table(&[("x", &draw(1, 5000, |it| it.exponential(-0.2))), ("q", &[1.0; 5000])])
}

#[test]
fn density_is_normalised_over_the_union_by_any_method() {
    for formula in ["exponential(x, -0.2)", "exp(-0.2 * x)", "exp(-0.2 * x * q)", "exponential(-x, 0.2)"] {
        let density = sidebands().build(formula).unwrap().density(&table(&[("x", &[7.0]), ("q", &[1.0])])).unwrap();
        assert_relative(density[0], exponential(7.0, -0.2, [0.0, 10.0]) / SHARE, 1e-5, formula);
    }
    assert_eq!(sidebands().build("pdf(x, 1)").unwrap().density(&table(&[("x", &[7.0])])).unwrap(), [0.125]);
}

#[test]
fn yield_is_that_of_the_intervals_whatever_else_is_fitted() {
    let (data, formula) = (events(), "n * exponential(x, -0.2)");
    let inside = column(&data, "x").iter().filter(|x| !(4.0..6.0).contains(*x)).count() as f64;
    let common = || sidebands().parameter(Parameter::new("n", 3000.0)).extended(true);
    let other =
        Category::new("other", "5 * gaussian(x, 5, 9)").when("q < 0").observable(Observable::new("x", 0.0, 10.0));
    for model in [
        common().build(formula),
        common().cost(Cost::Binned).build(formula),
        common().parameter(Parameter::new("unrelated", 1.0).constraint(2.0, 0.5)).build(formula),
        common().simultaneous([Category::new("sides", formula).when("q > 0"), other]),
    ] {
        for (label, mut fit) in fits(&model.unwrap(), &data) {
            let result = fit.minimize().unwrap();
            assert_near(estimate(&result, "n").0, inside, 0.5, format_args!("{label}: {result}"));
            assert_relative(estimate(&result, "n").1, inside.sqrt(), 2e-3, &result);
            assert_relative(result.categories[0].terms_with_gaps[0].value, inside / SHARE, 2e-4, &result);
            let text = result.to_string();
            assert!(text.contains("0 <= x < 4 or 6 <= x < 10") && text.contains("Events in the intervals"), "{text}");
        }
    }
}

#[test]
fn gap_gets_no_events_and_the_model_may_be_negative_there() {
    let model = sidebands().parameter(Parameter::new("a", 0.5)).build("(x - 5)^2 - a").unwrap();
    let data = model.generator().events(5000).generate().unwrap();
    assert!(column(&data, "x").iter().all(|x| !(4.0..6.0).contains(x)));
    let mut fit = Fit::new(&model, &data, &cpu()).unwrap();
    let result = fit.minimize().unwrap();
    let goodness = fit.with_goodness(result.clone()).unwrap().goodness.unwrap();
    assert!(result.is_valid() && goodness.bins == 8 && goodness.p_value > 0.01, "{result}{goodness}");
}

#[test]
fn intervals_that_overlap_or_split_a_bin_are_refused() {
    let refusal = |range: &str, cost: &str| {
        let text =
            format!("observables.x = {{ range = {range}, bins = 10 }}\nfit = {{ model = 'x', cost = '{cost}' }}");
        Model::parse(&text, "model.toml").unwrap_err().to_string()
    };
    assert!(refusal("[[0, 6], [4, 10]]", "unbinned").contains("do not overlap"));
    assert!(refusal("[[0, 4], [6]]", "unbinned").contains("two numbers"));
    assert!(refusal("[[0, 4.5], [6, 10]]", "binned").contains("ends at 4.5"));
}

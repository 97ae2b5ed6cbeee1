//! Goodness of fit, significances, sWeights and saved models.

use hadrix_fit::{
    Category, Constraint, Cost, Fit, FitResult, Model, ModelBuilder, Observable, Parameter, Table, Template,
};
use hadrix_test_support::cpu;

use crate::fixture::{assert_near, assert_relative, column, estimate, fits, in_x, moments, phi, table, warns};
use crate::random::{draw, flat, peak};

const PEAK: &str = "n * gaussian(x, mu, 0.5) + b * exponential(x, lam)";

fn yields() -> ModelBuilder {
    in_x(&[("n", 500.0), ("b", 500.0), ("mu", 5.0), ("lam", -0.2)]).extended(true)
}

fn tested(model: &Model, data: &Table) -> FitResult {
    let mut fit = Fit::new(model, data, &cpu()).unwrap();
    let result = fit.minimize().unwrap();
    fit.with_goodness(result).unwrap()
}

#[test]
fn p_values_of_a_true_model_are_flat_for_every_cost() {
    for (cost, weight) in
        [(Cost::Unbinned, None), (Cost::Unbinned, Some("w")), (Cost::Binned, None), (Cost::Pearson, None)]
    {
        let model = Model::builder().observable(Observable::new("x", 0.0, 10.0).bins(50)).cost(cost);
        let model =
            weight.into_iter().fold(model.parameter(Parameter::new("lam", -0.5)), |it, weight| it.weight(weight));
        let model = model.build("exponential(x, lam)").unwrap();
        let p_value = |seed| {
            let data =
                table(&[("x", &draw(seed, 1500, |it| it.exponential(-0.5))), ("w", &flat(!seed, 1500, 0.5, 2.0))]);
            tested(&model, &data).goodness.unwrap().p_value
        };
        let (mean, spread) = moments(&(0..100).map(p_value).collect::<Vec<_>>());
        assert_near(mean, 0.5, 0.1, format_args!("{cost} with {weight:?}"));
        assert_near(spread, 0.289, 0.05, format_args!("{cost} with {weight:?}"));
    }
}

#[test]
fn wrong_model_draws_a_warning_and_stays_valid() {
    let result =
        tested(&in_x(&[("lam", -0.2)]).build("exponential(x, lam)").unwrap(), &table(&[("x", &peak(1, 2000))]));
    assert!(result.is_valid() && warns(&result, "describes the data poorly"), "{result}");
}

#[test]
fn chi_square_of_points_counts_a_constraint_as_one_more() {
    let model = in_x(&[]).parameter(Parameter::new("a", 0.0).constraint(4.0, 1.0)).cost(Cost::LeastSquares);
    let model = model.value("y").error("1").build("a").unwrap();
    let goodness = tested(&model, &table(&[("x", &[1.0, 2.0]), ("y", &[0.0, 2.0])])).goodness.unwrap();
    assert_eq!((goodness.bins, goodness.ndf), (2, 2));
    assert_relative(goodness.p_value, (-4.0_f64).exp(), 1e-5, "a chi-square of 8");
}

#[test]
fn significance_of_a_count_over_a_known_background_is_its_closed_form() {
    let model =
        in_x(&[]).parameter(Parameter::new("s", 10.0).limits(1.0, 100.0)).extended(true).build("s + 100").unwrap();
    let sigmas = (2.0 * (140.0 * 1.4_f64.ln() - 40.0)).sqrt();
    for (label, mut fit) in fits(&model, &table(&[("x", &[5.0; 140])])) {
        let result = fit.minimize().unwrap();
        let test = fit.significance(&result, &[("s", 0.0)]).unwrap();
        assert!(test.is_valid && test.warnings.is_empty(), "{label}: {test}");
        assert_near(test.sigmas, sigmas, 1e-4, &label);
        assert_relative(test.p_value, 2.0 * phi(-sigmas), 1e-3, &label);
    }
}

#[test]
fn significance_of_a_peak_whose_place_is_free_is_called_local() {
    let (data, without) = (table(&[("x", &peak(1, 300))]), in_x(&[("b", 500.0), ("lam", -0.2)]).extended(true));
    let null = tested(&without.build("b * exponential(x, lam)").unwrap(), &data);
    let mut fit = Fit::new(&yields().build(PEAK).unwrap(), &data, &cpu()).unwrap();
    let result = fit.minimize().unwrap();
    let test = fit.significance(&result, &[("n", 0.0)]).unwrap();
    assert_near(test.rise, null.nll - result.nll, 1e-4, &test);
    assert!(test.is_valid && test.warnings[0].contains("does not determine `mu`"), "{test}");
}

#[test]
fn sweights_add_up_to_one_and_to_the_yields_and_unfold_another_column() {
    let x = [draw(1, 4000, |it| it.normal(5.0, 0.5)), draw(2, 6000, |it| it.exponential(-0.2)), vec![11.0]].concat();
    let t = [draw(3, 4000, |it| it.normal(1.0, 0.3)), draw(4, 6001, |it| it.normal(3.0, 0.3))].concat();
    let (data, model) = (table(&[("x", &x), ("t", &t)]), yields().build(PEAK).unwrap());
    let mut fit = Fit::new(&model, &data, &cpu()).unwrap();
    let result = fit.minimize().unwrap();
    let rows = fit.sweights(&result, &data).unwrap().remove(0).table;
    let [signal, background, t] = ["sweight_gaussian", "sweight_exponential", "t"].map(|name| column(&rows, name));
    assert!(rows.rows() == 10_000 && signal.iter().zip(&background).all(|(a, b)| (a + b - 1.0).abs() < 1e-5));
    assert_near(signal.iter().sum(), estimate(&result, "n").0, 0.5, "the yield");
    for (weights, mean) in [(signal, 1.0), (background, 3.0)] {
        let found = weights.iter().zip(&t).map(|(w, t)| w * t).sum::<f64>() / weights.iter().sum::<f64>();
        assert_near(found, mean, 0.06, "the mean of t");
    }
    let other = table(&[("x", &[1.0])]);
    assert!(fit.sweights(&result, &other).unwrap_err().to_string().contains("not the data that were fitted"));
}

#[test]
fn saved_model_has_the_same_likelihood_with_all_that_a_model_can_hold() {
    let (folder, x) = (tempfile::tempdir().unwrap(), || Observable::new("x", 0.0, 10.0));
    table(&[("m", &peak(5, 300))]).write(folder.path().join("sample.csv")).unwrap();
    let model = Model::builder()
        .observable(Observable::within("x", [[0.0, 3.0], [3.5, 10.0]]).unit("GeV").from("`raw \"x\"` / 2"))
        .parameter(Parameter::new("n", 300.0).limits(0.0, f64::INFINITY))
        .parameter(Parameter::new("mu", 5.1).constraint(5.0, 0.1))
        .parameter(Parameter::new("f, first", 0.3).limits(0.0, 1.0))
        .parameter(Parameter::fixed("tiny", 1e-300))
        .define("peak", "gaussian(x, mu,\n\t0.5 + tiny)")
        .template(Template::kde("smooth", [x().from("m")]).files([folder.path().join("sample.csv")]).mirror(true))
        .template(Template::histogram("steps", [x().bins(2)]).table(table(&[("x", &[1.0, 2.0, 7.0])])).weight("x"))
        .constraint(
            Constraint::new("pair", ["mu", "n / 100"], [5.0, 3.0])
                .widths([1.0, 2.0])
                .correlation([[1.0, 0.5], [0.5, 1.0]]),
        )
        .cut("q < 1.9")
        .simultaneous([
            Category::new("one", "n * peak + 300 * smooth(x)").when("q < 1").extended(true).weight("1 + q"),
            Category::new("the other", "`f, first` * peak + (1 - `f, first`) * steps(x)")
                .when("q >= 1")
                .observable(x().edges([0.0, 4.0, 5.0, 6.0, 10.0]))
                .cost(Cost::Binned),
        ])
        .unwrap();
    let raw: Vec<f64> = peak(1, 1000).iter().map(|x| 2.0 * x).collect();
    let data = table(&[("raw \"x\"", &raw), ("x", &peak(2, 1000)), ("q", &flat(3, 1000, 0.0, 2.0))]);
    let (result, path) = (tested(&model, &data), folder.path().join("fitted.toml"));
    model.fitted(&result).unwrap().save(&path).unwrap();
    let again = Fit::new(&Model::read(&path).unwrap(), &data, &cpu()).unwrap().at_start().unwrap();
    assert_relative(again.nll, result.nll, 1e-14, std::fs::read_to_string(&path).unwrap());
}

#[test]
fn model_that_would_not_read_back_the_same_is_not_saved() {
    let (folder, x) = (tempfile::tempdir().unwrap(), || Observable::new("x", 0.0, 8.0));
    let near = |centre: f64| Constraint::new("near", ["mu"], [centre]).widths([1.0]);
    let namesakes = in_x(&[("mu", 5.0)]).constraint(near(4.0)).constraint(near(6.0)).build("gaussian(x, mu, 1)");
    std::fs::write(folder.path().join("h.root"), include_bytes!("../../../tables/tests/files/uproot-objects.root"))
        .unwrap();
    let histogram = folder.path().join("h.root:h1");
    let template = Template::histogram("h", [x()]).files([histogram]);
    let rebinned = Model::builder().observable(x().bins(2)).template(template).build("h(x)");
    for (model, words) in [(namesakes, "a different name"), (rebinned, "give that axis its own")] {
        let path = folder.path().join("model.toml");
        let error = model.unwrap().save(&path).unwrap_err().to_string();
        assert!(error.contains(words) && !path.exists(), "{error}");
    }
}

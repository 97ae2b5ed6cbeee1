//! Hidden offsets.

use hadrix_fit::{Blinding, Model, ModelBuilder, Parameter};

use crate::fixture::{assert_near, assert_relative, cpu_results, estimate, fits, in_x, table};
use crate::random::draw;

const SECRET: &str = "correct horse";
/// With a scale of 0.5, from the SHA-256 of the secret, a zero byte and `mu`, by Python's hashlib.
const OFFSET: f64 = 0.3030938925144312;

fn open() -> ModelBuilder {
    in_x(&[("mu", 5.0), ("sigma", 0.6)]).define("twice", "2 * mu").define("variance", "sigma^2")
}

fn blinded(builder: ModelBuilder) -> ModelBuilder {
    builder.blinding(Blinding::new(SECRET).parameter("mu", 0.5))
}

#[test]
fn value_moves_by_the_offset_and_nothing_else_gives_it_away() {
    let data = table(&[("x", &draw(1, 1000, |it| it.normal(5.0, 0.5)))]);
    let truth = cpu_results(&open().build("gaussian(x, mu, sigma)").unwrap(), &data).remove(0).1;
    let model = blinded(open()).build("gaussian(x, mu, sigma)").unwrap();
    for (label, mut fit) in fits(&model, &data) {
        let result = fit.minimize().unwrap();
        assert_near(estimate(&result, "mu").0, estimate(&truth, "mu").0 + OFFSET, 5e-4, &label);
        assert_relative(estimate(&result, "mu").1, estimate(&truth, "mu").1, 1e-3, &label);
        assert_near(result.nll, truth.nll, 1e-3, &label);
        let derived = |name: &str| result.derived.iter().find(|it| it.name == name).unwrap();
        assert!(derived("twice").blinded && derived("twice").value.is_nan() && derived("twice").error.is_nan());
        assert!(!derived("variance").blinded && derived("variance").value > 0.2);
        assert!(result.parameters[0].blinded && result.to_string().contains("BLINDED"));
        assert!(!format!("{result} {result:?} {fit:?} {model:?} {:?}", blinded(open())).contains(SECRET));
    }
}

#[test]
fn blinded_yield_is_withheld_among_the_terms() {
    let model = in_x(&[("n", 900.0)]).extended(true).blinding(Blinding::new(SECRET).parameter("n", 100.0));
    let data = table(&[("x", &[5.0; 1000])]);
    let result = cpu_results(&model.build("n * gaussian(x, 5, 1)").unwrap(), &data).remove(0).1;
    assert!(result.is_valid() && result.terms().all(|term| term.blinded && term.value.is_nan()), "{result}");
}

#[test]
fn constraint_on_a_blinded_parameter_is_refused() {
    let model =
        blinded(in_x(&[]).parameter(Parameter::new("mu", 5.0).constraint(5.0, 0.1))).build("gaussian(x, mu, 1)");
    assert!(model.unwrap_err().to_string().contains("would reveal its offset"));
}

#[test]
fn no_error_in_a_model_file_shows_the_secret() {
    let start = "observables.x.range = [0, 10]\nparameters.mu.start = 5\nfit.model = 'gaussian(x, mu, 1)'\n";
    for blinding in [
        "[blinding]\nsecret = 'horse\nscales.mu = 1",
        "[blinding]\nsecret = horse\nscales.mu = 1",
        "[blinding]\nsecrte = 'horse'\nscales.mu = 1",
        "[blinding]\nsecret = 'horse'\nsecret = 'horse'\nscales.mu = 1",
        "blinding = { secret = 'horse', scales = { nu = 1 } }",
        "blinding = { secret = 'horse', scales = { mu = 'a' } }",
        "blindin = { secret = 'horse', scales = { mu = 1 } }",
    ] {
        let error = Model::parse(&format!("{start}{blinding}"), "model.toml").unwrap_err();
        assert!(!format!("{error} {error:?}").contains("horse") && error.to_string().contains("model.toml"), "{error}");
    }
}

#[test]
fn second_scale_for_one_parameter_is_refused() {
    let blinding = Blinding::new(SECRET).parameter("mu", 0.5).parameter("mu", 5.0);
    let error = open().blinding(blinding).build("gaussian(x, mu, sigma)").unwrap_err();
    assert!(error.to_string().contains("more than one scale"), "{error}");
}

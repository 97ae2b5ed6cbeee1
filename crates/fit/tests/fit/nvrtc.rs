//! The generated kernels compile, which takes no GPU.

use hadrix_fit::{Cost, Engine, Fit, Model, Objective, Order, Table};
use hadrix_test_support::{assert_compiles, cpu};

use crate::fixture::{in_x, table};
use crate::{binned, combinators, dalitz, derivatives, engines, loops, references, shapes, templates, toys};

fn assert_both_engines_compile(model: &Model, data: &Table) {
    let fused = Fit::new(model, data, &cpu()).unwrap();
    let kernels = &["nll_value", "nll_gradient", "nll_hessian"][..if fused.order() == Order::Hessian { 3 } else { 2 }];
    assert_compiles(&fused.gpu_programs().unwrap()[0], kernels);
    let walked = Fit::with_engine(model, data, &cpu(), Engine::Table).unwrap();
    assert_compiles(&walked.gpu_programs().unwrap()[0], &["nll_walk"]);
}

#[test]
fn nvrtc_compiles_the_examples() {
    let columns =
        [("M", 3.1), ("Q1", 1.0), ("Q2", -1.0), ("mass", 1865.0), ("pt", 4e3), ("ipchi2", 1.0), ("x", 5280.0)];
    let event = table(&columns.each_ref().map(|(name, value)| (*name, std::slice::from_ref(value))));
    for text in [references::JPSI, references::D0, references::PEAK, references::TAILS] {
        assert_both_engines_compile(&Model::parse(text, "example.toml").unwrap(), &event);
    }
}

#[test]
fn nvrtc_compiles_branches_conditions_and_formulas() {
    for model in [derivatives::branching(), derivatives::numerical(), engines::deep()] {
        assert_both_engines_compile(&model, &derivatives::events());
    }
}

#[test]
fn nvrtc_compiles_sums_and_gets_long_arrays_as_data() {
    let model = loops::model("width * c", true);
    assert_both_engines_compile(&model, &loops::events());
    let program = Fit::new(&model, &loops::events(), &cpu()).unwrap().gpu_programs().unwrap().remove(0);
    assert_eq!(program.globals.iter().map(|(_, bytes)| bytes.len()).collect::<Vec<_>>(), [8 * 300]);
}

#[test]
fn nvrtc_compiles_every_cost() {
    let events = table(&[("x", &[4.0, 5.0]), ("w", &[1.0, 2.0])]);
    for cost in [Cost::Unbinned, Cost::Binned, Cost::Chi2, Cost::Pearson] {
        let model = binned::in_bins(20, &[("mu", 5.0), ("a", 0.1)]).cost(cost);
        let model = if cost == Cost::Pearson { model } else { model.weight("w") };
        assert_both_engines_compile(&model.build("gaussian(x, mu, 1) + pdf(1 / (1 + a * x))").unwrap(), &events);
    }
    let line = in_x(&[("a", 1.0)]).cost(Cost::LeastSquares).value("w").error("0.1").build("a * x");
    assert_both_engines_compile(&line.unwrap(), &events);
}

#[test]
fn nvrtc_compiles_a_model_with_hundreds_of_scalars_and_sums() {
    assert_both_engines_compile(&engines::wide(), &derivatives::events());
}

#[test]
fn nvrtc_compiles_models_without_parameters_or_without_sums() {
    for model in [in_x(&[]).build("gaussian(x, 5, 1)"), in_x(&[("n", 40.0)]).extended(true).build("n")] {
        assert_both_engines_compile(&model.unwrap(), &derivatives::events());
    }
}

#[test]
fn nvrtc_compiles_special_functions_convolutions_and_templates() {
    let is_special = |model: &Model| {
        ["hypatia", "landau", "argus_upper", "decay"].iter().any(|it| format!("{model:?}").contains(it))
    };
    let special = shapes::own_cases().into_iter().map(|case| case.model(2)).filter(is_special);
    for model in
        special.chain([combinators::smeared(), combinators::per_event(), templates::smoothed(), templates::estimated()])
    {
        assert_both_engines_compile(&model, &combinators::events());
    }
}

#[test]
fn nvrtc_compiles_toys() {
    let programs = |generator: hadrix_fit::Generator<'_>| generator.events(100).toys(1, &cpu()).unwrap().gpu_programs();
    let weighted = toys::peak().weight("1 + x").build(toys::PEAK).unwrap();
    assert_compiles(
        &programs(weighted.generator())[0],
        &["toy_value", "toy_gradient", "toy_hessian", "toy_spread", "toy_draw"],
    );
    assert_compiles(
        &programs(combinators::per_event().generator().conditions(&combinators::events()))[0],
        &["toy_draw"],
    );
    programs(toys::simultaneous().generator()).iter().for_each(|program| assert_compiles(program, &["toy_gradient"]));
}

#[test]
fn nvrtc_compiles_decays() {
    let event = table(&[("m12_sq", &[1.5]), ("m13_sq", &[1.2]), ("t", &[0.3])]);
    assert_compiles(
        &Fit::new(&dalitz::everything(), &event, &cpu()).unwrap().gpu_programs().unwrap()[0],
        &["fill_waves"],
    );
    assert_both_engines_compile(&dalitz::mixing(""), &event);
}

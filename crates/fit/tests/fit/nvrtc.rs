//! The generated kernels compile, which takes no GPU.

use hadrix_fit::{Engine, Fit, Model, Objective, Order, Table};
use hadrix_test_support::{assert_compiles, cpu};

use crate::fixture::{in_x, table};
use crate::{derivatives, engines, loops, references};

fn assert_both_engines_compile(model: &Model, data: &Table) {
    let fused = Fit::new(model, data, &cpu()).unwrap();
    let kernels = &["nll_value", "nll_gradient", "nll_hessian"][..if fused.order() == Order::Hessian { 3 } else { 2 }];
    assert_compiles(&fused.gpu_program().unwrap(), kernels);
    let walked = Fit::with_engine(model, data, &cpu(), Engine::Table).unwrap();
    assert_compiles(&walked.gpu_program().unwrap(), &["nll_walk"]);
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
    let program = Fit::new(&model, &loops::events(), &cpu()).unwrap().gpu_program().unwrap();
    assert_eq!(program.globals.iter().map(|(_, bytes)| bytes.len()).collect::<Vec<_>>(), [8 * 300]);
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

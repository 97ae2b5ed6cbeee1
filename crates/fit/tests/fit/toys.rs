//! Toy studies.

use std::ops::ControlFlow;

use hadrix_fit::{
    Category, CaveatKind, Constraint, Cost, Device, Fit, Generator, Model, ModelBuilder, Observable, Parameter, Study,
    Toy,
};
use hadrix_test_support::cpu;

use crate::fixture::{assert_near, assert_relative, devices, in_x, table};
use crate::random::flat;

pub const PEAK: &str = "f * gaussian(x, mu, sigma) + (1 - f) * exponential(x, lam)";

pub fn shapes() -> ModelBuilder {
    in_x(&[("mu", 5.0), ("lam", -0.2)]).parameter(Parameter::new("f", 0.4).limits(0.0, 1.0))
}

pub fn peak() -> ModelBuilder {
    shapes().parameter(Parameter::new("sigma", 0.5).limits(0.05, 5.0))
}

fn each_of(generator: &Generator<'_>, toys: usize, device: &Device) -> (Study, Vec<Toy>) {
    let mut all = Vec::new();
    let study = generator.toys(toys, device).unwrap().run_with(|toy| {
        all.push(toy.clone());
        ControlFlow::Continue(())
    });
    (study.unwrap(), all)
}

/// Also holds each device's toys against the CPU's.
#[track_caller]
fn assert_pulls(generator: &Generator<'_>, toys: usize) -> Study {
    let mut studies: Vec<_> = devices().iter().map(|device| each_of(generator, toys, device)).collect();
    for (study, all) in &studies {
        assert!(study.toys == toys && study.failed <= toys / 100, "{study}");
        for pulls in study.parameters.iter().chain(&study.derived) {
            assert_near(pulls.pull_mean, 0.0, 0.1 + 3.0 * pulls.pull_mean_error, study);
            assert_near(pulls.pull_width, 1.0, 0.05 + 3.0 * pulls.pull_width_error, study);
        }
        for (toy, first) in all.iter().zip(&studies[0].1).filter(|(toy, _)| toy.failure.is_none()) {
            assert_eq!(toy.events, first.events);
            for (&[value, error], &[expected, usual]) in toy.estimates.iter().zip(&first.estimates) {
                assert_near(value, expected, 0.01 * usual, format_args!("{toy:?}"));
                assert_relative(error, usual, 0.01, format_args!("{toy:?}"));
            }
        }
    }
    studies.remove(0).0
}

#[test]
fn plain_study_has_unit_pulls() {
    let study = assert_pulls(&peak().define("ratio", "sigma / mu").build(PEAK).unwrap().generator().events(2000), 1000);
    assert!(study.derived[0].name == "ratio" && study.warnings.is_empty(), "{study}");
}

#[test]
fn constraints_get_new_centres_around_the_truth_for_each_toy() {
    // They are far tighter than the data, so fixed centres would give pulls of almost no width.
    let pair =
        Constraint::new("pair", ["mu", "lam"], [7.0, 1.0]).widths([0.002, 0.001]).correlation([[1.0, 0.8], [0.8, 1.0]]);
    let model = shapes().parameter(Parameter::new("sigma", 0.5).constraint(0.5, 0.002)).constraint(pair);
    let model = model.define("difference", "mu - 2 * lam").build(PEAK).unwrap();
    let study = assert_pulls(&model.generator().events(2000), 1000);
    assert_relative(study.derived[0].spread, 0.002 * 0.4_f64.sqrt(), 0.1, &study);
}

#[test]
fn weight_of_the_observables_thins_the_events_and_the_sandwich_covers() {
    let model = in_x(&[("n", 3000.0), ("b", 6000.0), ("mu", 5.0), ("lam", -0.2)]).extended(true).weight("1 + x");
    let model = model.build("n * gaussian(x, mu, 0.5) + b * pdf(exp(lam * x))").unwrap();
    let study = assert_pulls(&model.generator(), 600);
    assert!(study.warnings.is_empty() && (2000.0..2800.0).contains(&study.mean_events), "{study}");
}

#[test]
fn weights_and_conditions_come_from_the_rows_of_the_data() {
    let data = table(&[("x", &[5.0; 1500]), ("w", &flat(1, 1500, -0.5, 2.0)), ("c", &flat(2, 1500, 0.5, 2.0))]);
    let model = peak().weight("w").build("f * gaussian(x, mu, sigma * c) + (1 - f) * exponential(x, lam)").unwrap();
    assert_pulls(&model.generator().conditions(&data), 300);
    assert_pulls(&model.generator().conditions(&data).events(2000), 100);
    for weight in ["w", "x - 5", "if(x < 5, 1, -0.1)", "if(x < 5, 1, 0)"] {
        let model = peak().weight(weight).build(PEAK).unwrap();
        let unweighted = model.generator().events(500).toys(1, &cpu()).unwrap().run().unwrap();
        assert!(unweighted.warnings[0].contains("the toys have no weights"), "{unweighted}");
    }
}

pub fn simultaneous() -> Model {
    let binned = Category::new("b", PEAK).observable(Observable::new("x", 0.0, 10.0).bins(40)).cost(Cost::Binned);
    let extended = Category::new("a", "n * voigtian(x, mu, 0.3, sigma)").extended(true);
    peak().parameter(Parameter::new("n", 400.0)).simultaneous([extended, binned]).unwrap()
}

#[test]
fn categories_with_bins_and_numerical_integrals_have_unit_pulls() {
    assert_pulls(&simultaneous().generator().events(1500), 150);
}

#[test]
fn points_are_smeared_around_the_curve() {
    let data = table(&[("x", &flat(1, 10, 0.0, 10.0)), ("y", &[0.0; 10]), ("dy", &flat(2, 10, 0.5, 2.0))]);
    let line = in_x(&[("a", 1.0), ("b", -2.0)]).cost(Cost::LeastSquares).value("y").error("dy").build("a + b * x");
    assert_pulls(&line.unwrap().generator().conditions(&data), 1000);
}

#[test]
fn seed_gives_the_same_toys_on_any_threads_and_each_is_the_fit_of_its_own_sample() {
    let model = peak().build(PEAK).unwrap();
    let study = |seed, threads| each_of(&model.generator().events(300).seed(seed), 20, &Device::cpu(threads)).1;
    let toys = study(7, 1);
    assert!(toys == study(7, 3) && toys.iter().zip(study(8, 1)).all(|(a, b)| a.nll != b.nll));
    assert!(toys.windows(2).all(|pair| pair[0].index + 1 == pair[1].index && pair[0].nll != pair[1].nll));
    let sample = model.generator().events(300).seed(toys[5].seed).generate().unwrap();
    let result = Fit::new(&model, &sample, &cpu()).unwrap().minimize().unwrap();
    assert_eq!(result.parameters.iter().map(|it| [it.value, it.error]).collect::<Vec<_>>(), toys[5].estimates);
}

#[test]
fn fits_at_a_limit_are_counted_and_many_spoil_the_study() {
    let model = in_x(&[]).parameter(Parameter::new("f", 0.0).limits(0.0, 1.0)).build("f * gaussian(x, 5, 1) + (1 - f)");
    for device in devices() {
        let study = model.as_ref().unwrap().generator().events(500).toys(200, &device).unwrap().run().unwrap();
        assert_eq!(study.failures, [(CaveatKind::AtLimit, study.failed)]);
        assert!((75..125).contains(&study.failed) && !study.is_valid() && study.to_string().contains("MANY FAILED"));
    }
}

#[test]
fn study_that_is_broken_off_is_of_the_toys_so_far() {
    for device in devices() {
        let mut ensemble = peak().build(PEAK).unwrap().generator().events(100).toys(1_000_000, &device).unwrap();
        let study =
            ensemble.run_with(|toy| if toy.index == 9 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) });
        assert_eq!(study.unwrap().toys, 10);
    }
}

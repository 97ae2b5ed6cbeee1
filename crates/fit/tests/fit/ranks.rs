//! Fits and toys that several ranks share. Here the ranks are threads.

use std::ops::ControlFlow;

use hadrix_fit::{Device, Engine, Fit, FitResult, Model, Ranks, Table, Toy};
use hadrix_test_support::{cpu, on_ranks};

use crate::fixture::{ENGINES, assert_near, assert_relative, column, devices, in_x};

fn fitted(model: &Model, data: &Table, (device, engine): (&Device, Engine), count: usize) -> FitResult {
    let lead = |ranks: &Ranks| Fit::across(model, data.into(), device, engine, ranks)?.minimize();
    on_ranks(count, lead, |ranks| Fit::serve(model, device, ranks)).unwrap()
}

#[track_caller]
fn assert_same_on_any_ranks(model: &Model, data: &Table, engines: &[Engine]) {
    for (device, &engine) in devices().iter().flat_map(|device| engines.iter().map(move |engine| (device, engine))) {
        let alone = Fit::with_engine(model, data, device, engine).unwrap().minimize().unwrap();
        assert!(alone.is_valid(), "{alone}");
        for shared in [2, 5].map(|count| fitted(model, data, (device, engine), count)) {
            if device.gpu().is_none() {
                assert_eq!((shared.nll, &shared.parameters), (alone.nll, &alone.parameters));
            }
            assert_relative(shared.nll, alone.nll, 1e-12, engine.name());
            // Numerical derivatives magnify the rounding of a GPU's sums.
            let tolerance = if engine == Engine::Fused { 1e-7 } else { 1e-3 };
            for (found, expected) in shared.parameters.iter().zip(&alone.parameters) {
                assert_near(found.value, expected.value, tolerance * expected.error, &found.name);
                assert_relative(found.error, expected.error, tolerance, &found.name);
            }
        }
    }
}

fn peak() -> Model {
    let parameters = [("n", 3000.0), ("b", 4000.0), ("mu", 5.0), ("sigma", 0.5), ("lam", -0.2)];
    in_x(&parameters).extended(true).build("n * gaussian(x, mu, sigma) + b * exponential(x, lam)").unwrap()
}

#[test]
fn an_extended_fit_is_the_same_even_with_more_ranks_than_chunks() {
    assert_same_on_any_ranks(&peak(), &peak().generator().generate().unwrap(), &ENGINES);
}

#[test]
fn weights_texts_categories_and_bins_are_the_same() {
    let text = "[observables]\nx = { range = [0, 10], bins = 20 }\n\
                [parameters]\nlam = { start = -0.2 }\nmore = { start = 0 }\n\
                [categories.events]\nwhen = 'w < 1.4'\nweight = 'w'\n\
                model = \"exponential(x, lam + if(tag == 'b', more, 0))\"\n\
                [categories.bins]\nwhen = 'w >= 1.4'\ncost = 'binned'\nmodel = 'exponential(x, lam)'";
    let x = column(&in_x(&[]).build("exponential(x, -0.3)").unwrap().generator().events(9000).generate().unwrap(), "x");
    let weights = (0..x.len()).map(|row| 0.5 + (row % 10) as f64 / 10.0).collect();
    let tags: Vec<_> = (0..x.len()).map(|row| ["c", "a", "b"][row % 3]).collect();
    let data = Table::new().with("x", x).unwrap().with("w", weights).unwrap().with_text("tag", tags).unwrap();
    assert_same_on_any_ranks(&Model::parse(text, "model").unwrap(), &data, &ENGINES);
}

#[test]
fn cached_waves_follow_a_free_mass_on_every_rank() {
    let text = "[observables]\nm12_sq = { range = [0, 3.5] }\nm13_sq = { range = [0, 3.5] }\n\
                [parameters]\nm = { start = 0.775 }\na = { start = 0.7 }\n[fit]\nmodel = 'd'\n\
                [decays.d]\nparent = 1.865\ndaughters = [0.135, 0.14, 0.14]\nradius = 1.5\nparent_radius = 0\n\
                [decays.d.components]\n\
                plus = { shape = 'breit_wigner', pair = 12, spin = 1, mass = 'm', width = 0.15 }\n\
                minus = { shape = 'breit_wigner', pair = 13, spin = 1, mass = 'm', width = 0.15, coefficient = ['a', 0] }";
    let model = Model::parse(text, "model").unwrap();
    assert_same_on_any_ranks(&model, &model.generator().events(5000).generate().unwrap(), &[Engine::Fused]);
}

#[test]
fn a_rank_with_another_model_ends_the_fit() {
    let other = in_x(&[("mu", 5.0)]).build("gaussian(x, mu, 1)").unwrap();
    let data = peak().generator().generate().unwrap();
    let lead = |ranks: &Ranks| Fit::across(&peak(), (&data).into(), &cpu(), Engine::Fused, ranks);
    let error = on_ranks(2, lead, |ranks| Fit::serve(&other, &cpu(), ranks)).unwrap_err();
    assert!(error.to_string().starts_with("rank 1: its model differs"), "{error}");
}

#[test]
fn toys_are_the_same_and_in_order_also_when_stopped_early() {
    let model = in_x(&[("lam", -0.2)]).build("exponential(x, lam)").unwrap();
    for device in devices() {
        let study = |count: usize, toys: usize, wanted: usize| {
            let ensemble = || model.generator().events(50).threads(1).seed(3).toys(toys, &device);
            let mut seen: Vec<Toy> = Vec::new();
            let lead = |ranks: &Ranks| {
                ensemble()?.run_across(ranks, |toy| {
                    seen.push(toy.clone());
                    if seen.len() < wanted { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
                })
            };
            (on_ranks(count, lead, |ranks| ensemble()?.serve(ranks)).unwrap().parameters, seen)
        };
        let alone = study(1, 1001, usize::MAX);
        assert_eq!(alone.1.len(), 1001);
        assert!(study(3, 1001, usize::MAX) == alone && study(2, 1_000_000_000, 1001) == alone);
        assert_eq!(study(4, 2, usize::MAX).1, alone.1[..2]);
    }
}

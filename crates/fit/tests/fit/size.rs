//! Large models work or are refused. Each test has a thread's small stack.

use hadrix_fit::{Error, Fit, Model, ModelBuilder, Parameter};
use hadrix_test_support::cpu;

use crate::fixture::{
    ENGINES, assert_near, assert_relative, cpu_fits, estimate, evaluate, exponential, gaussian, in_x, starts, table,
};
use crate::random::flat;

const RANGE: [f64; 2] = [0.0, 10.0];

#[test]
fn fit_of_200_yields_gives_the_counts_and_their_roots() {
    let count = |index: usize| 4 + index % 9;
    let centre = |index: usize| 0.05 * index as f64 + 0.025;
    let x: Vec<f64> = (0..200).flat_map(|index| vec![centre(index); count(index)]).collect();
    let terms: Vec<_> = (0..200).map(|index| format!("n{index} * gaussian(x, {}, 0.004)", centre(index))).collect();
    let builder =
        (0..200).fold(in_x(&[]), |builder, index| builder.parameter(Parameter::new(format!("n{index}"), 7.0)));
    let model = builder.extended(true).build(terms.join(" + ")).unwrap();
    let result = Fit::new(&model, &table(&[("x", &x)]), &cpu()).unwrap().minimize().unwrap();
    assert!(result.is_valid(), "{:?}", result.caveats);
    for index in 0..200 {
        let ((value, error), count) = (estimate(&result, &format!("n{index}")), count(index) as f64);
        assert_near(value, count, 0.02 * count.sqrt(), index);
        assert_relative(error, count.sqrt(), 0.01, index);
    }
}

#[test]
fn sum_of_1000_terms_is_right() {
    let terms: Vec<_> = (0..1000).map(|index| format!("gaussian(x, {index} / 100, sigma)")).collect();
    let (model, x) = (in_x(&[("sigma", 0.3)]).build(terms.join(" + ")).unwrap(), flat(1, 20, 0.0, 10.0));
    let nll = |sigma: f64| -> f64 {
        let density = |x: f64| (0..1000).map(|index| gaussian(x, f64::from(index) / 100.0, sigma, RANGE)).sum::<f64>();
        x.iter().map(|&x| -(density(x) / 1000.0).ln()).sum()
    };
    for (label, mut fit) in cpu_fits(&model, &table(&[("x", &x)])) {
        assert_relative(fit.at_start().unwrap().nll, nll(0.3), 1e-12, &label);
        for slope in evaluate(&mut fit, &[0.3]).1 {
            assert_near(slope, (nll(0.300_01) - nll(0.299_99)) / 2e-5, 1e-6, &label);
        }
    }
}

/// `d0` is `first`, and each further definition is `link` with the one before for `@`.
fn chain(first: &str, link: &str, length: usize) -> ModelBuilder {
    let link = |builder: ModelBuilder, index: usize| {
        builder.define(format!("d{index}"), link.replace('@', &format!("d{}", index - 1)))
    };
    (1..=length).fold(in_x(&[("lam", -0.2)]).define("d0", first), link)
}

/// Whether the model works. If it does it must be an exponential, and if not, the message must give a limit.
fn works(model: Result<Model, Error>, what: &str) -> bool {
    let outcomes = ENGINES.map(|engine| {
        let model = model.as_ref().map_err(Error::to_string)?;
        let fit = Fit::with_engine(model, &table(&[("x", &[3.0]), ("c", &[1.0])]), &cpu(), engine);
        let mut fit = fit.map_err(|error| error.to_string())?;
        assert_near(fit.at_start().unwrap().nll, -exponential(3.0, -0.2, RANGE).ln(), 1e-9, what);
        assert!(evaluate(&mut fit, &starts(model)).1.iter().all(|slope| slope.is_finite()), "{what}");
        Ok::<(), String>(())
    });
    for message in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
        assert!(message.contains("more than") || message.contains("too deep"), "{what}: {message}");
    }
    outcomes.iter().all(Result::is_ok)
}

/// Each chain must work at the first of `lengths`.
fn assert_chains(chains: &[(&str, &str, &str)], lengths: &[usize]) {
    for (first, link, formula) in chains {
        for &length in lengths {
            let what = format!("{length} times {link} from {first}");
            let model = chain(first, link, length).build(formula.replace('@', &format!("d{length}")));
            assert!(works(model, &what) || length > lengths[0], "{what} was refused");
        }
    }
}

#[test]
fn long_chains_of_definitions_work_or_are_refused() {
    let chains = [
        ("exponential(x, lam)", "@", "@"),
        ("exponential(x, lam)", "1.001 * @", "@"),
        ("exponential(x, lam)", "pdf(@)", "@"),
        ("exponential(x, lam)", "abs(@)", "@"),
        ("exponential(x, lam)", "0.9 * @ + 0.1 * d0", "@"),
        ("exponential(x, lam)", "if(c > 0, @, 2 * d0)", "@"),
        ("lam", "@ + 1e-15", "exponential(x, @)"),
        ("lam * x", "@ + 1e-3", "exp(@)"),
    ];
    assert_chains(&chains, &[20, 48, 500, 10_000]);
}

#[test]
fn doubling_chains_of_definitions_work_or_are_refused() {
    let chains = [
        ("exponential(x, lam)", "0.5 * @ + 0.5 * @", "@"),
        ("exponential(x, lam)", "sqrt(@ * @)", "@"),
        ("exponential(x, lam)", "if(c > 0, @, 2 * @)", "@"),
        ("lam", "0.5 * (@ + @)", "exponential(x, @)"),
        ("exp(lam * x)", "@ + @", "@ * chebyshev(x, 0)"),
        ("exp(lam * x)", "@ + @", "@"),
        ("1 + 0 * x", "@ * @", "@ * exp(lam * x)"),
        ("1 + 0 * x", "@ * @", "@ * exponential(x, lam)"),
    ];
    assert_chains(&chains, &[5, 24, 200]);
}

#[test]
fn long_products_and_deep_brackets_work_or_are_refused() {
    assert!(works(in_x(&[("lam", -0.2)]).build(vec!["exp(lam * x / 1000)"; 1000].join(" * ")), "a product"));
    for depth in [90, 250, 100_000] {
        let formula = format!("{}exponential(x, lam){}", "pdf(".repeat(depth), ")".repeat(depth));
        assert_eq!(works(in_x(&[("lam", -0.2)]).build(formula), "brackets"), depth < 100);
    }
}

//! The models that are timed.

use hadrix_fit::{Error, Model, Observable, Parameter};

/// A model at its starting values, and at those at which its events are drawn.
pub struct Case {
    pub name: &'static str,
    pub start: Model,
    pub truth: Model,
}

/// Each parameter has a name, a true value, a start and limits.
fn case(name: &'static str, formula: &str, parameters: &[(&str, f64, f64, [f64; 2])]) -> Result<Case, Error> {
    let mut builder = Model::builder().observable(Observable::new("x", 5000.0, 5600.0));
    for &(name, _, start, [low, high]) in parameters {
        builder = builder.parameter(Parameter::new(name, start).limits(low, high));
    }
    let start = builder.build(formula)?;
    let mut truth = start.clone();
    parameters.iter().try_for_each(|&(name, value, ..)| truth.set(name, value))?;
    Ok(Case { name, start, truth })
}

/// Three nodes: a Gaussian on an exponential.
pub fn peak() -> Result<Case, Error> {
    let parameters = [
        ("f", 0.3, 0.5, [0.0, 1.0]),
        ("mu", 5280.0, 5270.0, [5200.0, 5360.0]),
        ("sigma", 20.0, 30.0, [1.0, 100.0]),
        ("lam", -0.003, -0.001, [-0.02, -1e-5]),
    ];
    case("peak", "f * gaussian(x, mu, sigma) + (1 - f) * exponential(x, lam)", &parameters)
}

pub fn tails() -> Result<Case, Error> {
    let parameters = [
        ("f1", 0.3, 0.25, [0.0, 0.6]),
        ("f2", 0.1, 0.15, [0.0, 0.35]),
        ("mu", 5280.0, 5275.0, [5200.0, 5360.0]),
        ("s1", 15.0, 18.0, [1.0, 100.0]),
        ("alpha", 1.5, 1.2, [0.1, 5.0]),
        ("s2", 35.0, 40.0, [1.0, 100.0]),
        ("lam", -0.003, -0.002, [-0.02, -1e-5]),
    ];
    let formula =
        "f1 * crystal_ball(x, mu, s1, alpha, 3) + f2 * gaussian(x, mu, s2) + (1 - f1 - f2) * exponential(x, lam)";
    case("tails", formula, &parameters)
}

/// The 16 components of D0 -> pi0 pi+ pi-, from the truth: with the coefficients free, and with the rho's shape too.
pub fn dalitz() -> Result<[Case; 2], Error> {
    let text = include_str!("../../../../docs/examples/d0_pipipi0.toml");
    let free = text.replace("\nrho_mass = 0.7758", "\nrho_mass = { start = 0.7758 }");
    let free = free.replace("\nrho_width = 0.1503", "\nrho_width = { start = 0.1503 }");
    let case = |name, text| Model::parse(text, name).map(|truth| Case { name, start: truth.clone(), truth });
    Ok([case("dalitz (a)", text)?, case("dalitz (b)", &free)?])
}

/// Thirty nodes: the sum of five peaks of four Gaussians each, and of three exponentials.
pub fn thirty_nodes() -> Result<Case, Error> {
    let peak = |k: u32| {
        let part = |(share, width)| format!("{share} * gaussian(x, mu + {}, {width} * sigma)", 100 * k);
        format!("f / 5 * ({})", [(0.4, 1.0), (0.3, 1.5), (0.2, 2.0), (0.1, 3.0)].map(part).join(" + "))
    };
    let background = "0.5 * exponential(x, lam) + 0.3 * exponential(x, 2 * lam) + 0.2 * exponential(x, lam / 2)";
    let parameters = [
        ("f", 0.5, 0.4, [0.0, 1.0]),
        ("mu", 5100.0, 5098.0, [5050.0, 5150.0]),
        ("sigma", 8.0, 10.0, [1.0, 100.0]),
        ("lam", -0.003, -0.001, [-0.02, -1e-5]),
    ];
    case("30 nodes", &format!("{} + (1 - f) * ({background})", [0, 1, 2, 3, 4].map(peak).join(" + ")), &parameters)
}

//! The fit of `docs/examples/jpsi_extended.toml`, from Rust.
//!
//!     cargo run --release -p hadrix-fit --example jpsi -- dimuons.csv

use std::error::Error;

use hadrix_fit::{Device, Fit, Model, Observable, Parameter};

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("give the path of a CSV file with the columns M, Q1 and Q2")?;

    let model = Model::builder()
        .observable(Observable::new("M", 2.7, 3.5).unit("GeV"))
        .parameter(Parameter::new("n_sig", 7000.0).limits(0.0, 30000.0))
        .parameter(Parameter::new("n_bkg", 6000.0).limits(0.0, 30000.0))
        .parameter(Parameter::new("mu", 3.1).limits(3.0, 3.2))
        .parameter(Parameter::new("sigma", 0.03).limits(0.005, 0.1))
        .parameter(Parameter::new("alpha", 1.5).limits(0.2, 5.0))
        .parameter(Parameter::new("lam", -1.0).limits(-10.0, 10.0))
        .parameter(Parameter::new("f_core", 0.5).limits(0.0, 1.0))
        .parameter(Parameter::new("sigma2", 0.05).limits(0.005, 0.2))
        .parameter(Parameter::fixed("n", 3.0))
        .define("peak", "f_core * crystal_ball(M, mu, sigma, alpha, n) + (1 - f_core) * gaussian(M, mu, sigma2)")
        .extended(true)
        .cut("Q1 * Q2 < 0")
        .build("n_sig * peak + n_bkg * exponential(M, lam)")?;

    let device = Device::cuda().unwrap_or_else(|_| Device::cpu(0));
    let mut fit = Fit::new(&model, &model.read_data(&[path])?, &device)?;
    let result = fit.minimize()?;
    let result = fit.minos(result)?;
    println!("{result}");

    if result.is_valid() { Ok(()) } else { Err("the result cannot be trusted".into()) }
}

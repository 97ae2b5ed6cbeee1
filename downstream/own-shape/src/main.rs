//! Adds a shape to the fitter, draws events from it and fits them. It fails if the answer is wrong.
//!
//!     cargo run -p hadrix-example-own-shape

use std::error::Error;

use hadrix_fit::shapes::{Arguments, Expr, Kind, Shape, Signature};
use hadrix_fit::{Device, Fit, Model, Observable, Parameter, Table};

/// The distance from the origin of a point whose two coordinates are Gaussian, as an impact parameter is.
struct Rayleigh;

fn fall<'a>(r: Expr<'a>, sigma: Expr<'a>) -> Expr<'a> {
    (-0.5 * (r / sigma) * (r / sigma)).exp()
}

// The derivatives, and the code for the GPU and the CPU, all follow from this arithmetic.
impl Shape for Rayleigh {
    fn signature(&self) -> Signature {
        Signature::new("rayleigh").parameter("sigma", Kind::Width)
    }

    fn value<'a>(&self, r: Expr<'a>, arguments: &Arguments<'a>) -> Expr<'a> {
        r * fall(r, arguments[0])
    }

    // Without this method the shape is integrated numerically.
    fn integral<'a>(&self, from: Expr<'a>, to: Expr<'a>, arguments: &Arguments<'a>) -> Option<Expr<'a>> {
        let sigma = arguments[0];
        Some(sigma * sigma * (fall(from, sigma) - fall(to, sigma)))
    }
}

const SIGMA: f64 = 20.0;
const EVENTS: usize = 5000;

fn main() -> Result<(), Box<dyn Error>> {
    let mut model = Model::builder()
        .observable(Observable::new("ip", 0.0, 200.0).unit("um"))
        .parameter(Parameter::new("sigma", SIGMA).limits(1.0, 100.0))
        .build("rayleigh(ip, sigma)")?
        .with_shape(Rayleigh);
    let data = model.generator().events(EVENTS).seed(1).generate()?;

    // The range is ten times sigma, so the closed forms for an unbounded one hold.
    let density = model.density(&Table::new().with("ip", vec![SIGMA])?)?[0];
    check("the density at its peak", density, (-0.5_f64).exp() / SIGMA, 1e-12)?;

    model.set("sigma", 30.0)?;
    let device = Device::cuda().unwrap_or_else(|_| Device::cpu(0));
    let result = Fit::new(&model, &data, &device)?.minimize()?;
    println!("{result}");

    let sigma = result.parameter("sigma").ok_or("the result has no sigma")?;
    let error = sigma.value / (2.0 * (EVENTS as f64).sqrt());
    check("sigma", sigma.value, SIGMA, 4.0 * error)?;
    check("the error of sigma", sigma.error, error, 0.01 * error)?;
    if result.is_valid() { Ok(()) } else { Err("the result cannot be trusted".into()) }
}

fn check(what: &str, found: f64, expected: f64, tolerance: f64) -> Result<(), String> {
    if (found - expected).abs() <= tolerance {
        Ok(())
    } else {
        Err(format!("{what} is {found}, but should be within {tolerance} of {expected}"))
    }
}

//! Times the likelihood and whole fits, and prints Markdown tables.
//!
//! Usage: `fit_speed cpu|cuda [FOLDER]`. The CPU is one thread. The folder gets the events of the fits with 10^6,
//! as little-endian doubles, for a peer to fit too.

mod models;

use std::path::Path;
use std::time::{Duration, Instant};

use hadrix_fit::{Device, Engine, Fit, Method, Objective, Order, Table};
use hadrix_plot::words::significant;
use hadrix_tables::Column;
use models::Case;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The median of what `run` measures in half a second, and in at least five runs after one to warm up.
fn median(mut run: impl FnMut(u32) -> Result<Duration>) -> Result<f64> {
    run(0)?;
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < 5 || started.elapsed() < Duration::from_millis(500) {
        times.push(run(times.len() as u32 + 1)?);
    }
    times.sort();
    Ok(times[times.len() / 2].as_secs_f64())
}

/// Microseconds from new parameter values to the result on the host. Every parameter changes at every call.
fn call(fit: &mut Fit, case: &Case, order: Order) -> Result<String> {
    let start: Vec<f64> = case.start.parameters().iter().filter(|it| !it.is_fixed()).map(|it| it.start()).collect();
    let mut gradient = vec![0.0; if order >= Order::Gradient { start.len() } else { 0 }];
    let mut hessian = vec![0.0; if order >= Order::Hessian { start.len().pow(2) } else { 0 }];
    let seconds = median(|run| {
        let x: Vec<f64> = start.iter().map(|start| start * (1.0 + 1e-4 * f64::from(run).sin())).collect();
        let started = Instant::now();
        let nll = fit.evaluate(&x, &mut gradient, &mut hessian)?;
        if nll.is_finite() { Ok(started.elapsed()) } else { Err("the likelihood is not finite".into()) }
    })?;
    Ok(significant(1e6 * seconds, 3))
}

/// Milliseconds from the starting values to the covariance, with the number of calls, and the minimum.
fn whole_fit(fit: &mut Fit, case: &Case) -> Result<(String, f64)> {
    let result = fit.minimize()?;
    let is_near = |(found, truth): (&hadrix_fit::Estimate, &hadrix_fit::Parameter)| {
        (found.value - truth.start()).abs() <= 5.0 * found.error
    };
    if !result.is_valid() || !result.parameters.iter().zip(case.truth.parameters()).all(is_near) {
        return Err(format!("the fit of {} missed the truth:\n{result}", case.name).into());
    }
    let seconds = median(|_| Ok(fit.minimize()?.minimize_time))?;
    Ok((format!("{} ({})", significant(1e3 * seconds, 3), result.calls), result.nll))
}

fn draw(case: &Case, power: u32) -> Result<Table> {
    Ok(case.truth.generator().events(10_usize.pow(power)).seed(1).generate()?)
}

fn fits(device: &Device, cases: &[(&Case, u32)], folder: Option<&Path>) -> Result<()> {
    println!(
        "| {device} | Events | Value, µs | With gradient | With Hessian | Fit, ms (calls) | By variable metric | Minimum |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for &(case, power) in cases {
        let data = draw(case, power)?;
        if let (Some(folder), Some(Column::Numbers(x)), 6) = (folder, data.column("x"), power) {
            std::fs::write(
                folder.join(format!("{}.f64", case.name)),
                x.iter().flat_map(|x| x.to_le_bytes()).collect::<Vec<_>>(),
            )?;
        }
        let mut fit = Fit::new(&case.start, &data, device)?;
        let calls = [Order::Value, Order::Gradient, Order::Hessian].map(|order| call(&mut fit, case, order));
        let calls = calls.into_iter().collect::<Result<Vec<_>>>()?.join(" | ");
        let (newton, nll) = whole_fit(&mut fit, case)?;
        let (metric, _) = whole_fit(&mut fit.method(Method::VariableMetric), case)?;
        println!("| `{}` | 10^{power} | {calls} | {newton} | {metric} | {nll:.3} |", case.name);
    }
    Ok(())
}

fn amplitudes(device: &Device, power: u32) -> Result<()> {
    println!(
        "\n| {device} | Events | Value, µs | With gradient | Fit, ms (calls) | Minimum |\n|---|---|---|---|---|---|"
    );
    for case in &models::dalitz()? {
        let mut fit = Fit::new(&case.start, &draw(case, power)?, device)?;
        let (value, gradient) = (call(&mut fit, case, Order::Value)?, call(&mut fit, case, Order::Gradient)?);
        let (whole, nll) = whole_fit(&mut fit, case)?;
        println!("| {} | 10^{power} | {value} | {gradient} | {whole} | {nll:.3} |", case.name);
    }
    Ok(())
}

fn engines(device: &Device, cases: [&Case; 2], power: u32) -> Result<()> {
    let all = [Engine::Indexed, Engine::Table, Engine::Fused];
    let engines = &all[usize::from(device.gpu().is_none())..];
    let names: Vec<&str> = engines.iter().map(|engine| engine.name()).collect();
    println!(
        "\n| {device}: the value for 10^{power} events, µs | {} |\n|---|{}",
        names.join(" | "),
        "---|".repeat(names.len())
    );
    for case in cases {
        let (data, mut cells, mut values) = (draw(case, power)?, Vec::new(), Vec::new());
        for &engine in engines {
            let mut fit = Fit::with_engine(&case.start, &data, device, engine)?;
            values.push(fit.at_start()?.nll);
            cells.push(call(&mut fit, case, Order::Value)?);
        }
        if !values.iter().all(|value| (value / values[0] - 1.0).abs() < 1e-12) {
            return Err(format!("the engines disagree on {}: {values:?}", case.name).into());
        }
        println!("| {} | {} |", case.name, cells.join(" | "));
    }
    Ok(())
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let (peak, tails) = (&models::peak()?, &models::tails()?);
    let (device, cases, power) = match arguments.first().map(String::as_str) {
        Some("cpu") => (Device::cpu(1), vec![(peak, 6), (tails, 6)], 6),
        Some("cuda") => (Device::cuda()?, vec![(peak, 5), (peak, 6), (peak, 7), (tails, 7)], 7),
        _ => return Err("usage: fit_speed cpu|cuda [FOLDER]".into()),
    };
    fits(&device, &cases, arguments.get(1).map(Path::new))?;
    amplitudes(&device, power - 1)?;
    engines(&device, [peak, &models::thirty_nodes()?], power)
}

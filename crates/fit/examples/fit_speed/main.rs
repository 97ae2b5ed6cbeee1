//! Times the likelihood and whole fits, and prints Markdown tables.
//!
//! Usage: `fit_speed cpu|cuda FOLDER`. The CPU is one thread. The folder gets `sizes.tsv`, with the milliseconds of
//! each fit, and the events of the usual sizes as little-endian doubles, for peers to fit too.

mod models;

use std::fs::{self, File};
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::time::{Duration, Instant};

use hadrix_fit::{Device, Engine, Fit, Method, Objective, Order, Table};
use hadrix_plot::words::significant;
use hadrix_tables::Column;
use models::Case;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The median of what `run` measures in half a second, and in at least five runs after one to warm up, or three slow ones.
fn median(mut run: impl FnMut(u32) -> Result<Duration>) -> Result<f64> {
    run(0)?;
    let (started, mut times) = (Instant::now(), Vec::new());
    while times.len() < if started.elapsed() < Duration::from_secs(5) { 5 } else { 3 }
        || started.elapsed() < Duration::from_millis(500)
    {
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
fn whole_fit(fit: &mut Fit, case: &Case) -> Result<(f64, usize, f64)> {
    let result = fit.minimize()?;
    let is_near = |(found, truth): (&hadrix_fit::Estimate, &hadrix_fit::Parameter)| {
        (found.value - truth.start()).abs() <= 5.0 * found.error
    };
    if !result.is_valid() || !result.parameters.iter().zip(case.truth.parameters()).all(is_near) {
        return Err(format!("the fit of {} missed the truth:\n{result}", case.name).into());
    }
    let seconds = median(|_| Ok(fit.minimize()?.minimize_time))?;
    Ok((1e3 * seconds, result.calls, result.nll))
}

fn draw(case: &Case, power: u32) -> Result<Table> {
    Ok(case.truth.generator().events(10_usize.pow(power)).seed(1).generate()?)
}

/// A model, and the powers of ten of the events to fit. Peers fit those that are `usual`.
struct Series<'a> {
    case: &'a Case,
    powers: RangeInclusive<u32>,
    usual: RangeInclusive<u32>,
}

fn fits(device: &Device, all: &[Series<'_>], folder: &Path) -> Result<()> {
    println!(
        "| {device} | Events | Value, µs | With gradient | With Hessian | Fit, ms (calls) | By variable metric | Minimum |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut sizes = File::create(folder.join("sizes.tsv"))?;
    for (Series { case, usual, .. }, power) in all.iter().flat_map(|it| it.powers.clone().map(move |power| (it, power)))
    {
        let data = draw(case, power)?;
        let mut fit = Fit::new(&case.start, &data, device)?;
        let mut cells = vec![call(&mut fit, case, Order::Value)?, call(&mut fit, case, Order::Gradient)?];
        let (milliseconds, calls, nll) = whole_fit(&mut fit, case)?;
        let (mut with_hessian, mut by_metric) = (String::new(), String::new());
        // Amplitudes have no column `x`, and no Hessian.
        if let Some(Column::Numbers(x)) = data.column("x").filter(|_| usual.contains(&power)) {
            let bytes: Vec<u8> = x.iter().flat_map(|x| x.to_le_bytes()).collect();
            fs::write(folder.join(format!("{}-{}-{power}.f64", device.kind(), case.name)), bytes)?;
            with_hessian = call(&mut fit, case, Order::Hessian)?;
            let (milliseconds, calls, _) = whole_fit(&mut fit.method(Method::VariableMetric), case)?;
            by_metric = format!("{} ({calls})", significant(milliseconds, 3));
        }
        cells.extend([with_hessian, format!("{} ({calls})", significant(milliseconds, 3)), by_metric]);
        println!("| {} | 10^{power} | {} | {nll:.3} |", case.name, cells.join(" | "));
        writeln!(sizes, "{}\t1e{power}\t{milliseconds}", case.name)?;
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
    let (peak, tails, [a, b]) = (&models::peak()?, &models::tails()?, &models::dalitz()?);
    let series = |(case, powers, usual)| Series { case, powers, usual };
    let (device, all, folder) = match &arguments[..] {
        [kind, folder] if kind == "cpu" => (
            Device::cpu(1),
            [(peak, 5..=7, 6..=6), (tails, 5..=7, 6..=6), (a, 4..=6, 5..=5), (b, 4..=6, 5..=5)],
            folder,
        ),
        [kind, folder] if kind == "cuda" => (
            Device::cuda()?,
            [(peak, 4..=8, 5..=7), (tails, 6..=8, 7..=7), (a, 5..=7, 6..=6), (b, 5..=7, 6..=6)],
            folder,
        ),
        _ => return Err("usage: fit_speed cpu|cuda FOLDER".into()),
    };
    fits(&device, &all.map(series), Path::new(folder))?;
    engines(&device, [peak, &models::thirty_nodes()?], if device.gpu().is_some() { 7 } else { 6 })
}

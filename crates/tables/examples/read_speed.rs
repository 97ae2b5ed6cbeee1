//! Reads some columns, and prints the seconds that took, the MiB by which the peak memory grew, and their sum.
//!
//! `cargo run --release -p hadrix-tables --all-features --example read_speed -- FILE THREADS COLUMN...`

use std::error::Error;
use std::time::Instant;

use hadrix_tables::{Column, Reader};

/// NaN except on Linux.
fn peak_mib() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let peak = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.trim_end_matches("kB").trim().parse().ok());
    peak.unwrap_or(f64::NAN) / 1024.0
}

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, threads, names @ ..] = &arguments[..] else { return Err("usage: FILE THREADS COLUMN...".into()) };
    let (before, started) = (peak_mib(), Instant::now());
    let table = Reader::open(&[file])?.threads(threads.parse()?).read(names)?;
    let seconds = started.elapsed().as_secs_f64();
    let sum = |(_, column): (_, &Column)| if let Column::Numbers(values) = column { values.iter().sum() } else { 0.0 };
    println!("{seconds} {} {}", peak_mib() - before, table.columns().map(sum).sum::<f64>());
    Ok(())
}

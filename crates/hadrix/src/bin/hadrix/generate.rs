//! `hadrix generate`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hadrix::plot::words::count;
use serde_json::json;

use crate::compute::{Compute, DeviceChoice};
use crate::model::ModelArgs;
use crate::outcome::{Outcome, say};
use crate::output;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The table to write: .csv, .csv.gz or .tsv
    #[arg(short, long, value_name = "TABLE")]
    output: PathBuf,
    /// Exactly how many events [default for an extended model: a Poisson count around its integral]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    events: Option<usize>,
    /// Chooses the sample
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    compute: Compute,
}

/// Also as a physicist writes it, such as `1e6`.
fn whole_number(text: &str) -> Result<usize, &'static str> {
    let number = text.parse::<f64>().ok().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    number.map(|number| number as usize).ok_or("write a whole number, such as 5000 or 1e6")
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.compute.device == DeviceChoice::Cuda {
        say("note: events are generated on the CPU");
    }
    output::check_apart(&args.output, [&args.model.model])?;
    hadrix::tables::check_writable(&args.output)?;
    output::check_creatable(&args.output)?;
    let model = args.model.read()?;
    ensure!(
        args.events.is_some() || model.is_extended(),
        "the model is not extended, so say how many events to draw with --events N"
    );
    let generator = model.generator().seed(args.seed).threads(args.compute.threads.unwrap_or(0));
    let table = args.events.into_iter().fold(generator, |generator, events| generator.events(events)).generate()?;
    table.write(&args.output)?;

    let columns: Vec<&str> = table.names().collect();
    let (events, output) = (count(table.rows() as u64, "event"), args.output.display());
    let text =
        format!("Wrote {events} of {} to {output}, drawn on the CPU with seed {}.\n", columns.join(", "), args.seed);
    let json = json!({ "device": "cpu", "events": table.rows(), "seed": args.seed, "columns": columns });
    Ok(Outcome { text, json, caveat: false })
}

//! `hadrix generate`.

use std::path::PathBuf;

use anyhow::Result;
use hadrix::plot::words::count;
use serde_json::json;

use crate::compute::{Compute, DeviceChoice};
use crate::model::ModelArgs;
use crate::outcome::{Outcome, say};
use crate::output;
use crate::sample::Sample;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The table to write: .root, .parquet, .npy, .csv, .csv.gz or .tsv
    #[arg(short, long, value_name = "TABLE")]
    output: PathBuf,
    #[command(flatten)]
    sample: Sample,
    #[command(flatten)]
    compute: Compute,
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.compute.device == DeviceChoice::Cuda {
        say("note: events are generated on the CPU");
    }
    let model = args.model.read()?;
    output::check_table(&args.output, args.model.files(&model).iter())?;
    let threads = args.compute.threads.unwrap_or(0);
    let warnings = model.generator().warnings();
    let table = args
        .sample
        .with_generator(&model, &[&args.output], |generator| Ok(generator.threads(threads).generate()?))?;
    table.write(&args.output)?;

    let columns: Vec<&str> = table.names().collect();
    let (events, output) = (count(table.rows() as u64, "event"), args.output.display());
    let before: String = warnings.iter().map(|warning| format!("Warning: {warning}.\n")).collect();
    let text = format!(
        "{before}Wrote {events} of {} to {output}, drawn on the CPU with seed {}.\n",
        columns.join(", "),
        args.sample.seed
    );
    let json = json!({ "device": "cpu", "events": table.rows(), "seed": args.sample.seed, "columns": columns, "warnings": warnings });
    Ok(Outcome { text, json, caveat: false })
}

//! `hadrix toys`.

use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use hadrix::fit::{Ensemble, Model, Pulls, Ranks, Study, Toy};
use hadrix::plot::words::count;
use hadrix::tables::{Cell, Field, Rows, Schema, Type, Writer};
use serde_json::{Map, Value, json};

use crate::cluster::Others;
use crate::compute::{Compute, Ready};
use crate::fit::device_error;
use crate::fit::json::name_of;
use crate::model::ModelArgs;
use crate::outcome::{Outcome, Partial};
use crate::plot_folder::{Folder, Format};
use crate::sample::{Sample, whole_number};
use crate::{interrupt, output, progress};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// How many samples to draw and fit
    #[arg(long, value_name = "N", value_parser = whole_number)]
    toys: usize,
    #[command(flatten)]
    sample: Sample,
    /// Write a row for each toy, with its values and errors: .root, .parquet, .npy, .csv, .csv.gz or .tsv
    #[arg(short, long, value_name = "TABLE")]
    output: Option<PathBuf>,
    /// Draw each parameter's pulls into this folder
    #[arg(long, value_name = "DIR")]
    plots: Option<PathBuf>,
    /// The format of those
    #[arg(long, value_enum, default_value = "svg", requires = "plots")]
    plot_format: Format,
    #[command(flatten)]
    compute: Compute,
}

/// The table with a row for each toy.
struct Log(Schema, Writer);

impl Log {
    fn create(path: &PathBuf, ensemble: &Ensemble) -> Result<Self> {
        let counts = ["toy", "toy_seed", "toy_events"].map(|name| (name, Type::U64));
        let own = counts.into_iter().chain([("toy_status", Type::Text), ("toy_nll", Type::F64)]).map(Field::from);
        let fitted = ensemble.names().flat_map(|it| [it.to_owned(), format!("{it}_error")]);
        let schema = Schema::new(path, own.chain(fitted.map(|name| (name, Type::F64).into())))?;
        let writer = schema.create()?;
        Ok(Self(schema, writer))
    }

    fn add(&mut self, toy: &Toy) -> Result<()> {
        let (status, mut row) = (toy.failure.map_or("valid".to_owned(), name_of), Rows::default());
        let counts = [toy.index as u64, toy.seed, toy.events as u64].map(Cell::Whole);
        let numbers = [toy.nll].into_iter().chain(toy.estimates.as_flattened().iter().copied()).map(Cell::Number);
        self.0.encode(&mut row, counts.into_iter().chain([Cell::Text(&status)]).chain(numbers))?;
        Ok(self.1.append(&row)?)
    }
}

fn pulls(all: &[Pulls]) -> Map<String, Value> {
    let one = |it: &Pulls| {
        json!({
            "true": it.truth, "mean": it.mean, "spread": it.spread, "mean_error": it.mean_error,
            "pull_mean": it.pull_mean, "pull_mean_error": it.pull_mean_error,
            "pull_width": it.pull_width, "pull_width_error": it.pull_width_error,
            "pull_histogram": it.histogram, "outliers": it.outliers,
        })
    };
    all.iter().map(|it| (it.name.clone(), one(it))).collect()
}

fn json_of(study: &Study) -> Value {
    json!({
        "toys": study.toys,
        "failed": study.failed,
        "failures": study.failures.iter().map(|&(kind, count)| (name_of(kind), json!(count))).collect::<Map<_, _>>(),
        "valid": study.is_valid(),
        "warnings": study.warnings,
        "mean_events": study.mean_events,
        "parameters": pulls(&study.parameters),
        "derived": pulls(&study.derived),
        "interrupted": interrupt::seen(),
        "timing": { "compile": study.compile_time.as_secs_f64(), "run": study.run_time.as_secs_f64() },
    })
}

fn prepare(args: &Args, model: &Model, ranks: &Ranks) -> Result<Ready<Ensemble>> {
    let threads = args.compute.threads.unwrap_or(0);
    args.sample.with_generator(model, &Vec::from_iter(&args.output), |generator| {
        let generator = generator.threads(threads);
        args.compute.set_up(ranks, threads, |device| generator.toys(args.toys, device), device_error)
    })
}

pub fn serve(args: &Args, ranks: &Ranks) -> Result<()> {
    let mut ready = prepare(args, &args.model.read_on(ranks)?, ranks)?;
    Others::announce(ranks, &ready)?;
    // A batch system signals every rank, and rank 0 says when to stop.
    interrupt::watch();
    Ok(ready.work.serve(ranks)?)
}

pub fn run(args: &Args, ranks: &Ranks) -> Result<Outcome> {
    let model = args.model.read_on(ranks)?;
    args.output.iter().try_for_each(|path| output::check_table(path, args.model.files(&model).iter()))?;
    let folder = args.plots.as_deref().map(|path| Folder::create(path, args.plot_format)).transpose()?;
    let (ready, others) = (prepare(args, &model, ranks)?, Others::gather(ranks)?);
    others.compare(&ready.device);
    let mut ensemble = ready.work;

    interrupt::watch();
    let mut log = args.output.as_ref().map(|path| Log::create(path, &ensemble)).transpose()?;
    let (bar, mut written) = (progress::for_items(args.toys as u64, "toys"), Ok(()));
    let study = ensemble.run_across(ranks, |toy| {
        bar.inc(1);
        written = log.iter_mut().try_for_each(|log| log.add(toy));
        if written.is_err() || interrupt::seen() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    })?;
    drop(bar);
    written?;

    let (mut text, mut json) = (study.to_string(), json_of(&study));
    (json["device"], json["device_name"]) = (ready.device.kind().into(), ready.device.to_string().into());
    (json["fallback"], json["seed"]) = (ready.fallback.into(), args.sample.seed.into());
    others.add_to(&ready.device, &mut json, &mut text);
    if study.toys < args.toys {
        text = format!("Interrupted after {}.\n{text}", count(study.toys as u64, "toy"));
    }
    let mut finish = || {
        log.take().into_iter().try_for_each(|log| anyhow::Ok(log.1.finish()?.commit()?))?;
        let figures =
            study.parameters.iter().chain(&study.derived).map(|it| (format!("pull_{}", it.name), it.figure()));
        folder.as_ref().map_or(Ok(String::new()), |folder| folder.draw(figures.collect()))
    };
    match finish() {
        Ok(drawn) => Ok(Outcome { text: text + &drawn, json, caveat: !study.is_valid() }),
        Err(error) => Err(Partial { text, json, error }.into()),
    }
}

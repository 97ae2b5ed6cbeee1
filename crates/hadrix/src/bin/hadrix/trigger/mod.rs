//! `hadrix trigger`.

mod rates;
mod stages;
mod variables;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use hadrix::detector::Geometry;
use hadrix::event_model::IdEncoding;
use hadrix::files::same_file;
use hadrix::plot::words::{count, grouped};
use hadrix::raw_layout::layout::Layout;
use hadrix::selections::{Config, Lines};
use hadrix::tables::check_writable;
use hadrix::trigger::{
    DEFAULT_CONFIG, Error, EventResult, Feed, Job, Notice, Observer, ObserverError, Summary, Trigger, catalog,
};
use indicatif::ProgressBar;
use serde_json::json;

use crate::compute::{Compute, Ready, from_one_to};
use crate::outcome::{Outcome, Warnings};
use crate::source_rule::RuleChoice;
use crate::validation::{self, Validation};
use crate::{interrupt, output, progress};

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum LayoutChoice {
    /// Each event's banks together
    Allen,
    /// Each source's fragments together
    Mep,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum FeedChoice {
    /// Whichever is faster for each packet
    Auto,
    /// Only the fragments that are needed, batch by batch
    Parts,
    /// The whole packet in one copy, where that can be done
    Whole,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum EncodingChoice {
    /// As in the upgrade simulation of 2019
    #[value(name = "2019")]
    Y2019,
    /// As in data from 2022 on
    Run3,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// MDF or MEP files, read in order; `-` is standard input
    #[arg(required_unless_present_any = ["print_config", "list_variables"], value_name = "IN")]
    pub inputs: Vec<PathBuf>,
    /// The detector's folder; needed unless `simulate` made the input with the built-in geometry
    #[arg(long, value_name = "DIR")]
    pub geometry: Option<PathBuf>,
    /// The lines, as TOML [default: the standard lines, which --print-config shows]
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Only print the configuration, to copy and edit
    #[arg(long, conflicts_with = "list_variables")]
    pub print_config: bool,
    /// Only list the variables and constants that lines can use
    #[arg(long)]
    pub list_variables: bool,
    /// Write the selected and the marked events here, with their reports
    #[arg(short, long, value_name = "OUT.mdf")]
    pub output: Option<PathBuf>,
    /// Write a row for each candidate of each line, ready for `fit`: .root, .parquet, .npy, .csv, .csv.gz or .tsv
    #[arg(long, value_name = "TABLE")]
    pub candidates: Option<PathBuf>,
    /// Write a line of JSON for every event, with its tracks
    #[arg(long, value_name = "OUT.jsonl")]
    pub dump: Option<PathBuf>,
    #[command(flatten)]
    pub validation: validation::Args,
    /// How the banks are laid out on the device [default: allen for MDF, mep for MEP]
    #[arg(long, value_enum)]
    pub layout: Option<LayoutChoice>,
    /// How a MEP gets to the device
    #[arg(long, value_enum, default_value = "auto")]
    pub feed: FeedChoice,
    /// How to tell which sub-detector a bank belongs to
    #[arg(long, value_enum, default_value = "auto")]
    pub source_rule: RuleChoice,
    /// Stop at a damaged record, and do not skip it
    #[arg(long)]
    pub strict: bool,
    /// The numbering of LHCbIDs [default: that of the geometry's folder, or 2019]
    #[arg(long, value_enum, requires = "geometry")]
    pub id_encoding: Option<EncodingChoice>,
    /// Events in a batch [default: 1 on the CPU, up to 2,000 on a GPU]
    #[arg(long, value_name = "N", value_parser = from_one_to(Job::MAX_BATCH))]
    pub batch: Option<usize>,
    /// Measure throughput: after one ordinary pass, process the input N times from memory
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    pub repeat: Option<u64>,
    /// Show the time of each stage; on a GPU the streams then take turns, which slows the run
    #[arg(long)]
    pub time_stages: bool,
    #[command(flatten)]
    pub compute: Compute,
}

struct Watcher {
    bar: ProgressBar,
    warnings: Warnings,
    validation: Option<Validation>,
}

impl Observer for Watcher {
    fn event(&mut self, event: &EventResult<'_>) -> Result<(), ObserverError> {
        Ok(self.validation.iter_mut().try_for_each(|validation| validation.add(event))?)
    }

    fn notice(&mut self, notice: &Notice) {
        self.bar.suspend(|| match notice {
            Notice::Warning(message) => self.warnings.add(message.clone()),
            recurring => self.warnings.add_recurring(recurring),
        });
    }

    fn progress(&mut self, bytes: u64) {
        self.bar.inc(bytes);
    }
}

fn job(args: &Args, config: Config) -> Result<Job> {
    for (path, format) in [(&args.output, Some("mdf")), (&args.dump, Some("jsonl")), (&args.candidates, None)] {
        let Some(path) = path else { continue };
        let is_config = args.config.iter().any(|config| same_file(path, config));
        ensure!(!is_config, "{} is the configuration; choose another output", path.display());
        match format {
            Some(format) => output::check(path, format)?,
            None => output::check_apart(path, []).and_then(|()| Ok(check_writable(path)?))?,
        }
    }
    let mut job = Job::new(&args.inputs, config);
    job.geometry = args.geometry.as_deref().map(Geometry::load).transpose()?;
    if let (Some(geometry), Some(choice)) = (&mut job.geometry, args.id_encoding) {
        *geometry = geometry.clone().with_encoding(match choice {
            EncodingChoice::Y2019 => IdEncoding::Y2019,
            EncodingChoice::Run3 => IdEncoding::Run3,
        });
    }
    job.layout = args.layout.map(|choice| match choice {
        LayoutChoice::Allen => Layout::Allen,
        LayoutChoice::Mep => Layout::Mep,
    });
    job.feed = match args.feed {
        FeedChoice::Auto => Feed::Auto,
        FeedChoice::Parts => Feed::Parts,
        FeedChoice::Whole => Feed::Whole,
    };
    (job.source_rule, job.strict, job.stop) = (args.source_rule.rule(), args.strict, interrupt::watch());
    (job.output, job.dump, job.batch, job.repeat) = (args.output.clone(), args.dump.clone(), args.batch, args.repeat);
    job.candidates.clone_from(&args.candidates);
    job.time_stages = args.time_stages;
    job.observe_reconstruction = args.validation.truth.is_some();
    Ok(job)
}

fn describe(args: &Args, ready: &Ready<Trigger>, summary: &Summary) -> String {
    let mut text = format!(
        "{} in {:.3} s on the {} ({}): {} events/s{}\n\n",
        count(summary.events, "event"),
        summary.seconds,
        ready.device,
        count(ready.work.threads() as u64, if ready.device.gpu().is_some() { "stream" } else { "thread" }),
        grouped(summary.events_per_second() as u64),
        match summary.input_bytes {
            0 => String::new(),
            bytes => format!(", {} MB/s", grouped((bytes as f64 / 1e6 / summary.seconds) as u64)),
        },
    );
    text += &rates::text(summary);
    text += &stages::text(summary, ready.device.gpu().is_some());
    if summary.interrupted {
        text += &format!("\nINTERRUPTED: only the first {} finished.\n", count(summary.events, "event"));
    }
    if summary.marked != 0 {
        text += &format!(
            "\nMARKED: {}, corrupt or too large, kept with routing bit 25 or 26.\n",
            count(summary.marked, "event")
        );
    }
    if summary.skipped != 0 {
        text += &format!("\nSKIPPED: {} of the input.\n", count(summary.skipped, "damaged part"));
    }
    if summary.unwritten != 0 {
        text += &format!("\nNOT WRITTEN: {} that MDF cannot hold.\n", count(summary.unwritten, "kept event"));
    }
    let mut written = String::new();
    if let Some(path) = &args.output {
        written += &format!("Wrote {} to {}.\n", count(summary.written, "event"), path.display());
    }
    if let Some(path) = &args.candidates {
        written += &format!(
            "Wrote {} to {}, one for each candidate of each line. To count none twice, cut on `line`.\n",
            count(summary.candidate_rows, "row"),
            path.display()
        );
    }
    if written.is_empty() { text } else { format!("{text}\n{written}") }
}

pub fn run(args: &Args, started: Instant) -> Result<Outcome> {
    let config =
        args.config.as_deref().map_or_else(|| Config::parse(DEFAULT_CONFIG, "the default lines"), Config::read)?;
    // A line that names an unknown variable must not keep its author from seeing the known ones.
    if args.list_variables {
        return Ok(variables::list(&catalog(&config, &[])?));
    }
    if args.print_config {
        Lines::compile(&config, &catalog(&config, &[])?)?;
        return Ok(Outcome { text: config.text().to_owned(), json: json!({ "config": config.text() }), caveat: false });
    }
    let mut job = job(args, config)?;
    let encoding = job.geometry.as_ref().map_or(IdEncoding::Y2019, Geometry::encoding);
    let validation = args.validation.open(encoding)?;
    job.threads = args.compute.threads;
    let mut ready = args.compute.set_up(
        0,
        |device| Trigger::new(device, job.clone()),
        |error| if let Error::Device(cause) = error { Some(cause) } else { None },
    )?;
    let start_up = started.elapsed().as_secs_f64();

    let mut watcher = Watcher { bar: progress::for_files(&args.inputs), warnings: Warnings::default(), validation };
    let summary = ready.work.run(&mut watcher)?;
    let Watcher { bar, mut warnings, validation } = watcher;
    drop(bar);
    let validation = validation.map(|validation| validation.finish(&mut warnings));

    let text = describe(args, &ready, &summary);
    let mut json = json!({
        "device": ready.device.kind(),
        "device_name": ready.device.to_string(),
        "fallback": ready.fallback,
        "threads": ready.work.threads(),
        "batch": ready.work.batch(),
        "events": summary.events,
        "selected": summary.selected,
        "marked": summary.marked,
        "skipped": summary.skipped,
        "written": summary.written,
        "candidate_rows": summary.candidate_rows,
        "unwritten": summary.unwritten,
        "interrupted": summary.interrupted,
        "input_bytes": summary.input_bytes,
        "fed_whole": summary.fed_whole,
        "events_per_second": summary.events_per_second(),
        "timing": { "start_up": start_up, "run": summary.seconds },
        "input_rate": summary.input_rate,
        "rate": rates::rate_json(&summary, summary.selected),
        "lines": rates::lines_json(&summary),
        "warnings": warnings.finish(),
    });
    if args.time_stages {
        json["timing"]["stages"] = stages::json(&summary);
    }
    let outcome = Outcome { text, json, caveat: summary.has_caveat() };
    validation.into_iter().try_fold(outcome, |outcome, results| results.append_to(outcome))
}

//! `hadrix trigger`.

mod parts;
mod rates;
mod stages;
mod summary;
mod variables;

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use hadrix::detector::Geometry;
use hadrix::event_model::IdEncoding;
use hadrix::files::same_file;
use hadrix::ranks::Ranks;
use hadrix::raw_layout::layout::Layout;
use hadrix::selections::{Config, Lines};
use hadrix::tables::check_writable;
use hadrix::trigger::{
    DEFAULT_CONFIG, Error, EventResult, Feed, Job, Notice, Observer, ObserverError, Trigger, catalog,
};
use indicatif::ProgressBar;
use serde_json::json;

use crate::choices::{EncodingChoice, RuleChoice};
use crate::cluster::Others;
use crate::compute::{Compute, Ready, from_one_to};
use crate::outcome::{Outcome, Warnings};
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
    /// Keep each input's part of the outputs here, and skip the inputs that are finished [default under MPI: the first output's name with .parts]
    #[arg(long, value_name = "DIR")]
    pub parts: Option<PathBuf>,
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
    /// Whether each input gives warnings of its own.
    is_in_parts: bool,
}

impl Observer for Watcher {
    fn event(&mut self, event: &EventResult<'_>) -> Result<(), ObserverError> {
        Ok(self.validation.iter_mut().try_for_each(|validation| validation.add(event))?)
    }

    fn notice(&mut self, notice: &Notice) {
        self.bar.suspend(|| match notice {
            Notice::Warning(message) if !self.is_in_parts => self.warnings.add(message.clone()),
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
    if let Some(path) = args.inputs.iter().find(|path| path.extension().is_some_and(|ending| ending == "toml")) {
        bail!("{} is no raw data; name the lines with --config", path.display());
    }
    let mut job = Job::new(&args.inputs, config);
    job.geometry = args.geometry.as_deref().map(Geometry::load).transpose()?;
    if let (Some(geometry), Some(choice)) = (&mut job.geometry, args.id_encoding) {
        *geometry = geometry.clone().with_encoding(choice.encoding());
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
    (job.time_stages, job.threads) = (args.time_stages, args.compute.threads);
    job.observe_reconstruction = args.validation.truth.is_some();
    Ok(job)
}

fn config(args: &Args) -> Result<Config> {
    Ok(args.config.as_deref().map_or_else(|| Config::parse(DEFAULT_CONFIG, "the default lines"), Config::read)?)
}

fn prepare(args: &Args, job: &Job, ranks: &Ranks) -> Result<Ready<Trigger>> {
    args.compute.set_up(
        ranks,
        0,
        |device| Trigger::new(device, job.clone()),
        |error| if let Error::Device(cause) = error { Some(cause) } else { None },
    )
}

pub fn serve(args: &Args, ranks: &Ranks) -> Result<()> {
    if args.list_variables || args.print_config {
        return Ok(());
    }
    let mut job = job(args, config(args)?)?;
    parts::choose(args, &mut job, ranks);
    let mut ready = prepare(args, &job, ranks)?;
    Others::announce(ranks, &ready)?;
    Ok(ready.work.serve(ranks)?)
}

pub fn run(args: &Args, started: Instant, ranks: &Ranks) -> Result<Outcome> {
    let config = config(args)?;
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
    let is_in_parts = parts::choose(args, &mut job, ranks);
    let (mut ready, others) = (prepare(args, &job, ranks)?, Others::gather(ranks)?);
    others.compare(&ready.device);
    let start_up = started.elapsed().as_secs_f64();

    let bar = progress::for_files(&args.inputs);
    let mut watcher = Watcher { bar, warnings: Warnings::default(), validation, is_in_parts };
    let mut seen = HashSet::new();
    if let Some(path) = args.inputs.iter().find(|path| path.canonicalize().is_ok_and(|path| !seen.insert(path))) {
        watcher.notice(&Notice::Warning(format!(
            "{} is named more than once, so its events count more than once",
            path.display()
        )));
    }
    let summary = if is_in_parts { ready.work.run_across(ranks, &mut watcher) } else { ready.work.run(&mut watcher) }?;
    let Watcher { bar, mut warnings, validation, .. } = watcher;
    drop(bar);
    let validation = validation.map(|validation| validation.finish(&mut warnings));

    let mut text = summary::text(args, &job, &ready, &summary);
    let mut json = summary::json(args, &job, &ready, &summary, start_up);
    json["warnings"] = warnings.finish().into();
    others.add_to(&ready.device, &mut json, &mut text);
    let outcome = Outcome { text, json, caveat: summary.has_caveat() };
    validation.into_iter().try_fold(outcome, |outcome, results| results.append_to(outcome))
}

//! `hadrix simulate`.

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use hadrix::detector::Geometry;
use hadrix::files::AtomicFile;
use hadrix::plot::words::{count, grouped};
use hadrix::simulation::{Settings, Simulator, TruthFolder, VeloFormat};
use serde_json::json;

use crate::compute::{Compute, DeviceChoice};
use crate::outcome::{Outcome, say};
use crate::{output, progress};

/// How many events each thread makes before they are written.
const EVENTS_PER_TURN: u64 = 32;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum BankFormat {
    /// Super-pixels, which the trigger clusters
    SuperPixels,
    /// Clusters, as the readout boards make them
    Retina,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The MDF file to write
    #[arg(short, long, value_name = "OUT.mdf")]
    pub output: PathBuf,
    /// The number of events
    #[arg(long, value_name = "N")]
    pub events: u64,
    /// The detector's folder [default: the built-in geometry]
    #[arg(long, value_name = "DIR")]
    pub geometry: Option<PathBuf>,
    /// Also write each event's true particles and collisions into this folder
    #[arg(long, value_name = "DIR")]
    pub truth: Option<PathBuf>,
    /// The same seed gives the same file
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    pub seed: u64,
    /// The mean number of collisions in an event
    #[arg(long, value_name = "MEAN", default_value_t = Settings::default().pile_up)]
    pub pile_up: f64,
    /// The kind of VELO bank
    #[arg(long, value_enum, default_value = "super-pixels")]
    pub velo_banks: BankFormat,
    #[command(flatten)]
    pub compute: Compute,
}

/// The records of some events, and their number of clusters.
fn make(simulator: &Simulator, truth: Option<&TruthFolder>, numbers: std::ops::Range<u64>) -> Result<(Vec<u8>, u64)> {
    let (mut records, mut clusters) = (Vec::new(), 0);
    for number in numbers {
        let event = simulator.event(number + 1);
        event
            .encode_record(&mut records)
            .map_err(|cause| anyhow!("event {}: {cause}; lower the pile-up", number + 1))?;
        clusters += event.velo_hits.len() as u64;
        if let Some(truth) = truth {
            truth.write(event.odin.run, event.odin.event, &event.particles, &event.vertices)?;
        }
    }
    Ok((records, clusters))
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.compute.device == DeviceChoice::Cuda {
        say("note: the simulation runs on the CPU");
    }
    output::check(&args.output, "mdf")?;
    let geometry = args.geometry.as_deref().map_or_else(|| Ok(Geometry::built_in()), Geometry::load)?;
    let velo_format = match args.velo_banks {
        BankFormat::SuperPixels => VeloFormat::SuperPixels,
        BankFormat::Retina => VeloFormat::RetinaClusters,
    };
    let simulator = Simulator::new(
        &geometry,
        Settings { seed: args.seed, pile_up: args.pile_up, velo_format, ..Settings::default() },
    )?;
    let mut file = AtomicFile::create(&args.output)?;
    let truth = args.truth.as_ref().map(TruthFolder::create).transpose()?;
    let threads = args.compute.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));

    let bar = progress::for_events(args.events);
    let mut turns = (0..args.events)
        .step_by(EVENTS_PER_TURN as usize)
        .map(|first| first..args.events.min(first.saturating_add(EVENTS_PER_TURN)))
        .peekable();
    let (mut bytes, mut clusters) = (0, 0);
    while turns.peek().is_some() {
        std::thread::scope(|scope| -> Result<()> {
            let (simulator, truth) = (&simulator, truth.as_ref());
            let start =
                |numbers| std::thread::Builder::new().spawn_scoped(scope, move || make(simulator, truth, numbers));
            for thread in turns.by_ref().take(threads).map(start).collect::<Vec<_>>() {
                let (records, more) = thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                file.append(&records)?;
                (bytes, clusters) = (bytes + records.len() as u64, clusters + more);
                bar.inc(EVENTS_PER_TURN);
            }
            Ok(())
        })?;
    }
    file.commit()?;

    let mut text = format!(
        "Wrote {} of run {} to {} ({:.1} MB), with {} VELO clusters each on average.\n",
        count(args.events, "event"),
        simulator.run(),
        args.output.display(),
        bytes as f64 / 1e6,
        grouped(clusters.checked_div(args.events).unwrap_or(0)),
    );
    text.extend(args.truth.as_ref().map(|folder| format!("Their truth is in {}.\n", folder.display())));
    let json = json!({
        "device": "cpu",
        "events": args.events,
        "run": simulator.run(),
        "seed": args.seed,
        "bytes": bytes,
        "velo_hits": clusters,
    });
    Ok(Outcome { text, json, caveat: false })
}

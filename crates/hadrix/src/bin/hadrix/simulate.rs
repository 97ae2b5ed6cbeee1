//! `hadrix simulate`.

use std::array::from_fn;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use clap::ValueEnum;
use hadrix::detector::{Geometry, Polarity};
use hadrix::files::AtomicFile;
use hadrix::plot::words::{count, grouped};
use hadrix::simulation::{Settings, Signal, Simulator, TruthFolder, VeloFormat};
use serde_json::json;

use crate::compute::{Compute, DeviceChoice};
use crate::outcome::{Outcome, say};
use crate::{interrupt, output, progress};

/// How many events each thread makes before they are written.
const EVENTS_PER_TURN: u64 = 32;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum BankFormat {
    /// Super-pixels, which the trigger clusters
    SuperPixels,
    /// Clusters, as the readout boards make them
    Retina,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum SignalChoice {
    /// D0 -> K- pi+ and its conjugate
    D0,
    /// J/psi -> mu+ mu-
    Jpsi,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum PolarityChoice {
    /// Positive particles bend towards negative x
    Up,
    /// Positive particles bend towards positive x
    Down,
}

fn parse_beam(text: &str) -> Result<[f32; 2], &'static str> {
    let numbers = text.split_once(',').and_then(|(x, y)| Some([x.trim().parse().ok()?, y.trim().parse().ok()?]));
    numbers.ok_or("expected two numbers, such as 0.5,-0.2")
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
    /// Add this decay to the collisions
    #[arg(long, value_enum)]
    pub signal: Option<SignalChoice>,
    /// The share of events that have the decay
    #[arg(long, value_name = "SHARE", requires = "signal", default_value_t = Settings::default().signal_fraction)]
    pub signal_fraction: f64,
    /// The direction of the magnet's field [default: the geometry's; built in, down]
    #[arg(long, value_enum)]
    pub polarity: Option<PolarityChoice>,
    /// The position of the beam, in mm [default: the geometry's; built in, 0,0]
    #[arg(long, value_name = "X,Y", value_parser = parse_beam, allow_hyphen_values = true)]
    pub beam: Option<[f32; 2]>,
    /// Write the geometry into this folder, for `trigger --geometry`; needed if --polarity or --beam changes it
    #[arg(long, value_name = "DIR")]
    pub save_geometry: Option<PathBuf>,
    /// Leave out the UT, the SciFi and the muon stations, which is faster
    #[arg(long)]
    pub velo_only: bool,
    /// The kind of VELO bank
    #[arg(long, value_enum, default_value = "super-pixels")]
    pub velo_banks: BankFormat,
    #[command(flatten)]
    pub compute: Compute,
}

fn geometry(args: &Args) -> Result<Geometry> {
    let given = args.geometry.as_deref().map_or_else(|| Ok(Geometry::built_in()), Geometry::load)?;
    let mut geometry = given.clone().with_beam_line(args.beam.unwrap_or(given.beam_line()))?;
    if let Some(choice) = args.polarity {
        geometry = geometry.with_polarity(match choice {
            PolarityChoice::Up => Polarity::Up,
            PolarityChoice::Down => Polarity::Down,
        });
    }
    ensure!(
        args.save_geometry.is_some() || geometry == given,
        "--polarity or --beam changes the geometry, which the trigger will need; add --save-geometry DIR"
    );
    if let Some((from, to)) = args.geometry.as_ref().zip(args.save_geometry.as_ref()) {
        let is_same = from.canonicalize().ok() == to.canonicalize().ok();
        ensure!(!is_same, "{} is the geometry that is read; save to another folder", to.display());
    }
    Ok(geometry)
}

fn settings(args: &Args) -> Settings {
    let Args { seed, pile_up, signal_fraction, velo_only, .. } = *args;
    let signal = args.signal.map(|choice| match choice {
        SignalChoice::D0 => Signal::D0,
        SignalChoice::Jpsi => Signal::JPsi,
    });
    let velo_format = match args.velo_banks {
        BankFormat::SuperPixels => VeloFormat::SuperPixels,
        BankFormat::Retina => VeloFormat::RetinaClusters,
    };
    Settings { seed, pile_up, signal, signal_fraction, velo_only, velo_format, ..Settings::default() }
}

/// The number of hits in the VELO, the UT, the SciFi and the muon stations.
type Hits = [u64; 4];

/// The records of some events, and their hits.
fn make(simulator: &Simulator, truth: Option<&TruthFolder>, numbers: std::ops::Range<u64>) -> Result<(Vec<u8>, Hits)> {
    let (mut records, mut hits) = (Vec::new(), Hits::default());
    for number in numbers {
        let event = simulator.event(number + 1);
        event
            .encode_record(&mut records)
            .map_err(|cause| anyhow!("event {}: {cause}; lower the pile-up", number + 1))?;
        let more = [event.velo_hits.len(), event.ut_hits.len(), event.scifi_hits.len(), event.muon_hits.len()];
        hits = from_fn(|detector| hits[detector] + more[detector] as u64);
        if let Some(truth) = truth {
            truth.write(event.odin.run, event.odin.event, &event.particles, &event.vertices)?;
        }
    }
    Ok((records, hits))
}

pub fn run(args: &Args) -> Result<Outcome> {
    if args.compute.device == DeviceChoice::Cuda {
        say("note: the simulation runs on the CPU");
    }
    output::check(&args.output, "mdf")?;
    let geometry = geometry(args)?;
    let simulator = Simulator::new(&geometry, settings(args))?;
    let mut file = AtomicFile::create(&args.output)?;
    let truth = args.truth.as_ref().map(TruthFolder::create).transpose()?;
    args.save_geometry.iter().try_for_each(|folder| geometry.save(folder))?;
    let threads = args.compute.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));

    let bar = progress::for_items(args.events, "events");
    let mut turns = (0..args.events)
        .step_by(EVENTS_PER_TURN as usize)
        .map(|first| first..args.events.min(first.saturating_add(EVENTS_PER_TURN)))
        .peekable();
    let (mut bytes, mut hits) = (0, Hits::default());
    while turns.peek().is_some() {
        ensure!(!interrupt::seen(), "interrupted, so {} was not written", args.output.display());
        std::thread::scope(|scope| -> Result<()> {
            let (simulator, truth) = (&simulator, truth.as_ref());
            let start =
                |numbers| std::thread::Builder::new().spawn_scoped(scope, move || make(simulator, truth, numbers));
            for thread in turns.by_ref().take(threads).map(start).collect::<Vec<_>>() {
                let (records, more) = thread?.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
                file.append(&records)?;
                (bytes, hits) = (bytes + records.len() as u64, from_fn(|detector| hits[detector] + more[detector]));
                bar.inc(EVENTS_PER_TURN);
            }
            Ok(())
        })?;
    }
    file.commit()?;

    let [velo, ut, scifi, muon] = hits.map(|hits| grouped(hits.checked_div(args.events).unwrap_or(0)));
    let mut text = format!(
        "Wrote {} of run {} to {} ({:.1} MB).\n\
         The mean event has {velo} VELO, {ut} UT, {scifi} SciFi and {muon} muon hits.\n",
        count(args.events, "event"),
        simulator.run(),
        args.output.display(),
        bytes as f64 / 1e6,
    );
    text.extend(args.truth.as_ref().map(|folder| format!("The truth is in {}.\n", folder.display())));
    text.extend(args.save_geometry.as_ref().map(|folder| format!("Trigger with --geometry {}.\n", folder.display())));
    let json = json!({
        "device": "cpu",
        "events": args.events,
        "run": simulator.run(),
        "seed": args.seed,
        "bytes": bytes,
        "velo_hits": hits[0],
        "ut_hits": hits[1],
        "scifi_hits": hits[2],
        "muon_hits": hits[3],
    });
    Ok(Outcome { text, json, caveat: false })
}

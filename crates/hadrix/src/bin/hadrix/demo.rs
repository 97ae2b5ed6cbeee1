//! `hadrix demo`: the whole chain on simulated collisions.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow};
use hadrix::plot::words::count;
use hadrix::simulation::Settings;
use serde_json::json;

use crate::compute::{Compute, DeviceChoice};
use crate::outcome::Outcome;
use crate::source_rule::RuleChoice;
use crate::{inspect, simulate, trigger};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The number of events to simulate
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u64).range(1..))]
    events: u64,
    /// The same seed gives the same events
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Keep the files in this folder [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    compute: Compute,
}

pub fn run(args: &Args, started: Instant) -> Result<Outcome> {
    let temporary;
    let folder = match &args.keep {
        Some(folder) => {
            std::fs::create_dir_all(folder).map_err(|cause| anyhow!("cannot create {}: {cause}", folder.display()))?;
            folder
        }
        None => {
            temporary = tempfile::tempdir().map_err(|cause| anyhow!("cannot create a temporary folder: {cause}"))?;
            temporary.path()
        }
    };
    let (events, truth, selected) = (folder.join("toy.mdf"), folder.join("truth"), folder.join("selected.mdf"));

    let simulation = simulate::run(&simulate::Args {
        output: events.clone(),
        events: args.events,
        geometry: None,
        truth: Some(truth.clone()),
        seed: args.seed,
        pile_up: Settings::default().pile_up,
        signal: None,
        signal_fraction: 1.0,
        polarity: None,
        beam: None,
        save_geometry: None,
        velo_only: false,
        velo_banks: simulate::BankFormat::SuperPixels,
        compute: Compute { device: DeviceChoice::Cpu, ..args.compute },
    })?;
    let trigger_args = trigger::Args {
        inputs: vec![events],
        geometry: None,
        config: None,
        output: Some(selected.clone()),
        print_config: false,
        list_variables: false,
        candidates: None,
        dump: None,
        validation: crate::validation::Args::against(truth),
        layout: None,
        feed: trigger::FeedChoice::Auto,
        source_rule: RuleChoice::Auto,
        strict: false,
        id_encoding: None,
        batch: None,
        repeat: None,
        time_stages: false,
        compute: args.compute,
    };
    let trigger = trigger::run(&trigger_args, started)?;
    let inspection = inspect::run(&inspect::Args::listing(selected, 3))?;

    let steps = [
        (format!("simulate -o toy.mdf --events {} --seed {} --truth truth", args.events, args.seed), &simulation),
        ("trigger toy.mdf --truth truth -o selected.mdf".to_owned(), &trigger),
        ("inspect selected.mdf --first 3".to_owned(), &inspection),
    ];
    // The steps print as they would if they were run in the folder.
    let inside = folder.join("").display().to_string();
    let mut text: String = steps
        .iter()
        .map(|(command, step)| format!("$ hadrix {command}\n{}\n", step.text.replace(&inside, "")))
        .collect();
    text += &match &args.keep {
        Some(folder) => format!("The files are in {}.\n", folder.display()),
        None => format!("To keep these {}, add --keep DIR.\n", count(args.events, "event")),
    };
    let json = json!({
        "device": trigger.json["device"],
        "simulation": simulation.json,
        "trigger": trigger.json,
        "inspect": inspection.json,
    });
    Ok(Outcome { text, json, caveat: trigger.caveat || inspection.caveat })
}

//! The `hadrix` command line.

mod choices;
mod cluster;
mod compute;
mod convert;
mod demo;
mod devices;
mod fit;
mod generate;
mod inputs;
mod inspect;
mod interrupt;
mod manual;
mod model;
mod outcome;
mod output;
mod plot_folder;
mod progress;
mod sample;
mod simulate;
mod toys;
mod trigger;
mod validation;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

const EXIT_STATUS: &str = "0 success, 1 error, 2 bad usage, 3 a result with a caveat, 130 interrupted.";

/// LHCb raw data to a physics result, on a GPU or the CPU.
#[derive(Debug, Parser)]
#[command(
    name = "hadrix",
    version,
    after_help = format!("Exit status: {EXIT_STATUS}")
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object in place of the text
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Print a script with which a shell completes these commands
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Rewrite raw-data files as one MDF or MEP file, or tables as one of any format
    Convert(convert::Args),
    /// Simulate collisions, trigger on them and fit the D0 peak, with no input
    Demo(demo::Args),
    /// List the devices, or say why no GPU is usable
    Devices,
    /// Fit a model to the events in one or more tables
    Fit(fit::Args),
    /// Draw events from a model at its starting values
    Generate(generate::Args),
    /// Show the events, banks and reports of a raw-data file, or the trees and columns of a table
    Inspect(inspect::Args),
    /// Print the manual page, in roff; to read it: hadrix manual | man -l -
    Manual,
    /// List the shapes that a model can call, with their formulas
    Shapes,
    /// Write toy collisions as raw banks
    Simulate(simulate::Args),
    /// Draw many samples from a model, fit each, and show the pulls
    Toys(toys::Args),
    /// Find tracks, run the trigger lines and keep the selected events
    Trigger(trigger::Args),
}

fn main() -> ExitCode {
    let started = std::time::Instant::now();
    let Cli { command, json } = Cli::parse();
    interrupt::survive_file_size_limit();
    let result = match command {
        Command::Completions { shell } => manual::completions(shell, Cli::command()),
        Command::Convert(args) => convert::run(&args),
        Command::Demo(args) => demo::run(&args, json, started),
        Command::Devices => Ok(devices::run()),
        Command::Fit(args) => {
            return cluster::run(json, |ranks| fit::run(&args, json, ranks), |ranks| fit::serve(&args, ranks));
        }
        Command::Generate(args) => generate::run(&args),
        Command::Inspect(args) => inspect::run(&args),
        Command::Manual => manual::page(Cli::command()),
        Command::Shapes => Ok(model::shapes()),
        Command::Simulate(args) => simulate::run(&args),
        Command::Toys(args) => {
            return cluster::run(json, |ranks| toys::run(&args, ranks), |ranks| toys::serve(&args, ranks));
        }
        Command::Trigger(args) => {
            return cluster::run(
                json,
                |ranks| trigger::run(&args, started, ranks),
                |ranks| trigger::serve(&args, ranks),
            );
        }
    };
    outcome::finish(result, json)
}

//! `hadrix demo`: the whole chain on simulated collisions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Result, anyhow};
use hadrix::plot::words::to_error;
use hadrix::ranks::Ranks;
use hadrix::simulation::{Settings, Signal};
use serde_json::json;

use crate::compute::{Compute, DeviceChoice};
use crate::outcome::{Outcome, Partial};
use crate::{fit, interrupt, simulate, trigger};

const MODEL: &str = include_str!("d0.toml");
const MODEL_FILE: &str = "d0.toml";
/// The words of the commands that name a file in the demo's folder.
const FILES: [&str; 5] = ["toy.mdf", "selected.mdf", "candidates.csv", MODEL_FILE, "d0.svg"];

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The number of events to simulate, each with a D0
    #[arg(long, value_name = "N", default_value_t = 8000, value_parser = clap::value_parser!(u64).range(1..))]
    events: u64,
    /// The same seed gives the same events
    #[arg(long, value_name = "N", default_value_t = Settings::default().seed)]
    seed: u64,
    /// Keep the files, and a picture of the fit, in this folder [default: a temporary one]
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// Also draw the fit to a .svg, .png or .txt file
    #[arg(long, value_name = "FILE")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    compute: Compute,
}

/// Reads a command as the program does, so that what is printed is what runs. Its files are put in `folder`.
fn parse<A: clap::Args>(command: &str, folder: &Path, more: Option<OsString>) -> Result<A> {
    let word = |word: &str| if FILES.contains(&word) { folder.join(word).into() } else { OsString::from(word) };
    let matches =
        A::augment_args(clap::Command::new("hadrix")).try_get_matches_from(command.split(' ').map(word).chain(more))?;
    Ok(A::from_arg_matches(&matches)?)
}

fn conclusion(args: &Args, fit: &Outcome) -> String {
    let mu = |key: &str| fit.json["parameters"]["mu"][key].as_f64().filter(|_| !fit.caveat);
    let mut text = match mu("value").zip(mu("error")) {
        Some((value, error)) => format!(
            "The fitted mass is {} ± {} MeV. The D0 was generated with {} MeV.\n",
            to_error(value, error),
            to_error(error, error),
            Signal::D0_MASS
        ),
        None => "The fit is NOT VALID; simulate more --events.\n".to_owned(),
    };
    text.extend(args.plot.as_ref().map(|path| format!("The picture is in {}.\n", path.display())));
    text + &match &args.keep {
        Some(folder) => format!("The files are in {}.\n", folder.display()),
        None => "To keep the files, add --keep DIR.\n".to_owned(),
    }
}

pub fn run(args: &Args, as_json: bool, started: Instant) -> Result<Outcome> {
    // Ctrl-C must not leave the temporary folder behind.
    interrupt::watch();
    match run_steps(args, as_json, started) {
        Err(_) if interrupt::seen() => {
            Ok(Outcome { text: "INTERRUPTED.\n".to_owned(), json: json!({ "interrupted": true }), caveat: true })
        }
        outcome => outcome,
    }
}

fn run_steps(args: &Args, as_json: bool, started: Instant) -> Result<Outcome> {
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
    // A relative path could pass for an option.
    let folder = &std::path::absolute(folder).map_err(|cause| anyhow!("cannot find {}: {cause}", folder.display()))?;

    // At the usual pile-up of 7, the same peak would take four times as long.
    let simulation =
        format!("simulate -o toy.mdf --events {} --signal d0 --pile-up 1 --seed {}", args.events, args.seed);
    let triggering = "trigger toy.mdf -o selected.mdf --candidates candidates.csv";
    let mut fitting = format!("fit {MODEL_FILE} candidates.csv");
    fitting.extend(args.keep.as_ref().map(|_| " --plot d0.svg"));
    fitting.extend((!as_json).then_some(" --plot terminal"));
    let plot = args.plot.as_ref().map(|path| OsString::from_iter(["--plot=".as_ref(), path.as_os_str()]));
    let mut fit_args: fit::Args = parse(&fitting, folder, plot)?;

    hadrix::files::write(&folder.join(MODEL_FILE), MODEL.as_bytes())?;
    fit_args.check()?;

    let on_cpu = Compute { device: DeviceChoice::Cpu, ..args.compute };
    let simulated = simulate::run(&simulate::Args { compute: on_cpu, ..parse(&simulation, folder, None)? })?;
    let triggered = trigger::run(
        &trigger::Args { compute: args.compute, ..parse(triggering, folder, None)? },
        started,
        &Ranks::alone(),
    )?;

    // The steps print as they would if they were run in the folder.
    let inside = folder.join("").display().to_string();
    let step = |command: &str, step: &Outcome| format!("$ hadrix {command}\n{}\n", step.text.replace(&inside, ""));
    let mut text = step(&simulation, &simulated) + &step(triggering, &triggered);
    let mut json =
        json!({ "device": triggered.json["device"], "simulation": simulated.json, "trigger": triggered.json });
    if interrupt::seen() {
        return Ok(Outcome { text, json, caveat: true });
    }

    // `auto` has said once why it takes the CPU.
    fit_args.compute = if json["device"] == "cpu" { on_cpu } else { args.compute };
    let fitted = match fit::run(&fit_args, as_json, &Ranks::alone()) {
        Ok(fitted) => fitted,
        Err(error) => return Err(Partial { text, json, error }.into()),
    };
    text += &format!(
        "$ cat > {MODEL_FILE} <<'END'\n{MODEL}END\n\n{}{}",
        step(&fitting, &fitted),
        conclusion(args, &fitted)
    );
    json["generated_mass"] = Signal::D0_MASS.into();
    json["fit"] = fitted.json;
    Ok(Outcome { text, json, caveat: triggered.caveat || fitted.caveat })
}

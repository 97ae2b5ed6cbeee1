//! `hadrix fit`.

mod files;
pub mod json;
mod plots;
mod profiles;

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use hadrix::fit::{Engine, Error, Fit, Method, Model, Ranks};

use crate::cluster::Others;
use crate::compute::Compute;
use crate::inputs::Inputs;
use crate::model::ModelArgs;
use crate::outcome::{Outcome, Partial};

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EngineChoice {
    /// One piece of code for the whole model, with exact derivatives
    Fused,
    /// Walks the flattened model for each event, with numerical derivatives; slower, and a check on the other
    Table,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum MethodChoice {
    /// Newton's method where second derivatives are exact, otherwise the variable metric
    Auto,
    /// A quasi-Newton method, as in Migrad
    VariableMetric,
    /// Newton's method in a trust region
    Newton,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// The tables, which make one data set: ROOT (FILE or FILE:TREE, or a histogram), Parquet, npy or CSV, or patterns such as 'data/*.root'; `-` is standard input. CATEGORY=FILE is for that category alone
    #[arg(value_name = "DATA", required = true)]
    data: Vec<PathBuf>,
    /// Find each parameter's asymmetric errors from the profile likelihood
    #[arg(long)]
    minos: bool,
    /// Give the negative log-likelihood at the starting values, without minimising
    #[arg(long, conflicts_with = "minos")]
    evaluate: bool,
    /// Also start from so many random points, take the lowest minimum, and list the others
    #[arg(long, value_name = "N", conflicts_with = "evaluate")]
    starts: Option<usize>,
    /// Chooses those points
    #[arg(long, value_name = "N", default_value_t = 0, requires = "starts")]
    seed: u64,
    /// The data came from `hadrix generate`: apply no cut, and compute no observable
    #[arg(long)]
    generated: bool,
    /// How to compute the likelihood
    #[arg(long, value_enum, default_value = "fused")]
    engine: EngineChoice,
    /// How to minimise it
    #[arg(long, value_enum, default_value = "auto")]
    method: MethodChoice,
    #[command(flatten)]
    pub compute: Compute,
    #[command(flatten)]
    profiles: profiles::Args,
    #[command(flatten)]
    files: files::Args,
    #[command(flatten)]
    plots: plots::Args,
}

impl Args {
    /// Finds a bad model or a bad name for a plot, before there are any data.
    pub fn check(&self) -> Result<()> {
        self.plots.prepare(&self.model.read()?, self.data.iter().chain([&self.model.model]), false).map(drop)
    }

    fn read_model(&self, ranks: &Ranks) -> Result<Model> {
        if let Some(path) = self.data.iter().find(|path| path.extension().is_some_and(|ending| ending == "toml")) {
            bail!("{} is no table: name one model file first, and then the data", path.display());
        }
        let model = self.model.read_on(ranks)?;
        Ok(if self.generated { model.for_generated() } else { model })
    }
}

/// The cause, if it is the device's.
pub fn device_error(error: &Error) -> Option<&hadrix::runtime::Error> {
    if let Error::Device(cause) = error { Some(cause) } else { None }
}

pub fn serve(args: &Args, ranks: &Ranks) -> Result<()> {
    let model = args.read_model(ranks)?;
    let ready = args.compute.set_up(ranks, args.compute.threads.unwrap_or(0), |_| Ok(()), device_error)?;
    Others::announce(ranks, &ready)?;
    Ok(Fit::serve(&model, &ready.device, ranks)?)
}

pub fn run(args: &Args, as_json: bool, ranks: &Ranks) -> Result<Outcome> {
    let model = args.read_model(ranks)?;
    let inputs = Inputs::new(&model, &args.data)?;
    let model = inputs.adapt(model)?;
    ensure!(
        !(args.minos && model.is_weighted()),
        "--minos: with weights, the rise of the likelihood has no statistical meaning; leave it out, and use the \
         errors of the sandwich estimate"
    );
    let own = args.model.files(&model);
    args.profiles.check(&model)?;
    args.files.check(&model, &inputs, inputs.paths().chain(&own))?;
    let plots = args.plots.prepare(&model, inputs.paths().chain(&own), as_json)?;
    let started = Instant::now();
    let tables = inputs.read(&model, args.compute.threads.unwrap_or(0), args.files.copy())?;
    let reading = started.elapsed();

    let engine = match args.engine {
        EngineChoice::Fused => Engine::Fused,
        EngineChoice::Table => Engine::Table,
    };
    let others = Others::gather(ranks)?;
    let ready = args.compute.set_up(
        ranks,
        args.compute.threads.unwrap_or(0),
        |device| Fit::across(&model, inputs.data(&tables), device, engine, ranks),
        device_error,
    )?;
    others.compare(&ready.device);
    let tables = args.files.copy().map(|_| tables);
    let mut fit = ready.work.method(match args.method {
        MethodChoice::Auto => Method::Auto,
        MethodChoice::VariableMetric => Method::VariableMetric,
        MethodChoice::Newton => Method::Newton,
    });

    let mut result = match args.starts {
        _ if args.evaluate => fit.at_start()?,
        Some(starts) => fit.minimize_from_many(starts, args.seed)?,
        None => fit.minimize()?,
    };
    let started = Instant::now();
    if args.minos {
        result = fit.minos(result)?;
    }
    let minos = args.minos.then(|| started.elapsed());

    let result = fit.with_goodness(result)?;

    let mut json = json::of(&result, &ready.device, engine);
    json["fallback"] = ready.fallback.into();
    json["timing"]["read"] = reading.as_secs_f64().into();
    json["timing"]["minos"] = minos.map(|time| time.as_secs_f64()).into();
    let mut outcome = Outcome { text: result.to_string(), json, caveat: !result.is_valid() };
    others.add_to(&ready.device, &mut outcome.json, &mut outcome.text);
    let mut follow_up = || {
        args.files.save(&model, &result, &mut outcome)?;
        if let Some(tables) = &tables {
            args.files.write_sweights(fit.sweights(&result, inputs.data(tables))?, &inputs, &mut outcome)?;
        }
        let figures = args.profiles.run(&mut fit, &result, &mut outcome)?;
        outcome.text += &plots.draw(&model, &fit, &result, figures)?;
        Ok(())
    };
    // The fit may have taken long, so what fails after it does not take the result with it.
    match follow_up() {
        Ok(()) => Ok(outcome),
        Err(error) => Err(Partial { text: outcome.text, json: outcome.json, error }.into()),
    }
}

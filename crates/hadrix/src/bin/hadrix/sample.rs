//! The arguments that say what to draw from a model.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use hadrix::fit::{Generator, Model};

use crate::inputs::Inputs;

#[derive(Debug, clap::Args)]
pub struct Sample {
    /// Exactly how many events [default for an extended model: a Poisson count around its integral]
    #[arg(long, value_name = "N", value_parser = whole_number)]
    events: Option<usize>,
    /// Chooses the random numbers
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub seed: u64,
    /// Take the columns that the model is conditional on from the rows that a fit of these data would use; may be repeated
    #[arg(long, value_name = "DATA")]
    conditions: Vec<PathBuf>,
}

/// Also as a physicist writes it, such as `1e6`.
pub fn whole_number(text: &str) -> Result<usize, &'static str> {
    let number = text.parse::<f64>().ok().filter(|number| *number >= 0.0 && number.fract() == 0.0);
    number.map(|number| number as usize).ok_or("write a whole number, such as 5000 or 1e6")
}

impl Sample {
    /// Reads any data, which must be none of `outputs`, and calls `draw` with the generator.
    pub fn with_generator<T>(
        &self,
        model: &Model,
        outputs: &[&PathBuf],
        draw: impl FnOnce(Generator<'_>) -> Result<T>,
    ) -> Result<T> {
        let generator = self.events.into_iter().fold(model.generator().seed(self.seed), Generator::events);
        if self.conditions.is_empty() {
            ensure!(
                self.events.is_some() || model.is_extended(),
                "the model is not extended, so say how many events to draw with --events N"
            );
            return draw(generator);
        }
        let inputs = Inputs::new(model, &self.conditions)?;
        outputs.iter().try_for_each(|output| crate::output::check_apart(output, inputs.paths()))?;
        let tables = inputs.read(model, 0, None)?;
        tables
            .iter()
            .flat_map(|table| table.table().notes())
            .for_each(|note| crate::outcome::say(format_args!("warning: {note}")));
        draw(generator.conditions(inputs.data(&tables)))
    }
}

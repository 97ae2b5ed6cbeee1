//! The arguments that name a model and change its starting values.

use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use hadrix::fit::Model;
use hadrix::ranks::Ranks;
use hadrix::tables::Location;
use serde_json::json;

use crate::cluster;
use crate::outcome::Outcome;

#[derive(Debug, clap::Args)]
pub struct ModelArgs {
    /// The model file
    #[arg(value_name = "MODEL.toml")]
    pub model: PathBuf,
    /// Change a parameter's start, or a fixed one's value; may be repeated
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    set: Vec<(String, f64)>,
}

pub fn assignment(text: &str) -> Result<(String, f64), String> {
    let (name, value) = text.rsplit_once('=').ok_or("write it as NAME=VALUE")?;
    let number = value.trim().parse().map_err(|_| format!("`{value}` is not a number"))?;
    Ok((name.trim().to_owned(), number))
}

impl ModelArgs {
    /// The model file, and those that it names.
    pub fn files(&self, model: &Model) -> Vec<PathBuf> {
        let named = Location::expand(&model.files().collect::<Vec<_>>()).unwrap_or_default();
        [self.model.clone()].into_iter().chain(named.into_iter().map(|location| location.path)).collect()
    }

    pub fn read(&self) -> Result<Model> {
        let mut model = Model::read(&self.model)?;
        for (name, value) in &self.set {
            model.set(name, *value).map_err(|error| anyhow!("--set: {error}"))?;
        }
        Ok(model)
    }

    /// Every rank calls this, and all must find the same text.
    pub fn read_on(&self, ranks: &Ranks) -> Result<Model> {
        let model = self.read()?;
        if ranks.count() > 1 {
            let name = self.model.display();
            ensure!(self.model.is_file(), "{name} must be a regular file, since every rank reads it");
            let text = std::fs::read(&self.model).map_err(|cause| anyhow!("cannot read {name}: {cause}"))?;
            cluster::agree(ranks, &text, &format!("has another {name} than rank 0"))?;
        }
        Ok(model)
    }
}

/// `hadrix shapes`.
pub fn shapes() -> Outcome {
    let text = hadrix::fit::shapes::reference();
    Outcome { json: json!({ "reference": text }), text, caveat: false }
}

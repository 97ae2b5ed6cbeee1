//! The fitted model and the sWeights, as files.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use hadrix::fit::{FitResult, Model, Weighted};
use hadrix::plot::words::count;
use hadrix::tables::Schema;
use serde_json::json;

use crate::inputs::Inputs;
use crate::outcome::Outcome;
use crate::output;

#[derive(Debug, clap::Args)]
#[group(id = "files")]
#[command(next_help_heading = "Files")]
pub struct Args {
    /// Write the model with the fitted values as its starts
    #[arg(long, value_name = "MODEL.toml")]
    save: Option<PathBuf>,
    /// Write the fitted rows, with all their columns and an sWeight for each term of the model
    #[arg(long, value_name = "TABLE")]
    sweights: Option<PathBuf>,
}

/// `path`, with the name of a category before its endings.
fn of_category(path: &Path, category: &str) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let (stem, endings) = name.split_at(name.trim_end_matches(".gz").rfind('.').unwrap_or(name.len()));
    path.with_file_name(format!("{stem}_{}{endings}", category.replace(['/', '\\', ':'], "_")))
}

impl Args {
    /// Where the fitted rows will be written, if they are.
    pub fn copy(&self) -> Option<&Path> {
        self.sweights.as_deref()
    }

    /// Finds a bad name before the fit.
    pub fn check<'a>(
        &self,
        model: &Model,
        inputs: &Inputs,
        read: impl Iterator<Item = &'a PathBuf> + Clone,
    ) -> Result<()> {
        if let Some(path) = &self.save {
            output::check(path, "toml")?;
            output::check_apart(path, read.clone())?;
            output::check_creatable(path)?;
        }
        let Some(path) = &self.sweights else { return Ok(()) };
        ensure!(!model.is_blinded(), "--sweights: they would reveal the blinded parameters");
        let mut paths: Vec<PathBuf> = inputs.leaders().map(|category| of_category(path, category)).collect();
        paths.extend(paths.is_empty().then(|| path.clone()));
        for (index, path) in paths.iter().enumerate() {
            output::check_table(path, read.clone())?;
            ensure!(
                !paths[..index].contains(path),
                "--sweights: two categories would be written to {}",
                path.display()
            );
        }
        Ok(())
    }

    pub fn save(&self, model: &Model, result: &FitResult, outcome: &mut Outcome) -> Result<()> {
        let Some(path) = &self.save else { return Ok(()) };
        model.fitted(result)?.save(path)?;
        outcome.text += &format!("\nSaved the fitted model as {}.\n", path.display());
        Ok(())
    }

    pub fn write_sweights(&self, all: Vec<Weighted>, inputs: &Inputs, outcome: &mut Outcome) -> Result<()> {
        let Some(path) = &self.sweights else { return Ok(()) };
        let mut written = Vec::new();
        for Weighted { categories, table, columns, .. } in all {
            let leader = inputs.leaders().find(|leader| categories.iter().any(|category| category == leader));
            let path = leader.map_or(path.clone(), |category| of_category(path, category));
            let fields =
                output::fields_for(&path, table.fields().cloned(), |note| outcome.text += &format!("\n{note}.\n"));
            let mut writer = Schema::new(&path, fields)?.create()?;
            writer.append_table(&table)?;
            writer.finish()?.commit()?;
            let (rows, name) = (count(table.rows() as u64, "row"), path.display().to_string());
            outcome.text += &format!("\nWrote {rows} with {} to {name}.\n", columns.join(", "));
            written.push(json!({ "path": name, "rows": table.rows(), "columns": columns }));
        }
        outcome.json["sweights"] = written.into();
        Ok(())
    }
}

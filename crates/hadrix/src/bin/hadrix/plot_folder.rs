//! A folder that many plots go to.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use clap::ValueEnum;
use hadrix::plot::Figure;
use hadrix::plot::words::count;

use crate::output;

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Format {
    /// Vector graphics
    Svg,
    /// Pixels
    Png,
}

pub struct Folder {
    path: PathBuf,
    format: Format,
}

impl Folder {
    /// Makes the folder if it is not there, and checks that it takes files.
    pub fn create(path: &Path, format: Format) -> Result<Self> {
        std::fs::create_dir_all(path).map_err(|cause| anyhow!("cannot create {}: {cause}", path.display()))?;
        let folder = Self { path: path.to_owned(), format };
        output::check_creatable(&folder.file("plot"))?;
        Ok(folder)
    }

    fn file(&self, name: &str) -> PathBuf {
        self.path.join(name).with_extension(match self.format {
            Format::Svg => "svg",
            Format::Png => "png",
        })
    }

    /// Writes each figure under its name, with `_` for what is no letter or digit, and returns a line that says so.
    pub fn draw(&self, figures: Vec<(String, Figure)>) -> Result<String> {
        let mut taken = HashSet::new();
        for (name, figure) in &figures {
            let mut name = name.replace(|c: char| !c.is_alphanumeric(), "_");
            // Some file systems do not tell the cases apart.
            while !taken.insert(name.to_lowercase()) {
                name.push('_');
            }
            let bytes = match self.format {
                Format::Svg => figure.svg().into_bytes(),
                Format::Png => figure.png()?,
            };
            hadrix::files::write(&self.file(&name), &bytes)?;
        }
        Ok(format!("\nDrew {} in {}.\n", count(figures.len() as u64, "plot"), self.path.display()))
    }
}

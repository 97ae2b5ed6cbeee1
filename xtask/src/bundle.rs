//! A folder with a script and all that it needs, which runs on a host without Rust or the sources.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use crate::cargo::target_folder;
use crate::shell::{Run, create_folder, remove_folder, root};

/// Bundles get copied to other machines, so they have to stay small.
const MAX_MEBIBYTES: f64 = 50.0;
const SCRIPT: &str = "run.sh";
const PRELUDE: &str = include_str!("../scripts/prelude.sh");
const LINES: &str = include_str!("../scripts/velo_lines.toml");

/// A bundle that is being written. Other files in its folder are left alone.
pub struct Bundle {
    folder: PathBuf,
    /// Whether the user asked for the folder, rather than for a run.
    exported: bool,
    bytes: u64,
}

impl Bundle {
    /// Starts one in `export`, or else afresh in the target folder under `name`. Its `run.sh` ends with `script`.
    pub fn create(export: Option<&Path>, name: &str, script: &str) -> Result<Self> {
        let folder = match export {
            Some(folder) => folder.to_owned(),
            None => {
                let folder = target_folder()?.join("bundles").join(name);
                remove_folder(&folder)?;
                folder
            }
        };
        let mut bundle = Self { folder, exported: export.is_some(), bytes: 0 };
        make_executable(&bundle.write(Path::new(SCRIPT), format!("{PRELUDE}\n{script}").as_bytes())?)?;
        bundle.write(Path::new("velo_lines.toml"), LINES.as_bytes())?;
        Ok(bundle)
    }

    /// Adds a copy of `source` without its symbols, and compressed. The script unpacks it into `$bin`.
    pub fn add_executable(&mut self, name: &str, source: &Path) -> Result<()> {
        let path = self.place(&Path::new("bin").join(name))?;
        Command::new("strip").arg("-o").arg(&path).arg(source).read()?;
        Command::new("gzip").args(["--force", "--"]).arg(&path).read()?;
        self.bytes += path.with_added_extension("gz").metadata()?.len();
        Ok(())
    }

    /// Adds these files and folders of the outside data under `data/`, or says which are missing.
    pub fn add_data(&mut self, names: &[&str]) -> Result<()> {
        let data = root().join(env::var_os("HADRIX_TEST_DATA").unwrap_or("../shared/data".into()));
        if !data.is_dir() {
            eprintln!("note: there is no sample data in {}; set HADRIX_TEST_DATA", data.display());
            return Ok(());
        }
        for name in names {
            match data.join(name) {
                source if source.exists() => self.copy(&source, &Path::new("data").join(name))?,
                source => eprintln!("note: there is no {}", source.display()),
            }
        }
        Ok(())
    }

    /// Runs the script, or for an exported bundle, checks its size and says how to run it.
    pub fn finish(self) -> Result<()> {
        if !self.exported {
            return Command::new("sh").arg(self.folder.join(SCRIPT)).run();
        }
        let (folder, size) = (self.folder.display(), self.bytes as f64 / f64::from(1 << 20));
        ensure!(size <= MAX_MEBIBYTES, "the bundle in {folder} has {size:.1} MiB, more than {MAX_MEBIBYTES} MiB");
        eprintln!("wrote {size:.1} MiB to {folder}; copy that folder to the other host, and run its {SCRIPT}");
        Ok(())
    }

    fn copy(&mut self, source: &Path, name: &Path) -> Result<()> {
        let unreadable = || format!("cannot read {}", source.display());
        if source.is_dir() {
            for entry in source.read_dir().with_context(unreadable)? {
                let entry = entry.with_context(unreadable)?;
                self.copy(&entry.path(), &name.join(entry.file_name()))?;
            }
        } else {
            // `fs::copy` would keep a file read-only, and the next bundle could not replace it.
            self.write(name, &fs::read(source).with_context(unreadable)?)?;
        }
        Ok(())
    }

    /// Adds a file with these contents, and returns its path.
    pub fn write(&mut self, name: &Path, contents: &[u8]) -> Result<PathBuf> {
        let path = self.place(name)?;
        fs::write(&path, contents).with_context(|| format!("cannot write {}", path.display()))?;
        self.bytes += contents.len() as u64;
        Ok(path)
    }

    /// The path for a file of the bundle, in a folder that exists.
    fn place(&self, name: &Path) -> Result<PathBuf> {
        let path = self.folder.join(name);
        create_folder(path.parent().unwrap_or(&self.folder))?;
        Ok(path)
    }
}

fn make_executable(path: &Path) -> Result<()> {
    Command::new("chmod").args(["--", "755"]).arg(path).read().map(drop)
}

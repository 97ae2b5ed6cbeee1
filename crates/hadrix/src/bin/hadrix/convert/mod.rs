//! `hadrix convert`.

mod input;
mod names;
mod summary;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail, ensure};
use clap::ValueEnum;
use hadrix::files::{AtomicFile, Input, check_inputs};
use hadrix::raw_layout::convert::{Converter, Error, Options, Target};
use hadrix::raw_layout::{Format, mdf, mep};
use hadrix::tables::{Location, check_writable};
use hadrix::trigger::{Job, LineNames};

use crate::choices::RuleChoice;
use crate::compute::from_one_to;
use crate::outcome::{Outcome, Warnings};
use crate::{interrupt, output, progress};

/// More threads than this only wait for the one that writes, unless they compress.
const MOST_PLAIN_THREADS: usize = 8;
const TABLE_ENDINGS: [&str; 5] = ["csv", "tsv", "root", "parquet", "npy"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Compression {
    /// Plain
    None,
    /// The only one that all of LHCb's programs read
    Zlib,
    /// The smallest, and the slowest by far
    Xz,
    /// The fastest
    Lz4,
    /// Nearly as small as zlib, and several times faster
    Zstd,
}

#[derive(Debug, clap::Args)]
pub struct Args {
    /// MDF or MEP files, or tables: ROOT (FILE or FILE:TREE), Parquet, npy or CSV; `-` is standard input
    #[arg(required = true, value_name = "IN")]
    inputs: Vec<PathBuf>,
    /// The file to write; its ending chooses the format: .mdf, .mep, .root (or .root:TREE), .parquet, .npy, .csv, .csv.gz or .tsv
    #[arg(value_name = "OUT")]
    output: PathBuf,
    /// Tables: keep only the rows for which this holds, such as "pt > 500 and len(Muon_pt) >= 2"
    #[arg(long, value_name = "CONDITION")]
    cut: Option<String>,
    /// Tables: the columns to keep, such as "mass,B_*,first=Muon_pt[0]" [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    columns: Vec<String>,
    /// MEP: the events in a packet, which is held in memory [default: 1000, or as many as fit in 256 MiB]
    #[arg(long, value_name = "N", value_parser = from_one_to(mep::Builder::MAX_EVENTS))]
    packing: Option<usize>,
    /// MDF: how to store each record
    #[arg(long, value_enum, default_value = "none")]
    compression: Compression,
    /// MDF: how hard to compress, from 1 to 9 for zlib and xz, or to 19 for zstd [default: 6, or 3 for zstd]
    #[arg(long, value_name = "N", requires = "compression", value_parser = clap::value_parser!(u8).range(1..))]
    level: Option<u8>,
    /// MDF: store no checksums, which is faster but lets changed bytes go unnoticed
    #[arg(long)]
    no_checksum: bool,
    /// MEP: how to tell a bank's detector, for giving old simulation the source IDs of Run 3
    #[arg(long, value_enum, default_value = "auto")]
    source_rule: RuleChoice,
    /// Leave out and count the banks that the output cannot hold, such as reports in a MEP
    #[arg(long)]
    drop_banks: bool,
    /// Stop at damage, instead of skipping it
    #[arg(long)]
    strict: bool,
    /// Worker threads [default: every core, or at most 8 for raw data without compression]
    #[arg(long, value_name = "N", value_parser = from_one_to(Job::MAX_THREADS))]
    threads: Option<usize>,
}

impl Args {
    fn target(&self) -> Result<Target> {
        let name = self.output.display();
        match &*ending(&self.output) {
            "mdf" => {
                ensure!(
                    self.packing.is_none(),
                    "--packing is for MEP, but {name} is MDF, with a record for each event"
                );
                let compression = match self.compression {
                    Compression::None => mdf::Compression::None,
                    Compression::Zlib => mdf::Compression::Zlib,
                    Compression::Xz => mdf::Compression::Xz,
                    Compression::Lz4 => mdf::Compression::Lz4,
                    Compression::Zstd => mdf::Compression::Zstd,
                };
                match (self.level, compression.highest_level()) {
                    (Some(_), 1) => bail!("--level is for --compression zlib, xz or zstd"),
                    (Some(level), highest) if level > highest => {
                        bail!("--level is {level}, but this compression has only levels 1 to {highest}")
                    }
                    _ => {}
                }
                let options = mdf::WriteOptions::new(compression).with_level(self.level);
                Ok(Target::Mdf(options.with_checksum(!self.no_checksum)))
            }
            "mep" => {
                ensure!(
                    self.compression == Compression::None && self.level.is_none(),
                    "cannot compress {name}: the MEP format has no compression; write MDF, or leave out --compression"
                );
                let asked = self
                    .packing
                    .map(|packing| mep::WriteOptions::default().with_packing(packing).with_most_bytes(usize::MAX));
                Ok(Target::Mep(asked.unwrap_or_default()))
            }
            _ => bail!(
                "cannot write {name}: its ending names no format; the last name must end in .mdf or .mep for raw data, or \
                 in .root, .parquet, .npy, .csv, .csv.gz or .tsv for a table"
            ),
        }
    }

    fn options(&self) -> Result<Options> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let useful = if self.compression == Compression::None { cores.min(MOST_PLAIN_THREADS) } else { cores };
        let mut options = Options::new(self.target()?);
        options.source_rule = self.source_rule.rule();
        (options.drop_banks, options.strict) = (self.drop_banks, self.strict);
        options.threads = self.threads.unwrap_or(useful);
        options.stop = interrupt::watch();
        Ok(options)
    }
}

fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn explain(input: &Path, error: &Error) -> anyhow::Error {
    let name = Input::new(input);
    match error {
        Error::Write(_) | Error::Thread(_) => anyhow!("{error}"),
        Error::Banks { .. } => anyhow!("{name}: {error}; --drop-banks leaves them out"),
        Error::Read(_) if !error.is_damage() && TABLE_ENDINGS.contains(&&*ending(input)) => {
            anyhow!("{name}: {error}; a table cannot become raw data")
        }
        _ => anyhow!("{name}: {error}"),
    }
}

pub fn run(args: &Args) -> Result<Outcome> {
    if check_writable(&args.output).is_ok() || Location::of_output(&args.output).object.is_some() {
        let is_plain = args.packing.is_none() && args.compression == Compression::None && args.level.is_none();
        ensure!(
            is_plain && !args.no_checksum && !args.drop_banks,
            "{} is a table, but --packing, --compression, --no-checksum and --drop-banks are for raw data",
            args.output.display()
        );
        return table::run(args);
    }
    let options = args.options()?;
    ensure!(args.cut.is_none() && args.columns.is_empty(), "--cut and --columns are for tables, not for raw data");
    let (format, stop) = (options.target.format(), options.stop.clone());
    output::check_apart(&args.output, &args.inputs)?;
    check_inputs(&args.inputs)?;

    let mut warnings = Warnings::default();
    let mut converter = Converter::new(AtomicFile::create(&args.output)?, options);
    let bar = progress::for_files(&args.inputs);
    for path in args.inputs.iter().take_while(|_| !interrupt::seen()) {
        let skipped = |error: &Error| bar.suspend(|| warnings.add_recurring(explain(path, error)));
        converter.add(bar.wrap_read(input::open(path, &stop)?), skipped).map_err(|error| explain(path, &error))?;
    }
    let interrupted = interrupt::seen();
    let (mut file, summary) = converter.finish()?;
    file.sync()?;
    drop(bar);

    let names = (format == Format::Mdf).then(|| names::of_inputs(&args.inputs, &mut warnings)).flatten();
    let names_path = LineNames::path_beside(&args.output);
    if let Some(names) = &names {
        hadrix::files::write(&names_path, names.to_json().as_bytes())?;
    }
    file.commit()?;

    let names = names.map(|_| names_path);
    Ok(summary::Report { output: &args.output, format, summary, names, interrupted }.outcome(warnings))
}

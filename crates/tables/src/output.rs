//! Chooses a format by the path's ending, and writes the file.

use std::io::{self, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use hadrix_files::AtomicFile;

use crate::{Error, Table, csv};

/// On digits, higher levels take much longer and save little.
const GZIP_LEVEL: u32 = 2;

#[derive(Clone, Copy)]
enum Format {
    Csv,
    GzippedCsv,
    Tsv,
}

const ENDINGS: [(&str, Format); 3] = [(".csv", Format::Csv), (".csv.gz", Format::GzippedCsv), (".tsv", Format::Tsv)];

/// Checks that [`Table::write`] knows the ending of `path`, so that a command can refuse before it starts to work.
pub fn check_writable(path: impl AsRef<Path>) -> Result<(), Error> {
    format_of(path.as_ref()).map(drop)
}

fn format_of(path: &Path) -> Result<Format, Error> {
    let name = path.to_string_lossy().to_lowercase();
    ENDINGS.iter().find(|(ending, _)| name.ends_with(ending)).map(|&(_, format)| format).ok_or_else(|| {
        let endings = ENDINGS.map(|(ending, _)| ending).join(", ");
        unwritable(path, format!("the name of a table must end in one of {endings}"))
    })
}

fn unwritable(path: &Path, problem: String) -> Error {
    Error::Unwritable { file: path.display().to_string(), problem }
}

pub(crate) fn write(table: &Table, path: &Path) -> Result<(), Error> {
    let format = format_of(path)?;
    csv::check(table).map_err(|problem| unwritable(path, problem))?;
    write_as(table, path, format).map_err(Error::Write)
}

fn write_as(table: &Table, path: &Path, format: Format) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    match format {
        Format::Csv => csv::write(table, b',', &mut file)?,
        Format::Tsv => csv::write(table, b'\t', &mut file)?,
        Format::GzippedCsv => {
            let mut gzip = GzEncoder::new(&mut file, Compression::new(GZIP_LEVEL));
            csv::write(table, b',', &mut gzip)?;
            gzip.finish()?.flush()?;
        }
    }
    Ok(file.commit()?)
}

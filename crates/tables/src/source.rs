//! Tells a file's format by its first bytes, and opens it.

use std::fmt;
use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use hadrix_files::Input;

use crate::columnar::Columnar;
use crate::csv::CsvFile;
use crate::input::Stream;
use crate::storage::Storage;
use crate::{Error, Location, npy, root};

/// What holds a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Text with any separator, also gzipped.
    Csv,
    /// A TTree or TNtuple in a ROOT file.
    TTree,
    /// An RNTuple in a ROOT file.
    RNTuple,
    /// A TH1 or TH2 in a ROOT file. As a table it has [a row for each bin](crate::Histogram::table).
    Histogram,
    /// Apache Parquet, with the feature `parquet`.
    Parquet,
    /// An array of NumPy.
    Npy,
}

impl Format {
    /// What its users call the number of a row. Only lines count from 1.
    pub(crate) fn row_word(self) -> &'static str {
        match self {
            Self::Csv => "line",
            Self::TTree | Self::RNTuple => "entry",
            Self::Histogram | Self::Parquet | Self::Npy => "row",
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Csv => "CSV",
            Self::TTree => "TTree",
            Self::RNTuple => "RNTuple",
            Self::Histogram => "histogram",
            Self::Parquet => "Parquet",
            Self::Npy => "npy",
        })
    }
}

pub(crate) enum Source {
    Text(Box<CsvFile>),
    Columns(Box<dyn Columnar>),
}

/// A file whose format is known.
pub(crate) enum Opened {
    Text(Stream),
    Root(Storage),
    Parquet(Storage),
    Npy(Storage),
}

const START: u64 = 64;

fn binary(start: &[u8]) -> Option<fn(Storage) -> Opened> {
    match start {
        [b'r', b'o', b'o', b't', 0, ..] => Some(Opened::Root),
        [b'P', b'A', b'R', b'1', 0x15, ..] | [b'P', b'A', b'R', b'E', _, _, _, 0, ..] => Some(Opened::Parquet),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Some(Opened::Npy),
        _ => None,
    }
}

fn start_of(stream: impl Read, name: &str) -> Result<Vec<u8>, Error> {
    let mut start = Vec::new();
    stream.take(START).read_to_end(&mut start).map_err(Error::read(name))?;
    Ok(start)
}

impl Opened {
    pub fn at(location: &Location) -> Result<Self, Error> {
        let (input, name) = (Input::new(&location.path), &Input::new(&location.path).to_string());
        let file = input.open().map_err(Error::read(name))?;
        let start = start_of(&file, name)?;
        match binary(&start).filter(|_| input.is_file()) {
            Some(format) => Ok(format(Storage::of_file(file).map_err(Error::read(name))?)),
            None => Self::of_stream(name, Box::new(Cursor::new(start).chain(file))),
        }
    }

    pub fn of_stream(name: &str, mut stream: Stream) -> Result<Self, Error> {
        let mut start = start_of(&mut stream, name)?;
        let mut plain_start = start.clone();
        if start.starts_with(b"\x1F\x8B") {
            stream.by_ref().take(4 << 10).read_to_end(&mut start).map_err(Error::read(name))?;
            plain_start = start_of(MultiGzDecoder::new(&start[..]), name).unwrap_or_default();
        }
        let (is_gzip, stream) = (binary(&start).is_none(), Box::new(Cursor::new(start).chain(stream)));
        let Some(format) = binary(&plain_start) else { return Ok(Self::Text(stream)) };
        let storage =
            if is_gzip { Storage::of_stream(MultiGzDecoder::new(stream)) } else { Storage::of_stream(stream) };
        Ok(format(storage.map_err(Error::read(name))?))
    }

    /// `name` is that of the file with the object.
    pub fn source(self, name: &str, object: Option<&str>) -> Result<Source, Error> {
        let columns: Result<Box<dyn Columnar>, _> = match self {
            Self::Root(storage) => root::File::open(storage).and_then(|file| file.table(object)),
            _ if object.is_some() => Err("only a ROOT file has objects to name after a `:`".to_owned()),
            Self::Text(stream) => return Ok(Source::Text(CsvFile::new(name, stream)?.into())),
            #[cfg(feature = "parquet")]
            Self::Parquet(storage) => crate::parquet::open(storage),
            #[cfg(not(feature = "parquet"))]
            Self::Parquet(_storage) => Err("it is Parquet, and this program was built without that feature".to_owned()),
            Self::Npy(storage) => npy::open(storage),
        };
        columns.map(Source::Columns).map_err(|fault| Error::file(name, fault))
    }
}

/// One of the things that a ROOT file holds.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Object {
    /// Its folders and its name, such as `dir/tree`.
    pub path: String,
    /// Its class in C++.
    pub class: String,
    /// The latest of its cycles.
    pub cycle: u16,
    /// `None` if it cannot be read as a table.
    pub format: Option<Format>,
}

impl Object {
    /// The objects in a ROOT file, or `None` for any other file and for a pipe, which is left unread.
    pub fn list(location: &Location) -> Result<Option<Vec<Self>>, Error> {
        with_root_file(location, |file| Ok(file.objects()))
    }
}

/// Calls `read` if there is a ROOT file at `location` that can be read more than once.
pub(crate) fn with_root_file<T>(
    location: &Location,
    read: impl FnOnce(root::File) -> Result<T, String>,
) -> Result<Option<T>, Error> {
    if !Input::new(&location.path).is_file() {
        return Ok(None);
    }
    let Opened::Root(storage) = Opened::at(location)? else { return Ok(None) };
    root::File::open(storage).and_then(read).map(Some).map_err(|fault| Error::file(&location.to_string(), fault))
}

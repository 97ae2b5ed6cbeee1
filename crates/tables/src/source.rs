//! Tells a file's format by its first bytes, and opens it.

use std::io::{Cursor, Read};

use flate2::read::MultiGzDecoder;
use hadrix_files::Input;

use crate::columnar::Columnar;
use crate::csv::CsvFile;
use crate::storage::Storage;
use crate::{Error, Location, npy, root};

pub(crate) type Stream = Box<dyn Read + Send>;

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
        let (is_gzip, mut stream): (_, Stream) = (binary(&start).is_none(), Box::new(Cursor::new(start).chain(stream)));
        let Some(format) = binary(&plain_start) else { return Ok(Self::Text(stream)) };
        let storage = if is_gzip {
            Storage::of_stream(&mut MultiGzDecoder::new(stream))
        } else {
            Storage::of_stream(&mut stream)
        };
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

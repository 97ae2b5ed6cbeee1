//! The folder of files that describes a detector.

use std::fs::{self, File};
use std::hash::{Hash, Hasher};
use std::io::{ErrorKind, Read};
use std::path::Path;
use std::sync::Arc;

use hadrix_event_model::IdEncoding;
use hadrix_files::AtomicFile;

use crate::bytes::Reader;
use crate::error::{Error, FileError, FormatError};
use crate::geometry::MAX_BEAM_OFFSET;
use crate::{Geometry, MuonGeometry, MuonWindows, Polarity, SciFiGeometry, UtGeometry, VeloGeometry};

const VELO_FILE: &str = "velo_geometry.bin";
const BEAM_LINE_FILE: &str = "beamline.bin";
const ENCODING_FILE: &str = "id_encoding.txt";
const WINDOWS_FILE: &str = "field_of_interest_params.bin";
pub(crate) const POLARITY_FILE: &str = "polarity.bin";

/// More than any valid file holds, so that its parser sees the excess without a huge file being read.
const READ_LIMIT: u64 = 1 << 23;

impl Geometry {
    /// Reads and checks a geometry folder.
    ///
    /// | File | Content | If absent |
    /// |---|---|---|
    /// | `velo_geometry.bin` | see [`VeloGeometry::from_bytes`] | an error |
    /// | `ut_geometry.bin`, `ut_boards.bin` | see [`UtGeometry::from_bytes`] | no UT |
    /// | `scifi_geometry.bin` | see [`SciFiGeometry::from_bytes`] | no SciFi |
    /// | `muon_geometry.bin`, `muon_tables.bin` | see [`MuonGeometry::from_bytes`] | no muon stations |
    /// | `field_of_interest_params.bin` | see [`MuonWindows::from_bytes`] | the published windows |
    /// | `polarity.bin` | a little-endian `f32`: -1 for magnet down, 1 for up | no polarity |
    /// | `beamline.bin` | the beam's x and y, as two little-endian `f32` | (0, 0) |
    /// | `id_encoding.txt` | the word `2019` or `run3` | 2019 |
    pub fn load(dir: &Path) -> Result<Self, Error> {
        match fs::metadata(dir) {
            Ok(found) if found.is_dir() => {}
            Ok(_) => return Err(Error::NotAFolder { path: dir.into() }),
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Err(Error::NoFolder { path: dir.into() }),
            Err(cause) => return Err(Error::Io { path: dir.into(), cause }),
        }
        let velo_path = dir.join(VELO_FILE);
        Ok(Self {
            velo: parse_file(&velo_path, VeloGeometry::from_bytes)?.ok_or(Error::MissingFile { path: velo_path })?,
            ut: parse_pair(dir, UtGeometry::FILES, UtGeometry::from_bytes)?.map(Arc::new),
            scifi: parse_file(&dir.join(SciFiGeometry::FILE), SciFiGeometry::from_bytes)?.map(Arc::new),
            muon: parse_pair(dir, MuonGeometry::FILES, MuonGeometry::from_bytes)?.map(Arc::new),
            muon_windows: parse_file(&dir.join(WINDOWS_FILE), MuonWindows::from_bytes)?.unwrap_or_default(),
            polarity: parse_file(&dir.join(POLARITY_FILE), parse_polarity)?,
            beam_line: parse_file(&dir.join(BEAM_LINE_FILE), parse_beam_line)?.unwrap_or_default(),
            encoding: parse_file(&dir.join(ENCODING_FILE), parse_encoding)?.unwrap_or_default(),
            folder: dir.into(),
            built_in: false,
        })
    }

    /// Makes `dir` a folder from which [`load`](Self::load) gives this detector.
    ///
    /// Files of the names that `load` reads are replaced, or removed if this geometry lacks what they describe.
    pub fn save(&self, dir: &Path) -> Result<(), Error> {
        let files = self.files();
        fs::create_dir_all(dir).map_err(|cause| Error::Unwritable { path: dir.into(), cause })?;
        replace_all(dir, files.iter().filter_map(|(name, bytes)| Some((*name, bytes.as_deref()?))))
            .map_err(|error| Error::Unwritable { path: error.path, cause: error.cause })?;
        for path in files.iter().filter(|(_, bytes)| bytes.is_none()).map(|(name, _)| dir.join(name)) {
            if let Some(cause) = fs::remove_file(&path).err().filter(|cause| cause.kind() != ErrorKind::NotFound) {
                return Err(Error::Unwritable { path, cause });
            }
        }
        Ok(())
    }

    /// The name of each file of its folder, and the contents if it has that one.
    fn files(&self) -> [(&'static str, Option<Vec<u8>>); 10] {
        let (velo, windows) = (self.velo.to_bytes(), self.muon_windows.to_bytes());
        let polarity = self.polarity.map(|polarity| polarity.sign().to_le_bytes());
        let beam_line = self.beam_line.map(f32::to_le_bytes);
        let encoding = if self.encoding == IdEncoding::Run3 { "run3\n" } else { "2019\n" };
        let files = [
            (VELO_FILE, Some(&velo[..])),
            (UtGeometry::FILES[0], self.ut().map(|ut| ut.bytes()[0])),
            (UtGeometry::FILES[1], self.ut().map(|ut| ut.bytes()[1])),
            (SciFiGeometry::FILE, self.scifi().map(SciFiGeometry::bytes)),
            (MuonGeometry::FILES[0], self.muon().map(|muon| muon.bytes()[0])),
            (MuonGeometry::FILES[1], self.muon().map(|muon| muon.bytes()[1])),
            (WINDOWS_FILE, Some(&windows)),
            (POLARITY_FILE, polarity.as_ref().map(|bytes| &bytes[..])),
            (BEAM_LINE_FILE, Some(beam_line.as_flattened())),
            (ENCODING_FILE, Some(encoding.as_bytes())),
        ];
        files.map(|(name, bytes)| (name, bytes.map(<[u8]>::to_vec)))
    }
}

/// Of what [`save`](Geometry::save) would write.
impl Hash for Geometry {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.files(), self.built_in).hash(state);
    }
}

/// Nothing is replaced until everything has been written.
fn replace_all<'a>(dir: &Path, files: impl Iterator<Item = (&'a str, &'a [u8])>) -> Result<(), hadrix_files::Error> {
    let mut written = Vec::new();
    for (name, bytes) in files {
        let mut file = AtomicFile::create(&dir.join(name))?;
        file.append(bytes)?;
        file.sync()?;
        written.push(file);
    }
    written.into_iter().try_for_each(AtomicFile::commit)
}

/// Gives `None` only if nothing has that name: a broken link must not quietly select a default.
fn read_file(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    let io = |cause| Error::Io { path: path.into(), cause };
    if fs::symlink_metadata(path).is_err_and(|cause| cause.kind() == ErrorKind::NotFound) {
        return Ok(None);
    }
    // Opening a named pipe would wait for a writer.
    if !fs::metadata(path).map_err(io)?.is_file() {
        return Err(Error::NotAFile { path: path.into() });
    }
    let mut bytes = Vec::new();
    File::open(path).and_then(|file| file.take(READ_LIMIT).read_to_end(&mut bytes)).map_err(io)?;
    Ok(Some(bytes))
}

fn parse_file<T>(path: &Path, parse: fn(&[u8]) -> Result<T, FormatError>) -> Result<Option<T>, Error> {
    read_file(path)?.map(|bytes| parse(&bytes).map_err(|cause| Error::Format { path: path.into(), cause })).transpose()
}

/// Reads a detector that two files describe together.
fn parse_pair<T>(
    dir: &Path,
    names: [&'static str; 2],
    parse: fn(&[u8], &[u8]) -> Result<T, FileError>,
) -> Result<Option<T>, Error> {
    let missing = |which: usize| Err(Error::MissingPartner { path: dir.join(names[which]), partner: names[1 - which] });
    match (read_file(&dir.join(names[0]))?, read_file(&dir.join(names[1]))?) {
        (None, None) => Ok(None),
        (None, Some(_)) => missing(0),
        (Some(_), None) => missing(1),
        (Some(first), Some(second)) => match parse(&first, &second) {
            Ok(parsed) => Ok(Some(parsed)),
            Err(FileError { file, cause }) => Err(Error::Format { path: dir.join(file), cause }),
        },
    }
}

fn parse_polarity(bytes: &[u8]) -> Result<Polarity, FormatError> {
    let mut reader = Reader::new(bytes);
    let word = reader.words(1, "the polarity")?;
    reader.finish()?;
    let value = word.f32(0);
    let polarity = [Polarity::Down, Polarity::Up].into_iter().find(|polarity| polarity.sign() == value);
    polarity.ok_or_else(|| word.invalid(0, format!("the polarity is {value:?}, not -1 for magnet down or 1 for up")))
}

fn parse_beam_line(bytes: &[u8]) -> Result<[f32; 2], FormatError> {
    let mut reader = Reader::new(bytes);
    let words = reader.words(2, "the beam's x and y")?;
    reader.finish()?;
    let along = |axis, name| words.float(axis, [-MAX_BEAM_OFFSET, MAX_BEAM_OFFSET], || format!("the beam's {name}"));
    Ok([along(0, "x")?, along(1, "y")?])
}

fn parse_encoding(bytes: &[u8]) -> Result<IdEncoding, FormatError> {
    let text = String::from_utf8_lossy(bytes);
    match text.trim() {
        "2019" => Ok(IdEncoding::Y2019),
        word if word.eq_ignore_ascii_case("run3") => Ok(IdEncoding::Run3),
        other => Err(FormatError::UnknownEncoding { found: other.chars().take(20).collect() }),
    }
}

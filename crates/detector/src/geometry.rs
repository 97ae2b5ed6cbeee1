//! The whole detector, and the folder that describes it.

use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::path::Path;

use hadrix_event_model::IdEncoding;

use crate::error::{Error, FormatError, check_range};
use crate::velo::VeloGeometry;

/// The run number reserved for files simulated with [`Geometry::built_in`].
///
/// Recorded runs have six digits and LHCb's simulated ones seven or eight. It fits in an `i32`, for tools that use one.
pub const BUILT_IN_RUN: u32 = 2_000_000_001;

const VELO_FILE: &str = "velo_geometry.bin";
const BEAM_LINE_FILE: &str = "beamline.bin";
const ENCODING_FILE: &str = "id_encoding.txt";

/// More than any valid file holds, so that its parser sees the excess without a huge file being read.
const READ_LIMIT: u64 = 1 << 16;
/// The beam passes between the two halves of the VELO, which open by less than this (mm).
const MAX_BEAM_OFFSET: f32 = 30.0;

/// The positions of the sensors and of the beam, and the numbering of the hits.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    velo: VeloGeometry,
    beam_line: [f32; 2],
    encoding: IdEncoding,
    built_in: bool,
}

impl Geometry {
    /// Reads and checks a geometry folder.
    ///
    /// | File | Content | If absent |
    /// |---|---|---|
    /// | `velo_geometry.bin` | see [`VeloGeometry::from_bytes`] | an error |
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
            beam_line: parse_file(&dir.join(BEAM_LINE_FILE), parse_beam_line)?.unwrap_or_default(),
            encoding: parse_file(&dir.join(ENCODING_FILE), parse_encoding)?.unwrap_or_default(),
            built_in: false,
        })
    }

    /// A perfectly aligned detector, computed from nominal dimensions, with the beam on its axis and 2019 IDs.
    pub fn built_in() -> Self {
        Self { velo: VeloGeometry::nominal(), beam_line: [0.0; 2], encoding: IdEncoding::Y2019, built_in: true }
    }

    /// The same detector, with its hits numbered by `encoding`.
    #[must_use]
    pub fn with_encoding(self, encoding: IdEncoding) -> Self {
        Self { encoding, ..self }
    }

    /// The vertex locator.
    pub fn velo(&self) -> &VeloGeometry {
        &self.velo
    }

    /// The x and y of the beam.
    pub fn beam_line(&self) -> [f32; 2] {
        self.beam_line
    }

    /// How hits are numbered.
    pub fn encoding(&self) -> IdEncoding {
        self.encoding
    }

    /// Whether this came from [`Geometry::built_in`] and not from a folder.
    pub fn is_built_in(&self) -> bool {
        self.built_in
    }
}

/// Gives `None` only if nothing has that name: a broken link must not quietly select a default.
fn parse_file<T>(path: &Path, parse: fn(&[u8]) -> Result<T, FormatError>) -> Result<Option<T>, Error> {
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
    parse(&bytes).map(Some).map_err(|cause| Error::Format { path: path.into(), cause })
}

fn parse_beam_line(bytes: &[u8]) -> Result<[f32; 2], FormatError> {
    let position = match bytes.as_chunks() {
        (&[x, y], []) => [x, y].map(f32::from_le_bytes),
        ([] | [_], _) => return Err(FormatError::CutOff { offset: bytes.len(), what: "the beam's x and y" }),
        _ => return Err(FormatError::TooLong { offset: 8 }),
    };
    for (axis, name) in ["x", "y"].into_iter().enumerate() {
        check_range(position[axis], [-MAX_BEAM_OFFSET, MAX_BEAM_OFFSET], 4 * axis, || format!("the beam's {name}"))?;
    }
    Ok(position)
}

fn parse_encoding(bytes: &[u8]) -> Result<IdEncoding, FormatError> {
    let text = String::from_utf8_lossy(bytes);
    match text.trim() {
        "2019" => Ok(IdEncoding::Y2019),
        word if word.eq_ignore_ascii_case("run3") => Ok(IdEncoding::Run3),
        other => Err(FormatError::UnknownEncoding { found: other.chars().take(20).collect() }),
    }
}

//! The names of the lines, which the reports know only by number.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
/// Far more than the names of the 16,378 lines that the reports can hold.
const MAX_FILE_LEN: u64 = 16 << 20;

/// The names of a trigger's lines, as they are saved beside its output.
///
/// They belong to an event only if their [`key`](Self::key) is that of the event's first-level decision reports.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LineNames {
    names: Vec<String>,
    key: u32,
}

/// Why a file of line names cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("cannot read line names from {}: {cause}", path.display())]
#[non_exhaustive]
pub struct LineNamesError {
    /// The file.
    pub path: PathBuf,
    /// What the system said, or what is wrong with the contents.
    pub cause: io::Error,
}

#[derive(Serialize, Deserialize)]
struct Stored {
    format: u32,
    key: u32,
    lines: Vec<String>,
}

impl LineNames {
    /// Takes the names in the order of their IDs, which start at 1.
    pub fn new(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names: Vec<String> = names.into_iter().map(Into::into).collect();
        let mut crc = crc32fast::Hasher::new();
        for name in &names {
            crc.update(name.as_bytes());
            crc.update(b"\n");
        }
        Self { names, key: crc.finalize().max(1) }
    }

    /// The CRC-32 of the names, each followed by a line feed. Reports use 0 for "no key", so 0 becomes 1.
    pub fn key(&self) -> u32 {
        self.key
    }

    /// The name of the line with this ID.
    pub fn name(&self, id: u16) -> Option<&str> {
        self.names.get(usize::from(id).checked_sub(1)?).map(String::as_str)
    }

    /// Where the names for a raw-data file are kept: `selected.mdf.lines.json` for `selected.mdf`.
    pub fn path_beside(data: &Path) -> PathBuf {
        let mut path = data.as_os_str().to_owned();
        path.push(".lines.json");
        path.into()
    }

    /// The contents of the file.
    pub fn to_json(&self) -> String {
        format!("{:#}\n", serde_json::json!(Stored { format: FORMAT, key: self.key, lines: self.names.clone() }))
    }

    /// Reads a file that [`to_json`](Self::to_json) filled. Names that do not give the stored key are refused.
    pub fn read(path: &Path) -> Result<Self, LineNamesError> {
        let read = || {
            let mut json = Vec::new();
            std::fs::File::open(path)?.take(MAX_FILE_LEN).read_to_end(&mut json)?;
            Self::from_json(&json).map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause))
        };
        read().map_err(|cause| LineNamesError { path: path.to_owned(), cause })
    }

    fn from_json(json: &[u8]) -> Result<Self, String> {
        // An editor on Windows may have added a byte-order mark.
        let stored: Stored = serde_json::from_slice(json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json))
            .map_err(|error| format!("it is not the UTF-8 JSON that the trigger writes beside its output: {error}"))?;
        let names = Self::new(stored.lines);
        if stored.format != FORMAT {
            Err(format!("it has format {}, but only format {FORMAT} is supported", stored.format))
        } else if stored.key != names.key {
            Err(format!("its key is {}, but its names give {}, so it has been changed", stored.key, names.key))
        } else {
            Ok(names)
        }
    }
}

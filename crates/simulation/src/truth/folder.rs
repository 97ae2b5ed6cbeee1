//! The truth of many events, one file to an event.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use super::{
    Error, FormatError, Particle, TrueVertex, decode_particles, decode_vertices, encode_particles, encode_vertices,
};

const PARTICLES: &str = "tracks";
const VERTICES: &str = "pvs";
/// A thousand times the truth of a busy event.
const MAX_FILE_SIZE: u64 = 1 << 28;

/// A folder with particles in `tracks/RUN_EVENT.bin` and, optionally, collisions in `pvs/RUN_EVENT.bin`.
#[derive(Clone, Debug)]
pub struct TruthFolder {
    dir: PathBuf,
}

impl TruthFolder {
    /// Opens a folder that has `tracks/`. Files are read when they are asked for.
    pub fn open(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref().to_owned();
        fs::metadata(&dir).map_err(|cause| Error::Read { path: dir.clone(), cause })?;
        match fs::metadata(dir.join(PARTICLES)) {
            Ok(found) if found.is_dir() => Ok(Self { dir }),
            Err(cause) if !matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Err(Error::Read { path: dir, cause })
            }
            _ => Err(Error::NotATruthFolder { path: dir }),
        }
    }

    /// Makes the folder and its two subfolders. Files that are already there stay until their event is written.
    pub fn create(dir: impl AsRef<Path>) -> Result<Self, Error> {
        let dir = dir.as_ref().to_owned();
        for path in [dir.join(PARTICLES), dir.join(VERTICES)] {
            fs::create_dir_all(&path).map_err(|cause| Error::Write { path, cause })?;
        }
        Ok(Self { dir })
    }

    /// An event's particles, or `None` if it has no file. That may have the layout of late 2019 or the one before it.
    pub fn particles(&self, run: u32, event: u64) -> Result<Option<Vec<Particle>>, Error> {
        self.existing(PARTICLES, run, event).map(|path| read(&path, decode_particles)).transpose()
    }

    /// An event's collisions, or `None` if it has no file.
    pub fn vertices(&self, run: u32, event: u64) -> Result<Option<Vec<TrueVertex>>, Error> {
        self.existing(VERTICES, run, event).map(|path| read(&path, decode_vertices)).transpose()
    }

    /// Writes or replaces an event's two files. Each appears whole or not at all, and threads may share the folder.
    pub fn write(&self, run: u32, event: u64, particles: &[Particle], vertices: &[TrueVertex]) -> Result<(), Error> {
        replace(self.path(VERTICES, run, event), &encode_vertices(vertices))?;
        replace(self.path(PARTICLES, run, event), &encode_particles(particles))
    }

    fn path(&self, kind: &str, run: u32, event: u64) -> PathBuf {
        self.dir.join(kind).join(format!("{run}_{event}.bin"))
    }

    /// A broken link or a denied access counts as existing, so that reading it reports the fault.
    fn existing(&self, kind: &str, run: u32, event: u64) -> Option<PathBuf> {
        let path = self.path(kind, run, event);
        (!fs::symlink_metadata(&path).is_err_and(|cause| cause.kind() == ErrorKind::NotFound)).then_some(path)
    }
}

fn read<T>(path: &Path, decode: fn(&[u8]) -> Result<T, FormatError>) -> Result<T, Error> {
    let unreadable = |cause| Error::Read { path: path.into(), cause };
    let metadata = fs::metadata(path).map_err(unreadable)?;
    // Opening a named pipe would wait for a writer.
    if !metadata.is_file() {
        return Err(Error::NotAFile { path: path.into() });
    }
    if metadata.len() > MAX_FILE_SIZE {
        return Err(Error::TooLarge { path: path.into(), size: metadata.len(), limit: MAX_FILE_SIZE });
    }
    decode(&fs::read(path).map_err(unreadable)?).map_err(|cause| Error::Format { path: path.into(), cause })
}

/// Nothing is synced to the disk, which would take longer than simulating the event.
fn replace(path: PathBuf, bytes: &[u8]) -> Result<(), Error> {
    static WRITES: AtomicU64 = AtomicU64::new(0);
    let unique = format!("{}-{}.tmp", std::process::id(), WRITES.fetch_add(1, Ordering::Relaxed));
    let temporary = path.with_extension(unique);
    fs::write(&temporary, bytes).and_then(|()| fs::rename(&temporary, &path)).map_err(|cause| {
        // The first failure is the one worth reporting.
        let _ = fs::remove_file(&temporary);
        Error::Write { path, cause }
    })
}

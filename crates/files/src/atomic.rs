//! An output file that appears whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::thread::{Builder, JoinHandle};

use tempfile::TempPath;

use crate::Error;
use crate::identity::resolve;

/// Writes under a temporary name, and takes its real one on [`commit`](Self::commit). Dropped before that, it
/// leaves nothing. A pipe or a device, such as `/dev/null`, is written directly.
///
/// As a [`Write`], it gives I/O errors that hold an [`Error`], and so name the path too.
#[derive(Debug)]
pub struct AtomicFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// The temporary file, and the one that it will replace.
    rename: Option<(TempPath, PathBuf)>,
    /// Bytes appended since the last of the early syncs began, and that sync.
    unsynced: usize,
    syncing: Option<JoinHandle<io::Result<()>>>,
}

/// A long file goes to the disk in steps of about this size while it is written, so that little is left at the end.
const SYNC_STEP: usize = 8 << 20;

impl AtomicFile {
    /// Starts writing what will become `path`.
    pub fn create(path: &Path) -> Result<Self, Error> {
        let open = || {
            if path.to_string_lossy().ends_with(std::path::is_separator) {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            if fs::metadata(path).is_ok_and(|metadata| !metadata.is_file()) {
                return Ok((File::options().write(true).open(path)?, None));
            }
            let target = resolve(path)?;
            let create = |temporary: &Path| File::options().write(true).create_new(true).open(temporary);
            let folder = target.parent().unwrap_or(&target);
            let (file, temporary) =
                tempfile::Builder::new().prefix(".hadrix-").suffix(".part").make_in(folder, create)?.into_parts();
            Ok((file, Some((temporary, target))))
        };
        let (file, rename) = open().map_err(Error::at(path))?;
        Ok(Self { path: path.to_owned(), writer: BufWriter::new(file), rename, unsynced: 0, syncing: None })
    }

    /// Appends all of `bytes`.
    pub fn append(&mut self, bytes: &[u8]) -> Result<(), Error> {
        self.writer.write_all(bytes).map_err(Error::at(&self.path))?;
        self.unsynced += bytes.len();
        if self.rename.is_some()
            && self.unsynced >= SYNC_STEP
            && self.syncing.as_ref().is_none_or(JoinHandle::is_finished)
        {
            self.join_early_sync()?;
            // If this cannot start, the last sync has more to do.
            let start = |file: File| Builder::new().spawn(move || file.sync_data());
            (self.syncing, self.unsynced) = (self.writer.get_ref().try_clone().and_then(start).ok(), 0);
        }
        Ok(())
    }

    /// Replaces the first bytes, as a header that describes the rest needs. It fails on a pipe.
    pub fn rewrite_start(&mut self, bytes: &[u8]) -> Result<(), Error> {
        let mut rewrite = || {
            self.writer.rewind()?;
            self.writer.write_all(bytes)?;
            self.writer.seek(SeekFrom::End(0)).map(drop)
        };
        rewrite().map_err(Error::at(&self.path))
    }

    /// The system reports a failed write only once, so an early sync's error must not be dropped.
    fn join_early_sync(&mut self) -> Result<(), Error> {
        let join = |thread: JoinHandle<_>| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        self.syncing.take().map_or(Ok(()), join).map_err(Error::at(&self.path))
    }

    /// Sends what was written to the disk, without naming the file yet. After this, little can fail, so call it on
    /// each of several files before committing any.
    pub fn sync(&mut self) -> Result<(), Error> {
        self.writer.flush().map_err(Error::at(&self.path))?;
        self.join_early_sync()?;
        if self.rename.is_some() {
            // Some file systems report a full disk only now.
            self.writer.get_ref().sync_data().map_err(Error::at(&self.path))?;
        }
        Ok(())
    }

    /// Finishes the file and gives it its name.
    pub fn commit(mut self) -> Result<(), Error> {
        self.sync()?;
        let Some((temporary, target)) = self.rename else { return Ok(()) };
        temporary.persist(target).map_err(|failure| Error::at(&self.path)(failure.error))
    }
}

/// Writes all of a file at once, as an [`AtomicFile`].
pub fn write(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let mut file = AtomicFile::create(path)?;
    file.append(bytes)?;
    file.commit()
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.append(bytes)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(self.writer.flush().map_err(Error::at(&self.path))?)
    }
}

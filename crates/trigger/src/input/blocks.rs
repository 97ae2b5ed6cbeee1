//! Reads a file as large blocks: a regular one on many threads, and a pipe on one.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{self, Read};
use std::os::unix::fs::FileExt;
use std::sync::Arc;

use crossbeam_channel::{Receiver, bounded};
use hadrix_raw_layout::Bytes;
use hadrix_runtime::{Device, HostBuffer};

use super::{Pace, Recycler};
use crate::threads::{Pool, Ticket};

/// The most that a pipe gives at once, and how many such reads may wait.
const PIPE_BLOCK: usize = 256 << 10;
const PIPE_BLOCKS: usize = 8;

pub(crate) type Readers = Pool<Request, io::Result<Bytes>>;

pub(crate) struct Request {
    file: Arc<File>,
    offset: u64,
    len: usize,
}

/// A file from some place on. Any number of these can read it at once.
pub(crate) struct At<'a>(pub &'a File, pub u64);

impl Read for At<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read_at(buffer, self.1)?;
        self.1 += count as u64;
        Ok(count)
    }
}

impl At<'_> {
    /// Fills `buffer` as far as the file goes, and returns how far that is.
    pub fn fill(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match self.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }
}

/// The readers' memory.
#[derive(Debug, Default)]
pub(crate) struct Blocks(Recycler<HostBuffer<u8>>);

impl Blocks {
    pub fn read(&self, Request { file, offset, len }: Request) -> io::Result<Bytes> {
        let bytes = self.0.bytes(&Device::cpu(1), len, |buffer| At(&file, offset).fill(buffer))?;
        if bytes.len() == len { Ok(bytes) } else { Err(io::Error::other("the file became shorter while it was read")) }
    }
}

/// The first `len` bytes of a regular file, with the next few blocks always being read.
pub(super) fn of_file<'a>(
    file: Arc<File>,
    len: u64,
    pace: &'a Pace,
    readers: &'a Readers,
) -> impl Iterator<Item = io::Result<Bytes>> + 'a {
    let mut offsets = (0..len).step_by(pace.block);
    let mut ahead: VecDeque<Ticket<io::Result<Bytes>>> = VecDeque::new();
    std::iter::from_fn(move || {
        let request =
            |offset: u64| Request { file: file.clone(), offset, len: (len - offset).min(pace.block as u64) as usize };
        ahead.extend(
            offsets.by_ref().take(2 * pace.readers - ahead.len()).map(|offset| readers.submit(request(offset))),
        );
        Some(ahead.pop_front()?.recv().unwrap_or_else(|gone| Err(io::Error::other(gone))))
    })
}

/// The bytes of what `open` gives, as they come.
///
/// Nothing can call back a thread that waits for a pipe, so this one is never joined. It ends with its next read.
pub(super) fn of_pipe(
    open: impl FnOnce() -> io::Result<File> + Send + 'static,
) -> io::Result<Receiver<io::Result<Bytes>>> {
    let (sender, receiver) = bounded(PIPE_BLOCKS);
    let forward = move || {
        let mut buffer = vec![0; PIPE_BLOCK];
        let outcome = open().and_then(|mut pipe| {
            loop {
                match pipe.read(&mut buffer) {
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                    Ok(count) if count == 0 || sender.send(Ok(Bytes::copy_from_slice(&buffer[..count]))).is_err() => {
                        return Ok(());
                    }
                    Ok(_) => {}
                }
            }
        });
        drop(outcome.map_err(|error| sender.send(Err(error))));
    };
    std::thread::Builder::new().name("pipe".to_owned()).spawn(forward)?;
    Ok(receiver)
}

/// Blocks as a stream of bytes.
pub(super) struct Joined<I> {
    pub blocks: I,
    pub rest: Bytes,
}

impl<I: Iterator<Item = io::Result<Bytes>>> Read for Joined<I> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.rest.is_empty() {
            let Some(block) = self.blocks.next() else { return Ok(0) };
            self.rest = block?;
        }
        let count = buffer.len().min(self.rest.len());
        buffer[..count].copy_from_slice(&self.rest.split_to(count));
        Ok(count)
    }
}

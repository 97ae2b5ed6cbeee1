//! Cuts the job's files into records and packets, in order, and does nothing costly with them.

mod blocks;
mod feeder;
mod recycler;

use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

pub(crate) use blocks::{At, Blocks};
use blocks::{Joined, Readers};
use crossbeam_channel::RecvTimeoutError;
use feeder::Ended;
pub(crate) use feeder::{Feeder, Item, Pace, Unit};
use hadrix_files::Input;
use hadrix_raw_layout::{Bytes, Cause, Format, ReadError, mdf, mep};
pub(crate) use recycler::Recycler;

use crate::Error;
use crate::pipeline::PATIENCE;
use crate::plan::Plan;

/// Memory for a longer packet is taken only once a part of it, of the second length, has proved sound.
const LONG_PACKET: u64 = 128 << 20;
const LOOK_INTO_LONG_PACKET: u64 = 4 << 20;

/// Why an input was not read to its end.
enum Halt {
    Ended,
    Failed(io::Error),
}

impl From<Ended> for Halt {
    fn from(_: Ended) -> Self {
        Self::Ended
    }
}

impl From<io::Error> for Halt {
    fn from(error: io::Error) -> Self {
        Self::Failed(error)
    }
}

struct Framer<'a> {
    pace: &'a Pace,
    readers: &'a Readers,
    /// Shared with a pipe's blocks, which send off what there is whenever the pipe pauses.
    feeder: RefCell<Feeder<'a>>,
    goes_on: &'a dyn Fn() -> bool,
    input: usize,
}

pub(crate) fn frame<'a>(
    plan: &Plan,
    pace: &'a Pace,
    readers: &'a Readers,
    feeder: Feeder<'a>,
    goes_on: &'a dyn Fn() -> bool,
) {
    let mut framer = Framer { pace, readers, feeder: RefCell::new(feeder), goes_on, input: 0 };
    for (input, path) in plan.job.inputs.iter().enumerate() {
        framer.input = input;
        match framer.read(path) {
            Ok(()) => {}
            Err(Halt::Ended) => return,
            Err(Halt::Failed(cause)) => {
                let _ = framer.push(Item::Failure(Error::file("read", Input::new(path).name())(cause)));
                break;
            }
        }
    }
    let _ = framer.feeder.into_inner().flush();
}

impl Framer<'_> {
    fn push(&self, item: Item) -> Result<(), Halt> {
        Ok(self.feeder.borrow_mut().push(self.input, item)?)
    }

    fn read(&self, path: &Path) -> Result<(), Halt> {
        if !Input::new(path).is_file() {
            let path = path.to_owned();
            return self.pipe(move || Input::new(&path).open());
        }
        let file = Arc::new(File::open(path)?);
        let (len, mut start) = (file.metadata()?.len(), vec![0; Format::PEEK]);
        let present = At(&file, 0).fill(&mut start)?;
        match Format::of(&start[..present]) {
            Format::Mep => self.hop(&file, len),
            _ => self.records(blocks::of_file(file, len, self.pace, self.readers)),
        }
    }

    fn records(&self, blocks: impl Iterator<Item = io::Result<Bytes>>) -> Result<(), Halt> {
        let blocks = blocks.take_while(|_| (self.goes_on)());
        mdf::Reader::from_blocks(blocks).try_for_each(|record| self.push(Item::Record(record)))
    }

    fn pipe(&self, open: impl FnOnce() -> io::Result<File> + Send + 'static) -> Result<(), Halt> {
        let pipe = blocks::of_pipe(open)?;
        // A pause gives an empty block.
        let mut blocks = std::iter::from_fn(|| match pipe.recv_timeout(PATIENCE) {
            _ if !(self.goes_on)() => None,
            Err(RecvTimeoutError::Timeout) => self.feeder.borrow_mut().flush().ok().map(|()| Ok(Bytes::new())),
            received => received.ok(),
        });
        let mut start = Vec::new();
        while !Format::is_settled(&start) {
            let Some(block) = blocks.next() else { break };
            start.extend_from_slice(&block?);
        }
        match Format::of(&start) {
            Format::Mep => mep::Reader::new(Joined { blocks, rest: start.into() })
                .try_for_each(|packet| self.push(Item::Packet(packet))),
            _ => self.records([Ok(start.into())].into_iter().chain(blocks)),
        }
    }

    /// Goes from header to header, and leaves the reading of each packet to an unpacker.
    fn hop(&self, file: &Arc<File>, file_len: u64) -> Result<(), Halt> {
        let mut offset = 0;
        while offset < file_len {
            if let Some(len) = believable_len(file, offset, file_len)? {
                self.push(Item::PacketAt { file: file.clone(), offset, len: len as usize })?;
                offset += len;
                continue;
            }
            // The careful reader says what is wrong here, and where to go on.
            let Some(packet) = mep::Reader::starting_at(At(file, offset), offset).next() else { break };
            let passed = packet.as_ref().map_or_else(ReadError::skipped, |packet| packet.stored_len() as u64);
            self.push(Item::Packet(packet))?;
            offset = if passed == 0 { file_len } else { offset + passed };
        }
        Ok(())
    }
}

/// The length that the packet at `offset` claims, if another packet or the end of the file is there.
fn believable_len(file: &File, offset: u64, file_len: u64) -> io::Result<Option<u64>> {
    let claim = |at: u64| {
        let mut head = [0; mep::HEAD_LEN];
        At(file, at).fill(&mut head).map(|present| mep::packet_len(&head[..present]))
    };
    let Some(len) = claim(offset)? else { return Ok(None) };
    let starts_well = || {
        let first = mep::Reader::starting_at(At(file, offset).take(LOOK_INTO_LONG_PACKET), offset).next();
        let is_cut_by_us = |error: &ReadError| matches!(error.cause(), Cause::Packet(mep::Damage::CutOff { present, .. }) if *present as u64 == LOOK_INTO_LONG_PACKET);
        first.is_some_and(|packet| packet.is_err_and(|error| is_cut_by_us(&error)))
    };
    let ends_well = offset + len == file_len || claim(offset + len)?.is_some();
    Ok((ends_well && (len <= LONG_PACKET || starts_well())).then_some(len))
}

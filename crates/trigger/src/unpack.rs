//! Turns a unit into chunks for the workers: verifies and decompresses records, and reads and checks packets.

use std::fs::File;
use std::io;
use std::sync::Arc;

use hadrix_files::Input;
use hadrix_raw_layout::layout::Layout;
use hadrix_raw_layout::{Bytes, ReadError, mdf, mep};
use hadrix_reconstruction::{DeviceMep, Error as ReconstructionError};
use hadrix_runtime::{Device, Error as DeviceError, HostBuffer, Stream};

use crate::input::{At, Item, Pace, Recycler, Unit};
use crate::plan::Plan;
use crate::threads::on_threads;
use crate::{Error, Feed};

/// Enough records to fill the lanes of the checksum, and few enough to be in the cache still when their banks are checked.
const RECORDS_AT_ONCE: usize = 64;

/// A packet that is longer than this is read by several threads.
const BYTES_PER_THREAD: usize = 4 << 20;

/// The sizes at which [`Feed::Auto`] copies a packet whole. Smaller ones fill a batch only together, and larger ones
/// take too long to pin.
const WORTH_COPYING_WHOLE: std::ops::RangeInclusive<usize> = 2 << 20..=256 << 20;

pub(crate) enum Piece {
    Record(usize, mdf::Events),
    Slice(usize, mep::Slice),
    Skipped(String),
    Failure(Error),
}

/// Consecutive events for one worker.
#[derive(Default)]
pub(crate) struct Chunk {
    pub pieces: Vec<Piece>,
    pub input_bytes: u64,
    /// The packet that they are all from, if that is on the device.
    pub mep: Option<Arc<DeviceMep>>,
    events: usize,
}

/// What all unpackers share.
#[derive(Debug, Default)]
pub(crate) struct Memory {
    ordinary: Recycler<HostBuffer<u8>>,
    pinned: Recycler<HostBuffer<u8>>,
    on_device: Recycler<DeviceMep>,
}

pub(crate) struct Unpacker<'a> {
    plan: &'a Plan,
    pace: &'a Pace,
    memory: &'a Memory,
    stream: Option<Stream>,
    chunks: Vec<Chunk>,
}

impl<'a> Unpacker<'a> {
    pub fn new(plan: &'a Plan, pace: &'a Pace, memory: &'a Memory) -> Self {
        Self { plan, pace, memory, stream: None, chunks: Vec::new() }
    }

    pub fn unpack(&mut self, unit: Unit) -> Vec<Chunk> {
        let mut items = unit.into_iter().peekable();
        while let Some((input, item)) = items.next() {
            let outcome = match item {
                Item::Record(Ok(first)) => {
                    let mut records = vec![(input, first)];
                    while let Some((input, Item::Record(Ok(record)))) = items
                        .next_if(|(_, item)| records.len() < RECORDS_AT_ONCE && matches!(item, Item::Record(Ok(_))))
                    {
                        records.push((input, record));
                    }
                    self.records(records)
                }
                Item::Record(Err(error)) => self.trouble(input, error.skipped(), error.is_damage(), error),
                Item::Packet(record) => self.packet(input, record.and_then(mep::Record::unpack)),
                Item::PacketAt { file, offset, len } => match self.read(&file, offset, len) {
                    Ok(bytes) => self.stretch(input, offset, bytes),
                    Err(cause) => Err(Error::file("read", &self.plan.job.inputs[input])(cause)),
                },
                Item::Failure(error) => Err(error),
            };
            if let Err(error) = outcome {
                self.add(Piece::Failure(error), 0, 0);
                break;
            }
        }
        std::mem::take(&mut self.chunks)
    }

    /// Adds to the last chunk, if that has room.
    fn add(&mut self, piece: Piece, events: usize, input_bytes: u64) {
        if self.chunks.last().is_none_or(|last| last.mep.is_some() || last.events + events > self.pace.chunk) {
            self.chunks.push(Chunk::default());
        }
        if let Some(last) = self.chunks.last_mut() {
            last.pieces.push(piece);
            (last.events, last.input_bytes) = (last.events + events, last.input_bytes + input_bytes);
        }
    }

    fn trouble(
        &mut self,
        input: usize,
        skipped: u64,
        is_damage: bool,
        cause: impl std::error::Error + Send + Sync + 'static,
    ) -> Result<(), Error> {
        let path = Input::new(&self.plan.job.inputs[input]).name();
        if !is_damage || self.plan.job.strict {
            return Err(Error::Input { path: path.to_owned(), cause: Box::new(cause) });
        }
        self.add(Piece::Skipped(format!("{}: {cause}", path.display())), 0, skipped);
        Ok(())
    }

    fn records(&mut self, records: Vec<(usize, mdf::Record)>) -> Result<(), Error> {
        let (origins, records): (Vec<_>, Vec<_>) =
            records.into_iter().map(|(input, record)| ((input, record.stored_len() as u64), record)).unzip();
        for ((input, bytes), events) in origins.into_iter().zip(mdf::unpack_all(records)) {
            match events {
                Ok(events) => {
                    let count = events.len();
                    self.add(Piece::Record(input, events), count, bytes);
                }
                Err(error) => self.trouble(input, bytes, error.is_damage(), error)?,
            }
        }
        Ok(())
    }

    /// Whether to try to copy a packet of this size whole.
    fn goes_whole(&self, len: usize) -> bool {
        let Plan { job, device, reconstruction, .. } = self.plan;
        let is_wanted = match job.feed {
            Feed::Auto => {
                device.gpu().is_some() && job.layout != Some(Layout::Allen) && WORTH_COPYING_WHOLE.contains(&len)
            }
            Feed::Parts => false,
            Feed::Whole => u32::try_from(len).is_ok(),
        };
        is_wanted && reconstruction.is_some()
    }

    fn read(&self, file: &File, offset: u64, len: usize) -> io::Result<Bytes> {
        let read = |buffer: &mut [u8]| {
            let share = len.div_ceil(self.pace.unpackers).max(BYTES_PER_THREAD);
            let parts = buffer.chunks_mut(share).zip((offset..).step_by(share));
            let counts = on_threads(parts, |(part, at)| At(file, at).fill(part));
            match counts.into_iter().sum::<io::Result<usize>>()? {
                count if count == len => Ok(len),
                _ => Err(io::Error::other(format!("only part of the MEP at byte {offset} could be read"))),
            }
        };
        match self.goes_whole(len) {
            true => self.memory.pinned.bytes(&self.plan.device, len, read),
            false => self.memory.ordinary.bytes(&Device::cpu(1), len, read),
        }
    }

    /// The bytes from one header to the next that it points to. If they are no packet, sound ones may be among them.
    fn stretch(&mut self, input: usize, offset: u64, bytes: Bytes) -> Result<(), Error> {
        match mep::Record::new(offset, bytes.clone()).unpack() {
            Ok(packet) => self.packet(input, Ok(packet)),
            Err(_) => mep::Reader::starting_at(&bytes[..], offset)
                .try_for_each(|record| self.packet(input, record.and_then(mep::Record::unpack))),
        }
    }

    fn packet(&mut self, input: usize, packet: Result<mep::Packet, ReadError>) -> Result<(), Error> {
        let packet = match packet {
            Ok(packet) => packet,
            Err(error) => return self.trouble(input, error.skipped(), error.is_damage(), error),
        };
        let (events, bytes) = (packet.event_count(), packet.bytes().len());
        let on_device = self.upload(&packet)?;
        // Equal slices, so that none is left nearly empty.
        let slices = events.div_ceil(self.pace.chunk).max(1);
        let before = |event: usize| (bytes * event / events) as u64;
        for slice in packet.slices(events.div_ceil(slices).max(1)) {
            let range = slice.range();
            let (piece, input_bytes) = (Piece::Slice(input, slice), before(range.end) - before(range.start));
            match &on_device {
                Some(mep) => self.chunks.push(Chunk {
                    pieces: vec![piece],
                    input_bytes,
                    mep: Some(mep.clone()),
                    events: range.len(),
                }),
                None => self.add(piece, range.len(), input_bytes),
            }
        }
        Ok(())
    }

    /// The packet on the device, unless it is to go in parts.
    fn upload(&mut self, packet: &mep::Packet) -> Result<Option<Arc<DeviceMep>>, Error> {
        let plan = self.plan;
        let goes_whole = self.goes_whole(packet.bytes().len()) && packet.event_count() != 0;
        let Some(reconstruction) = plan.reconstruction.as_ref().filter(|_| goes_whole) else { return Ok(None) };
        let Some(bytes) = reconstruction.bytes_for(packet) else { return Ok(None) };
        let stream = match &mut self.stream {
            Some(stream) => stream,
            none => none.insert(plan.stream()?),
        };
        match self.memory.on_device.filled(
            bytes,
            |bytes| DeviceMep::new(&plan.device, bytes),
            |mep| plan.timed(stream, |stream| reconstruction.upload(stream, packet, mep))?,
        ) {
            Ok((mep, ())) => Ok(Some(mep)),
            Err(ReconstructionError::Device(DeviceError::GpuFull { .. })) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

//! Gathers framed records into units of work, and holds back when too many are under way.

use std::collections::VecDeque;
use std::fs::File;
use std::sync::Arc;

use crossbeam_channel::{Receiver, Sender};
use hadrix_raw_layout::{ReadError, mdf, mep};
use hadrix_reconstruction::Stage;

use crate::Error;
use crate::pipeline::Unpacked;
use crate::plan::Plan;
use crate::threads::{Pool, Ticket};

/// The most bytes under way for three units and for four. Two may have any size.
const BYTES_OF_FEW_UNITS: [usize; 2] = [1 << 30, 512 << 20];

/// The sizes and thread counts that suit a device.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// Bytes that are read at once.
    pub block: usize,
    pub readers: usize,
    pub unpackers: usize,
    /// Threads that fill and run batches. For a GPU there are more than streams, since filling takes the longer.
    pub workers: usize,
    /// Events that a worker takes at once. There are enough of them to verify their checksums side by side.
    pub chunk: usize,
    /// A unit ends with the record that takes it to this many bytes once unpacked.
    record_bytes: usize,
    /// A unit ends with the MEP that takes it to this many bytes.
    packet_bytes: usize,
    units_under_way: usize,
    /// The most bytes under way for more than four units.
    bytes_under_way: usize,
}

impl Pace {
    pub fn new(plan: &Plan, streams: usize, batch: usize) -> Self {
        let chunk = batch * 32_usize.div_ceil(batch);
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let (block, unpackers, workers, packet_bytes, bytes_under_way) = match plan.device.gpu() {
            None => (1 << 20, streams, streams, 1 << 20, 192 << 20),
            Some(_) => (2 << 20, cores.clamp(2, 12), cores.clamp(streams, 2 * streams), 6 << 20, 384 << 20),
        };
        // Whole events are twice as large, and their searches need as many at once to fill a GPU.
        let scale = if plan.device.gpu().is_some() && plan.stages().contains(Stage::SciFiHits) { 2 } else { 1 };
        let (record_bytes, bytes_under_way) = (scale * (8 << 20), scale * bytes_under_way);
        let (readers, units_under_way) = ((2 * unpackers).div_ceil(3).min(8), unpackers + workers + 2);
        Self { block, readers, unpackers, workers, chunk, record_bytes, packet_bytes, units_under_way, bytes_under_way }
    }
}

/// What the framer finds.
pub(crate) enum Item {
    Record(Result<mdf::Record, ReadError>),
    Packet(Result<mep::Record, ReadError>),
    /// A MEP that is still to be read.
    PacketAt {
        file: Arc<File>,
        offset: u64,
        len: usize,
    },
    /// What ends the input.
    Failure(Error),
}

/// Consecutive items, each with the index of its input.
pub(crate) type Unit = Vec<(usize, Item)>;

/// The sink has finished.
pub(crate) struct Ended;

pub(crate) struct Feeder<'a> {
    pace: &'a Pace,
    unpackers: Pool<Unit, Unpacked>,
    tickets: Sender<Ticket<Unpacked>>,
    receipts: Receiver<()>,
    unit: Unit,
    bytes: usize,
    /// The bytes of each unit for which there is no receipt yet.
    under_way: VecDeque<usize>,
}

impl<'a> Feeder<'a> {
    pub fn new(
        pace: &'a Pace,
        unpackers: Pool<Unit, Unpacked>,
        tickets: Sender<Ticket<Unpacked>>,
        receipts: Receiver<()>,
    ) -> Self {
        Self { pace, unpackers, tickets, receipts, unit: Vec::new(), bytes: 0, under_way: VecDeque::new() }
    }

    pub fn push(&mut self, input: usize, item: Item) -> Result<(), Ended> {
        let (bytes, enough) = match &item {
            Item::Record(Ok(record)) => (record.plain_len().max(record.stored_len()), self.pace.record_bytes),
            Item::Packet(Ok(record)) => (record.stored_len(), self.pace.packet_bytes),
            Item::PacketAt { len, .. } => (*len, self.pace.packet_bytes),
            _ => (0, self.pace.record_bytes),
        };
        self.unit.push((input, item));
        self.bytes += bytes;
        if self.unit.len() >= self.pace.chunk || self.bytes >= enough { self.flush() } else { Ok(()) }
    }

    fn has_room(&self, bytes: usize) -> bool {
        let units = self.under_way.len();
        let most_bytes = match units {
            0 | 1 => usize::MAX,
            2 | 3 => BYTES_OF_FEW_UNITS[units - 2],
            _ => self.pace.bytes_under_way,
        };
        units < self.pace.units_under_way && bytes + self.under_way.iter().sum::<usize>() <= most_bytes
    }

    /// Sends off the items so far.
    pub fn flush(&mut self) -> Result<(), Ended> {
        if self.unit.is_empty() {
            return Ok(());
        }
        let bytes = std::mem::take(&mut self.bytes);
        while !self.has_room(bytes) {
            self.receipts.recv().map_err(|_| Ended)?;
            self.under_way.pop_front();
        }
        self.under_way.push_back(bytes);
        self.tickets.send(self.unpackers.submit(std::mem::take(&mut self.unit))).map_err(|_| Ended)
    }
}

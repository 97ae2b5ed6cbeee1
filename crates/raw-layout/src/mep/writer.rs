//! Turns a run of events into packets.

use std::io::{self, Write};

use super::{BuildError, Builder};
use crate::Bank;

/// When to end a packet. It also ends when the sources or versions change, and at the format's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WriteOptions {
    /// The most events in a packet: its packing factor. The default is 1,000, and the format allows 65,535.
    pub packing: usize,
    /// The most bytes in a packet of several events, all of which are held in memory. The default is 256 MiB.
    pub most_bytes: usize,
}

impl Default for WriteOptions {
    fn default() -> Self {
        Self { packing: 1000, most_bytes: 256 << 20 }
    }
}

impl WriteOptions {
    /// The same, with this [`packing`](Self::packing).
    #[must_use]
    pub const fn with_packing(self, packing: usize) -> Self {
        Self { packing, ..self }
    }

    /// The same, with this [`most_bytes`](Self::most_bytes).
    #[must_use]
    pub const fn with_most_bytes(self, most_bytes: usize) -> Self {
        Self { most_bytes, ..self }
    }
}

/// Why an event was not written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum WriteError {
    /// No packet can hold the event.
    #[error(transparent)]
    Event(#[from] BuildError),
    /// The output failed.
    #[error("cannot write: {0}")]
    Io(io::Error),
}

/// Writes events to a stream as packets. The last packet is only written by [`finish`](Self::finish).
#[derive(Debug)]
pub struct Writer<W> {
    output: W,
    options: WriteOptions,
    builder: Builder,
    packets: u64,
}

impl<W: Write> Writer<W> {
    /// Starts writing at the current position of `output`. A MEP file needs no preamble.
    pub fn new(output: W, options: WriteOptions) -> Self {
        Self { output, options, builder: Builder::new(), packets: 0 }
    }

    /// Adds one event.
    pub fn write<'a>(&mut self, banks: impl IntoIterator<Item = Bank<'a>> + Clone) -> Result<(), WriteError> {
        while !self.builder.push(banks.clone(), self.options.most_bytes)? {
            self.builder.write_to(&mut self.output).map_err(WriteError::Io)?;
        }
        self.packets += u64::from(self.builder.event_count() == 1);
        if self.builder.event_count() >= self.options.packing {
            self.builder.write_to(&mut self.output).map_err(WriteError::Io)?;
        }
        Ok(())
    }

    /// The number of packets that the events so far have gone into.
    pub fn packet_count(&self) -> u64 {
        self.packets
    }

    /// Writes the last packet, flushes the stream and gives it back.
    pub fn finish(mut self) -> io::Result<W> {
        self.builder.write_to(&mut self.output)?;
        self.output.flush()?;
        Ok(self.output)
    }
}

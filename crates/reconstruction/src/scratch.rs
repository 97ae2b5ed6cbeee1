//! How a stage takes its part of a stream's memory.

use std::fmt::Debug;

use bytemuck::Pod;
use hadrix_abi::Ptr;
use hadrix_event_model::device::batch::Pool;
use hadrix_runtime::{Arena, Buffer};

use crate::Container;

/// The most pools that all stages and containers together have.
const MAX_POOLS: usize = 32 + 2 * Container::MOST;

/// Kernels number the words of an array in 31 bits, and a row has up to 32.
const MOST_ROWS: usize = 1 << 26;

/// The rows of a pool for `events` events of `usual` rows, which should suit events half as busy again as nominal
/// running. It also holds the `largest` event that is allowed, so that splitting a batch always helps in the end.
pub(crate) fn rows_for(events: usize, usual: usize, largest: u32) -> usize {
    events.saturating_mul(usual).clamp(largest as usize, MOST_ROWS)
}

/// Hands out buffers and pools, and keeps alive those that only kernels touch.
pub(crate) struct Scratch<'a> {
    arena: &'a mut Arena,
    /// The most events in a batch.
    pub events: usize,
    held: Held,
}

/// What a [`Scratch`] leaves behind.
#[derive(Debug)]
pub(crate) struct Held {
    /// Each pool's rows in use. They must be zero before a batch.
    pub counters: Buffer<u64>,
    pub pools: usize,
    buffers: Vec<Box<dyn Debug + Send>>,
}

impl<'a> Scratch<'a> {
    pub fn new(arena: &'a mut Arena, events: usize) -> Self {
        Self { held: Held { counters: arena.buffer(MAX_POOLS), pools: 0, buffers: Vec::new() }, arena, events }
    }

    /// See [`rows_for`].
    pub fn rows(&self, usual: usize, largest: u32) -> usize {
        rows_for(self.events, usual, largest)
    }

    /// A buffer that the host reads.
    pub fn buffer<T: Pod>(&mut self, len: usize) -> Buffer<T> {
        self.arena.buffer(len)
    }

    /// The address of a buffer that only kernels touch.
    pub fn take<T: Pod + Debug + Send>(&mut self, len: usize) -> Ptr<T> {
        let buffer = self.buffer::<T>(len);
        let pointer = buffer.ptr();
        self.held.buffers.push(Box::new(buffer));
        pointer
    }

    /// A pool that hands out `rows` rows in each batch.
    pub fn pool(&mut self, rows: usize) -> Pool {
        assert!(self.held.pools < MAX_POOLS, "the stages have more than {MAX_POOLS} pools");
        self.held.pools += 1;
        Pool { used: self.held.counters.ptr().offset(self.held.pools - 1), capacity: rows as u64 }
    }

    pub fn finish(self) -> Held {
        self.held
    }
}

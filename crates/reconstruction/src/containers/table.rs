//! Records that the device keeps as a column for each of their words.

use std::marker::PhantomData;

use bytemuck::Pod;
use hadrix_event_model::device::batch::Span;
use hadrix_event_model::device::tracks::Table;
use hadrix_runtime::{Buffer, Stream};

use crate::Error;
use crate::scratch::Scratch;

#[derive(Debug)]
pub(crate) struct TableBuffers<Record> {
    pub on_device: Table,
    rows: Buffer<Span>,
    words: Buffer<u32>,
    record: PhantomData<Record>,
}

impl<Record: Pod> TableBuffers<Record> {
    const WORDS: usize = size_of::<Record>() / 4;

    pub fn new(scratch: &mut Scratch<'_>, capacity: usize) -> Self {
        let (rows, words) = (scratch.buffer(scratch.events), scratch.buffer(capacity * Self::WORDS));
        let (counts, pool) = (scratch.take(scratch.events), scratch.pool(capacity));
        Self {
            on_device: Table { rows: rows.ptr(), counts, words: words.ptr(), pool },
            rows,
            words,
            record: PhantomData,
        }
    }

    /// Each event's rows, and the record in each row that any event has.
    pub fn read(&self, stream: &mut Stream, events: usize) -> Result<(Vec<Span>, Vec<Record>), Error> {
        let rows = stream.read(&self.rows, 0..events)?;
        let used = rows.iter().map(|span| span.range().end).max().unwrap_or(0);
        let mut records = vec![Record::zeroed(); used];
        for word in 0..Self::WORDS {
            let first = word * self.on_device.pool.capacity as usize;
            let places = bytemuck::cast_slice_mut(&mut records).iter_mut().skip(word).step_by(Self::WORDS);
            places.zip(stream.read(&self.words, first..first + used)?).for_each(|(place, value)| *place = value);
        }
        Ok((rows, records))
    }
}

//! How a stage's columns come back to the host.

use bytemuck::Pod;
use hadrix_event_model::device::batch::Span;
use hadrix_runtime::{Buffer, Stream};

use crate::Error;

/// The rows that a batch's events took from a pool.
pub(crate) struct Rows<'a> {
    pub stream: &'a mut Stream,
    pub spans: Vec<Span>,
}

impl<'a> Rows<'a> {
    pub fn read(stream: &'a mut Stream, rows: &Buffer<Span>, events: usize) -> Result<Self, Error> {
        Ok(Self { spans: stream.read(rows, 0..events)?, stream })
    }

    /// A column, as far as any event has rows in it.
    pub fn column<T: Pod>(&mut self, column: &Buffer<T>) -> Result<Vec<T>, Error> {
        Ok(self.stream.read(column, 0..self.spans.iter().map(|span| span.range().end).max().unwrap_or(0))?)
    }

    pub fn columns<T: Pod, const N: usize>(&mut self, columns: &[Buffer<T>; N]) -> Result<[Vec<T>; N], Error> {
        let mut read = [const { Vec::new() }; N];
        for (values, column) in read.iter_mut().zip(columns) {
            *values = self.column(column)?;
        }
        Ok(read)
    }

    /// An array with `width` entries for each event.
    pub fn tables<T: Pod>(&mut self, tables: &Buffer<T>, width: u32) -> Result<Vec<T>, Error> {
        Ok(self.stream.read(tables, 0..self.spans.len() * width as usize)?)
    }
}

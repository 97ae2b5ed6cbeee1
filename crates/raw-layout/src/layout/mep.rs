//! Writes the MEP layout, a grid with a row for each event and a column for each source.

use super::arrays::{Shape, put_fragment, word};
use super::packer::Input;
use super::{Layout, PackError, Packed};
use crate::words::pad4;
use crate::{Bank, BankType};

/// Assigns banks to columns, in time linear in their number.
#[derive(Debug, Default)]
pub(super) struct Columns {
    /// Indexed by source ID. Only the entries named in `used` differ from the default.
    sources: Vec<Source>,
    used: Vec<u16>,
    /// The column of each bank of the batch.
    of_bank: Vec<u32>,
    /// Where each column's next fragment goes in `data`.
    cursors: Vec<usize>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Source {
    /// The most banks that it has in any event, which is how many columns it gets.
    width: usize,
    first_column: usize,
    /// Its banks so far in the event at hand.
    seen: usize,
}

impl Columns {
    pub(super) fn pack(&mut self, input: &Input<'_>, out: &mut [u8]) -> Result<Packed, PackError> {
        let events = input.event_ends.len();
        let columns = self.find_sources(input);
        let rows = columns as u64;
        let shape = Shape {
            data_bytes: input.padded_bytes,
            offsets: rows.saturating_mul(events as u64 + 2).saturating_add(2),
            rows,
            fragments: rows.saturating_mul(events as u64),
        };
        let packed = Packed::plan(Layout::Mep, events, &shape, out.len())?;
        self.place_banks(input, columns);

        let arrays = packed.prepare(out, (0..columns).map(|column| (column + 1) * events));
        if columns * events != input.banks.len() {
            arrays.sizes.fill([0; 2]);
            arrays.types.fill(BankType::ABSENT.0);
        }
        let (head, offsets) = arrays.offsets.split_at_mut(2 + columns);
        (head[0], head[1]) = (word(columns), word(events));
        for &id in &self.used {
            let source = self.sources[usize::from(id)];
            head[2 + source.first_column..][..source.width].fill(word(id.into()));
        }
        for (event, range) in input.events().enumerate() {
            self.put_cursors(&mut offsets[event * columns..]);
            for (bank, &column) in input.banks[range.clone()].iter().zip(&self.of_bank[range]) {
                let column = column as usize;
                arrays.sizes[column * events + event] = (bank.payload.len() as u16).to_le_bytes();
                arrays.types[column * events + event] = bank.kind.0;
                self.cursors[column] = put_fragment(arrays.data, self.cursors[column], bank.payload);
            }
        }
        self.put_cursors(&mut offsets[events * columns..]);
        Ok(packed)
    }

    /// Gives each source of the batch its columns, in order of source ID, and returns how many there are in all.
    fn find_sources(&mut self, input: &Input<'_>) -> usize {
        self.sources.resize(1 << 16, Source::default());
        for id in self.used.drain(..) {
            self.sources[usize::from(id)] = Source::default();
        }
        let mut previous: &[_] = &[];
        for banks in input.events().map(|range| &input.banks[range]) {
            if same_sources(previous, banks) {
                continue;
            }
            for bank in banks {
                let source = &mut self.sources[usize::from(bank.source_id)];
                if source.width == 0 {
                    self.used.push(bank.source_id);
                }
                source.seen += 1;
                source.width = source.width.max(source.seen);
            }
            self.end_event(banks);
            previous = banks;
        }
        self.used.sort_unstable();
        self.used.iter().fold(0, |column, &id| {
            let source = &mut self.sources[usize::from(id)];
            source.first_column = column;
            column + source.width
        })
    }

    /// Finds the column of every bank, and points each cursor at the start of its column.
    fn place_banks(&mut self, input: &Input<'_>, columns: usize) {
        self.of_bank.clear();
        let mut previous: &[_] = &[];
        for banks in input.events().map(|range| &input.banks[range]) {
            if same_sources(previous, banks) {
                self.of_bank.extend_from_within(self.of_bank.len() - banks.len()..);
            } else {
                self.of_bank.extend(banks.iter().map(|bank| {
                    let source = &mut self.sources[usize::from(bank.source_id)];
                    source.seen += 1;
                    (source.first_column + source.seen - 1) as u32
                }));
                self.end_event(banks);
            }
            previous = banks;
        }

        self.cursors.clear();
        self.cursors.resize(columns, 0);
        for (bank, &column) in input.banks.iter().zip(&self.of_bank) {
            self.cursors[column as usize] += pad4(bank.payload.len());
        }
        let mut start = 0;
        for cursor in &mut self.cursors {
            start += std::mem::replace(cursor, start);
        }
    }

    fn end_event(&mut self, banks: &[Bank<'_>]) {
        for bank in banks {
            self.sources[usize::from(bank.source_id)].seen = 0;
        }
    }

    fn put_cursors(&self, row: &mut [[u8; 4]]) {
        for (offset, &cursor) in row.iter_mut().zip(&self.cursors) {
            *offset = word(cursor);
        }
    }
}

/// The usual case: an event has the sources of the one before it, in the same order.
fn same_sources(a: &[Bank<'_>], b: &[Bank<'_>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.source_id == b.source_id)
}

//! Reads the formats that store each column in pieces of its own, and lines the pieces up as batches of rows.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;

use crate::dictionary::Dictionary;
use crate::storage::Fault;
use crate::text::abridged;
use crate::{Column, Error, Field, Format, Table, Type};

/// The most bytes that one basket, page or part of a row group may expand to, and the most values in it.
pub(crate) const MAX_PIECE_BYTES: u64 = 2 << 30;
pub(crate) const MAX_PIECE_VALUES: u64 = 1 << 29;
/// A batch has about this many cells, or [`MAX_BATCH_ROWS`].
pub(crate) const BATCH_CELLS: usize = 4 << 20;
pub(crate) const MAX_BATCH_ROWS: usize = 1 << 16;

/// The type of a column's items and whether it has lists of them, or what it is if it cannot be read.
pub(crate) type Kind = Result<(Type, bool), String>;

/// Values, with the texts that their codes stand for.
pub(crate) type Piece = (Column, Vec<String>);

pub(crate) trait Columnar: Send + Sync {
    fn format(&self) -> Format;
    fn rows(&self) -> u64;
    fn columns(&self) -> Vec<(String, Kind)>;
    /// The rows in each piece of a column that can be read.
    fn pieces(&self, column: usize) -> Vec<u64>;
    fn decode(&self, column: usize, piece: usize) -> Result<Piece, Fault>;
}

/// Some pieces of one column, which one thread decodes.
pub(crate) struct Job {
    slot: usize,
    pieces: Range<usize>,
    first_row: u64,
}

/// The reading of some columns of one file.
pub(crate) struct Plan<'a> {
    file: &'a dyn Columnar,
    name: &'a str,
    label: Arc<str>,
    /// Each column's index in the file, its field, and the rows of its pieces.
    slots: Vec<(usize, Field, Vec<u64>)>,
    batch_rows: usize,
}

impl<'a> Plan<'a> {
    pub fn new(file: &'a dyn Columnar, name: &'a str, columns: Vec<(usize, Field)>) -> Self {
        let batch_rows = (BATCH_CELLS / columns.len().max(1)).clamp(1, MAX_BATCH_ROWS);
        let slots = columns.into_iter().map(|(index, field)| (index, field, file.pieces(index))).collect();
        Self { file, name, label: format!("{name}, {}", file.format().row_word()).into(), slots, batch_rows }
    }

    /// In the order in which their rows are needed.
    pub fn jobs(&self) -> Vec<Job> {
        let mut jobs = Vec::new();
        for (slot, (_, _, pieces)) in self.slots.iter().enumerate() {
            let (mut first, mut first_row, mut row) = (0, 0, 0_u64);
            for (piece, rows) in pieces.iter().enumerate() {
                row = row.saturating_add(*rows);
                if row - first_row >= self.batch_rows as u64 || piece + 1 == pieces.len() {
                    jobs.push(Job { slot, pieces: first..piece + 1, first_row });
                    (first, first_row) = (piece + 1, row);
                }
            }
        }
        jobs.sort_by_key(|job| job.first_row);
        jobs
    }

    fn damage(&self, slot: usize, place: &str, problem: String) -> Error {
        Error::Column { file: place.to_owned(), column: abridged(&self.slots[slot].1.name), problem }
    }

    pub fn decode(&self, job: Job) -> (usize, Result<Piece, Error>) {
        let (index, field, rows) = &self.slots[job.slot];
        let (mut all, mut dictionary) = (Column::empty(field), Dictionary::default());
        for piece in job.pieces.filter(|&piece| rows[piece] != 0) {
            let decoded = self.file.decode(*index, piece).and_then(|decoded| match decoded.0.len() as u64 {
                found if found == rows[piece] => Ok(decoded),
                found => Err(format!("it is damaged: there are {found} rows where there should be {}", rows[piece])),
            });
            match decoded {
                Ok((mut column, texts)) => {
                    dictionary.recode(&mut column, &texts);
                    all.append(column);
                }
                Err(fault) => {
                    let place = format!("{} {} and after", self.label, job.first_row + all.len() as u64);
                    return (job.slot, Err(self.damage(job.slot, &place, fault)));
                }
            }
        }
        (job.slot, Ok((all, dictionary.into_texts())))
    }

    /// `give_up` decides whether a column that cannot be read stops all, or is left out from then on.
    pub fn batches(
        &self,
        mut decoded: impl Iterator<Item = (usize, Result<Piece, Error>)>,
        mut give_up: impl FnMut(&str, Error) -> Result<(), Error>,
    ) -> impl Iterator<Item = Result<Table, Error>> {
        let mut queues: Vec<Option<Queue>> = self.slots.iter().map(|_| Some(Queue::default())).collect();
        let mut row = 0;
        let mut next = move || {
            let left = usize::try_from(self.file.rows() - row).unwrap_or(usize::MAX);
            let wanted = self.batch_rows.min(left);
            for slot in 0..queues.len() {
                while queues[slot].as_ref().is_some_and(|queue| queue.rows < wanted) {
                    let short = || (slot, Err(self.damage(slot, self.name, "it ends before the last row".into())));
                    match decoded.next().unwrap_or_else(short) {
                        (slot, Ok(piece)) => {
                            queues[slot].iter_mut().zip([piece]).for_each(|(it, piece)| it.push(piece))
                        }
                        (slot, Err(error)) if queues[slot].take().is_some() => {
                            give_up(&self.slots[slot].1.name, error)?
                        }
                        _ => {}
                    }
                }
            }
            // Pieces that line up are passed on whole, however long they are, since that takes no copy.
            let mut fronts = queues.iter().flatten().map(Queue::untouched_front);
            let common = fronts.next().unwrap_or(Some(left)).filter(|&rows| fronts.all(|other| other == Some(rows)));
            let rows = common.filter(|rows| (wanted..=left).contains(rows)).unwrap_or(wanted);

            let (mut table, mut dictionary) = (Table { rows, ..Table::new() }, Dictionary::default());
            for (queue, (_, field, _)) in queues.iter_mut().zip(&self.slots) {
                table
                    .columns
                    .extend(queue.as_mut().map(|queue| (field.clone(), queue.take(field, rows, &mut dictionary))));
            }
            table.dictionary = dictionary.into_texts();
            table.places.push(&self.label, row..row + rows as u64);
            row += rows as u64;
            Ok((table, rows == left))
        };
        let mut is_done = false;
        std::iter::from_fn(move || {
            let batch = (!is_done).then(&mut next)?;
            is_done = !matches!(batch, Ok((_, false)));
            Some(batch.map(|(table, _)| table))
        })
    }
}

/// The decoded rows of one column that are in no batch yet.
#[derive(Default)]
struct Queue {
    pieces: VecDeque<Piece>,
    /// Those of the first piece that are gone.
    taken: usize,
    rows: usize,
}

impl Queue {
    fn push(&mut self, piece: Piece) {
        self.rows += piece.0.len();
        self.pieces.push_back(piece);
    }

    fn untouched_front(&self) -> Option<usize> {
        self.pieces.front().filter(|_| self.taken == 0).map(|piece| piece.0.len())
    }

    fn take(&mut self, field: &Field, rows: usize, dictionary: &mut Dictionary) -> Column {
        let mut all = Column::empty(field);
        while let Some((column, texts)) = self.pieces.front_mut().filter(|_| all.len() < rows) {
            let (len, end) = (column.len(), column.len().min(self.taken + rows - all.len()));
            let mut part = match (self.taken, end == len) {
                (0, true) => std::mem::replace(column, Column::empty(field)),
                _ => column.slice(self.taken..end),
            };
            dictionary.recode(&mut part, texts);
            all.append(part);
            self.taken = if end == len { 0 } else { end };
            self.pieces.drain(..usize::from(end == len));
        }
        self.rows -= rows;
        all
    }
}

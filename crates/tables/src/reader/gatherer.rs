//! Joins batches into one table.

use crate::dictionary::Dictionary;
use crate::memory::make_room;
use crate::{Column, Table};

/// All its batches have the same fields.
pub(super) struct Gatherer {
    /// The rows that there will be, or 0 if that is not known.
    rows: usize,
    all: Option<Table>,
    dictionary: Dictionary,
}

impl Gatherer {
    pub fn new(rows: usize) -> Self {
        Self { rows, all: None, dictionary: Dictionary::default() }
    }

    pub fn append(&mut self, mut batch: Table) {
        let ours: Vec<u32> = batch.dictionary.drain(..).map(|text| self.dictionary.code(&text)).collect();
        for (_, column) in &mut batch.columns {
            if let Column::Text(codes) = column.items_mut() {
                codes.iter_mut().for_each(|code| *code = ours[*code as usize]);
            }
        }
        let Some(all) = &mut self.all else { return self.all = Some(batch) };
        for ((_, all), (_, more)) in all.columns.iter_mut().zip(batch.columns) {
            if let Column::Numbers(numbers) = all
                && (1..self.rows).contains(&numbers.capacity())
            {
                make_room(numbers, self.rows);
            }
            all.append(more);
        }
        all.places.append(&batch.places);
        all.rows += batch.rows;
    }

    pub fn finish(self) -> Table {
        Table { dictionary: self.dictionary.into_texts(), ..self.all.unwrap_or_default() }
    }
}

//! Turns a batch of stored columns into one of the rows and the columns that were asked for.

use std::collections::{HashMap, HashSet};

use crate::cut::Cut;
use crate::dictionary::Dictionary;
use crate::{Column, Error, Field, Table, Type};

pub(super) type Keep<'a> = &'a (dyn Fn(&Table) -> Vec<bool> + Sync);

pub(super) struct Refiner<'a> {
    pub names: &'a [&'a str],
    /// The stored columns whose types differ between the files, or may.
    pub widened: HashSet<&'a str>,
    pub as_text: &'a [String],
    pub exact: &'a HashSet<String>,
    pub cuts: &'a [Cut],
    pub keep: Option<Keep<'a>>,
    /// Whether a column may have been left out.
    pub is_survey: bool,
}

impl Refiner<'_> {
    /// Also gives the rows that the batch had.
    pub fn refine(&self, mut batch: Table) -> Result<(Table, usize), Error> {
        let rows = batch.rows;
        for cut in self.cuts {
            let mut own = Table { rows: batch.rows, places: batch.places.clone(), ..Table::new() };
            own.columns = cut.names.iter().map(|name| batch.derive(name)).collect::<Result<_, _>>()?;
            own.dictionary = batch.dictionary.clone();
            let as_text = cut.compared_with_text();
            self.convert(&mut own, |name| as_text.contains(&name), |_| false)?;
            batch.retain(&cut.test(own)?);
        }
        self.choose(&mut batch)?;
        self.convert(&mut batch, |name| self.as_text.iter().any(|it| it == name), |name| self.exact.contains(name))?;
        if let Some(keep) = self.keep {
            let mut flags = keep(&batch);
            flags.resize(batch.rows, true);
            batch.retain(&flags);
        }
        Ok((batch, rows))
    }

    fn choose(&self, batch: &mut Table) -> Result<(), Error> {
        if self.is_survey || batch.names().eq(self.names.iter().copied()) {
            return Ok(());
        }
        let stored: HashSet<String> = batch.names().map(String::from).collect();
        let derived = self.names.iter().filter(|name| !stored.contains(**name)).map(|name| batch.derive(name));
        let derived: Vec<(Field, Column)> = derived.collect::<Result<_, _>>()?;
        let mut all: HashMap<_, _> = batch.columns.drain(..).chain(derived).map(|it| (it.0.name.clone(), it)).collect();
        batch.columns = self.names.iter().filter_map(|&name| all.remove(name)).collect();
        Ok(())
    }

    fn convert(
        &self,
        batch: &mut Table,
        as_text: impl Fn(&str) -> bool,
        is_exact: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        for at in 0..batch.columns.len() {
            let (field, column) = &mut batch.columns[at];
            let is_widened = self.widened.contains(&*field.name);
            if (field.item.is_signed() || field.item.is_unsigned()) && !field.is_list && as_text(&field.name) {
                let mut dictionary = Dictionary::from_texts(std::mem::take(&mut batch.dictionary));
                let digits =
                    |word: u64| if field.item.is_signed() { word.cast_signed().to_string() } else { word.to_string() };
                *column =
                    Column::Text(column.words(field.item).into_iter().map(|it| dictionary.code(&digits(it))).collect());
                (field.item, batch.dictionary) = (Type::Text, dictionary.into_texts());
            } else if is_widened && field.item != Type::Text
                || matches!(field.item, Type::I64 | Type::U64) && !is_exact(&field.name)
            {
                field.item = if is_widened { Type::F64 } else { field.item };
                if let Err((row, value)) = column.make_numbers() {
                    return Err(batch.rounded(&batch.columns[at].0.name, row, value));
                }
            }
        }
        Ok(())
    }
}

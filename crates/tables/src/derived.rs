//! Columns that are made from one of lists: `len(pt)`, `pt[0]`, `pt[-1]` and `pt[best]`.

use crate::column::span;
use crate::text::abridged;
use crate::{Column, Error, Field, Table, Type};

/// How deep an index may be within an index.
const MAX_DEPTH: usize = 16;

#[derive(Clone, Copy)]
enum Derived<'a> {
    Length(&'a str),
    Item(&'a str, &'a str),
}

impl<'a> Derived<'a> {
    fn of(name: &'a str) -> Option<Self> {
        if let Some(list) = name.strip_prefix("len(").and_then(|rest| rest.strip_suffix(')')) {
            return Some(Self::Length(list));
        }
        let (list, index) = name.strip_suffix(']')?.split_once('[')?;
        (index.matches('[').count() < MAX_DEPTH).then_some(Self::Item(list, index))
    }
}

/// The stored columns that `name` is made from. One that a file `has` is itself.
pub(crate) fn sources<'a>(name: &'a str, has: &impl Fn(&str) -> bool) -> Vec<&'a str> {
    match Derived::of(name).filter(|_| !has(name)) {
        None => vec![name],
        Some(Derived::Item(list, index)) if index.parse::<i64>().is_err() => [vec![list], sources(index, has)].concat(),
        Some(Derived::Length(list) | Derived::Item(list, _)) => vec![list],
    }
}

impl Table {
    /// A copy of a column, or a new one. Its text may add to the dictionary.
    pub(crate) fn derive(&mut self, name: &str) -> Result<(Field, Column), Error> {
        let stored = |table: &Self, name: &str| table.columns.iter().position(|(field, _)| field.name == name);
        let refuse = |problem: String| Error::Derived { name: abridged(name), problem };
        let missing = |name: &str| refuse(format!("the table has no column `{}`", abridged(name)));
        if let Some(at) = stored(self, name) {
            return Ok(self.columns[at].clone());
        }
        let derived @ (Derived::Length(list) | Derived::Item(list, _)) =
            Derived::of(name).ok_or_else(|| missing(name))?;
        let indices = match derived {
            Derived::Item(_, index) if index.parse::<i64>().is_err() => match self.derive_numbers(index)?.1 {
                Column::Numbers(indices) => indices,
                _ => return Err(refuse(format!("`{}` is no number, so it cannot be an index", abridged(index)))),
            },
            _ => Vec::new(),
        };
        let (field, Column::Lists { ends, items }) = &self.columns[stored(self, list).ok_or_else(|| missing(list))?]
        else {
            return Err(refuse(format!("`{}` has one value in each row, and no list", abridged(list))));
        };
        let spans = (0..self.rows).map(|row| span(ends, row));
        let places: Vec<Option<usize>> = match derived {
            Derived::Length(_) => {
                return Ok(((name, Type::I32).into(), Column::Numbers(spans.map(|span| span.len() as f64).collect())));
            }
            Derived::Item(_, index) => match index.parse::<i64>() {
                Ok(index @ 0..) => spans.map(|mut span| span.nth(index as usize)).collect(),
                Ok(index) => spans.map(|mut span| span.nth_back(!index as usize)).collect(),
                // In a column of indices, -1 stands for none.
                Err(_) => {
                    let is_index = |index: f64| index >= 0.0 && index.fract() == 0.0;
                    spans.zip(indices).map(|(mut span, at)| span.nth(at as usize).filter(|_| is_index(at))).collect()
                }
            },
        };
        let mut found = items.take(&places.iter().flatten().copied().collect::<Vec<_>>());
        if let Err((nth, value)) = found.make_numbers() {
            let row = (0..self.rows).filter(|&row| places[row].is_some()).nth(nth).unwrap_or(0);
            return Err(self.rounded(name, row, value));
        }
        let kind = if matches!(field.item, Type::F32 | Type::Text) { field.item } else { Type::F64 };
        let column = match found {
            Column::Text(codes) => Column::Text(spread(&places, codes, self.code_of(""))),
            Column::Numbers(numbers) => Column::Numbers(spread(&places, numbers, f64::NAN)),
            other => other,
        };
        Ok(((name, kind).into(), column))
    }

    /// The same, with whole numbers of 64 bits as `Numbers`.
    fn derive_numbers(&mut self, name: &str) -> Result<(Field, Column), Error> {
        let (field, mut column) = self.derive(name)?;
        if matches!(field.item, Type::I64 | Type::U64) {
            column.make_numbers().map_err(|(row, value)| self.rounded(name, row, value))?;
        }
        Ok((field, column))
    }
}

fn spread<T: Copy>(places: &[Option<usize>], found: Vec<T>, none: T) -> Vec<T> {
    let mut found = found.into_iter();
    places.iter().map(|place| place.and_then(|_| found.next()).unwrap_or(none)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn index_column_that_is_negative_or_no_whole_number_finds_nothing() {
        let lists = Table::new().with_lists("pt", [[5.0, 6.0]; 5]).unwrap();
        let (_, items) = lists.with("best", vec![1.0, -1.0, 0.5, f64::NAN, 2.0]).unwrap().derive("pt[best]").unwrap();
        assert_eq!(format!("{items:?}"), "Numbers([6.0, NaN, NaN, NaN, NaN])");
    }
}

//! The values of one column.

use std::ops::Range;

use crate::{Field, Type};

/// The values of one column, one for each row.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Column {
    /// A missing value is NaN.
    Numbers(Vec<f64>),
    /// True or false.
    Booleans(Vec<bool>),
    /// Indices into [`Table::dictionary`](crate::Table::dictionary).
    Text(Vec<u32>),
    /// Whole numbers of 64 bits that were read [exactly](crate::Reader::exactly).
    Signed(Vec<i64>),
    /// The same without a sign.
    Unsigned(Vec<u64>),
    /// A list in each row.
    Lists {
        /// Where each row's list ends among the items. It starts where the one before it ends.
        ends: Vec<usize>,
        /// The items of all rows. They are no lists.
        items: Box<Column>,
    },
}

/// Makes a column of the same kind from the vector of a flat one.
macro_rules! map_flat {
    ($column:expr, $values:ident => $made:expr, $lists:pat => $other:expr) => {
        match $column {
            Column::Numbers($values) => Column::Numbers($made),
            Column::Booleans($values) => Column::Booleans($made),
            Column::Text($values) => Column::Text($made),
            Column::Signed($values) => Column::Signed($made),
            Column::Unsigned($values) => Column::Unsigned($made),
            $lists => $other,
        }
    };
}

/// Where the list of a row is among the items.
pub(crate) fn span(ends: &[usize], row: usize) -> Range<usize> {
    start(ends, row)..ends[row]
}

fn start(ends: &[usize], row: usize) -> usize {
    row.checked_sub(1).map_or(0, |before| ends[before])
}

impl Column {
    pub(crate) fn empty(field: &Field) -> Self {
        let items = Self::from_words(field.item, Vec::new());
        if field.is_list { Self::Lists { ends: Vec::new(), items: items.into() } } else { items }
    }

    /// From the bits of each value as a file has them, with zeros above. The memory of `words` is used again.
    pub(crate) fn from_words(kind: Type, words: Vec<u64>) -> Self {
        fn all<T>(words: Vec<u64>, value: impl Fn(u64) -> T) -> Vec<T> {
            words.into_iter().map(value).collect()
        }
        Self::Numbers(match kind {
            Type::Boolean => return Self::Booleans(words.iter().map(|&word| word != 0).collect()),
            Type::Text => return Self::Text(words.iter().map(|&word| word as u32).collect()),
            Type::I64 => return Self::Signed(all(words, u64::cast_signed)),
            Type::U64 => return Self::Unsigned(words),
            Type::I8 => all(words, |word| (word as i8).into()),
            Type::I16 => all(words, |word| (word as i16).into()),
            Type::I32 => all(words, |word| (word as i32).into()),
            Type::U8 | Type::U16 | Type::U32 => all(words, |word| (word as u32).into()),
            Type::F32 => all(words, |word| f32::from_bits(word as u32).into()),
            Type::F64 => all(words, f64::from_bits),
        })
    }

    /// The bits of each value of a flat column that is stored as `kind`. Those above its size mean nothing.
    pub(crate) fn words(&self, kind: Type) -> Vec<u64> {
        match (self, kind) {
            (Self::Numbers(values), Type::F64) => values.iter().map(|value| value.to_bits()).collect(),
            (Self::Numbers(values), Type::F32) => values.iter().map(|&it| (it as f32).to_bits().into()).collect(),
            (Self::Numbers(values), Type::U64) => values.iter().map(|&value| value as u64).collect(),
            (Self::Numbers(values), _) => values.iter().map(|&value| value as i64 as u64).collect(),
            (Self::Booleans(flags), _) => flags.iter().map(|&flag| flag.into()).collect(),
            (Self::Text(codes), _) => codes.iter().map(|&code| code.into()).collect(),
            (Self::Signed(values), _) => values.iter().map(|value| value.cast_unsigned()).collect(),
            (Self::Unsigned(values), _) => values.clone(),
            (Self::Lists { items, .. }, _) => items.words(kind),
        }
    }

    pub(crate) fn len(&self) -> usize {
        match self {
            Self::Numbers(values) => values.len(),
            Self::Booleans(values) => values.len(),
            Self::Text(values) => values.len(),
            Self::Signed(values) => values.len(),
            Self::Unsigned(values) => values.len(),
            Self::Lists { ends, .. } => ends.len(),
        }
    }

    pub(crate) fn slice(&self, rows: Range<usize>) -> Self {
        map_flat!(self, values => values[rows].to_vec(), Self::Lists { ends, items } => {
            let (first, end) = (start(ends, rows.start), start(ends, rows.end));
            Self::Lists { ends: ends[rows].iter().map(|end| end - first).collect(), items: items.slice(first..end).into() }
        })
    }

    pub(crate) fn take(&self, rows: &[usize]) -> Self {
        map_flat!(self, values => rows.iter().map(|&row| values[row]).collect(), Self::Lists { ends, items } => {
            let mut taken = Vec::new();
            let ends = rows.iter().map(|&row| {
                taken.extend(span(ends, row));
                taken.len()
            });
            Self::Lists { ends: ends.collect(), items: items.take(&taken).into() }
        })
    }

    /// Adds the rows of a column of the same kind.
    pub(crate) fn append(&mut self, other: Self) {
        match (self, other) {
            (all, other) if all.len() == 0 => *all = other,
            (_, other) if other.len() == 0 => {}
            (Self::Numbers(all), Self::Numbers(more)) => all.extend(more),
            (Self::Booleans(all), Self::Booleans(more)) => all.extend(more),
            (Self::Text(all), Self::Text(more)) => all.extend(more),
            (Self::Signed(all), Self::Signed(more)) => all.extend(more),
            (Self::Unsigned(all), Self::Unsigned(more)) => all.extend(more),
            (Self::Lists { ends, items }, Self::Lists { ends: more_ends, items: more }) => {
                ends.extend(more_ends.iter().map(|end| items.len() + end));
                items.append(*more);
            }
            _ => unreachable!("columns are made alike before they are joined"),
        }
    }

    /// The column itself, or the items of its lists.
    pub(crate) fn items(&self) -> &Self {
        if let Self::Lists { items, .. } = self { items } else { self }
    }

    pub(crate) fn with_items(&self, items: Self) -> Self {
        if let Self::Lists { ends, .. } = self {
            Self::Lists { ends: ends.clone(), items: items.into() }
        } else {
            items
        }
    }

    pub(crate) fn items_mut(&mut self) -> &mut Self {
        if let Self::Lists { items, .. } = self { items } else { self }
    }

    /// Turns conditions and whole numbers into `Numbers`, or gives the first row that would be rounded, and its value.
    pub(crate) fn make_numbers(&mut self) -> Result<(), (usize, i128)> {
        fn exactly<T: Copy + Into<i128>>(values: &mut Vec<T>, cast: fn(T) -> f64) -> Result<Vec<f64>, (usize, i128)> {
            let is_rounded = |&it: &T| it.into().abs() > 1 << 53 && cast(it) as i128 != it.into();
            match values.iter().position(is_rounded) {
                Some(row) => Err((row, values[row].into())),
                None => Ok(std::mem::take(values).into_iter().map(cast).collect()),
            }
        }
        *self = Self::Numbers(match self {
            Self::Numbers(_) | Self::Text(_) => return Ok(()),
            Self::Booleans(flags) => flags.iter().map(|&flag| flag.into()).collect(),
            Self::Signed(values) => exactly(values, |value| value as f64)?,
            Self::Unsigned(values) => exactly(values, |value| value as f64)?,
            Self::Lists { ends, items } => {
                return items.make_numbers().map_err(|(item, value)| (ends.partition_point(|&end| end <= item), value));
            }
        });
        Ok(())
    }
}

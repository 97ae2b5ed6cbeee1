//! One value of a row that is being written.

use crate::{Column, Type};

/// One value of a row that is being written.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cell<'a> {
    /// No number. It reads back as NaN.
    Missing,
    /// It reads back exactly.
    Number(f64),
    /// In CSV it gets the fewest digits that tell it from every other `f32`.
    Single(f32),
    /// It gets all its digits.
    Whole(u64),
    /// So does this.
    Signed(i64),
    /// True or false.
    Boolean(bool),
    /// Text.
    Text(&'a str),
}

impl<'a> Cell<'a> {
    pub(super) fn of(column: &Column, row: usize, texts: &'a [String]) -> Self {
        match column {
            Column::Numbers(numbers) => Self::Number(numbers[row]),
            Column::Booleans(flags) => Self::Boolean(flags[row]),
            Column::Text(codes) => Self::Text(&texts[codes[row] as usize]),
            Column::Signed(numbers) => Self::Signed(numbers[row]),
            Column::Unsigned(numbers) => Self::Whole(numbers[row]),
            Column::Lists { .. } => Self::Missing,
        }
    }

    /// Its bits as a `kind`, if that can hold it exactly. Text is added to `texts`.
    pub(super) fn word(self, kind: Type, texts: &mut Vec<String>) -> Option<u64> {
        let (real, whole) = match self {
            Self::Boolean(flag) => return (kind == Type::Boolean).then_some(flag.into()),
            Self::Text(text) => {
                texts.push(text.to_owned());
                return (kind == Type::Text).then_some(texts.len() as u64 - 1);
            }
            Self::Missing => (f64::NAN, None),
            Self::Number(real) => (real, None),
            Self::Single(real) => (real.into(), None),
            Self::Whole(whole) => (whole as f64, Some(i128::from(whole))),
            Self::Signed(whole) => (whole as f64, Some(i128::from(whole))),
        };
        let (is_exact, bits) = (whole.is_none_or(|whole| whole == real as i128), 8 * kind.size());
        let whole = whole.or((real.fract() == 0.0).then_some(real as i128));
        match kind {
            Type::F64 => is_exact.then_some(real.to_bits()),
            Type::F32 => {
                (is_exact && (real.is_nan() || f64::from(real as f32) == real)).then(|| (real as f32).to_bits().into())
            }
            Type::Boolean | Type::Text => None,
            _ if kind.is_signed() => {
                whole.filter(|whole| matches!(whole >> (bits - 1), 0 | -1)).map(|whole| whole as u64)
            }
            _ => whole.filter(|whole| whole >> bits == 0).map(|whole| whole as u64),
        }
    }
}

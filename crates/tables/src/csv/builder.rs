//! Collects the cells of one column, and finds out its type on the way.

use std::mem::take;

use super::decimal::{At, BadCell, Marks, Proof};
use super::formula::without_guard;
use super::notes::Oddity;
use super::split::Cell;
use super::value::{Value, ordinary};
use crate::dictionary::Dictionary;
use crate::{Column, Type};

/// A column's type is that of most of its first so many values.
const VOTERS: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Numbers,
    Booleans,
    Text,
}

#[derive(Debug, Default)]
struct Votes {
    numbers: usize,
    booleans: usize,
    text: usize,
    /// Whether a value has no quotes.
    bare: bool,
    /// Whether a value has quotes that no comma calls for.
    marked_as_text: bool,
}

/// Until the type is known, it reads each cell as every type, and keeps each type's first objection.
#[derive(Debug, Default)]
pub(super) struct Builder {
    kind: Option<Kind>,
    votes: Votes,
    numbers: Vec<f64>,
    pub marks: Marks,
    not_numbers: Option<BadCell>,
    booleans: Vec<bool>,
    not_booleans: Option<BadCell>,
    codes: Vec<u32>,
    dictionary: Dictionary,
    /// Whether only its quotes make it text.
    pub is_quoted_numbers: bool,
}

impl Builder {
    pub fn new(as_text: bool) -> Self {
        Self { kind: as_text.then_some(Kind::Text), ..Self::default() }
    }

    /// `quotes_mean_text` says that the file does not put quotes around everything.
    #[inline]
    pub fn push(&mut self, at: At, cell: Cell<'_>, quotes_mean_text: bool) -> Result<(), BadCell> {
        match self.kind {
            Some(Kind::Numbers) => self.push_number(at, cell.bytes),
            Some(Kind::Booleans) => self.push_boolean(at, cell.bytes),
            Some(Kind::Text) => {
                self.push_text(cell);
                Ok(())
            }
            None => self.push_as_any(at, cell, quotes_mean_text),
        }
    }

    #[inline]
    fn push_number(&mut self, at: At, cell: &[u8]) -> Result<(), BadCell> {
        let Some(number) = ordinary(cell) else { return self.push_unusual_number(at, cell) };
        self.marks.add_without_comma(at, cell);
        self.numbers.push(number);
        Ok(())
    }

    fn push_unusual_number(&mut self, at: At, cell: &[u8]) -> Result<(), BadCell> {
        let bad = |problem| Err(BadCell { at, cell: cell.to_vec(), problem });
        let number = match Value::of(cell) {
            Value::Missing => f64::NAN,
            Value::Number(number) => number,
            Value::Unfit(problem) => return bad(problem),
            Value::GroupedDigits => return bad("has marks between its thousands; save the file without them"),
            Value::Boolean(_) | Value::Text => return bad("is not a number, unlike most of the column"),
        };
        self.marks.add(at, cell);
        self.numbers.push(number);
        Ok(())
    }

    fn push_boolean(&mut self, at: At, cell: &[u8]) -> Result<(), BadCell> {
        let Value::Boolean(flag) = Value::of(cell) else {
            return Err(BadCell {
                at,
                cell: cell.to_vec(),
                problem: "is not true or false, unlike most of the column",
            });
        };
        self.booleans.push(flag);
        Ok(())
    }

    fn push_text(&mut self, cell: Cell<'_>) {
        self.codes.push(self.dictionary.code(without_guard(&cell.text())));
    }

    fn push_as_any(&mut self, at: At, cell: Cell<'_>, quotes_mean_text: bool) -> Result<(), BadCell> {
        if self.not_numbers.is_none() {
            self.not_numbers = self.push_number(at, cell.bytes).err();
        }
        if self.not_booleans.is_none() {
            self.not_booleans = self.push_boolean(at, cell.bytes).err();
        }
        self.push_text(cell);

        let (value, votes) = (Value::of(cell.bytes), &mut self.votes);
        match value {
            Value::Missing => {}
            Value::Number(_) | Value::Unfit(_) | Value::GroupedDigits => votes.numbers += 1,
            Value::Boolean(_) => votes.booleans += 1,
            Value::Text => votes.text += 1,
        }
        votes.bare |= !cell.is_quoted && value != Value::Missing;
        votes.marked_as_text |=
            quotes_mean_text && cell.is_quoted && !cell.bytes.is_empty() && !cell.bytes.contains(&b',');
        if votes.numbers + votes.booleans + votes.text < VOTERS { Ok(()) } else { self.decide() }
    }

    fn decide(&mut self) -> Result<(), BadCell> {
        let Votes { numbers, booleans, text, bare, marked_as_text } = self.votes;
        let is_quoted = marked_as_text && !bare;
        self.is_quoted_numbers = is_quoted && numbers > 0 && booleans + text == 0;
        let all = take(self);
        let objection;
        (*self, objection) = if !is_quoted && numbers >= booleans + text {
            (
                Self { kind: Some(Kind::Numbers), numbers: all.numbers, marks: all.marks, ..Self::default() },
                all.not_numbers,
            )
        } else if !is_quoted && booleans > numbers + text {
            (Self { kind: Some(Kind::Booleans), booleans: all.booleans, ..Self::default() }, all.not_booleans)
        } else {
            (Self { kind: Some(Kind::Text), numbers: Vec::new(), marks: Marks::default(), ..all }, None)
        };
        objection.map_or(Ok(()), Err)
    }

    /// Checks the decimal marks of the file that has ended, and says what the user should know of them.
    pub fn end_file(&mut self, proof: Proof) -> Result<Option<Oddity>, BadCell> {
        match take(&mut self.marks).settle(proof) {
            Err(bad) if self.kind.is_none() => {
                self.not_numbers.get_or_insert(bad);
                Ok(None)
            }
            settled => settled,
        }
    }

    /// Settles the type, if there were too few values to do so before.
    pub fn end(&mut self) -> Result<(), BadCell> {
        if self.kind.is_none() { self.decide() } else { Ok(()) }
    }

    pub fn is_decided(&self) -> bool {
        self.kind.is_some()
    }

    /// An empty one of the same type.
    pub fn fork(&self) -> Self {
        Self { kind: self.kind, ..Self::default() }
    }

    /// The values so far, with their text coded by `dictionary`.
    pub fn take(&mut self, dictionary: &mut Dictionary) -> (Type, Column) {
        match self.kind {
            Some(Kind::Numbers) => (Type::F64, Column::Numbers(take(&mut self.numbers))),
            Some(Kind::Booleans) => (Type::Boolean, Column::Booleans(take(&mut self.booleans))),
            Some(Kind::Text) | None => {
                let mut column = Column::Text(take(&mut self.codes));
                dictionary.recode(&mut column, &take(&mut self.dictionary).into_texts());
                (Type::Text, column)
            }
        }
    }
}

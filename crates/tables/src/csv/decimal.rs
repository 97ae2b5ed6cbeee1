//! Decides whether a point or a comma is a decimal mark, or sets off thousands.
//!
//! `1,25`, `0,125` and `1234,567` can only have decimals, and so prove what the comma means. `1,250` proves nothing.

use super::notes::Oddity;
use super::split::Separator;

/// The mark in a number.
#[derive(Clone, Copy, Debug)]
struct Mark {
    is_comma: bool,
    is_proof: bool,
}

impl Mark {
    fn of(number: &[u8]) -> Option<Self> {
        let at = number.iter().position(|byte| matches!(byte, b'.' | b','))?;
        let first = number.iter().position(u8::is_ascii_digit).filter(|&first| first < at);
        let decimals = number[at + 1..].trim_ascii_end();
        let could_group = first.is_some_and(|first| at - first <= 3 && number[first] != b'0')
            && decimals.len() == 3
            && decimals.iter().all(u8::is_ascii_digit);
        Some(Self { is_comma: number[at] == b',', is_proof: !could_group })
    }
}

/// Which marks some numbers prove to be decimal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Proof {
    point: bool,
    comma: bool,
    /// These hint at decimal commas.
    has_semicolons: bool,
}

impl Proof {
    pub fn new(separator: Separator) -> Self {
        Self { has_semicolons: separator == Separator::Byte(b';'), ..Self::default() }
    }

    /// Adds what a whole column proves.
    pub fn absorb(&mut self, column: &Marks) {
        self.point |= column.proof.point;
        self.comma |= column.proof.comma;
    }

    pub fn add(&mut self, number: &[u8]) {
        if let Some(Mark { is_comma, is_proof: true }) = Mark::of(number) {
            *(if is_comma { &mut self.comma } else { &mut self.point }) = true;
        }
    }
}

/// The index of a file, and a line in it.
pub(super) type At = (usize, u64);

/// A cell that cannot be read, and why.
#[derive(Clone, Debug)]
pub(super) struct BadCell {
    pub at: At,
    pub cell: Vec<u8>,
    pub problem: &'static str,
}

/// The marks in one column of one file.
#[derive(Debug, Default)]
pub(super) struct Marks {
    /// The first place and cell with each.
    point: Option<(At, Vec<u8>)>,
    comma: Option<(At, Vec<u8>)>,
    proof: Proof,
}

impl Marks {
    /// For a number that is known to have no comma.
    #[inline]
    pub fn add_without_comma(&mut self, at: At, number: &[u8]) {
        if !self.proof.point && number.iter().any(|byte| !matches!(byte, b'0'..=b'9' | b'-')) {
            self.add(at, number);
        }
    }

    pub fn add(&mut self, at: At, number: &[u8]) {
        let Some(mark) = Mark::of(number) else { return };
        let first = if mark.is_comma { &mut self.comma } else { &mut self.point };
        first.get_or_insert_with(|| (at, number.to_vec()));
        self.proof.add(number);
    }

    /// Adds those of the rows that follow.
    pub fn append(&mut self, later: Self) {
        self.proof.absorb(&later);
        (self.point, self.comma) = (self.point.take().or(later.point), self.comma.take().or(later.comma));
    }

    /// Checks the column's marks against what the whole file proves, and says what the user should know of them.
    pub fn settle(self, file: Proof) -> Result<Option<Oddity>, BadCell> {
        let ((at, cell), problem) = match (self.point, self.comma) {
            (Some(point), Some(comma)) if point.0 < comma.0 => {
                (comma, "has a comma, but other numbers of the column have a point; use one decimal mark, and no other")
            }
            (Some(point), Some(_)) => {
                (point, "has a point, but other numbers of the column have a comma; use one decimal mark, and no other")
            }
            (Some(point), None) if !self.proof.point && file.comma => (
                point,
                "is ambiguous: the file has decimal commas, so the point may set off thousands; remove such marks",
            ),
            (None, Some(comma)) if !self.proof.comma && (file.point || !file.comma) => (
                comma,
                "is ambiguous: the comma may be a decimal mark or set off thousands; save it with decimal points",
            ),
            (Some(_), None) if file.has_semicolons && !file.point => return Ok(Some(Oddity::DoubtfulPoints)),
            (_, comma) => return Ok(comma.map(|_| Oddity::DecimalCommas)),
        };
        Err(BadCell { at, cell, problem })
    }
}

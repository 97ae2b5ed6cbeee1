//! Reads and writes the little-endian tables that geometry files consist of.

use std::fmt;
use std::ops::{Deref, RangeInclusive};

use crate::error::{FormatError, check_range};

/// A file's content, kept so that it can be saved as it came.
#[derive(Clone, PartialEq)]
pub(crate) struct FileBytes(pub Vec<u8>);

impl fmt::Debug for FileBytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} bytes", self.0.len())
    }
}

/// A cursor in a file.
pub(crate) struct Reader<'a> {
    pub bytes: &'a [u8],
    pub offset: usize,
}

/// Consecutive words of a file, which know their place for the sake of errors.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    words: &'a [[u8; 4]],
    offset: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, offset: 0 }
    }

    fn u64(&mut self, what: &'static str) -> Result<u64, FormatError> {
        self.words(2, what).map(|words| u64::from(words.u32(1)) << 32 | u64::from(words.u32(0)))
    }

    /// Reads a `u64` that must be `expected`.
    pub fn count(&mut self, expected: usize, what: &'static str) -> Result<(), FormatError> {
        let offset = self.offset;
        match self.u64("the length of a table")? {
            found if found == expected as u64 => Ok(()),
            found => Err(FormatError::WrongCount { offset, what, found, expected }),
        }
    }

    /// Reads a `u32` that must be in `range`.
    pub fn integer(&mut self, range: RangeInclusive<u32>, what: &'static str) -> Result<u32, FormatError> {
        self.words(1, what)?.integer(0, range, || what.to_owned())
    }

    pub fn words(&mut self, count: usize, what: &'static str) -> Result<Words<'a>, FormatError> {
        let cut_off = FormatError::CutOff { offset: self.bytes.len(), what };
        let words = self.bytes[self.offset..].as_chunks().0.get(..count).ok_or(cut_off)?;
        self.offset += 4 * count;
        Ok(Words { words, offset: self.offset - 4 * count })
    }

    /// `N` arrays of `count` words each.
    pub fn arrays<const N: usize>(&mut self, count: usize, what: &'static str) -> Result<[Words<'a>; N], FormatError> {
        let all = self.words(N * count, what)?;
        Ok(std::array::from_fn(|i| Words { words: &all.words[i * count..][..count], offset: all.at(i * count) }))
    }

    /// A `u64` count, and as many items of `width` words.
    pub fn list(&mut self, width: usize, what: &'static str) -> Result<Words<'a>, FormatError> {
        let count = usize::try_from(self.u64(what)?).unwrap_or(usize::MAX);
        self.words(count.saturating_mul(width), what)
    }

    pub fn left(&self) -> usize {
        self.bytes.len() - self.offset
    }

    pub fn finish(self) -> Result<(), FormatError> {
        if self.left() == 0 { Ok(()) } else { Err(FormatError::TooLong { offset: self.offset }) }
    }
}

impl Deref for Words<'_> {
    type Target = [[u8; 4]];

    fn deref(&self) -> &Self::Target {
        self.words
    }
}

impl Words<'_> {
    /// The byte offset of a word.
    pub fn at(&self, index: usize) -> usize {
        self.offset + 4 * index
    }

    pub fn u32(&self, index: usize) -> u32 {
        u32::from_le_bytes(self.words[index])
    }

    pub fn f32(&self, index: usize) -> f32 {
        f32::from_le_bytes(self.words[index])
    }

    pub fn integer(
        &self,
        index: usize,
        range: RangeInclusive<u32>,
        what: impl FnOnce() -> String,
    ) -> Result<u32, FormatError> {
        let (value, low, high) = (self.u32(index), *range.start(), *range.end());
        match range.contains(&value) {
            true => Ok(value),
            false if low == high => Err(self.invalid(index, format!("{} is {value}, not {low}", what()))),
            false => Err(self.invalid(index, format!("{} is {value}, outside {low} to {high}", what()))),
        }
    }

    pub fn float(&self, index: usize, range: [f32; 2], what: impl FnOnce() -> String) -> Result<f32, FormatError> {
        check_range(self.f32(index), range, self.at(index), what).map(|()| self.f32(index))
    }

    pub fn invalid(&self, index: usize, cause: String) -> FormatError {
        FormatError::Invalid { offset: self.at(index), cause }
    }
}

/// Builds a file.
#[derive(Default)]
pub(crate) struct Writer(pub Vec<u8>);

impl Writer {
    pub fn count(&mut self, count: usize) {
        self.0.extend((count as u64).to_le_bytes());
    }

    pub fn integers(&mut self, values: impl IntoIterator<Item = u32>) {
        self.0.extend(values.into_iter().flat_map(u32::to_le_bytes));
    }

    pub fn floats(&mut self, values: impl IntoIterator<Item = f64>) {
        self.integers(values.into_iter().map(|value| (value as f32).to_bits()));
    }

    /// Writes rows of `N` numbers as `N` arrays.
    pub fn columns<const N: usize>(&mut self, rows: &[[f64; N]]) {
        (0..N).for_each(|column| self.floats(rows.iter().map(|row| row[column])));
    }
}

//! Takes little-endian numbers from a file, and knows where it is when one is wrong.

use super::FormatError;

pub(super) struct Reader<'a> {
    rest: &'a [u8],
    size: usize,
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, size: bytes.len() }
    }

    pub fn offset(&self) -> usize {
        self.size - self.rest.len()
    }

    /// The next number, if it is `valid`.
    pub fn checked<T: Copy + Into<f64>, const N: usize>(
        &mut self,
        what: &'static str,
        from_le_bytes: fn([u8; N]) -> T,
        valid: impl Fn(T) -> bool,
    ) -> Result<T, FormatError> {
        let offset = self.offset();
        let (bytes, rest) =
            self.rest.split_first_chunk().ok_or(FormatError::CutOff { offset, what, size: self.size })?;
        self.rest = rest;
        let value = from_le_bytes(*bytes);
        if valid(value) { Ok(value) } else { Err(FormatError::BadValue { offset, what, value: value.into() }) }
    }

    pub fn u32(&mut self, what: &'static str) -> Result<u32, FormatError> {
        self.checked(what, u32::from_le_bytes, |_| true)
    }

    pub fn i32(&mut self, what: &'static str) -> Result<i32, FormatError> {
        self.checked(what, i32::from_le_bytes, |_| true)
    }

    pub fn f32(&mut self, what: &'static str) -> Result<f32, FormatError> {
        self.checked(what, f32::from_le_bytes, |_| true)
    }

    /// A count and that many words, which are known to be there before anything is allocated for them.
    pub fn list(&mut self, what: &'static str) -> Result<&'a [[u8; 4]], FormatError> {
        let cut_off = FormatError::CutOff { offset: self.offset(), what, size: self.size };
        let count = self.u32(what)? as usize;
        let words = self.rest.as_chunks().0.get(..count).ok_or(cut_off)?;
        self.rest = &self.rest[4 * count..];
        Ok(words)
    }

    pub fn finish(self) -> Result<(), FormatError> {
        match self.rest.len() {
            0 => Ok(()),
            excess => Err(FormatError::TooLong { offset: self.offset(), excess }),
        }
    }
}

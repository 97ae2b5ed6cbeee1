//! Takes numbers and strings from bytes that may end too soon.

use crate::storage::Fault;
use crate::text::decode;

/// Set in the word that gives the length of an object.
pub(super) const HAS_COUNT: u32 = 0x4000_0000;

#[derive(Clone)]
pub(super) struct Cursor<'a> {
    bytes: &'a [u8],
    pub at: usize,
}

macro_rules! numbers {
    ($($name:ident: $kind:ty = $from:ident),*) => {$(
        pub fn $name(&mut self) -> Result<$kind, Fault> {
            Ok(<$kind>::$from(self.take(size_of::<$kind>())?.as_chunks().0[0]))
        }
    )*};
}

impl<'a> Cursor<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    pub fn rest(&self) -> &'a [u8] {
        self.bytes.get(self.at..).unwrap_or_default()
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8], Fault> {
        let taken = self.rest().get(..len).ok_or("it is damaged: a record ends too soon")?;
        self.at += len;
        Ok(taken)
    }

    numbers!(u8: u8 = from_be_bytes, u16: u16 = from_be_bytes, u32: u32 = from_be_bytes, u64: u64 = from_be_bytes);
    numbers!(i32: i32 = from_be_bytes);
    numbers!(le16: u16 = from_le_bytes, le32: u32 = from_le_bytes, le64: u64 = from_le_bytes);

    /// A place in the file.
    pub fn position(&mut self, is_large: bool) -> Result<u64, Fault> {
        if is_large { self.u64() } else { self.u32().map(u64::from) }
    }

    /// The bytes of a TString.
    pub fn text(&mut self) -> Result<&'a [u8], Fault> {
        let len = match self.u8()? {
            255 => self.u32()?,
            short => short.into(),
        };
        self.take(len as usize)
    }

    pub fn string(&mut self) -> Result<String, Fault> {
        Ok(decode(self.text()?).into_owned())
    }

    /// The version that an object starts with, and where it ends if it says so.
    pub fn version(&mut self) -> Result<(u16, Option<usize>), Fault> {
        let has_count = self.rest().first().is_some_and(|high| u32::from(*high) << 24 & HAS_COUNT != 0);
        let end = if has_count { Some((self.u32()? & !HAS_COUNT) as usize + self.at) } else { None };
        Ok((self.u16()?, end))
    }

    /// Goes on to the end of an object.
    pub fn end(&mut self, end: Option<usize>) -> Result<(), Fault> {
        let left = end.map_or(Some(0), |end| end.checked_sub(self.at));
        self.take(left.ok_or("it is damaged: an object is longer than it says")?).map(drop)
    }

    pub fn skip_tobject(&mut self) -> Result<(), Fault> {
        const IS_REFERENCED: u32 = 1 << 4;
        self.version()?;
        self.u32()?;
        let has_process = self.u32()? & IS_REFERENCED != 0;
        self.take(if has_process { 2 } else { 0 }).map(drop)
    }
}

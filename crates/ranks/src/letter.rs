//! What one rank sends to another.

use bytemuck::Pod;

use crate::Error;

/// Values, lists and texts, which are read in the order in which they were added.
///
/// Numbers travel as their bits, so they arrive exactly, and all ranks must have the same byte order.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Letter {
    pub(crate) bytes: Vec<u8>,
    read: usize,
}

impl Letter {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    pub(crate) fn of(bytes: Vec<u8>) -> Self {
        Self { bytes, read: 0 }
    }

    /// Adds one value.
    pub fn with<T: Pod>(self, value: T) -> Self {
        self.with_list(&[value])
    }

    /// Adds any number of values.
    pub fn with_list<T: Pod>(mut self, values: &[T]) -> Self {
        self.bytes.extend((size_of_val(values) as u64).to_le_bytes());
        self.bytes.extend_from_slice(bytemuck::cast_slice(values));
        self
    }

    /// Adds a text.
    pub fn with_text(self, text: &str) -> Self {
        self.with_list(text.as_bytes())
    }

    /// Whether nothing is left to read.
    pub fn is_empty(&self) -> bool {
        self.read == self.bytes.len()
    }

    fn next(&mut self) -> Result<&[u8], Error> {
        let (len, rest) = self.bytes[self.read..].split_first_chunk().ok_or(Error::Misunderstood)?;
        let item = usize::try_from(u64::from_le_bytes(*len)).ok().and_then(|len| rest.get(..len));
        item.inspect(|item| self.read += len.len() + item.len()).ok_or(Error::Misunderstood)
    }

    /// Reads what [`with`](Self::with) added.
    pub fn value<T: Pod>(&mut self) -> Result<T, Error> {
        bytemuck::try_pod_read_unaligned(self.next()?).map_err(|_| Error::Misunderstood)
    }

    /// Reads what [`with_list`](Self::with_list) added.
    pub fn list<T: Pod>(&mut self) -> Result<Vec<T>, Error> {
        let whole = Some(self.next()?).filter(|bytes| bytes.len().is_multiple_of(size_of::<T>()));
        whole.map(bytemuck::pod_collect_to_vec).ok_or(Error::Misunderstood)
    }

    /// Reads what [`with_text`](Self::with_text) added.
    pub fn text(&mut self) -> Result<String, Error> {
        String::from_utf8(self.list()?).map_err(|_| Error::Misunderstood)
    }
}

//! Uses large buffers again, since fresh memory is slow to touch and pinned memory slow to get.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use hadrix_raw_layout::Bytes;
use hadrix_runtime::{Device, HostBuffer};

/// Every buffer that has been handed out, with its size. One is free once nothing else refers to it.
#[derive(Debug)]
pub(crate) struct Recycler<T>(Mutex<Vec<(usize, Arc<T>)>>);

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Recycler<T> {
    fn buffers(&self) -> MutexGuard<'_, Vec<(usize, Arc<T>)>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// A buffer of at least `bytes` that `fill` has filled. If none that is free suits, `make` makes one.
    pub fn filled<R, E>(
        &self,
        bytes: usize,
        make: impl FnOnce(usize) -> Result<T, E>,
        fill: impl FnOnce(&mut T) -> Result<R, E>,
    ) -> Result<(Arc<T>, R), E> {
        let suits = |size: usize| (bytes..=bytes.saturating_mul(2)).contains(&size);
        let free = {
            let mut buffers = self.buffers();
            let is_free = |buffer: &Arc<T>| Arc::strong_count(buffer) == 1;
            let place = buffers.iter().position(|(size, buffer)| is_free(buffer) && suits(*size));
            // One that does not suit makes way for the new one, so that their number stays that of those in use.
            place
                .or_else(|| buffers.iter().position(|(_, buffer)| is_free(buffer)))
                .map(|place| buffers.swap_remove(place))
        };
        let free =
            free.filter(|(size, _)| suits(*size)).and_then(|(size, buffer)| Some((size, Arc::into_inner(buffer)?)));
        // A little more, as the next packet is seldom of quite the same size.
        let roomy = bytes + bytes / 16;
        let (size, mut buffer) = free.map_or_else(|| make(roomy).map(|buffer| (roomy, buffer)), Ok)?;
        let result = fill(&mut buffer)?;
        let buffer = Arc::new(buffer);
        self.buffers().push((size, buffer.clone()));
        Ok((buffer, result))
    }
}

struct Shared(Arc<HostBuffer<u8>>);

impl AsRef<[u8]> for Shared {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Recycler<HostBuffer<u8>> {
    /// Up to `len` bytes, in memory that `device` copies quickly. `read` returns how many it has written.
    pub fn bytes(
        &self,
        device: &Device,
        len: usize,
        read: impl FnOnce(&mut [u8]) -> io::Result<usize>,
    ) -> io::Result<Bytes> {
        // Where no memory can be pinned, ordinary memory will do.
        let make = |size| {
            HostBuffer::new(device, size).or_else(|_| HostBuffer::new(&Device::cpu(1), size)).map_err(io::Error::other)
        };
        let (buffer, filled) = self.filled(len, make, |buffer| read(&mut buffer[..len]))?;
        Ok(Bytes::from_owner(Shared(buffer)).slice(..filled))
    }
}

//! Many buffers in one allocation.

use std::sync::Arc;

use bytemuck::Pod;

use crate::memory::Allocation;
use crate::{Buffer, Device, Error};

/// Buffers start at multiples of this, so that no two share a cache line on either device.
const SPACING: usize = 256;

#[derive(Debug)]
enum Pass {
    Sizing,
    Carving { allocation: Arc<Allocation>, bytes: usize },
    Separate(Device),
}

/// Hands out the buffers that a stream needs, once, from a single allocation.
#[derive(Debug)]
pub struct Arena {
    pass: Pass,
    used: usize,
    failure: Option<Error>,
}

impl Arena {
    /// Allocates all the buffers that `plan` asks for, and returns what it makes of them.
    ///
    /// `plan` runs twice and must ask for the same each time: first to add up the sizes, with buffers that have
    /// no memory, and then for real. The memory lives as long as any of the buffers.
    pub fn build<T>(device: &Device, plan: impl Fn(&mut Self) -> T) -> Result<T, Error> {
        let pass = if device.checks.separate_buffers {
            Pass::Separate(device.clone())
        } else {
            let bytes = Self::bytes(&plan);
            Pass::Carving { allocation: Arc::new(Allocation::on_device(device, bytes)?), bytes }
        };
        let mut arena = Self { pass, used: 0, failure: None };
        let buffers = plan(&mut arena);
        arena.failure.map_or(Ok(buffers), Err)
    }

    /// The memory that [`build`](Self::build) would take for `plan`.
    pub fn bytes<T>(plan: impl Fn(&mut Self) -> T) -> usize {
        let mut arena = Self { pass: Pass::Sizing, used: 0, failure: None };
        plan(&mut arena);
        arena.used
    }

    /// A buffer of `len` elements.
    pub fn buffer<T: Pod>(&mut self, len: usize) -> Buffer<T> {
        let size = len.saturating_mul(size_of::<T>());
        let start = self.used;
        self.used = start.saturating_add(size).checked_next_multiple_of(SPACING).unwrap_or(usize::MAX);
        let placed = match &self.pass {
            Pass::Sizing => return Buffer::within(None, 0, len),
            Pass::Carving { allocation, bytes } if self.used <= *bytes => Ok((allocation.clone(), start)),
            Pass::Carving { bytes, .. } => Err(Error::OutOfBounds { end: self.used, len: *bytes }),
            Pass::Separate(device) => Allocation::on_device(device, size).map(|own| (Arc::new(own), 0)),
        };
        match placed {
            Ok((allocation, offset)) => Buffer::within(Some(allocation), offset, len),
            Err(error) => {
                self.failure.get_or_insert(error);
                Buffer::within(None, 0, len)
            }
        }
    }
}

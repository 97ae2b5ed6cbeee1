//! Memory on a device, and host memory that a device copies quickly.

use std::alloc::{self, Layout};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bytemuck::Pod;
use cudarc::driver::{result, sys};
use hadrix_abi::{ConstPtr, Ptr};

use crate::cuda::{Context, failed};
use crate::{Device, Error};

/// The largest alignment that a buffer's elements may need: that of the widest load on a GPU.
const ALIGNMENT: usize = 16;
const HUGE_PAGE: usize = 2 << 20;
/// Fills memory under `Checks::separate_buffers`.
const POISON: u8 = 0xA5;

#[derive(Debug)]
enum Owner {
    Heap(Layout),
    Gpu(Arc<Context>),
    Pinned(Arc<Context>),
    /// From the heap, and then pinned.
    Registered(Arc<Context>, Layout),
}

/// One block of memory from the system or the driver.
#[derive(Debug)]
pub(crate) struct Allocation {
    address: u64,
    owner: Owner,
}

impl Allocation {
    fn heap(bytes: usize) -> Result<Self, Error> {
        let layout = Layout::from_size_align(bytes.max(1), ALIGNMENT).map_err(|_| Error::HostFull { bytes })?;
        // SAFETY: the layout is not empty. Zeroed pages cost nothing until they are touched.
        let pointer = unsafe { alloc::alloc_zeroed(layout) };
        if pointer.is_null() {
            return Err(Error::HostFull { bytes });
        }
        Ok(Self { address: pointer.expose_provenance() as u64, owner: Owner::Heap(layout) })
    }

    pub fn on_device(device: &Device, bytes: usize) -> Result<Self, Error> {
        let poison = device.checks.separate_buffers;
        let Some(context) = device.context() else {
            let allocation = Self::heap(bytes)?;
            if poison {
                // SAFETY: the allocation is fresh and `bytes` long.
                unsafe { host_pointer::<u8>(allocation.address).write_bytes(POISON, bytes) };
            }
            return Ok(allocation);
        };
        context.bind()?;
        // SAFETY: the context is current, and the size is not zero.
        let address = unsafe { result::malloc_sync(bytes.max(1)) };
        let address = address.map_err(failed(format_args!("allocating {} MB", bytes.div_ceil(1_000_000))))?;
        let allocation = Self { address, owner: Owner::Gpu(context.clone()) };
        if poison {
            // SAFETY: the allocation is fresh and `bytes` long.
            let filled = unsafe { result::memset_d8_sync(address, POISON, bytes) };
            // The fill runs on the default stream, for which ours do not wait.
            filled.and_then(|()| result::ctx::synchronize()).map_err(failed("filling a buffer"))?;
        }
        Ok(allocation)
    }

    /// Pinned memory on huge pages, where the system has them. The driver's own takes a fault for every 4 KiB, one
    /// thread at a time.
    fn registered(context: &Arc<Context>, bytes: usize) -> Option<Self> {
        let layout = Layout::from_size_align(bytes, HUGE_PAGE).ok()?.pad_to_align();
        // SAFETY: the layout is not empty, and each call gets exactly the fresh allocation. The context is current.
        unsafe {
            let pointer = std::ptr::NonNull::new(alloc::alloc(layout))?.as_ptr();
            let mut allocation = Self { address: pointer.expose_provenance() as u64, owner: Owner::Heap(layout) };
            #[cfg(target_os = "linux")]
            libc::madvise(pointer.cast(), layout.size(), libc::MADV_HUGEPAGE);
            pointer.write_bytes(0, layout.size());
            sys::cuMemHostRegister_v2(pointer.cast(), layout.size(), 0).result().ok()?;
            allocation.owner = Owner::Registered(context.clone(), layout);
            // Not every GPU reaches such memory by the host's address, as `HostBuffer::ptr` promises.
            let mut on_device = 0;
            sys::cuMemHostGetDevicePointer_v2(&mut on_device, pointer.cast(), 0).result().ok()?;
            (on_device == allocation.address).then_some(allocation)
        }
    }

    fn pinned(context: &Arc<Context>, bytes: usize) -> Result<Self, Error> {
        context.bind()?;
        if let Some(allocation) = (bytes >= HUGE_PAGE).then(|| Self::registered(context, bytes)).flatten() {
            return Ok(allocation);
        }
        // SAFETY: the context is current, and the size is not zero. Without flags the memory is not
        // write-combined, so the CPU reads it at full speed.
        let pointer = unsafe { result::malloc_host(bytes.max(1), 0) }.map_err(|_| Error::HostFull { bytes })?;
        // SAFETY: the allocation is fresh and `bytes` long.
        unsafe { pointer.cast::<u8>().write_bytes(0, bytes) };
        Ok(Self { address: pointer.expose_provenance() as u64, owner: Owner::Pinned(context.clone()) })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: each arm frees the address in the way it was allocated, and nothing refers to it any more.
        unsafe {
            match &self.owner {
                Owner::Heap(layout) => alloc::dealloc(host_pointer(self.address), *layout),
                Owner::Registered(context, layout) => {
                    let _ = context.bind().map(|()| sys::cuMemHostUnregister(host_pointer(self.address)));
                    alloc::dealloc(host_pointer(self.address), *layout);
                }
                Owner::Gpu(context) => drop(context.bind().map(|()| result::free_sync(self.address))),
                Owner::Pinned(context) => drop(context.bind().map(|()| result::free_host(host_pointer(self.address)))),
            }
        }
    }
}

pub(crate) fn host_pointer<T>(address: u64) -> *mut T {
    std::ptr::with_exposed_provenance_mut(address as usize)
}

/// An array in a device's memory. Its contents are unspecified until written.
#[derive(Debug)]
pub struct Buffer<T> {
    /// `None` during an arena's sizing pass.
    allocation: Option<Arc<Allocation>>,
    address: u64,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// The `len` elements that start `offset` bytes into the allocation, which the caller gives to no other buffer.
    pub(crate) fn within(allocation: Option<Arc<Allocation>>, offset: usize, len: usize) -> Self {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let address = allocation.as_ref().map_or(0, |allocation| allocation.address + offset as u64);
        Self { allocation, address, len, element: PhantomData }
    }

    /// A buffer with an allocation of its own that holds a copy of `values`, such as a table of constants.
    pub fn from_slice(device: &Device, values: &[T]) -> Result<Self, Error> {
        let allocation = Allocation::on_device(device, size_of_val(values))?;
        let mut buffer = Self::within(Some(Arc::new(allocation)), 0, values.len());
        device.stream()?.write(&mut buffer, values)?;
        Ok(buffer)
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The address, for a kernel that writes. On the CPU it is an ordinary host address.
    pub fn ptr(&self) -> Ptr<T> {
        Ptr::from_address(self.address)
    }

    /// The address, for a kernel that only reads.
    pub fn const_ptr(&self) -> ConstPtr<T> {
        self.ptr().into()
    }

    /// Checks that `device` can reach the first `end` elements.
    pub(crate) fn check(&self, on_gpu: bool, end: usize) -> Result<(), Error> {
        match &self.allocation {
            Some(allocation) if matches!(allocation.owner, Owner::Gpu(_)) == on_gpu => {}
            _ => return Err(Error::WrongDevice("buffer")),
        }
        if end > self.len { Err(Error::OutOfBounds { end, len: self.len }) } else { Ok(()) }
    }
}

/// A zeroed array in host memory, pinned if the device is a GPU so that copies overlap with kernels.
#[derive(Debug)]
pub struct HostBuffer<T> {
    allocation: Allocation,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> HostBuffer<T> {
    /// Allocates `len` elements.
    pub fn new(device: &Device, len: usize) -> Result<Self, Error> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let bytes = len.saturating_mul(size_of::<T>());
        let allocation = match device.context() {
            Some(context) => Allocation::pinned(context, bytes)?,
            None => Allocation::heap(bytes)?,
        };
        Ok(Self { allocation, len, element: PhantomData })
    }

    /// The address, for a kernel that writes a small result straight to the host and so saves a copy.
    ///
    /// With unified addressing, which every GPU has in a 64-bit process, pinned memory has one address for both.
    pub fn ptr(&mut self) -> Ptr<T> {
        Ptr::from_address(self.allocation.address)
    }
}

impl<T: Pod> Deref for HostBuffer<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the allocation is aligned, initialised and `len` elements long, and any bytes are a valid `T`.
        unsafe { std::slice::from_raw_parts(host_pointer(self.allocation.address), self.len) }
    }
}

impl<T: Pod> DerefMut for HostBuffer<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as in `deref`, and `self` is the allocation's only owner.
        unsafe { std::slice::from_raw_parts_mut(host_pointer(self.allocation.address), self.len) }
    }
}

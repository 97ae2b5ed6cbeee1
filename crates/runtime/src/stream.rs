//! An ordered queue of copies and launches.

use std::ops::Range;
use std::time::Duration;

use bytemuck::Pod;
use cudarc::driver::result;
use hadrix_abi::ConstPtr;

use crate::cuda::{StreamHandle, failed};
use crate::memory::host_pointer;
use crate::module::Entry;
use crate::timer::Timer;
use crate::{Buffer, Device, Error, Function, Work, cpu};

/// The shape of a launch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Grid {
    /// The number of blocks. A launch of none does nothing.
    pub blocks: u32,
    /// Threads in each block on a GPU: a multiple of 32. On the CPU a block is one thread.
    pub threads: u32,
}

/// Work on one stream runs in order, and different streams overlap. The CPU does each piece of work at once.
#[derive(Debug)]
pub struct Stream {
    device: Device,
    gpu: Option<StreamHandle>,
    timer: Timer,
}

impl Device {
    /// A new stream.
    pub fn stream(&self) -> Result<Stream, Error> {
        Ok(Stream {
            device: self.clone(),
            gpu: self.context().map(StreamHandle::new).transpose()?,
            timer: Timer::default(),
        })
    }
}

impl Stream {
    /// The device that it runs on.
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Copies `values` to the start of `buffer`, and waits.
    pub fn write<T: Pod>(&mut self, buffer: &mut Buffer<T>, values: &[T]) -> Result<(), Error> {
        // SAFETY: `values` stays borrowed until the stream is idle.
        unsafe { self.upload(buffer, values) }?;
        self.wait()
    }

    /// Waits for the work so far, and returns part of `buffer`.
    pub fn read<T: Pod>(&mut self, buffer: &Buffer<T>, range: Range<usize>) -> Result<Vec<T>, Error> {
        buffer.check(self.gpu.is_some(), range.end)?;
        let mut values = vec![T::zeroed(); range.len()];
        // SAFETY: `values` is not touched until the stream is idle.
        unsafe { self.download(&mut values, buffer, range.start) }?;
        self.wait()?;
        Ok(values)
    }

    /// Queues a copy of `values` to the start of `buffer`. It overlaps with other streams' work if `values` lies
    /// in a [`HostBuffer`](crate::HostBuffer).
    ///
    /// # Safety
    /// Until [`wait`](Self::wait) returns, `values` must stay alive and unchanged, and `buffer` alive.
    pub unsafe fn upload<T: Pod>(&mut self, buffer: &mut Buffer<T>, values: &[T]) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.upload_at(buffer, 0, values) }
    }

    /// As [`upload`](Self::upload), to the elements from `first` on.
    ///
    /// # Safety
    /// As for `upload`.
    pub unsafe fn upload_at<T: Pod>(
        &mut self,
        buffer: &mut Buffer<T>,
        first: usize,
        values: &[T],
    ) -> Result<(), Error> {
        buffer.check(self.gpu.is_some(), first.saturating_add(values.len()))?;
        let address = buffer.ptr().offset(first).address();
        self.queue(Work::Upload, values.len(), |gpu| {
            match gpu {
                // SAFETY: the range was checked, and the caller keeps both ends alive.
                Some(gpu) => unsafe { result::memcpy_htod_async(address, values, gpu.bind()?) }
                    .map_err(failed("copying to the GPU"))?,
                // SAFETY: the range was checked, and the buffer is borrowed exclusively.
                None => unsafe { host_pointer::<T>(address).copy_from_nonoverlapping(values.as_ptr(), values.len()) },
            }
            Ok(())
        })
    }

    /// Queues a copy that fills `values` from `buffer`, from element `first` on.
    ///
    /// # Safety
    /// Until [`wait`](Self::wait) returns, `values` must stay alive and untouched, and `buffer` alive.
    pub unsafe fn download<T: Pod>(&mut self, values: &mut [T], buffer: &Buffer<T>, first: usize) -> Result<(), Error> {
        buffer.check(self.gpu.is_some(), first.saturating_add(values.len()))?;
        // SAFETY: the range was checked, and the caller keeps both ends alive.
        unsafe { self.download_from(values, buffer.const_ptr().offset(first)) }
    }

    /// As [`download`](Self::download), for an array that is known only by the address that kernels get.
    ///
    /// # Safety
    /// As for `download`, and `first` must lead to as many elements in this device's memory as `values` has.
    pub unsafe fn download_from<T: Pod>(&mut self, values: &mut [T], first: ConstPtr<T>) -> Result<(), Error> {
        let address = first.address();
        self.queue(Work::Download, values.len(), |gpu| {
            match gpu {
                // SAFETY: the caller's promise.
                Some(gpu) => unsafe { result::memcpy_dtoh_async(values, address, gpu.bind()?) }
                    .map_err(failed("copying from the GPU"))?,
                // SAFETY: the caller's promise, and `values` is borrowed exclusively.
                None => unsafe { host_pointer::<T>(address).copy_to_nonoverlapping(values.as_mut_ptr(), values.len()) },
            }
            Ok(())
        })
    }

    /// Queues the zeroing of the first `len` elements of `buffer`.
    pub fn zero<T: Pod>(&mut self, buffer: &mut Buffer<T>, len: usize) -> Result<(), Error> {
        buffer.check(self.gpu.is_some(), len)?;
        let (address, bytes) = (buffer.ptr().address(), len * size_of::<T>());
        self.queue(Work::Zero, len, |gpu| {
            match gpu {
                // SAFETY: the range was checked, and freeing GPU memory waits for the work queued on it.
                Some(gpu) => unsafe { result::memset_d8_async(address, 0, bytes, gpu.bind()?) }
                    .map_err(failed("zeroing a buffer"))?,
                // SAFETY: the range was checked, and the buffer is borrowed exclusively.
                None => unsafe { host_pointer::<u8>(address).write_bytes(0, bytes) },
            }
            Ok(())
        })
    }

    /// Queues a kernel.
    ///
    /// # Safety
    /// - `Args` must be the struct that the kernel declares.
    /// - Every pointer in `args` must lead to memory of this device that is as large as the kernel expects and
    ///   lives until [`wait`](Self::wait) returns.
    /// - Nothing outside this stream may touch what the kernel writes, or write what it reads, until then.
    pub unsafe fn launch<Args: Pod + Sync>(
        &mut self,
        function: &Function<Args>,
        grid: Grid,
        args: &Args,
    ) -> Result<(), Error> {
        let (cores, checks) = (self.device.cpu_threads(), self.device.checks);
        self.queue(Work::Kernel(function.name), grid.blocks as usize, |gpu| match (&function.entry, gpu, cores) {
            (Entry::Host(code), None, Some(cores)) => {
                // SAFETY: the caller's promise.
                unsafe { cpu::launch(*code, args, grid.blocks, checks, cores) };
                Ok(())
            }
            (Entry::Gpu(handle), Some(gpu), _) => {
                let stream = gpu.bind()?;
                let mut parameters = [std::ptr::from_ref(args).cast_mut().cast()];
                let (blocks, threads) = ((grid.blocks, 1, 1), (grid.threads, 1, 1));
                // SAFETY: the caller's promise. The driver copies the argument before it returns.
                unsafe { result::launch_kernel(handle.function, blocks, threads, 0, stream, &mut parameters) }
                    .map_err(failed(format_args!("launching `{}`", function.name)))
            }
            _ => Err(Error::WrongDevice("kernel")),
        })
    }

    /// Calls `queue` with the GPU's stream, if there is one, unless the work has a `size` of 0.
    fn queue(
        &mut self,
        work: Work,
        size: usize,
        queue: impl FnOnce(Option<&StreamHandle>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let gpu = self.gpu.as_ref();
        if size == 0 { Ok(()) } else { self.timer.time(gpu, work, || queue(gpu)) }
    }

    /// Calls `run`, which does on the host what the kernel `name` does on a GPU, and is timed as that kernel.
    #[doc(hidden)]
    pub fn stand_in_for<R>(&mut self, name: &'static str, run: impl FnOnce() -> R) -> R {
        self.timer.time_on_host(Work::Kernel(name), run)
    }

    /// Measures each piece of work from now until [`stop_timing`](Self::stop_timing).
    ///
    /// On a GPU the time runs from when the stream reaches the work until that is done. So it includes any wait for
    /// other streams, and some microseconds of latency.
    #[doc(hidden)]
    pub fn start_timing(&mut self) {
        self.timer.start();
    }

    /// Waits, and returns the work since [`start_timing`](Self::start_timing) with its times, in order.
    #[doc(hidden)]
    pub fn stop_timing(&mut self) -> Result<Vec<(Work, Duration)>, Error> {
        self.timer.stop(|| self.gpu.as_ref().map_or(Ok(()), StreamHandle::wait))
    }

    /// Waits until all queued work is done. A kernel's failure shows here.
    pub fn wait(&mut self) -> Result<(), Error> {
        self.gpu.as_ref().map_or(Ok(()), StreamHandle::wait)
    }

    /// Makes [`wait`](Self::wait) leave the core to other threads. By default it spins, which ends sooner.
    pub fn sleep_while_waiting(&mut self) -> Result<(), Error> {
        self.gpu.as_mut().map_or(Ok(()), StreamHandle::sleep_while_waiting)
    }
}

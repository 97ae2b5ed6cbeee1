//! The driver's handles, each released when dropped.
//!
//! These use cudarc's checked layer. Its safe layer tracks every buffer with events, which an arena shared by many
//! kernels does not need.

use std::ffi::CString;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::{result, sys};

use super::{GpuInfo, failed, gpus};
use crate::{Compiler, Error};

/// The first GPU's primary context, and a compiler that suits it.
#[derive(Debug)]
pub(crate) struct Context {
    device: sys::CUdevice,
    context: sys::CUcontext,
    pub info: GpuInfo,
    pub compiler: Compiler,
}

// SAFETY: a CUDA context may be current on any number of threads at once.
unsafe impl Send for Context {}
// SAFETY: as for `Send`.
unsafe impl Sync for Context {}

impl Context {
    /// `turn` counts the GPUs round and round.
    pub fn open(turn: usize) -> Result<Self, Error> {
        let mut all = gpus()?;
        let ordinal = turn % all.len();
        let info = all.swap_remove(ordinal);
        let compiler = Compiler::for_gpu(&info)?;
        let device = result::device::get(ordinal as i32).map_err(failed("opening the GPU"))?;
        // SAFETY: `device` came from the driver.
        let context = unsafe { result::primary_ctx::retain(device) }.map_err(failed("opening the GPU"))?;
        Ok(Self { device, context, info, compiler })
    }

    /// Makes this the calling thread's context. Every call to the driver starts with it.
    pub fn bind(&self) -> Result<(), Error> {
        // SAFETY: the context is retained until `self` drops.
        unsafe { result::ctx::set_current(self.context) }.map_err(failed("selecting the GPU"))
    }

    pub fn reserve_stack(&self, bytes: usize) -> Result<(), Error> {
        // Another thread must not lower the limit between our reading and raising it.
        static RAISING: std::sync::Mutex<()> = std::sync::Mutex::new(());
        let _alone = RAISING.lock();
        self.bind()?;
        let limit = sys::CUlimit::CU_LIMIT_STACK_SIZE;
        let raise = |now| if now < bytes { result::ctx::set_limit(limit, bytes) } else { Ok(()) };
        result::ctx::get_limit(limit).and_then(raise).map_err(failed("reserving the threads' stacks"))
    }

    pub fn free_memory(&self) -> Result<usize, Error> {
        self.bind()?;
        result::mem_get_info().map(|(free, _)| free).map_err(failed("asking for the free memory"))
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: balances the retain in `open`. Every other handle holds an `Arc` of the context.
        let _ = unsafe { result::primary_ctx::release(self.device) };
    }
}

#[derive(Debug)]
pub(crate) struct ModuleHandle {
    pub context: Arc<Context>,
    module: sys::CUmodule,
}

// SAFETY: a loaded module is immutable, and the driver is thread-safe.
unsafe impl Send for ModuleHandle {}
// SAFETY: as for `Send`.
unsafe impl Sync for ModuleHandle {}

impl ModuleHandle {
    /// Loads what [`Compiler::compile`] made.
    pub fn load(context: &Arc<Context>, name: &str, image: &[u8]) -> Result<Self, Error> {
        context.bind()?;
        // SAFETY: the image is NVRTC's own output, or a copy of it that passed the cache's checksum.
        let module = unsafe { result::module::load_data(image.as_ptr().cast()) };
        Ok(Self { context: context.clone(), module: module.map_err(failed(format_args!("loading {name}")))? })
    }

    /// Copies `bytes` to the variable `name`, which must be of their size.
    pub fn fill(&self, name: &str, bytes: &[u8]) -> Result<(), Error> {
        self.context.bind()?;
        let (symbol, mut address, mut size) = (CString::new(name).unwrap_or_default(), 0, 0);
        // SAFETY: the module is loaded, and the copy is made only if it is as long as the variable.
        let filled = unsafe {
            sys::cuModuleGetGlobal_v2(&mut address, &mut size, self.module, symbol.as_ptr())
                .result()
                .and_then(|()| match size == bytes.len() {
                    true => result::memcpy_htod_sync(address, bytes),
                    false => Err(result::DriverError(sys::CUresult::CUDA_ERROR_INVALID_VALUE)),
                })
                // The copy may return before it has arrived, and our streams do not wait for the default one.
                .and_then(|()| result::stream::synchronize(result::stream::null()))
        };
        filled.map_err(failed(format_args!("filling `{name}`")))
    }

    pub fn function(self: &Arc<Self>, name: &str) -> Result<FunctionHandle, Error> {
        self.context.bind()?;
        let symbol = CString::new(name).unwrap_or_default();
        // SAFETY: the module is loaded until `self` drops.
        let function = unsafe { result::module::get_function(self.module, symbol) };
        let function = function.map_err(failed(format_args!("looking for the kernel `{name}`")))?;
        Ok(FunctionHandle { module: self.clone(), function })
    }
}

impl Drop for ModuleHandle {
    fn drop(&mut self) {
        if self.context.bind().is_ok() {
            // SAFETY: its functions hold an `Arc` of the module, so none is left.
            let _ = unsafe { result::module::unload(self.module) };
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct FunctionHandle {
    /// Keeps the code loaded.
    module: Arc<ModuleHandle>,
    pub function: sys::CUfunction,
}

impl FunctionHandle {
    pub fn resident_blocks(&self, threads: u32) -> Result<u32, Error> {
        let context = &self.module.context;
        context.bind()?;
        // SAFETY: the function's module is loaded.
        let blocks =
            unsafe { result::occupancy::max_active_block_per_multiprocessor(self.function, threads as i32, 0) };
        Ok(blocks.map_err(failed("asking for a kernel's occupancy"))? as u32 * context.info.multiprocessors)
    }
}

// SAFETY: a function is an immutable part of its module.
unsafe impl Send for FunctionHandle {}
// SAFETY: as for `Send`.
unsafe impl Sync for FunctionHandle {}

#[derive(Debug)]
pub(crate) struct StreamHandle {
    pub context: Arc<Context>,
    stream: sys::CUstream,
    /// An event that puts its waiter to sleep, if the stream is not to spin.
    alarm: Option<sys::CUevent>,
}

// SAFETY: a stream may be used from any thread on which its context is current.
unsafe impl Send for StreamHandle {}

impl StreamHandle {
    pub fn new(context: &Arc<Context>) -> Result<Self, Error> {
        context.bind()?;
        let stream = result::stream::create(result::stream::StreamKind::NonBlocking);
        Ok(Self { context: context.clone(), stream: stream.map_err(failed("creating a stream"))?, alarm: None })
    }

    pub fn sleep_while_waiting(&mut self) -> Result<(), Error> {
        if self.alarm.is_none() {
            self.context.bind()?;
            let alarm = result::event::create(sys::CUevent_flags::CU_EVENT_BLOCKING_SYNC);
            self.alarm = Some(alarm.map_err(failed("creating an event"))?);
        }
        Ok(())
    }

    pub fn wait(&self) -> Result<(), Error> {
        let stream = self.bind()?;
        // SAFETY: the stream and the event are live.
        let waited = unsafe {
            match self.alarm {
                Some(alarm) => result::event::record(alarm, stream).and_then(|()| result::event::synchronize(alarm)),
                None => result::stream::synchronize(stream),
            }
        };
        waited.map_err(failed("running kernels"))
    }

    /// The stream, with its context made current.
    pub fn bind(&self) -> Result<sys::CUstream, Error> {
        self.context.bind().map(|()| self.stream)
    }
}

impl Drop for StreamHandle {
    fn drop(&mut self) {
        if let Ok(stream) = self.bind() {
            // SAFETY: the stream is live and is not used again.
            let _ = unsafe { result::stream::synchronize(stream).and(result::stream::destroy(stream)) };
            // SAFETY: likewise.
            let _ = self.alarm.map(|alarm| unsafe { result::event::destroy(alarm) });
        }
    }
}

/// A place in a stream, at which the GPU notes the time.
#[derive(Debug)]
pub(crate) struct EventHandle {
    context: Arc<Context>,
    event: sys::CUevent,
}

// SAFETY: an event may be used from any thread on which its context is current.
unsafe impl Send for EventHandle {}

impl EventHandle {
    pub fn new(context: &Arc<Context>) -> Result<Self, Error> {
        context.bind()?;
        let event = result::event::create(sys::CUevent_flags::CU_EVENT_DEFAULT);
        Ok(Self { context: context.clone(), event: event.map_err(failed("creating an event"))? })
    }

    /// Moves it to the end of the work that is queued on `stream`.
    pub fn record(&self, stream: &StreamHandle) -> Result<(), Error> {
        // SAFETY: the stream and the event are live.
        unsafe { result::event::record(self.event, stream.bind()?) }.map_err(failed("timing a stream"))
    }

    /// The time since `earlier`, to about half a microsecond. It is an error if the stream has yet to pass either.
    pub fn since(&self, earlier: &Self) -> Result<Duration, Error> {
        self.context.bind()?;
        // SAFETY: both events are live.
        let milliseconds = unsafe { result::event::elapsed(earlier.event, self.event) };
        let seconds = f64::from(milliseconds.map_err(failed("timing a stream"))?) / 1e3;
        Ok(Duration::try_from_secs_f64(seconds).unwrap_or_default())
    }
}

impl Drop for EventHandle {
    fn drop(&mut self) {
        if self.context.bind().is_ok() {
            // SAFETY: the event is live and is not used again.
            let _ = unsafe { result::event::destroy(self.event) };
        }
    }
}

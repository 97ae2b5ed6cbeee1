//! How a stage loads and queues its kernels.

use std::thread::{self, ScopedJoinHandle};

use bytemuck::Pod;
use hadrix_abi::Source;
use hadrix_event_model::Detector;
use hadrix_event_model::device::batch::Batch;
use hadrix_event_model::device::raw::DecodeInput;
use hadrix_kernels_cu::HEADERS;
use hadrix_runtime::{Device, Function, Grid, Module, Program, Stream};

use crate::Error;

/// A group of kernels as one program, in which a thread may use so many registers. The kernels mostly wait for memory
/// and for each other, so more warps in flight gain more than a few spilled registers cost.
pub(crate) fn program(name: &str, sources: &[Source], registers: u32) -> Program {
    let mut program = Program::of_files(name, sources, HEADERS.iter().cloned());
    program.options.push(format!("--maxrregcount={registers}"));
    program
}

/// Compiles two programs side by side.
pub(crate) fn load_both(device: &Device, [first, second]: &[Program; 2]) -> Result<[Module; 2], Error> {
    thread::scope(|scope| {
        let other = scope.spawn(|| device.load(second));
        Ok([device.load(first)?, joined(other)?])
    })
}

/// A thread's result, or its panic.
pub(crate) fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// A batch on its way through the stages.
pub(crate) struct Launch<'a> {
    pub stream: &'a mut Stream,
    pub batch: Batch,
    pub events: u32,
    pub inputs: [DecodeInput; 4],
}

impl Launch<'_> {
    pub fn input(&self, detector: Detector) -> DecodeInput {
        self.inputs[detector as usize]
    }

    /// Queues a kernel with one block of `threads` for each event.
    ///
    /// # Safety
    /// As for [`Stream::launch`].
    pub unsafe fn per_event<Args: Pod + Sync>(
        &mut self,
        kernel: &Function<Args>,
        threads: u32,
        args: &Args,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        Ok(unsafe { self.stream.launch(kernel, Grid { blocks: self.events, threads }, args) }?)
    }
}

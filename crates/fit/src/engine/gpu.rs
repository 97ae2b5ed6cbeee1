//! Keeps the events on a GPU and runs passes over them.

use hadrix_abi::{ConstPtr, Header, Ptr, Source, shared_constants, shared_struct};
use hadrix_expr::cuda::Arrays;
use hadrix_runtime::{Arena, Buffer, Device, Error, Function, Grid, HostBuffer, Module, Program, Stream};

use super::cache::{self, Waves};
use crate::events::Rows;

shared_constants! {
    /// Threads in a block.
    pub const THREADS: u32 = 256;
    /// Scalars that travel with the launch itself. Any more cost a copy.
    pub const INLINE_SCALARS: u32 = 96;
}

/// More blocks than this on a multiprocessor hide no more waiting, and make the reduction longer.
const BLOCKS_PER_MULTIPROCESSOR: u32 = 4;

/// A thread with fewer events than this spends more on the reduction than on them.
const LEAST_EVENTS_PER_THREAD: usize = 2;

shared_struct! {
    /// What every pass over the events takes.
    pub struct PassArgs {
        /// One column after another.
        pub columns: ConstPtr<f64>,
        /// Events in a column.
        pub rows: u64,
        /// For each sum, each block's share.
        pub partials: Ptr<f64>,
        /// How many blocks have finished.
        pub finished: Ptr<u32>,
        /// In the host's memory.
        pub totals: Ptr<f64>,
        /// The scalars after the first ones.
        pub more_scalars: ConstPtr<f64>,
        /// The first scalars.
        pub scalars: [f64; INLINE_SCALARS as usize],
    }
}

/// A module of passes, from generated text that may include `headers` and `fit/sum.cuh`.
pub(crate) fn program(name: &'static str, text: String, headers: &[Source]) -> Program {
    let args = Header::new("hx").constants(CONSTANTS).structure::<PassArgs>().finish();
    let own = [
        Source { name: "fit/args.cuh".into(), text: args.into() },
        Source::embedded("fit/sum.cuh", include_str!("../../cuda/sum.cuh")),
        cache::HEADER,
        hadrix_abi::PRELUDE,
    ];
    let mut program = Program::new(Source { name: name.into(), text: text.into() }, headers.iter().cloned().chain(own));
    // A fit agrees with the CPU's to rounding only, as their `exp` differ, so it may as well fuse.
    program.options.retain(|option| option != "--fmad=false");
    program
}

/// `program`, with the long arrays that its generated text reads.
pub(crate) fn with_arrays(mut program: Program, arrays: &Arrays) -> Program {
    let (name, values) = (Arrays::NAME, arrays.values());
    if !values.is_empty() {
        program.main.text = format!("__device__ double {name}[{}];\n{}", values.len(), program.main.text).into();
        program.globals.push((name, bytemuck::cast_slice(values).into()));
    }
    program
}

/// A device, and the modules that it has loaded for one fit. Categories of the same form share theirs.
pub(crate) struct Modules {
    pub device: Device,
    loaded: Vec<(Program, Module)>,
}

impl Modules {
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), loaded: Vec::new() }
    }

    pub fn load(&mut self, program: &Program) -> Result<Module, Error> {
        if let Some((_, module)) = self.loaded.iter().find(|(other, _)| other == program) {
            return Ok(module.clone());
        }
        let module = self.device.load(program)?;
        self.loaded.push((program.clone(), module.clone()));
        Ok(module)
    }
}

/// The most that any of a module's passes needs.
#[derive(Clone, Copy)]
pub(super) struct Needs {
    pub sums: usize,
    pub more_scalars: usize,
}

pub(super) struct Gpu {
    stream: Stream,
    passes: Vec<(Function<PassArgs>, Grid)>,
    args: PassArgs,
    /// What `args` points to.
    _buffers: (Buffer<f64>, Buffer<f64>, Buffer<u32>),
    totals: HostBuffer<f64>,
    more_scalars: (HostBuffer<f64>, Buffer<f64>),
    /// The events' own columns, and the scalars for which the waves' are filled.
    columns: usize,
    latest: Vec<f64>,
}

impl Gpu {
    /// `program` must define each of `kernels` with `HX_PASS`, within `needs` and the events' columns,
    /// and any kernel of the `waves`.
    pub fn new(
        modules: &mut Modules,
        program: &Program,
        kernels: &[&'static str],
        needs: Needs,
        (events, waves): (&Rows, &Waves),
    ) -> Result<Self, Error> {
        let (module, device) = (modules.load(program)?, &modules.device);
        let most = device.gpu().map_or(1, |gpu| gpu.multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
        let useful = events.len().div_ceil(THREADS as usize * LEAST_EVENTS_PER_THREAD).clamp(1, most as usize) as u32;
        let mut passes = Vec::new();
        for name in kernels.iter().chain((waves.columns() != 0).then_some(&cache::KERNEL)) {
            let function = module.gpu_function(name)?.ok_or(Error::WrongDevice("kernel"))?;
            let blocks = function.resident_blocks(THREADS)?.clamp(1, useful);
            passes.push((function, Grid { blocks, threads: THREADS }));
        }

        let (mut columns, partials, mut finished, more) = Arena::build(device, |arena| {
            let partials = arena.buffer(needs.sums * useful as usize);
            (
                arena.buffer(events.values.len() + waves.columns() * events.len()),
                partials,
                arena.buffer(1),
                arena.buffer(needs.more_scalars),
            )
        })?;
        let mut stream = device.stream()?;
        stream.write(&mut columns, &events.values)?;
        stream.write(&mut finished, &[0])?;
        let mut totals = HostBuffer::new(device, needs.sums)?;
        let args = PassArgs {
            columns: columns.const_ptr(),
            rows: events.len() as u64,
            partials: partials.ptr(),
            finished: finished.ptr(),
            totals: totals.ptr(),
            more_scalars: more.const_ptr(),
            scalars: [0.0; INLINE_SCALARS as usize],
        };
        let more_scalars = (HostBuffer::new(device, needs.more_scalars)?, more);
        let (_buffers, columns) = ((columns, partials, finished), events.columns().len());
        Ok(Self { stream, passes, args, _buffers, totals, more_scalars, columns, latest: Vec::new() })
    }

    /// Queues the work that brings the columns of the `waves` that it was made for up to these scalars.
    pub fn refresh(&mut self, waves: &Waves, scalars: &[f64]) -> Result<(), Error> {
        for job in waves.stale(scalars, &mut self.latest) {
            let (arguments, (function, grid)) = (job.arguments(self.columns), &self.passes[self.passes.len() - 1]);
            self.args.scalars[..arguments.len()].copy_from_slice(&arguments);
            // SAFETY: `self` owns the columns, which have room for the waves. The stream is dropped before them, and
            // waits.
            unsafe { self.stream.launch(function, *grid, &self.args) }.inspect_err(|_| self.latest.clear())?;
        }
        Ok(())
    }

    /// Runs a pass and returns its sums, which are so many. With no `more_scalars`, the device keeps those that it has.
    pub fn run(&mut self, pass: usize, scalars: &[f64], more_scalars: &[f64], sums: usize) -> Result<Vec<f64>, Error> {
        self.args.scalars[..scalars.len()].copy_from_slice(scalars);
        let (staged, on_device) = &mut self.more_scalars;
        let staged = &mut staged[..more_scalars.len()];
        staged.copy_from_slice(more_scalars);
        let (function, grid) = &self.passes[pass];
        // SAFETY: `self` owns all that the copy and the kernel touch, sized as `new` requires, and is borrowed until
        // the stream is idle.
        let queued = unsafe {
            self.stream.upload(on_device, staged).and_then(|()| self.stream.launch(function, *grid, &self.args))
        };
        self.stream.wait().and(queued)?;
        Ok(self.totals[..sums].to_vec())
    }
}

//! Toys on a GPU.
//!
//! Each lane is a coroutine, which stops where it needs a sum. A thread runs its lanes in turn, and then answers all of
//! them with one launch for each kernel. So a toy has the same minimiser as any other fit.

use std::sync::Arc;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use hadrix_runtime::{Arena, Buffer, Device, Function, Grid, HostBuffer, Stream};

use super::kernels::{DRAW, DRAW_SUMS, HEAD, Kernels, NAMES, ToyArgs};
use super::lane::{Bench, Lane, Setup, ToyPart};
use super::{Queue, Toy};
use crate::Error;
use crate::engine::Modules;
use crate::engine::gpu::THREADS;
use crate::events::Rows;

/// The lanes of all threads together, which fill a large GPU, and the least for each thread that hide a launch.
const LANES: usize = 1024;
const LEAST_LANES: usize = 16;
/// Fewer, where each may keep megabytes of waves on the host.
const AMPLITUDE_LANES: usize = 256;
/// Only what a lane touches of this takes memory.
const STACK_BYTES: usize = 1 << 20;

/// What a lane waits for.
enum Request {
    /// With the number of its answers.
    Kernel {
        part: usize,
        kernel: usize,
        rows: usize,
        seed: u64,
        scalars: Vec<f64>,
        sums: usize,
    },
    Load(usize, Arc<Rows>),
    Report(Toy),
}

/// What is the same for all threads, for one category.
struct Loaded {
    functions: [Option<Function<ToyArgs>>; DRAW + 1],
    draw_scalars: Option<Vec<f64>>,
    /// Without the letters and the columns.
    args: ToyArgs,
    /// What those point to.
    _tables: [Buffer<f64>; 2],
}

impl Loaded {
    fn new(part: &ToyPart, modules: &mut Modules) -> Result<Self, Error> {
        let Kernels { program, draw_scalars } = Kernels::of(part);
        let (module, mut functions) = (modules.load(&program)?, [const { None }; DRAW + 1]);
        for index in part.passes(false).map(|(index, _)| index).chain(draw_scalars.as_ref().map(|_| DRAW)) {
            functions[index] = module.gpu_function(NAMES[index])?;
        }
        let (envelope, pool) =
            part.direct().map_or((None, &[][..]), |sampler| (Some(&sampler.envelope), &sampler.pool));
        let boxes = envelope.map_or(Vec::new(), |it| [&it.cumulative, &it.ceilings, it.sides.as_flattened()].concat());
        let tables =
            [Buffer::from_slice(&modules.device, &boxes)?, Buffer::from_slice(&modules.device, &pool.concat())?];
        let lengths = part.passes(false).map(|(_, pass)| pass.scalars + pass.len());
        let longest = lengths.chain(draw_scalars.as_ref().map(|it| it.len() + DRAW_SUMS as usize)).max().unwrap_or(0);
        let args = ToyArgs {
            envelope: tables[0].const_ptr(),
            pool: tables[1].const_ptr(),
            letter_length: HEAD + longest as u32,
            capacity: part.capacity as u32,
            cells: envelope.map_or(0, |envelope| envelope.ceilings.len() as u32),
            pool_rows: pool.first().map_or(0, |column| column.len() as u32),
            ..bytemuck::Zeroable::zeroed()
        };
        Ok(Self { functions, draw_scalars, args, _tables: tables })
    }
}

/// One thread's share of the GPU.
pub(super) struct Worker {
    loaded: Arc<[Loaded]>,
    lanes: usize,
    stream: Stream,
    letters: HostBuffer<f64>,
    /// For each category, those of all lanes.
    columns: Vec<Buffer<f64>>,
}

pub(super) fn workers(setup: &Setup, device: &Device, threads: usize, toys: usize) -> Result<Vec<Worker>, Error> {
    let mut modules = Modules::new(device);
    let loaded = setup.parts.iter().map(|part| Loaded::new(part, &mut modules)).collect::<Result<Arc<[_]>, _>>()?;
    let letter_length = loaded.iter().map(|part| part.args.letter_length as usize).max().unwrap_or(0);
    let lane_bytes: usize = setup.parts.iter().map(|part| size_of::<f64>() * part.columns * part.capacity).sum();
    let has_amplitudes = setup.parts.iter().any(|part| !part.source.density.amplitudes.is_empty());
    let all = if has_amplitudes { AMPLITUDE_LANES } else { LANES }
        .min(toys)
        .min(device.free_memory()?.unwrap_or(0) / 2 / lane_bytes.max(1))
        .max(1);
    let threads = threads.min(all.div_ceil(LEAST_LANES));
    let worker = |_| {
        let lanes = all / threads;
        let plan =
            |arena: &mut Arena| setup.parts.iter().map(|it| arena.buffer(lanes * it.columns * it.capacity)).collect();
        let (letters, columns) = (HostBuffer::new(device, lanes * letter_length)?, Arena::build(device, plan)?);
        Ok(Worker { loaded: loaded.clone(), lanes, stream: device.stream()?, letters, columns })
    };
    (0..threads).map(worker).collect()
}

/// A lane's way to its thread.
struct Remote<'a> {
    yielder: &'a Yielder<Vec<f64>, Request>,
    loaded: &'a [Loaded],
    rows: Vec<usize>,
}

impl Bench for Remote<'_> {
    const CACHES: bool = false;

    fn draw(&mut self, part: usize, rows: usize, seed: u64) -> Option<[f64; 2]> {
        let (scalars, sums) = (self.loaded[part].draw_scalars.clone()?, DRAW_SUMS as usize);
        let answers = self.yielder.suspend(Request::Kernel { part, kernel: DRAW, rows, seed, scalars, sums });
        self.rows[part] = rows;
        (answers[2] == 0.0).then(|| [answers[0], answers[1]])
    }

    fn load(&mut self, part: usize, rows: Arc<Rows>) -> Result<(), Error> {
        self.rows[part] = rows.len();
        self.yielder.suspend(Request::Load(part, rows));
        Ok(())
    }

    fn sum(&mut self, part: usize, kernel: usize, scalars: &[f64], totals: &mut [f64]) {
        let (rows, scalars, sums) = (self.rows[part], scalars.to_vec(), totals.len());
        totals.copy_from_slice(&self.yielder.suspend(Request::Kernel { part, kernel, rows, seed: 0, scalars, sums }));
    }
}

type Running = Coroutine<Vec<f64>, Request, Result<(), Error>>;

impl Worker {
    fn start(&self, setup: &Arc<Setup>, queue: &Arc<Queue>) -> Result<Running, Error> {
        let stack = DefaultStack::new(STACK_BYTES);
        let stack = stack.map_err(|error| Error::Unsuitable(format!("cannot get the memory for a toy: {error}")))?;
        let (setup, queue, loaded) = (setup.clone(), queue.clone(), self.loaded.clone());
        Ok(Coroutine::with_stack(stack, move |yielder, _| {
            let mut lane = Lane::new(&setup, Remote { yielder, loaded: &loaded, rows: vec![0; loaded.len()] });
            while let Some(index) = queue.take() {
                yielder.suspend(Request::Report(lane.fit(index)?));
            }
            Ok(())
        }))
    }

    pub fn work(&mut self, setup: &Arc<Setup>, queue: &Arc<Queue>, send: &dyn Fn(Vec<Toy>)) -> Result<(), Error> {
        let mut lanes = (0..self.lanes).map(|_| self.start(setup, queue)).collect::<Result<Vec<_>, _>>()?;
        let mut answers = vec![Vec::new(); self.lanes];
        while lanes.iter().any(|lane| !lane.done()) {
            let (mut requests, mut toys) = (Vec::new(), Vec::new());
            for (index, lane) in lanes.iter_mut().enumerate() {
                while !lane.done() {
                    match lane.resume(std::mem::take(&mut answers[index])) {
                        CoroutineResult::Return(outcome) => outcome?,
                        CoroutineResult::Yield(Request::Report(toy)) => toys.push(toy),
                        CoroutineResult::Yield(request) => {
                            requests.push((index, request));
                            break;
                        }
                    }
                }
            }
            if !toys.is_empty() {
                send(toys);
            }
            self.serve(requests, &mut answers)?;
        }
        Ok(())
    }

    /// Answers the requests, each of which comes with its lane.
    fn serve(&mut self, mut requests: Vec<(usize, Request)>, answers: &mut [Vec<f64>]) -> Result<(), Error> {
        let kernel_of = |(_, request): &(usize, Request)| match *request {
            Request::Kernel { part, kernel, .. } => Some((part, kernel)),
            _ => None,
        };
        requests.sort_by_key(kernel_of);
        let (mut launches, mut places, mut next) = (Vec::new(), Vec::new(), 0);
        for group in requests.chunk_by(|a, b| kernel_of(a) == kernel_of(b)) {
            launches.extend(kernel_of(&group[0]).map(|kernel| (kernel, next, group.len() as u32)));
            for (lane, request) in group {
                let Request::Kernel { part, rows, seed, scalars, sums, .. } = request else { continue };
                let head = [*lane as f64, *rows as f64, f64::from(*seed as u32), (seed >> 32) as f64];
                let end = next + head.len() + scalars.len();
                self.letters[next..end].iter_mut().zip(head.iter().chain(scalars)).for_each(|(to, from)| *to = *from);
                places.push((*lane, end..end + sums));
                next += self.loaded[*part].args.letter_length as usize;
            }
        }

        let Self { loaded, stream, letters, columns, .. } = self;
        let mut queue_all = || {
            for (lane, request) in &requests {
                let Request::Load(part, rows) = request else { continue };
                let (all, capacity) = (rows.columns(), loaded[*part].args.capacity as usize);
                for (index, column) in all.iter().enumerate() {
                    // SAFETY: the rows and the buffer outlive the wait below.
                    unsafe { stream.upload_at(&mut columns[*part], (lane * all.len() + index) * capacity, column) }?;
                }
            }
            launches.iter().try_for_each(|&((part, kernel), first, blocks)| {
                let args =
                    ToyArgs { letters: letters.ptr().offset(first), columns: columns[part].ptr(), ..loaded[part].args };
                let function = loaded[part].functions[kernel].as_ref().expect("a lane asks for its own kernels");
                // SAFETY: each block has a letter of the length that its kernel needs, and a lane of its own whose
                // rows are within the capacity. All of that is borrowed until the wait below.
                unsafe { stream.launch(function, Grid { blocks, threads: THREADS }, &args) }
            })
        };
        let queued = queue_all();
        stream.wait().and(queued)?;
        places.into_iter().for_each(|(lane, place)| answers[lane] = letters[place].to_vec());
        Ok(())
    }
}

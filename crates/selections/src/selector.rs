//! Runs the lines and the gatherer on a device.

use bytemuck::Pod;
use hadrix_abi::{ConstPtr, Opaque};
use hadrix_event_model::device::batch::{Batch, Pool, Span};
use hadrix_event_model::device::select::*;
use hadrix_kernels_cu::selections::{COUNT, GATHER};
use hadrix_runtime::{Arena, Buffer, Device, Function, Grid, HostBuffer, Stream};

use crate::generate::LINES_KERNEL;
use crate::interpret::{Interpreter, Memory};
use crate::{ContainerData, EventData, Gathered, Lines};

/// Threads in a block of each kernel.
const THREADS: u32 = 128;
/// Room for the objects of an average event: enough for lines that select every VELO track.
const USUAL_WORDS: usize = 6_000;

/// Why lines could not be run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SelectError {
    /// The memory described does not match the catalog.
    #[error("the data given for `{0}` do not match its description in the catalog")]
    Mismatch(String),
    /// A column holds a value that the CPU cannot compute with.
    #[error(transparent)]
    Column(#[from] hadrix_expr::RunError),
    /// The device failed.
    #[error(transparent)]
    Device(#[from] hadrix_runtime::Error),
}

/// A configuration's kernels on one device. Any number of streams can share it.
#[derive(Debug)]
pub struct Selector {
    lines: Lines,
    order: Vec<usize>,
    /// For each container of the catalog that is used.
    views: Vec<Option<Function<ViewArgs>>>,
    /// `None` on the CPU, which interprets the lines.
    decide: Option<Function<LinesArgs>>,
    count: Function<CountArgs>,
    gather: Function<GatherArgs>,
}

#[derive(Debug)]
struct ViewBuffers {
    input: Buffer<u64>,
    sequences: Buffer<u64>,
    containers: Buffer<u64>,
    multi_event: Buffer<u64>,
}

/// The host's copy of the gatherer's output.
#[derive(Debug)]
struct Results {
    words_used: HostBuffer<u64>,
    candidates: HostBuffer<u32>,
    word_rows: HostBuffer<Span>,
    words: HostBuffer<u32>,
    /// How many words are copied before their number is known. It follows the batches, so that the rest seldom
    /// needs a second copy.
    words_expected: usize,
    interpreter: Option<Interpreter>,
}

/// One stream's memory for views, decisions and selected objects.
#[derive(Debug)]
pub struct SelectorBuffers {
    pub(crate) events: EventData,
    pub(crate) containers: Vec<Option<ContainerData>>,
    views: Vec<Option<ViewBuffers>>,
    _decisions: Vec<Buffer<u32>>,
    /// Every line's decisions, offsets and container, concatenated.
    pub(crate) table: Vec<LineOutput>,
    device_table: Buffer<LineOutput>,
    columns: Buffer<ConstPtr<Opaque>>,
    words_used: Buffer<u64>,
    candidates: Buffer<u32>,
    has_objects: Buffer<u32>,
    word_rows: Buffer<Span>,
    words: Buffer<u32>,
    /// Set up by the first batch, since an arena cannot be written while it is planned.
    results: Option<Results>,
}

impl SelectorBuffers {
    /// The array of a container's views, for those of another container that have them as parts. Null if unused.
    pub fn views(&self, container: usize) -> ConstPtr<Opaque> {
        self.views
            .get(container)
            .and_then(Option::as_ref)
            .map_or(ConstPtr::NULL, |views| views.sequences.const_ptr().cast())
    }

    /// Replaces a container's [`view_input`](ContainerData::view_input) by one of the same size. Views have their
    /// addresses only once these buffers exist, so this is how an input gets to hold those of [`views`](Self::views).
    pub fn set_view_input<T: Pod>(&mut self, container: usize, input: &T) -> Result<(), SelectError> {
        let data = self.containers.get_mut(container).and_then(Option::as_mut);
        let data = data.filter(|data| data.view_input.len() == size_of::<T>());
        let data = data.ok_or_else(|| SelectError::Mismatch(std::any::type_name::<T>().to_owned()))?;
        data.view_input.copy_from_slice(bytemuck::bytes_of(input));
        self.results = None;
        Ok(())
    }
}

/// FNV-1a. It decides which events a prescale or a postscale keeps, so it must never change.
fn hash(name: &str) -> u64 {
    name.bytes().fold(0xCBF2_9CE4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3))
}

impl Selector {
    /// Loads the kernels, compiling them if the device is a GPU.
    pub fn new(device: &Device, lines: Lines) -> Result<Self, SelectError> {
        let module = device.load(&lines.program())?;
        let kinds = lines.catalog.containers.iter().enumerate();
        let views = kinds
            .map(|(index, kind)| lines.uses_container(index).then(|| module.function(&kind.views.kernel)).transpose());
        Ok(Self {
            views: views.collect::<Result<_, _>>()?,
            decide: module.gpu_function(LINES_KERNEL)?,
            count: module.function(&COUNT)?,
            gather: module.function(&GATHER)?,
            order: lines.table_order().collect(),
            lines,
        })
    }

    /// The lines that it runs.
    pub fn lines(&self) -> &Lines {
        &self.lines
    }

    /// Takes one stream's memory from `arena`. `containers` follows the catalog, with `None` for any that is not used.
    pub fn buffers(
        &self,
        arena: &mut Arena,
        events: EventData,
        containers: Vec<Option<ContainerData>>,
    ) -> Result<SelectorBuffers, SelectError> {
        let catalog = &self.lines.catalog;
        if events.columns.len() != catalog.event_columns.len() || containers.len() != catalog.containers.len() {
            return Err(SelectError::Mismatch("events".to_owned()));
        }
        let mut words = |bytes: usize| arena.buffer::<u64>(bytes.div_ceil(8));
        let mut views = Vec::new();
        for (index, (kind, data)) in catalog.containers.iter().zip(&containers).enumerate() {
            views.push(match data {
                None if !self.lines.uses_container(index) => None,
                Some(data) if data.columns.len() == kind.columns.len() => Some(ViewBuffers {
                    input: words(data.view_input.len()),
                    sequences: words(data.capacity * kind.views.bytes),
                    containers: words(events.capacity * CONTAINER_VIEW_BYTES as usize),
                    multi_event: words(CONTAINER_VIEW_BYTES as usize),
                }),
                _ => return Err(SelectError::Mismatch(kind.name.clone())),
            });
        }

        let (mut table, mut decisions) = (Vec::new(), Vec::new());
        for group in &self.lines.groups {
            let data = group.container.and_then(|index| containers[index].as_ref().zip(views[index].as_ref()));
            let (first, group_end) = (table.len(), (table.len() + group.lines.len()) as u64);
            for line in group.lines.iter().map(|&line| &self.lines.config.lines[line]) {
                if table.len() == first || table.len() % 32 == 0 {
                    decisions.push(arena.buffer(data.map_or(events.capacity, |(data, _)| data.capacity)));
                }
                let threshold = |fraction: f64| (fraction * 2_f64.powi(63)) as u64;
                table.push(LineOutput {
                    decisions: decisions[decisions.len() - 1].ptr(),
                    offsets: data.map_or(ConstPtr::NULL, |(data, _)| data.rows),
                    container: data.map_or(ConstPtr::NULL, |(_, views)| views.multi_event.const_ptr().cast()),
                    group_end,
                    name_hash: hash(&line.name),
                    prescale: threshold(line.prescale),
                    postscale: threshold(line.postscale),
                });
            }
        }
        let columns = events.columns.len() + catalog.containers.iter().map(|kind| kind.columns.len()).sum::<usize>();
        Ok(SelectorBuffers {
            device_table: arena.buffer(table.len()),
            columns: arena.buffer(columns),
            words_used: arena.buffer(1),
            candidates: arena.buffer(events.capacity * table.len()),
            has_objects: arena.buffer(events.capacity),
            word_rows: arena.buffer(events.capacity),
            words: arena.buffer((events.capacity * USUAL_WORDS).clamp(MAX_SELECTED_WORDS as usize, i32::MAX as usize)),
            results: None,
            _decisions: decisions,
            events,
            containers,
            views,
            table,
        })
    }

    /// Writes the tables that stay the same from batch to batch, and makes room on the host.
    fn set_up(&self, stream: &mut Stream, buffers: &mut SelectorBuffers) -> Result<Results, SelectError> {
        let mut columns = buffers.events.columns.clone();
        for ((kind, data), views) in
            self.lines.catalog.containers.iter().zip(&buffers.containers).zip(&mut buffers.views)
        {
            columns.extend(
                (0..kind.columns.len()).map(|index| data.as_ref().map_or(ConstPtr::NULL, |data| data.columns[index])),
            );
            if let Some((data, views)) = data.as_ref().zip(views.as_mut()) {
                stream.write(&mut views.input, &bytemuck::pod_collect_to_vec(&data.view_input))?;
            }
        }
        stream.write(&mut buffers.columns, &columns)?;
        stream.write(&mut buffers.device_table, &buffers.table)?;
        let device = stream.device();
        Ok(Results {
            words_used: HostBuffer::new(device, 1)?,
            candidates: HostBuffer::new(device, buffers.candidates.len())?,
            word_rows: HostBuffer::new(device, buffers.word_rows.len())?,
            words: HostBuffer::new(device, 0)?,
            words_expected: 0,
            interpreter: self.decide.is_none().then(|| Interpreter::new(&self.lines)),
        })
    }

    /// Queues the lines, the views and the gatherer for a batch of `events`, and the copy of the results to the host.
    ///
    /// # Safety
    /// - `buffers` must come from this selector, and they and `stream` must be of its device.
    /// - `batch` and all the addresses given to [`buffers`](Self::buffers) must lead to what their types and the
    ///   catalog say, filled for `events` events by the work already queued.
    /// - All of that, and `self`, must stay alive and untouched until [`finish`](Self::finish) returns.
    pub unsafe fn enqueue(
        &self,
        stream: &mut Stream,
        buffers: &mut SelectorBuffers,
        batch: Batch,
        events: u32,
    ) -> Result<(), SelectError> {
        if events as usize > buffers.events.capacity {
            return Err(SelectError::Mismatch("events".to_owned()));
        }
        let results = match buffers.results.take() {
            Some(results) => results,
            None => self.set_up(stream, buffers)?,
        };
        let results = buffers.results.insert(results);
        let grid = Grid { blocks: events, threads: THREADS };
        stream.zero(&mut buffers.words_used, 1)?;

        let lines = buffers.device_table.const_ptr();
        if let Some(decide) = &self.decide {
            // SAFETY: the caller's promise, and the kernel was generated from the catalog that sized the tables.
            unsafe { stream.launch(decide, grid, &LinesArgs { batch, lines, columns: buffers.columns.const_ptr() }) }?;
        } else if let Some(interpreter) = &mut results.interpreter {
            let memory =
                Memory { batch, events: &buffers.events, containers: &buffers.containers, table: &buffers.table };
            // SAFETY: the caller's promise, and only the CPU has an interpreter.
            let run = |event| unsafe { interpreter.run(&self.lines, &memory, event) };
            stream.stand_in_for(LINES_KERNEL, || (0..events).try_for_each(run))?;
        }

        let line_count = self.order.len() as u64;
        let args = CountArgs {
            batch,
            lines,
            line_count,
            runs: buffers.events.runs,
            event_numbers: buffers.events.event_numbers,
            candidates: buffers.candidates.ptr(),
            has_objects: buffers.has_objects.ptr(),
        };
        // SAFETY: the caller's promise, and the outputs were sized for the most events.
        unsafe { stream.launch(&self.count, grid, &args) }?;

        let has_objects = buffers.has_objects.const_ptr();
        for (index, function) in self.views.iter().enumerate() {
            let (Some(function), Some(data), Some(views)) =
                (function, &buffers.containers[index], &buffers.views[index])
            else {
                continue;
            };
            let args = ViewArgs {
                batch,
                input: views.input.const_ptr().cast(),
                rows: data.rows,
                wanted: has_objects,
                sequences: views.sequences.ptr(),
                containers: views.containers.ptr(),
                multi_event: views.multi_event.ptr(),
                sequence_bytes: self.lines.catalog.containers[index].views.bytes as u32,
                events,
            };
            // SAFETY: the caller's promise, and the kernel checks that its views fit the room.
            unsafe { stream.launch(function, grid, &args) }?;
        }

        let args = GatherArgs {
            batch,
            lines,
            line_count,
            candidates: buffers.candidates.const_ptr(),
            has_objects,
            word_pool: Pool { used: buffers.words_used.ptr(), capacity: buffers.words.len() as u64 },
            words: buffers.words.ptr(),
            word_rows: buffers.word_rows.ptr(),
        };
        let events = events as usize;
        // SAFETY: the outputs were sized for the most events, and the caller leaves `results` alone until `finish`.
        unsafe {
            stream.launch(&self.gather, grid, &args)?;
            stream.download(&mut results.words_used, &buffers.words_used, 0)?;
            stream.download(&mut results.candidates[..events * self.order.len()], &buffers.candidates, 0)?;
            stream.download(&mut results.word_rows[..events], &buffers.word_rows, 0)?;
            stream.download(&mut results.words[..results.words_expected], &buffers.words, 0)?;
        }
        Ok(())
    }

    /// Fetches whatever of the selected objects the first copy did not cover. Wait for the stream first.
    pub fn finish(&self, stream: &mut Stream, buffers: &mut SelectorBuffers) -> Result<(), SelectError> {
        let Some(results) = &mut buffers.results else { return Ok(()) };
        let used = buffers.words.len().min(results.words_used[0] as usize);
        let mut present = results.words_expected;
        if used > results.words.len() {
            (results.words, present) = (HostBuffer::new(stream.device(), buffers.words.len().min(used + used / 2))?, 0);
        }
        if used > present {
            // SAFETY: both ends stay borrowed until the stream is idle.
            unsafe { stream.download(&mut results.words[present..used], &buffers.words, present) }?;
            stream.wait()?;
        }
        results.words_expected = results.words.len().min(used + used / 16);
        Ok(())
    }

    /// What the lines made of one event of the batch that was last [finished](Self::finish). It means nothing if
    /// that batch was flagged.
    pub fn gathered<'a>(&'a self, buffers: &'a SelectorBuffers, event: usize) -> Option<Gathered<'a>> {
        let results = buffers.results.as_ref()?;
        let counts = results.candidates.chunks(self.order.len()).nth(event)?;
        Some(Gathered { order: &self.order, counts, words: results.words.get(results.word_rows.get(event)?.range())? })
    }
}

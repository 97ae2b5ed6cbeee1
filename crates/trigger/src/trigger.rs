//! Sets a job up on a device, and runs it.

use std::time::Instant;

use hadrix_files::AtomicFile;
use hadrix_ranks::Ranks;
use hadrix_runtime::{Arena, Device};

use crate::pipeline::Reserve;
use crate::plan::Plan;
use crate::sink::Finished;
use crate::worker::{Buffers, Worker};
use crate::{Error, Job, Observer, Summary, pipeline, repeat};

/// One event's hits stay in a core's cache from one kernel to the next.
const CPU_BATCH: usize = 1;
const CPU_BATCH_WITHOUT_HITS: usize = 8;
/// With the streams below, enough blocks in flight to fill a large GPU while other batches are being copied, or
/// wait for their busiest event.
const GPU_BATCH: usize = 2000;
const GPU_STREAMS: usize = 8;
/// More streams than this take memory and gain nothing.
const MAX_GPU_STREAMS: usize = 16;
/// A GPU that has no room for batches of this size counts as full.
const MIN_GPU_BATCH: usize = 30;

/// A job that is ready to run: its kernels are loaded and its memory is allocated.
#[derive(Debug)]
pub struct Trigger {
    /// First, so that their work is done before the kernels are unloaded.
    workers: Vec<Worker>,
    pub(crate) plan: Plan,
    reserve: Reserve,
}

impl Trigger {
    /// Does everything that can fail for want of a working device, and reads no input yet. So after an
    /// [`Error::Device`] the same job can be tried on another.
    pub fn new(device: &Device, job: Job) -> Result<Self, Error> {
        job.check()?;
        let count = match device.cpu_threads() {
            Some(threads) => job.threads.unwrap_or(threads.min(Job::MAX_THREADS)),
            None => job.threads.unwrap_or(GPU_STREAMS).min(MAX_GPU_STREAMS),
        };
        let plan = Plan::new(device, job)?;
        let batch = match (plan.job.batch, device.free_memory()?) {
            (Some(batch), _) => batch,
            (None, None) if plan.reconstruction.is_none() => CPU_BATCH_WITHOUT_HITS,
            (None, None) => CPU_BATCH,
            (None, Some(free)) => {
                let fits =
                    |batch: &usize| count * Arena::bytes(|arena| Buffers::new(&plan, arena, *batch)) < free / 4 * 3;
                let halvings = std::iter::successors(Some(GPU_BATCH), |batch| Some(batch / 2));
                halvings.take_while(|&batch| batch > MIN_GPU_BATCH).find(fits).unwrap_or(MIN_GPU_BATCH)
            }
        };
        let workers = (0..count).map(|_| Worker::new(&plan, batch)).collect::<Result<_, _>>()?;
        Ok(Self { workers, plan, reserve: Reserve::default() })
    }

    /// The number of worker threads on the CPU, or of streams on a GPU.
    pub fn threads(&self) -> usize {
        self.workers.len()
    }

    /// The most events in a batch.
    pub fn batch(&self) -> usize {
        self.workers[0].max_events
    }

    /// Processes the job's inputs and writes its outputs.
    pub fn run(&mut self, observer: &mut dyn Observer) -> Result<Summary, Error> {
        if self.plan.job.parts.is_some() {
            self.run_across(&Ranks::alone(), observer)
        } else {
            self.run_whole(observer)
        }
    }

    /// Names the lines.
    pub(crate) fn labelled(&self, mut summary: Summary) -> Summary {
        for (line, name) in summary.lines.iter_mut().zip(self.plan.selector.lines().names()) {
            name.clone_into(&mut line.name);
        }
        Summary { input_rate: self.plan.job.config.input_rate(), ..summary }
    }

    pub(crate) fn run_whole(&mut self, observer: &mut dyn Observer) -> Result<Summary, Error> {
        self.plan.take_times();
        let start = Instant::now();
        let Finished { mut summary, events, files } =
            pipeline::run(&self.plan, &mut self.workers, &mut self.reserve, observer)?;
        summary.seconds = start.elapsed().as_secs_f64();
        let input_events = summary.events;
        if let Some(times) = self.plan.job.repeat.filter(|_| !summary.interrupted) {
            let repeated = repeat::run(&self.plan, &mut self.workers, &events, times)?;
            // Reports that overflow their format are found on the host, which the repetitions leave out.
            let marked = repeated.marked.max(if repeated.interrupted { 0 } else { summary.marked * times });
            let Summary { skipped, unwritten, written, candidate_rows, .. } = summary;
            summary = Summary { marked, skipped, unwritten, written, candidate_rows, ..repeated };
        }
        summary.distinct_events = summary.events.min(input_events);
        summary.stages = self.plan.take_times();
        files.into_iter().try_for_each(AtomicFile::commit)?;
        Ok(self.labelled(summary))
    }
}

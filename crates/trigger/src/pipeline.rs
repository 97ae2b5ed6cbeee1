//! One pass over the job's files, with each stage on threads of its own.
//!
//! ```text
//! readers -> framer -> unpackers -> workers -> sink
//! ```
//!
//! The framer gives the sink a ticket for each unit, in the input's order, and waits for the sink's receipts when too
//! many are under way. No other stage ever waits for a later one, so memory is bounded and nothing can deadlock.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::Builder;
use std::time::Duration;

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender, unbounded};

use crate::batch::HostBatch;
use crate::input::{self, Blocks, Feeder, Pace};
use crate::plan::Plan;
use crate::sink::{Finished, Results, Sink};
use crate::threads::{Pool, Shared, Ticket, no_thread};
use crate::unpack::{Memory, Unpacker};
use crate::worker::Worker;
use crate::{Error, Observer, pass};

/// How soon a thread that waits notices that the run has been stopped.
pub(crate) const PATIENCE: Duration = Duration::from_millis(50);

/// The results of a unit's chunks.
pub(crate) type Unpacked = Vec<Ticket<Result<Results, Error>>>;

/// Tells the other stages that the sink has finished, also if it panics.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

/// The host's buffers, which are slow to get, and so are kept from one pass to the next.
#[derive(Debug, Default)]
pub(crate) struct Reserve {
    batches: Vec<HostBatch>,
    memory: Memory,
    blocks: Blocks,
}

pub(crate) fn run(
    plan: &Plan,
    workers: &mut [Worker],
    Reserve { batches, memory, blocks }: &mut Reserve,
    observer: &mut dyn Observer,
) -> Result<Finished, Error> {
    let mut sink = Sink::new(plan, observer)?;
    let pace = &Pace::new(plan, workers.len(), workers[0].max_events);
    while batches.len() < pace.workers {
        batches.push(HostBatch::new(plan, workers[0].max_events)?);
    }
    // On the CPU each thread keeps its own arena, which is in its core's cache.
    let is_shared = pace.workers > workers.len();
    let shares: Vec<_> = workers.chunks_mut(if is_shared { usize::MAX } else { 1 }).map(Shared::new).collect();
    let (ended, memory, blocks) = (&AtomicBool::new(false), &*memory, &*blocks);
    let goes_on = &|| !ended.load(Ordering::Relaxed);

    let is_complete = std::thread::scope(|scope| {
        let _ending = Ending(ended);
        let workers = (shares.iter().cycle().zip(batches))
            .map(|(share, batch)| move |chunk| goes_on().then(|| pass::process(plan, share, batch, chunk)));
        let workers = Pool::start(scope, "worker", workers)?;
        let unpacker = move |_| {
            let (mut unpacker, workers) = (Unpacker::new(plan, pace, memory), workers.clone());
            move |unit| {
                goes_on().then(|| unpacker.unpack(unit).into_iter().map(|chunk| workers.submit(chunk)).collect())
            }
        };
        let unpackers = Pool::start(scope, "unpacker", (0..pace.unpackers).map(unpacker))?;
        let readers = Pool::start(scope, "reader", (0..pace.readers).map(|_| |request| Some(blocks.read(request))))?;

        let ((tickets, in_order), (receipts, from_sink)) = (unbounded(), unbounded());
        let feeder = Feeder::new(pace, unpackers, tickets, from_sink);
        let frame = move || input::frame(plan, pace, &readers, feeder, goes_on);
        Builder::new().name("framer".to_owned()).spawn_scoped(scope, frame).map_err(no_thread)?;
        drain(plan, &mut sink, &in_order, &receipts)
    })?;
    sink.finish(!is_complete)
}

/// What `from` gives next, unless it has ended or the job is stopped first.
fn next<T>(plan: &Plan, from: &Receiver<T>) -> Option<T> {
    loop {
        match from.recv_timeout(PATIENCE) {
            _ if plan.job.is_stopped() => return None,
            Err(RecvTimeoutError::Timeout) => {}
            received => return received.ok(),
        }
    }
}

/// Takes the results in order, and returns whether those were all. A ticket that stays empty means a stop, or a
/// panic that the scope raises again.
fn drain(
    plan: &Plan,
    sink: &mut Sink<'_>,
    units: &Receiver<Ticket<Unpacked>>,
    receipts: &Sender<()>,
) -> Result<bool, Error> {
    while let Some(unit) = next(plan, units) {
        let Some(chunks) = next(plan, &unit) else { return Ok(false) };
        for chunk in chunks {
            let Some(results) = next(plan, &chunk) else { return Ok(false) };
            sink.take(results?)?;
        }
        // The framer has gone once it has sent the last unit.
        let _ = receipts.send(());
    }
    Ok(!plan.job.is_stopped())
}

//! The throughput measurement: the same events many times, from batches that wait in host memory.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

use crate::batch::HostBatch;
use crate::event::{Event, RawEvent};
use crate::plan::Plan;
use crate::threads::on_threads;
use crate::worker::Worker;
use crate::{Error, Summary};

/// Different copies of the input in host memory, so that no batch stays in a cache.
const COPIES: u64 = 4;

/// Batches that hold `events` once, each tried on a worker so that none needs splitting later.
fn prepare(plan: &Plan, worker: &mut Worker, mut events: &[&Event<'_>]) -> Result<Vec<HostBatch>, Error> {
    let mut batches = Vec::new();
    while !events.is_empty() {
        let mut batch = HostBatch::new(plan, worker.max_events)?;
        events = &events[worker.run_some(plan, &mut batch, events, None, false)?..];
        batches.push(batch);
    }
    Ok(batches)
}

/// Processes `raw` `times` times. The clock covers each batch's copy to the device, every kernel, the copy of the
/// decisions and selected objects back, and their counting.
pub(crate) fn run(plan: &Plan, workers: &mut [Worker], raw: &[RawEvent], times: u64) -> Result<Summary, Error> {
    let mut total = Summary::for_lines(plan.line_count());
    let Some(first) = workers.first_mut().filter(|_| !raw.is_empty()) else { return Ok(total) };
    let events = raw.iter().map(|raw| Event::new(plan, raw, None)).collect::<Result<Vec<_>, _>>()?;
    let repeated =
        |times: u64| -> Vec<&Event<'_>> { events.iter().cycle().take(times as usize * events.len()).collect() };

    // A round is the input as many times as fit in a batch, or once.
    let per_round = (first.max_events / events.len()).max(1) as u64;
    let rounds = times / per_round;
    let mut cycle = Vec::new();
    let mut copies = 0;
    while copies < rounds && (cycle.len() as u64) < COPIES {
        cycle.extend(prepare(plan, first, &repeated(per_round))?);
        copies += 1;
    }
    let whole_cycles = rounds.checked_div(copies).unwrap_or(0);
    let rest = prepare(plan, first, &repeated(times - whole_cycles * copies * per_round))?;
    let in_cycles = whole_cycles * cycle.len() as u64;
    let batch_at = |number: u64| match number.checked_sub(in_cycles) {
        Some(beyond) => rest.get(beyond as usize),
        None => cycle.get((number % cycle.len() as u64) as usize),
    };

    // Each worker's first batch sets up its tables and its host memory.
    let warm_ups = on_threads(&mut *workers, |worker| batch_at(0).map(|batch| worker.run(plan, batch)));
    warm_ups.into_iter().flatten().collect::<Result<Vec<_>, _>>()?;

    plan.take_times();
    let next = AtomicU64::new(0);
    let start = Instant::now();
    let summaries = on_threads(workers, |worker| {
        let mut summary = Summary::for_lines(plan.line_count());
        while let Some(batch) = batch_at(next.fetch_add(1, Ordering::Relaxed)).filter(|_| !plan.job.is_stopped()) {
            if !worker.run(plan, batch)? {
                return Err(Error::Job("a batch that fitted its arena once did not fit again".to_owned()));
            }
            worker.results(plan, batch.events).for_each(|(fault, gathered)| summary.count(&gathered, fault.is_some()));
        }
        Ok(summary)
    });
    total.seconds = start.elapsed().as_secs_f64();
    for summary in summaries {
        total.add(&summary?);
    }
    total.interrupted = total.events < times * raw.len() as u64;
    Ok(total)
}

//! One pass over the job's files, with every worker taking chunks in turn.

use std::sync::Mutex;

use hadrix_event_model::Fault;
use hadrix_raw_layout::mdf;
use hadrix_selections::Gathered;

use crate::batch::HostBatch;
use crate::event::{Event, RawEvent};
use crate::plan::Plan;
use crate::reports::Reports;
use crate::sink::{Finished, Results, Sink};
use crate::source::{CHUNK_BYTES, Chunk, Source, Stored};
use crate::turns::{Turns, lock, on_threads};
use crate::worker::Worker;
use crate::{Error, Notice, Observer, Summary, dump};

pub(crate) fn run(plan: &Plan, workers: &mut [Worker], observer: &mut dyn Observer) -> Result<Finished, Error> {
    let source = Mutex::new(Source::new(&plan.job.inputs));
    let sink = Turns::new(Sink::new(plan, observer)?);
    let outcomes = on_threads(workers, |worker| {
        let _guard = sink.stop_on_panic();
        let mut pass = Pass { plan, batch: HostBatch::new(plan, worker.max_events)?, worker, sink: &sink };
        while let Some(chunk) = { lock(&source).next_chunk(pass.worker.max_events) } {
            let number = chunk.number;
            let outcome = pass.chunk(chunk);
            // An error waits for its turn too, so that the first in the input is the one reported.
            match sink.during(number, |_| outcome) {
                Some(Ok(())) => sink.pass(),
                Some(Err(error)) => {
                    sink.stop();
                    return Err(error);
                }
                None => break,
            }
        }
        Ok(())
    });
    outcomes.into_iter().collect::<Result<(), Error>>()?;
    sink.into_inner().finish()
}

/// One worker's share of a pass.
struct Pass<'a, 'b> {
    plan: &'a Plan,
    worker: &'a mut Worker,
    batch: HostBatch,
    sink: &'a Turns<Sink<'b>>,
}

impl Pass<'_, '_> {
    fn chunk(&mut self, chunk: Chunk) -> Result<(), Error> {
        let mut records = chunk.records.into_iter();
        while records.len() != 0 {
            let mut results = Results { summary: Summary::for_lines(self.plan.line_count()), ..Results::default() };
            let (raw, damage) = unpack(&mut records, &mut results.input_bytes);
            self.events(&raw, &mut results)?;
            if let Some((input, cause)) = damage {
                let path = self.plan.job.inputs[input].clone();
                if !cause.is_damage() {
                    return Err(Error::Input { path, cause });
                }
                results.summary.skipped += 1;
                results.notices.push(Notice::Skipped(format!("{}: {cause}", path.display())));
            }
            if self.plan.job.repeat.is_some() {
                results.raw = raw;
            }
            match self.sink.during(chunk.number, |sink| sink.take(results)) {
                Some(taken) => taken?,
                None => return Ok(()),
            }
        }
        chunk.failure.map_or(Ok(()), Err)
    }

    fn events(&mut self, raw: &[RawEvent], results: &mut Results) -> Result<(), Error> {
        let plan = self.plan;
        let events = raw.iter().map(|raw| Event::new(plan, raw)).collect::<Result<Vec<_>, _>>()?;
        let events: Vec<&Event<'_>> = events.iter().collect();
        let mut left = &events[..];
        let mut attempt = left.len();
        while !left.is_empty() {
            let count = self.worker.run_some(plan, &mut self.batch, &left[..attempt.min(left.len())])?;
            if plan.reads_back {
                self.worker.read_back(count, &mut results.hits, &mut results.tracks)?;
            }
            for (event, (fault, gathered)) in left.iter().zip(self.worker.results(plan, count)) {
                record(plan, event, fault, &gathered, results)?;
            }
            // After a split, grow again step by step, so that a run of large events is not packed over and over.
            (left, attempt) = (&left[count..], 2 * count);
        }
        Ok(())
    }
}

/// Unpacks records up to the first that cannot be, which is returned too, or until they take a chunk's bytes.
fn unpack(
    records: &mut impl Iterator<Item = Stored>,
    input_bytes: &mut u64,
) -> (Vec<RawEvent>, Option<(usize, mdf::Error)>) {
    let (mut events, mut bytes) = (Vec::new(), 0);
    while bytes < CHUNK_BYTES {
        let Some((input, record)) = records.next() else { break };
        *input_bytes += record.as_ref().map_or_else(mdf::Error::skipped, |record| record.stored_len() as u64);
        match record.and_then(mdf::Record::unpack) {
            Ok(banks) => {
                bytes += banks.body_len();
                events.push(RawEvent { input, banks });
            }
            Err(cause) => return (events, Some((input, cause))),
        }
    }
    (events, None)
}

/// Counts one event, and adds it to the outputs.
fn record(
    plan: &Plan,
    event: &Event<'_>,
    mut fault: Option<Fault>,
    gathered: &Gathered<'_>,
    results: &mut Results,
) -> Result<(), Error> {
    let to_write = plan.job.output.is_some() && (fault.is_some() || gathered.fired().next().is_some());
    // Whether an event is marked must not depend on whether it is written.
    if to_write || Reports::may_overflow(gathered) {
        let reports = Reports::new(plan.line_count(), gathered, fault).map_err(|cause| event.error(cause))?;
        fault = reports.fault;
        if to_write {
            reports.write(event, &mut results.records)?;
            results.summary.written += 1;
        }
    }
    results.summary.count(gathered, fault.is_some());
    if let Some(fault) = fault {
        let cause: &dyn std::fmt::Display = event.odin.as_ref().err().map_or(&fault, |cause| cause);
        results.notices.push(Notice::Marked(format!("{event} is kept and marked: {cause}")));
    } else if plan.velo.is_some() && event.velo.is_absent() {
        results.oddities.no_velo.add(event, 1);
    } else if event.velo.missing_sensors() != 0 {
        results.oddities.missing_sensors.add(event, 1);
    }
    if plan.velo.is_some()
        && event.is_from_built_in_geometry()
        && plan.job.geometry.as_ref().is_some_and(|given| !given.is_built_in())
    {
        results.oddities.other_geometry.add(event, 1);
    }
    results.events.push((event.odin().run, event.odin().event, fault));
    if plan.job.dump.is_some() {
        let mut text = std::mem::take(&mut results.dump);
        let result = results.event(results.events.len() - 1);
        dump::write(&mut text, &result, plan.selector.lines(), gathered).map_err(|cause| event.error(cause))?;
        results.dump = text;
    }
    Ok(())
}

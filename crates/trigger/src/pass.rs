//! What a worker makes of a chunk of the input.

use hadrix_event_model::Fault;
use hadrix_raw_layout::any::Event as Stored;
use hadrix_reconstruction::{Banks, Stage};
use hadrix_selections::Gathered;

use crate::batch::HostBatch;
use crate::event::{Event, RawEvent};
use crate::plan::Plan;
use crate::reports::{self, Reported, Reports};
use crate::sink::Results;
use crate::threads::Shared;
use crate::unpack::{Chunk, Piece};
use crate::worker::Worker;
use crate::{Error, Notice, Summary, dump};

/// In a longer slice, finding the banks of the kept events one by one could cost more than listing all.
const MOST_SPARSE_EVENTS: usize = 2048;

/// The events of the record at hand, which a TAE group has several of.
#[derive(Default)]
struct Group<'a> {
    events: Vec<Reported<'a>>,
    is_kept: bool,
}

/// What stands for each event of a chunk whose packet is on the device, if the host need not look at their banks.
fn alike(plan: &Plan, chunk: &Chunk) -> Option<Banks<'static>> {
    match (&chunk.mep, &chunk.pieces[..]) {
        (Some(_), [Piece::Slice(_, slice)]) if slice.range().len() <= MOST_SPARSE_EVENTS => {
            plan.reconstruction.as_ref()?.banks_of_each_in(slice, plan.job.source_rule)
        }
        _ => None,
    }
}

pub(crate) fn process(
    plan: &Plan,
    workers: &Shared<&mut Worker>,
    batch: &mut HostBatch,
    chunk: Chunk,
) -> Result<Results, Error> {
    let summary = Summary { input_bytes: chunk.input_bytes, ..Summary::for_lines(plan.line_count()) };
    let mut results = Results { summary, ..Results::default() };
    // Each damaged stretch, and the number of events before it.
    let (mut raw, mut skipped, mut failure) = (Vec::new(), Vec::new(), None);
    let known = alike(plan, &chunk);
    for piece in chunk.pieces {
        match piece {
            Piece::Record(input, events) => {
                raw.extend(events.map(|event| RawEvent { input, stored: Stored::Mdf(event) }))
            }
            Piece::Slice(input, slice) => {
                let event = |event| RawEvent { input, stored: Stored::Mep(event) };
                if known.is_some() {
                    raw.extend(slice.sparse_events().map(event))
                } else {
                    raw.extend(slice.events().map(event))
                }
            }
            Piece::Skipped(message) => skipped.push((raw.len(), Notice::Skipped(message))),
            Piece::Failure(error) => {
                failure = Some(error);
                break;
            }
        }
    }
    results.summary.skipped = skipped.len() as u64;
    let mut skipped = skipped.into_iter().peekable();
    let with = |known| raw.iter().map(|raw| Event::new(plan, raw, known)).collect::<Result<Vec<_>, _>>();
    let mut events = with(known.as_ref())?;
    // A batch with an unreadable ODIN bank goes in parts, and so needs its banks after all.
    if known.is_some() && events.iter().any(|event| event.odin.is_err()) {
        events = with(None)?;
    }
    if let Some(error) = failure {
        return Err(error);
    }

    let events: Vec<&Event<'_>> = events.iter().collect();
    let (mut left, mut attempt, mut group) = (&events[..], events.len(), Group::default());
    while !left.is_empty() {
        let (next, mep) = (&left[..attempt.min(left.len()).min(batch.max_events())], chunk.mep.as_ref());
        // Another thread's batch can have the stream while this one is filled.
        let is_filled = batch.fill(plan, next, mep)?;
        let mut worker = workers.borrow();
        let count = worker.run_some(plan, batch, next, mep, is_filled)?;
        results.summary.fed_whole += if batch.is_in_mep { count as u64 } else { 0 };
        if plan.reads_back {
            worker.read_back(count, &mut results.found)?;
        }
        results.summary.candidate_rows += worker.read_candidates(plan, count, &mut results.candidates)?;
        for (event, (fault, gathered)) in left.iter().zip(worker.results(plan, count)) {
            while let Some((_, notice)) = skipped.next_if(|(before, _)| *before == results.events.len()) {
                results.notices.push(notice);
            }
            let fault = report(plan, event, fault, &gathered, &mut group, &mut results)?;
            record(plan, event, fault, &gathered, &mut results)?;
        }
        // After a split, grow again step by step, so that a run of large events is not packed over and over.
        (left, attempt) = (&left[count..], 2 * count);
    }
    results.notices.extend(skipped.map(|(_, notice)| notice));
    if plan.job.repeat.is_some() {
        results.raw = raw;
    }
    Ok(results)
}

/// Adds a selected or marked event to the output, with the rest of its TAE group. Returns its fault, which may now
/// be that its reports overflow.
fn report<'a>(
    plan: &Plan,
    event: &'a Event<'a>,
    mut fault: Option<Fault>,
    gathered: &Gathered<'_>,
    group: &mut Group<'a>,
    results: &mut Results,
) -> Result<Option<Fault>, Error> {
    let crossing = event.raw.crossing();
    group.is_kept |= fault.is_some() || gathered.fired().next().is_some();
    let may_be_written = plan.job.output.is_some() && (group.is_kept || crossing.is_some());
    // Whether an event is marked must not depend on whether it is written.
    if may_be_written || Reports::may_overflow(gathered) {
        let reports = Reports::new(plan.line_count(), gathered, fault).map_err(|cause| event.error(cause))?;
        fault = reports.fault;
        if may_be_written {
            group.events.push(reports.attach(event, plan.selector.lines(), plan.names.key())?);
        }
    }
    if crossing.is_none_or(|crossing| crossing.index + 1 == crossing.count) {
        if std::mem::take(&mut group.is_kept) {
            match reports::write(&group.events, &mut results.records) {
                Ok(()) => results.summary.written += group.events.len() as u64,
                Err(cause) if plan.job.strict => return Err(event.error(cause)),
                Err(cause) => {
                    results.summary.unwritten += group.events.len() as u64;
                    results.notices.push(Notice::Unwritten(format!("{event} cannot be written as MDF: {cause}")));
                }
            }
        }
        group.events.clear();
    }
    Ok(fault)
}

/// Counts one event, and adds it to the dump.
fn record(
    plan: &Plan,
    event: &Event<'_>,
    fault: Option<Fault>,
    gathered: &Gathered<'_>,
    results: &mut Results,
) -> Result<(), Error> {
    results.summary.count(gathered, fault.is_some());
    if let Some(fault) = fault {
        let cause: &dyn std::fmt::Display = event.odin.as_ref().err().map_or(&fault, |cause| cause);
        results.notices.push(Notice::Marked(format!("{event} is kept and marked: {cause}")));
    } else {
        for detector in plan.missed_if_absent.detectors().filter(|&detector| event.banks.is_absent(detector)) {
            results.oddities.absent[detector as usize].add(event, 1);
        }
        if event.banks.missing_velo_sensors() != 0 {
            results.oddities.missing_sensors.add(event, 1);
        }
    }
    if plan.stages().iter().any(|stage| stage != Stage::GecCount)
        && event.is_from_built_in_geometry()
        && plan.job.geometry.as_ref().is_some_and(|given| !given.is_built_in())
    {
        results.oddities.other_geometry.add(event, 1);
    }
    results.events.push((event.odin().run, event.odin().event, fault));
    if plan.job.dump.is_some() {
        let mut text = std::mem::take(&mut results.dump);
        let result = results.event(plan, results.events.len() - 1);
        dump::write(&mut text, &result, plan.selector.lines(), gathered).map_err(|cause| event.error(cause))?;
        results.dump = text;
    }
    Ok(())
}

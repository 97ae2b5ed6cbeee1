//! Turns what the lines selected into report banks. It knows no kind of container.

use std::collections::HashMap;

use hadrix_event_model::Fault;
use hadrix_event_model::device::batch::FAULT_TOO_MANY_SELECTED;
use hadrix_raw_layout::reports::{
    DecReports, LineReport, Links, Object, ReportError, RoutingBits, SelReports, is_hlt1_report,
};
use hadrix_raw_layout::{Bank, OwnedBank, mdf};
use hadrix_selections::{Candidate, Gathered, Lines, SelectedObject};

use crate::Error;
use crate::event::Event;

/// What Allen writes as the task and the execution stage of the first-level trigger.
const HLT1: u8 = 1;

/// Reports of fewer gathered words and candidates than this cannot reach any of the format's 16-bit limits.
const SURELY_FITS: usize = 30_000;

/// The objects of a report, each stored once.
#[derive(Default)]
struct Objects<'a> {
    found: Vec<&'a SelectedObject<'a>>,
    places: HashMap<u64, usize>,
}

impl<'a> Objects<'a> {
    fn add(&mut self, object: &'a SelectedObject<'a>) {
        if self.places.insert(object.identity, 0).is_none() {
            self.found.push(object);
            object.parts.iter().for_each(|part| self.add(part));
        }
    }

    /// Numbers them from `first` on, in Allen's order: objects with parts first, and each class together.
    fn number(&mut self, first: usize) {
        self.found.sort_by_key(|object| (object.parts.is_empty(), std::cmp::Reverse(object.class)));
        self.places.extend(self.found.iter().zip(first..).map(|(object, place)| (object.identity, place)));
    }

    fn place(&self, object: &SelectedObject<'_>) -> u32 {
        self.places[&object.identity] as u32
    }

    fn encode(&self, object: &SelectedObject<'_>) -> Object {
        let links = if object.own_ids.is_empty() {
            Links::Objects(object.parts.iter().map(|part| self.place(part)).collect())
        } else {
            Links::Hits([bytemuck::cast_slice(object.own_ids).to_vec()].into())
        };
        Object { class: object.class, values: object.values.into(), extra: Vec::new(), links }
    }
}

/// The report with at most the first `limit` candidates of each line. `lines` has the fired ones, by ascending ID.
fn sel_reports(lines: &[(u16, Vec<&Candidate<'_>>)], limit: usize) -> Result<Vec<OwnedBank>, ReportError> {
    let mut objects = Objects::default();
    lines
        .iter()
        .flat_map(|(_, candidates)| candidates.iter().take(limit))
        .for_each(|candidate| objects.add(&candidate.object));
    objects.number(lines.len());
    let selections = lines.iter().map(|(id, candidates)| {
        Object::selection(*id, candidates.iter().take(limit).map(|candidate| objects.place(&candidate.object)))
    });
    SelReports { objects: selections.chain(objects.found.iter().map(|object| objects.encode(object))).collect() }
        .encode()
}

/// One event's reports.
pub(crate) struct Reports {
    /// Each line's number of candidates.
    counts: Vec<u32>,
    selections: Vec<OwnedBank>,
    /// The event's fault, which may be that candidates had to be dropped.
    pub fault: Option<Fault>,
}

impl Reports {
    /// Whether [`new`](Self::new) might have to drop candidates.
    pub fn may_overflow(gathered: &Gathered<'_>) -> bool {
        gathered.word_count() + gathered.fired().map(|(_, count)| count as usize).sum::<usize>() >= SURELY_FITS
    }

    /// If the format cannot hold every candidate, each line keeps its first n, for the largest n that fits.
    pub fn new(line_count: usize, gathered: &Gathered<'_>, fault: Option<Fault>) -> Result<Self, ReportError> {
        let mut counts = vec![0; line_count];
        gathered.fired().for_each(|(line, count)| counts[line] = count);
        let candidates: Vec<Candidate<'_>> = gathered.candidates().collect();
        let mut lines: Vec<(u16, Vec<&Candidate<'_>>)> = (1..).zip(vec![Vec::new(); line_count]).collect();
        for candidate in &candidates {
            candidate.lines().for_each(|line| lines[line].1.push(candidate));
        }
        lines.retain(|(id, _)| counts[usize::from(*id) - 1] != 0);

        match sel_reports(&lines, usize::MAX) {
            Err(error) if error.is_too_large() => {}
            whole => return Ok(Self { counts, selections: whole?, fault }),
        }
        let (mut fits, mut too_many) = (0, candidates.len());
        while too_many - fits > 1 {
            let limit = fits.midpoint(too_many);
            *(if sel_reports(&lines, limit).is_ok() { &mut fits } else { &mut too_many }) = limit;
        }
        let fault = fault.or(Fault::from_status(Fault::status(FAULT_TOO_MANY_SELECTED, 0)));
        Ok(Self { counts, selections: sel_reports(&lines, fits)?, fault })
    }

    /// The event with these reports. `key` stands for the lines' names.
    pub fn attach<'a>(self, event: &'a Event<'a>, lines: &Lines, key: u32) -> Result<Reported<'a>, Error> {
        let fired = self.counts.iter().enumerate().filter(|(_, count)| **count != 0);
        let mut routing = RoutingBits([fired.fold(0, |word, (line, _)| word | lines.routing_bits(line)), 0, 0]);
        let lines = (1..).zip(&self.counts);
        let lines = lines.map(|(id, &candidates)| LineReport {
            id,
            decision: candidates != 0,
            errors: 0,
            candidates,
            stage: HLT1,
        });
        let decisions = DecReports { key, tck: event.odin().tck, task_id: HLT1.into(), lines: lines.collect() };
        let decisions = decisions.encode().map_err(|cause| event.error(cause))?;
        if let Some(fault) = self.fault {
            let bit = if fault.is_corrupt() { RoutingBits::ERROR_BANKS } else { RoutingBits::LARGE_EVENT };
            routing.set(bit).map_err(|cause| event.error(cause))?;
        }
        let identity = event.odin.as_ref().map_or(event.raw.header(), mdf::Header::from);
        let header = mdf::Header { trigger_mask: routing.trigger_mask(), ..identity };
        Ok(Reported {
            event,
            header,
            reports: [decisions, routing.encode()].into_iter().chain(self.selections).collect(),
        })
    }
}

/// An event as it is written.
pub(crate) struct Reported<'a> {
    event: &'a Event<'a>,
    header: mdf::Header,
    reports: Vec<OwnedBank>,
}

impl Reported<'_> {
    /// Its own banks, less any earlier first-level reports, and then the new ones.
    fn banks(&self) -> impl Iterator<Item = Bank<'_>> {
        self.event
            .raw
            .stored
            .banks()
            .filter(|bank| !is_hlt1_report(bank))
            .chain(self.reports.iter().map(OwnedBank::as_bank))
    }

    fn bx(&self) -> Option<i32> {
        self.event.raw.crossing().map(|crossing| crossing.bx)
    }
}

/// Appends the record of one event, or of the crossings of a TAE group.
pub(crate) fn write(events: &[Reported<'_>], out: &mut Vec<u8>) -> Result<(), mdf::WriteError> {
    let Some(central) = events.iter().min_by_key(|event| event.bx().map(i32::unsigned_abs)) else { return Ok(()) };
    let options = mdf::WriteOptions::default();
    match central.bx() {
        None => mdf::encode_record(out, &central.header, central.banks(), options),
        Some(_) => {
            mdf::encode_group(out, &central.header, events.iter().map(|it| (it.bx().unwrap_or(0), it.banks())), options)
        }
    }
}

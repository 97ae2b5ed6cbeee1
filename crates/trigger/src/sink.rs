//! Takes the workers' results in the order of the input: counts them, writes them, and tells the observer.

use std::path::PathBuf;

use hadrix_event_model::{Detector, Fault};
use hadrix_files::AtomicFile;
use hadrix_reconstruction::Reconstructed;
use hadrix_tables::{Rows, Writer};

use crate::event::RawEvent;
use crate::plan::Plan;
use crate::{Error, EventContainers, EventResult, Notice, Observer, Summary};

/// The most input that a repeated run keeps in memory.
const MAX_KEPT_BYTES: usize = 4 << 30;
/// The most events of a repeated run, so that no count of candidates overflows.
const MAX_REPEATED_EVENTS: u64 = 1 << 48;

/// What a worker made of some consecutive records.
#[derive(Default)]
pub(crate) struct Results {
    pub summary: Summary,
    pub notices: Vec<Notice>,
    /// Each event's run, number and fault.
    pub events: Vec<(u32, u64, Option<Fault>)>,
    pub found: Reconstructed,
    pub records: Vec<u8>,
    pub candidates: Rows,
    pub dump: Vec<u8>,
    pub oddities: Oddities,
    pub raw: Vec<RawEvent>,
}

impl Results {
    pub fn event<'a>(&'a self, plan: &'a Plan, index: usize) -> EventResult<'a> {
        let (run, event, fault) = self.events[index];
        let found = &self.found;
        EventResult {
            run,
            event,
            fault,
            gec_count: found.gec_counts.get(index).copied(),
            passes_gec: found.passes_gec.get(index).copied(),
            velo_hits: found.velo_hits.event(index),
            ut_hits: found.ut_hits.event(index),
            scifi_hits: found.scifi_hits.event(index),
            muon_hits: found.muon_hits.event(index),
            velo_tracks: found.velo_tracks.event(index),
            primary_vertices: found.primary_vertices.event(index),
            containers: EventContainers { containers: &plan.containers, found, event: index },
        }
    }
}

/// How many events have something odd about them, and where the first is.
#[derive(Default)]
pub(crate) struct Oddity(Option<(String, u64)>);

impl Oddity {
    pub fn add(&mut self, place: impl std::fmt::Display, count: u64) {
        self.0.get_or_insert_with(|| (place.to_string(), 0)).1 += count;
    }

    fn merge(&mut self, later: Self) {
        later.0.into_iter().for_each(|(place, count)| self.add(place, count));
    }

    fn notice(self, what: &str) -> Option<Notice> {
        self.0.map(|(first, count)| match count {
            1 => Notice::Warning(format!("{first}: {what}")),
            _ => Notice::Warning(format!("{first}, and {} more: {what}", count - 1)),
        })
    }
}

#[derive(Default)]
pub(crate) struct Oddities {
    /// For each detector, the events without its banks.
    pub absent: [Oddity; Detector::ALL.len()],
    pub missing_sensors: Oddity,
    pub other_geometry: Oddity,
}

/// What a pass leaves.
pub(crate) struct Finished {
    pub summary: Summary,
    /// For a repeated run, the events.
    pub events: Vec<RawEvent>,
    /// The outputs, whole but still without their names.
    pub files: Vec<AtomicFile>,
}

pub(crate) struct Sink<'a> {
    plan: &'a Plan,
    observer: &'a mut dyn Observer,
    output: Option<AtomicFile>,
    candidates: Option<Writer>,
    dump: Option<AtomicFile>,
    names: Option<AtomicFile>,
    summary: Summary,
    oddities: Oddities,
    kept: Vec<RawEvent>,
    kept_bytes: usize,
}

impl<'a> Sink<'a> {
    pub fn new(plan: &'a Plan, observer: &'a mut dyn Observer) -> Result<Self, Error> {
        let output = plan.job.output.as_deref().map(AtomicFile::create).transpose()?;
        Ok(Self {
            plan,
            observer,
            output,
            names: plan.create_names()?,
            candidates: plan.candidates.as_ref().map(|it| it.schema.create()).transpose()?,
            dump: plan.job.dump.as_deref().map(AtomicFile::create).transpose()?,
            summary: Summary::for_lines(plan.line_count()),
            oddities: Oddities::default(),
            kept: Vec::new(),
            kept_bytes: 0,
        })
    }

    pub fn take(&mut self, results: Results) -> Result<(), Error> {
        results.notices.iter().for_each(|notice| self.observer.notice(notice));
        (0..results.events.len())
            .try_for_each(|index| self.observer.event(&results.event(self.plan, index)))
            .map_err(Error::Observer)?;
        self.output.iter_mut().try_for_each(|file| file.append(&results.records))?;
        self.candidates.iter_mut().try_for_each(|table| table.append(&results.candidates))?;
        self.dump.iter_mut().try_for_each(|file| file.append(&results.dump))?;
        self.summary.add(&results.summary);
        self.oddities.absent.iter_mut().zip(results.oddities.absent).for_each(|(all, later)| all.merge(later));
        self.oddities.missing_sensors.merge(results.oddities.missing_sensors);
        self.oddities.other_geometry.merge(results.oddities.other_geometry);
        self.observer.progress(results.summary.input_bytes);

        self.kept_bytes +=
            results.raw.iter().map(|event| size_of::<RawEvent>() + event.stored.body_len()).sum::<usize>();
        self.kept.extend(results.raw);
        if self.kept_bytes > MAX_KEPT_BYTES {
            return Err(Error::Job(
                "a repeated run holds its input in memory, at most 4 GiB of it; give it less".to_owned(),
            ));
        }
        match self.plan.job.repeat {
            Some(times) if times.saturating_mul(self.summary.events) > MAX_REPEATED_EVENTS => {
                Err(Error::Job(format!("{times} repetitions are more than can be counted")))
            }
            _ => Ok(()),
        }
    }

    pub fn finish(mut self, interrupted: bool) -> Result<Finished, Error> {
        self.summary.interrupted = interrupted;
        let Oddities { absent, missing_sensors, other_geometry } = self.oddities;
        for (oddity, detector) in absent.into_iter().zip(Detector::ALL) {
            let notice = oddity.notice(&format!("there are no {detector} banks, so the lines saw no {detector} hits"));
            notice.iter().for_each(|notice| self.observer.notice(notice));
        }
        let notices = [
            missing_sensors.notice("some VELO sensors sent no bank, so hits and tracks may be missing"),
            other_geometry.notice("simulated with the built-in geometry, but reconstructed with the one given"),
            (self.summary.events + self.summary.skipped == 0 && !interrupted)
                .then(|| Notice::Warning("the input holds no events".to_owned())),
        ];
        notices.iter().flatten().for_each(|notice| self.observer.notice(notice));
        if self.summary.events != 0 {
            let is_empty =
                |path: &&PathBuf| path.metadata().is_ok_and(|metadata| metadata.is_file() && metadata.len() == 0);
            let mut empty = Oddity::default();
            self.plan.job.inputs.iter().filter(is_empty).for_each(|path| empty.add(path.display(), 1));
            empty.notice("the file is empty").iter().for_each(|notice| self.observer.notice(notice));
        }
        let table = self.candidates.map(Writer::finish).transpose()?;
        let mut files: Vec<AtomicFile> = [self.output, table, self.dump, self.names].into_iter().flatten().collect();
        files.iter_mut().try_for_each(AtomicFile::sync)?;
        Ok(Finished { summary: self.summary, events: self.kept, files })
    }
}

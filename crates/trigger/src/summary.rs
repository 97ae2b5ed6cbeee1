//! The counts of a run.

use hadrix_selections::Gathered;

use crate::{Rate, StageTime};

/// What one line selected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineSummary {
    /// Its name.
    pub name: String,
    /// Events in which it fired.
    pub events: u64,
    /// Those of them in which no other line fired.
    pub exclusive: u64,
    /// Objects that it selected. For a line on events, the same as `events`.
    pub candidates: u64,
}

/// What a run did. With [`Job::repeat`](crate::Job::repeat), the counts of events and the time are those of the
/// repetitions.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// Events processed.
    pub events: u64,
    /// Those without their repetitions, which add nothing to what is known of a rate.
    pub distinct_events: u64,
    /// Events in which any line fired.
    pub selected: u64,
    /// Events kept because of a [`Fault`](hadrix_event_model::Fault).
    pub marked: u64,
    /// Damaged stretches of the input that were left out, each of one record or more.
    pub skipped: u64,
    /// Events that were kept, but are missing from the output because MDF cannot hold them.
    pub unwritten: u64,
    /// Events written to the output.
    pub written: u64,
    /// Rows written to the table of candidates.
    pub candidate_rows: u64,
    /// Bytes of the input that were read for them, as stored.
    pub input_bytes: u64,
    /// Events that the device took from a whole MEP.
    pub fed_whole: u64,
    /// Inputs that an earlier run with these [`parts`](crate::Job::parts) had finished.
    pub files_skipped: u64,
    /// Their events. They are in every count but `input_bytes`.
    pub earlier_events: u64,
    /// Whether [`Job::stop`](crate::Job::stop) ended the run before the input did.
    pub interrupted: bool,
    /// The lines, in the order of their IDs.
    pub lines: Vec<LineSummary>,
    /// The time from the first read to the last result, without start-up.
    pub seconds: f64,
    /// With [`Job::time_stages`](crate::Job::time_stages), the stages that ran.
    pub stages: Vec<StageTime>,
    /// The configuration's rate of the events that enter the trigger, in Hz.
    pub input_rate: f64,
}

impl Summary {
    pub(crate) fn for_lines(count: usize) -> Self {
        Self { lines: vec![LineSummary::default(); count], ..Self::default() }
    }

    /// The throughput.
    pub fn events_per_second(&self) -> f64 {
        let events = self.events - self.earlier_events;
        if events == 0 { 0.0 } else { events as f64 / self.seconds }
    }

    /// The rate that goes with one of its counts of events, such as [`selected`](Self::selected), unless there were no
    /// events at all.
    pub fn rate(&self, events: u64) -> Option<Rate> {
        (self.events != 0).then(|| Rate::new(events as f64 / self.events as f64, self.distinct_events, self.input_rate))
    }

    /// Whether any event was marked or left unwritten, or any record skipped.
    pub fn has_caveat(&self) -> bool {
        self.marked + self.skipped + self.unwritten != 0
    }

    pub(crate) fn count(&mut self, gathered: &Gathered<'_>, marked: bool) {
        let (mut fired, mut last) = (0, 0);
        for (line, candidates) in gathered.fired() {
            self.lines[line].events += 1;
            self.lines[line].candidates += u64::from(candidates);
            (fired, last) = (fired + 1, line);
        }
        if fired == 1 {
            self.lines[last].exclusive += 1;
        }
        self.events += 1;
        self.selected += u64::from(fired != 0);
        self.marked += u64::from(marked);
    }

    pub(crate) fn add(&mut self, other: &Self) {
        self.events += other.events;
        self.selected += other.selected;
        self.marked += other.marked;
        self.skipped += other.skipped;
        self.unwritten += other.unwritten;
        self.written += other.written;
        self.candidate_rows += other.candidate_rows;
        self.input_bytes += other.input_bytes;
        self.fed_whole += other.fed_whole;
        for (line, more) in self.lines.iter_mut().zip(&other.lines) {
            line.events += more.events;
            line.exclusive += more.exclusive;
            line.candidates += more.candidates;
        }
    }
}

//! What is remembered of an input that is finished.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{Error, EventResult, LineSummary, Notice, Observer, ObserverError, Summary};

/// Of the notices that every record of an input might give, so many are kept.
const MOST_NOTICES: usize = 100;
/// A notice is stored with the place of its kind here.
const KINDS: [fn(String) -> Notice; 4] = [Notice::Warning, Notice::Skipped, Notice::Marked, Notice::Unwritten];

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Record {
    /// For a person who looks into the folder.
    input: String,
    /// Of the program, the job's settings and the input.
    pub key: String,
    /// The length of each part.
    pub lengths: Vec<u64>,
    counts: BTreeMap<String, u64>,
    /// Each one's events, exclusive events and candidates.
    lines: Vec<[u64; 3]>,
    notices: Vec<(usize, String)>,
}

/// Those that are stored, with their names.
fn counts(summary: &mut Summary) -> [(&'static str, &mut u64); 9] {
    [
        ("events", &mut summary.events),
        ("selected", &mut summary.selected),
        ("marked", &mut summary.marked),
        ("skipped", &mut summary.skipped),
        ("unwritten", &mut summary.unwritten),
        ("written", &mut summary.written),
        ("candidate_rows", &mut summary.candidate_rows),
        ("input_bytes", &mut summary.input_bytes),
        ("fed_whole", &mut summary.fed_whole),
    ]
}

impl Record {
    pub fn to_json(&self) -> String {
        format!("{}\n", serde_json::json!(self))
    }

    pub fn from_json(text: &str) -> Option<Self> {
        let is_whole =
            |it: &Self| counts(&mut Summary::default()).iter().all(|(name, _)| it.counts.contains_key(*name));
        serde_json::from_str(text).ok().filter(is_whole)
    }

    pub fn summary(&self) -> Summary {
        let line = |&[events, exclusive, candidates]: &[u64; 3]| LineSummary {
            name: String::new(),
            events,
            exclusive,
            candidates,
        };
        let mut summary = Summary { lines: self.lines.iter().map(line).collect(), ..Summary::default() };
        counts(&mut summary).into_iter().for_each(|(name, count)| *count = self.counts[name]);
        summary
    }

    /// Gives `observer` the notices of all, with the warnings first.
    pub fn tell<'a>(records: impl Iterator<Item = &'a Self> + Clone, observer: &mut dyn Observer) {
        let all = records.flat_map(|record| &record.notices);
        for (kind, message) in all.clone().filter(|it| it.0 == 0).chain(all.filter(|it| it.0 != 0)) {
            observer.notice(&KINDS[kind % KINDS.len()](message.clone()));
        }
    }
}

/// Observes the run of one input.
pub(super) struct Notes<'a> {
    progress: &'a mut (dyn FnMut(u64) -> Result<(), Error> + Send),
    failure: Option<Error>,
    notices: Vec<(usize, String)>,
    dropped: u64,
}

impl<'a> Notes<'a> {
    /// An error of `progress` ends the run.
    pub fn new(progress: &'a mut (dyn FnMut(u64) -> Result<(), Error> + Send)) -> Self {
        Self { progress, failure: None, notices: Vec::new(), dropped: 0 }
    }

    /// The record of a run that was not stopped, as yet without its key and its lengths.
    pub fn finish(self, input: &Path, summary: Result<Summary, Error>) -> Result<Option<Record>, Error> {
        let Self { failure, mut notices, dropped, .. } = self;
        let (mut summary, input) = (failure.map_or(summary, Err)?, input.display().to_string());
        if summary.events + summary.skipped == 0 {
            notices = vec![(0, format!("{input} holds no events"))];
        }
        notices.extend((dropped != 0).then(|| (0, format!("{input}: {dropped} more warnings were not kept"))));
        Ok((!summary.interrupted).then(|| Record {
            input,
            counts: counts(&mut summary).map(|(name, count)| (name.to_owned(), *count)).into(),
            lines: summary.lines.iter().map(|line| [line.events, line.exclusive, line.candidates]).collect(),
            notices,
            ..Record::default()
        }))
    }
}

impl Observer for Notes<'_> {
    fn event(&mut self, _: &EventResult<'_>) -> Result<(), ObserverError> {
        self.failure.as_ref().map_or(Ok(()), |failure| Err(failure.to_string().into()))
    }

    fn notice(&mut self, notice: &Notice) {
        let kind = KINDS.iter().position(|kind| kind(notice.to_string()) == *notice).unwrap_or(0);
        if kind == 0 || self.notices.len() < MOST_NOTICES {
            self.notices.push((kind, notice.to_string()));
        } else {
            self.dropped += 1;
        }
    }

    fn progress(&mut self, bytes: u64) {
        if self.failure.is_none() {
            self.failure = (self.progress)(bytes).err();
        }
    }
}

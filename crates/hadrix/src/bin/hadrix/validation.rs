//! Scores a run's tracks against a folder of truth.

use std::path::{Path, PathBuf};

use anyhow::Result;
use hadrix::event_model::{IdEncoding, LhcbId};
use hadrix::simulation::{TrackChecker, TrackReport, TruthFolder};
use hadrix::trigger::EventResult;

use crate::outcome::{Warnings, count};

/// With more ghosts than this, the truth is probably of other events.
const SUSPICIOUS_GHOST_RATE: f64 = 0.5;

pub struct Validation {
    path: PathBuf,
    folder: TruthFolder,
    checker: TrackChecker,
    without_truth: u64,
}

impl Validation {
    pub fn open(path: &Path, encoding: IdEncoding) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            folder: TruthFolder::open(path)?,
            checker: TrackChecker::for_encoding(encoding),
            without_truth: 0,
        })
    }

    /// A marked event counts too: its particles were not found.
    pub fn add(&mut self, event: &EventResult<'_>) -> Result<()> {
        match self.folder.particles(event.run, event.event)? {
            Some(particles) => {
                let tracks = event.velo_tracks.into_iter().flat_map(|tracks| tracks.iter());
                self.checker.add_event(&particles, tracks.map(|track| -> &[LhcbId] { track.ids }));
            }
            None => self.without_truth += 1,
        }
        Ok(())
    }

    /// The report, and its text.
    pub fn finish(self, warnings: &mut Warnings) -> (TrackReport, String) {
        let (report, path) = (self.checker.report(), self.path.display());
        if report.events == 0 {
            warnings
                .add(format!("{path} has no truth for any of these events; it needs files named tracks/RUN_EVENT.bin"));
        } else if report.ghost_rate.is_some_and(|rate| rate > SUSPICIOUS_GHOST_RATE) {
            warnings.add(format!(
                "most tracks match nothing in {path}; is it the truth of these events, and the geometry theirs?"
            ));
        }
        let mut text = format!("{report}").trim_end().to_owned() + "\n";
        if self.without_truth != 0 {
            text += &format!("Left out for want of a truth file: {}.\n", count(self.without_truth, "event"));
        }
        (report, text)
    }
}

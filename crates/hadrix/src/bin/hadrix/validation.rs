//! Scores a run's tracks against a folder of truth.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use hadrix::event_model::device::velo::VELO_ID_ROW_FRACTION;
use hadrix::event_model::{IdEncoding, LhcbId};
use hadrix::plot::words::count;
use hadrix::simulation::{Particle, TrackChecker, TrackReport, TruthFolder};
use hadrix::trigger::EventResult;

use crate::outcome::Warnings;

/// With more ghosts than this, the geometry is probably wrong.
const SUSPICIOUS_GHOST_RATE: f64 = 0.5;

/// The share of an event's true hits that may be missing from its clusters.
const MAX_MISSING_HITS: f64 = 0.05;
/// The bits of a VELO ID that name the pixel in any encoding.
const PIXEL_BITS: u32 = VELO_ID_ROW_FRACTION - 1;

/// Whether the event has the hits that these particles are said to have left.
fn fits(particles: &[Particle], hits: &[LhcbId]) -> bool {
    let pixels: HashSet<u32> = hits.iter().map(|id| id.0 & PIXEL_BITS).collect();
    let true_hits = || particles.iter().flat_map(|particle| &particle.velo_ids);
    let missing = true_hits().filter(|id| !pixels.contains(&(id.0 & PIXEL_BITS))).count();
    missing as f64 <= MAX_MISSING_HITS * true_hits().count() as f64
}

pub struct Validation {
    path: PathBuf,
    folder: TruthFolder,
    checker: TrackChecker,
    without_truth: u64,
    marked: u64,
    /// The first event whose truth does not fit it, as run and number, and how many there are.
    misfits: Option<((u32, u64), u64)>,
}

impl Validation {
    pub fn open(path: &Path, encoding: IdEncoding) -> Result<Self> {
        Ok(Self {
            path: path.to_owned(),
            folder: TruthFolder::open(path)?,
            checker: TrackChecker::for_encoding(encoding),
            without_truth: 0,
            marked: 0,
            misfits: None,
        })
    }

    /// A marked event counts too: its particles were not found.
    pub fn add(&mut self, event: &EventResult<'_>) -> Result<()> {
        match self.folder.particles(event.run, event.event)? {
            Some(particles) => {
                if event.fault.is_some() {
                    self.marked += 1;
                } else if event.velo_hits.is_some_and(|hits| !fits(&particles, hits.id)) {
                    self.misfits.get_or_insert(((event.run, event.event), 0)).1 += 1;
                }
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
        } else if let Some(((run, event), misfits)) = self.misfits {
            warnings.add(format!(
                "{path} lists hits that the data lack, in {} from run {run}, event {event} on; \
                 is it the truth of these events?",
                count(misfits, "event")
            ));
        } else if report.ghost_rate.is_some_and(|rate| rate > SUSPICIOUS_GHOST_RATE) {
            warnings.add(format!("most tracks match nothing in {path}; is the geometry that of these events?"));
        }
        let mut text = format!("{report}").trim_end().to_owned() + "\n";
        if let Some((_, misfits)) = self.misfits {
            text += &format!("NOT TO BE TRUSTED: the truth does not fit {}.\n", count(misfits, "event"));
        }
        if self.marked != 0 {
            text += &format!("Included, although tracks may be missing: {}.\n", count(self.marked, "marked event"));
        }
        if self.without_truth != 0 {
            text += &format!("Left out for want of a truth file: {}.\n", count(self.without_truth, "event"));
        }
        (report, text)
    }
}

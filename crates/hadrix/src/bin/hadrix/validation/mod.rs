//! Scores a run's tracks and vertices against a folder of truth.

mod figures;

use std::fmt::Display;
use std::path::PathBuf;

use anyhow::Result;
use hadrix::event_model::{Detector, IdEncoding, IdSequence, LhcbId};
use hadrix::plot::words::count;
use hadrix::simulation::checker::{
    DecayChecker, DecayReport, PrimaryVertexChecker, PrimaryVertexReport, TrackChecker, TrackKind, TrackReport,
    share_of_missing_hits,
};
use hadrix::simulation::{Particle, TruthFolder};
use hadrix::trigger::EventResult;
use serde_json::{Value, json};

use crate::outcome::{Outcome, Partial, Warnings};
use crate::plot_folder::{Folder, Format};

/// With more ghosts than this, the geometry is probably wrong.
const SUSPICIOUS_GHOST_RATE: f64 = 0.5;
/// The share of an event's true hits in the VELO, the UT and the SciFi that may be missing from its data.
const MAX_MISSING_HITS: [f64; 3] = [0.05, 0.5, 0.5];
/// Each kind of track, with the name of its container.
const TRACKS: [(TrackKind, &str); 3] =
    [(TrackKind::Velo, "velo_tracks"), (TrackKind::VeloUt, "velo_ut_tracks"), (TrackKind::Long, "long_tracks")];

#[derive(Debug, clap::Args)]
#[group(id = "validation")]
pub struct Args {
    /// Score tracks and vertices against the true particles in DIR/tracks, and the collisions in DIR/pvs if it is there
    #[arg(long, value_name = "DIR", help_heading = "Validation")]
    pub truth: Option<PathBuf>,
    /// Draw efficiencies, ghosts, resolutions and pulls into this folder
    #[arg(long, value_name = "DIR", requires = "truth", help_heading = "Validation")]
    plots: Option<PathBuf>,
    /// The format of those plots
    #[arg(long, value_enum, default_value = "svg", requires = "plots", help_heading = "Validation")]
    plot_format: Format,
}

/// What became of the run's events.
#[derive(Clone, Copy, Default)]
struct Events {
    checked: u64,
    marked: u64,
    misfits: u64,
    without_truth: u64,
    cut: u64,
}

pub struct Validation {
    path: PathBuf,
    folder: TruthFolder,
    plots: Option<Folder>,
    encoding: IdEncoding,
    tracks: [TrackChecker; 3],
    primary_vertices: PrimaryVertexChecker,
    vertices: DecayChecker,
    events: Events,
    /// The run and number of the first event whose truth does not fit it, and where it does not.
    first_misfit: Option<(u32, u64, Detector)>,
}

/// Each report is there if any event had the detectors and the truth for it. That of VELO tracks always is.
pub struct Results {
    tracks: [Option<TrackReport>; 3],
    primary_vertices: Option<PrimaryVertexReport>,
    vertices: Option<DecayReport>,
    events: Events,
    plots: Option<Folder>,
}

fn ids(hits: Option<impl IdSequence>) -> Option<Vec<LhcbId>> {
    hits.map(|hits| hits.ids().collect())
}

impl Args {
    /// Finds a bad folder before the run.
    pub fn open(&self, encoding: IdEncoding) -> Result<Option<Validation>> {
        let Some(path) = &self.truth else { return Ok(None) };
        Ok(Some(Validation {
            path: path.clone(),
            folder: TruthFolder::open(path)?,
            plots: self.plots.as_deref().map(|path| Folder::create(path, self.plot_format)).transpose()?,
            encoding,
            tracks: TRACKS.map(|(kind, _)| TrackChecker::of(kind, encoding)),
            primary_vertices: PrimaryVertexChecker::default(),
            vertices: DecayChecker::new(encoding),
            events: Events::default(),
            first_misfit: None,
        }))
    }
}

impl Validation {
    /// A marked event counts too: its particles were not found.
    pub fn add(&mut self, event: &EventResult<'_>) -> Result<()> {
        let Some(particles) = self.folder.particles(event.run, event.event)? else {
            self.events.without_truth += 1;
            return Ok(());
        };
        if event.fault.is_none() && event.passes_gec == Some(false) {
            self.events.cut += 1;
            return Ok(());
        }
        self.events.checked += 1;
        let hits = [ids(event.velo_hits), ids(event.ut_hits), ids(event.scifi_hits)];
        if event.fault.is_some() {
            self.events.marked += 1;
        } else if let Some(detector) = self.misfit(&particles, &hits) {
            self.events.misfits += 1;
            self.first_misfit.get_or_insert((event.run, event.event, detector));
        }

        self.tracks[0].add_event(&particles, event.velo_tracks.into_iter().flat_map(|tracks| tracks.iter()));
        let collisions = self.folder.vertices(event.run, event.event)?;
        if let Some((collisions, vertices)) = collisions.as_ref().zip(event.primary_vertices) {
            self.primary_vertices.add_event(collisions, vertices);
        }
        for ((kind, name), checker) in TRACKS.into_iter().zip(&mut self.tracks).skip(1) {
            // Events that were stripped of a detector may still have the flags of the particles that reached it.
            let has_detector = hits[kind.detector() as usize].as_ref().is_some_and(|hits| !hits.is_empty())
                || particles.iter().any(|particle| !particle.ids(kind.detector()).is_empty());
            let Some(tracks) = event.containers.tracks(name).filter(|_| has_detector) else { continue };
            checker.add_event_with_collisions(&particles, collisions.as_deref().unwrap_or_default(), tracks.iter());
            if let Some(vertices) = event.containers.vertices("vertices").filter(|_| kind == TrackKind::Long) {
                self.vertices.add_event(&particles, tracks.iter(), vertices.iter());
            }
        }
        Ok(())
    }

    /// The first detector that lacks the hits which these particles are said to have left.
    fn misfit(&self, particles: &[Particle], hits: &[Option<Vec<LhcbId>>; 3]) -> Option<Detector> {
        Detector::ALL.into_iter().zip(hits).zip(MAX_MISSING_HITS).find_map(|((detector, hits), most)| {
            let missing = share_of_missing_hits(particles, detector, self.encoding, hits.as_ref()?.iter().copied())?;
            (missing > most).then_some(detector)
        })
    }

    pub fn finish(self, warnings: &mut Warnings) -> Results {
        let (path, events) = (self.path.display(), self.events);
        let tracks = self.tracks.each_ref().map(TrackChecker::report);
        let is_suspicious = |report: &&TrackReport| report.ghost_rate.is_some_and(|rate| rate > SUSPICIOUS_GHOST_RATE);
        if events.checked + events.cut == 0 {
            warnings
                .add(format!("{path} has no truth for any of these events; it needs files named tracks/RUN_EVENT.bin"));
        } else if let Some((run, event, detector)) = self.first_misfit {
            warnings.add(format!(
                "{path} lists {detector} hits that the data lack, in {} from run {run}, event {event} on; \
                 is it the truth of these events?",
                count(events.misfits, "event")
            ));
        } else if let Some(TrackReport { kind, .. }) = tracks.iter().find(is_suspicious) {
            warnings.add(format!("most {kind} tracks match nothing in {path}; is the geometry that of these events?"));
        }
        Results {
            tracks: tracks.map(|report| Some(report).filter(|it| it.events > 0 || it.kind == TrackKind::Velo)),
            primary_vertices: Some(self.primary_vertices.report()).filter(|report| report.events > 0),
            vertices: Some(self.vertices.report()).filter(|report| report.events > 0),
            events,
            plots: self.plots,
        }
    }
}

impl Results {
    /// Adds the figures to what the run prints, and draws them. A plot that fails does not take the rest with it.
    pub fn append_to(self, Outcome { text, mut json, caveat }: Outcome) -> Result<Outcome> {
        let text = text + &self.text();
        json["validation"] = self.json();
        let Some(folder) = &self.plots else { return Ok(Outcome { text, json, caveat }) };
        match folder.draw(figures::of(&self)) {
            Ok(drawn) => Ok(Outcome { text: text + &drawn, json, caveat }),
            Err(error) => Err(Partial { text, json, error }.into()),
        }
    }

    /// Why the figures mean nothing, if they do.
    fn distrust(&self) -> Option<String> {
        let misfits = self.events.misfits;
        (misfits > 0).then(|| format!("NOT TO BE TRUSTED: the truth does not fit {}.", count(misfits, "event")))
    }

    fn text(&self) -> String {
        fn section(report: &Option<impl Display>) -> String {
            report.as_ref().map_or(String::new(), |report| format!("\n{report}\n"))
        }
        let mut text: String = self.tracks.iter().map(section).collect();
        text.extend([section(&self.primary_vertices), section(&self.vertices)]);
        text.extend(self.distrust().map(|line| line + "\n"));
        let notes = [
            ("Included, although tracks may be missing", self.events.marked, "marked event"),
            ("Left out by the global event cut", self.events.cut, "event"),
            ("Left out for want of a truth file", self.events.without_truth, "event"),
        ];
        for (what, number, noun) in notes.into_iter().filter(|&(_, number, _)| number > 0) {
            text += &format!("{what}: {}.\n", count(number, noun));
        }
        text
    }

    fn json(&self) -> Value {
        let Events { checked, marked, misfits, without_truth, cut } = self.events;
        let mut json = json!({
            "events": {
                "checked": checked, "marked": marked, "misfits": misfits, "without_truth": without_truth, "cut": cut,
            },
        });
        for ((_, name), report) in TRACKS.into_iter().zip(&self.tracks) {
            json[name] = json!(report);
        }
        json["primary_vertices"] = json!(self.primary_vertices);
        json["vertices"] = json!(self.vertices);
        json
    }
}

//! Runs lines on a few toy events, and pairs the tracks again on the host.

use std::sync::Arc;

use hadrix::detector::Geometry;
use hadrix::raw_layout::mdf;
use hadrix::raw_layout::reports::{Links, SelReports};
use hadrix::runtime::Device;
use hadrix::selections::Config;
use hadrix::simulation::{Settings, Simulator};
use hadrix::trigger::{Error, EventResult, Extension, Job, Observer, ObserverError, Summary, Trigger};
use hadrix_event_model::VeloState;

pub const EVENTS: usize = 3;

pub struct Track {
    pub state: VeloState,
    pub ids: Vec<u32>,
}

/// Each event's tracks.
#[derive(Default)]
struct Tracks(Vec<Vec<Track>>);

impl Observer for Tracks {
    fn event(&mut self, event: &EventResult<'_>) -> Result<(), ObserverError> {
        let tracks = event.velo_tracks.ok_or("the tracks were not read back")?.iter();
        self.0.push(tracks.map(|t| Track { state: *t.state, ids: t.ids.iter().map(|id| id.0).collect() }).collect());
        Ok(())
    }
}

pub struct Run {
    pub summary: Summary,
    pub tracks: Vec<Vec<Track>>,
    pub output: Vec<u8>,
    /// The table of candidates, as CSV.
    pub candidates: String,
}

/// Runs `lines`, and after them one that keeps every event.
pub fn run(device: &Device, lines: &str, extensions: &[Arc<dyn Extension>], batch: usize) -> Result<Run, Error> {
    let folder = tempfile::tempdir().unwrap();
    let (input, output) = (folder.path().join("in.mdf"), folder.path().join("out.mdf"));
    let simulator = Simulator::new(&Geometry::built_in(), Settings { pile_up: 4.0, ..Settings::velo_only() }).unwrap();
    let mut records = Vec::new();
    (1..=EVENTS as u64).for_each(|number| simulator.event(number).encode_record(&mut records).unwrap());
    std::fs::write(&input, records).unwrap();

    let lines = format!("{lines}\nlines.All = {{ on = 'events', select = 'true' }}");
    let mut job = Job::new([input], Config::parse(&lines, "lines.toml")?);
    (job.output, job.batch, job.threads) = (Some(output.clone()), Some(batch), Some(1));
    (job.observe_reconstruction, job.extensions) = (true, extensions.to_vec());
    let table = folder.path().join("candidates.csv");
    (job.candidates, job.time_stages) = (Some(table.clone()), true);
    let mut tracks = Tracks::default();
    let summary = Trigger::new(device, job)?.run(&mut tracks)?;
    Ok(Run {
        summary,
        tracks: tracks.0,
        output: std::fs::read(output).unwrap(),
        candidates: std::fs::read_to_string(table).unwrap(),
    })
}

impl Run {
    pub fn written(&self) -> Vec<mdf::Event> {
        let events: Vec<_> =
            mdf::Reader::new(&self.output[..]).map(|record| record.unwrap().unpack().unwrap()).collect();
        assert_eq!(events.len(), EVENTS);
        events
    }

    /// Each event's tracks and report.
    pub fn events(&self) -> impl Iterator<Item = (&[Track], SelReports)> {
        let reports = self.written().into_iter().map(|event| SelReports::decode(event.banks()).unwrap());
        self.tracks.iter().map(Vec::as_slice).zip(reports)
    }
}

pub fn pairs(tracks: &[Track], max_opening: f64) -> Vec<[&Track; 2]> {
    let all = tracks.iter().enumerate().flat_map(|(i, a)| tracks[i + 1..].iter().map(move |b| [a, b]));
    let opening = |a: &VeloState, b: &VeloState| f64::from(a.tx - b.tx).hypot(f64::from(a.ty - b.ty));
    all.filter(|[a, b]| a.state.backward == b.state.backward && opening(&a.state, &b.state) < max_opening).collect()
}

/// The objects that a line selected.
pub fn candidates(report: &SelReports, line: u16) -> Vec<u32> {
    let selections = report.selections().unwrap();
    selections.iter().find(|selection| selection.line == line).map_or(Vec::new(), |found| found.candidates.to_vec())
}

/// An object's hit sequences as they are stored: its own, or each of its parts'.
pub fn sequences(report: &SelReports, object: u32) -> Vec<Vec<u32>> {
    match &report.objects[object as usize].links {
        Links::Hits(own) => own.to_vec(),
        Links::Objects(parts) => parts.iter().flat_map(|&part| sequences(report, part)).collect(),
    }
}

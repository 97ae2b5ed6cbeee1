//! Writes events to a file, runs the trigger on it, and reads back all that it made.

use std::fs;
use std::path::Path;

use hadrix_detector::Geometry;
use hadrix_raw_layout::reports::{DecReports, Links, RoutingBits, SelReports};
use hadrix_raw_layout::{Bank, BankType, Odin, OwnedBank, mdf};
use hadrix_runtime::Device;
use hadrix_selections::Config;
use hadrix_simulation::{Settings, SimulatedEvent, Simulator};
use hadrix_test_support::{cpu, gpu};
use hadrix_trigger::{Error, Job, Notice, Observer, Summary, Trigger};
use serde::Deserialize;

pub type Banks = Vec<OwnedBank>;

/// A line's container and its condition. The n-th is called `Ln`.
pub type Line<'a> = (&'a str, &'a str);

pub const TRACKS: &str = "velo_tracks";
pub const EVERY_EVENT: Line = ("events", "true");

/// Leaves out the CPU with several threads in a block, which is too slow for much data.
pub fn fast_devices() -> impl Iterator<Item = Device> {
    [cpu()].into_iter().chain(gpu())
}

/// A toy event of the first seed that does not leave it nearly empty by chance.
pub fn toy_with(number: u64, settings: Settings) -> SimulatedEvent {
    let event =
        |seed| Simulator::new(&Geometry::built_in(), Settings { seed, ..settings.clone() }).unwrap().event(number);
    (0..100).map(event).find(|event| event.velo_hits.len() as f64 >= 170.0 * settings.pile_up).unwrap()
}

pub fn toy(number: u64, pile_up: f64) -> Banks {
    toy_with(number, Settings { pile_up, ..Settings::velo_only() }).banks
}

/// Events 1 to `count`, at about half the usual occupancy.
pub fn toys(count: u64) -> Vec<Banks> {
    (1..=count).map(|number| toy(number, 4.0)).collect()
}

/// A toy event in which the count word of sensor 4 is wrong.
pub fn corrupt(number: u64) -> Banks {
    let mut banks = toy(number, 2.0);
    banks[5].payload[0] ^= 1;
    banks
}

pub fn only_odin(odin: Odin) -> Banks {
    vec![odin.encode(7).unwrap()]
}

pub fn file_of(events: &[Banks]) -> Vec<u8> {
    let mut writer = mdf::Writer::new(Vec::new(), mdf::WriteOptions::default());
    for banks in events {
        writer.write(&mdf::Header::default(), banks.iter().map(OwnedBank::as_bank)).unwrap();
    }
    writer.finish().unwrap()
}

pub fn config(lines: &[Line]) -> String {
    let table = |((on, select), n): (&Line, u32)| format!("[lines.L{n}]\non = '{on}'\nselect = '{select}'\n");
    lines.iter().zip(1..).map(table).collect()
}

/// A job that reads `input` from `in.mdf` and writes `out.mdf` and `dump.jsonl`, all in `folder`.
pub fn job_in(folder: &Path, input: &[u8], config: &str) -> Job {
    fs::write(folder.join("in.mdf"), input).unwrap();
    let mut job = Job::new([folder.join("in.mdf")], Config::parse(config, "lines.toml").unwrap());
    (job.output, job.dump) = (Some(folder.join("out.mdf")), Some(folder.join("dump.jsonl")));
    (job.batch, job.threads) = (Some(8), Some(1));
    job
}

struct Notices(Vec<Notice>);

impl Observer for Notices {
    fn notice(&mut self, notice: &Notice) {
        self.0.push(notice.clone());
    }
}

pub struct Run {
    pub summary: Summary,
    pub notices: Vec<Notice>,
    pub output: Vec<u8>,
    pub dump: String,
}

pub fn try_run(device: &Device, input: &[u8], config: &str, adjust: impl FnOnce(&mut Job)) -> Result<Run, Error> {
    let folder = tempfile::tempdir().unwrap();
    let mut job = job_in(folder.path(), input, config);
    adjust(&mut job);
    let output = job.output.clone().unwrap();
    let (dump, mut notices) = (job.dump.clone(), Notices(Vec::new()));
    let summary = Trigger::new(device, job)?.run(&mut notices)?;
    let dump = dump.map_or(String::new(), |path| fs::read_to_string(path).unwrap());
    Ok(Run { summary, notices: notices.0, output: fs::read(output).unwrap(), dump })
}

pub fn run(device: &Device, events: &[Banks], lines: &[Line]) -> Run {
    try_run(device, &file_of(events), &config(lines), |_| ()).unwrap()
}

#[derive(Debug, Deserialize)]
pub struct Track {
    pub ids: Vec<u32>,
    pub x: f32,
    pub y: f32,
    pub z: f32,
    pub tx: f32,
    pub ty: f32,
    pub chi2: f32,
    pub backward: bool,
}

/// A line of the dump.
#[derive(Debug, Deserialize)]
pub struct Dumped {
    pub event: u64,
    pub marked: Option<String>,
    pub velo_tracks: Vec<Track>,
}

/// An event of the output.
pub struct Written(pub mdf::Event);

impl Run {
    pub fn dumped(&self) -> Vec<Dumped> {
        self.dump.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    pub fn written(&self) -> Vec<Written> {
        mdf::Reader::new(&self.output[..]).map(|record| Written(record.unwrap().unpack().unwrap())).collect()
    }

    pub fn written_numbers(&self) -> Vec<u64> {
        self.written().iter().map(Written::number).collect()
    }
}

impl Written {
    pub fn number(&self) -> u64 {
        self.0.odin().unwrap().event
    }

    pub fn banks(&self, kind: BankType) -> Vec<Bank<'_>> {
        self.0.banks().filter(|bank| bank.kind == kind).collect()
    }

    pub fn decisions(&self) -> DecReports {
        DecReports::decode(self.banks(BankType::HLT_DEC_REPORTS)[0]).unwrap()
    }

    /// The IDs of the lines that fired.
    pub fn fired(&self) -> Vec<u16> {
        self.decisions().lines.iter().filter(|line| line.decision).map(|line| line.id).collect()
    }

    /// The routing bits, having checked that the record's header repeats them.
    pub fn routing(&self) -> [u32; 3] {
        let RoutingBits(words) = RoutingBits::decode(self.banks(BankType::HLT_ROUTING_BITS)[0]).unwrap();
        assert_eq!(self.0.header().trigger_mask[..3], words);
        words
    }

    pub fn report(&self) -> SelReports {
        SelReports::decode(self.0.banks()).unwrap()
    }

    /// Each line of the report, with the IDs of each of its candidates as they are stored.
    pub fn selected(&self) -> Vec<(u16, Vec<Vec<u32>>)> {
        let report = self.report();
        let ids = |&object: &u32| match &report.objects[object as usize].links {
            Links::Hits(sequences) => sequences.concat(),
            Links::Objects(_) => panic!("a track links to hits"),
        };
        report.selections().unwrap().iter().map(|line| (line.line, line.candidates.iter().map(ids).collect())).collect()
    }
}

pub fn ids_where(tracks: &[Track], keep: impl Fn(&Track) -> bool) -> Vec<Vec<u32>> {
    tracks.iter().filter(|track| keep(track)).map(|track| track.ids.clone()).collect()
}

/// An object's IDs as they are stored, or those of its parts in turn.
pub fn ids_below(report: &SelReports, object: u32) -> Vec<u32> {
    match &report.objects[object as usize].links {
        Links::Hits(sequences) => sequences.concat(),
        Links::Objects(parts) => parts.iter().flat_map(|&part| ids_below(report, part)).collect(),
    }
}

//! Runs a line on pairs of tracks in a few toy events, and finds the pairs' LHCbIDs in the output.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::sync::Arc;

use hadrix::detector::Geometry;
use hadrix::raw_layout::layout::Layout;
use hadrix::raw_layout::mdf;
use hadrix::raw_layout::reports::SelReports;
use hadrix::reconstruction::{Reconstruction, Stage, Stages};
use hadrix::runtime::Device;
use hadrix::selections::Config;
use hadrix::simulation::{Settings, Simulator};
use hadrix::trigger::{Job, Trigger};
use hadrix_example_container::TrackPairs;

const LINES: &str = "
[lines.Close]
on = 'pairs'
select = 'opening < 15 mrad and delta_z < 2 cm'
";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (folder, geometry) = (tempfile::tempdir()?, Geometry::built_in());
    let (input, output) = (folder.path().join("toy.mdf"), folder.path().join("selected.mdf"));
    let (simulator, mut records) = (Simulator::new(&geometry, Settings::velo_only())?, Vec::new());
    (1..=3).try_for_each(|number| simulator.event(number).encode_record(&mut records))?;
    fs::write(&input, records)?;

    let device = Device::cuda().unwrap_or_else(|_| Device::cpu(1));
    let mut job = Job::new([input], Config::parse(LINES, "lines.toml")?);
    job.output = Some(output.clone());
    job.extensions.push(Arc::new(TrackPairs::new("pairs", 0.03)));
    let summary = Trigger::new(&device, job)?.run(&mut ())?;

    // The output keeps each event's banks, so its tracks can be found again and held against the reports.
    let velo = Reconstruction::new(&device, &geometry, Stages::of([Stage::VeloTracks]))?;
    let mut pairs = 0;
    for record in mdf::Reader::new(File::open(output)?) {
        let event = record?.unpack()?;
        let found = velo.reconstruct(Layout::Allen, [event.banks()])?;
        let tracks = found.velo_tracks.event(0).expect("one event went in");
        let reports = SelReports::decode(event.banks())?;
        for &pair in reports.selections()?.iter().flat_map(|selection| selection.candidates) {
            let ids = BTreeSet::from_iter(reports.lhcb_ids(pair)?);
            let own: Vec<_> = tracks.iter().filter(|track| track.ids.iter().all(|id| ids.contains(&id.0))).collect();
            let own_ids: BTreeSet<_> = own.iter().flat_map(|track| track.ids).map(|id| id.0).collect();
            assert!(own.len() == 2 && own_ids == ids, "a reported pair is not two tracks: {ids:x?}");
            pairs += 1;
        }
    }
    assert!(pairs > 0, "the reports hold no pair");
    assert_eq!(pairs, summary.lines[0].candidates, "the reports lack some of the line's candidates");
    println!("The reports hold the LHCbIDs of all {pairs} pairs that the line selected on the {device}.");
    Ok(())
}

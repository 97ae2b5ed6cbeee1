//! Prints how busy the default toy is, and how fast one thread makes it. Given a folder, also writes some events there.

use std::path::PathBuf;
use std::time::Instant;

use hadrix_detector::Geometry;
use hadrix_raw_layout::BankType;
use hadrix_simulation::{Settings, Simulator, TrackChecker, TruthFolder};

const EVENTS: u32 = 500;
const WRITTEN_EVENTS: u64 = 200;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let simulator = Simulator::new(&Geometry::built_in(), Settings::default())?;
    let (mut checker, mut hits, mut pixels, mut seconds) = (TrackChecker::new(), [0; 4], 0, 0.0);
    let (mut muon_hits, mut not_long) = ([0; 4], 0);
    for number in 1..=EVENTS {
        let start = Instant::now();
        let event = simulator.event(number.into());
        seconds += start.elapsed().as_secs_f64();
        let counts = [event.velo_hits.len(), event.ut_hits.len(), event.scifi_hits.len(), event.muon_hits.len()];
        hits = [0, 1, 2, 3].map(|detector| hits[detector] + counts[detector]);
        let velo_banks = event.banks.iter().filter(|bank| bank.kind == BankType::VP);
        let patterns = velo_banks.flat_map(|bank| bank.payload[4..].iter().step_by(4));
        pixels += patterns.map(|pattern| pattern.count_ones()).sum::<u32>();
        for tile in event.muon_hits.iter().filter_map(|id| id.muon_tile(Default::default())) {
            muon_hits[tile.station() as usize] += 1;
        }
        not_long += event.particles.iter().filter(|particle| particle.has_scifi && !particle.is_long).count();
        checker.add_event(&event.particles, None::<&[_]>);
    }
    println!("{:.0} events a second", f64::from(EVENTS) / seconds);
    println!("{:.2} pixels a VELO cluster\nPer event:", f64::from(pixels) / hits[0] as f64);
    let print = |count: usize, what: &str| println!("{:8.1} {what}", count as f64 / f64::from(EVENTS));
    for (count, detector) in hits.into_iter().zip(["the VELO", "the UT", "the SciFi", "the muon stations"]) {
        print(count, &format!("hits in {detector}"));
    }
    for (count, station) in muon_hits.into_iter().zip(2..) {
        print(count, &format!("of them in M{station}"));
    }
    print(not_long, "SciFi tracks that are not long");
    for (key, figures) in checker.report().categories {
        print(figures.particles as usize, key);
    }

    if let Some(dir) = std::env::args_os().nth(1).map(PathBuf::from) {
        let (folder, mut records) = (TruthFolder::create(dir.join("truth"))?, Vec::new());
        for event in (1..=WRITTEN_EVENTS).map(|number| simulator.event(number)) {
            folder.write(event.odin.run, event.odin.event, &event.particles, &event.vertices)?;
            event.encode_record(&mut records)?;
        }
        std::fs::write(dir.join("toy.mdf"), records)?;
    }
    Ok(())
}

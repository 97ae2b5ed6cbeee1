//! Prints how busy the default toy is, and how fast one thread makes it. Given a folder, also writes some truth there.

use std::time::Instant;

use hadrix_detector::Geometry;
use hadrix_simulation::{Settings, Simulator, TrackChecker, TruthFolder};

const EVENTS: u32 = 2000;
const TRUTH_EVENTS: u64 = 200;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let simulator = Simulator::new(&Geometry::built_in(), Settings::default())?;
    let (mut checker, mut clusters, mut pixels, mut seconds) = (TrackChecker::new(), 0, 0, 0.0);
    for number in 1..=EVENTS {
        let start = Instant::now();
        let event = simulator.event(number.into());
        seconds += start.elapsed().as_secs_f64();
        clusters += event.velo_hits.len() as u32;
        let patterns = event.banks[1..].iter().flat_map(|bank| bank.payload[4..].iter().step_by(4));
        pixels += patterns.map(|pattern| pattern.count_ones()).sum::<u32>();
        checker.add_event(&event.particles, []);
    }
    println!("{:.0} events a second", f64::from(EVENTS) / seconds);
    println!("{:.2} pixels a cluster", f64::from(pixels) / f64::from(clusters));
    println!("Per event:\n{:8.1} clusters", f64::from(clusters) / f64::from(EVENTS));
    for (key, figures) in checker.report().categories {
        println!("{:8.1} {key}", figures.particles as f64 / f64::from(EVENTS));
    }

    if let Some(dir) = std::env::args_os().nth(1) {
        let folder = TruthFolder::create(dir)?;
        for event in (1..=TRUTH_EVENTS).map(|number| simulator.event(number)) {
            folder.write(event.odin.run, event.odin.event, &event.particles, &event.vertices)?;
        }
    }
    Ok(())
}

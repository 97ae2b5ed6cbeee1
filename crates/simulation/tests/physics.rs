//! The toy's distributions, against closed forms and against LHCb's simulation.

use hadrix_detector::Geometry;
use hadrix_simulation::{Particle, Settings, SimulatedEvent, Simulator};

fn events(settings: Settings, count: u64) -> impl Iterator<Item = SimulatedEvent> {
    let simulator = Simulator::new(&Geometry::built_in(), settings).unwrap();
    (0..count).map(move |number| simulator.event(number))
}

/// Straight tracks from the collisions, which fire every sensor on their way, and nothing else.
fn ideal() -> Settings {
    Settings { hit_efficiency: 1.0, noise: 0.0, scattering: 0.0, secondaries: false, ..Settings::velo_only() }
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / count
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() < tolerance, "{found} is not within {tolerance} of {expected}");
}

fn positions(event: &SimulatedEvent, particle: &Particle) -> Vec<[f64; 3]> {
    let find = |id| event.velo_hits[event.velo_hits.binary_search_by_key(id, |hit| hit.id).unwrap()].position;
    particle.velo_ids.iter().map(find).collect()
}

fn momentum(particle: &Particle) -> [f64; 3] {
    let [pt, eta, phi] = [particle.pt, particle.eta, particle.phi].map(f64::from);
    [pt * phi.cos(), pt * phi.sin(), pt * eta.sinh()]
}

fn length([x, y, z]: [f64; 3]) -> f64 {
    x.hypot(y).hypot(z)
}

/// Where the particle would be at `z` if nothing had deflected it.
fn undeflected(particle: &Particle, z: f64) -> [f64; 3] {
    let (origin, p) = (particle.origin.unwrap().map(f64::from), momentum(particle));
    [0, 1, 2].map(|i| origin[i] + (z - origin[2]) * p[i] / p[2])
}

#[test]
fn the_number_of_collisions_is_poisson() {
    let counts: Vec<_> = events(Settings { pile_up: 2.0, ..ideal() }, 1000).map(|e| e.vertices.len() as f64).collect();
    // Each tolerance is four standard errors.
    assert_near(mean(counts.iter().copied()), 2.0, 0.18);
    assert_near(mean(counts.iter().map(|n| (n - 2.0).powi(2))), 2.0, 0.4);
    assert_near(mean(counts.iter().map(|&n| f64::from(n == 0.0))), (-2f64).exp(), 0.044);
}

#[test]
fn occupancy_resembles_that_of_lhcbs_simulation() {
    let events: Vec<_> = events(Settings::velo_only(), 300).collect();
    let per_event = |is_counted: fn(&Particle) -> bool| {
        mean(events.iter().map(|event| event.particles.iter().filter(|x| x.has_velo && is_counted(x)).count() as f64))
    };
    let clusters = mean(events.iter().map(|event| event.velo_hits.len() as f64));
    let patterns = |event: &SimulatedEvent| -> u32 {
        event.banks[1..].iter().flat_map(|bank| bank.payload[4..].iter().step_by(4)).map(|x| x.count_ones()).sum()
    };
    assert_near(clusters, 2009.0, 200.0);
    assert_near(mean(events.iter().map(|event| patterns(event).into())) / clusters, 2.0, 0.2);
    assert_near(per_event(|x| x.pdg.abs() != 11), 220.0, 25.0);
    assert_near(per_event(|x| x.pdg.abs() != 11 && x.eta < 0.0), 90.0, 15.0);
    assert_near(per_event(|x| x.pdg.abs() == 11), 35.0, 7.0);
    assert_near(per_event(|x| x.from_strange), 12.0, 3.0);
}

/// The built-in geometry with every sensor turned by 5 mrad about the x axis through its corner, and the beam moved.
fn misaligned() -> Geometry {
    let (dir, nominal) = (tempfile::TempDir::new().unwrap(), Geometry::built_in());
    let (mut bytes, (sin, cos)) = (nominal.velo().to_bytes(), 0.005f32.sin_cos());
    bytes.truncate(bytes.len() - 208 * 48);
    for mut m in *nominal.velo().transforms() {
        for i in 3..6 {
            (m[i], m[i + 3]) = (cos * m[i] - sin * m[i + 3], sin * m[i] + cos * m[i + 3]);
        }
        bytes.extend(m.iter().flat_map(|value| value.to_le_bytes()));
    }
    std::fs::write(dir.path().join("velo_geometry.bin"), bytes).unwrap();
    std::fs::write(dir.path().join("beamline.bin"), [0.3, -0.2].map(f32::to_le_bytes).concat()).unwrap();
    Geometry::load(dir.path()).unwrap()
}

#[test]
fn an_ideal_track_hits_exactly_the_sensors_on_its_line_overlaps_included() {
    for geometry in [Geometry::built_in(), misaligned()] {
        let (velo, simulator, mut overlaps) = (geometry.velo(), Simulator::new(&geometry, ideal()).unwrap(), 0);
        for event in (0..10).map(|number| simulator.event(number)) {
            for particle in &event.particles {
                let is_crossed = |&sensor: &usize| {
                    let start = velo.global_to_local(sensor, particle.origin.unwrap().map(f64::from));
                    let way = velo.direction_to_local(sensor, momentum(particle));
                    let step = -start[2] / way[2];
                    step > 0.0 && velo.pixel_at(sensor, [0, 1].map(|i| start[i] + step * way[i])).is_some()
                };
                let mut sensors: Vec<_> = particle.velo_ids.iter().map(|id| (id.0 >> 18 & 0xFF) as usize).collect();
                sensors.sort_unstable();
                assert_eq!(sensors, (0..208).filter(is_crossed).collect::<Vec<_>>(), "{particle:?}");
                overlaps += sensors.windows(2).filter(|pair| pair[0] / 4 == pair[1] / 4).count();
                assert!(
                    positions(&event, particle).is_sorted_by(|a, b| (b[2] - a[2]) * f64::from(particle.eta) >= 0.0)
                );
            }
        }
        assert!(overlaps > 10);
    }
}

#[test]
fn hits_are_unbiased_and_no_worse_than_one_pixel_can_measure() {
    let mut residuals = Vec::new();
    for event in events(ideal(), 20) {
        for particle in event.particles.iter().filter(|particle| particle.eta.abs() > 2.0) {
            let residual = |hit: [f64; 3]| [0, 1].map(|i| hit[i] - undeflected(particle, hit[2])[i]);
            residuals.extend(positions(&event, particle).into_iter().map(residual));
        }
    }
    let core: Vec<_> = residuals.iter().filter(|[x, y]| x.hypot(*y) < 0.055).collect();
    assert!(core.len() as f64 > 0.97 * residuals.len() as f64);
    for axis in 0..2 {
        assert_near(mean(core.iter().map(|residual| residual[axis])), 0.0, 0.0004);
        let rms = mean(core.iter().map(|residual| residual[axis].powi(2))).sqrt();
        assert!((0.008..0.055 / 12f64.sqrt()).contains(&rms), "{rms}");
    }
}

#[test]
fn the_kink_at_a_sensor_has_highlands_width() {
    // Slow particles and a large scale make the kinks far larger than the pixels can blur.
    const SCALE: f64 = 5.0;
    let mut pulls = Vec::new();
    for event in events(Settings { scattering: SCALE, ..ideal() }, 300) {
        for pion in event.particles.iter().filter(|x| x.pdg.abs() == 211 && x.eta > 2.5 && (1e3..2e3).contains(&x.p)) {
            let [a, b, c, ..] = positions(&event, pion)[..] else { continue };
            if b[2] - a[2] > 20.0 && c[2] - b[2] > 20.0 {
                let p = f64::from(pion.p);
                let width = SCALE * 13.6 * p.hypot(139.57) / (p * p) * 0.012f64.sqrt() * (1.0 + 0.038 * 0.012f64.ln());
                pulls.extend([0, 1].map(|i| ((c[i] - b[i]) / (c[2] - b[2]) - (b[i] - a[i]) / (b[2] - a[2])) / width));
            }
        }
    }
    pulls.sort_by(|a, b| a.abs().total_cmp(&b.abs()));
    assert!(pulls.len() > 1000);
    assert_near(pulls[pulls.len() * 683 / 1000].abs(), 1.0, 0.1);
}

#[test]
fn hit_efficiency_is_the_share_of_crossings_that_leave_a_hit() {
    let hits = |hit_efficiency| -> f64 {
        let particles = events(Settings { hit_efficiency, ..ideal() }, 20).flat_map(|event| event.particles);
        particles.map(|particle| particle.velo_ids.len() as f64).sum()
    };
    let all = hits(1.0);
    assert_near(hits(0.8) / all, 0.8, 4.0 * (0.8 * 0.2 / all).sqrt());
}

#[test]
fn noise_is_the_mean_number_of_stray_pixels() {
    let events = events(Settings { hit_efficiency: 0.0, noise: 900.0, ..ideal() }, 100);
    assert_near(mean(events.map(|event| event.velo_hits.len() as f64)), 900.0, 12.0);
}

#[test]
fn the_daughters_of_a_strange_decay_have_its_mass_and_point_back_to_a_collision() {
    let mut decays = 0;
    for event in events(Settings::velo_only(), 50) {
        let daughters: Vec<_> = event.particles.iter().filter(|particle| particle.from_strange).collect();
        for pair in daughters.windows(2).filter(|pair| pair[0].mother == pair[1].mother) {
            let is_proton = |x: &Particle| x.pdg.abs() == 2212;
            let energy = |x: &Particle| length(momentum(x)).hypot(if is_proton(x) { 938.272 } else { 139.570 });
            let p = [0, 1, 2].map(|i| momentum(pair[0])[i] + momentum(pair[1])[i]);
            let mass = ((energy(pair[0]) + energy(pair[1])).powi(2) - length(p).powi(2)).sqrt();
            assert_near(mass, if is_proton(pair[0]) { 1115.68 } else { 497.61 }, 0.02);
            assert_eq!(pair[0].charge.unwrap() + pair[1].charge.unwrap(), 0.0);
            let origin = pair[0].origin.unwrap().map(f64::from);
            let miss = |at: [f64; 3], i: usize| origin[i] + (at[2] - origin[2]) * p[i] / p[2] - at[i];
            assert!(event.vertices.iter().any(|v| miss(v.position, 0).hypot(miss(v.position, 1)) < 0.001));
            decays += 1;
        }
    }
    assert!(decays > 100);
}

//! Resolutions and pulls of tracks.

use hadrix_simulation::{Particle, TrueVertex};

use crate::common::*;

#[test]
fn momenta_spread_evenly_have_a_known_width_and_pull() {
    // From 1% too low to 3% too high.
    let track = |i: u32| {
        let p = 1e4 * (0.99 + 0.001 * i as f32);
        (with!(fit(); p, qop: 1.0 / p, qop_error: 0.02 / p), own(i))
    };
    let particles: Vec<_> = (0..=40).map(|i| pion(own(i))).collect();
    let report = check_fits(&particles, &[], (0..=40).map(track)).fit.unwrap();
    assert_near(report.momentum.median, 0.01);
    assert_near(report.momentum.width, 0.6827 * 0.02);
    assert_near(report.qop.pull.median, -0.5);
    assert_near(report.qop.pull.width, 0.6827);
    assert_eq!((report.wrong_charge, report.impact_parameter.x.pull.entries), (rate(0, 41), 0));
}

#[test]
fn a_wrong_charge_is_counted_where_the_truth_has_one() {
    let particles = [1.0, -1.0, -1.0].map(Some).into_iter().chain([None]).zip(0..);
    let particles: Vec<_> = particles.map(|(charge, i)| Particle { charge, ..pion(own(i)) }).collect();
    let report = check_fits(&particles, &[], (0..4).map(|i| (fit(), own(i)))).fit.unwrap();
    assert_eq!((report.wrong_charge, report.momentum.entries), (rate(2, 3), 4));
    assert_near(report.qop.pull.median, 200.0);
}

#[test]
fn a_track_is_compared_with_the_particle_that_has_most_of_its_velo_hits() {
    let particles = [Particle { p: 5e3, ..pion([0..3, 0..4, 0..10]) }, Particle { p: 8e3, ..pion([0..4, 0..0, 0..7]) }];
    let report = check_fits(&particles, &[], [(fit(), own(0))]);
    assert_eq!((report.categories["long"].found, report.fit.as_ref().unwrap().momentum.entries), (2, 1));
    assert_near(report.fit.unwrap().momentum.median, 0.25);
}

#[test]
fn the_impact_parameter_is_taken_at_the_collision_of_a_prompt_particle() {
    let collisions =
        [TrueVertex { tracks: 9, position: [0.5, -0.2, 30.0] }, TrueVertex { tracks: 3, position: [0.5, -0.2, 60.0] }];
    let origins = [30.0, 30.1, 60.0].into_iter().zip(0..);
    let particles: Vec<_> = origins.map(|(z, i)| Particle { origin: Some([0.5, -0.2, z]), ..pion(own(i)) }).collect();
    // 10 mm on, it is at (0.54, -0.21), with a variance of (3 - 2 + 3) 1e-4.
    let line = with!(fit(); x: -0.46, y: 0.29, z: 20.0, tx: 0.1, ty: -0.05, ip: 0.03, ip_chi2: 5.545);
    let line = with!(line; variance: 3e-4, covariance: -1e-5, slope_variance: 3e-6);
    let impact = check_fits(&particles, &collisions, (0..3).map(|i| (line, own(i)))).fit.unwrap().impact_parameter;
    assert_eq!(impact.x.residual.entries, 1);
    assert_near(impact.x.residual.median, 0.04);
    assert_near(impact.x.pull.median, 2.0);
    assert_near(impact.y.pull.median, -0.5);
    assert_near(impact.median_ip, 0.03);
    assert_near(impact.ip_chi2_scale, 2.0);
}

#[test]
fn a_failed_fit_is_called_out() {
    let report = check_fits(&[pion(own(0))], &[], [(with!(fit(); qop_error: 0.0), own(0))]);
    assert!(report.to_string().lines().any(|line| line.starts_with("q/p pull") && line.ends_with("1 NOT FINITE")));
}

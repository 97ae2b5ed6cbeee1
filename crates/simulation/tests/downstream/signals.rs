//! The signals' kinematics and their truth.

use hadrix_detector::Geometry;
use hadrix_simulation::{Particle, Settings, Signal, SimulatedEvent};

use crate::{assert_near, events, lone, mean, momentum};

fn decays(settings: Settings, count: u64) -> impl Iterator<Item = (SimulatedEvent, [Particle; 2])> {
    let settings = Settings { velo_only: true, secondaries: false, ..settings };
    events(&Geometry::built_in(), settings, count).filter_map(|event| {
        let daughters: Vec<_> = event.particles.iter().filter(|particle| particle.from_charm).cloned().collect();
        Some((event, daughters.try_into().ok()?))
    })
}

fn length(vector: [f64; 3]) -> f64 {
    vector.iter().map(|x| x * x).sum::<f64>().sqrt()
}

fn total_momentum([a, b]: &[Particle; 2]) -> [f64; 3] {
    [0, 1, 2].map(|i| momentum(a)[i] + momentum(b)[i])
}

fn mass(daughters: &[Particle; 2], masses: [f64; 2]) -> f64 {
    let energy: f64 = (0..2).map(|i| length(momentum(&daughters[i])).hypot(masses[i])).sum();
    (energy.powi(2) - length(total_momentum(daughters)).powi(2)).sqrt()
}

#[test]
fn a_d0_flies_from_its_collision_for_its_lifetime_and_decays_in_the_acceptance() {
    let (mut lifetimes, mut flavours) = (Vec::new(), Vec::new());
    for (event, daughters) in decays(lone(Signal::D0), 1000) {
        let ([kaon, pion], p) = (&daughters, total_momentum(&daughters));
        let ancestor = kaon.ancestor.unwrap();
        assert!([[421, -321, 211], [-421, 321, -211]].contains(&[ancestor.pdg, kaon.pdg, pion.pdg]));
        assert!(kaon.mother == Some(ancestor.key) && (pion.mother, pion.ancestor) == (kaon.mother, kaon.ancestor));
        assert!(ancestor.pt > 2000.0 && daughters.iter().all(|x| (2.0..5.0).contains(&x.eta) && x.pt > 500.0));
        assert_near(mass(&daughters, [493.677, 139.570]), 1864.83, 0.05);

        let flight = [0, 1, 2].map(|i| f64::from(kaon.origin.unwrap()[i]) - event.vertices.last().unwrap().position[i]);
        assert_near(flight[0], flight[2] * p[0] / p[2], 1e-4);
        assert_near(ancestor.lifetime.into(), length(flight) * 1864.83 / length(p) / 299.792, 1e-7);
        lifetimes.push(f64::from(ancestor.lifetime));
        flavours.push(f64::from(ancestor.pdg > 0));
    }
    assert!(lifetimes.len() > 950);
    assert_near(mean(lifetimes), 410.3e-6, 45e-6);
    assert_near(mean(flavours), 0.5, 0.06);
}

#[test]
fn a_j_psi_decays_to_two_muons_at_a_collision() {
    let decays: Vec<_> = decays(Settings { pile_up: 3.0, ..lone(Signal::JPsi) }, 30).collect();
    assert!(decays.len() > 25);
    for (event, daughters) in decays {
        assert_eq!(daughters.each_ref().map(|x| (x.pdg.abs(), x.ancestor.unwrap().pdg)), [(13, 443); 2]);
        assert_eq!(daughters[0].pdg, -daughters[1].pdg);
        assert_near(mass(&daughters, [105.658; 2]), 3096.9, 0.05);
        assert!(event.vertices.iter().any(|vertex| Some(vertex.position.map(|x| x as f32)) == daughters[0].origin));
    }
}

#[test]
fn signal_fraction_is_the_share_of_events_with_a_signal() {
    let count = decays(Settings { signal_fraction: 0.3, ..lone(Signal::D0) }, 1000).count();
    assert_near(count as f64, 300.0, 50.0);
}

//! Writes the toy's history down as truth.

use hadrix_event_model::LhcbId;

use super::particle::{Generated, Source, Vector, advance, norm};
use crate::truth::{self, Ancestor, Particle, TrueVertex};

/// In mm per ns.
const SPEED_OF_LIGHT: f64 = 299.792_458;

/// The particles that have hits, and all collisions.
///
/// `owners` lists for the VELO, the UT and the SciFi each hit with the index of a particle, in the order of flight.
pub fn truth(
    collisions: &[Vector],
    generated: &[Generated],
    owners: [&[(u32, LhcbId)]; 3],
) -> (Vec<Particle>, Vec<TrueVertex>) {
    let mut counts = vec![[0; 3]; generated.len()];
    let hits = || (0..3).flat_map(|detector| owners[detector].iter().map(move |&(i, id)| (i as usize, detector, id)));
    hits().for_each(|(index, detector, _)| counts[index][detector] += 1);
    let mut ids: Vec<_> = counts.iter().map(|counts| counts.map(Vec::with_capacity)).collect();
    hits().for_each(|(index, detector, id)| ids[index][detector].push(id));

    let mut vertices: Vec<_> = collisions.iter().map(|&position| TrueVertex { tracks: 0, position }).collect();
    let mut particles = Vec::with_capacity(generated.len() / 2);
    for (index, ids) in ids.into_iter().enumerate().filter(|&(index, _)| counts[index] != [0; 3]) {
        let particle = describe(index, generated, ids);
        if let Source::Collision(collision) = generated[index].source {
            vertices[collision].tracks += u32::from(particle.has_velo);
        }
        particles.push(particle);
    }
    let reconstructible = vertices.iter().filter(|vertex| vertex.is_reconstructible()).count() as u32;
    for particle in &mut particles {
        particle.event_vertices = reconstructible;
    }
    (particles, vertices)
}

/// The signal particle whose decay led to this one, directly or through a decay in flight.
fn ancestor(particle: &Generated, generated: &[Generated]) -> Option<Ancestor> {
    match particle.source {
        Source::DecayInFlight(mother) => ancestor(&generated[mother], generated),
        Source::SignalDecay(key) => {
            let Generated { species, origin, momentum, .. } = generated[key];
            let c_tau = norm(advance(particle.origin, -1.0, origin)) * species.mass / norm(momentum);
            let (pt, lifetime) = (norm([momentum[0], momentum[1], 0.0]) as f32, (c_tau / SPEED_OF_LIGHT) as f32);
            Some(Ancestor { key: key as u32, pdg: species.pdg, pt, lifetime })
        }
        _ => None,
    }
}

fn describe(index: usize, generated: &[Generated], [velo_ids, ut_ids, scifi_ids]: [Vec<LhcbId>; 3]) -> Particle {
    let particle = &generated[index];
    let [px, py, pz] = particle.momentum;
    let (p, pt) = (norm(particle.momentum), norm([px, py, 0.0]));
    let set = |ids: &[LhcbId], member: fn(LhcbId) -> Option<u32>| {
        ids.iter().filter_map(|&id| member(id)).fold(0u64, |set, member| set | 1 << member)
    };
    let has_velo = set(&velo_ids, |id| Some(id.velo_channel(truth::ID_ENCODING)?.module())).count_ones() >= 3;
    let has_ut = set(&ut_ids, |id| Some(id.ut_channel(truth::ID_ENCODING)?.layer() / 2)) == 0b11;
    // A station's layers are x, u, v and x.
    let layers = set(&scifi_ids, |id| Some(id.scifi_channel(truth::ID_ENCODING)?.layer()));
    let has_scifi = [0, 4, 8].into_iter().all(|first| layers >> first & 0b1001 != 0 && layers >> first & 0b0110 != 0);
    let ancestor = ancestor(particle, generated);
    Particle {
        key: index as u32,
        pdg: particle.species.pdg,
        p: p as f32,
        pt: pt as f32,
        eta: libm::asinh(pz / pt) as f32,
        phi: libm::atan2(py, px) as f32,
        origin: Some(particle.origin.map(|x| x as f32)),
        is_long: has_velo && has_scifi,
        is_down: has_ut && has_scifi,
        has_velo,
        has_ut,
        has_scifi,
        from_charm: ancestor.is_some(),
        from_strange: matches!(particle.source, Source::StrangeDecay(_)),
        mother: match particle.source {
            Source::Collision(_) => None,
            Source::StrangeDecay(mother)
            | Source::SignalDecay(mother)
            | Source::DecayInFlight(mother)
            | Source::Material(mother) => Some(mother as u32),
        },
        ancestor,
        charge: Some(particle.species.charge.into()),
        velo_ids,
        ut_ids,
        scifi_ids,
        ..Particle::default()
    }
}

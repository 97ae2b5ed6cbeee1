//! Writes the toy's history down as truth.

use hadrix_event_model::LhcbId;

use super::particle::{Generated, Source, Vector, norm};
use crate::truth::{self, Particle, TrueVertex};

// The UT and the SciFi are not simulated. These limits on a particle at its origin stand in for their hits.
const MAX_SLOPES: [f64; 2] = [0.3, 0.25];
/// Beyond this a particle stays in the beam pipe.
const MAX_ETA: f64 = 5.0;
/// The magnet sweeps slower particles out before the SciFi.
const LEAST_SCIFI_P: f64 = 2000.0;

/// The particles that have hits, and all collisions. `survived` and `velo_ids` run parallel to `generated`.
pub fn truth(
    collisions: &[Vector],
    generated: &[Generated],
    survived: &[bool],
    velo_ids: Vec<Vec<LhcbId>>,
) -> (Vec<Particle>, Vec<TrueVertex>) {
    let mut vertices: Vec<_> = collisions.iter().map(|&position| TrueVertex { tracks: 0, position }).collect();
    let mut particles = Vec::with_capacity(generated.len() / 2);
    for (index, ids) in velo_ids.into_iter().enumerate().filter(|(_, ids)| !ids.is_empty()) {
        let particle = describe(index, &generated[index], survived[index], ids);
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

fn describe(index: usize, particle: &Generated, survived: bool, velo_ids: Vec<LhcbId>) -> Particle {
    let [px, py, pz] = particle.momentum;
    let (p, pt) = (norm(particle.momentum), norm([px, py, 0.0]));
    let eta = libm::asinh(pz / pt);
    let pixels = velo_ids.iter().filter_map(|id| id.velo_channel(truth::ID_ENCODING));
    let has_velo = pixels.fold(0u64, |modules, pixel| modules | 1 << pixel.module()).count_ones() >= 3;
    let has_ut = survived && px.abs() < MAX_SLOPES[0] * pz && py.abs() < MAX_SLOPES[1] * pz && eta < MAX_ETA;
    let has_scifi = has_ut && p > LEAST_SCIFI_P;
    Particle {
        key: index as u32,
        pdg: particle.species.pdg,
        p: p as f32,
        pt: pt as f32,
        eta: eta as f32,
        phi: libm::atan2(py, px) as f32,
        origin: Some(particle.origin.map(|x| x as f32)),
        is_long: has_velo && has_scifi,
        is_down: has_ut && has_scifi,
        has_velo,
        has_ut,
        has_scifi,
        from_strange: matches!(particle.source, Source::StrangeDecay(_)),
        mother: match particle.source {
            Source::Collision(_) => None,
            Source::StrangeDecay(mother) | Source::Material(mother) => Some(mother as u32),
        },
        charge: Some(particle.species.charge.into()),
        velo_ids,
        ..Particle::default()
    }
}

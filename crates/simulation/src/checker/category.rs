//! The kinds of particle for which LHCb quotes efficiencies.

use crate::truth::Particle;

#[derive(Debug)]
pub(super) struct Category {
    /// Appears in JSON output, so it must not change.
    pub key: &'static str,
    pub contains: fn(&Particle) -> bool,
}

/// Each kind of track takes those from its own on.
pub(super) static CATEGORIES: [Category; 12] = [
    Category { key: "velo", contains: velo },
    Category { key: "velo_any_eta", contains: |x| x.has_velo && !is_electron(x) },
    Category { key: "velo_ut", contains: |x| velo(x) && x.has_ut },
    Category { key: "long", contains: long },
    Category { key: "long_p_above_5_gev", contains: |x| long(x) && is_fast(x) },
    Category { key: "long_p_above_3_gev_pt_above_500_mev", contains: |x| long(x) && x.p > 3000.0 && x.pt > 500.0 },
    Category { key: "long_strange", contains: |x| long(x) && x.from_strange },
    Category { key: "long_strange_p_above_5_gev", contains: |x| long(x) && x.from_strange && is_fast(x) },
    Category { key: "long_from_d", contains: |x| long(x) && x.from_charm },
    Category { key: "long_from_b", contains: |x| long(x) && x.from_beauty },
    Category { key: "long_from_b_p_above_5_gev", contains: |x| long(x) && x.from_beauty && is_fast(x) },
    Category { key: "long_electrons", contains: |x| x.is_long && in_acceptance(x) && is_electron(x) },
];

fn velo(particle: &Particle) -> bool {
    particle.has_velo && in_acceptance(particle) && !is_electron(particle)
}

pub(super) fn long(particle: &Particle) -> bool {
    particle.is_long && in_acceptance(particle) && !is_electron(particle)
}

fn in_acceptance(particle: &Particle) -> bool {
    particle.eta > 2.0 && particle.eta < 5.0
}

fn is_electron(particle: &Particle) -> bool {
    particle.pdg.unsigned_abs() == 11
}

pub(super) fn is_fast(particle: &Particle) -> bool {
    particle.p > 5000.0
}

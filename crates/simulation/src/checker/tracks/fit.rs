//! Compares a track's fit with its particle's origin.

use hadrix_event_model::Track;
use serde::Serialize;

use crate::checker::spread::{Deviations, Values};
use crate::checker::{Deviation, Rate, Spread};
use crate::truth::{Particle, TrueVertex};

/// A particle that starts within this of a collision comes straight from it.
const PROMPT_DISTANCE: f64 = 0.001;
/// The median of a chi-square with two degrees of freedom.
const MEDIAN_CHI2: f64 = 2.0 * std::f64::consts::LN_2;

/// How well tracks measure their particles, over those whose best match is in their kind's category.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FitReport {
    /// Reconstructed over true momentum, minus 1. Its width is the momentum resolution.
    pub momentum: Spread,
    /// The charge over the momentum, per MeV.
    pub qop: Deviation,
    /// Tracks with the wrong sign.
    pub wrong_charge: Rate,
    /// For particles that come straight from a reconstructible collision.
    pub impact_parameter: ImpactReport,
}

/// How far tracks miss the collision that they come from, in mm.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ImpactReport {
    /// The track's x at the true collision's z, against the collision's x. The error is the track's alone.
    pub x: Deviation,
    /// Likewise in y.
    pub y: Deviation,
    /// The median of the tracks' own `ip`, which is from a reconstructed vertex, as lines see it.
    pub median_ip: Option<f64>,
    /// The width of Gaussian pulls that would give the median of the tracks' own `ip_chi2`.
    pub ip_chi2_scale: Option<f64>,
}

/// One track against its particle. Pairs are a residual and its error.
pub(super) struct Residuals {
    pub momentum: f64,
    /// If the truth has the charge; with whether the track has the wrong one.
    pub qop: Option<([f64; 2], bool)>,
    /// In x and in y, if the particle is prompt.
    pub impact: Option<[[f64; 2]; 2]>,
}

impl Residuals {
    pub fn new(track: &Track, particle: &Particle, collisions: &[TrueVertex]) -> Self {
        let p = f64::from(particle.p);
        let qop = |charge: f32| {
            ([f64::from(track.qop) - f64::from(charge) / p, track.qop_error.into()], track.charge * charge < 0.0)
        };
        let collision = particle.origin.and_then(|origin| {
            collisions.iter().find(|it| it.is_reconstructible() && it.distance(origin.map(f64::from)) < PROMPT_DISTANCE)
        });
        let impact = |collision: &TrueVertex| {
            let [x, y, z] = collision.position;
            let (dz, [c0, c1, c2]) =
                (z - f64::from(track.z), [track.variance, track.covariance, track.slope_variance].map(f64::from));
            let error = (c0 + dz * (2.0 * c1 + dz * c2)).sqrt();
            [(track.x, track.tx, x), (track.y, track.ty, y)]
                .map(|(start, slope, truth)| [f64::from(start) + f64::from(slope) * dz - truth, error])
        };
        Self { momentum: f64::from(track.p) / p - 1.0, qop: particle.charge.map(qop), impact: collision.map(impact) }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct FitSums {
    momentum: Values,
    qop: Deviations,
    wrong_charge: Rate,
    impact: [Deviations; 2],
    ip: Values,
    ip_chi2: Values,
}

impl FitSums {
    pub fn add(&mut self, track: &Track, residuals: &Residuals) {
        self.momentum.add(residuals.momentum);
        if let Some(([residual, error], is_wrong)) = residuals.qop {
            self.qop.add(residual, error);
            self.wrong_charge.add(is_wrong);
        }
        if let Some(impact) = residuals.impact {
            self.impact.iter_mut().zip(impact).for_each(|(sums, [residual, error])| sums.add(residual, error));
            self.ip.add(track.ip.into());
            self.ip_chi2.add(track.ip_chi2.into());
        }
    }

    pub fn report(&self) -> FitReport {
        let [x, y] = self.impact.each_ref().map(Deviations::report);
        let ip_chi2_scale = self.ip_chi2.spread().median.map(|median| (median / MEDIAN_CHI2).sqrt());
        FitReport {
            momentum: self.momentum.spread(),
            qop: self.qop.report(),
            wrong_charge: self.wrong_charge,
            impact_parameter: ImpactReport { x, y, median_ip: self.ip.spread().median, ip_chi2_scale },
        }
    }
}

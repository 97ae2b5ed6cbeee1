//! A kind of track's figures against p, pT and eta.

use serde::Serialize;

use super::fit::Residuals;
use super::{MuonReport, TrackKind};
use crate::checker::spread::{Values, pull};
use crate::checker::{Rate, Spread};

const EDGES: [&[f32]; 3] = [
    &[500.0, 1e3, 2e3, 3e3, 4e3, 5e3, 7e3, 10e3, 15e3, 20e3, 30e3, 50e3, 100e3, 200e3],
    &[50.0, 100.0, 150.0, 200.0, 300.0, 400.0, 500.0, 700.0, 1e3, 1.5e3, 2e3, 3e3, 5e3, 10e3],
    &[1.5, 2.0, 2.25, 2.5, 2.75, 3.0, 3.25, 3.5, 3.75, 4.0, 4.25, 4.5, 4.75, 5.0, 5.5],
];

/// The figures in bins of each variable. What lies beyond a variable's first or last bin is in none of its bins.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bins {
    /// Against the momentum, in MeV.
    pub p: Vec<Bin>,
    /// Against the momentum across the beam, in MeV.
    pub pt: Vec<Bin>,
    /// Against the pseudorapidity.
    pub eta: Vec<Bin>,
}

/// Ghosts are binned by their reconstructed value. The rest are of the kind's category, and binned by the true one.
///
/// What a kind of track does not measure is `None`, and is not serialised.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Bin {
    /// Where the bin starts.
    pub low: f32,
    /// Where the next one does.
    pub high: f32,
    /// Particles that a track matches.
    pub efficiency: Rate,
    /// Tracks that match none.
    pub ghosts: Rate,
    /// Reconstructed over true momentum, minus 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub momentum: Option<Spread>,
    /// The pull of q/p.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub qop_pull: Option<Spread>,
    /// The impact parameters in x and in y together, in mm.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impact_parameter: Option<Spread>,
    /// Their pulls.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub impact_parameter_pull: Option<Spread>,
    /// Muon identification.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub muons: Option<MuonReport>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct BinSums {
    pub efficiency: Rate,
    pub ghosts: Rate,
    pub muons: MuonReport,
    momentum: Values,
    qop_pull: Values,
    impact: Values,
    impact_pull: Values,
}

impl BinSums {
    pub fn add_fit(&mut self, residuals: &Residuals) {
        self.momentum.add(residuals.momentum);
        if let Some(([residual, error], _)) = residuals.qop {
            self.qop_pull.add(pull(residual, error));
        }
        for [residual, error] in residuals.impact.into_iter().flatten() {
            self.impact.add(residual);
            self.impact_pull.add(pull(residual, error));
        }
    }

    fn report(&self, edges: &[f32], kind: TrackKind) -> Bin {
        let measured = |values: &Values| (kind != TrackKind::Velo).then(|| values.spread());
        Bin {
            low: edges[0],
            high: edges[1],
            efficiency: self.efficiency,
            ghosts: self.ghosts,
            momentum: measured(&self.momentum),
            qop_pull: measured(&self.qop_pull),
            impact_parameter: measured(&self.impact),
            impact_parameter_pull: measured(&self.impact_pull),
            muons: (kind == TrackKind::Long).then_some(self.muons),
        }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Binned([Vec<BinSums>; 3]);

impl Default for Binned {
    fn default() -> Self {
        Self(EDGES.map(|edges| vec![BinSums::default(); edges.len() - 1]))
    }
}

impl Binned {
    /// The bins of this p, pT and eta, for those that have one.
    pub fn at(&mut self, kinematics: [f32; 3]) -> impl Iterator<Item = &mut BinSums> {
        self.0.iter_mut().zip(EDGES).zip(kinematics).filter_map(|((bins, edges), value)| {
            bins.get_mut(edges.partition_point(|&edge| edge <= value).checked_sub(1)?)
        })
    }

    pub fn report(&self, kind: TrackKind) -> Bins {
        let [p, pt, eta] = [0, 1, 2].map(|variable| {
            let bins = self.0[variable].iter().zip(EDGES[variable].windows(2));
            bins.map(|(sums, edges)| sums.report(edges, kind)).collect()
        });
        Bins { p, pt, eta }
    }
}

//! What can be chosen about the toy.

use crate::error::SetupError;

/// The form in which the VELO's data is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum VeloFormat {
    /// Fired pixels, in banks of type 63, version 2.
    #[default]
    SuperPixels,
    /// Ready-made clusters, in banks of type 73, version 2.
    RetinaClusters,
}

/// A decay that is added to the ordinary collisions.
///
/// Both daughters start with 2 < eta < 5, p > 3 GeV and pT > 0.5 GeV.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Signal {
    /// D0 -> K- pi+ or its conjugate, from a collision and with pT > 2 GeV.
    D0,
    /// J/psi -> mu+ mu-, at a collision.
    JPsi,
}

impl Signal {
    /// The mass of every D0, in MeV.
    #[doc(hidden)]
    pub const D0_MASS: f64 = 1864.83;
}

/// The choices that a [`Simulator`](crate::Simulator) takes. The defaults resemble LHCb's simulation of Run 3.
///
/// More may be added, so name those that you change and end with `..Settings::default()`.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Selects the random numbers.
    pub seed: u64,
    /// The mean number of collisions in an event, from 0 to 500. At 0, events are empty: they have no noise either.
    pub pile_up: f64,
    /// The decay to add, if any.
    pub signal: Option<Signal>,
    /// The share of events that have one such decay. Such an event has a collision, however low the pile-up above 0.
    pub signal_fraction: f64,
    /// Whether to leave out everything behind the VELO. The VELO's banks are the same either way.
    pub velo_only: bool,
    /// The form of the VELO's banks. Both have the same clusters, with the same IDs.
    pub velo_format: VeloFormat,
    /// The chance that a charged particle fires a sensor that it crosses. In the SciFi it is the square of this.
    pub hit_efficiency: f64,
    /// The mean number of VELO pixels that fire by themselves in an event, from 0 to 100,000.
    pub noise: f64,
    /// Multiplies the hits of the other detectors that belong to no particle, from 0 to 100.
    pub downstream_noise: f64,
    /// Multiplies every scattering angle, from 0 (straight tracks) to 10.
    pub scattering: f64,
    /// Whether particles decay and material makes new ones. Without, all tracks start at a collision or a signal.
    pub secondaries: bool,
    /// Stands for later settings. `#[non_exhaustive]` would forbid `..Settings::default()`.
    #[doc(hidden)]
    pub _more: (),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            pile_up: 7.0,
            signal: None,
            signal_fraction: 1.0,
            velo_only: false,
            velo_format: VeloFormat::default(),
            hit_efficiency: 0.99,
            noise: 100.0,
            downstream_noise: 1.0,
            scattering: 1.0,
            secondaries: true,
            _more: (),
        }
    }
}

impl Settings {
    /// The defaults, with nothing behind the VELO.
    pub fn velo_only() -> Self {
        Self { velo_only: true, ..Self::default() }
    }

    pub(crate) fn check(&self) -> Result<(), SetupError> {
        let limits = [
            ("pile_up", self.pile_up, 500.0),
            ("signal_fraction", self.signal_fraction, 1.0),
            ("hit_efficiency", self.hit_efficiency, 1.0),
            ("noise", self.noise, 1e5),
            ("downstream_noise", self.downstream_noise, 100.0),
            ("scattering", self.scattering, 10.0),
        ];
        match limits.into_iter().find(|&(_, value, max)| !(0.0..=max).contains(&value)) {
            Some((name, value, max)) => Err(SetupError::OutOfRange { name, value, max }),
            None => Ok(()),
        }
    }
}

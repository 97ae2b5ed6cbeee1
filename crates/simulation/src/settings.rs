//! What can be chosen about the toy.

/// The form in which the VELO's data is written.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum VeloFormat {
    /// Fired pixels, in banks of type 63, version 2.
    #[default]
    SuperPixels,
    /// Ready-made clusters, in banks of type 73, version 2.
    RetinaClusters,
}

/// The choices that a [`Simulator`](crate::Simulator) takes. The defaults resemble LHCb's simulation of Run 3.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    /// Selects the random numbers.
    pub seed: u64,
    /// The mean number of collisions in an event, from 0 to 500. At 0, events are empty: they have no noise either.
    pub pile_up: f64,
    /// The form of the VELO's banks. Both have the same clusters, with the same IDs.
    pub velo_format: VeloFormat,
    /// The chance that a charged particle fires a sensor that it crosses.
    pub hit_efficiency: f64,
    /// The mean number of VELO pixels that fire by themselves in an event, from 0 to 100,000.
    pub noise: f64,
    /// Multiplies every scattering angle, from 0 (straight tracks) to 10.
    pub scattering: f64,
    /// Whether strange particles decay and material makes new particles. Without, all tracks start at a collision.
    pub secondaries: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            seed: 0,
            pile_up: 7.0,
            velo_format: VeloFormat::default(),
            hit_efficiency: 0.99,
            noise: 100.0,
            scattering: 1.0,
            secondaries: true,
        }
    }
}

/// A setting outside its range.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("the simulation's `{name}` is {value:?}, but must be from 0 to {max}")]
pub struct SettingsError {
    /// The field of [`Settings`].
    pub name: &'static str,
    /// What it was set to.
    pub value: f64,
    /// The largest value that it can take.
    pub max: f64,
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), SettingsError> {
        let limits = [
            ("pile_up", self.pile_up, 500.0),
            ("hit_efficiency", self.hit_efficiency, 1.0),
            ("noise", self.noise, 1e5),
            ("scattering", self.scattering, 10.0),
        ];
        match limits.into_iter().find(|&(_, value, max)| !(0.0..=max).contains(&value)) {
            Some((name, value, max)) => Err(SettingsError { name, value, max }),
            None => Ok(()),
        }
    }
}

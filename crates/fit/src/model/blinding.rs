//! Hides the values of parameters behind offsets that follow from a secret.

use std::fmt;
use std::path::PathBuf;

use sha2::{Digest, Sha256};

use super::{Parameter, Place};
use crate::Error;

/// Adds a hidden offset to some parameters. Their starts, limits and results all include it.
#[derive(Clone)]
#[must_use]
pub struct Blinding {
    secret: String,
    /// Each parameter's name and scale.
    pub(super) scales: Vec<(String, f64)>,
    /// It never points at a line, which might be the secret's.
    pub(super) file: Option<String>,
    /// The model file that has the secret, for a saved model to refer to.
    pub(super) keeper: Option<PathBuf>,
}

impl Blinding {
    /// The same secret gives a parameter of the same name and scale the same offset, in any model and release.
    pub fn new(secret: impl Into<String>) -> Self {
        Self { secret: secret.into(), scales: Vec::new(), file: None, keeper: None }
    }

    /// Blinds this free parameter by an offset between `-scale` and `scale`.
    pub fn parameter(mut self, name: impl Into<String>, scale: f64) -> Self {
        self.scales.push((name.into(), scale));
        self
    }

    /// What is added to the true value of the parameter `name`, if it is blinded.
    pub(crate) fn offset(&self, name: &str) -> Option<f64> {
        let (_, scale) = self.scales.iter().find(|(blinded, _)| blinded == name)?;
        let digest = Sha256::new().chain_update(&self.secret).chain_update([0]).chain_update(name).finalize();
        let bits = digest[..8].iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte)) >> 11;
        Some(scale * (bits as f64 / (1u64 << 52) as f64 - 1.0))
    }

    pub(super) fn error(&self, message: &str) -> Error {
        let message = format!("in [blinding], {message}");
        match &self.file {
            Some(file) => hadrix_config::Error::whole_file(file, message).into(),
            None => Place::Code.error(&message, None),
        }
    }

    pub(super) fn check(&self, parameters: &[Parameter]) -> Result<(), Error> {
        if self.secret.trim().is_empty() || self.scales.is_empty() {
            return Err(self.error("there must be a secret, and the scale of at least one parameter"));
        }
        for (name, scale) in &self.scales {
            if !parameters.iter().any(|parameter| parameter.name == *name && !parameter.fixed) {
                return Err(self.error(&format!("`{name}` is no free parameter")));
            }
            if self.scales.iter().filter(|(other, _)| other == name).count() > 1 {
                return Err(self.error(&format!("`{name}` has more than one scale")));
            }
            if !(scale.is_finite() && *scale > 0.0) {
                return Err(self.error(&format!("the scale of `{name}` must be a positive number")));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Blinding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Blinding").field("scales", &self.scales).finish_non_exhaustive()
    }
}

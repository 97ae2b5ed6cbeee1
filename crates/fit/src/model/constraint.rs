//! What other measurements say of the parameters.

use nalgebra::DMatrix;

use super::formula::Written;
use super::{Formula, Model, Place};
use crate::Error;

/// The time to evaluate one grows as the square of this.
const MAX_QUANTITIES: usize = 500;
/// How far a matrix that was written with few digits may be from its transpose, relative to its diagonal.
const ASYMMETRY: f64 = 1e-6;

/// A Gaussian in some parameters, or in any formulas of them.
#[derive(Clone, Debug)]
#[must_use]
pub struct Constraint {
    pub(super) name: String,
    pub(super) on: Vec<Written>,
    pub(super) centres: Vec<f64>,
    pub(super) widths: Option<Vec<f64>>,
    pub(super) correlation: Option<Vec<Vec<f64>>>,
    pub(super) covariance: Option<Vec<Vec<f64>>>,
    pub(super) place: Place,
}

/// A [`Constraint`] that has been checked.
#[derive(Clone, Debug)]
pub(crate) struct Gaussian {
    pub name: String,
    pub on: Vec<Formula>,
    pub centres: Vec<f64>,
    /// The inverse of the covariance.
    pub precision: DMatrix<f64>,
}

impl Constraint {
    /// On these parameters or formulas, with their measured values. It needs widths or a covariance.
    pub fn new(
        name: impl Into<String>,
        on: impl IntoIterator<Item: Into<String>>,
        centres: impl Into<Vec<f64>>,
    ) -> Self {
        let name = name.into();
        let on = on.into_iter().map(|text| Written::code(format!("the constraint `{name}`"), text)).collect();
        Self {
            name,
            on,
            centres: centres.into(),
            widths: None,
            correlation: None,
            covariance: None,
            place: Place::Code,
        }
    }

    /// The errors of the measurements.
    pub fn widths(self, widths: impl Into<Vec<f64>>) -> Self {
        Self { widths: Some(widths.into()), ..self }
    }

    /// The correlations of those errors, as the rows of a matrix. By default they are independent.
    pub fn correlation(self, rows: impl IntoIterator<Item: Into<Vec<f64>>>) -> Self {
        Self { correlation: Some(rows.into_iter().map(Into::into).collect()), ..self }
    }

    /// Their covariance, in place of widths and correlations.
    pub fn covariance(self, rows: impl IntoIterator<Item: Into<Vec<f64>>>) -> Self {
        Self { covariance: Some(rows.into_iter().map(Into::into).collect()), ..self }
    }

    pub(super) fn check(self) -> Result<Gaussian, Error> {
        let precision = self
            .precision()
            .map_err(|fault| self.place.error(&format!("the constraint on `{}` {fault}", self.name), None))?;
        let on = self.on.into_iter().map(Written::parse).collect::<Result<_, _>>()?;
        Ok(Gaussian { name: self.name, on, centres: self.centres, precision })
    }

    fn precision(&self) -> Result<DMatrix<f64>, String> {
        let n = self.on.len();
        if !(1..=MAX_QUANTITIES).contains(&n) {
            return Err(format!("must be on 1 to {MAX_QUANTITIES} quantities"));
        }
        if self.centres.len() != n || !self.centres.iter().all(|centre| centre.is_finite()) {
            return Err(format!("needs a finite centre for each of its quantities, which are {n}"));
        }
        let square = |rows: &[Vec<f64>], what: &str| match rows.len() == n && rows.iter().all(|row| row.len() == n) {
            true => Ok(DMatrix::from_fn(n, n, |i, j| rows[i][j])),
            false => Err(format!("needs a {what} of {n} rows with {n} numbers each")),
        };
        let (widths, correlation) = match (&self.widths, &self.correlation, &self.covariance) {
            (Some(widths), None, None) => (widths.clone(), DMatrix::identity(n, n)),
            (Some(widths), Some(rows), None) => (widths.clone(), square(rows, "correlation")?),
            (None, None, Some(rows)) => {
                let covariance = square(rows, "covariance")?;
                let widths: Vec<f64> = covariance.diagonal().iter().map(|variance| variance.sqrt()).collect();
                let correlation = DMatrix::from_fn(n, n, |i, j| covariance[(i, j)] / (widths[i] * widths[j]));
                (widths, correlation)
            }
            _ => return Err("needs either `widths`, with any `correlation`, or a `covariance`".to_owned()),
        };
        if widths.len() != n || !widths.iter().all(|width| width.powi(2).is_normal() && *width > 0.0) {
            return Err(format!("needs a positive, finite width for each of its quantities, which are {n}"));
        }
        let mirrored = |i, j| if i == j { 1.0 } else { correlation[(j, i)] };
        if !(0..n).all(|i| (0..=i).all(|j| (correlation[(i, j)] - mirrored(i, j)).abs() <= ASYMMETRY)) {
            return Err("needs a symmetric matrix, and a correlation has ones on its diagonal".to_owned());
        }
        let factored = correlation.cholesky().filter(|it| it.l_dirty().diagonal().min() > 1e-7);
        let inverse = factored.ok_or("has a matrix that is not positive definite")?.inverse();
        Ok(DMatrix::from_fn(n, n, |i, j| inverse[(i, j)] / (widths[i] * widths[j])))
    }
}

impl Model {
    /// A constraint is on parameters alone, and would give away the offset of a blinded one.
    pub(super) fn check_constraints(&self) -> Result<(), Error> {
        let definitions = &self.channels[0].definitions;
        for formula in self.constraints.iter().flat_map(|constraint| &constraint.on) {
            let mut is_free = false;
            for name in definitions.names_in(formula).filter(|name| definitions.names().all(|other| other != *name)) {
                let parameter = self.parameter_index(name).map_err(|error| formula.error(&error.to_string(), None))?;
                is_free |= !self.parameters[parameter].fixed;
                if let Some(blinding) = self.blinding.as_ref().filter(|blinding| blinding.offset(name).is_some()) {
                    return Err(
                        blinding.error(&format!("`{name}` has a constraint, whose centre would reveal its offset"))
                    );
                }
            }
            if !is_free {
                return Err(
                    formula.error("this depends on no free parameter, so a constraint has no effect on it", None)
                );
            }
        }
        Ok(())
    }
}

//! The likelihood ratio between a fit and one with some parameters held.

use std::fmt;

use hadrix_minimize::{self as minimize, Objective, Order, Stop};

use super::chi2::{log_tail, sigmas};
use crate::cost::Total;
use crate::report::{count, significant};
use crate::{Error, Fit, FitResult, fit};

/// A null fit that is lower than the free one by more than this has found another minimum.
const ROUNDING: f64 = 1e-3;

/// How strongly the data reject a null hypothesis, by Wilks's theorem. It displays as a report.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Significance {
    /// The parameters that the hypothesis holds, with their values.
    pub null: Vec<(String, f64)>,
    /// How much higher the cost is then, with the other parameters at their best.
    pub rise: f64,
    /// The chance of twice that rise in a chi-square, with a degree of freedom for each parameter. Halve it for one
    /// parameter that can depart in only one direction.
    pub p_value: f64,
    /// The same in standard deviations. For one parameter it is the root of twice the rise.
    pub sigmas: f64,
    /// Whether both fits reached their minimum.
    pub is_valid: bool,
    /// Why it is not valid, or may be too high.
    pub warnings: Vec<String>,
}

/// The cost as a function of the parameters at `places`.
struct Restricted<'a> {
    total: &'a mut Total,
    x: Vec<f64>,
    places: &'a [usize],
}

impl Objective for Restricted<'_> {
    type Error = Error;

    fn order(&self) -> Order {
        self.total.order()
    }

    fn evaluate(&mut self, own: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        let (places, n) = (self.places, self.x.len());
        places.iter().zip(own).for_each(|(&place, &value)| self.x[place] = value);
        let (mut slopes, mut curvatures) =
            (vec![0.0; n * gradient.len().min(1)], vec![0.0; n * n * hessian.len().min(1)]);
        let value = self.total.evaluate(&self.x, &mut slopes, &mut curvatures)?;
        gradient.iter_mut().zip(places).for_each(|(slope, &place)| *slope = slopes[place]);
        for (entry, curvature) in hessian.iter_mut().enumerate() {
            *curvature = curvatures[places[entry / own.len()] * n + places[entry % own.len()]];
        }
        Ok(value)
    }

    fn is_smooth(&self) -> bool {
        self.total.is_smooth()
    }
}

impl Fit {
    /// Fits again with the free parameters of `null` held at these values, which may be beyond their limits.
    ///
    /// # Errors
    /// If the model is weighted, a parameter is blinded, or the hypothesis gives an event no positive density.
    pub fn significance(&mut self, result: &FitResult, null: &[(&str, f64)]) -> Result<Significance, Error> {
        let minimum = self.minimum_of(result)?;
        let (mut x, mut places) = (minimum.x.clone(), (0..minimum.x.len()).collect::<Vec<_>>());
        for &(name, value) in null {
            let place = self.free_index(name)?;
            let faults = [
                (self.total.offsets[place].is_some(), "is blinded, and its significance would reveal it"),
                (!places.contains(&place), "is named twice"),
                (!value.is_finite(), "must be held at a finite number"),
            ];
            if let Some((_, fault)) = faults.iter().find(|fault| fault.0) {
                return Err(Error::Unsuitable(format!("`{name}` {fault}")));
            }
            x[place] = value;
            places.retain(|&other| other != place);
        }
        if null.is_empty() {
            return Err(Error::Unsuitable("a null hypothesis must hold at least one parameter".to_owned()));
        }
        let others = self.model.free().enumerate().filter(|(place, _)| places.contains(place)).map(|(_, it)| it);
        let minimizer =
            fit::minimizer(others, &places.iter().map(|&place| x[place]).collect::<Vec<_>>()).method(self.method);
        let held = match minimizer.minimize(&mut Restricted { total: &mut self.total, x: x.clone(), places: &places }) {
            Err(minimize::Error::InvalidStart) => {
                return Err(Error::Unsuitable(format!("under the null hypothesis, {}", self.total.diagnose(&x)?)));
            }
            other => other?,
        };

        let rise = held.value - minimum.value;
        let faults = [
            (minimum.stop != Stop::Converged, "the fit itself did not converge"),
            (
                held.stop != Stop::Converged,
                "the fit under the null hypothesis did not converge, so the significance may be too high",
            ),
            (rise < -ROUNDING, "the null hypothesis fits better, so the fit missed its minimum or a limit excludes it"),
        ];
        let mut warnings: Vec<String> = faults.iter().filter(|fault| fault.0).map(|fault| fault.1.to_owned()).collect();
        let (is_valid, idle) =
            (warnings.is_empty(), held.undetermined.iter().map(|&index| places[index]).collect::<Vec<_>>());
        warnings.extend((!idle.is_empty()).then(|| {
            format!(
                "the null hypothesis does not determine {}, so the significance is only local: it leaves out that the \
                 fit could look elsewhere",
                result.names_of(&idle)
            )
        }));
        Ok(Significance {
            null: null.iter().map(|&(name, value)| (name.to_owned(), value)).collect(),
            p_value: log_tail(2.0 * rise, null.len()).exp(),
            sigmas: sigmas(2.0 * rise, null.len()),
            rise,
            is_valid,
            warnings,
        })
    }
}

impl fmt::Display for Significance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let null: Vec<_> = self.null.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let verdict = if self.is_valid { "" } else { "NOT VALID, " };
        writeln!(f, "Significance against {}: {verdict}{:.2} sigma", null.join(", "), self.sigmas)?;
        let (degrees, p_value) = (count(null.len(), "degree"), significant(self.p_value, 2));
        writeln!(f, "        the cost rises by {:.3}; p = {p_value} for {degrees} of freedom", self.rise)?;
        self.warnings.iter().try_for_each(|warning| writeln!(f, "Warning: {warning}."))
    }
}

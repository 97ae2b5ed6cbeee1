//! What a fit says about its decays.

use hadrix_plot::words::{significant, table};

use super::category::Judge;
use super::text::rounded;
use super::{CaveatKind, Quantity, count, grouped};
use crate::cost::Part;
use crate::density::PlaneAccuracy;
use crate::plane::{Plane, Shares};

/// The chi-square of an integral's error for all events above which a result is doubtful. The errors leave that out.
const INTEGRAL_CHI2: f64 = 0.1;
/// The same for a simulation, whose error is statistical. Below this it draws only a warning.
const SIMULATION_CHI2: f64 = 1.0;
/// With a greater share of rows beyond the boundary, the masses or the columns may be wrong.
const UNPHYSICAL: f64 = 1e-3;
/// The interference fractions that the text shows.
const LARGEST: usize = 10;

/// One flavour of a decay, after a fit.
///
/// Its fractions are integrals over the whole Dalitz plot without efficiency, and with those of the interference they
/// add up to 1.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecayResult {
    /// As a formula has it, such as `d0` or `conjugate(d0)`.
    pub name: String,
    /// The fit fraction of each component.
    pub fractions: Vec<Quantity>,
    /// Their sum.
    pub total: Quantity,
    /// The interference fraction of each two components, with their places among the `fractions`.
    pub interference: Vec<([usize; 2], Quantity)>,
    /// That of the squared amplitude, to which the fractions refer.
    pub integral: Quantity,
    /// What the fit is normalised on: `quadrature`, `grid` or `simulation`.
    pub method: &'static str,
    /// The number of its points.
    pub points: usize,
    /// The greatest relative error among the integrals on its Dalitz plot. For a simulation it is the statistical one.
    pub accuracy: f64,
}

fn method(plane: &Plane) -> &'static str {
    match (&plane.given, plane.is_simulated) {
        (None, _) => "quadrature",
        (_, false) => "grid",
        (_, true) => "simulation",
    }
}

impl Judge<'_> {
    fn normalisation(&mut self, plane: &Plane, error: f64) {
        let (name, chi2) = (&plane.name, self.part.events.effective() * error * error);
        let fault = format!("the integrals of `{name}` on the {} have a relative error of {error:.1e}", method(plane));
        let advice = match method(plane) {
            "quadrature" => "smooth the efficiency and the backgrounds",
            "grid" => "leave the grid out",
            _ => "the errors leave that out, so use more simulation",
        };
        match chi2 {
            _ if chi2 > if plane.is_simulated { SIMULATION_CHI2 } else { INTEGRAL_CHI2 } => {
                self.caveat(
                    CaveatKind::InexactIntegral,
                    format!("{fault}, which is too much for this many events; {advice}"),
                );
            }
            _ if chi2 > INTEGRAL_CHI2 => self.warn(format!("{fault}, which is not negligible; {advice}")),
            _ => {}
        }
    }

    pub(super) fn decays(&mut self) -> Vec<DecayResult> {
        let Part { density, events, places, .. } = self.part;
        let values = self.point.scalars.values[..density.parameters].to_vec();
        let (planes, accuracies) = (&density.integrator.planes, density.plane_accuracies(&values));
        planes.iter().zip(&accuracies).for_each(|(plane, accuracy)| self.normalisation(plane, accuracy.error));
        for plane in planes.iter().filter(|plane| plane.is_simulated && density.components.len() > 1) {
            self.warn(format!(
                "every term is normalised on the simulation of `{}`, so a background must be given divided by the efficiency",
                plane.name
            ));
        }
        let unphysical = events.selection.unphysical;
        if unphysical as f64 > UNPHYSICAL * events.len() as f64 {
            self.warn(format!(
                "the fit leaves out {} beyond the kinematic boundary; are the masses and the order of the daughters \
                 right, and were the momenta constrained to the parent's mass?",
                count(unphysical, "row")
            ));
        }
        let quantity = |name: &str, (value, slopes): &(f64, Vec<f64>)| {
            self.result.quantity(self.total, name, *value, places.iter().copied().zip(slopes.iter().copied()))
        };
        let decay = |of: &crate::plane::Fractions| {
            let (Shares { integral, fractions }, names) = (of.at(&values, true), &of.amplitude.components);
            let (own, pairs): (Vec<_>, Vec<_>) = fractions.iter().partition(|([a, b], _)| a == b);
            let sum = |slope: usize| own.iter().map(|(_, fraction)| fraction.1[slope]).sum();
            let total = (own.iter().map(|(_, fraction)| fraction.0).sum(), (0..values.len()).map(sum).collect());
            let pair =
                |(&[a, b], it): (&[usize; 2], _)| ([a, b], quantity(&format!("{} * {}", names[a], names[b]), it));
            let plane = planes.iter().position(|plane| plane.axes.contains(&of.amplitude.axes[0])).unwrap_or(0);
            let PlaneAccuracy { error, points } = accuracies[plane];
            DecayResult {
                name: of.amplitude.name.clone(),
                fractions: own.iter().zip(names).map(|((_, fraction), name)| quantity(name, fraction)).collect(),
                total: quantity("sum", &total),
                interference: pairs.into_iter().map(pair).collect(),
                integral: quantity("integral", &integral),
                method: method(&planes[plane]),
                accuracy: error,
                points,
            }
        };
        density.fractions(&values).iter().map(decay).collect()
    }
}

impl DecayResult {
    /// `category` is that of the fit that it is in.
    pub(super) fn text(&self, category: Option<&str>) -> String {
        let row = |quantity: &Quantity| {
            let hidden = ["BLINDED".to_owned(), String::new()];
            let [value, error] =
                if quantity.blinded { hidden } else { rounded(100.0 * quantity.value, 100.0 * quantity.error) };
            [quantity.name.clone(), value, error]
        };
        let name = category.map_or_else(|| self.name.clone(), |category| format!("{} in {category}", self.name));
        let rows = self.fractions.iter().chain([&self.total]).map(row);
        let mut text = table([&*format!("Component of {name}"), "Fit fraction, %", "Error"], 1, rows);
        let mut largest: Vec<&Quantity> = self.interference.iter().map(|(_, it)| it).filter(|it| !it.blinded).collect();
        largest.sort_by(|a, b| b.value.abs().total_cmp(&a.value.abs()));
        if !largest.is_empty() {
            let title = if largest.len() > LARGEST { "Largest interference" } else { "Interference" };
            text +=
                &format!("\n{}", table([title, "Fraction, %", "Error"], 1, largest.into_iter().take(LARGEST).map(row)));
        }
        let (method, points, accuracy) = (self.method, grouped(self.points), significant(self.accuracy, 1));
        text + &format!("\nNormalised on a {method} of {points} points, with a relative error of {accuracy}.\n")
    }
}

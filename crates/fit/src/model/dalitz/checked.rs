//! Checks a decay, parses its formulas and reads its simulation.

use std::collections::HashSet;
use std::sync::Arc;

use hadrix_expr::suggest;

use super::{Component, Convention, Decay, LineShape};
use crate::Error;
use crate::amplitude::{K_MATRIX_RANK, SHARED, Wave};
use crate::model::formula::Written;
use crate::model::source::rows_of;
use crate::model::{Formula, Observable, Place};
use crate::plane::{Kinematics, Method, Points};

const MAX_SPIN: u32 = 8;
const MAX_KNOTS: usize = 200;
/// The most components, knots and production couplings together.
const MAX_WAVES: usize = 1_000;
const MAX_CELLS: usize = 4_000;
/// No particle is heavier, so a greater mass is in MeV.
const MAX_MASS: f64 = 200.0;

/// The daughters that are A, B and the bachelor of a pair.
pub(super) fn labels_of(pair: u32) -> Option<[usize; 3]> {
    [(12, [0, 1, 2]), (13, [2, 0, 1]), (23, [1, 2, 0])].into_iter().find(|it| it.0 == pair).map(|it| it.1)
}

#[derive(Debug)]
pub(crate) struct CheckedComponent {
    pub name: String,
    /// One, or one for each of `values`.
    pub waves: Vec<Arc<Wave>>,
    pub parameters: Vec<Formula>,
    pub coefficient: [Formula; 2],
    pub cp: Option<[Formula; 2]>,
    pub values: Vec<[Formula; 2]>,
    pub is_polar: bool,
}

impl CheckedComponent {
    /// Its coefficient, what CP changes of that, and its values.
    pub fn complex_numbers(&self) -> impl Iterator<Item = &[Formula; 2]> + Clone {
        [&self.coefficient].into_iter().chain(&self.cp).chain(&self.values)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct CheckedDecay {
    pub name: String,
    pub observables: [String; 2],
    /// The name of the squared mass of the pair 23.
    pub third: String,
    pub kinematics: Kinematics,
    pub shared: [f64; SHARED],
    /// The index of the pair of its square variables.
    pub square: usize,
    pub is_coherent: bool,
    pub efficiency: Option<Formula>,
    /// Whether a point is beyond the boundary.
    pub outside: Formula,
    pub veto: Option<Formula>,
    pub method: Method,
    pub components: Arc<[CheckedComponent]>,
    pub place: Place,
}

impl CheckedDecay {
    /// The conditions that keep a row from being fitted.
    pub fn exclusions(&self) -> impl Iterator<Item = &Formula> + Clone {
        [&self.outside].into_iter().chain(&self.veto)
    }

    pub fn formulas(&self) -> impl Iterator<Item = &Formula> + Clone {
        let components = self.components.iter().flat_map(|it| it.complex_numbers().flatten().chain(&it.parameters));
        self.exclusions().chain(&self.efficiency).chain(components)
    }
}

impl Decay {
    fn error(&self, fault: &str, help: Option<&str>) -> Error {
        self.place.error(&format!("the decay `{}` {fault}", self.name), help)
    }

    /// The exchanges of its identical daughters, with the one that changes nothing.
    fn exchanges(&self) -> Option<Vec<[usize; 3]>> {
        let all = [[0, 1, 2], [1, 0, 2], [2, 1, 0], [0, 2, 1], [1, 2, 0], [2, 0, 1]];
        Some(match self.identical {
            None => all[..1].into(),
            Some(123) => all.into(),
            Some(pair) => labels_of(pair).map(|[.., c]| all.into_iter().filter(|it| it[c] == c).collect())?,
        })
    }

    /// What must hold before its [`definitions`](Self::definitions) can be written.
    pub(in crate::model) fn check_kinematics(&self, observables: &[Observable]) -> Result<(), Error> {
        let sum: f64 = self.daughters.iter().sum();
        if !(self.daughters.iter().all(|mass| *mass >= 0.0) && sum < self.parent) {
            let help = "no mass may be negative, and the parent must be heavier than its daughters together";
            return Err(self.error("cannot happen with these masses", Some(help)));
        }
        if self.parent > MAX_MASS {
            return Err(self.error(&format!("has a parent of {} GeV", self.parent), Some("masses are in GeV, not MeV")));
        }
        if !self.radii.iter().flatten().all(|radius| (0.0..f64::INFINITY).contains(radius)) {
            return Err(self.error("must have radii that are finite and not negative", None));
        }
        let exchanges =
            self.exchanges().ok_or_else(|| self.error("must have 12, 13, 23 or 123 as `identical`", None))?;
        if exchanges.iter().any(|it| it.map(|daughter| self.daughters[daughter]) != self.daughters) {
            return Err(self.error("has identical daughters whose masses differ", None));
        }
        labels_of(self.square).ok_or_else(|| self.error("must have 12, 13 or 23 as `square`", None))?;
        let missing = self.observables.iter().find(|name| observables.iter().all(|it| it.name != **name));
        if let Some(name) = missing.or(Some(&self.observables[0]).filter(|first| **first == self.observables[1])) {
            let help = "declare the squared masses of the pairs 12 and 13, and name them as in observables = [\"s12\", \"s13\"]";
            return Err(self.error(&format!("needs two observables, and `{name}` is no such one"), Some(help)));
        }
        Ok(())
    }

    fn method(
        &self,
        observables: &[Observable],
        definitions: &[(String, Place, Written)],
        notes: &mut Vec<String>,
    ) -> Result<Method, Error> {
        match (self.grid, &self.simulation) {
            (Some(_), Some(_)) => Err(self.error("takes either a `grid` or a `simulation`", None)),
            (_, None) if self.keys.cut.is_some() || self.keys.weight.is_some() => {
                Err(self.error("has a cut or a weight for a simulation, but no simulation", None))
            }
            (Some(cells), _) if cells.iter().all(|count| (1..=MAX_CELLS).contains(count)) => Ok(Method::Grid(cells)),
            (Some(_), _) => {
                Err(self.error(&format!("must have 1 to {MAX_CELLS} cells along each side of its grid"), None))
            }
            (_, Some(source)) => {
                // A category may have a wider range.
                let whole = [0.0, self.parent.powi(2).next_up()];
                let axes = self.observables.iter().filter_map(|name| observables.iter().find(|it| it.name == *name));
                let axes = axes.map(|axis| axis.over(whole));
                let mut columns = rows_of(source, axes.collect(), &self.keys, definitions, notes)?.into_iter();
                let mut next = || columns.next().unwrap_or_default();
                Ok(Method::Simulation(Points { columns: [next(), next()], weights: next() }.into()))
            }
            _ => Ok(Method::Quadrature),
        }
    }

    pub(in crate::model) fn check(
        &self,
        observables: &[Observable],
        definitions: &[(String, Place, Written)],
        notes: &mut Vec<String>,
    ) -> Result<CheckedDecay, Error> {
        if self.components.iter().map(|component| component.values.len().max(1)).sum::<usize>() > MAX_WAVES {
            return Err(self.error(&format!("has more than {MAX_WAVES} components and values"), None));
        }
        let mut seen = HashSet::new();
        if let Some(twice) = self.components.iter().find(|component| !seen.insert(&component.name)) {
            return Err(twice.place.error(&format!("two components are called `{}`", twice.name), None));
        }
        let ([m1, m2, m3], [radius, parent_radius]) = (self.daughters, self.radii.map(Option::unwrap_or_default));
        let parse = |written: &Option<Written>| written.clone().map(Written::parse).transpose();
        Ok(CheckedDecay {
            name: self.name.clone(),
            observables: self.observables.clone(),
            third: format!("{}.m23_sq", self.name),
            kinematics: Kinematics { parent: self.parent, daughters: self.daughters },
            shared: [self.parent, m1, m2, m3, radius, parent_radius],
            square: labels_of(self.square).unwrap_or_default()[2],
            is_coherent: self.coherent,
            efficiency: parse(&self.efficiency)?,
            outside: Written::code(&self.name, format!("`{}.outside`", self.name)).parse()?,
            veto: parse(&self.veto)?,
            components: self.components.iter().map(|component| component.check(self)).collect::<Result<_, _>>()?,
            method: self.method(observables, definitions, notes)?,
            place: self.place.clone(),
        })
    }
}

impl Component {
    fn error(&self, fault: &str, help: Option<&str>) -> Error {
        self.place.error(&format!("the component `{}` {fault}", self.name), help)
    }

    fn checked_spin(&self, decay: &Decay) -> Result<u32, Error> {
        let spin = match (self.spin, self.shape) {
            (Some(1..), shape) if !shape.has_spin() => {
                return Err(self.error(&format!("is a `{}`, which has no spin", shape.name()), None));
            }
            (Some(spin @ ..=MAX_SPIN), _) => spin,
            (Some(_), _) | (_, LineShape::BreitWigner) => {
                return Err(self.error(&format!("needs a `spin` from 0 to {MAX_SPIN}"), None));
            }
            (None, shape) => u32::from(matches!(shape, LineShape::GounarisSakurai | LineShape::RhoOmega)),
        };
        if spin > 0 && decay.radii.contains(&None) {
            let help = "they are in 1/GeV, and 0 leaves a barrier out; many take radius = 1.5 and parent_radius = 5";
            return Err(decay
                .error(&format!("needs a `radius` and a `parent_radius`, as `{}` has spin", self.name), Some(help)));
        }
        Ok(spin)
    }

    fn images(&self, decay: &Decay, spin: u32) -> Result<Vec<[usize; 3]>, Error> {
        let is_constant = self.shape == LineShape::NonResonant;
        let pair = self.pair.or(is_constant.then_some(12));
        let labels =
            pair.and_then(labels_of).ok_or_else(|| self.error("needs a `pair`, which is 12, 13 or 23", None))?;
        let images: Vec<_> = decay.exchanges().iter().flatten().map(|it| labels.map(|daughter| it[daughter])).collect();
        if spin % 2 == 1 && images.contains(&[labels[1], labels[0], labels[2]]) {
            return Err(self.error("has an odd spin, so it cannot decay to identical bosons", None));
        }
        if !self.symmetrise {
            return Ok(images);
        }
        let others = match self.shape {
            _ if decay.convention != Convention::GooFit || decay.identical.is_some() => {
                let help = "for identical bosons, give the decay a key such as identical = 23";
                return Err(self.error("has `symmetrise`, which is GooFit's flag and no Bose symmetry", Some(help)));
            }
            LineShape::BreitWigner => [12, 23, 13],
            LineShape::Flatte => [23, 12, 13],
            LineShape::Spline => [12, 12, 13],
            LineShape::GounarisSakurai | LineShape::RhoOmega => return Ok(images),
            shape => return Err(self.error(&format!("is a `{}`, which GooFit cannot symmetrise", shape.name()), None)),
        };
        Ok([labels].into_iter().chain(labels_of(others[labels[2]])).collect())
    }

    fn checked_parameters(&self) -> Result<Vec<Formula>, Error> {
        let keys = self.shape.parameters().iter().map(|key| key.0).chain(self.shape.has_spin().then_some("radius"));
        if let Some((key, _)) = self.parameters.iter().find(|(key, _)| keys.clone().all(|known| known != key)) {
            let fault = format!("is a `{}`, which has no `{key}`", self.shape.name());
            return Err(self.error(&fault, suggest::advice(key, "parameters", keys).as_deref()));
        }
        let given = |key: &str| self.parameters.iter().find(|it| it.0 == key).map(|it| it.1.clone());
        let own = self.shape.parameters().iter().map(|&(key, _, default)| {
            let written = given(key).or(default.map(|value| self.written(key, value)));
            written.ok_or_else(|| self.error(&format!("needs a `{key}`"), None))?.parse()
        });
        own.chain(given("radius").map(Written::parse)).collect()
    }

    fn check_values(&self) -> Result<(), Error> {
        let (knots, values) = (self.knots.len(), self.values.len());
        let fault = match self.shape {
            LineShape::Spline if !(2..=MAX_KNOTS).contains(&knots) => format!("needs 2 to {MAX_KNOTS} `knots`"),
            LineShape::Spline
                if !(self.knots.is_sorted_by(|a, b| a < b) && self.knots.iter().all(|it| it.is_finite())) =>
            {
                "needs `knots` that are finite and ascend".to_owned()
            }
            LineShape::Spline if values != knots => format!("has {knots} knots, but {values} `values`"),
            LineShape::KMatrix if knots != 0 || !(1..=2 * K_MATRIX_RANK).contains(&values) => {
                "needs 1 to 10 `values`, for the five poles and then the channels, and takes no knots".to_owned()
            }
            LineShape::Spline | LineShape::KMatrix => return Ok(()),
            shape if knots + values != 0 => format!("is a `{}`, which has no `knots` or `values`", shape.name()),
            _ => return Ok(()),
        };
        Err(self.error(&fault, None))
    }

    fn check(&self, decay: &Decay) -> Result<CheckedComponent, Error> {
        if self.name.trim().is_empty() || self.name.contains(char::is_control) {
            return Err(self.place.error("the name of a component must be printable text", None));
        }
        self.check_values()?;
        let spin = self.checked_spin(decay)?;
        let first = Wave {
            shape: self.shape,
            term: 0,
            knots: self.knots.clone().into(),
            images: self.images(decay, spin)?,
            convention: decay.convention,
            frame: decay.frame,
            is_normalised: self.normalised_barriers,
            spin,
        };
        let parse = |[a, b]: [Written; 2]| Ok::<_, Error>([a.parse()?, b.parse()?]);
        let one = || [1, 0].map(|part| self.written("coefficient", part));
        Ok(CheckedComponent {
            name: self.name.clone(),
            waves: (0..self.values.len().max(1)).map(|term| Wave { term, ..first.clone() }.into()).collect(),
            parameters: self.checked_parameters()?,
            coefficient: parse(self.coefficient.clone().unwrap_or_else(one))?,
            cp: self.cp.clone().map(parse).transpose()?,
            values: self.values.iter().cloned().map(parse).collect::<Result<_, _>>()?,
            is_polar: self.polar.unwrap_or(decay.polar),
        })
    }
}

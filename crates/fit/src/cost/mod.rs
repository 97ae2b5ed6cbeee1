//! What a fit minimises: a term for each category, and one for each constraint.

mod bins;
mod dispatch;
mod formulas;
mod histogram;
mod part;
mod sandwich;

pub(crate) use dispatch::{Dispatch, serve};
pub(crate) use formulas::Formulas;
use hadrix_minimize::{Objective, Order};
use hadrix_ranks::Ranks;
use hadrix_runtime::Device;
use hadrix_tables::Table;
pub(crate) use part::{Part, add_at, rows_of};
pub(crate) use sandwich::{Spread, sandwich};

use crate::density::Density;
use crate::engine::Modules;
use crate::events::Data;
use crate::model::Channel;
use crate::{Cost, Engine, Error, Model, Selection};

/// A function of all free parameters, of which the blinded ones include their offsets.
pub(crate) struct Total {
    pub parts: Vec<Part>,
    pub formulas: Formulas,
    /// What became of the rows of all tables.
    pub selection: Selection,
    /// See [`Model::offsets`].
    pub offsets: Vec<Option<f64>>,
    modules: Modules,
}

/// The rise that is roughly one standard error, for channels with these sums of weights and of their squares. Weights
/// scale it, and small ones would end a search too soon.
pub(crate) fn rise<'a>(channels: impl Iterator<Item = (&'a Channel, [f64; 2])>, formulas: &Formulas) -> f64 {
    let scale = |(channel, [weight, variance]): (&Channel, [f64; 2])| match channel.is_weighted() {
        true => Some(variance / weight).filter(|scale| scale.is_normal()),
        false => Some(1.0),
    };
    let constraints = (!formulas.constraints.is_empty()).then_some(1.0);
    0.5 * channels.filter_map(scale).chain(constraints).reduce(f64::min).unwrap_or(1.0)
}

impl Total {
    /// Calls `selected` when only the compilation and the copy are left.
    pub fn new(
        model: &Model,
        data: &Data<'_>,
        device: &Device,
        engine: Engine,
        ranks: &Ranks,
        selected: impl FnOnce(),
    ) -> Result<Self, Error> {
        let density = |(channel, table): (&Channel, &Table)| {
            channel.require_table(table)?;
            Density::new(channel, table)
        };
        let tables = data.tables(model)?;
        let densities =
            model.channels.iter().zip(tables.iter().copied()).map(density).collect::<Result<Vec<_>, _>>()?;
        let (events, selection) = data.select_all(model, &densities)?;
        selected();

        let (offsets, mut unblinded) = (model.offsets(), model.clone());
        let mut parameters = model.parameters.to_vec();
        for (parameter, offset) in parameters.iter_mut().filter(|it| !it.fixed).zip(&offsets) {
            let offset = offset.unwrap_or(0.0);
            (parameter.start, parameter.limits) =
                (parameter.start - offset, parameter.limits.map(|limit| limit - offset));
        }
        unblinded.replace_parameters(parameters);

        let (mut modules, mut parts) = (Modules::new(device), Vec::new());
        for ((channel, density), events) in unblinded.channels.into_iter().zip(densities).zip(events) {
            // Bins and points are too few to be worth sharing.
            let is_shared = ranks.count() > 1 && channel.cost == Cost::Unbinned;
            let dispatch = is_shared.then(|| Dispatch::new(ranks, parts.len(), tables[parts.len()]));
            parts.push(Part::new(channel, density, events, &mut modules, engine, dispatch)?);
        }
        Ok(Self { parts, formulas: Formulas::new(model)?, selection, offsets, modules })
    }

    /// The true values of the free parameters.
    pub fn unblinded(&self, x: &[f64]) -> Vec<f64> {
        x.iter().zip(&self.offsets).map(|(x, offset)| x - offset.unwrap_or(0.0)).collect()
    }

    /// Whether a part uses a blinded parameter, so that what it computes must not be shown.
    pub fn is_blinded(&self, part: &Part) -> bool {
        part.places.iter().any(|&place| self.offsets[place].is_some())
    }

    pub fn is_weighted(&self) -> bool {
        self.parts.iter().any(|part| part.channel.is_weighted())
    }

    pub fn rise(&self) -> f64 {
        rise(self.parts.iter().map(|part| (&part.channel, [part.events.weight, part.events.variance])), &self.formulas)
    }

    /// Makes the fixed rules of quadrature fine enough for `x`. Returns whether any has changed.
    pub fn refine(&mut self, x: &[f64]) -> Result<bool, Error> {
        let (x, mut has_changed) = (self.unblinded(x), false);
        for part in &mut self.parts {
            has_changed |= part.refine(&part.own(&x), &mut self.modules)?;
        }
        Ok(has_changed)
    }

    /// Why the cost or its gradient is not finite at `x`.
    pub fn diagnose(&mut self, x: &[f64]) -> Result<String, Error> {
        let x = self.unblinded(x);
        for index in 0..self.parts.len() {
            let own = self.parts[index].own(&x);
            if !self.parts[index].is_finite(&own)? {
                return Ok(self.shown(index, self.parts[index].diagnose(&own)));
            }
        }
        Ok(self.formulas.diagnose(&x))
    }

    /// Valid values near an invalid `start`, and what was wrong with that.
    pub fn mend(&mut self, start: &[f64]) -> Result<(Vec<f64>, String), Error> {
        let (mut x, mut first_cause) = (start.to_vec(), None);
        for index in 0..self.parts.len() {
            let own = self.parts[index].own(&self.unblinded(&x));
            if self.parts[index].is_finite(&own)? {
                continue;
            }
            let (mended, cause) = match self.parts[index].mend(&own) {
                Err(Error::InvalidStart(cause)) => return Err(Error::InvalidStart(self.shown(index, cause))),
                other => other?,
            };
            for (&place, value) in self.parts[index].places.iter().zip(mended) {
                x[place] = value + self.offsets[place].unwrap_or(0.0);
            }
            first_cause.get_or_insert(self.shown(index, cause));
        }
        first_cause
            .map(|cause| (x, cause))
            .ok_or_else(|| Error::InvalidStart(self.formulas.diagnose(&self.unblinded(start))))
    }

    fn shown(&self, part: usize, cause: String) -> String {
        let withheld =
            "the model is no density with the blinded parameters' offsets; try other starts or a smaller scale";
        let part = &self.parts[part];
        part.channel.about(if self.is_blinded(part) { withheld.to_owned() } else { cause })
    }
}

impl Objective for Total {
    type Error = Error;

    fn order(&self) -> Order {
        self.parts.iter().map(|part| part.likelihood.order()).min().unwrap_or(Order::Hessian)
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        let x = self.unblinded(x);
        gradient.fill(0.0);
        hessian.fill(0.0);
        let mut value = self.formulas.add_constraints(&x, gradient, hessian);
        for part in &mut self.parts {
            value += part.add(&x, gradient, hessian)?;
        }
        Ok(value)
    }

    fn is_smooth(&self) -> bool {
        self.parts.iter().all(|part| part.likelihood.is_smooth())
    }
}

//! Turns a minimum into a result, and looks for all that is wrong with it.

use std::time::Instant;

use hadrix_expr::Workspace;
use hadrix_minimize::{EndStatus, Interval, Minimum, Side, Stop};

use super::category::Judge;
use super::{Caveat, CaveatKind, Context, ErrorMethod, Estimate, FitResult, Quantity};
use crate::Error;
use crate::cost::Total;

/// Such as `` `a`, `b` and `c` ``.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

impl FitResult {
    /// The search began when `started` says.
    pub(crate) fn new(
        context: &Context<'_>,
        values: &[f64],
        nll: f64,
        minimum: Option<Minimum>,
        started: Instant,
        history: Vec<String>,
    ) -> Result<Self, Error> {
        let Context { model, total, device, .. } = *context;
        let error_method = if total.is_weighted() { ErrorMethod::Sandwich } else { ErrorMethod::Hesse };
        let covariance = match minimum.as_ref().and_then(|minimum| minimum.covariance.as_ref()) {
            Some(plain) if error_method == ErrorMethod::Sandwich => total.sandwich(values, plain)?,
            plain => plain.cloned(),
        };
        let minimize_time = started.elapsed();
        let mut free = 0..;
        let estimate = |parameter: &crate::Parameter| {
            let index = if parameter.fixed { None } else { free.next() };
            let error = covariance.as_ref().zip(index).map(|(covariance, index)| covariance.error(index));
            Estimate {
                name: parameter.name.clone(),
                value: index.map_or(parameter.start, |index| values[index]),
                error: if parameter.fixed { 0.0 } else { error.unwrap_or(f64::NAN) },
                minos: None,
                limits: parameter.limits,
                at_limit: minimum.as_ref().zip(index).is_some_and(|(minimum, index)| minimum.at_limit[index].is_some()),
                fixed: parameter.fixed,
                blinded: index.is_some_and(|index| total.offsets[index].is_some()),
            }
        };
        let mut result = Self {
            nll,
            edm: minimum.as_ref().map_or(f64::NAN, |minimum| minimum.edm),
            parameters: model.parameters.iter().map(estimate).collect(),
            derived: Vec::new(),
            categories: Vec::new(),
            error_method,
            selection: total.selection,
            caveats: Vec::new(),
            goodness: None,
            minima: Vec::new(),
            warnings: [context.notes, &history].concat(),
            calls: minimum.as_ref().map_or(1, |minimum| minimum.calls.total()),
            compile_time: context.set_up,
            minimize_time,
            values: values.to_vec(),
            minimum,
            history,
            covariance,
            machine: format!("on the {device}, {} engine", context.engine.name()),
        };
        result.judge_minimum();
        result.add_categories(total);
        let (x, mut workspace) = (total.unblinded(values), Workspace::default());
        for function in &total.formulas.derived {
            let outputs = function.at(&x, &mut workspace);
            let slopes = function.places.iter().copied().zip(outputs[1..].iter().copied());
            result.derived.push(result.quantity(total, &function.name, outputs[0], slopes));
        }
        Ok(result)
    }

    fn add_categories(&mut self, total: &Total) {
        let mut is_used = vec![false; self.values.len()];
        let constrained = total.formulas.constraints.iter().flat_map(|it| &it.on).flat_map(|it| it.places.clone());
        let used: Vec<usize> = total.parts.iter().flat_map(|part| Judge::add(self, total, part)).collect();
        used.into_iter().chain(constrained).for_each(|place| is_used[place] = true);
        let unused: Vec<usize> = (0..is_used.len()).filter(|&place| !is_used[place]).collect();
        if !unused.is_empty() {
            let names = self.names_of(&unused);
            self.warnings.push(format!("the model does not use {names}; fix or remove what is not to be fitted"));
        }
    }

    /// `slopes` are by the free parameters at these places.
    pub(super) fn quantity(
        &self,
        total: &Total,
        name: &str,
        value: f64,
        slopes: impl Iterator<Item = (usize, f64)>,
    ) -> Quantity {
        let moving: Vec<(usize, f64)> = slopes.filter(|(_, slope)| *slope != 0.0).collect();
        let blinded = moving.iter().any(|&(place, _)| total.offsets[place].is_some());
        // The error of a square, say, would give its value away.
        let error = self.covariance.as_ref().filter(|_| !blinded).map_or(f64::NAN, |it| it.propagate(&moving));
        Quantity { name: name.to_owned(), value: if blinded { f64::NAN } else { value }, error, blinded }
    }

    pub(super) fn caveat(&mut self, kind: CaveatKind, message: String) {
        self.caveats.push(Caveat { kind, message });
    }

    pub(crate) fn names_of(&self, indices: &[usize]) -> String {
        listed(
            self.free().enumerate().filter(|(index, _)| indices.contains(index)).map(|(_, parameter)| &*parameter.name),
        )
    }

    fn judge_minimum(&mut self) {
        let Some(minimum) = self.minimum.clone() else { return };
        if minimum.stop != Stop::Converged {
            self.caveat(
                CaveatKind::NotConverged,
                format!("the fit did not converge: {}; its values and errors mean little", minimum.stop),
            );
        }
        for (index, side) in minimum.at_limit.iter().enumerate() {
            let (Some(side), Some(Estimate { name, limits, .. })) = (side, self.free().nth(index)) else { continue };
            let (side, limit) = if *side == Side::Lower { ("lower", limits[0]) } else { ("upper", limits[1]) };
            let message = format!(
                "`{name}` is at its {side} limit, {limit}, so the symmetric errors of all parameters are unreliable; \
                 widen the limit or fix the parameter"
            );
            self.caveat(CaveatKind::AtLimit, message);
        }
        if self.covariance.is_none() {
            let culprits = match &minimum.undetermined[..] {
                [] => String::new(),
                some => format!(": the data do not determine {} here", self.names_of(some)),
            };
            self.caveat(
                CaveatKind::NotPositiveDefinite,
                format!("the covariance is not positive definite, so there are no errors{culprits}"),
            );
        }
    }

    pub(crate) fn with_minos(mut self, intervals: &[Interval]) -> Self {
        self.caveats.retain(|caveat| caveat.kind != CaveatKind::MinosFailed);
        for (parameter, interval) in self.parameters.iter_mut().filter(|parameter| !parameter.fixed).zip(intervals) {
            let mut offsets = [f64::NAN; 2];
            for ((end, side), offset) in
                [(&interval.lower, "lower"), (&interval.upper, "upper")].into_iter().zip(&mut offsets)
            {
                let subject = format!("the {side} end of the Minos interval of `{}`", parameter.name);
                if let EndStatus::Found | EndStatus::AtLimit = end.status {
                    *offset = end.offset;
                } else {
                    self.caveats
                        .push(Caveat { kind: CaveatKind::MinosFailed, message: format!("{subject} was not found") });
                }
                let warning = format!("{subject} is its limit, so the interval is cut short");
                if end.status == EndStatus::AtLimit && !self.warnings.contains(&warning) {
                    self.warnings.push(warning);
                }
            }
            parameter.minos = Some(offsets);
        }
        self
    }
}

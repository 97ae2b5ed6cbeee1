//! Fits from many random starts, to find the lowest minimum and any others.

use std::f64::consts::PI;
use std::time::Instant;

use hadrix_expr::{Node, Op, Unary};
use hadrix_minimize::{self as minimize, Covariance, Minimum, Stop};

use crate::generate::philox;
use crate::plane::Fractions;
use crate::quadrature::scalars_of;
use crate::report::{grouped, significant};
use crate::{Error, Fit, FitResult};

const MAX_STARTS: usize = 100_000;
/// Two fits have found one minimum if their costs differ by less than this many rises of one standard error, and
/// nothing that they measure differs by more than so many errors.
const SAME_COST: f64 = 0.05;
const SAME_VALUE: f64 = 0.5;
/// A minimum within this many such rises of the lowest, which is three standard errors, draws a warning.
const NEAR: f64 = 9.0;

/// A minimum that a fit from a random start has found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct LocalMinimum {
    /// The cost there.
    pub nll: f64,
    /// The number of starts that led to it.
    pub starts: usize,
    /// The free parameters, in the order of their declaration.
    pub values: Vec<f64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Other,
    /// Of a decay's coefficient.
    Size,
    Phase,
}

impl Fit {
    fn roles(&self) -> Vec<Role> {
        let mut roles = vec![Role::Other; self.total.offsets.len()];
        for part in &self.total.parts {
            let (graph, partials) =
                (&part.density.integrator.graph, part.density.amplitudes.iter().flat_map(|it| &it.partials));
            let coefficients: Vec<Node> = partials.flat_map(|partial| partial.coefficient).collect();
            let angle = |node| if let Op::Unary(Unary::Cos, angle) = graph.op(node) { Some(angle) } else { None };
            let phases: Vec<Node> = graph.schedule(&coefficients).into_iter().filter_map(angle).collect();
            for (nodes, role) in [(coefficients, Role::Size), (phases, Role::Phase)] {
                scalars_of(graph, &nodes).into_iter().for_each(|own| roles[part.places[own]] = role);
            }
        }
        roles
    }

    fn random_start(&self, roles: &[Role], index: usize, seed: u64) -> Vec<f64> {
        let draw = |((parameter, role), place): ((&crate::Parameter, &Role), u32)| {
            let ([low, high], start, counter) = (parameter.limits, parameter.start, [index as u32, place, 0, 5]);
            let x = match role {
                _ if (high - low).is_finite() => low + (high - low) * philox::uniforms(counter, seed)[0],
                Role::Phase => start + PI * (2.0 * philox::uniforms(counter, seed)[0] - 1.0),
                Role::Size => start + start.abs().max(1.0) * philox::gaussian(counter, seed),
                Role::Other => start,
            };
            x.max(2.0 * low - x).min(2.0 * high - x)
        };
        self.model.free().zip(roles).zip(0..).map(draw).collect()
    }

    /// Values with their errors that tell minima apart. Coefficients do not, as a phase may differ by a whole turn.
    fn measured(
        &self,
        x: &[f64],
        covariance: &Covariance,
        roles: &[Role],
        fractions: &[Vec<Fractions>],
    ) -> Vec<[f64; 2]> {
        let others = (0..x.len()).filter(|&place| roles[place] == Role::Other);
        let mut all: Vec<_> = others.map(|place| [x[place], covariance.error(place)]).collect();
        for (part, fractions) in self.total.parts.iter().zip(fractions) {
            let own = part.own(&self.total.unblinded(x));
            for (value, slopes) in fractions.iter().flat_map(|it| it.at(&own, true).fractions.into_values()) {
                all.push([value, covariance.propagate(&part.places.iter().copied().zip(slopes).collect::<Vec<_>>())]);
            }
        }
        all
    }

    /// As [`minimize`](Self::minimize), but takes the lowest minimum that the model's own start and so many random ones
    /// lead to. The result lists all as its [`minima`](FitResult::minima).
    ///
    /// A parameter with two limits starts anywhere between them. One of a decay's coefficients without them starts at
    /// any phase, or within its own size or 1 of its start. The others keep their starts.
    ///
    /// # Errors
    /// If there is no such parameter, or there are more than 100,000 starts.
    pub fn minimize_from_many(&mut self, starts: usize, seed: u64) -> Result<FitResult, Error> {
        let (started, roles, own) = (Instant::now(), self.roles(), self.model.starts());
        if starts > MAX_STARTS {
            return Err(Error::Unsuitable(format!("a fit takes at most {} starts", grouped(MAX_STARTS))));
        }
        if self.random_start(&roles, 0, seed) == own {
            return Err(Error::Unsuitable(
                "no parameter can start at random; give those that should two limits".to_owned(),
            ));
        }
        let fractions: Vec<_> = self.total.parts.iter().map(|it| it.density.fractions(&it.channel.starts())).collect();
        let (mut found, mut calls, rise) = (Vec::<(LocalMinimum, Vec<[f64; 2]>)>::new(), 0, self.total.rise());
        let mut lowest: Option<Minimum> = None;
        for index in 0..=starts {
            let start =
                index.checked_sub(1).map_or_else(|| own.clone(), |index| self.random_start(&roles, index, seed));
            let minimum = match self.minimizer(&start).minimize(&mut self.total) {
                Err(minimize::Error::InvalidStart) => continue,
                other => other?,
            };
            calls += minimum.calls.total();
            if let (Stop::Converged, Some(covariance)) = (minimum.stop, &minimum.covariance) {
                let measured = self.measured(&minimum.x, covariance, &roles, &fractions);
                let agree =
                    |([a, error], [b, _]): (&[f64; 2], &[f64; 2])| (a - b).abs() <= SAME_VALUE * error + 1e-6 * a.abs();
                let is_it = |(other, known): &&mut (LocalMinimum, Vec<_>)| {
                    (other.nll - minimum.value).abs() < SAME_COST * rise && known.iter().zip(&measured).all(agree)
                };
                match found.iter_mut().find(is_it) {
                    Some((known, _)) => known.starts += 1,
                    None => found
                        .push((LocalMinimum { nll: minimum.value, starts: 1, values: minimum.x.clone() }, measured)),
                }
            }
            // A lower point that is no proper minimum must not be passed over in silence.
            if lowest.as_ref().is_none_or(|lowest| minimum.value < lowest.value - SAME_COST * rise) {
                lowest = Some(minimum);
            }
        }
        let mut minima: Vec<LocalMinimum> = found.into_iter().map(|(minimum, _)| minimum).collect();
        minima.sort_by(|a, b| a.nll.total_cmp(&b.nll));
        let (failed, mut history) = (starts + 1 - minima.iter().map(|it| it.starts).sum::<usize>(), Vec::new());
        history.extend(
            (failed != 0).then(|| format!("{} of {} starts led to no minimum", grouped(failed), grouped(starts + 1))),
        );
        if let [first, second, ..] = &minima[..]
            && second.nll - first.nll < NEAR * rise
        {
            let height = significant(second.nll - first.nll, 2);
            history.push(format!("another minimum is only {height} higher, and the errors take no account of it"));
        }
        if minima.first().is_some_and(|first| first.starts == 1) && minima.len() > 1 {
            history.push("only one start led to the lowest minimum, so more starts may find a lower one".to_owned());
        }
        let searching = started.elapsed();
        let result = self.minimize_from(&lowest.map_or(own, |lowest| lowest.x), history)?;
        Ok(FitResult { minima, calls: calls + result.calls, minimize_time: searching + result.minimize_time, ..result })
    }
}

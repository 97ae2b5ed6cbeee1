//! The host's work for a toy, on any device.

use std::sync::Arc;

use hadrix_expr::Workspace;
use hadrix_minimize::{self as minimize, Covariance, Minimizer, Objective, Order, Stop};
use hadrix_runtime::Device;

use super::Toy;
use crate::cost::{self, Formulas, Part, Spread};
use crate::engine::{Caching, Host, Modules, Summands};
use crate::events::Rows;
use crate::generate::{Counts, Sampler, Source, Way, philox, seed_of};
use crate::plane::Fractions;
use crate::{CaveatKind, Cost, Engine, Error, Generator, fit};

/// The pass after those for the value, the gradient and the Hessian.
pub(super) const SPREAD: usize = 3;
/// Why a toy's fit may fail, from the worst.
pub(super) const FAILURES: [CaveatKind; 3] =
    [CaveatKind::NotConverged, CaveatKind::AtLimit, CaveatKind::NotPositiveDefinite];
/// The most events that are drawn to test the envelopes, and the operations to spend on them.
const TRIAL: usize = 200_000;
const TRIAL_WORK: f64 = 1e9;

/// One category.
pub(super) struct ToyPart {
    pub source: Source,
    places: Vec<usize>,
    host: Host,
    /// The same with cached waves, if there are any.
    cached: Option<Host>,
    spread: Option<Spread>,
    /// Of each amplitude, with the components whose fractions a fit measures.
    fractions: Vec<(Fractions, Vec<usize>)>,
    /// Of the cost's rows: their columns, and the most that a toy can have.
    pub columns: usize,
    pub capacity: usize,
}

impl ToyPart {
    pub fn host(&self, caches: bool) -> &Host {
        self.cached.as_ref().filter(|_| caches).unwrap_or(&self.host)
    }

    /// For each of those fractions at `x`: its value, and its slopes by the free parameters at some places.
    fn fractions(&self, x: &[f64]) -> impl Iterator<Item = (f64, Vec<(usize, f64)>)> {
        let own: Vec<f64> = self.places.iter().map(|&place| x[place]).collect();
        self.fractions.iter().flat_map(move |(fractions, measured)| {
            let all =
                fractions.at(&own, false).fractions.into_iter().filter(|([index, _], _)| measured.contains(index));
            all.map(|(_, (value, slopes))| (value, self.places.iter().copied().zip(slopes).collect()))
        })
    }

    fn fraction_names(&self) -> impl Iterator<Item = String> {
        let category = self.source.channel.name.as_ref().map_or(String::new(), |name| format!(" in {name}"));
        let all = self.fractions.iter().flat_map(|(it, measured)| measured.iter().map(|&index| (&it.amplitude, index)));
        all.map(move |(amplitude, index)| {
            format!("fraction of {}.{}{category}", amplitude.name, amplitude.components[index])
        })
    }

    /// With their indices.
    pub fn passes(&self, caches: bool) -> impl Iterator<Item = (usize, &Summands)> {
        self.host(caches).passes().enumerate().chain(self.spread.iter().map(|spread| (SPREAD, &*spread.summands)))
    }

    /// Its sampler, if the events are the cost's rows as they are.
    pub fn direct(&self) -> Option<&Sampler> {
        let Way::Events(sampler) = &self.source.way else { return None };
        (self.source.channel.cost == Cost::Unbinned).then_some(sampler)
    }
}

/// What all toys share.
pub(super) struct Setup {
    pub parts: Vec<ToyPart>,
    /// The free and the derived parameters, with their values.
    pub truth: Vec<(String, f64)>,
    pub free: usize,
    pub warnings: Vec<String>,
    counts: Counts,
    formulas: Formulas,
    minimizer: Minimizer,
    starts: Vec<f64>,
    seed: u64,
}

impl Setup {
    pub fn new(generator: &Generator<'_>) -> Result<Self, Error> {
        let (model, sources) = (&generator.model, generator.sources(true)?);
        let (counts, formulas, starts) =
            (Counts::new(&sources, generator.events)?, Formulas::new(model)?, model.starts());
        let is_weighted = sources.iter().any(|source| source.channel.is_weighted());
        let (mut parts, mut warnings) = (Vec::new(), generator.warnings());
        for (mut source, mean) in sources.into_iter().zip(counts.means()) {
            if let Way::Events(sampler) = &mut source.way {
                let work = source.density.integrator.graph.work(&[source.density.normalised]);
                sampler.harden(TRIAL.min((TRIAL_WORK / work) as usize))?;
            }
            let warning = "the toys have no weights: only a positive formula of the observables can be drawn, \
                           or with --conditions one of other columns";
            warnings.extend(source.lost_weight.then(|| source.channel.about(warning.to_owned())));
            // A sample of the usual size shows how fine the integrals must be.
            let (sample, modules) =
                (source.events(mean.ceil() as usize, u64::MAX)?, &mut Modules::new(&Device::cpu(1)));
            let part = Part::new(source.channel.clone(), source.density.clone(), sample, modules, Engine::Table, None)?;
            let spare = if source.channel.cost == Cost::Unbinned { 10.0 * mean.sqrt() + 50.0 } else { 0.0 };
            let (density, truth) = (&part.sum.density, source.channel.starts());
            let measured = |fractions: Fractions| {
                let all = fractions.at(&truth, false).fractions.into_iter();
                let moving = all.filter(|(_, (_, slopes))| slopes.iter().any(|slope| slope.abs() > 1e-12));
                let measured = moving.map(|([index, _], _)| index).collect();
                (fractions, measured)
            };
            parts.push(ToyPart {
                host: Host::new(density, Caching::Nothing)?,
                cached: (!density.amplitudes.is_empty()).then(|| Host::new(density, Caching::Slopes)).transpose()?,
                fractions: density.fractions(&truth).into_iter().map(measured).collect(),
                spread: is_weighted.then(|| Spread::new(&part)).transpose()?,
                columns: part.sum.density.columns(),
                capacity: part.sum.rows.len() + spare as usize,
                places: part.places,
                source,
            });
        }
        let derived = formulas.derived.iter().map(|it| (it.name.clone(), it.at(&starts, &mut Workspace::default())[0]));
        let fractions = parts.iter().flat_map(|part| part.fraction_names().zip(part.fractions(&starts).map(|it| it.0)));
        let truth = model.free().map(|it| (it.name.clone(), it.start)).chain(derived).chain(fractions).collect();
        let minimizer = fit::minimizer(model.free(), &starts);
        Ok(Self {
            parts,
            truth,
            free: starts.len(),
            warnings,
            counts,
            formulas,
            minimizer,
            starts,
            seed: generator.seed,
        })
    }
}

/// Holds the rows of each category of one toy.
pub(super) trait Bench {
    /// Whether it keeps the waves of amplitudes for each row. It then gets their scalars after those of a pass.
    const CACHES: bool;

    /// Draws events itself, and returns the sum of their weights and of the squares. It may decline.
    fn draw(&mut self, part: usize, events: usize, seed: u64) -> Option<[f64; 2]>;

    fn load(&mut self, part: usize, rows: Arc<Rows>) -> Result<(), Error>;

    /// Fills `totals`. There is at least one row.
    fn sum(&mut self, part: usize, pass: usize, scalars: &[f64], totals: &mut [f64]);
}

/// One category's share of a lane.
struct Share {
    host: Host,
    spread: Option<Spread>,
    rows: usize,
    /// The sum of the events' weights, and of their squares.
    weights: [f64; 2],
}

/// As an [`Objective`] it is the cost of its present toy.
pub(super) struct Lane<'a, B> {
    setup: &'a Setup,
    bench: B,
    shares: Vec<Share>,
    formulas: Formulas,
}

impl<'a, B: Bench> Lane<'a, B> {
    pub fn new(setup: &'a Setup, bench: B) -> Self {
        let share = |part: &ToyPart| Share {
            host: part.host(B::CACHES).clone(),
            spread: part.spread.clone(),
            rows: 0,
            weights: [0.0; 2],
        };
        Self { setup, bench, shares: setup.parts.iter().map(share).collect(), formulas: setup.formulas.clone() }
    }

    /// Returns whether the sample can be fitted, which weights that add up to nothing cannot.
    fn draw(&mut self, counts: &[usize], seed: u64) -> Result<bool, Error> {
        for (index, ((part, share), &count)) in self.setup.parts.iter().zip(&mut self.shares).zip(counts).enumerate() {
            let (Source { channel, density, .. }, seed) = (&part.source, seed_of(index, seed));
            if part.direct().is_some() && count > part.capacity {
                return Ok(false);
            }
            (share.rows, share.weights) = match part.direct().and_then(|_| self.bench.draw(index, count, seed)) {
                Some(weights) => (count, weights),
                None => {
                    let events = part.source.events(count, seed)?;
                    let Ok(rows) = cost::rows_of(channel, density, &events) else { return Ok(false) };
                    let count = rows.len();
                    self.bench.load(index, rows)?;
                    (count, [events.weight, events.variance])
                }
            };
            if count != 0 && share.weights[0] <= 0.0 {
                return Ok(false);
            }
        }
        let mut draws = (0..).map(|index| philox::gaussian([index, 0, 0, 3], seed));
        for constraint in &mut self.formulas.constraints {
            constraint.redraw(&self.setup.starts, || draws.next().unwrap_or(0.0));
        }
        Ok(true)
    }

    /// The covariance, given the minimiser's.
    fn allowing_for_weights(&mut self, plain: Covariance, x: &[f64], rise: f64) -> Result<Option<Covariance>, Error> {
        let mut matrix = vec![0.0; x.len() * x.len()];
        for (index, (part, share)) in self.setup.parts.iter().zip(&mut self.shares).enumerate() {
            let Some(spread) = &mut share.spread else { return Ok(Some(plain)) };
            spread.add(&part.places, x, &mut matrix, |scalars, totals| {
                if share.rows != 0 {
                    self.bench.sum(index, SPREAD, scalars, totals);
                }
                Ok(())
            })?;
        }
        Ok(cost::sandwich(&plain, matrix, &self.formulas, x, rise))
    }

    pub fn fit(&mut self, index: usize) -> Result<Toy, Error> {
        let setup = self.setup;
        // A table of numbers holds 53 bits.
        let seed = (philox::uniforms([index as u32, 0, 0, 4], setup.seed)[0] * (1u64 << 53) as f64) as u64;
        let (counts, estimates) = (setup.counts.draw(seed), vec![[f64::NAN; 2]; setup.truth.len()]);
        let failure = Some(CaveatKind::NotConverged);
        let mut toy = Toy { index, seed, events: counts.iter().sum(), failure, nll: f64::NAN, estimates };
        if !self.draw(&counts, seed)? {
            return Ok(toy);
        }
        let channels = setup.parts.iter().map(|part| &part.source.channel);
        let rise = cost::rise(channels.zip(self.shares.iter().map(|share| share.weights)), &self.formulas);
        let minimum = match setup.minimizer.clone().rise(rise).minimize(self) {
            Err(minimize::Error::InvalidStart) => return Ok(toy),
            other => other?,
        };
        let (x, plain) = (&minimum.x, minimum.covariance.clone());
        let covariance = plain.map(|plain| self.allowing_for_weights(plain, x, rise)).transpose()?.flatten();
        let faults =
            [minimum.stop != Stop::Converged, minimum.at_limit.iter().any(Option::is_some), covariance.is_none()];
        (toy.failure, toy.nll) = (faults.iter().position(|&fault| fault).map(|place| FAILURES[place]), minimum.value);
        let free = x
            .iter()
            .enumerate()
            .map(|(index, &value)| [value, covariance.as_ref().map_or(f64::NAN, |it| it.error(index))]);
        let derived = self.formulas.derived.iter().map(|function| {
            let outputs = function.at(x, &mut Workspace::default());
            (outputs[0], function.places.iter().copied().zip(outputs[1..].iter().copied()).collect())
        });
        let derived = derived.chain(setup.parts.iter().flat_map(|part| part.fractions(x))).map(|(value, slopes)| {
            [value, covariance.as_ref().map_or(f64::NAN, |covariance| covariance.propagate(&slopes))]
        });
        toy.estimates = free.chain(derived).collect();
        Ok(toy)
    }
}

impl<B: Bench> Objective for Lane<'_, B> {
    type Error = Error;

    fn order(&self) -> Order {
        self.shares.iter().map(|share| share.host.order()).min().unwrap_or(Order::Hessian)
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        gradient.fill(0.0);
        hessian.fill(0.0);
        let mut value = self.formulas.add_constraints(x, gradient, hessian);
        for (index, (part, Share { host, rows, weights, .. })) in
            self.setup.parts.iter().zip(&mut self.shares).enumerate()
        {
            let weight = if part.direct().is_some() { weights[0] } else { *rows as f64 };
            value += cost::add_at(&part.places, x, [gradient, hessian], |own, derivatives| {
                host.evaluate(own, weight, derivatives, |pass, scalars, totals| {
                    if *rows != 0 {
                        self.bench.sum(index, pass, scalars, totals);
                    }
                    Ok(())
                })
            })?;
        }
        Ok(value)
    }

    fn is_smooth(&self) -> bool {
        self.shares.iter().all(|share| share.host.smooth)
    }
}

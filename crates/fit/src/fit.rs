//! A model and its events, on a device.

use std::sync::Arc;
use std::time::{Duration, Instant};

use hadrix_minimize::{
    self as minimize, Contour, EndStatus, Method, Minimizer, Minimum, Objective, Order, ProfilePoint,
};
use hadrix_plot::Figure;
use hadrix_runtime::{Device, Program};
use hadrix_tables::Table;

use crate::density::Density;
use crate::engine::{self, Likelihood};
use crate::events::Events;
use crate::report::{self, Context};
use crate::{Engine, Error, FitResult, Model, Selection, View, validity};

/// How often a fit starts again from a lower minimum that Minos has met.
const RESTARTS: usize = 3;

/// A model bound to its events, with the likelihood compiled and the events on the device.
///
/// As an [`Objective`] it is the negative log-likelihood, of the free parameters in the order of their declaration.
pub struct Fit {
    model: Model,
    density: Density,
    events: Arc<Events>,
    likelihood: Likelihood,
    device: Device,
    engine: Engine,
    method: Method,
    notes: Vec<String>,
    set_up: Duration,
}

pub(crate) fn minimizer(model: &Model, start: &[f64]) -> Minimizer {
    let parameter = |(free, &start): (&crate::Parameter, &f64)| {
        minimize::Parameter::new(&free.name, start).limits(free.limits[0], free.limits[1])
    };
    Minimizer::new(model.free().zip(start).map(parameter).collect())
}

impl From<minimize::Error<Self>> for Error {
    fn from(error: minimize::Error<Self>) -> Self {
        match error {
            minimize::Error::Objective(error) => error,
            other => Self::Unsuitable(other.to_string()),
        }
    }
}

impl Fit {
    /// With the [fused](Engine::Fused) engine.
    ///
    /// # Errors
    /// If the model does not suit the data, no event is left, or a NaN would be fitted or would decide the cut.
    pub fn new(model: &Model, data: &Table, device: &Device) -> Result<Self, Error> {
        Self::with_engine(model, data, device, Engine::default())
    }

    /// As [`new`](Self::new), with the engine of your choice.
    pub fn with_engine(model: &Model, data: &Table, device: &Device, engine: Engine) -> Result<Self, Error> {
        model.require_table(data)?;
        let density = Density::new(model, data)?;
        let events = Arc::new(Events::select(model, data, &density.conditions)?);
        let started = Instant::now();
        let likelihood = Likelihood::new(&density, &events, device, engine)?;
        let (model, device, notes) = (model.clone(), device.clone(), data.notes().to_vec());
        Ok(Self {
            model,
            density,
            events,
            likelihood,
            device,
            engine,
            method: Method::default(),
            notes,
            set_up: started.elapsed(),
        })
    }

    /// Chooses how to minimise. By default it is Newton's method where second derivatives are exact.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// What became of the table's rows.
    pub fn selection(&self) -> Selection {
        self.events.selection
    }

    /// The negative log-likelihood at these values of the free parameters. It is not finite where they are invalid.
    pub fn nll(&mut self, values: &[f64]) -> Result<f64, Error> {
        self.evaluate(values, &mut [], &mut [])
    }

    /// The result at the starting values, without minimising and so without errors.
    pub fn at_start(&mut self) -> Result<FitResult, Error> {
        let (start, started) = (self.model.starts(), Instant::now());
        let nll = self.nll(&start)?;
        if !nll.is_finite() {
            return Err(Error::InvalidStart(
                validity::diagnose(&self.model, &self.density, &self.events, &start).cause,
            ));
        }
        Ok(FitResult::new(&self.context(), &start, nll, None, started.elapsed(), Vec::new()))
    }

    /// Finds the minimum and the covariance there.
    ///
    /// # Errors
    /// If the model is no density at its start and cannot be mended, or the device fails. A fit that does not
    /// converge is a result with a [`Caveat`](crate::Caveat).
    pub fn minimize(&mut self) -> Result<FitResult, Error> {
        self.minimize_from(&self.model.starts(), Vec::new())
    }

    fn minimize_from(&mut self, start: &[f64], mut history: Vec<String>) -> Result<FitResult, Error> {
        let started = Instant::now();
        let minimum = match self.minimizer(start).minimize(&mut self.likelihood) {
            Err(minimize::Error::InvalidStart) => {
                let (mended, cause) =
                    validity::mend(&self.model, &self.density, &self.events, &mut self.likelihood, start)?;
                history.push(format!(
                    "at the starting values {cause}; the fit began from others at which the model is valid"
                ));
                self.minimizer(&mended).minimize(&mut self.likelihood)?
            }
            other => other?,
        };
        let (elapsed, x, nll) = (started.elapsed(), minimum.x.clone(), minimum.value);
        Ok(FitResult::new(&self.context(), &x, nll, Some(minimum), elapsed, history))
    }

    /// Adds each free parameter's Minos interval to a result of this fit. If Minos meets a lower minimum, the fit
    /// moves there.
    pub fn minos(&mut self, mut result: FitResult) -> Result<FitResult, Error> {
        let mut intervals = Vec::new();
        let mut restarts = 0;
        while intervals.len() < self.density.parameters {
            let minimum = self.minimum_of(&result)?;
            let interval = self.minimizer(&minimum.x).minos(&mut self.likelihood, minimum, intervals.len())?;
            match (&interval.lower.status, &interval.upper.status) {
                (EndStatus::NewMinimum { x, .. }, _) | (_, EndStatus::NewMinimum { x, .. }) if restarts < RESTARTS => {
                    let mut history = result.history.clone();
                    let note = "Minos met a lower minimum, and the fit moved there".to_owned();
                    history.extend((!history.contains(&note)).then_some(note));
                    result = self.minimize_from(x, history)?;
                    restarts += 1;
                    intervals.clear();
                }
                _ => intervals.push(interval),
            }
        }
        Ok(result.with_minos(&intervals))
    }

    /// The negative log-likelihood with `parameter` held at each of `values` and the others at their best.
    pub fn profile(&mut self, result: &FitResult, parameter: &str, values: &[f64]) -> Result<Vec<ProfilePoint>, Error> {
        let (minimum, parameter) = (self.minimum_of(result)?, self.free_index(parameter)?);
        Ok(self.minimizer(&minimum.x).profile(&mut self.likelihood, minimum, parameter, values)?)
    }

    /// Points in two parameters at which the profile is `rise` above the minimum. A rise of 1.15 encloses 68.3%.
    pub fn contour(
        &mut self,
        result: &FitResult,
        parameters: [&str; 2],
        rise: f64,
        points: usize,
    ) -> Result<Contour, Error> {
        let (minimum, parameters) =
            (self.minimum_of(result)?, [self.free_index(parameters[0])?, self.free_index(parameters[1])?]);
        Ok(self.minimizer(&minimum.x).contour(&mut self.likelihood, minimum, parameters, rise, points)?)
    }

    /// The events and the fitted model along one observable, with the components and the pulls.
    pub fn figure(&self, result: &FitResult, view: &View) -> Result<Figure, Error> {
        self.check_length(result.values.len())?;
        report::figure(&self.context(), result, view)
    }

    /// The CUDA C that the engine compiles on a GPU.
    pub fn gpu_program(&self) -> Result<Program, Error> {
        engine::gpu_program(&self.density, self.engine)
    }

    fn minimizer(&self, start: &[f64]) -> Minimizer {
        minimizer(&self.model, start).method(self.method)
    }

    fn minimum_of<'r>(&self, result: &'r FitResult) -> Result<&'r Minimum, Error> {
        self.check_length(result.values.len())?;
        result.minimum.as_ref().ok_or_else(|| Error::Unsuitable("this needs a result that was minimised".to_owned()))
    }

    fn free_index(&self, name: &str) -> Result<usize, Error> {
        self.model.parameter_index(name)?;
        self.model
            .free()
            .position(|parameter| parameter.name == name)
            .ok_or_else(|| Error::Unsuitable(format!("`{name}` is fixed")))
    }

    fn check_length(&self, given: usize) -> Result<(), Error> {
        match self.density.parameters {
            free if free == given => Ok(()),
            free => {
                Err(Error::Unsuitable(format!("the model has {}, not {given}", report::count(free, "free parameter"))))
            }
        }
    }

    fn context(&self) -> Context<'_> {
        let Self { model, density, events, device, notes, .. } = self;
        Context { model, density, events, device, notes, engine: self.engine, set_up: self.set_up }
    }
}

impl Objective for Fit {
    type Error = Error;

    fn order(&self) -> Order {
        self.likelihood.order()
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        self.check_length(x.len())?;
        match (gradient.len(), hessian.len(), self.order()) {
            (0, 0, _) => {}
            (slopes, 0, Order::Gradient | Order::Hessian) if slopes == x.len() => {}
            (slopes, entries, Order::Hessian) if slopes == x.len() && entries == slopes * slopes => {}
            _ => {
                return Err(Error::Unsuitable(
                    "the derivatives asked for do not match the fit's order or size".to_owned(),
                ));
            }
        }
        self.likelihood.evaluate(x, gradient, hessian)
    }

    fn is_smooth(&self) -> bool {
        self.likelihood.is_smooth()
    }
}

impl std::fmt::Debug for Fit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fit")
            .field("model", &self.model)
            .field("selection", &self.events.selection)
            .finish_non_exhaustive()
    }
}

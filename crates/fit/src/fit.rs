//! A model and its events, on a device.

use std::time::{Duration, Instant};

use hadrix_minimize::{
    self as minimize, Contour, EndStatus, Method, Minimizer, Minimum, Objective, Order, ProfilePoint,
};
use hadrix_plot::Figure;
use hadrix_ranks::Ranks;
use hadrix_runtime::{Device, Program};

use crate::cost::{self, Total};
use crate::report::{self, Context};
use crate::{Data, Engine, Error, FitResult, Model, Parameter, Selection, View, engine};

/// How often a fit starts again from a lower minimum that Minos has met, or with finer integrals.
const RESTARTS: usize = 3;

/// A model bound to its events, with the cost compiled and the events on the device.
///
/// As an [`Objective`] it is [`FitResult::nll`], of the free parameters in the order of their declaration.
pub struct Fit {
    pub(crate) model: Model,
    pub(crate) total: Total,
    device: Device,
    engine: Engine,
    pub(crate) method: Method,
    notes: Vec<String>,
    set_up: Duration,
}

pub(crate) fn minimizer<'a>(free: impl Iterator<Item = &'a Parameter>, start: &[f64]) -> Minimizer {
    let parameter = |(free, &start): (&Parameter, &f64)| {
        minimize::Parameter::new(&free.name, start.clamp(free.limits[0], free.limits[1]))
            .limits(free.limits[0], free.limits[1])
    };
    Minimizer::new(free.zip(start).map(parameter).collect())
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
    pub fn new<'a>(model: &Model, data: impl Into<Data<'a>>, device: &Device) -> Result<Self, Error> {
        Self::with_engine(model, data, device, Engine::default())
    }

    /// As [`new`](Self::new), with the engine of your choice.
    pub fn with_engine<'a>(
        model: &Model,
        data: impl Into<Data<'a>>,
        device: &Device,
        engine: Engine,
    ) -> Result<Self, Error> {
        Self::across(model, data.into(), device, engine, &Ranks::alone())
    }

    /// The same on rank 0 of a job, whose other ranks [`serve`](Self::serve). Each gets a share of the events of every
    /// unbinned cost. On CPUs the results are those of one rank, in every bit.
    pub fn across(
        model: &Model,
        data: Data<'_>,
        device: &Device,
        engine: Engine,
        ranks: &Ranks,
    ) -> Result<Self, Error> {
        if ranks.rank() != 0 {
            return Err(Error::Unsuitable("rank 0 leads a fit, and the others serve it".to_owned()));
        }
        let mut started = Instant::now();
        let total = Total::new(model, &data, device, engine, ranks, || started = Instant::now())?;
        let mut notes = model.notes.clone();
        for note in data.tables(model)?.iter().flat_map(|table| table.notes()) {
            notes.extend((!notes.contains(note)).then(|| note.clone()));
        }
        let (model, device, method) = (model.clone(), device.clone(), Method::default());
        Ok(Self { model, total, device, engine, method, notes, set_up: started.elapsed() })
    }

    /// On a rank other than 0: sums its share of the events for that rank's fits of this model, until that rank
    /// [finishes](Ranks::finish).
    pub fn serve(model: &Model, device: &Device, ranks: &Ranks) -> Result<(), Error> {
        cost::serve(model, device, ranks)
    }

    /// Chooses how to minimise. By default it is Newton's method where second derivatives are exact.
    #[must_use]
    pub fn method(self, method: Method) -> Self {
        Self { method, ..self }
    }

    /// What became of the tables' rows.
    pub fn selection(&self) -> Selection {
        self.total.selection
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
            return Err(Error::InvalidStart(self.total.diagnose(&start)?));
        }
        FitResult::new(&self.context(), &start, nll, None, started, Vec::new())
    }

    /// Finds the minimum and the covariance there.
    ///
    /// # Errors
    /// If the model is no density at its start and cannot be mended, or the device fails. A fit that does not
    /// converge is a result with a [`Caveat`](crate::Caveat).
    pub fn minimize(&mut self) -> Result<FitResult, Error> {
        self.minimize_from(&self.model.starts(), Vec::new())
    }

    pub(crate) fn minimize_from(&mut self, start: &[f64], mut history: Vec<String>) -> Result<FitResult, Error> {
        let started = Instant::now();
        let mut minimum = match self.minimizer(start).minimize(&mut self.total) {
            Err(minimize::Error::InvalidStart) => {
                let (mended, cause) = self.total.mend(start)?;
                history.push(format!(
                    "at the starting values {cause}; the fit began from others at which the model is valid"
                ));
                self.minimizer(&mended).minimize(&mut self.total)?
            }
            other => other?,
        };
        for _ in 0..RESTARTS {
            if !self.total.refine(&minimum.x)? {
                break;
            }
            minimum = self.minimizer(&minimum.x).minimize(&mut self.total)?;
        }
        let (x, nll) = (minimum.x.clone(), minimum.value);
        FitResult::new(&self.context(), &x, nll, Some(minimum), started, history)
    }

    /// Adds each free parameter's Minos interval to a result of this fit. If Minos meets a lower minimum, the fit
    /// moves there.
    ///
    /// # Errors
    /// If the model [is weighted](Model::is_weighted), as for [`profile`](Self::profile) and [`contour`](Self::contour).
    pub fn minos(&mut self, mut result: FitResult) -> Result<FitResult, Error> {
        let mut intervals = Vec::new();
        let mut restarts = 0;
        while intervals.len() < self.total.offsets.len() {
            let minimum = self.minimum_of(&result)?;
            let interval = self.minimizer(&minimum.x).minos(&mut self.total, minimum, intervals.len())?;
            match (&interval.lower.status, &interval.upper.status) {
                (EndStatus::NewMinimum { x, .. }, _) | (_, EndStatus::NewMinimum { x, .. }) if restarts < RESTARTS => {
                    let mut history = result.history.clone();
                    let note = "Minos met a lower minimum, and the fit moved there".to_owned();
                    history.extend((!history.contains(&note)).then_some(note));
                    result = FitResult { minima: result.minima.clone(), ..self.minimize_from(x, history)? };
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
        Ok(self.minimizer(&minimum.x).profile(&mut self.total, minimum, parameter, values)?)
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
        Ok(self.minimizer(&minimum.x).contour(&mut self.total, minimum, parameters, rise, points)?)
    }

    /// The events and the fitted model along one observable, with the components and the pulls; or a Dalitz plot.
    pub fn figure(&self, result: &FitResult, view: &View) -> Result<Figure, Error> {
        self.check_length(result.values.len())?;
        report::figure(&self.context(), result, view)
    }

    /// The CUDA C that the engine compiles on a GPU: one program for each form of category.
    #[doc(hidden)]
    pub fn gpu_programs(&self) -> Result<Vec<Program>, Error> {
        let mut programs: Vec<Program> = Vec::new();
        for part in &self.total.parts {
            let program = engine::gpu_program(&part.sum.density, self.engine)?;
            programs.extend((!programs.contains(&program)).then_some(program));
        }
        Ok(programs)
    }

    pub(crate) fn minimizer(&self, start: &[f64]) -> Minimizer {
        minimizer(self.model.free(), start).method(self.method).rise(self.total.rise())
    }

    pub(crate) fn minimum_of<'r>(&self, result: &'r FitResult) -> Result<&'r Minimum, Error> {
        self.check_length(result.values.len())?;
        if self.total.is_weighted() {
            let message = "with weights, the rise of the likelihood has no statistical meaning, so there are no Minos \
                           intervals, profiles, contours or significances; use the errors of the sandwich estimate";
            return Err(Error::Unsuitable(message.to_owned()));
        }
        result.minimum.as_ref().ok_or_else(|| Error::Unsuitable("this needs a result that was minimised".to_owned()))
    }

    pub(crate) fn free_index(&self, name: &str) -> Result<usize, Error> {
        self.model.parameter_index(name)?;
        self.model
            .free()
            .position(|parameter| parameter.name == name)
            .ok_or_else(|| Error::Unsuitable(format!("`{name}` is fixed")))
    }

    pub(crate) fn check_length(&self, given: usize) -> Result<(), Error> {
        match self.total.offsets.len() {
            free if free == given => Ok(()),
            free => {
                Err(Error::Unsuitable(format!("the model has {}, not {given}", report::count(free, "free parameter"))))
            }
        }
    }

    fn context(&self) -> Context<'_> {
        let Self { model, total, device, notes, .. } = self;
        Context { model, total, device, notes, engine: self.engine, set_up: self.set_up }
    }
}

impl Objective for Fit {
    type Error = Error;

    fn order(&self) -> Order {
        self.total.order()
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
        self.total.evaluate(x, gradient, hessian)
    }

    fn is_smooth(&self) -> bool {
        self.total.is_smooth()
    }
}

impl std::fmt::Debug for Fit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fit")
            .field("model", &self.model)
            .field("selection", &self.total.selection)
            .finish_non_exhaustive()
    }
}

//! Toy studies: many samples that are drawn from a model and fitted with it.
//!
//! A [`Lane`](lane::Lane) does the host's work for one toy after another, and leaves the rows to a bench. On the CPU
//! that is its own thread. On a GPU many lanes wait together, so that one launch serves them all.

mod cpu;
mod gpu;
mod kernels;
mod lane;
mod merge;
mod study;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use hadrix_ranks::Ranks;
use hadrix_runtime::{Device, Program};
use lane::Setup;
pub use study::{Pulls, Study};

use crate::{CaveatKind, Error, Generator};

const MAX_TOYS: usize = 1_000_000_000;

/// One sample and its fit.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Toy {
    /// Its number, from 0.
    pub index: usize,
    /// The seed with which a [`Generator`] draws its events, unless they have weights.
    pub seed: u64,
    /// How many those are.
    pub events: usize,
    /// The first reason why the fit is not valid, if there is one.
    pub failure: Option<CaveatKind>,
    /// The cost at the end of the fit.
    pub nll: f64,
    /// The value and the error of each of the [`names`](Ensemble::names).
    pub estimates: Vec<[f64; 2]>,
}

/// The toys that are still to be begun.
struct Queue {
    next: AtomicUsize,
    step: usize,
    toys: usize,
}

impl Queue {
    fn take(&self) -> Option<usize> {
        Some(self.next.fetch_add(self.step, Ordering::Relaxed)).filter(|&index| index < self.toys)
    }

    fn close(&self) {
        self.next.fetch_max(self.toys, Ordering::Relaxed);
    }
}

/// A thread's job, which takes a way to report its toys.
type Work<'a> = Box<dyn FnOnce(&dyn Fn(Vec<Toy>)) -> Result<(), Error> + Send + 'a>;

enum Workers {
    Cpu(cpu::Passes, usize),
    Gpu(Vec<gpu::Worker>),
}

/// A toy study that is compiled and ready to run. See [`Generator::toys`].
pub struct Ensemble {
    setup: Arc<Setup>,
    workers: Workers,
    toys: usize,
    set_up: Duration,
}

impl Generator<'_> {
    /// Prepares so many samples, each to be fitted from the values at which it is drawn.
    ///
    /// The centres of constraints are drawn again for each. A weight that is a formula of the observables thins the
    /// events out, so that weighted they follow the model. Any other weight comes from the
    /// [`conditions`](Self::conditions).
    ///
    /// ```
    /// use hadrix_fit::{Device, Model, Observable, Parameter};
    ///
    /// let model = Model::builder()
    ///     .observable(Observable::new("t", 0.0, 10.0))
    ///     .parameter(Parameter::new("tau", 1.5))
    ///     .build("exponential(t, -1 / tau)")?;
    /// let study = model.generator().events(500).seed(1).toys(200, &Device::cpu(0))?.run()?;
    /// assert!(study.failed == 0 && (study.parameters[0].pull_width - 1.0).abs() < 0.2);
    /// # Ok::<(), hadrix_fit::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`generate`](Self::generate), and if the device cannot hold a sample.
    pub fn toys(&self, toys: usize, device: &Device) -> Result<Ensemble, Error> {
        if !(1..=MAX_TOYS).contains(&toys) {
            return Err(Error::Unsuitable(format!("a study has 1 to {} toys", crate::report::grouped(MAX_TOYS))));
        }
        let started = Instant::now();
        let setup = Arc::new(Setup::new(self)?);
        let cores = Device::cpu(self.threads).cpu_threads().unwrap_or(1);
        let workers = match device.cpu_threads() {
            Some(threads) => Workers::Cpu(cpu::Passes::of(&setup), threads.min(toys)),
            None => Workers::Gpu(gpu::workers(&setup, device, cores, toys)?),
        };
        Ok(Ensemble { setup, workers, toys, set_up: started.elapsed() })
    }
}

impl Ensemble {
    /// The free parameters, and then the derived ones.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.setup.truth.iter().map(|(name, _)| name.as_str())
    }

    /// The CUDA C that it compiles on a GPU: one program for each category.
    #[doc(hidden)]
    pub fn gpu_programs(&self) -> Vec<Program> {
        self.setup.parts.iter().map(|part| kernels::Kernels::of(part).program).collect()
    }

    /// Draws and fits the toys.
    ///
    /// # Errors
    /// If the device fails. A fit that fails is only counted.
    pub fn run(&mut self) -> Result<Study, Error> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// The same, and shows `each` the toys in order. If that breaks, the study is of the toys so far.
    pub fn run_with(&mut self, each: impl FnMut(&Toy) -> ControlFlow<()>) -> Result<Study, Error> {
        self.run_across(&Ranks::alone(), each)
    }

    /// The same on rank 0 of a job, whose other ranks [`serve`](Self::serve) with equal ensembles. On devices of one
    /// kind, the toys and the study are those of one rank.
    pub fn run_across(&mut self, ranks: &Ranks, mut each: impl FnMut(&Toy) -> ControlFlow<()>) -> Result<Study, Error> {
        if ranks.rank() != 0 {
            return Err(Error::Unsuitable("rank 0 leads a study, and the others serve it".to_owned()));
        }
        let (toys, started) = (self.toys, Instant::now());
        let (mut tally, mut inbox) = (study::Tally::new(&self.setup), merge::Inbox::new(ranks));
        self.run_share(ranks, &mut |own| {
            let others = (own.index + 1..toys.min(own.index + ranks.count())).map(|index| inbox.take(index));
            for toy in [Ok(own)].into_iter().chain(others) {
                if each(&toy.inspect(|toy| tally.add(toy))?).is_break() {
                    return Ok(ControlFlow::Break(()));
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        inbox.close(toys)?;
        Ok(tally.finish(&self.setup, self.set_up, started.elapsed()))
    }

    /// On a rank other than 0: draws and fits its share of the toys for [`run_across`](Self::run_across).
    pub fn serve(&mut self, ranks: &Ranks) -> Result<(), Error> {
        let (toys, mut outbox) = (self.toys, merge::Outbox::new(ranks));
        self.run_share(ranks, &mut |toy| outbox.add(&toy, toy.index + ranks.count() >= toys))
    }

    /// Gives `each` this rank's toys in order, until it breaks.
    fn run_share(
        &mut self,
        ranks: &Ranks,
        each: &mut dyn FnMut(Toy) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let (setup, mut next, step) = (&self.setup, ranks.rank(), ranks.count());
        let queue = &Arc::new(Queue { next: AtomicUsize::new(next), step, toys: self.toys });
        let jobs: Vec<Work<'_>> = match &mut self.workers {
            Workers::Cpu(passes, threads) => {
                let passes = &*passes;
                (0..*threads).map(|_| -> Work<'_> { Box::new(move |send| passes.work(setup, queue, send)) }).collect()
            }
            Workers::Gpu(workers) => {
                workers.iter_mut().map(|it| -> Work<'_> { Box::new(move |send| it.work(setup, queue, send)) }).collect()
            }
        };
        std::thread::scope(|scope| {
            let (sender, receiver) = mpsc::sync_channel::<Result<Vec<Toy>, Error>>(1024);
            let started = jobs.into_iter().try_for_each(|work| {
                let sender = sender.clone();
                // Nobody listens once the study has ended.
                let send = move |toys| drop(sender.send(toys));
                let run = move || work(&|toys| send(Ok(toys))).unwrap_or_else(|error| send(Err(error)));
                let thread = std::thread::Builder::new().spawn_scoped(scope, run);
                thread.map(drop).map_err(|error| Error::Unsuitable(format!("cannot start the threads: {error}")))
            });
            drop(sender);
            let outcome = started.and_then(|()| {
                let mut early = BTreeMap::new();
                for toys in receiver {
                    early.extend(toys?.into_iter().map(|toy| (toy.index, toy)));
                    while let Some(toy) = early.remove(&next) {
                        next += step;
                        if each(toy)?.is_break() {
                            return Ok(());
                        }
                    }
                }
                Ok(())
            });
            queue.close();
            outcome
        })
    }
}

impl std::fmt::Debug for Ensemble {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Ensemble").field("toys", &self.toys).finish_non_exhaustive()
    }
}

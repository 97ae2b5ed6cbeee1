//! The engine that walks the container at run time.

mod cuda;
mod host;
#[cfg(feature = "baseline")]
mod indexed;
mod routine;

pub(super) use cuda::program as gpu_program;
use hadrix_expr::{Program, Workspace};
use hadrix_goofit_params::Variable;

use super::cpu::Cpu;
use super::gpu::{Gpu, Modules, Needs};
use super::layout::Layout;
use super::{Engine, Share, Store, Waves};
use crate::Error;
use crate::density::{Density, Scalars, run_once};
use crate::events::Rows;

enum Machine {
    Cpu(Cpu, host::Functions, Store),
    Gpu(Box<Gpu>),
}

/// The container, and the device that walks it.
struct Walker {
    layout: Layout,
    machine: Machine,
    waves: Waves,
    /// Whether the GPU has the container as it is.
    uploaded: bool,
}

pub(crate) struct Table {
    walker: Walker,
    share: Share,
    scalars: Scalars,
    /// From the density's scalars to the container's variables, its normalisations, and the host's own term.
    program: Program,
    outputs: Vec<f64>,
    workspace: Workspace,
    pub smooth: bool,
}

impl Table {
    pub(super) fn new(
        density: &Density,
        layout: Layout,
        share: Share,
        modules: &mut Modules,
        engine: Engine,
    ) -> Result<Self, Error> {
        let normalisations = layout.normalisations.iter().flatten();
        let outputs: Vec<_> = layout.variables.iter().chain(normalisations).chain([&density.extra]).copied().collect();
        let (waves, events) = (Waves::new(&layout.cached), &*share.rows);
        let machine = match modules.device.cpu_threads() {
            Some(_) if engine != Engine::Table => {
                return Err(Error::Unsuitable(format!("the {} engine needs a GPU", engine.name())));
            }
            Some(threads) => Machine::Cpu(
                Cpu::with_chunk(threads, events.len(), share.chunk),
                host::Functions::of(&layout.container),
                Store::new(&waves, events.len())?,
            ),
            None => {
                modules.device.reserve_stack(cuda::stack_bytes(&layout))?;
                let needs = Needs { sums: 1, more_scalars: cuda::arrays(&layout).concat().len() };
                Machine::Gpu(Box::new(Gpu::new(
                    modules,
                    &cuda::program(&layout, engine),
                    &[cuda::KERNEL],
                    needs,
                    (events, &waves),
                )?))
            }
        };
        Ok(Self {
            walker: Walker { layout, machine, waves, uploaded: false },
            share,
            scalars: Scalars::new(&density.integrator, &outputs),
            program: Program::compile(&density.integrator.graph, &outputs),
            outputs: vec![0.0; outputs.len()],
            workspace: Workspace::default(),
            smooth: density.smooth,
        })
    }

    pub fn evaluate(&mut self, x: &[f64]) -> Result<f64, Error> {
        self.scalars.update(x, false);
        run_once(&self.program, &mut self.workspace, &self.scalars.values, &mut self.outputs);
        let (Self { walker, share, outputs, .. }, mut total) = (self, [0.0]);
        share.sum((0, outputs), &mut total, || walker.run(&share.rows, outputs))?;
        Ok(total[0] + outputs[outputs.len() - 1])
    }

    pub(super) fn partial_sums(&mut self, outputs: &[f64]) -> Result<Vec<f64>, Error> {
        self.walker.run(&self.share.rows, outputs)
    }
}

impl Walker {
    /// The partial sums of the metric, for these values of the container's variables and normalisations.
    fn run(&mut self, events: &Rows, outputs: &[f64]) -> Result<Vec<f64>, Error> {
        let Layout { container, variables, normalisations, cached_at, .. } = &mut self.layout;
        let (values, factors) = outputs.split_at(variables.len());
        for (&value, index) in values.iter().zip(0..) {
            self.uploaded &= container.set(Variable(index), value).is_empty();
        }
        let normalised = normalisations.iter().enumerate().filter(|(_, node)| node.is_some());
        for ((function, _), &factor) in normalised.zip(factors) {
            self.uploaded &= !container.set_normalisation(function, 0, factor);
        }

        let mut of_waves = Vec::new();
        let (mut walk, mut wanted) = (container.walk(), cached_at.iter().map(|at| at.1).peekable());
        while wanted.peek().is_some() {
            if wanted.next_if_eq(&walk.cursor().function).is_some() {
                of_waves.extend(walk.parameters().iter().chain(walk.shared()));
            }
            walk.advance();
        }
        Ok(match &mut self.machine {
            _ if events.len() == 0 => Vec::new(),
            Machine::Cpu(cpu, functions, store) => {
                let (container, columns) = (&self.layout.container, store.columns(&self.waves, &of_waves, events, cpu));
                cpu.for_each_chunk(1, &|workspace, rows, total| {
                    total[0] += functions.sum(container, &columns, rows, workspace)
                })
            }
            Machine::Gpu(gpu) => {
                let changed = if self.uploaded { Vec::new() } else { cuda::arrays(&self.layout).concat() };
                gpu.refresh(&self.waves, &of_waves)?;
                gpu.run(0, &[], &changed, 1).inspect(|_| self.uploaded = true)?
            }
        })
    }
}

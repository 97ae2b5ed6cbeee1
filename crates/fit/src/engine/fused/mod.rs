//! The engine that compiles the walk away.

mod cuda;
mod host;
mod monomials;
mod plan;
mod slopes;
mod unroll;

use hadrix_expr::{Graph, Node, Sums};
use hadrix_runtime::Program;
pub(crate) use host::Host;

use super::cpu::Cpu;
use super::gpu::{Gpu, INLINE_SCALARS, Modules, Needs};
use super::layout::Layout;
use super::{Share, Store, Summands, Waves};
use crate::Error;
use crate::density::{Density, Metric};
use crate::events::{Rows, accurate_sum};
use crate::plane::with_cores;

enum Machine {
    Cpu(Cpu, Vec<Sums>, Store),
    Gpu(Box<Gpu>),
}

pub(crate) struct Fused {
    pub host: Host,
    machine: Machine,
    share: Share,
    /// Of all rows.
    weight: f64,
}

/// The logarithm of a row's likelihood, less any weight, in a form that does not underflow.
pub(super) fn logarithm(density: &Density, layout: &Layout, graph: &mut Graph) -> Node {
    let columns = density.column_nodes(graph);
    let share = unroll::unroll(layout, graph, &columns);
    graph.build(|it| {
        let parts =
            share.exponent.map(|node| it.expr(node)).into_iter().chain(share.rest.map(|node| it.expr(node).log()));
        parts.fold(it.expr(share.scale).log(), |sum, part| sum + part).node()
    })
}

pub(super) fn gpu_program(density: &Density, layout: &Layout) -> Program {
    cuda::program(&Host::of(density, layout), layout.columns)
}

impl Fused {
    pub(super) fn new(
        density: &Density,
        layout: &Layout,
        events: &Rows,
        share: Share,
        modules: &mut Modules,
    ) -> Result<Self, Error> {
        let (host, own) = (Host::of(density, layout), &*share.rows);
        let machine = match modules.device.cpu_threads() {
            Some(threads) => {
                let sums = host.passes().map(Summands::for_cpu).collect();
                Machine::Cpu(
                    Cpu::with_chunk(threads, own.len(), share.chunk),
                    sums,
                    Store::new(&host.waves, own.len())?,
                )
            }
            None => {
                let most = |of: fn(&Summands) -> usize| host.passes().map(of).max().unwrap_or(0);
                let needs = Needs {
                    sums: most(Summands::len),
                    more_scalars: most(|pass| pass.scalars).saturating_sub(INLINE_SCALARS as usize),
                };
                let (program, kernels) =
                    (cuda::program(&host, layout.columns), &cuda::KERNELS[..host.passes().count()]);
                Machine::Gpu(Box::new(Gpu::new(modules, &program, kernels, needs, (own, &host.waves))?))
            }
        };
        let weight = match density.metric {
            Metric::Logarithm { is_weighted: true } => {
                accurate_sum(events.columns()[density.columns() - density.extras].iter().copied())
            }
            _ => events.len() as f64,
        };
        Ok(Self { host, machine, weight, share })
    }

    pub fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        let Self { host, machine, share, weight } = self;
        let (waves, is_on_gpu) = (host.waves.clone(), matches!(machine, Machine::Gpu(_)));
        with_cores(is_on_gpu, || {
            host.evaluate(x, *weight, [gradient, hessian], |pass, scalars, totals| {
                let sums = totals.len();
                share.sum((pass, scalars), totals, || machine.run(&share.rows, &waves, (pass, scalars), sums))
            })
        })
    }

    pub(super) fn partial_sums(&mut self, pass: usize, scalars: &[f64], sums: usize) -> Result<Vec<f64>, Error> {
        self.machine.run(&self.share.rows, &self.host.waves, (pass, scalars), sums)
    }
}

impl Machine {
    /// The partial sums of a pass.
    fn run(
        &mut self,
        rows: &Rows,
        waves: &Waves,
        (pass, scalars): (usize, &[f64]),
        sums: usize,
    ) -> Result<Vec<f64>, Error> {
        let (scalars, of_waves) = scalars.split_at(scalars.len() - waves.scalars());
        Ok(match self {
            _ if rows.len() == 0 => Vec::new(),
            Self::Cpu(cpu, passes, store) => {
                cpu.partial_sums(&passes[pass], store.columns(waves, of_waves, rows, cpu), scalars, sums)
            }
            Self::Gpu(gpu) => {
                gpu.refresh(waves, of_waves)?;
                let (inline, more) = scalars.split_at(scalars.len().min(INLINE_SCALARS as usize));
                gpu.run(pass, inline, more, sums)?
            }
        })
    }
}

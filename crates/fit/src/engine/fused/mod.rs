//! The engine that compiles the walk away.

mod cuda;
mod host;
mod monomials;
mod plan;
mod slopes;
mod unroll;

use std::sync::Arc;

use hadrix_expr::{Graph, Node, Sums};
use hadrix_runtime::Program;
pub(crate) use host::Host;

use super::cpu::Cpu;
use super::gpu::{Gpu, INLINE_SCALARS, Modules, Needs};
use super::layout::Layout;
use super::{Store, Summands};
use crate::Error;
use crate::density::{Density, Metric};
use crate::events::{Rows, accurate_sum};

enum Machine {
    Cpu(Cpu, Vec<Sums>, Store),
    Gpu(Box<Gpu>),
}

pub(crate) struct Fused {
    pub host: Host,
    machine: Machine,
    events: Arc<Rows>,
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
        events: &Arc<Rows>,
        modules: &mut Modules,
    ) -> Result<Self, Error> {
        let host = Host::of(density, layout);
        let machine = match modules.device.cpu_threads() {
            Some(threads) => {
                let sums = host.passes().map(Summands::for_cpu).collect();
                Machine::Cpu(Cpu::new(threads, events.len()), sums, Store::new(&host.waves, events.len())?)
            }
            None => {
                let most = |of: fn(&Summands) -> usize| host.passes().map(of).max().unwrap_or(0);
                let needs = Needs {
                    sums: most(Summands::len),
                    more_scalars: most(|pass| pass.scalars).saturating_sub(INLINE_SCALARS as usize),
                };
                let (program, kernels) =
                    (cuda::program(&host, layout.columns), &cuda::KERNELS[..host.passes().count()]);
                Machine::Gpu(Box::new(Gpu::new(modules, &program, kernels, needs, (events, &host.waves))?))
            }
        };
        let weight = match density.metric {
            Metric::Logarithm { is_weighted: true } => {
                accurate_sum(events.columns()[density.columns() - density.extras].iter().copied())
            }
            _ => events.len() as f64,
        };
        Ok(Self { host, machine, weight, events: events.clone() })
    }

    pub fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        let Self { host, machine, events, weight } = self;
        let waves = host.waves.clone();
        host.evaluate(x, *weight, [gradient, hessian], |pass, scalars, totals| {
            let (scalars, of_waves) = scalars.split_at(scalars.len() - waves.scalars());
            match machine {
                _ if events.len() == 0 => {}
                Machine::Cpu(cpu, sums, store) => {
                    let columns = store.columns(&waves, of_waves, events, cpu);
                    cpu.sum_rows(&sums[pass], columns, scalars, totals);
                }
                Machine::Gpu(gpu) => {
                    gpu.refresh(&waves, of_waves)?;
                    let (inline, more) = scalars.split_at(scalars.len().min(INLINE_SCALARS as usize));
                    gpu.run(pass, inline, more, totals)?;
                }
            }
            Ok(())
        })
    }
}

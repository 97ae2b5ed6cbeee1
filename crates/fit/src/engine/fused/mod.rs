//! The engine that compiles the walk away.

mod cuda;
mod monomials;
mod plan;
mod slopes;
mod unroll;

use std::sync::Arc;

use hadrix_expr::{Column, Graph, Node, Sums, Workspace};
use hadrix_minimize::Order;
use hadrix_runtime::Program;
use plan::Plan;

use super::cpu::Cpu;
use super::gpu::{Gpu, INLINE_SCALARS, Modules, Needs};
use super::layout::Layout;
use crate::Error;
use crate::density::{Density, Metric, run_once};
use crate::events::{Rows, accurate_sum};

enum Machine {
    Cpu(Cpu, Vec<Sums>),
    Gpu(Box<Gpu>),
}

pub(crate) struct Fused {
    plan: Plan,
    machine: Machine,
    events: Arc<Rows>,
    /// Of all rows.
    weight: f64,
    pub smooth: bool,
    workspace: Workspace,
    /// The inputs of a pass's two host programs, and the results.
    scratch: [Vec<f64>; 3],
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
    cuda::program(&Plan::new(density, layout).passes, density.columns())
}

impl Fused {
    pub(super) fn new(
        density: &Density,
        layout: &Layout,
        events: &Arc<Rows>,
        modules: &mut Modules,
    ) -> Result<Self, Error> {
        let plan = Plan::new(density, layout);
        let passes = plan.passes.iter();
        let machine = match modules.device.cpu_threads() {
            Some(threads) => {
                let sums = passes.map(|pass| Sums::compile(&pass.template.graph, &pass.template.outputs));
                Machine::Cpu(Cpu::new(threads, events.len()), sums.collect())
            }
            None => {
                let needs = Needs {
                    sums: passes.clone().map(|pass| pass.template.outputs.len()).max().unwrap_or(0),
                    more_scalars: passes
                        .map(|pass| pass.scalars.saturating_sub(INLINE_SCALARS as usize))
                        .max()
                        .unwrap_or(0),
                };
                let (program, kernels) =
                    (cuda::program(&plan.passes, density.columns()), &cuda::KERNELS[..plan.passes.len()]);
                Machine::Gpu(Box::new(Gpu::new(modules, &program, kernels, needs, events)?))
            }
        };
        let (workspace, scratch) = Default::default();
        let weight = match density.metric {
            Metric::Logarithm { is_weighted: true } => {
                accurate_sum(events.columns()[density.columns() - density.extras].iter().copied())
            }
            _ => events.len() as f64,
        };
        Ok(Self { plan, machine, weight, events: events.clone(), smooth: density.smooth, workspace, scratch })
    }

    pub fn order(&self) -> Order {
        if self.plan.passes.len() > 2 { Order::Hessian } else { Order::Gradient }
    }

    pub fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        let index = usize::from(!gradient.is_empty()) + usize::from(!hessian.is_empty());
        let (pass, known) = (&self.plan.passes[index], &mut self.plan.scalars);
        let [scalars, inputs, results] = &mut self.scratch;
        known.update(x, index > 0);
        scalars.resize(pass.scalars, 0.0);
        run_once(&pass.before, &mut self.workspace, &known.values, scalars);

        let count = known.values.len();
        inputs.clone_from(&known.values);
        inputs.push(self.weight);
        inputs.resize(count + 1 + pass.template.outputs.len(), 0.0);
        match (&mut self.machine, &mut inputs[count + 1..]) {
            (_, totals) if totals.is_empty() || self.events.len() == 0 => {}
            (Machine::Cpu(cpu, sums), totals) => {
                let columns: Vec<_> = self.events.columns().into_iter().map(Column::F64).collect();
                cpu.sum(totals, |workspace, rows, totals| {
                    sums[index]
                        .add(workspace, rows, &columns, scalars, totals)
                        .expect("the plan names only these inputs");
                });
            }
            (Machine::Gpu(gpu), totals) => {
                let (inline, more) = scalars.split_at(scalars.len().min(INLINE_SCALARS as usize));
                gpu.run(index, inline, more, totals)?;
            }
        }

        results.resize(pass.results, 0.0);
        run_once(&pass.after, &mut self.workspace, inputs, results);
        if index > 0 {
            known.chain(&mut results[1..=count]);
            gradient.copy_from_slice(&results[1..=x.len()]);
        }
        if index > 1 {
            let places = (0..x.len()).flat_map(|p| (p..x.len()).map(move |q| (p, q)));
            for ((p, q), &entry) in places.zip(&results[1 + count..]) {
                (hessian[p * x.len() + q], hessian[q * x.len() + p]) = (entry, entry);
            }
        }
        Ok(results[0])
    }
}

//! What the host does before and after a pass, wherever the rows are.

use std::sync::Arc;

use hadrix_expr::{Program, Workspace};
use hadrix_minimize::Order;

use super::super::layout::Layout;
use super::super::{Caching, Summands, Waves};
use super::plan::{Pass, Plan};
use crate::Error;
use crate::density::{Density, Scalars, run_once};

/// A clone shares the programs.
#[derive(Clone)]
pub(crate) struct Host {
    passes: Arc<[Pass]>,
    pub waves: Arc<Waves>,
    /// From the density's scalars to the waves'.
    wave_scalars: Arc<Program>,
    known: Scalars,
    pub smooth: bool,
    workspace: Workspace,
    /// The inputs of a pass, those of what follows it, and the results.
    scratch: [Vec<f64>; 3],
}

impl Host {
    pub fn new(density: &Density, caching: Caching) -> Result<Self, Error> {
        Ok(Self::of(density, &Layout::of(density, caching)?))
    }

    pub(super) fn of(density: &Density, layout: &Layout) -> Self {
        let (Plan { passes, scalars }, (workspace, scratch)) = (Plan::new(density, layout), Default::default());
        let (mut graph, mut nodes) = (density.integrator.graph.clone(), Vec::new());
        for cached in &layout.cached {
            nodes.extend(cached.parameters.iter().copied().chain(cached.shared.map(|value| graph.constant(value))));
        }
        let (waves, wave_scalars) = (Waves::new(&layout.cached).into(), Program::compile(&graph, &nodes).into());
        Self { passes: passes.into(), waves, wave_scalars, known: scalars, smooth: density.smooth, workspace, scratch }
    }

    /// For the value, for the gradient too, and perhaps for the Hessian too.
    pub fn passes(&self) -> impl Iterator<Item = &Summands> {
        self.passes.iter().map(|pass| &pass.summands)
    }

    pub fn order(&self) -> Order {
        if self.passes.len() > 2 { Order::Hessian } else { Order::Gradient }
    }

    /// `weight` is that of all rows. `sum` takes the index of a pass and its scalars and then those of the waves, and adds to its totals.
    pub fn evaluate(
        &mut self,
        x: &[f64],
        weight: f64,
        [gradient, hessian]: [&mut [f64]; 2],
        sum: impl FnOnce(usize, &[f64], &mut [f64]) -> Result<(), Error>,
    ) -> Result<f64, Error> {
        let index = usize::from(!gradient.is_empty()) + usize::from(!hessian.is_empty());
        let (pass, known) = (&self.passes[index], &mut self.known);
        let [scalars, inputs, results] = &mut self.scratch;
        known.update(x, index > 0);
        pass.summands.fill_scalars(&known.values, &mut self.workspace, scalars);
        if !self.waves.is_empty() {
            scalars.resize(pass.summands.scalars + self.waves.scalars(), 0.0);
            run_once(&self.wave_scalars, &mut self.workspace, &known.values, &mut scalars[pass.summands.scalars..]);
        }

        let count = known.values.len();
        inputs.clone_from(&known.values);
        inputs.push(weight);
        inputs.resize(count + 1 + pass.summands.len(), 0.0);
        if pass.summands.len() != 0 {
            sum(index, scalars, &mut inputs[count + 1..])?;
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

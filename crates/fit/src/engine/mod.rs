//! A cost that is a sum over rows, by either engine on either device.

mod cache;
mod cpu;
mod fused;
pub(crate) mod gpu;
mod layout;
mod share;
mod summands;
mod table;

pub(crate) use cache::{Store, Waves};
pub(crate) use cpu::Cpu;
pub(crate) use fused::Host;
pub(crate) use gpu::Modules;
use hadrix_expr::{Graph, Node};
use hadrix_minimize::{Objective, Order};
use hadrix_runtime::Program;
pub(crate) use layout::Caching;
use layout::Layout;
pub(crate) use share::{FORGET, LOAD, SUM, Share};
pub(crate) use summands::Summands;

use crate::Error;
use crate::density::Density;
use crate::events::Rows;

/// How the likelihood is computed. The engines agree to rounding, and so check each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// The whole model is one piece of code, which gives exact derivatives in the same pass over the events.
    #[default]
    Fused,
    /// Each event walks the flattened model through function pointers. Derivatives are numerical.
    Table,
    /// As `Table`, but finds each value through an index. It exists to be measured, and only on a GPU.
    #[cfg(feature = "baseline")]
    #[doc(hidden)]
    Indexed,
}

impl Engine {
    fn caching(self) -> Caching {
        if self == Self::Fused { Caching::Slopes } else { Caching::Values }
    }

    /// Its name in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Fused => "fused",
            Self::Table => "table",
            #[cfg(feature = "baseline")]
            Self::Indexed => "indexed",
        }
    }
}

/// A function of the free parameters.
pub(crate) enum Likelihood {
    Fused(Box<fused::Fused>),
    Table(Box<table::Table>),
}

impl Likelihood {
    /// `share` is this rank's part of the `events`.
    pub fn new(
        density: &Density,
        events: &Rows,
        share: Share,
        modules: &mut Modules,
        engine: Engine,
    ) -> Result<Self, Error> {
        let layout = Layout::of(density, engine.caching())?;
        Ok(match engine {
            Engine::Fused => Self::Fused(Box::new(fused::Fused::new(density, &layout, events, share, modules)?)),
            _ => Self::Table(Box::new(table::Table::new(density, layout, share, modules, engine)?)),
        })
    }

    /// What this rank's rows add to the sums of a pass, for rank 0.
    pub fn partial_sums(&mut self, pass: usize, scalars: &[f64], sums: usize) -> Result<Vec<f64>, Error> {
        match self {
            Self::Fused(fused) => fused.partial_sums(pass, scalars, sums),
            Self::Table(table) => table.partial_sums(scalars),
        }
    }
}

/// The logarithm of a row's likelihood, as a node of `graph`, which is a copy of the density's.
pub(crate) fn logarithm(density: &Density, graph: &mut Graph) -> Result<Node, Error> {
    Ok(fused::logarithm(density, &Layout::of(density, Caching::Nothing)?, graph))
}

/// The CUDA C that `engine` would compile.
pub(crate) fn gpu_program(density: &Density, engine: Engine) -> Result<Program, Error> {
    let layout = Layout::of(density, engine.caching())?;
    Ok(match engine {
        Engine::Fused => fused::gpu_program(density, &layout),
        _ => table::gpu_program(&layout, engine),
    })
}

impl Objective for Likelihood {
    type Error = Error;

    fn order(&self) -> Order {
        match self {
            Self::Fused(fused) => fused.host.order(),
            Self::Table(_) => Order::Value,
        }
    }

    fn evaluate(&mut self, x: &[f64], gradient: &mut [f64], hessian: &mut [f64]) -> Result<f64, Error> {
        match self {
            Self::Fused(fused) => fused.evaluate(x, gradient, hessian),
            Self::Table(table) => table.evaluate(x),
        }
    }

    fn is_smooth(&self) -> bool {
        match self {
            Self::Fused(fused) => fused.host.smooth,
            Self::Table(table) => table.smooth,
        }
    }
}

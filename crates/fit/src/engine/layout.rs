//! Flattens a density's tree into the container that both engines walk.

use std::collections::HashMap;

use hadrix_expr::{Graph, Node};
use hadrix_goofit_params::{self as params, Container, Variable};

use super::cache::Cached;
use crate::Error;
use crate::density::{Density, Function, Metric, Term};

/// What is kept of each wave for each event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Caching {
    Nothing,
    Values,
    /// With those by its free parameters.
    Slopes,
}

pub(super) struct Layout {
    pub container: Container<Function>,
    /// What each variable is, in the density's graph: a parameter, or any formula of the parameters.
    pub variables: Vec<Node>,
    /// For each entry of the function table, what fills its normalisation.
    pub normalisations: Vec<Option<Node>>,
    /// The distinct waves, and for each its first column and its first entry in the function table.
    pub cached: Vec<Cached>,
    pub cached_at: Vec<(u32, u32)>,
    /// Of an event, with the cached ones.
    pub columns: usize,
}

struct Flattener<'a> {
    density: &'a Density,
    caching: Caching,
    cached: Vec<Cached>,
    cached_at: Vec<(u32, u32)>,
    columns: usize,
    variables: Vec<Node>,
    known: HashMap<Node, Variable>,
    normalisations: Vec<Option<Node>>,
}

impl Flattener<'_> {
    fn variable(&mut self, node: Node) -> Variable {
        *self.known.entry(node).or_insert_with(|| {
            self.variables.push(node);
            Variable(self.variables.len() as u32 - 1)
        })
    }

    /// The columns of the real and the imaginary part of a wave that is the next node.
    fn cache(&mut self, term: &Term) -> Option<[u32; 2]> {
        let (Function::Wave(wave), false) = (&term.function, self.caching == Caching::Nothing) else { return None };
        let is_free = |&place: &usize| self.density.integrator.graph.as_constant(term.parameters[place]).is_none();
        let cached = Cached {
            wave: wave.clone(),
            parameters: term.parameters.to_vec(),
            shared: term.shared[..].try_into().ok()?,
            sources: term.columns[..].try_into().ok()?,
            moving: (0..term.parameters.len())
                .filter(|place| self.caching == Caching::Slopes && is_free(place))
                .collect(),
        };
        let index = self.cached.iter().position(|known| *known == cached).unwrap_or_else(|| {
            self.cached_at.push((self.columns as u32, self.normalisations.len() as u32));
            self.columns += cached.columns();
            self.cached.push(cached);
            self.cached.len() - 1
        });
        Some([0, 1].map(|part| self.cached_at[index].0 + part))
    }

    fn node(&mut self, term: &Term) -> params::Node<Function> {
        self.normalisations.push(term.normalisation);
        let factors = matches!(term.function, Function::Product).then_some(term.children.len() as f64);
        let node = params::Node::new(term.function.clone())
            .parameters(term.parameters.iter().map(|&node| self.variable(node)))
            .constants(factors)
            .normalisations(term.normalisation.iter().count());
        let mut columns: Vec<u32> = term.columns.iter().map(|&column| self.density.column_place(column)).collect();
        let node = node.children(term.children.iter().map(|child| {
            columns.extend(self.cache(child).into_iter().flatten());
            self.node(child)
        }));
        if term.shared.is_empty() { node } else { node.shared(&term.shared) }.observables(columns)
    }
}

impl Layout {
    pub fn of(density: &Density, caching: Caching) -> Result<Self, Error> {
        let ((cached, cached_at, variables, known, normalisations), columns) = (Default::default(), density.columns());
        let mut flattener =
            Flattener { density, caching, cached, cached_at, columns, variables, known, normalisations };
        let root = flattener.node(&density.root);
        flattener.normalisations.push(Some(density.scale));
        let weight = (density.metric == Metric::Logarithm { is_weighted: true })
            .then(|| density.column_place(density.extra_column(0)));
        let metric = params::Node::new(Function::Metric(density.metric)).observables(weight).normalisations(1);
        let container = Container::flatten(root, metric, |_| f64::NAN);
        let container = container.map_err(|error| Error::Unsuitable(format!("the model is too large: {error}")))?;
        let Flattener { variables, normalisations, cached, cached_at, columns, .. } = flattener;
        Ok(Self { container, variables, normalisations, cached, cached_at, columns })
    }

    /// The column of `graph`, which is a copy of the density's, for each of an event's.
    pub fn column_nodes(&self, density: &Density, graph: &mut Graph) -> Vec<Node> {
        let mut nodes = density.column_nodes(graph);
        nodes.extend(
            (0..self.columns - nodes.len()).map(|index| graph.column(density.extra_column(density.extras + index))),
        );
        nodes
    }
}

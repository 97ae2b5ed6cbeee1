//! Flattens a density's tree into the container that both engines walk.

use std::collections::HashMap;

use hadrix_expr::Node;
use hadrix_goofit_params::{self as params, Container, Variable};

use crate::Error;
use crate::density::{Density, Function, Metric, Term};

pub(super) struct Layout {
    pub container: Container<Function>,
    /// What each variable is, in the density's graph: a parameter, or any formula of the parameters.
    pub variables: Vec<Node>,
    /// For each entry of the function table, what fills its normalisation.
    pub normalisations: Vec<Option<Node>>,
}

struct Flattener<'a> {
    density: &'a Density,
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

    fn node(&mut self, term: &Term) -> params::Node<Function> {
        self.normalisations.push(term.normalisation);
        let factors = matches!(term.function, Function::Product).then_some(term.children.len() as f64);
        let node = params::Node::new(term.function.clone())
            .parameters(term.parameters.iter().map(|&node| self.variable(node)))
            .constants(factors)
            .observables(term.columns.iter().map(|&column| self.density.column_place(column)))
            .normalisations(term.normalisation.iter().count())
            .children(term.children.iter().map(|child| self.node(child)));
        match term.range {
            Some(range) => node.shared(&range),
            None => node,
        }
    }
}

impl Layout {
    pub fn of(density: &Density) -> Result<Self, Error> {
        let mut flattener =
            Flattener { density, variables: Vec::new(), known: HashMap::new(), normalisations: Vec::new() };
        let root = flattener.node(&density.root);
        flattener.normalisations.push(Some(density.scale));
        let weight = (density.metric == Metric::Logarithm { is_weighted: true })
            .then(|| density.column_place(density.extra_column(0)));
        let metric = params::Node::new(Function::Metric(density.metric)).observables(weight).normalisations(1);
        let container = Container::flatten(root, metric, |_| f64::NAN);
        let container = container.map_err(|error| Error::Unsuitable(format!("the model is too large: {error}")))?;
        Ok(Self { container, variables: flattener.variables, normalisations: flattener.normalisations })
    }
}

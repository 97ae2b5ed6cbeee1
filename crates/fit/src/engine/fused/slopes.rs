//! Differentiates an event's share of the likelihood by the quantities that are the same for all events.

use std::collections::HashSet;

use hadrix_expr::{Binary, Graph, Input, Node, Op};

use super::monomials::{Expander, whole};
use super::unroll::Share;
use crate::density::Template;

/// One term of a derivative, as nodes of the density's graph.
#[derive(Clone, Copy)]
pub(super) struct Term {
    /// The same for all events.
    pub coefficient: Node,
    pub per_event: Node,
    /// Whether it comes from the logarithm, and so is divided by that one's argument.
    pub from_logarithm: bool,
}

/// Derivatives of `exponent + log(rest)`.
///
/// The second ones leave out the logarithm's own curvature, which is minus the outer product of its first ones.
pub(super) struct Slopes {
    /// The quantities that the derivatives are by, as nodes of the density's graph.
    pub by: Vec<Node>,
    /// The share, cut loose from the density's graph so that those quantities are independent.
    template: Template,
    uniform: Vec<Node>,
    columns: Vec<Node>,
    variables: Vec<Node>,
    expander: Expander,
    /// Whether derivatives are taken apart. Those of an amplitude would only become more sums.
    pub expands: bool,
    /// For the exponent and for the rest: the factor of its derivatives, and the first derivatives.
    parts: Vec<(Node, Vec<Node>)>,
}

/// The nodes that change smoothly with a scalar. A choice between constants does not.
fn moving(graph: &Graph, nodes: &[Node]) -> HashSet<Node> {
    let mut moving = HashSet::new();
    for node in graph.schedule(nodes) {
        let op = graph.op(node);
        if !graph.is_boolean(node)
            && op.has_slope()
            && (matches!(op, Op::Input(Input::Scalar(_))) || op.operands().any(|it| moving.contains(&it)))
        {
            moving.insert(node);
        }
    }
    moving
}

impl Slopes {
    /// `columns` are the graph's, and `place` gives the index among them of one.
    pub fn new(graph: &mut Graph, share: &Share, columns: &[Node], place: impl FnMut(u32) -> u32) -> Self {
        let functions = [share.exponent.unwrap_or(graph.constant(0.0)), share.rest.unwrap_or(graph.constant(1.0))];
        let (mut template, uniform) = Template::cut(graph, &functions, place);
        let (own, [exponent, rest]) = (&mut template.graph, [template.outputs[0], template.outputs[1]]);
        let moving = moving(graph, &uniform);
        let (by, variables): (Vec<_>, Vec<_>) = uniform
            .iter()
            .zip(0..)
            .filter(|(node, _)| moving.contains(node))
            .map(|(&node, index)| (node, own.scalar(index)))
            .unzip();
        let expander = Expander::new(own, &[exponent, rest]);
        let one = own.constant(1.0);
        let parts = vec![
            (one, own.gradient(exponent, &variables)),
            (own.binary(Binary::Div, one, rest), own.gradient(rest, &variables)),
        ];
        Self { by, template, uniform, columns: columns.to_vec(), variables, expander, expands: true, parts }
    }

    /// By each of [`by`](Self::by).
    pub fn first(&mut self, graph: &mut Graph) -> Vec<Vec<Term>> {
        let derivatives: Vec<_> = (0..self.by.len()).map(|j| [self.parts[0].1[j], self.parts[1].1[j]]).collect();
        self.terms(graph, &derivatives)
    }

    /// By the quantity `j` and by each from `j` on.
    pub fn second(&mut self, graph: &mut Graph, j: usize) -> Vec<Vec<Term>> {
        let [exponent, rest] = [0, 1].map(|part| self.template.graph.gradient(self.parts[part].1[j], &self.variables));
        let derivatives: Vec<_> = (j..self.by.len()).map(|k| [exponent[k], rest[k]]).collect();
        self.terms(graph, &derivatives)
    }

    /// Expands derivatives of the exponent and of the rest, and brings the terms into the density's graph.
    fn terms(&mut self, graph: &mut Graph, derivatives: &[[Node; 2]]) -> Vec<Vec<Term>> {
        let (own, mut origins) = (&mut self.template.graph, Vec::new());
        self.template.outputs.clear();
        for (index, pair) in derivatives.iter().enumerate() {
            for (part, &derivative) in pair.iter().enumerate() {
                let terms = if self.expands { self.expander.expand(own, derivative) } else { whole(own, derivative) };
                for (coefficient, monomial) in terms {
                    self.template.outputs.extend([coefficient, monomial.node(own, self.parts[part].0)]);
                    origins.push((index, part == 1));
                }
            }
        }
        let nodes = self.template.instantiate(graph, &self.uniform, &self.columns);
        let mut terms = vec![Vec::new(); derivatives.len()];
        for (&[coefficient, per_event], (index, from_logarithm)) in nodes.as_chunks().0.iter().zip(origins) {
            terms[index].push(Term { coefficient, per_event, from_logarithm });
        }
        terms
    }
}

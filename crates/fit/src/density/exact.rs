//! The closed integrals of a shape whose arguments are formulas.

use std::fmt;
use std::sync::Arc;

use hadrix_expr::{Graph, Node};

use super::Uses;
use crate::quadrature::constant_slope;
use crate::shapes::{Joint, Span};

pub(crate) struct Exact {
    pub shape: Arc<dyn Joint>,
    pub axes: Vec<Node>,
    pub parameters: Vec<Node>,
}

impl Exact {
    /// Its integral over these observables, between these ends. Each must be in one argument, alone and linearly.
    pub fn integral(&self, graph: &mut Graph, sides: &[(usize, [Node; 2])]) -> Option<Node> {
        // For each argument that is integrated over: its values at the ends, and its slope.
        let mut integrated = vec![None; self.axes.len()];
        for &(observable, ends) in sides {
            let uses = |node: &Node| Uses::of(graph, *node).observables.contains(observable);
            let axis = self.axes.iter().position(uses)?;
            if integrated[axis].is_some() || self.axes[axis + 1..].iter().chain(&self.parameters).any(uses) {
                return None;
            }
            let (x, formula) = (graph.column(observable as u32), self.axes[axis]);
            let ends = ends.map(|end| graph.substitute(&[formula], |_, node| (node == x).then_some(end))[0]);
            integrated[axis] = Some((ends, constant_slope(graph, formula, x)?));
        }
        graph.build(|it| {
            let mut stretch = it.number(1.0);
            let span = |(&axis, integrated): (&Node, Option<([Node; 2], Node)>)| {
                let Some((ends, slope)) = integrated else { return Span::At(it.expr(axis)) };
                let ([a, b], falls) = (ends.map(|end| it.expr(end)), it.expr(slope).less_than(0.0));
                stretch = stretch * it.expr(slope).abs();
                Span::Between(falls.select(b, a), falls.select(a, b))
            };
            let spans: Vec<_> = self.axes.iter().zip(integrated).map(span).collect();
            let parameters: Vec<_> = self.parameters.iter().map(|&node| it.expr(node)).collect();
            Some((self.shape.over(&spans, &parameters)? / stretch).node())
        })
    }
}

impl fmt::Debug for Exact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.shape.signature().name)
    }
}

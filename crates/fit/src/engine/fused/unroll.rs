//! Walks the container once, at compile time, and leaves one formula for an event's likelihood.

use std::collections::HashMap;

use hadrix_expr::{Binary, Graph, Node, Op, Unary};
use hadrix_goofit_params::Walk;

use super::super::layout::Layout;
use crate::density::{Function, Metric, Operands};

/// A product is searched for exponentials among this many factors.
const MOST_FACTORS: usize = 256;

/// The logarithm of an event's likelihood, or minus a row's cost, as `exponent + log(rest) + log(scale)`.
pub(super) struct Share {
    /// From the factors that are exponentials. They then cost nothing and cannot underflow.
    pub exponent: Option<Node>,
    pub rest: Option<Node>,
    /// The same for all events.
    pub scale: Node,
}

pub(super) fn unroll(layout: &Layout, graph: &mut Graph, columns: &[Node]) -> Share {
    let mut walk = layout.container.walk();
    let root = subtree(layout, &mut walk, graph, columns);
    let scale = layout.normalisations[walk.cursor().function as usize].expect("the metric has a normalisation");

    let (coefficient, varying) = gather(graph, root);
    if let Function::Metric(Metric::Value) = walk.function() {
        let negated = graph.unary(Unary::Neg, coefficient);
        let exponent = varying.map_or(negated, |varying| graph.binary(Binary::Mul, negated, varying));
        return Share { exponent: Some(exponent), rest: None, scale };
    }
    let (mut pending, mut exponents, mut factors) = (Vec::from_iter(varying), Vec::new(), Vec::new());
    while let Some(node) = pending.pop() {
        match graph.op(node) {
            Op::Binary(Binary::Mul, a, b) if pending.len() + exponents.len() + factors.len() < MOST_FACTORS => {
                pending.extend([a, b])
            }
            Op::Unary(Unary::Exp, exponent) => exponents.push(exponent),
            _ => factors.push(node),
        }
    }
    let exponent = exponents.into_iter().reduce(|a, b| graph.binary(Binary::Add, a, b));
    // The coefficient may be negative where another factor is too.
    match factors.into_iter().reduce(|a, b| graph.binary(Binary::Mul, a, b)) {
        Some(rest) => Share { exponent, rest: Some(graph.binary(Binary::Mul, coefficient, rest)), scale },
        None => Share { exponent, rest: None, scale: graph.binary(Binary::Mul, coefficient, scale) },
    }
}

/// All but its children.
fn operands(layout: &Layout, node: Walk<'_, Function>, graph: &mut Graph, columns: &[Node]) -> Operands {
    Operands {
        parameters: node.variables().iter().map(|variable| layout.variables[variable.0 as usize]).collect(),
        shared: node.shared().iter().map(|&value| graph.constant(value)).collect(),
        columns: node.observables().map(|column| columns[column as usize]).collect(),
        normalisations: layout.normalisations[node.cursor().function as usize].into_iter().collect(),
        children: Vec::new(),
    }
}

/// A wave that is cached from the column `first` on, as a line that touches it where its parameters are now. That has
/// the wave's value and slopes.
fn tangent(layout: &Layout, first: u32, graph: &mut Graph, columns: &[Node]) -> [Node; 2] {
    let cached = &layout.cached[layout.cached_at.partition_point(|at| at.0 < first)];
    graph.build(|it| {
        let column = |index: usize| it.expr(columns[first as usize + index]);
        let steps = cached.moving.iter().map(|&place| it.expr(cached.parameters[place])).map(|now| now - now.hold());
        [0, 1].map(|part| {
            steps.clone().zip(1..).fold(column(part), |sum, (step, k)| sum + step * column(2 * k + part)).node()
        })
    })
}

fn subtree(layout: &Layout, walk: &mut Walk<'_, Function>, graph: &mut Graph, columns: &[Node]) -> Node {
    let (node, mut waves) = (*walk, Vec::new());
    let (mut own, mut cached) = (operands(layout, node, graph, columns), node.observables().step_by(2));
    walk.advance();
    for _ in 0..node.children() {
        let Function::Wave(wave) = walk.function() else {
            own.children.push(subtree(layout, walk, graph, columns));
            continue;
        };
        let Operands { parameters, shared, columns: squares, .. } = operands(layout, *walk, graph, columns);
        let direct = wave.nodes(graph, [squares[0], squares[1]], &shared, &parameters);
        let read = cached.next().map_or(direct, |first| tangent(layout, first, graph, columns));
        waves.extend([0, 1].map(|part| if graph.is_uniform(direct[part]) { direct[part] } else { read[part] }));
        walk.skip();
    }
    if !waves.is_empty() {
        own.columns = waves;
    }
    node.function().apply(graph, &own)
}

/// `root` as a factor that is the same for all events, and one that is not. In each product within it, such factors
/// and divisors are gathered likewise, so that they cost an event one multiplication.
fn gather(graph: &mut Graph, root: Node) -> (Node, Option<Node>) {
    let one = graph.constant(1.0);
    let mut split: HashMap<Node, (Node, Option<Node>)> = HashMap::new();
    for node in graph.schedule(&[root]) {
        let parts = match graph.op(node) {
            _ if graph.is_uniform(node) => (node, None),
            Op::Unary(Unary::Neg, a) => (graph.unary(Unary::Neg, split[&a].0), split[&a].1),
            Op::Binary(op @ (Binary::Mul | Binary::Div), a, b) => {
                let ((u, a), (v, b)) = (split[&a], split[&b]);
                (graph.binary(op, u, v), b.map(|b| graph.binary(op, a.unwrap_or(one), b)).or(a))
            }
            Op::Sum { level, count, body } => {
                (split[&body].0, split[&body].1.map(|body| graph.add(Op::Sum { level, count, body })))
            }
            op => {
                let whole = |operand| match split[&operand] {
                    (factor, Some(rest)) if factor == one => rest,
                    (factor, Some(rest)) => graph.binary(Binary::Mul, factor, rest),
                    (factor, None) => factor,
                };
                let op = op.map(whole);
                (one, Some(graph.add(op)))
            }
        };
        split.insert(node, parts);
    }
    split[&root]
}

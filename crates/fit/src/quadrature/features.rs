//! The parts of a formula whose zeros are where it switches or peaks.

use std::collections::HashSet;
use std::f64::consts::PI;

use hadrix_expr::{Binary, Graph, Node, Op, Unary};

#[derive(Default)]
pub(super) struct Features {
    /// Zero where a condition turns, and so where the formula may jump.
    pub conditions: Vec<Node>,
    /// Zero at a kink, or at the centre of a peak: the `x - mu` or any other square.
    pub others: Vec<Node>,
    /// The entries of the arrays in which the variable itself is ranked, such as the edges of a histogram.
    pub edges: Vec<f64>,
}

/// The nodes of a schedule that depend on `variable` by way of operations that `pass` it on.
fn reached(graph: &Graph, order: &[Node], variable: Node, pass: impl Fn(Op) -> bool) -> HashSet<Node> {
    let mut reached = HashSet::from([variable]);
    for &node in order {
        let op = graph.op(node);
        if pass(op) && op.operands().any(|operand| reached.contains(&operand)) {
            reached.insert(node);
        }
    }
    reached
}

/// The slope of `node` by `variable`, if by its form it is a straight line in that.
pub(crate) fn constant_slope(graph: &mut Graph, node: Node, variable: Node) -> Option<Node> {
    let order = graph.schedule(&[node]);
    let varying = reached(graph, &order, variable, |_| true);
    let is_linear = |&node: &Node| match graph.op(node) {
        _ if node == variable || !varying.contains(&node) => true,
        Op::Unary(Unary::Neg, _) | Op::Binary(Binary::Add | Binary::Sub, ..) => true,
        Op::Binary(Binary::Mul, a, b) => varying.contains(&a) != varying.contains(&b),
        Op::Binary(Binary::Div, _, b) => !varying.contains(&b),
        _ => false,
    };
    (varying.contains(&node) && order.iter().all(is_linear)).then(|| graph.gradient(node, &[variable])[0])
}

/// The sine or cosine of pi times `node`, which is zero where that is a whole number or halfway between two.
fn wave(graph: &mut Graph, function: Unary, node: Node) -> Node {
    let angle = graph.build(|it| (PI * it.expr(node)).node());
    graph.unary(function, angle)
}

/// `node` without those of its factors and divisors that do not vary.
fn unscaled(graph: &Graph, mut node: Node, varies: impl Fn(Node) -> bool) -> Node {
    loop {
        node = match graph.op(node) {
            Op::Binary(Binary::Mul | Binary::Div, a, b) if !varies(b) => a,
            Op::Binary(Binary::Mul, a, b) if !varies(a) => b,
            _ => return node,
        }
    }
}

impl Features {
    /// Those among the nodes of a schedule that are `usable`. What only a held value switches is no feature.
    pub fn of(graph: &mut Graph, order: &[Node], variable: Node, usable: impl Fn(Node) -> bool) -> Self {
        let varying = reached(graph, order, variable, |_| true);
        let moving = reached(graph, order, variable, |op| !matches!(op, Op::Unary(Unary::Hold, _)));
        let varies = |node: Node| varying.contains(&node);
        let Self { mut conditions, mut others, mut edges } = Self::default();
        for &node in order.iter().filter(|&&node| moving.contains(&node) && usable(node)) {
            match graph.op(node) {
                _ if graph.is_open(node) => {}
                Op::Rank(array, value) if value == variable => edges.extend_from_slice(graph.array(array).values()),
                Op::Compare(_, a, b) => conditions.push(graph.binary(Binary::Sub, a, b)),
                Op::Unary(Unary::Floor | Unary::Ceil, a) => conditions.push(wave(graph, Unary::Sin, a)),
                Op::Unary(Unary::Round, a) => conditions.push(wave(graph, Unary::Cos, a)),
                Op::Binary(Binary::Fmod, a, b) => {
                    let quotient = graph.binary(Binary::Div, a, b);
                    conditions.push(wave(graph, Unary::Sin, quotient));
                }
                Op::Binary(Binary::Mul, a, b) if a == b => others.push(unscaled(graph, a, varies)),
                Op::Binary(Binary::Min | Binary::Max, a, b) => others.push(graph.binary(Binary::Sub, a, b)),
                Op::Unary(Unary::Abs, a) => others.push(a),
                Op::Binary(Binary::Add | Binary::Sub, a, b) if varies(a) != varies(b) => others.push(node),
                _ => {}
            }
        }
        Self { conditions, others, edges }
    }
}

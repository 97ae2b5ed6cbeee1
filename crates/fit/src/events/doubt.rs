//! Follows a NaN through a formula, by Kleene's logic: `false and unknown` is false, and `isnan` is always known.

use std::collections::HashMap;

use hadrix_expr::{Comparison, Graph, Node, Op};

/// For each node that some roots need, the condition that its value rests on a NaN.
pub(super) struct Doubts(HashMap<Node, Node>);

impl Doubts {
    pub fn new(graph: &mut Graph, roots: &[Node]) -> Self {
        let mut unknown: HashMap<Node, Node> = HashMap::new();
        for node in graph.schedule(roots) {
            let (op, is_boolean) = (graph.op(node), graph.is_boolean(node));
            let doubt = graph.build(|builder| {
                let of = |node| builder.expr(unknown[&node]);
                let never = builder.number(0.0).greater_than(0.0);
                let either = op.operands().fold(never, |any, operand| any.or(of(operand)));
                let settles = |operand, outcome: bool| {
                    (!of(operand)).and(if outcome { builder.expr(operand) } else { !builder.expr(operand) })
                };
                let this = builder.expr(node);
                match op {
                    Op::Compare(Comparison::NotEqual, a, b) if a == b => never,
                    Op::And(a, b) => either.and(!settles(a, false).or(settles(b, false))),
                    Op::Or(a, b) => either.and(!settles(a, true).or(settles(b, true))),
                    Op::Select(condition, a, b) => of(condition).or(builder.expr(condition).select(of(a), of(b))),
                    _ if is_boolean => either,
                    _ => either.or(this.compare(Comparison::NotEqual, this)),
                }
                .node()
            });
            unknown.insert(node, doubt);
        }
        Self(unknown)
    }

    pub fn of(&self, node: Node) -> Node {
        self.0[&node]
    }

    /// The nodes whose values [`origin`](Self::origin) looks at.
    pub fn nodes(&self) -> Vec<Node> {
        self.0.iter().flat_map(|(&node, &doubt)| [node, doubt]).collect()
    }

    /// Where the NaN arises on which `root` rests, in a row with these `values`.
    pub fn origin(&self, graph: &Graph, root: Node, values: &HashMap<Node, f64>) -> Option<Node> {
        let is_doubtful = |node: &Node| values[&self.of(*node)] != 0.0;
        let cause = |&node: &Node| match graph.op(node) {
            Op::Select(condition, a, b) if !is_doubtful(&condition) => {
                Some(if values[&condition] != 0.0 { a } else { b })
            }
            op => op.operands().find(is_doubtful),
        };
        std::iter::successors(Some(root).filter(is_doubtful), cause).last()
    }
}

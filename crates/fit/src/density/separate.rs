//! Takes the columns that a formula is conditional on out of its integral.

use std::collections::HashMap;

use hadrix_expr::{Binary, Graph, Node, Op, Unary};

use super::{Set, Uses};

const MOST_TERMS: usize = 32;

/// `formula` as a sum of products, if arithmetic makes it one. Of each pair of factors, the first uses none of the
/// observables in `over`, and the second no other column.
pub(super) fn separate(graph: &mut Graph, formula: Node, over: Set) -> Option<Vec<[Node; 2]>> {
    let order = graph.schedule(&[formula]);
    let uses = Uses::of_each(graph, &order);
    let is_outside = |node: Node| (uses[&node].observables & over).is_empty();
    let (zero, one) = (graph.constant(0.0), graph.constant(1.0));
    let mut sums: HashMap<Node, Vec<[Node; 2]>> = HashMap::new();
    for node in order {
        let changed = |of: Node, change: &mut dyn FnMut(Node) -> Node| -> Vec<[Node; 2]> {
            sums[&of].iter().map(|&[outside, inside]| [change(outside), inside]).collect()
        };
        let sum = match graph.op(node) {
            _ if is_outside(node) => vec![[node, one]],
            _ if uses[&node].is_within(over) => vec![[one, node]],
            Op::Unary(Unary::Neg, a) => changed(a, &mut |it| graph.unary(Unary::Neg, it)),
            Op::Binary(Binary::Add, a, b) => [&sums[&a][..], &sums[&b]].concat(),
            Op::Binary(Binary::Sub, a, b) => {
                [&sums[&a][..], &changed(b, &mut |it| graph.unary(Unary::Neg, it))].concat()
            }
            Op::Binary(op @ (Binary::Mul | Binary::Div), a, b) if op == Binary::Mul || sums[&b].len() == 1 => {
                let pairs = sums[&a].iter().flat_map(|a| sums[&b].iter().map(move |b| (a, b)));
                pairs.map(|(a, b)| [0, 1].map(|side| graph.binary(op, a[side], b[side]))).collect()
            }
            Op::Select(condition, a, b) if is_outside(condition) => {
                let taken = changed(a, &mut |it| graph.select(condition, it, zero));
                [taken, changed(b, &mut |it| graph.select(condition, zero, it))].concat()
            }
            _ => return None,
        };
        if sum.len() > MOST_TERMS {
            return None;
        }
        sums.insert(node, sum);
    }
    sums.remove(&formula)
}

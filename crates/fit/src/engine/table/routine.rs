//! The arithmetic of one entry of the function table, on its own.

use hadrix_expr::{Graph, Node};
use hadrix_goofit_params::{Container, Walk};

use crate::density::{Function, Operands};

/// Its scalars are the node's parameters, shared constants and normalisations. Its columns are the node's own, and
/// then the children's values.
pub(super) struct Routine {
    pub graph: Graph,
    pub value: Node,
    pub operands: Operands,
}

impl Routine {
    pub fn of(node: Walk<'_, Function>) -> Self {
        let mut graph = Graph::new();
        let (mut scalars, mut columns) = (0.., 0..);
        let mut scalars =
            |graph: &mut Graph, count| scalars.by_ref().take(count).map(|index| graph.scalar(index)).collect();
        let mut columns =
            |graph: &mut Graph, count| columns.by_ref().take(count).map(|index| graph.column(index)).collect();
        let has_one = matches!(node.function(), Function::Metric(_) | Function::Interference(_));
        let children = if has_one { 1 } else { node.children() };
        let operands = Operands {
            parameters: scalars(&mut graph, node.parameters().len()),
            shared: scalars(&mut graph, node.shared().len()),
            normalisations: scalars(&mut graph, node.normalisations().len()),
            columns: columns(&mut graph, node.observables().count()),
            children: columns(&mut graph, children),
        };
        Self { value: node.function().apply(&mut graph, &operands), graph, operands }
    }
}

/// Every node, in the order of the function table.
pub(super) fn nodes(container: &Container<Function>) -> impl Iterator<Item = Walk<'_, Function>> {
    let mut walk = container.walk();
    std::iter::from_fn(move || {
        let node = (!walk.is_at_end()).then_some(walk)?;
        walk.advance();
        Some(node)
    })
}

/// How many of its first children a walk skips, as their values are among the event's columns.
pub(super) fn cached_children(node: Walk<'_, Function>) -> usize {
    if let Function::Interference(_) = node.function() { node.children() - 1 } else { 0 }
}

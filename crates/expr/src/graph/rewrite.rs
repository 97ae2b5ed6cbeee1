//! Copies nodes, with some of their parts replaced.

use std::collections::HashMap;

use super::{Graph, Node, Op};

impl Graph {
    /// The node that computes `op`, as the building methods would make it.
    #[doc(hidden)]
    pub fn add(&mut self, op: Op) -> Node {
        match op {
            Op::Constant(bits) => self.constant(f64::from_bits(bits)),
            Op::Truth(_) | Op::Input(_) | Op::Index(_) => self.intern(op),
            Op::Lookup(array, index) => self.lookup(&self.array(array).clone(), index),
            Op::Rank(array, value) => self.rank(&self.array(array).clone(), value),
            Op::Sum { level, count, body } => self.sum_at(level, count, body),
            Op::Unary(op, a) => self.unary(op, a),
            Op::Binary(op, a, b) => self.binary(op, a, b),
            Op::Compare(op, a, b) => self.compare(op, a, b),
            Op::Bit(a, index) => self.bit(a, index),
            Op::Not(a) => self.not(a),
            Op::And(a, b) => self.and(a, b),
            Op::Or(a, b) => self.or(a, b),
            Op::Select(condition, a, b) => self.select(condition, a, b),
        }
    }

    /// `outputs`, with each part for which `replace` has a node replaced by that node.
    ///
    /// `replace` is asked once about each part, from the outside in, and not about the inside of what it replaced.
    /// It may give a node that depends on the index of a sum whose body is being built.
    ///
    /// ```
    /// use hadrix_expr::{Graph, Unary};
    ///
    /// let mut graph = Graph::new();
    /// let x = graph.column(0);
    /// let root = graph.unary(Unary::Sqrt, x);
    /// let at_four = graph.substitute(&[root], |graph, node| (node == x).then(|| graph.constant(4.0)));
    /// assert_eq!(graph.as_constant(at_four[0]), Some(2.0));
    /// ```
    pub fn substitute(
        &mut self,
        outputs: &[Node],
        mut replace: impl FnMut(&mut Self, Node) -> Option<Node>,
    ) -> Vec<Node> {
        self.copy(None, outputs, &mut replace)
    }

    /// As [`substitute`](Self::substitute), for nodes of another graph. `replace` turns its nodes into ours.
    pub fn import(
        &mut self,
        from: &Self,
        outputs: &[Node],
        mut replace: impl FnMut(&mut Self, Node) -> Option<Node>,
    ) -> Vec<Node> {
        self.copy(Some(from), outputs, &mut replace)
    }

    fn copy(
        &mut self,
        from: Option<&Self>,
        outputs: &[Node],
        replace: &mut dyn FnMut(&mut Self, Node) -> Option<Node>,
    ) -> Vec<Node> {
        let mut copies: HashMap<Node, Node> = HashMap::new();
        let mut pending: Vec<_> = outputs.iter().rev().map(|&node| (node, false)).collect();
        while let Some((node, operands_done)) = pending.pop() {
            if copies.contains_key(&node) {
                continue;
            }
            let op = match (from, from.unwrap_or(self).op(node)) {
                (Some(from), Op::Lookup(id, a)) if operands_done => Op::Lookup(self.array_id(from.array(id)), a),
                (Some(from), Op::Rank(id, a)) if operands_done => Op::Rank(self.array_id(from.array(id)), a),
                (_, op) => op,
            };
            let copy =
                if operands_done { Some(self.add(op.map(|operand| copies[&operand]))) } else { replace(self, node) };
            match copy {
                Some(copy) => drop(copies.insert(node, copy)),
                None => pending.extend([(node, true)].into_iter().chain(op.operands().rev().map(|node| (node, false)))),
            }
        }
        outputs.iter().map(|node| copies[node]).collect()
    }
}

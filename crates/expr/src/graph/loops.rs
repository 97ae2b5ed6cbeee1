//! Sums over an index, and look-ups in constant arrays.
//!
//! An index is named by its *level*, which is one more than that of any loop that must run inside its own (Axelsson
//! and Claessen, "Using circular programs for higher-order syntax", 2013). So equal sums are the same node, and no
//! substitution can bind an index to the wrong loop. While a body is being built its level is not yet known, and the
//! index has a provisional one, counted down from the top.

use std::collections::{HashMap, HashSet};

use super::{ArrayId, Binary, Graph, Node, Op};
use crate::Array;
use crate::kernels::{self, Operand::Same, once};

/// Levels from here up are provisional.
const LEVELS: u8 = 32;

impl Graph {
    /// The sum of `body` for the indices from 0 to `count - 1`, in that order.
    ///
    /// Sums may nest 32 deep; beyond that the result is NaN. The index, and what is made of it, mean nothing once
    /// `body` has returned.
    ///
    /// ```
    /// use hadrix_expr::{Array, Binary, Column, Graph, Program};
    ///
    /// let (mut graph, weights) = (Graph::new(), Array::new([1.0, 10.0, 100.0]));
    /// let x = graph.column(0);
    /// let sum = graph.sum(3, |graph, index| {
    ///     let weight = graph.lookup(&weights, index);
    ///     graph.binary(Binary::Mul, weight, x)
    /// });
    /// let program = Program::compile(&graph, &[sum]);
    /// program.run(&mut program.workspace(), 1, &[Column::F64(&[2.0])], &[], |_, _, sums| assert_eq!(sums, [222.0]))?;
    /// # Ok::<(), hadrix_expr::RunError>(())
    /// ```
    pub fn sum(&mut self, count: u32, body: impl FnOnce(&mut Self, Node) -> Node) -> Node {
        let index = self.open_loop();
        let body = body(self, index);
        self.close_loop(index, count, body)
    }

    /// The entry of `array` at `index`, which is rounded down and then moved into the array. It has no slope.
    ///
    /// It is NaN if the index is, or if the array is empty.
    pub fn lookup(&mut self, array: &Array, index: Node) -> Node {
        let index = self.real(index);
        match self.as_constant(index) {
            _ if array.values().is_empty() => self.constant(f64::NAN),
            Some(index) => self.constant(once(|out| kernels::lookup(array.values(), out, Same(index)))),
            None => {
                let array = self.array_id(array);
                self.intern(Op::Lookup(array, index))
            }
        }
    }

    /// How many entries of `array`, which must be sorted, are at most `value`. It is NaN if `value` is.
    pub fn rank(&mut self, array: &Array, value: Node) -> Node {
        let value = self.real(value);
        match self.as_constant(value) {
            Some(value) => self.constant(once(|out| kernels::rank(array.values(), out, Same(value)))),
            None => {
                let array = self.array_id(array);
                self.intern(Op::Rank(array, value))
            }
        }
    }

    /// The array that an [`Op`] of this graph names.
    #[doc(hidden)]
    pub fn array(&self, id: ArrayId) -> &Array {
        &self.arrays[id.0 as usize]
    }

    /// Whether the node depends on the index of a sum that it is inside, so that it has no value of its own.
    #[doc(hidden)]
    pub fn is_open(&self, node: Node) -> bool {
        self.indices(node) != 0
    }

    /// About how many operations `outputs` take for one row, with every turn of a sum counted.
    #[doc(hidden)]
    pub fn work(&self, outputs: &[Node]) -> f64 {
        // The most turns of the sums around each node.
        let mut turns: HashMap<Node, f64> = outputs.iter().map(|&node| (node, 1.0)).collect();
        for node in self.schedule(outputs).into_iter().rev() {
            let op = self.op(node);
            let inside = turns[&node] * if let Op::Sum { count, .. } = op { f64::from(count) } else { 1.0 };
            for operand in op.operands() {
                let most = turns.entry(operand).or_insert(1.0);
                *most = most.max(if self.is_open(operand) { inside } else { 1.0 });
            }
        }
        turns.into_iter().filter(|&(node, _)| !self.is_uniform(node)).map(|(_, turns)| turns).sum::<f64>().max(1.0)
    }

    /// A bit for the level of each index that the node depends on.
    pub(crate) fn indices(&self, node: Node) -> u64 {
        self.entries[node.0].indices
    }

    pub(crate) fn uses_index(&self, node: Node, level: u8) -> bool {
        self.indices(node) >> level & 1 == 1
    }

    pub(super) fn array_id(&mut self, array: &Array) -> ArrayId {
        *self.array_ids.entry(array.clone()).or_insert_with(|| {
            self.arrays.push(array.clone());
            ArrayId(self.arrays.len() as u32 - 1)
        })
    }

    pub(crate) fn open_loop(&mut self) -> Node {
        self.open_loops += 1;
        match u8::try_from(self.open_loops) {
            Ok(depth @ ..=LEVELS) => self.intern(Op::Index(2 * LEVELS - depth)),
            _ => self.constant(f64::NAN),
        }
    }

    pub(crate) fn close_loop(&mut self, index: Node, count: u32, body: Node) -> Node {
        self.open_loops -= 1;
        let Op::Index(provisional) = self.op(index) else { return index };
        let (mut pending, mut seen, mut level) = (vec![body], HashSet::new(), 0);
        while let Some(node) = pending.pop() {
            if self.uses_index(node, provisional) && seen.insert(node) {
                if let Op::Sum { level: inner, .. } = self.op(node) {
                    level = level.max(inner + 1);
                }
                pending.extend(self.op(node).operands());
            }
        }
        if level >= LEVELS {
            return self.constant(f64::NAN);
        }
        let renamed = if count == 1 { self.constant(0.0) } else { self.intern(Op::Index(level)) };
        let rename =
            |_: &mut Self, node| if node == index { Some(renamed) } else { (!seen.contains(&node)).then_some(node) };
        let body = self.substitute(&[body], rename)[0];
        self.sum_at(level, count, body)
    }

    pub(super) fn sum_at(&mut self, level: u8, count: u32, body: Node) -> Node {
        let (body, times) = (self.real(body), self.constant(count.into()));
        match count {
            0 => times,
            _ if self.uses_index(body, level) => self.intern(Op::Sum { level, count, body }),
            _ => self.binary(Binary::Mul, body, times),
        }
    }

    /// What must be known before `node` is worked out: its operands, or for a sum the largest parts of its body that
    /// do not depend on its index.
    pub(crate) fn prerequisites(&self, node: Node) -> Vec<Node> {
        let Op::Sum { level, body, .. } = self.op(node) else { return self.op(node).operands().collect() };
        // Inner loops have lower levels.
        let is_inside = |node| self.indices(node).trailing_zeros() <= level.into();
        let (mut pending, mut seen, mut outside) = (vec![body], HashSet::new(), Vec::new());
        while let Some(node) = pending.pop() {
            match seen.insert(node) {
                true if is_inside(node) => pending.extend(self.op(node).operands()),
                true => outside.push(node),
                false => {}
            }
        }
        outside
    }
}

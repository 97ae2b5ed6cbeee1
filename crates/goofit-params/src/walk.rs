//! One event's passage through a container.

use std::fmt;

use crate::container::{Entry, block};
use crate::{Container, Counts, Cursor, Variable};

/// The five cursors, moving through a [`Container`].
///
/// A function reads its values, [advances](Self::advance), and then calls or [skips](Self::skip) each
/// of its children, so that it returns with the cursors just after its subtree. A copy of a walk moves
/// on its own, which is how to evaluate a child more than once.
///
/// # Panics
/// Every method but [`cursor`](Self::cursor) and [`is_at_end`](Self::is_at_end) concerns the node under
/// the cursors, and may panic if the walk is at its end.
pub struct Walk<'a, F> {
    container: &'a Container<F>,
    cursor: Cursor,
}

impl<'a, F> Walk<'a, F> {
    pub(crate) fn new(container: &'a Container<F>) -> Self {
        Self { container, cursor: Cursor::default() }
    }

    /// Where the walk is.
    pub fn cursor(&self) -> Cursor {
        self.cursor
    }

    /// Whether all five cursors have passed the metric.
    pub fn is_at_end(&self) -> bool {
        self.cursor == self.container.end()
    }

    /// The node's function.
    pub fn function(&self) -> &'a F {
        &self.container.functions[self.cursor.function as usize]
    }

    /// The current values of the node's variables.
    pub fn parameters(&self) -> &'a [f64] {
        &self.container.parameters[block(&self.container.parameters, self.cursor.parameter)]
    }

    /// The variables whose values are [`Self::parameters`].
    pub fn variables(&self) -> &'a [Variable] {
        &self.container.variables[block(&self.container.parameters, self.cursor.parameter)]
    }

    /// The node's own constants, without the offset of its shared block.
    pub fn constants(&self) -> &'a [f64] {
        let constants = &self.container.constants[block(&self.container.constants, self.cursor.constant)];
        &constants[usize::from(self.entry().shared.is_some())..]
    }

    /// The node's shared block, which is empty if it has none.
    pub fn shared(&self) -> &'a [f64] {
        &self.container.shared[self.entry().shared.clone().unwrap_or_default()]
    }

    /// The numbers of the columns that the node reads.
    pub fn observables(&self) -> impl Iterator<Item = u32> + use<'a, F> {
        let columns = &self.container.observables[block(&self.container.observables, self.cursor.observable)];
        columns.iter().map(|&column| column as u32)
    }

    /// The number of the column that is the node's observable number `index`, ready to index an event.
    ///
    /// # Panics
    /// If the node has no such observable.
    pub fn observable(&self, index: usize) -> usize {
        let Some(column) = self.observables().nth(index) else {
            panic!("function {} has no observable {index}", self.cursor.function);
        };
        column as usize
    }

    /// The node's normalisation slots.
    pub fn normalisations(&self) -> &'a [f64] {
        &self.container.normalisations[block(&self.container.normalisations, self.cursor.normalisation)]
    }

    /// How many children the node has.
    pub fn children(&self) -> usize {
        self.entry().children.len()
    }

    /// Moves to the next node in visit order, reading the four counts from the arrays.
    pub fn advance(&mut self) {
        self.cursor = self.cursor.after(self.container.counts_at(self.cursor));
    }

    /// Moves as [`Self::advance`] does but reads no memory, taking the node's [counts](Container::counts) on trust.
    ///
    /// Wrong counts panic in a debug build. In a release build they make later nodes read wrong values or panic.
    pub fn advance_by(&mut self, counts: Counts) {
        debug_assert_eq!(counts, self.container.counts_at(self.cursor), "wrong counts at {:?}", self.cursor);
        self.cursor = self.cursor.after(counts);
    }

    /// Moves past the node and its whole subtree, in constant time.
    pub fn skip(&mut self) {
        self.cursor = self.container.skips[self.cursor.function as usize];
    }

    /// A separate walk that starts at the node's child number `index`, found in constant time.
    ///
    /// A node whose first child selects among the others evaluates `child(0)`, then [branches](Self::branch).
    ///
    /// # Panics
    /// If there is no such child. Compare a number that comes from data with [`Self::children`] first.
    #[must_use]
    pub fn child(&self, index: usize) -> Self {
        let children = &self.container.children[self.entry().children.clone()];
        let Some(&cursor) = children.get(index) else {
            panic!("function {} has {} children, so no child {index}", self.cursor.function, children.len());
        };
        Self { container: self.container, cursor }
    }

    /// Calls `evaluate` at the node's child number `index` alone, and moves past the node's whole subtree.
    ///
    /// Call it in place of [`Self::advance`]. Its time does not depend on the number or size of the other children.
    ///
    /// # Panics
    /// If there is no such child.
    pub fn branch<R>(&mut self, index: usize, evaluate: impl FnOnce(&mut Self) -> R) -> R {
        let mut child = self.child(index);
        self.skip();
        evaluate(&mut child)
    }

    fn entry(&self) -> &'a Entry {
        &self.container.entries[self.cursor.function as usize]
    }
}

// Written out because the derived forms would require the same traits of `F`.
impl<F> Clone for Walk<'_, F> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<F> Copy for Walk<'_, F> {}

impl<F> fmt::Debug for Walk<'_, F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Walk").field("cursor", &self.cursor).finish_non_exhaustive()
    }
}

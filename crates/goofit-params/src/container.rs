//! The flattened tree, and the updates it takes between passes over the data.

use std::collections::HashMap;
use std::ops::Range;

use crate::{Counts, Cursor, Variable, Walk};

/// A function table and four count-led arrays, in the [layout](crate#layout) of one tree.
///
/// Only the values of parameters and normalisations can change after [`Container::flatten`].
#[derive(Clone, Debug)]
pub struct Container<F> {
    pub(crate) functions: Vec<F>,
    pub(crate) parameters: Vec<f64>,
    pub(crate) constants: Vec<f64>,
    pub(crate) observables: Vec<f64>,
    pub(crate) normalisations: Vec<f64>,
    pub(crate) shared: Vec<f64>,
    pub(crate) skips: Vec<Cursor>,
    /// One for each function.
    pub(crate) entries: Vec<Entry>,
    /// The position of every node but the root and the metric, with siblings side by side.
    pub(crate) children: Vec<Cursor>,
    /// Parallel to `parameters`. Its items at the counts mean nothing.
    pub(crate) variables: Vec<Variable>,
    /// Where each variable occurs in `parameters`: ascending, and never empty.
    pub(crate) slots: HashMap<Variable, Vec<u32>>,
}

/// What the four arrays do not say about a node.
#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub(crate) start: Cursor,
    /// Its part of [`Container::shared`].
    pub(crate) shared: Option<Range<usize>>,
    /// Its part of [`Container::children`].
    pub(crate) children: Range<usize>,
}

impl<F> Container<F> {
    /// The function table: the root first and the metric last.
    pub fn functions(&self) -> &[F] {
        &self.functions
    }

    /// For each node, a count and the current values of its variables.
    pub fn parameters(&self) -> &[f64] {
        &self.parameters
    }

    /// For each node, a count, the offset of its [shared](Self::shared) block if it has one, and its own constants.
    ///
    /// The count includes the offset.
    pub fn constants(&self) -> &[f64] {
        &self.constants
    }

    /// For each node, a count and its column numbers.
    pub fn observables(&self) -> &[f64] {
        &self.observables
    }

    /// For each node, a count and its normalisation slots.
    pub fn normalisations(&self) -> &[f64] {
        &self.normalisations
    }

    /// The pool: each distinct shared block once, with no counts. An offset is the index of a block's first value.
    pub fn shared(&self) -> &[f64] {
        &self.shared
    }

    /// For each function, the cursors just after that node's subtree.
    pub fn skips(&self) -> &[Cursor] {
        &self.skips
    }

    /// The cursors after the metric: the lengths of the table and of the four arrays.
    pub fn end(&self) -> Cursor {
        Cursor {
            function: self.functions.len() as u32,
            parameter: self.parameters.len() as u32,
            constant: self.constants.len() as u32,
            observable: self.observables.len() as u32,
            normalisation: self.normalisations.len() as u32,
        }
    }

    /// The counts of a node's four blocks, for [`Walk::advance_by`] or for generated code.
    ///
    /// # Panics
    /// If `function` is beyond the table.
    pub fn counts(&self, function: usize) -> Counts {
        self.counts_at(self.entries[function].start)
    }

    pub(crate) fn counts_at(&self, cursor: Cursor) -> Counts {
        Counts {
            parameters: self.parameters[cursor.parameter as usize] as u32,
            constants: self.constants[cursor.constant as usize] as u32,
            observables: self.observables[cursor.observable as usize] as u32,
            normalisations: self.normalisations[cursor.normalisation as usize] as u32,
        }
    }

    /// Starts a walk at the root.
    pub fn walk(&self) -> Walk<'_, F> {
        Walk::new(self)
    }

    /// Writes `value` wherever `variable` occurs, and returns those indices of [`Self::parameters`], ascending.
    ///
    /// It returns none if the variable already has these bits or occurs nowhere. It does not allocate,
    /// and its time is proportional to the number of occurrences.
    pub fn set(&mut self, variable: Variable, value: f64) -> &[u32] {
        let Some(slots) = self.slots.get(&variable) else { return &[] };
        if self.parameters[slots[0] as usize].to_bits() == value.to_bits() {
            return &[];
        }
        for &slot in slots {
            self.parameters[slot as usize] = value;
        }
        slots
    }

    /// Writes a node's normalisation slot number `index`, and returns whether its bits changed.
    ///
    /// # Panics
    /// If `function` is beyond the table, or that node has no such slot.
    pub fn set_normalisation(&mut self, function: usize, index: usize, value: f64) -> bool {
        let block = block(&self.normalisations, self.entries[function].start.normalisation);
        assert!(index < block.len(), "function {function} has {} normalisations, so no slot {index}", block.len());
        let old = std::mem::replace(&mut self.normalisations[block.start + index], value);
        old.to_bits() != value.to_bits()
    }
}

/// The indices of the values that follow the count at `cursor`.
#[inline]
pub(crate) fn block(array: &[f64], cursor: u32) -> Range<usize> {
    let first = cursor as usize + 1;
    first..first + array[cursor as usize] as u32 as usize
}

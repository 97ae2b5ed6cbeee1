//! The tree before it is flattened.

use std::{fmt, mem};

/// Names a fit parameter. The number is yours to choose, and the numbers need not be consecutive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub u32);

/// A function, the values it reads and the nodes it calls.
///
/// The methods that take an iterator append to what the node already has.
#[derive(Debug)]
#[must_use]
pub struct Node<F> {
    pub(crate) function: F,
    pub(crate) parameters: Vec<Variable>,
    pub(crate) constants: Vec<f64>,
    pub(crate) shared: Option<Vec<f64>>,
    pub(crate) observables: Vec<u32>,
    pub(crate) normalisations: usize,
    pub(crate) children: Children<F>,
}

impl<F> Node<F> {
    /// A leaf whose four blocks are empty.
    pub fn new(function: F) -> Self {
        Self {
            function,
            parameters: Vec::new(),
            constants: Vec::new(),
            shared: None,
            observables: Vec::new(),
            normalisations: 0,
            children: Children(Vec::new()),
        }
    }

    /// Adds parameters. A variable may occur any number of times, here and in other nodes.
    pub fn parameters(mut self, variables: impl IntoIterator<Item = Variable>) -> Self {
        self.parameters.extend(variables);
        self
    }

    /// Adds constants that are stored in this node's own block.
    pub fn constants(mut self, values: impl IntoIterator<Item = f64>) -> Self {
        self.constants.extend(values);
        self
    }

    /// Sets the node's one shared block, which is stored once for all nodes whose blocks have the same bits.
    ///
    /// The block's offset in the pool becomes the node's first constant, even if the block is empty.
    pub fn shared(mut self, values: &[f64]) -> Self {
        self.shared = Some(values.to_vec());
        self
    }

    /// Adds the numbers of columns that the function reads from an event.
    pub fn observables(mut self, columns: impl IntoIterator<Item = u32>) -> Self {
        self.observables.extend(columns);
        self
    }

    /// Sets the number of normalisation slots. Each starts at 1.
    pub fn normalisations(mut self, count: usize) -> Self {
        self.normalisations = count;
        self
    }

    /// Adds children, in the order in which a walk visits them.
    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.0.extend(children);
        self
    }
}

/// A node's children, which drop and print without recursion because an unflattened tree has any depth.
pub(crate) struct Children<F>(pub(crate) Vec<Node<F>>);

impl<F> Drop for Children<F> {
    fn drop(&mut self) {
        let mut pending = mem::take(&mut self.0);
        while let Some(mut node) = pending.pop() {
            pending.append(&mut node.children.0);
        }
    }
}

impl<F> fmt::Debug for Children<F> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}", self.0.len())
    }
}

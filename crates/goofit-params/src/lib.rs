//! Flattens a model's tree into arrays that an evaluation reads from front to back.
//!
//! Describe the tree with [`Node`]s and pass it to [`Container::flatten`]. Each event then takes a
//! [`Walk`]: every function reads its own values at the five cursors and moves them on. Between
//! passes over the data, [`Container::set`] writes a new value wherever a variable occurs. This
//! crate knows no shape and no device: a function is whatever you choose for `F`.
//!
//! # Layout
//!
//! Nodes are stored depth first, a parent before its children. Last comes the *metric*: a leaf of your
//! own that turns the root's value into a term of the cost, such as its negative logarithm. A node has
//! one entry in the function table and one block in each of four `f64` arrays: parameters, constants,
//! observables (column numbers) and normalisations. A block is a count followed by that many values.
//!
//! This is GooFit's `ParameterContainer`, with three differences. Counts come from the nodes and are
//! not written by hand. A table of [skips](Container::skips) passes over a subtree in constant time.
//! Constants that several nodes need are stored once, in a [pool](Container::shared) that belongs to
//! the container; the cursors never enter the pool, so sharing and branching do not interfere.
//!
//! ```
//! use hadrix_goofit_params::{Container, Node, Variable, Walk};
//!
//! enum Function {
//!     /// Evaluates the child whose number is in a column.
//!     Category,
//!     Exponential,
//!     NegativeLog,
//! }
//!
//! fn density(walk: &mut Walk<'_, Function>, event: &[f64]) -> f64 {
//!     let x = event[walk.observable(0)];
//!     if let Function::Category = walk.function() {
//!         return walk.branch(x as usize, |child| density(child, event));
//!     }
//!     let (rate, origin) = (walk.parameters()[0], walk.shared()[0]);
//!     walk.advance();
//!     rate * (-rate * (x - origin)).exp()
//! }
//!
//! let (slow, fast) = (Variable(0), Variable(1));
//! let decay = |rate| Node::new(Function::Exponential).parameters([rate]).shared(&[0.5]).observables([0]);
//! let model = Node::new(Function::Category).observables([1]).children([decay(slow), decay(fast)]);
//! let mut container = Container::flatten(model, Node::new(Function::NegativeLog), |_| 2.0)?;
//! assert_eq!(container.shared(), [0.5]);
//!
//! assert_eq!(container.set(fast, 3.0), [4]);
//! assert_eq!(container.parameters(), [0.0, 1.0, 2.0, 1.0, 3.0, 0.0]);
//!
//! let mut walk = container.walk();
//! assert_eq!(density(&mut walk, &[0.5, 1.0]), 3.0);
//! assert!(matches!(walk.function(), Function::NegativeLog));
//! walk.advance();
//! assert!(walk.is_at_end());
//! # Ok::<(), hadrix_goofit_params::Error>(())
//! ```

#![forbid(unsafe_code)]

mod container;
mod cursor;
mod error;
mod flatten;
mod node;
mod walk;

pub use container::Container;
pub use cursor::{Counts, Cursor};
pub use error::{Error, MAX_DEPTH, MAX_LENGTH};
pub use node::{Node, Variable};
pub use walk::Walk;

//! Turns formulas such as `pt > 2 GeV and 2 < eta < 5` into code for the CPU and the GPU.
//!
//! [`parse`] reads text into an [`Ast`]. A [`Graph`] lowers that to a [`Node`], asking your
//! [`Scope`] what each name means, and can add the node's [gradient](Graph::gradient). Then a
//! [`Program`] evaluates nodes over columns with SIMD instructions, or [`cuda::emit`] writes
//! them as CUDA C. To write a formula in Rust instead of text, use the [`Expr`]s of [`Graph::build`].
//! This crate does no I/O, compiles no C, and knows no detector or shape.
//!
//! ```
//! use hadrix_expr::{Column, Graph, Input, Program, Scope, Unit, Value, cuda, parse};
//!
//! struct Tracks;
//!
//! impl Scope for Tracks {
//!     fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
//!         match name {
//!             "pt" => Some(Value::real(graph.column(0), Unit::parse("MeV")?)),
//!             "eta" => Some(Value::real(graph.column(1), Unit::NONE)),
//!             _ => None,
//!         }
//!     }
//!
//!     fn names(&self) -> Vec<String> {
//!         vec!["pt".into(), "eta".into()]
//!     }
//! }
//!
//! let mut graph = Graph::new();
//! let cut = graph.lower_condition(&parse("pt > 2 GeV and 2 < eta < 5")?, &mut Tracks)?;
//!
//! let program = Program::compile(&graph, &[cut]);
//! let columns = [Column::F32(&[2500.0, 900.0, 4000.0]), Column::F64(&[3.0, 3.0, 5.5])];
//! let mut passed = Vec::new();
//! program.run(&mut program.workspace(), 3, &columns, &[], |_, _, values| {
//!     passed.extend_from_slice(values)
//! })?;
//! assert_eq!(passed, [1.0, 0.0, 0.0]);
//!
//! let code = cuda::emit(&graph, &[cut], cuda::Precision::F64, |input| match input {
//!     Input::Column(index) => format!("columns[{index}][row]"),
//!     Input::Scalar(index) => format!("scalars[{index}]"),
//! });
//! assert!(code.statements.contains("columns[1][row]"));
//!
//! let typo = graph.lower_condition(&parse("eat > 2")?, &mut Tracks).unwrap_err();
//! assert_eq!((typo.span(), typo.help()), (0..3, Some("did you mean `eta`?")));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![forbid(unsafe_code)]

mod array;
pub mod cuda;
#[doc(hidden)]
pub mod definitions;
mod error;
mod formula;
mod graph;
mod kernels;
mod lower;
mod math;
mod program;
#[doc(hidden)]
pub mod suggest;
pub mod syntax;
mod unit;

pub use array::Array;
#[doc(hidden)]
pub use cuda::Precision;
pub use error::{Error, ErrorKind};
pub use formula::{Builder, Expr, Operand};
#[doc(hidden)]
pub use graph::{ArrayId, Op};
pub use graph::{Binary, Comparison, Graph, Input, Node, Unary};
pub use lower::{Scope, UnitPolicy, Value};
pub use program::{Column, Program, RunError, Sums, Workspace};
pub use syntax::{Ast, parse};
pub use unit::Unit;

//! Sums of nodes over rows.

use std::f64::consts::LN_2;
use std::ops::Range;

use multiversion::multiversion;

use super::{BLOCK, Column, Program, RunError, Workspace};
use crate::kernels::dispatched;
use crate::{Binary, Graph, Node, Op, Unary};

/// Partial sums in a block. The number is the same for every instruction set, and so is the order of the additions.
const PARTS: usize = 32;

/// The last operation of a node, where it is cheaper to do it together with the sum.
#[derive(Clone, Copy, Debug)]
enum Reduction {
    Plain,
    Products,
    Logarithms,
}

/// Nodes of a [`Graph`], ready to be summed over rows in `f64` on the CPU.
///
/// ```
/// use hadrix_expr::{Binary, Column, Graph, Sums, Workspace};
///
/// let mut graph = Graph::new();
/// let x = graph.column(0);
/// let square = graph.binary(Binary::Mul, x, x);
/// let mut totals = [0.0; 2];
/// let sums = Sums::compile(&graph, &[x, square]);
/// sums.add(&mut Workspace::default(), 0..3, &[Column::F64(&[1.0, 2.0, 3.0])], &[], &mut totals)?;
/// assert_eq!(totals, [6.0, 14.0]);
/// # Ok::<(), hadrix_expr::RunError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sums {
    program: Program,
    reductions: Vec<Reduction>,
}

impl Sums {
    /// Prepares the sum of each of `outputs`.
    pub fn compile(graph: &Graph, outputs: &[Node]) -> Self {
        let split = |&node: &Node| match graph.op(node) {
            Op::Binary(Binary::Mul, a, b) => (Reduction::Products, [a, b]),
            Op::Unary(Unary::Log, a) => (Reduction::Logarithms, [a, a]),
            _ => (Reduction::Plain, [node, node]),
        };
        let (reductions, pairs): (Vec<_>, Vec<_>) = outputs.iter().map(split).unzip();
        Self { program: Program::compile_pairs(graph, &pairs), reductions }
    }

    /// Adds each output's sum over `rows` to its entry of `totals`. The order of the additions depends on `rows` alone.
    ///
    /// # Errors
    /// As for [`Program::run`].
    ///
    /// # Panics
    /// If there are fewer totals than outputs.
    pub fn add(
        &self,
        workspace: &mut Workspace,
        rows: Range<usize>,
        columns: &[Column<'_>],
        scalars: &[f64],
        totals: &mut [f64],
    ) -> Result<(), RunError> {
        self.program.run_pairs(workspace, rows, columns, scalars, &mut |output, _, [a, b]| {
            totals[output] += match self.reductions[output] {
                Reduction::Plain => sum(a),
                Reduction::Products => sum_of_products(a, b),
                Reduction::Logarithms => sum_of_logarithms(a),
            };
        })
    }
}

#[inline(always)]
fn halve(mut parts: [f64; PARTS], join: impl Fn(f64, f64) -> f64) -> f64 {
    for width in [16, 8, 4, 2, 1] {
        for part in 0..width {
            parts[part] = join(parts[part], parts[part + width]);
        }
    }
    parts[0]
}

dispatched! {
    fn sum(values: &[f64]) -> f64 {
        let (groups, rest) = values.as_chunks::<PARTS>();
        let mut parts = [0.0; PARTS];
        for group in groups {
            for part in 0..PARTS {
                parts[part] += group[part];
            }
        }
        halve(parts, |a, b| a + b) + rest.iter().sum::<f64>()
    }

    fn sum_of_products(a: &[f64], b: &[f64]) -> f64 {
        let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<PARTS>(), b.as_chunks::<PARTS>());
        let mut parts = [0.0; PARTS];
        for (a, b) in a.iter().zip(b) {
            for part in 0..PARTS {
                parts[part] += a[part] * b[part];
            }
        }
        halve(parts, |a, b| a + b) + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
    }

    /// Takes one logarithm of the product of the significands, which a block is too short to overflow.
    fn sum_of_logarithms(values: &[f64]) -> f64 {
        const { assert!(BLOCK < 1023) };
        const FRACTION: u64 = (1 << 52) - 1;
        let (mut exponents, mut unusual) = (0_u64, 0_u64);
        for value in values {
            let exponent = value.to_bits() >> 52;
            exponents += exponent;
            unusual |= u64::from(exponent.wrapping_sub(1) >= 0x7fe);
        }
        if unusual != 0 {
            return values.iter().map(|value| value.ln()).sum();
        }
        let significand = |value: f64| f64::from_bits(value.to_bits() & FRACTION | 1f64.to_bits());
        let (groups, rest) = values.as_chunks::<PARTS>();
        let mut parts = [1.0; PARTS];
        for group in groups {
            for part in 0..PARTS {
                parts[part] *= significand(group[part]);
            }
        }
        let product = halve(parts, |a, b| a * b) * rest.iter().map(|&value| significand(value)).product::<f64>();
        let exponent = exponents + (product.to_bits() >> 52);
        significand(product).ln() + LN_2 * (exponent as f64 - 1023.0 * (values.len() + 1) as f64)
    }
}

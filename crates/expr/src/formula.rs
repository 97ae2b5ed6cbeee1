//! Builds nodes with Rust's operators.

use std::cell::RefCell;
use std::{fmt, iter, ops};

use crate::{Array, Binary, Comparison, Graph, Node, Op, Unary};

/// Lends a [`Graph`] to the [`Expr`]s that add to it. See [`Graph::build`].
#[derive(Debug)]
pub struct Builder(RefCell<Graph>);

/// A node that takes part in ordinary arithmetic, with others and with numbers.
///
/// The methods with the names of [`Unary`] and [`Binary`] operations mean the same.
#[derive(Clone, Copy)]
pub struct Expr<'a> {
    builder: &'a Builder,
    node: Node,
}

impl Graph {
    /// Adds the nodes that `formula` makes.
    ///
    /// ```
    /// use hadrix_expr::Graph;
    ///
    /// let mut graph = Graph::new();
    /// let node = graph.build(|builder| {
    ///     let t = builder.number(3.0);
    ///     t.greater_than(0.0).select(t * t / 2.0, 1.0 - t).node()
    /// });
    /// assert_eq!(graph.as_constant(node), Some(4.5));
    /// ```
    pub fn build<T>(&mut self, formula: impl FnOnce(&Builder) -> T) -> T {
        let builder = Builder(RefCell::new(std::mem::take(self)));
        let result = formula(&builder);
        *self = builder.0.into_inner();
        result
    }
}

impl Builder {
    /// A node of the graph.
    pub fn expr(&self, node: Node) -> Expr<'_> {
        Expr { builder: self, node }
    }

    /// A constant.
    pub fn number(&self, value: f64) -> Expr<'_> {
        self.add(Op::Constant(value.to_bits()))
    }

    /// The sum of `body` for the indices from 0 to `count - 1`, as in [`Graph::sum`].
    ///
    /// ```
    /// use hadrix_expr::{Array, Column, Graph, Program};
    ///
    /// let (mut graph, centres) = (Graph::new(), Array::new([0.5, 1.0, 3.0]));
    /// let x = graph.column(0);
    /// let distance = graph.build(|it| it.sum(3, |index| (it.expr(x) - centres.at(index)).abs()).node());
    /// let program = Program::compile(&graph, &[distance]);
    /// program.run(&mut program.workspace(), 1, &[Column::F64(&[1.0])], &[], |_, _, sums| assert_eq!(sums, [2.5]))?;
    /// # Ok::<(), hadrix_expr::RunError>(())
    /// ```
    pub fn sum<'a>(&'a self, count: u32, body: impl FnOnce(Expr<'a>) -> Expr<'a>) -> Expr<'a> {
        let index = self.0.borrow_mut().open_loop();
        let body = body(self.expr(index)).node;
        self.with_graph(|graph| graph.close_loop(index, count, body))
    }

    /// The node that `make` adds with the graph's own methods, such as [`Graph::substitute`]. It must use no [`Expr`].
    #[doc(hidden)]
    pub fn with_graph(&self, make: impl FnOnce(&mut Graph) -> Node) -> Expr<'_> {
        self.expr(make(&mut self.0.borrow_mut()))
    }

    fn add(&self, op: Op) -> Expr<'_> {
        self.expr(self.0.borrow_mut().add(op))
    }
}

impl Array {
    /// The entry at `index`, as in [`Graph::lookup`].
    pub fn at<'a>(&self, index: Expr<'a>) -> Expr<'a> {
        index.builder.with_graph(|graph| graph.lookup(self, index.node))
    }

    /// How many entries are at most `value`, as in [`Graph::rank`].
    pub fn rank<'a>(&self, value: Expr<'a>) -> Expr<'a> {
        value.builder.with_graph(|graph| graph.rank(self, value.node))
    }
}

/// An [`Expr`] or a number.
pub trait Operand<'a> {
    /// The operand, in the graph of `other`.
    fn beside(self, other: Expr<'a>) -> Expr<'a>;
}

impl<'a> Operand<'a> for Expr<'a> {
    fn beside(self, _: Self) -> Self {
        self
    }
}

impl<'a> Operand<'a> for f64 {
    fn beside(self, other: Expr<'a>) -> Expr<'a> {
        other.number(self)
    }
}

macro_rules! methods {
    ($($name:ident $op:ident,)*) => {$(
        #[doc = concat!("[`Unary::", stringify!($op), "`] of it.")]
        #[must_use]
        pub fn $name(self) -> Self {
            self.unary(Unary::$op)
        }
    )*};
}

impl<'a> Expr<'a> {
    /// Its node.
    pub fn node(self) -> Node {
        self.node
    }

    /// What made it.
    pub fn builder(self) -> &'a Builder {
        self.builder
    }

    /// A constant in the same graph.
    #[must_use]
    pub fn number(self, value: f64) -> Self {
        self.builder.number(value)
    }

    /// Its value, if it has folded to a constant.
    pub fn as_constant(self) -> Option<f64> {
        self.builder.0.borrow().as_constant(self.node)
    }

    /// `op(self)`.
    #[must_use]
    pub fn unary(self, op: Unary) -> Self {
        self.builder.add(Op::Unary(op, self.node))
    }

    /// `op(self, other)`.
    #[must_use]
    pub fn binary(self, op: Binary, other: impl Operand<'a>) -> Self {
        self.builder.add(Op::Binary(op, self.node, other.beside(self).node))
    }

    methods! { abs Abs, sqrt Sqrt, exp Exp, expm1 Expm1, log Log, log1p Log1p, erf Erf, erfc Erfc, erfcx Erfcx, }
    methods! { sin Sin, cos Cos, atan Atan, sinh Sinh, asinh Asinh, floor Floor, hold Hold, }

    /// The smaller of the two.
    #[must_use]
    pub fn min(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Min, other)
    }

    /// The larger of the two.
    #[must_use]
    pub fn max(self, other: impl Operand<'a>) -> Self {
        self.binary(Binary::Max, other)
    }

    /// Whether it stands in the relation `op` to `other`.
    #[must_use]
    pub fn compare(self, op: Comparison, other: impl Operand<'a>) -> Self {
        self.builder.add(Op::Compare(op, self.node, other.beside(self).node))
    }

    /// Whether `self < other`.
    #[must_use]
    pub fn less_than(self, other: impl Operand<'a>) -> Self {
        self.compare(Comparison::Less, other)
    }

    /// Whether `self > other`.
    #[must_use]
    pub fn greater_than(self, other: impl Operand<'a>) -> Self {
        self.compare(Comparison::Greater, other)
    }

    /// Whether both conditions hold.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        self.builder.add(Op::And(self.node, other.node))
    }

    /// Whether either condition holds.
    #[must_use]
    pub fn or(self, other: Self) -> Self {
        self.builder.add(Op::Or(self.node, other.node))
    }

    /// `a` where this condition holds, and `b` elsewhere.
    #[must_use]
    pub fn select(self, a: impl Operand<'a>, b: impl Operand<'a>) -> Self {
        self.builder.add(Op::Select(self.node, a.beside(self).node, b.beside(self).node))
    }

    /// The polynomial with these coefficients, from the constant term up, by Horner's rule.
    #[must_use]
    pub fn polynomial<T: Operand<'a>>(
        self,
        coefficients: impl IntoIterator<Item = T, IntoIter: iter::DoubleEndedIterator>,
    ) -> Self {
        let coefficients = coefficients.into_iter().rev().map(|coefficient| coefficient.beside(self));
        coefficients.reduce(|rest, coefficient| rest * self + coefficient).unwrap_or_else(|| self.number(0.0))
    }
}

macro_rules! operators {
    ($($op:ident $method:ident,)*) => {$(
        impl<'a, T: Operand<'a>> ops::$op<T> for Expr<'a> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, other)
            }
        }

        impl<'a> ops::$op<Expr<'a>> for f64 {
            type Output = Expr<'a>;

            fn $method(self, other: Expr<'a>) -> Expr<'a> {
                other.number(self).binary(Binary::$op, other)
            }
        }
    )*};
}

operators! { Add add, Sub sub, Mul mul, Div div, }

impl ops::Neg for Expr<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Neg)
    }
}

impl ops::Not for Expr<'_> {
    type Output = Self;

    fn not(self) -> Self {
        self.builder.add(Op::Not(self.node))
    }
}

impl fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.node.fmt(f)
    }
}

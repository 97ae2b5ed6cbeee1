//! The operations that a node can stand for.

use smallvec::{SmallVec, smallvec};

use super::Node;

/// A value that the caller supplies when a graph is evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Input {
    /// The current row of the column with this index.
    Column(u32),
    /// The scalar with this index.
    Scalar(u32),
}

/// Names an array within one graph. See [`Graph::array`](super::Graph::array).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub struct ArrayId(pub(super) u32);

macro_rules! functions {
    ($($variant:ident $name:literal $doc:literal,)*) => {
        /// A real function of one real value, with the special cases of C's `<math.h>`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Unary {
            /// Negation.
            Neg,
            /// The value itself, but with no slope. It suits a choice that the result hardly depends on, such as
            /// where to cut off a tail.
            Hold,
            $(#[doc = $doc] $variant,)*
        }

        impl Unary {
            /// Those that are called by name.
            pub(crate) const FUNCTIONS: &[Self] = &[$(Self::$variant),*];

            /// The spelling in an expression.
            pub(crate) fn name(self) -> &'static str {
                match self {
                    Self::Neg => "-",
                    Self::Hold => "+",
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

functions! {
    Abs "abs" "The magnitude.",
    Sqrt "sqrt" "The square root.",
    Exp "exp" "The exponential.",
    Expm1 "expm1" "`exp(x) - 1`, accurate near zero.",
    Log "log" "The natural logarithm.",
    Log1p "log1p" "`log(1 + x)`, accurate near zero.",
    Log2 "log2" "The logarithm to base 2.",
    Log10 "log10" "The logarithm to base 10.",
    Sin "sin" "The sine.",
    Cos "cos" "The cosine.",
    Tan "tan" "The tangent.",
    Asin "asin" "The inverse sine.",
    Acos "acos" "The inverse cosine.",
    Atan "atan" "The inverse tangent.",
    Sinh "sinh" "The hyperbolic sine.",
    Cosh "cosh" "The hyperbolic cosine.",
    Tanh "tanh" "The hyperbolic tangent.",
    Asinh "asinh" "The inverse hyperbolic sine.",
    Acosh "acosh" "The inverse hyperbolic cosine.",
    Atanh "atanh" "The inverse hyperbolic tangent.",
    Erf "erf" "The error function.",
    Erfc "erfc" "`1 - erf(x)`, accurate in the tail.",
    Erfcx "erfcx" "`exp(x^2) erfc(x)`, which does not underflow.",
    Floor "floor" "The nearest whole number that is not larger.",
    Ceil "ceil" "The nearest whole number that is not smaller.",
    Round "round" "The nearest whole number; halves go away from zero.",
}

/// A real function of two real values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Binary {
    /// `a + b`.
    Add,
    /// `a - b`.
    Sub,
    /// `a * b`.
    Mul,
    /// `a / b`.
    Div,
    /// `a` to the power `b`. The constant powers 2, 3 and 4 are products.
    Pow,
    /// The smaller, or NaN if either is NaN.
    Min,
    /// The larger, or NaN if either is NaN.
    Max,
    /// The angle of the point with `y = a` and `x = b`.
    Atan2,
    /// `sqrt(a^2 + b^2)`, without overflow on the way.
    Hypot,
    /// The remainder of `a / b`, with the sign of `a`.
    Fmod,
}

/// A relation between two real values. With a NaN, only `NotEqual` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    /// `a < b`.
    Less,
    /// `a <= b`.
    LessOrEqual,
    /// `a > b`.
    Greater,
    /// `a >= b`.
    GreaterOrEqual,
    /// `a == b`.
    Equal,
    /// `a != b`.
    NotEqual,
}

/// What a node computes, for code that analyses a graph. See [`Graph::op`](super::Graph::op).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
#[non_exhaustive]
pub enum Op {
    /// The bits of a real constant, which keep 0 and -0 apart.
    Constant(u64),
    /// A boolean constant.
    Truth(bool),
    /// A column or a scalar.
    Input(Input),
    /// A function of one real value.
    Unary(Unary, Node),
    /// A function of two real values.
    Binary(Binary, Node, Node),
    /// A relation between two real values.
    Compare(Comparison, Node, Node),
    /// Whether a bit of a whole number is set.
    Bit(Node, u8),
    /// The opposite of a condition.
    Not(Node),
    /// Whether both conditions hold.
    And(Node, Node),
    /// Whether either condition holds.
    Or(Node, Node),
    /// A condition, the value where it holds, and the value elsewhere.
    Select(Node, Node, Node),
    /// The entry of an array at an index. See [`Graph::lookup`](super::Graph::lookup).
    Lookup(ArrayId, Node),
    /// How many entries of an array are at most a value. See [`Graph::rank`](super::Graph::rank).
    Rank(ArrayId, Node),
    /// The index of the nearest sum around it that has this level.
    Index(u8),
    /// See [`Graph::sum`](super::Graph::sum).
    Sum {
        /// Names its index.
        level: u8,
        /// The number of terms.
        count: u32,
        /// A term. It is [open](super::Graph::is_open).
        body: Node,
    },
}

impl Op {
    /// The nodes that it reads, in order.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Node> {
        self.operand_list().into_iter()
    }

    /// False if its slope by every operand is zero, as for rounding and look-ups.
    pub fn has_slope(self) -> bool {
        use Unary::{Ceil, Floor, Hold, Round};
        !matches!(self, Self::Lookup(..) | Self::Rank(..) | Self::Unary(Floor | Ceil | Round | Hold, _))
    }

    /// The same operation on other operands.
    #[must_use]
    pub fn map(self, mut operand: impl FnMut(Node) -> Node) -> Self {
        match self {
            Self::Constant(_) | Self::Truth(_) | Self::Input(_) | Self::Index(_) => self,
            Self::Lookup(array, a) => Self::Lookup(array, operand(a)),
            Self::Rank(array, a) => Self::Rank(array, operand(a)),
            Self::Sum { level, count, body } => Self::Sum { level, count, body: operand(body) },
            Self::Unary(op, a) => Self::Unary(op, operand(a)),
            Self::Binary(op, a, b) => Self::Binary(op, operand(a), operand(b)),
            Self::Compare(op, a, b) => Self::Compare(op, operand(a), operand(b)),
            Self::Bit(a, index) => Self::Bit(operand(a), index),
            Self::Not(a) => Self::Not(operand(a)),
            Self::And(a, b) => Self::And(operand(a), operand(b)),
            Self::Or(a, b) => Self::Or(operand(a), operand(b)),
            Self::Select(condition, a, b) => Self::Select(operand(condition), operand(a), operand(b)),
        }
    }

    pub(crate) fn operand_list(self) -> SmallVec<[Node; 3]> {
        match self {
            Self::Constant(_) | Self::Truth(_) | Self::Input(_) | Self::Index(_) => smallvec![],
            Self::Lookup(_, a) | Self::Rank(_, a) | Self::Sum { body: a, .. } => smallvec![a],
            Self::Unary(_, a) | Self::Bit(a, _) | Self::Not(a) => smallvec![a],
            Self::Binary(_, a, b) | Self::Compare(_, a, b) => smallvec![a, b],
            Self::And(a, b) | Self::Or(a, b) => smallvec![a, b],
            Self::Select(condition, a, b) => smallvec![condition, a, b],
        }
    }
}

//! Writes nodes as CUDA C.
//!
//! The code is plain C++. NVRTC compiles it with no header, and a host compiler with
//! `<math.h>` and an `erfcx` of its own. A graph holds no names or text, so nothing that a user typed can reach it.
//!
//! In [`Precision::F64`], arithmetic, square roots, rounding and conditions give the same
//! bits as a [`Program`](crate::Program), if the compiler neither fuses a multiplication
//! with an addition (`--fmad=false`, `-ffp-contract=off`) nor uses fast maths. Other
//! functions agree to a few units in the last place, and on NaN and infinities.

use std::collections::HashSet;

pub use crate::graph::Input;
use crate::graph::Op;
use crate::kernels::bit_scale;
use crate::{Binary, Comparison, Graph, Node, Unary};

/// The type of the real values in emitted code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Precision {
    /// `float`. Inputs and constants are rounded to it, so whole numbers above 2^24 are
    /// exact only as the direct argument of `bit`.
    F32,
    /// `double`, as in the interpreter.
    F64,
}

/// Code for the body of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Code {
    /// Declarations of `hx_0`, `hx_1` and so on, one to a line. Two sets in one function
    /// each need a block of their own.
    pub statements: String,
    /// An expression for each output, valid after the statements: a `bool` for a boolean
    /// node, and otherwise a `float` or `double`.
    pub outputs: Vec<String>,
}

/// Writes the code that computes `outputs` for one row.
///
/// `input` gives a C expression, of any arithmetic type and with no side effects, for each
/// column and scalar that is read.
pub fn emit(graph: &Graph, outputs: &[Node], precision: Precision, input: impl Fn(Input) -> String) -> Code {
    let mut emitter = Emitter { graph, precision, input: &input, names: vec![String::new(); graph.node_count()] };
    let mut statements = String::new();
    let mut declared = 0;
    for node in emitter.named_nodes(outputs) {
        let value = emitter.expression(graph.op(node));
        emitter.names[node.index()] = if graph.as_constant(node).is_some() {
            value
        } else {
            let ty = if graph.is_boolean(node) { "bool" } else { precision.name() };
            let name = format!("hx_{declared}");
            declared += 1;
            statements += &format!("const {ty} {name} = {value};\n");
            name
        };
    }
    Code { statements, outputs: outputs.iter().map(|&node| emitter.name(node).into()).collect() }
}

impl Precision {
    fn name(self) -> &'static str {
        match self {
            Self::F32 => "float",
            Self::F64 => "double",
        }
    }

    /// What ends the names of maths functions, and literals.
    fn suffix(self) -> &'static str {
        match self {
            Self::F32 => "f",
            Self::F64 => "",
        }
    }

    /// The shortest decimal that reads back as the same bits.
    fn literal(self, value: f64) -> String {
        let f = self.suffix();
        let (value, digits) = match self {
            Self::F32 => (f64::from(value as f32), format!("{:?}", (value as f32).abs())),
            Self::F64 => (value, format!("{:?}", value.abs())),
        };
        // NVRTC has no NAN or INFINITY without a header, and warns of a division by zero.
        match value {
            _ if value.is_nan() => format!("nan{f}(\"\")"),
            f64::INFINITY => format!("(-log{f}(0.0{f}))"),
            f64::NEG_INFINITY => format!("log{f}(0.0{f})"),
            _ if value.is_sign_negative() => format!("(-{digits}{f})"),
            _ => format!("{digits}{f}"),
        }
    }
}

struct Emitter<'a> {
    graph: &'a Graph,
    precision: Precision,
    input: &'a dyn Fn(Input) -> String,
    /// The variable or literal that stands for each node written so far.
    names: Vec<String>,
}

impl Emitter<'_> {
    fn name(&self, node: Node) -> &str {
        &self.names[node.index()]
    }

    /// The nodes whose names will be used, in order. Compilers warn of any other.
    fn named_nodes(&self, outputs: &[Node]) -> Vec<Node> {
        let mut order = self.graph.schedule(outputs);
        let operands = order.iter().flat_map(|&node| match self.graph.op(node) {
            Op::Bit(a, _) if self.input_to_reread(a).is_some() => Default::default(),
            op => op.operand_list(),
        });
        let used: HashSet<Node> = operands.chain(outputs.iter().copied()).collect();
        order.retain(|node| used.contains(node));
        order
    }

    /// A float has lost the low bits of a large input, so `bit` reads that input itself.
    fn input_to_reread(&self, a: Node) -> Option<Input> {
        match (self.precision, self.graph.op(a)) {
            (Precision::F32, Op::Input(input)) => Some(input),
            _ => None,
        }
    }

    fn expression(&self, op: Op) -> String {
        let f = self.precision.suffix();
        match op {
            Op::Constant(bits) => self.precision.literal(f64::from_bits(bits)),
            Op::Truth(value) => value.to_string(),
            Op::Input(input) => format!("({})({})", self.precision.name(), (self.input)(input)),
            Op::Unary(Unary::Neg, a) => format!("-{}", self.name(a)),
            Op::Unary(Unary::Abs, a) => format!("fabs{f}({})", self.name(a)),
            Op::Unary(op, a) => format!("{}{f}({})", op.name(), self.name(a)),
            Op::Binary(op, a, b) => binary(op, self.name(a), self.name(b), f),
            Op::Compare(op, a, b) => format!("{} {} {}", self.name(a), relation(op), self.name(b)),
            Op::Bit(a, index) => self.bit(a, index),
            Op::Not(a) => format!("!{}", self.name(a)),
            Op::And(a, b) => format!("{} && {}", self.name(a), self.name(b)),
            Op::Or(a, b) => format!("{} || {}", self.name(a), self.name(b)),
            Op::Select(c, a, b) => format!("{} ? {} : {}", self.name(c), self.name(a), self.name(b)),
        }
    }

    fn bit(&self, a: Node, index: u8) -> String {
        let whole = match self.input_to_reread(a) {
            Some(input) => format!("(double)({})", (self.input)(input)),
            None => self.name(a).into(),
        };
        let shifted = format!("{whole} * {}", Precision::F64.literal(bit_scale(index)));
        format!("{shifted} - floor({shifted}) >= 0.5")
    }
}

fn binary(op: Binary, a: &str, b: &str, f: &str) -> String {
    match op {
        Binary::Add => format!("{a} + {b}"),
        Binary::Sub => format!("{a} - {b}"),
        Binary::Mul => format!("{a} * {b}"),
        Binary::Div => format!("{a} / {b}"),
        // fmin and fmax would hide a NaN.
        Binary::Min => format!("({a} < {b} || {a} != {a}) ? {a} : {b}"),
        Binary::Max => format!("({a} > {b} || {a} != {a}) ? {a} : {b}"),
        Binary::Pow => format!("pow{f}({a}, {b})"),
        Binary::Atan2 => format!("atan2{f}({a}, {b})"),
        Binary::Hypot => format!("hypot{f}({a}, {b})"),
        Binary::Fmod => format!("fmod{f}({a}, {b})"),
    }
}

fn relation(op: Comparison) -> &'static str {
    match op {
        Comparison::Less => "<",
        Comparison::LessOrEqual => "<=",
        Comparison::Greater => ">",
        Comparison::GreaterOrEqual => ">=",
        Comparison::Equal => "==",
        Comparison::NotEqual => "!=",
    }
}

//! Writes nodes as CUDA C.
//!
//! The code is plain C++. NVRTC compiles it with no header, and a host compiler with
//! `<math.h>` and an `erfcx` of its own. A graph holds no names or text, so nothing that a user typed can reach it.
//!
//! In [`Precision::F64`], arithmetic, square roots, rounding and conditions give the same
//! bits as a [`Program`](crate::Program), if the compiler neither fuses a multiplication
//! with an addition (`--fmad=false`, `-ffp-contract=off`) nor uses fast maths. Other
//! functions agree to a few units in the last place, and on NaN and infinities.

use std::collections::{HashMap, HashSet};

#[doc(hidden)]
pub use crate::graph::Input;
use crate::graph::{Item, Loop, Op};
use crate::kernels::bit_scale;
use crate::{Array, ArrayId, Binary, Comparison, Graph, Node, Unary};

/// A longer array than this is worth keeping out of the text.
const LONGEST_IN_TEXT: usize = 256;

/// The type of the real values in emitted code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// `float`. Inputs and constants are rounded to it, so whole numbers above 2^24 are
    /// exact only as the direct argument of `bit`.
    F32,
    /// `double`, as in the interpreter.
    F64,
}

/// Code for the body of a function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Code {
    /// Declarations of `hx_0`, `hx_1` and so on, and loops. Two sets in one function
    /// each need a block of their own.
    pub statements: String,
    /// An expression for each output, valid after the statements: a `bool` for a boolean
    /// node, and otherwise a `float` or `double`.
    pub outputs: Vec<String>,
}

/// Writes the code that computes `outputs` for one row.
///
/// `input` gives a C expression, of any arithmetic type and with no side effects, for each
/// column and scalar that is read. Every array is written out: for long ones, see [`Arrays`].
pub fn emit(graph: &Graph, outputs: &[Node], precision: Precision, input: impl Fn(Input) -> String) -> Code {
    Emitter::run(graph, outputs, precision, &input, None)
}

/// The long arrays of one module, which are given to it as data, since a compiler is slow to read them as text.
#[derive(Clone, Debug, Default)]
pub struct Arrays {
    values: Vec<f64>,
    starts: HashMap<Array, usize>,
}

impl Arrays {
    /// The array of `double` that the module must declare, and fill with the [`values`](Self::values).
    pub const NAME: &str = "hx_arrays";

    /// As [`emit`], but the code reads long arrays from [`NAME`](Self::NAME).
    pub fn emit(
        &mut self,
        graph: &Graph,
        outputs: &[Node],
        precision: Precision,
        input: impl Fn(Input) -> String,
    ) -> Code {
        Emitter::run(graph, outputs, precision, &input, Some(self))
    }

    /// All that the code written so far reads. It is empty if there was no long array.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    fn start(&mut self, array: &Array) -> usize {
        *self.starts.entry(array.clone()).or_insert_with(|| {
            self.values.extend_from_slice(array.values());
            self.values.len() - array.values().len()
        })
    }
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
    /// The nodes whose names will be used. Compilers warn of any other.
    used: HashSet<Node>,
    /// A pointer to the start of each array.
    arrays: HashMap<ArrayId, String>,
    statements: String,
    declared: usize,
}

impl<'a> Emitter<'a> {
    fn run(
        graph: &'a Graph,
        outputs: &[Node],
        precision: Precision,
        input: &'a dyn Fn(Input) -> String,
        mut long: Option<&mut Arrays>,
    ) -> Code {
        let (names, used) = (vec![String::new(); graph.node_count()], outputs.iter().copied().collect());
        let (arrays, statements) = Default::default();
        let mut emitter = Self { graph, precision, input, names, used, arrays, statements, declared: 0 };
        for node in graph.schedule(outputs) {
            let op = graph.op(node);
            if !matches!(op, Op::Bit(a, _) if emitter.input_to_reread(a).is_some()) {
                emitter.used.extend(op.operands());
            }
            if let Op::Lookup(array, _) | Op::Rank(array, _) = op {
                emitter.declare_array(array, long.as_deref_mut());
            }
        }
        emitter.items(&graph.nest(outputs));
        Code {
            outputs: outputs.iter().map(|&node| emitter.name(node).into()).collect(),
            statements: emitter.statements,
        }
    }

    fn name(&self, node: Node) -> &str {
        &self.names[node.index()]
    }

    fn new_name(&mut self) -> String {
        self.declared += 1;
        format!("hx_{}", self.declared - 1)
    }

    fn declare_array(&mut self, id: ArrayId, long: Option<&mut Arrays>) {
        if self.arrays.contains_key(&id) {
            return;
        }
        let (array, name) = (self.graph.array(id), self.new_name());
        let values = array.values();
        // What is not finite has no literal, and a static array needs constants.
        let is_plain = values.iter().all(|value| value.is_finite());
        self.statements += &match long.filter(|_| values.len() > LONGEST_IN_TEXT) {
            Some(long) => format!("const double* const {name} = {} + {};\n", Arrays::NAME, long.start(array)),
            None => {
                // C has no empty arrays.
                let literals = values.iter().chain(values.is_empty().then_some(&0.0));
                let literals: Vec<String> = literals.map(|&value| Precision::F64.literal(value)).collect();
                let storage = if is_plain { "static " } else { "" };
                format!("{storage}const double {name}[] = {{{}}};\n", literals.join(", "))
            }
        };
        self.arrays.insert(id, name);
    }

    fn items(&mut self, items: &[Item]) {
        for item in items {
            match *item {
                Item::Node(node) if self.used.contains(&node) => self.node(node),
                Item::Node(_) => {}
                Item::Loop(ref inner) => self.repeat(inner),
                Item::Add { sum, term } => self.statements += &format!("{} += {};\n", self.name(sum), self.name(term)),
            }
        }
    }

    fn node(&mut self, node: Node) {
        let value = self.expression(self.graph.op(node));
        self.names[node.index()] = if self.graph.as_constant(node).is_some() {
            value
        } else {
            let ty = if self.graph.is_boolean(node) { "bool" } else { self.precision.name() };
            let name = self.new_name();
            self.statements += &format!("const {ty} {name} = {value};\n");
            name
        };
    }

    fn repeat(&mut self, Loop { index, count, sums, body, .. }: &Loop) {
        let ty = self.precision.name();
        for sum in sums {
            self.names[sum.index()] = self.new_name();
            self.statements += &format!("{ty} {} = 0;\n", self.name(*sum));
        }
        // A body may be a whole model, and copies of it would only make the compiler slow.
        let turn = self.new_name();
        self.statements += &format!(
            "#ifdef __CUDACC__\n#pragma unroll 1\n#endif\nfor (unsigned {turn} = 0; {turn} < {count}u; ++{turn}) {{\n"
        );
        self.names[index.index()] = format!("({ty}){turn}");
        self.items(body);
        self.statements += "}\n";
    }

    fn lookup(&self, id: ArrayId, index: Node) -> String {
        let (array, last, ty) = (&self.arrays[&id], self.graph.array(id).values().len() - 1, self.precision.name());
        let index = self.name(index);
        let place = format!("{index} >= {last} ? {last}u : {index} > 0 ? (unsigned){index} : 0u");
        format!("{index} != {index} ? {index} : ({ty}){array}[{place}]")
    }

    fn rank(&self, id: ArrayId, value: Node) -> String {
        let (array, length, ty) = (&self.arrays[&id], self.graph.array(id).values().len(), self.precision.name());
        let value = self.name(value);
        format!(
            "{value} != {value} ? {value} : ({ty})([](const double* values, double value) -> unsigned {{ \
             unsigned low = 0, high = {length}u; \
             while (low < high) {{ const unsigned middle = (low + high) / 2; \
             if (values[middle] <= value) low = middle + 1; else high = middle; }} \
             return low; }}({array}, {value}))"
        )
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
            Op::Unary(Unary::Hold, a) => self.name(a).into(),
            Op::Unary(Unary::Abs, a) => format!("fabs{f}({})", self.name(a)),
            Op::Unary(op, a) => format!("{}{f}({})", op.name(), self.name(a)),
            Op::Binary(op, a, b) => binary(op, self.name(a), self.name(b), f),
            Op::Compare(op, a, b) => format!("{} {} {}", self.name(a), relation(op), self.name(b)),
            Op::Lookup(array, index) => self.lookup(array, index),
            Op::Rank(array, value) => self.rank(array, value),
            // Sums and their indices get their names from their loops.
            Op::Index(_) | Op::Sum { .. } => self.precision.literal(f64::NAN),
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

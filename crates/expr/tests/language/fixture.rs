//! A scope for the tests, and short ways to evaluate text in it.

use hadrix_expr::syntax::Call;
use hadrix_expr::{Column, Error, Graph, Node, Program, Scope, Unit, UnitPolicy, Value, parse};

/// All of these read column 0.
const DECLARED: [(&str, &str); 6] =
    [("pt", "MeV"), ("M", "GeV"), ("z", "mm"), ("eta", "1"), ("theta", "mrad"), ("p (fit)", "MeV")];

pub const AWKWARD: [f64; 13] =
    [f64::NAN, f64::INFINITY, f64::NEG_INFINITY, 0.0, -0.0, 1.0, -1.0, 0.5, -2.5, 3.0, 5e-324, 1e300, -1e300];

/// `x` and `y` are columns 0 and 1 and `a` is scalar 0, with no declared unit.
pub struct Names {
    policy: UnitPolicy,
    kinds: Vec<String>,
}

impl Names {
    pub fn new(policy: UnitPolicy) -> Self {
        Self { policy, kinds: vec!["global".into(), "tracker".into()] }
    }
}

impl Scope for Names {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        let first = graph.column(0);
        Some(match name {
            "x" | "twice" => Value::real(first, Unit::UNKNOWN),
            "y" => Value::real(graph.column(1), Unit::UNKNOWN),
            "a" => Value::real(graph.scalar(0), Unit::UNKNOWN),
            "is_muon" => Value::boolean(first),
            "kind" => Value::text(first, 0),
            _ => Value::real(first, Unit::parse(DECLARED.iter().find(|d| d.0 == name)?.1)?),
        })
    }

    fn names(&self) -> Vec<String> {
        DECLARED.iter().map(|d| d.0).chain(["x", "y", "a", "is_muon", "kind"]).map(Into::into).collect()
    }

    fn call(&mut self, graph: &mut Graph, call: &Call) -> Result<Option<Value>, Error> {
        match (call.name.as_str(), &call.arguments[..]) {
            ("twice", [argument]) => {
                let node = graph.lower_real_in(argument, self, Unit::parse("GeV").unwrap())?;
                let sum = graph.binary(hadrix_expr::Binary::Add, node, node);
                Ok(Some(Value::real(sum, Unit::UNKNOWN)))
            }
            ("forever", []) => graph.lower(&parse("1 + forever()")?, self).map(Some),
            _ => Ok(None),
        }
    }

    fn functions(&self) -> Vec<String> {
        vec!["twice".into()]
    }

    fn dictionary(&self, _: u32) -> &[String] {
        &self.kinds
    }

    fn unit_policy(&self) -> UnitPolicy {
        self.policy
    }
}

/// Lowers a number or a condition, whichever `text` is.
pub fn lower_with(policy: UnitPolicy, graph: &mut Graph, text: &str) -> Result<Node, Error> {
    let (ast, scope) = (parse(text)?, &mut Names::new(policy));
    graph.lower_condition(&ast, scope).or_else(|_| graph.lower_real(&ast, scope))
}

pub fn lower(graph: &mut Graph, text: &str) -> Node {
    lower_with(UnitPolicy::Base, graph, text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

/// The values of each output, for rows of `x` and `y`.
pub fn run(graph: &Graph, outputs: &[Node], x: &[f64], y: &[f64], a: f64) -> Vec<Vec<f64>> {
    let program = Program::compile(graph, outputs);
    let mut results = vec![Vec::new(); outputs.len()];
    let sink = |output: usize, first, values: &[f64]| {
        assert_eq!(results[output].len(), first);
        results[output].extend_from_slice(values);
    };
    let columns = [Column::F64(x), Column::F64(y)];
    program.run(&mut program.workspace(), x.len(), &columns, &[a], sink).unwrap();
    results
}

pub fn value_with(policy: UnitPolicy, text: &str, x: f64) -> Result<f64, Error> {
    let mut graph = Graph::new();
    let node = lower_with(policy, &mut graph, text)?;
    Ok(run(&graph, &[node], &[x], &[2.0], 3.0)[0][0])
}

/// The value of `text` with `y = 2` and `a = 3`.
pub fn value(text: &str, x: f64) -> Result<f64, Error> {
    value_with(UnitPolicy::Base, text, x)
}

/// Columns that hold every pair of `values`.
pub fn pairs(values: &[f64]) -> (Vec<f64>, Vec<f64>) {
    values.iter().flat_map(|&x| values.iter().map(move |&y| (x, y))).unzip()
}

pub fn same_bits(a: f64, b: f64) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

type Reference = (&'static str, fn(f64) -> f64);

pub const FUNCTIONS: [Reference; 25] = [
    ("abs", f64::abs),
    ("sqrt", f64::sqrt),
    ("exp", f64::exp),
    ("expm1", libm::expm1),
    ("log", f64::ln),
    ("log1p", libm::log1p),
    ("log2", libm::log2),
    ("log10", libm::log10),
    ("sin", libm::sin),
    ("cos", libm::cos),
    ("tan", libm::tan),
    ("asin", libm::asin),
    ("acos", libm::acos),
    ("atan", libm::atan),
    ("sinh", libm::sinh),
    ("cosh", libm::cosh),
    ("tanh", libm::tanh),
    ("asinh", f64::asinh),
    ("acosh", f64::acosh),
    ("atanh", f64::atanh),
    ("erf", libm::erf),
    ("erfc", libm::erfc),
    ("floor", f64::floor),
    ("ceil", f64::ceil),
    ("round", f64::round),
];

pub fn close(got: f64, want: f64, tolerance: f64) -> bool {
    same_bits(got, want) || (want.is_finite() && (got - want).abs() <= tolerance * want.abs())
}

//! The expression language, from text to values and CUDA C.

use hadrix_expr::{Column, Graph, Program, Scope, Unit, Value, cuda, parse};

struct Names(Vec<String>);

impl Scope for Names {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        Some(match name {
            "pt" | "pt[0]" => Value::real(graph.column(0), Unit::parse("MeV")?),
            "eta" | "len(pt)" => Value::real(graph.column(1), Unit::NONE),
            "ok" => Value::boolean(graph.column(2)),
            "kind" => Value::text(graph.column(2), 0),
            _ => return None,
        })
    }

    fn names(&self) -> Vec<String> {
        ["pt", "eta", "ok", "kind"].map(String::from).into()
    }

    fn dictionary(&self, _: u32) -> &[String] {
        &self.0
    }
}

pub fn run(input: &[u8]) -> bool {
    let (text, mut graph, mut names) =
        (String::from_utf8_lossy(input), Graph::new(), Names(vec!["a".into(), "b".into()]));
    let value = parse(&text).and_then(|ast| graph.lower(&ast, &mut names));
    let value =
        value.inspect_err(|error| assert!(text.get(error.span()).is_some(), "{error} is at {:?}", error.span()));
    let Some(value) = crate::worded(value) else { return false };
    let Some(node) = value.as_real().or(value.as_boolean()) else { return true };
    let columns = [Column::F64(&[2500.0, f64::NAN]), Column::F32(&[-3.0, 0.0]), Column::F64(&[0.0, 1.0])];
    let (program, mut count) = (Program::compile(&graph, &[node]), 0);
    program.run(&mut program.workspace(), 2, &columns, &[], |_, _, values| count += values.len()).unwrap();
    assert_eq!(count, 2);
    let code = cuda::emit(&graph, &[node], cuda::Precision::F64, |_| "input".to_owned());
    assert!(code.statements.is_ascii());
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    [
        "pt > 2 GeV and 2 < eta <= 5 or not ok",
        "if(kind == 'a', sqrt(`pt`^2 + (1.5e3 MeV)**2), -pt[0] / len(pt))",
        "exp(-abs(eta)) * log(1 + eta^2) - min(eta, pi, 3) + atan2(eta, 1)",
        "isnan(eta) or bit(eta, 3) or fmod(eta, 2) != 0",
    ]
    .map(Vec::from)
    .into()
}

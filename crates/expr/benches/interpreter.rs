//! Times the interpreter on a trigger line and on a likelihood.

use std::hint::black_box;

use criterion::{Criterion, Throughput};
use hadrix_expr::{Column, Graph, Node, Program, Scope, Unit, Value, parse};

const SCALARS: [(&str, f64); 4] = [("f", 0.3), ("mu", 5280.0), ("sigma", 20.0), ("lam", -0.003)];
const LINE: &str = "x > 5.1 GeV and 2 < x / 2000 < 5 and abs(x - mu) < 100";
const PEAK: &str = "log(f / sigma * exp(-0.5 * ((x - mu) * (1 / sigma))^2) + (1 - f) * exp(lam * x))";

struct Names;

impl Scope for Names {
    fn variable(&mut self, graph: &mut Graph, name: &str) -> Option<Value> {
        let node = match SCALARS.iter().position(|scalar| scalar.0 == name) {
            Some(index) => graph.scalar(index as u32),
            None => graph.column(0),
        };
        Some(Value::real(node, Unit::UNKNOWN))
    }

    fn names(&self) -> Vec<String> {
        Vec::new()
    }
}

fn time(criterion: &mut Criterion, name: &str, graph: &Graph, outputs: &[Node], rows: usize) {
    let x: Vec<f64> = (0..rows).map(|row| 5000.0 + (row % 600) as f64).collect();
    let (columns, scalars) = ([Column::F64(&x)], SCALARS.map(|scalar| scalar.1));
    let program = Program::compile(graph, outputs);
    let mut workspace = program.workspace();
    let mut group = criterion.benchmark_group(name);
    group.throughput(Throughput::Elements(rows as u64));
    group.bench_function(rows.to_string(), |bencher| {
        bencher.iter(|| {
            program.run(&mut workspace, rows, &columns, &scalars, |_, _, values| {
                black_box(values);
            })
        });
    });
}

fn main() -> Result<(), hadrix_expr::Error> {
    let mut graph = Graph::new();
    let line = graph.lower_condition(&parse(LINE)?, &mut Names)?;
    let peak = graph.lower_real(&parse(PEAK)?, &mut Names)?;
    let parameters = [0, 1, 2, 3].map(|index| graph.scalar(index));
    let with_gradient = [vec![peak], graph.gradient(peak, &parameters)].concat();

    let mut criterion = Criterion::default().configure_from_args();
    time(&mut criterion, "line", &graph, &[line], 200);
    time(&mut criterion, "peak", &graph, &[peak], 100_000);
    time(&mut criterion, "peak_with_gradient", &graph, &with_gradient, 100_000);
    criterion.final_summary();
    Ok(())
}

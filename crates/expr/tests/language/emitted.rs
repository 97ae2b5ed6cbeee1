//! Emitted code, compiled for the host, against the interpreter.

use std::process::Command;

use hadrix_expr::{Graph, Input, Node, Precision, cuda};
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use crate::fixture::{AWKWARD, FUNCTIONS, close, lower, pairs, run};
use crate::loops::{self, A};
use crate::random::exact_expression;

/// The outputs of each row in turn, or `None` if there is no compiler.
fn compiled(graph: &Graph, outputs: &[Node], precision: Precision, xs: &[f64], ys: &[f64]) -> Option<Vec<f64>> {
    let mut arrays = cuda::Arrays::default();
    let code = arrays.emit(graph, outputs, precision, |input| match input {
        Input::Column(index) => format!("row[{index}]"),
        Input::Scalar(_) => A.to_string(),
    });
    let source = format!(
        "#include <math.h>\n#include <stdio.h>\ndouble {}[] = {{ {}0 }};\nint main() {{ double row[2];\n\
         while (scanf(\"%lf %lf\", row, row + 1) == 2) {{\n{}const double all[] = {{ (double){} }};\n\
         for (double value : all) printf(\"%.17g\\n\", value); }} }}",
        cuda::Arrays::NAME,
        arrays.values().iter().map(|value| format!("{value:e}, ")).collect::<String>(),
        code.statements,
        code.outputs.join(", (double)")
    );
    let rows: String = xs.iter().zip(ys).map(|(x, y)| format!("{x:e} {y:e}\n")).collect();
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("main.cpp"), source).unwrap();
    std::fs::write(path("rows"), rows).unwrap();
    let mut compiler = Command::new("c++");
    compiler.args(["-std=c++11", "-Wall", "-Werror", "-ffp-contract=off", "-o"]).args([path("main"), path("main.cpp")]);
    let Ok(build) = compiler.output() else {
        eprintln!("skipped: there is no `c++` to compile the emitted code");
        return None;
    };
    assert!(build.status.success(), "{}", String::from_utf8_lossy(&build.stderr));
    let printed = Command::new(path("main")).stdin(std::fs::File::open(path("rows")).unwrap()).output().unwrap();
    Some(String::from_utf8(printed.stdout).unwrap().lines().map(|line| line.parse().unwrap()).collect())
}

fn assert_agreement(texts: &[String], precision: Precision, values: &[f64], tolerance: f64) {
    let (mut graph, (xs, ys)) = (Graph::new(), pairs(values));
    let outputs: Vec<_> = texts.iter().map(|text| lower(&mut graph, text)).collect();
    let Some(got) = compiled(&graph, &outputs, precision, &xs, &ys) else { return };
    for (output, wanted) in run(&graph, &outputs, &xs, &ys, A).iter().enumerate() {
        for (row, &want) in wanted.iter().enumerate() {
            let (got, text) = (got[row * texts.len() + output], &texts[output]);
            let agrees = close(got, want, tolerance) && (want != 0.0 || got.to_bits() == want.to_bits());
            assert!(agrees, "{text} at {}, {}: {got}, not {want}", xs[row], ys[row]);
        }
    }
}

fn every_function() -> Vec<String> {
    let others =
        ["x^y", "atan2(x, y)", "hypot(x, y)", "fmod(x, y)", "bit(x, 1)", "min(x, y)", "x * (-1/0)", "1/0", "0/0"];
    FUNCTIONS.iter().map(|(name, _)| format!("{name}(x)")).chain(others.map(Into::into)).collect()
}

#[test]
fn emitted_arithmetic_and_constants_have_the_bits_of_the_interpreter() {
    let mut runner = TestRunner::deterministic();
    let random = (0..200).map(|_| exact_expression().new_tree(&mut runner).unwrap().current());
    let constants = ["5e-324", "-1.7976931348623157e308", "pi", "1 / 3", "1e16", "true", "x < y"];
    assert_agreement(&random.chain(constants.map(Into::into)).collect::<Vec<_>>(), Precision::F64, &AWKWARD, 0.0);
}

#[test]
fn emitted_functions_match_the_interpreter_on_awkward_values() {
    assert_agreement(&every_function(), Precision::F64, &AWKWARD, 1e-15);
}

#[test]
fn emitted_sums_and_their_derivatives_have_the_bits_of_the_interpreter() {
    let (mut graph, (mut xs, mut ys)) = (Graph::new(), loops::rows());
    let (variables, mut outputs) = ([graph.column(1), graph.scalar(0)], Vec::new());
    for (_, formula, _) in loops::CASES {
        let node = loops::build(&mut graph, formula);
        let slopes = graph.gradient(node, &variables);
        outputs.extend([vec![node], graph.gradient(slopes[1], &variables), slopes].concat());
    }
    xs.extend(AWKWARD);
    ys.resize(xs.len(), 1.0);
    let Some(got) = compiled(&graph, &outputs, Precision::F64, &xs, &ys) else { return };
    for (output, wanted) in run(&graph, &outputs, &xs, &ys, A).iter().enumerate() {
        for (row, &want) in wanted.iter().enumerate() {
            let got = got[row * outputs.len() + output];
            assert!(close(got, want, 0.0), "output {output} at {}: {got}, not {want}", xs[row]);
        }
    }
}

#[test]
fn single_precision_matches_to_its_own_accuracy() {
    assert_agreement(&every_function(), Precision::F32, &AWKWARD[..10], 1e-6);
}

#[test]
fn single_precision_keeps_the_low_bits_of_a_large_input() {
    assert_agreement(&["bit(x, 0)".into()], Precision::F32, &[4_294_967_295.0, 4_294_967_294.0], 0.0);
}

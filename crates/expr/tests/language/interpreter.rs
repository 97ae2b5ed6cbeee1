//! How a program reads its inputs and hands over its outputs.

use hadrix_expr::{Column, Graph, Program, RunError, Workspace};

use crate::fixture::{lower, run};

fn evaluate(text: &str, columns: &[Column<'_>], scalars: &[f64]) -> Result<Vec<f64>, RunError> {
    let mut graph = Graph::new();
    let node = lower(&mut graph, text);
    let program = Program::compile(&graph, &[node]);
    let mut values = Vec::new();
    // Another thread and a workspace made for no program must both do.
    std::thread::scope(|threads| {
        let sink = |_, _, block: &[f64]| values.extend_from_slice(block);
        threads.spawn(|| program.run(&mut Workspace::default(), 2, columns, scalars, sink)).join().unwrap()
    })?;
    Ok(values)
}

#[test]
fn every_output_gets_every_row_once_at_any_length() {
    let mut graph = Graph::new();
    let outputs = ["x * x + a", "x", "a + 1", "x * x", "x", "true"].map(|text| lower(&mut graph, text));
    let expected: [fn(f64) -> f64; 6] = [|x| x * x + 3.0, |x| x, |_| 4.0, |x| x * x, |x| x, |_| 1.0];
    for rows in [0, 1, 7, 255, 256, 257, 1000] {
        let x: Vec<f64> = (0..rows).map(f64::from).collect();
        let want = expected.map(|f| x.iter().map(|&x| f(x)).collect::<Vec<_>>());
        assert_eq!(run(&graph, &outputs, &x, &[], 3.0), want);
    }
}

#[test]
fn every_type_of_column_is_read_exactly() {
    let read = |column| evaluate("x", &[column], &[]).unwrap();
    assert_eq!(read(Column::F32(&[0.1, -2.0, 9.0])), [f64::from(0.1f32), -2.0]);
    assert_eq!(read(Column::U32(&[0, u32::MAX])), [0.0, 4_294_967_295.0]);
    assert_eq!(read(Column::U64(&[(1 << 53) - 1, 1 << 63])), [2f64.powi(53) - 1.0, 2f64.powi(63)]);
}

#[test]
fn missing_short_and_inexact_inputs_are_errors() {
    let one = [Column::F64(&[1.0])];
    assert_eq!(evaluate("y", &one, &[]), Err(RunError::MissingColumn { column: 1, given: 1 }));
    assert_eq!(evaluate("x", &one, &[]), Err(RunError::ShortColumn { column: 0, length: 1, rows: 2 }));
    assert_eq!(evaluate("a", &one, &[]), Err(RunError::MissingScalar { scalar: 0, given: 0 }));
    let value = (1 << 53) + 1;
    let inexact = RunError::InexactInteger { column: 0, row: 1, value };
    assert_eq!(evaluate("x", &[Column::U64(&[1, value])], &[]), Err(inexact));
}

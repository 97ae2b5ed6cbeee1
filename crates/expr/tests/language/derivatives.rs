//! Gradients against finite differences and closed forms.

use hadrix_expr::Graph;

use crate::fixture::{FUNCTIONS, lower, run};

/// The slopes of `text` by `x` and `y`.
fn slopes(text: &str, x: f64, y: f64) -> Vec<f64> {
    let mut graph = Graph::new();
    let (node, variables) = (lower(&mut graph, text), [graph.column(0), graph.column(1)]);
    let gradient = graph.gradient(node, &variables);
    run(&graph, &gradient, &[x], &[y], 3.0).concat()
}

#[test]
fn first_and_second_derivatives_match_finite_differences() {
    const STEP: f64 = 1e-6;
    let unary = FUNCTIONS.map(|(name, _)| format!("y * {name}(x * y + {})", u8::from(name == "acosh")));
    let others = [
        "x / y - y / a",
        "x^y",
        "(-x)^5 * y^-2",
        "atan2(x, y)",
        "hypot(x, y)",
        "fmod(9 * x, y)",
        "abs(x - y) * x",
        "min(x, y)^2 * max(x, y)",
        "if(x < y, if(x > 0.4, x * y, sin(x)), y^3) + x * y",
    ];
    for text in unary.iter().map(String::as_str).chain(others) {
        let mut graph = Graph::new();
        let (node, variables) = (lower(&mut graph, text), [graph.column(0), graph.column(1)]);
        for function in [vec![node], graph.gradient(node, &variables)].concat() {
            let outputs = [vec![function], graph.gradient(function, &variables)].concat();
            for (x, y) in [(0.3, 0.7), (0.9, 0.47), (0.5, 1.3)] {
                let (xs, ys) = ([x + STEP, x - STEP, x, x, x], [y, y, y + STEP, y - STEP, y]);
                let values = run(&graph, &outputs, &xs, &ys, 3.0);
                for by in 0..2 {
                    let want = (values[0][2 * by] - values[0][2 * by + 1]) / (2.0 * STEP);
                    let got = values[1 + by][4];
                    assert!((got - want).abs() < 1e-7 * (1.0 + want.abs()), "{text}: {got}, not {want}");
                }
            }
        }
    }
}

#[test]
fn a_branch_not_taken_cannot_poison_the_gradient() {
    assert_eq!(slopes("if(x > 0, y * sqrt(x), x * y)", -4.0, 3.0), [3.0, -4.0]);
    assert_eq!(slopes("if(x > 0, log(x), 0) + if(x > 1, y * log(x), y)", 0.0, 3.0), [0.0, 1.0]);
    assert_eq!(slopes("max(log(x), y)", 0.0, 3.0), [0.0, 1.0]);
}

#[test]
fn a_nan_in_the_branch_taken_reaches_the_gradient() {
    assert!(slopes("if(y > 0, sqrt(x), 0)", -4.0, 3.0)[0].is_nan());
    assert!(slopes("abs(x)", f64::NAN, 3.0)[0].is_nan());
}

#[test]
fn a_power_of_zero_has_finite_slopes() {
    assert_eq!(slopes("x^y", 0.0, 2.5), [0.0, 0.0]);
}

#[test]
fn an_inner_node_can_be_held_independent() {
    let mut graph = Graph::new();
    let [output, a, inner] = ["a * x + exp(a)", "a", "exp(a)"].map(|text| lower(&mut graph, text));
    assert_eq!(graph.gradient(output, &[a, inner]), [graph.column(0), graph.constant(1.0)]);
}

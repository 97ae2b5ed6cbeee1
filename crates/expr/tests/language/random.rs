//! Random expressions against a naive evaluator, and random text against panics.

use hadrix_expr::syntax::Syntax;
use hadrix_expr::{Ast, Binary, Comparison, Graph, UnitPolicy, parse};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::fixture::{AWKWARD, lower, pairs, run, same_bits, value_with};

/// Expressions of correctly rounded operations, on which all evaluators must agree exactly.
pub fn exact_expression() -> impl Strategy<Value = String> {
    let leaves = &["x", "y", "x", "y", "a", "0", "(-0)", "1", "(-1)", "2", "0.1", "(1/0)", "(-1/0)", "(0/0)"];
    let forms = &[
        "(A + B)",
        "(A - B)",
        "(A * B)",
        "(A / B)",
        "(A - B + C)",
        "(A / B * C)",
        "(-A)",
        "abs(A)",
        "sqrt(A)",
        "floor(A)",
        "min(A, B)",
        "max(A, B)",
        "(A^2)",
        "(A - A)",
        "if(A < B, C, A)",
        "if(not A >= B, C, B)",
        "if(A <= B < C, 1, 0)",
        "if(A == B or not B > C, A, C)",
        "if(A != B and (B < C or not B < C), B, C)",
        "if(if(A < B, B < C, true), A, C)",
    ];
    select(leaves).prop_map(String::from).prop_recursive(4, 40, 3, move |inner| {
        (select(forms), inner.clone(), inner.clone(), inner)
            .prop_map(|(form, a, b, c)| form.replace('A', &a).replace('B', &b).replace('C', &c))
    })
}

fn naive(ast: &Ast, x: f64, y: f64, a: f64) -> f64 {
    let of = |ast| naive(ast, x, y, a);
    match ast.syntax() {
        Syntax::Number(value) => *value,
        Syntax::Boolean(value) => f64::from(*value),
        Syntax::Name(name) => [x, y, a]["xya".find(name).unwrap()],
        Syntax::Negate(inner) => -of(inner),
        Syntax::Not(inner) => f64::from(of(inner) == 0.0),
        Syntax::And(all) => f64::from(all.iter().all(|ast| of(ast) == 1.0)),
        Syntax::Or(any) => f64::from(any.iter().any(|ast| of(ast) == 1.0)),
        Syntax::Arithmetic(first, rest) => rest.iter().fold(of(first), |left, (op, right)| match op {
            Binary::Add => left + of(right),
            Binary::Sub => left - of(right),
            Binary::Mul => left * of(right),
            Binary::Div => left / of(right),
            _square => left * left,
        }),
        Syntax::Compare(first, rest) => {
            let mut last = of(first);
            f64::from(rest.iter().all(|(op, right)| {
                let left = std::mem::replace(&mut last, of(right));
                match op {
                    Comparison::Less => left < last,
                    Comparison::LessOrEqual => left <= last,
                    Comparison::Greater => left > last,
                    Comparison::GreaterOrEqual => left >= last,
                    Comparison::Equal => left == last,
                    Comparison::NotEqual => left != last,
                }
            }))
        }
        Syntax::Call(call) => match (call.name.as_str(), &call.arguments.iter().map(of).collect::<Vec<_>>()[..]) {
            ("abs", [p]) => p.abs(),
            ("sqrt", [p]) => p.sqrt(),
            ("floor", [p]) => p.floor(),
            ("min" | "max", [p, q]) if p.is_nan() || q.is_nan() => f64::NAN,
            ("min", &[p, q]) if p < q => p,
            ("max", &[p, q]) if p > q => p,
            ("if", &[1.0, p, _]) => p,
            (_, &[.., otherwise]) => otherwise,
            other => panic!("not generated: {other:?}"),
        },
        other => panic!("not generated: {other:?}"),
    }
}

fn token_soup() -> impl Strategy<Value = String> {
    let tokens = &[
        "x", "M", "pt", "kind", "1", "2.5e", "9", "GeV", "mrad", " ", " ", "(", ")", ",", "+", "-", "*", "/", "^", "<",
        "==", " and ", "not ", "if(", "bit(", "sqrt(", "'", "`", ".", "é", "−", "pi", "^127",
    ];
    prop::collection::vec(select(tokens), 0..9).prop_map(|tokens| tokens.concat())
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_interpreter_has_the_bits_of_a_naive_evaluator(text in exact_expression(), a in select(&AWKWARD)) {
        let (ast, mut graph, (xs, ys)) = (parse(&text).unwrap(), Graph::new(), pairs(&AWKWARD));
        let node = lower(&mut graph, &text);
        for (row, &got) in run(&graph, &[node], &xs, &ys, a)[0].iter().enumerate() {
            let (x, y) = (xs[row], ys[row]);
            let want = naive(&ast, x, y, a);
            prop_assert!(same_bits(got, want), "at {x}, {y}: {got}, not {want}");
        }
    }

    #[test]
    fn any_text_gives_a_value_or_an_error_inside_it(
        noise in any::<String>(),
        soups in prop::collection::vec(token_soup(), 20),
    ) {
        for text in soups.iter().chain([&noise]) {
            for policy in [UnitPolicy::Base, UnitPolicy::Declared] {
                if let Err(error) = value_with(policy, text, 1.0) {
                    prop_assert!(text.get(error.span()).is_some_and(|part| part.is_empty() == text.is_empty()));
                }
            }
        }
    }
}

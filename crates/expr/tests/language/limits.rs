//! Large and deep expressions work or are refused, on a small stack.

use hadrix_expr::syntax::{MAX_DEPTH, MAX_LENGTH};
use hadrix_expr::{ErrorKind, Graph, cuda, parse};

use crate::fixture::{lower, run, value};

fn on_two_megabytes(test: fn()) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn a_sum_of_fifty_thousand_terms_goes_through_every_pass() {
    on_two_megabytes(|| {
        let mut graph = Graph::new();
        let sum = lower(&mut graph, &["x"; 50_000].join(" + "));
        let x = graph.column(0);
        let slope = graph.gradient(sum, &[x])[0];
        assert_eq!(run(&graph, &[sum, slope], &[2.0], &[], 0.0), [[100_000.0], [50_000.0]]);
        let code = cuda::emit(&graph, &[sum], cuda::Precision::F64, |_| "x".into());
        assert_eq!(code.statements.lines().count(), 50_000);
    });
}

#[test]
fn nesting_works_up_to_the_limit_and_is_refused_beyond() {
    on_two_megabytes(|| {
        for (open, core, close) in [
            ("(", "x", ")"),
            ("-", "x", ""),
            ("abs(", "x", ")"),
            ("twice(", "x", ")"),
            ("x^", "x", ""),
            ("not ", "true", ""),
            ("if(true, ", "x", ", 1)"),
            ("(", "x", " + 1)"),
            ("(", "true", " == true)"),
        ] {
            let nested = |n| format!("{}{core}{}", open.repeat(n), close.repeat(n));
            assert_eq!(value(&nested(MAX_DEPTH - 2), 1.0).err(), None, "{open}");
            for depth in [MAX_DEPTH, 50_000] {
                assert_eq!(parse(&nested(depth)).unwrap_err().kind(), ErrorKind::Limit, "{open}");
            }
        }
    });
}

#[test]
fn a_definition_that_uses_itself_is_refused() {
    on_two_megabytes(|| assert_eq!(value("forever()", 0.0).unwrap_err().kind(), ErrorKind::Limit));
}

#[test]
fn text_beyond_the_longest_is_refused() {
    assert_eq!(parse(&"é".repeat(MAX_LENGTH)).unwrap_err().kind(), ErrorKind::Limit);
}
